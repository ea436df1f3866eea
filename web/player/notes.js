// The speaker's notes, in a window of their own so that the projector does not show them.

import { byId, make } from "./dom.js";

export class Notes {
  /** @type {Window | null} */
  #window = null;
  #now = { place: "", notes: "", next: "" };

  constructor() {
    addEventListener("pagehide", () => this.#window?.close());
  }

  /** @param {(event: KeyboardEvent) => void} onKey A clicker must work whichever window has the focus. */
  toggle(onKey) {
    const inPage = byId("notes");
    if (this.#window && !this.#window.closed) {
      this.#window.close();
    } else if (!inPage.hidden) {
      inPage.hidden = true;
    } else {
      this.#window = open("", "_blank", "popup,width=640,height=480");
      this.#window?.addEventListener("keydown", onKey);
      // A browser may refuse a second window.
      inPage.hidden = Boolean(this.#window);
      this.#write();
    }
  }

  /**
   * @param {string} place
   * @param {string} notes
   * @param {string} next What the next slide says.
   */
  show(place, notes, next) {
    this.#now = { place, notes, next };
    this.#write();
  }

  #write() {
    const { place, next } = this.#now, notes = this.#now.notes || "This slide has no notes.";
    byId("notes").textContent = notes;
    if (!this.#window || this.#window.closed) return;
    const page = this.#window.document, coming = make("p", next && `Next: ${next}`);
    coming.style.cssText = "font-size: 16px; opacity: .7";
    page.title = `Notes: ${document.title}`;
    page.body.style.cssText = "margin: 24px; font: 24px/1.4 system-ui, sans-serif; white-space: pre-wrap";
    page.body.replaceChildren(make("b", place), make("p", notes), coming);
  }
}
