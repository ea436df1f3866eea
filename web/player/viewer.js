// Shows one slide, in the form that suits the screen. It does not know where slides come from.

import { byId, make, setNumbers } from "./dom.js";
import { drawPicture, movedBetween } from "./picture.js";
import { showChoices } from "./quiz.js";
/** @import { Slide } from "./types.js" */

export class Viewer {
  /** @type {Slide | undefined} */
  slide;
  #portrait = matchMedia("(orientation: portrait)");

  constructor() {
    this.#portrait.addEventListener("change", () => this.slide && this.#layOut(this.slide, []));
  }

  /**
   * @param {Slide} slide
   * @param {boolean} isNeighbour Whether it is just before or after the one on show.
   */
  show(slide, isNeighbour) {
    const moved = this.slide && isNeighbour ? movedBetween(this.slide, slide) : [];
    this.slide = slide;
    const lines = (slide.quiz?.question ?? slide.words).split("\n");
    byId("words").replaceChildren(...lines.map((line) => make("p", line)));
    byId("memory").replaceChildren(...slide.memory.map((line) => make("li", line)));
    showChoices(slide);
    this.#layOut(slide, moved);
  }

  /**
   * @param {Slide} slide
   * @param {string[]} moved
   */
  #layOut(slide, moved) {
    const main = byId("slide"), isUpright = this.#portrait.matches;
    const isCrowded = slide.quiz?.choices.some((choice) => !choice.place) ?? false;
    const picture = isUpright || isCrowded ? slide.upright : slide.wide;
    const hasWordsApart = (isUpright || isCrowded) && (!slide.isCard || slide.quiz !== undefined);
    main.className = hasWordsApart ? "apart" : "drawn";
    main.classList.toggle("upright", isUpright);
    main.classList.toggle("asks", Boolean(slide.quiz));
    setNumbers(byId("sheet"), { width: picture.width, height: picture.height });
    drawPicture(byId("stage"), picture, moved);
    // If not everything fits, the words and the heap just above them matter most.
    main.scrollTop = hasWordsApart && isUpright ? byId("text").offsetTop - main.clientHeight / 3 : 0;
  }
}
