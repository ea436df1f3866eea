// Knows which slide is on show, and keeps the address bar and the controls in step with it.

import { byId } from "./dom.js";
import { Notes } from "./notes.js";
import { Viewer } from "./viewer.js";
/** @import { SlideSource } from "./types.js" */

const RETRY_MILLISECONDS = 500;

export class Player {
  index = -1;
  viewer = new Viewer();
  notes = new Notes();
  /** @type {number | undefined} */
  #playing;
  /** @type {number | undefined} */
  #retrying;

  /** @param {SlideSource} source */
  constructor(source) {
    this.source = source;
    this.last = source.count - 1;
    const followLink = () => this.go(source.find(location.hash));
    addEventListener("hashchange", followLink);
    followLink();
  }

  /** @param {number} index */
  go(index) {
    this.pause();
    this.#show(index);
    this.#writeLink();
  }

  /**
   * As `go`, but the browser's Back returns from it. Single steps would bury the page before this one.
   * @param {number} index
   */
  jump(index) {
    if (index !== this.index) writeHistory("pushState", this.source.linkTo(index));
    this.go(index);
  }

  /** Playing stops at a question, and at the end. */
  togglePlaying() {
    if (this.#playing !== undefined) return this.pause();
    byId("play").setAttribute("aria-pressed", "true");
    this.#playing = window.setInterval(() => {
      this.#show(this.index + 1);
      this.#writeLink();
      if (this.index === this.last || this.viewer.slide?.quiz?.isAnswered === false) this.pause();
    }, this.source.paceMilliseconds);
  }

  pause() {
    clearInterval(this.#playing);
    this.#playing = undefined;
    byId("play").setAttribute("aria-pressed", "false");
  }

  /** @param {number} wanted */
  #show(wanted) {
    const index = Math.max(0, Math.min(this.last, wanted));
    if (index === this.index) return;
    const slide = this.source.slide(index), place = `${index + 1} / ${this.source.count}`;
    this.viewer.show(slide, Math.abs(index - this.index) === 1);
    this.index = index;
    Object.assign(byId("place"), { href: this.source.linkTo(index), textContent: place });
    Object.assign(byId("scrubber"), { max: this.last, value: index, ariaValueText: place });
    if (this.source.hasNotes) {
      this.notes.show(place, slide.notes ?? "", index < this.last ? this.source.slide(index + 1).words : "");
    }
  }

  /** Browsers refuse for a while when a held key changes the address too often. */
  #writeLink() {
    const link = this.source.linkTo(this.index);
    clearTimeout(this.#retrying);
    if (location.hash !== link) writeHistory("replaceState", link);
    if (location.hash !== link) this.#retrying = window.setTimeout(() => this.#writeLink(), RETRY_MILLISECONDS);
  }
}

/**
 * @param {"pushState" | "replaceState"} how
 * @param {string} link
 */
function writeHistory(how, link) {
  try {
    history[how](null, "", link);
  } catch {
    // Some browsers refuse by throwing, and others in silence.
  }
}
