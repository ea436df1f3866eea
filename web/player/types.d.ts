// What the player needs to know of slides, wherever they come from.

/** SVG elements, and the size of the space that they are drawn in. */
export interface Picture {
  width: number;
  height: number;
  markup: string;
}

export interface Choice {
  /** With its number. */
  label: string;
  /** Why it is right or wrong. It may be empty. */
  reason: string;
  /** Its left, top, width and height in the wide picture, if that had room for it. */
  place: [number, number, number, number] | null;
}

export interface Quiz {
  question: string;
  choices: Choice[];
  correct: number;
  isAnswered: boolean;
}

export interface Slide {
  /** The same for all slides of one run of one program. */
  run: number;
  wide: Picture;
  /** It has no words in it, unless the slide is a card. */
  upright: Picture;
  words: string;
  /** The stack and the heap in sentences. */
  memory: string[];
  /** Where in the heap each object that is drawn lies, by its name. */
  addresses: Record<string, number>;
  /** A title or a list, and not a moment in a run. */
  isCard: boolean;
  quiz?: Quiz;
  notes?: string;
}

/** A slide that begins a part of the lesson, or a phase of a collection. */
export interface Landmark {
  index: number;
  name: string;
  isPart: boolean;
}

export interface SlideSource {
  count: number;
  /** How long a slide lasts when they play by themselves. */
  paceMilliseconds: number;
  landmarks: Landmark[];
  hasNotes: boolean;
  slide(index: number): Slide;
  /** The end of an address, from its `#`. For every slide, `find(linkTo(index))` is `index`. */
  linkTo(index: number): string;
  find(link: string): number;
}
