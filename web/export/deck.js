// The slides of an exported page, from the data that src/export/html.rs puts in it.

/** @import { Picture, Slide, SlideSource } from "../player/types.js" */
/** @typedef {number[]} Stretches Of the deck's pieces: a first one and a length, again and again. */
/** @typedef {[width: number, height: number, elements: Stretches]} PackedPicture */
/**
 * @typedef {Omit<Slide, "wide" | "upright" | "memory"> & {
 *   step: number, marker?: string, wide: PackedPicture, upright: PackedPicture, memory: Stretches
 * }} PackedSlide
 */

/**
 * @param {{ pace: number, pieces: string[], slides: PackedSlide[] }} deck
 * @returns {SlideSource}
 */
export function openDeck({ pace, pieces, slides }) {
  /** @param {Stretches} stretches */
  const unpack = (stretches) =>
    stretches.flatMap((first, at) => (at % 2 ? [] : pieces.slice(first, first + stretches[at + 1])));
  /** @type {(packed: PackedPicture) => Picture} */
  const picture = ([width, height, elements]) => ({ width, height, markup: unpack(elements).join("") });

  /**
   * The first slide of that step, or else the first of a later one.
   * @param {number} step
   */
  function slideOfStep(step) {
    const found = [slides.findIndex((it) => it.step === step), slides.findIndex((it) => it.step > step)];
    return found.find((index) => index >= 0) ?? slides.length - 1;
  }

  return {
    count: slides.length,
    paceMilliseconds: pace,
    landmarks: slides.flatMap(({ marker, isCard }, index) => (marker ? [{ index, name: marker, isPart: isCard }] : [])),
    hasNotes: slides.some((it) => it.notes),
    slide(index) {
      const packed = slides[index];
      return { ...packed, wide: picture(packed.wide), upright: picture(packed.upright), memory: unpack(packed.memory) };
    },
    // Steps start again in each program, and one step may have several slides.
    linkTo(index) {
      const { step } = slides[index];
      return slideOfStep(step) === index ? `#step=${step}` : `#slide=${index + 1}`;
    },
    find(link) {
      const [, kind, number] = link.match(/^#(?:(step|slide)[=-]?)?(\d+)$/) ?? [];
      if (number === undefined) return 0;
      return kind === "slide" ? Number(number) - 1 : slideOfStep(Number(number));
    },
  };
}
