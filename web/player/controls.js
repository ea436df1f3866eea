// Keys, taps, swipes and buttons. The list of keys that the page shows is made from the table that runs them.

import { byId, make } from "./dom.js";
import { choose } from "./quiz.js";
/** @import { Player } from "./player.js" */
/** @typedef {{ keys: string[], shown: string, meaning: string, run: (key: string) => void }} Binding */

const SWIPE_PIXELS = 40;
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

/** @param {Player} player */
export function attachControls(player) {
  attachKeys(player);
  attachGestures(player);
  attachLandmarks(player);
  byId("back").onclick = () => player.go(player.index - 1);
  byId("next").onclick = () => player.go(player.index + 1);
  byId("play").onclick = () => player.togglePlaying();
  byId("menu").onclick = () => openDialog(player, "contents");
  const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
  scrubber.oninput = () => player.go(scrubber.valueAsNumber);
  byId("blank").onclick = () => dialog("blank").close();
  // A click outside its form is on the backdrop.
  byId("contents").onclick = ({ target }) => {
    if (target === byId("contents")) dialog("contents").close();
  };
}

/**
 * @param {Player} player
 * @param {(event: KeyboardEvent) => void} onKey
 * @returns {Binding[]}
 */
function bindingsOf(player, onKey) {
  const stops = player.source.landmarks.map((landmark) => landmark.index);
  const answer = (/** @type {string} */ digit) => {
    const quiz = player.viewer.slide?.quiz;
    if (quiz) choose(quiz, Number(digit) - 1);
  };
  const fullScreen = () => document.documentElement.requestFullscreen?.().catch(() => {});
  const notes = { keys: ["n"], shown: "n", meaning: "speaker's notes", run: () => player.notes.toggle(onKey) };
  return [
    { keys: ["ArrowRight", "ArrowDown", "PageDown", " ", "s"], shown: "→ or Space", meaning: "next slide", run: () => player.go(player.index + 1) },
    { keys: ["ArrowLeft", "ArrowUp", "PageUp", "S"], shown: "←", meaning: "previous slide", run: () => player.go(player.index - 1) },
    { keys: ["]"], shown: "]", meaning: "next part or phase", run: () => player.jump(stops.find((it) => it > player.index) ?? player.last) },
    { keys: ["["], shown: "[", meaning: "previous part or phase", run: () => player.jump(stops.findLast((it) => it < player.index) ?? 0) },
    { keys: ["Home"], shown: "Home", meaning: "first slide", run: () => player.jump(0) },
    { keys: ["End"], shown: "End", meaning: "last slide", run: () => player.jump(player.last) },
    { keys: [..."123456789"], shown: "1, 2, 3 …", meaning: "answer a quiz", run: answer },
    { keys: ["p"], shown: "p", meaning: "play or pause", run: () => player.togglePlaying() },
    { keys: ["b", "."], shown: "b", meaning: "blank the screen", run: () => openDialog(player, "blank") },
    { keys: ["f", "F5"], shown: "f", meaning: "full screen", run: fullScreen },
    ...(player.source.hasNotes ? [notes] : []),
    { keys: ["?"], shown: "?", meaning: "contents and keys", run: () => openDialog(player, "contents") },
  ];
}

/** @param {Player} player */
function attachKeys(player) {
  const bindings = bindingsOf(player, onKey);
  byId("keys").append(...bindings.flatMap((it) => [make("dt", it.shown), make("dd", it.meaning)]));
  addEventListener("keydown", onKey);

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    // Many keyboards type a bracket with AltGr, which Windows reports as Ctrl and Alt.
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (isShortcut || MODIFIERS.includes(event.key) || dialog("contents").open) return;
    if (dialog("blank").open) {
      // This key does nothing else, or it might reveal an answer.
      event.preventDefault();
      if (!event.repeat) dialog("blank").close();
      return;
    }
    const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
    const binding = bindings.find(({ keys }) => keys.includes(event.key));
    if (!binding || pressesButton) return;
    event.preventDefault();
    binding.run(event.key);
  }
}

/**
 * A tap goes forward, or back if it is in the left third. A swipe goes its way.
 * @param {Player} player
 */
function attachGestures(player) {
  const slide = byId("slide"), viewport = window.visualViewport;
  const isZoomed = () => (viewport?.scale ?? 1) > 1.01;
  viewport?.addEventListener("resize", () => document.body.classList.toggle("zoomed", isZoomed()));

  slide.onclick = ({ target, clientX }) => {
    if (target instanceof Element && target.closest("#choices, #verdict")) return;
    const across = (clientX - (viewport?.offsetLeft ?? 0)) / (viewport?.width ?? innerWidth);
    player.go(player.index + (across < 1 / 3 ? -1 : 1));
  };

  /** @type {number | undefined} */
  let swipeStart;
  // A second finger makes it a pinch.
  slide.onpointerdown = (event) => {
    swipeStart = event.isPrimary && event.pointerType !== "mouse" && !isZoomed() ? event.clientX : undefined;
  };
  slide.onpointerup = (event) => {
    const swipe = event.clientX - (swipeStart ?? event.clientX);
    if (Math.abs(swipe) > SWIPE_PIXELS) player.go(player.index - Math.sign(swipe));
  };
}

/**
 * Each has a tick over the scrubber, and an entry in the contents that is large enough for a finger.
 * @param {Player} player
 */
function attachLandmarks(player) {
  for (const { index, name, isPart } of player.source.landmarks) {
    const tick = make("button"), entry = make("button", name);
    tick.title = name;
    tick.setAttribute("aria-label", `${name}, slide ${index + 1}`);
    tick.style.left = `${(100 * index) / Math.max(1, player.last)}%`;
    for (const button of [tick, entry]) {
      button.classList.toggle("part", isPart);
      button.onclick = () => player.jump(index);
    }
    byId("markers").append(tick);
    byId("landmarks").append(entry);
  }
}

/**
 * @param {Player} player
 * @param {string} id
 */
function openDialog(player, id) {
  player.pause();
  dialog(id).showModal();
}

/** @param {string} id */
function dialog(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}
