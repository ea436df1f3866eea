// Draws a slide's picture, and lets the objects that have moved glide to their new places.

/** @import { Picture, Slide } from "./types.js" */
/** @typedef {{ x: number, y: number, elements: Element[] }} Box */

const GLIDE = { duration: 600, easing: "ease-in-out" };

/**
 * @param {Element} stage
 * @param {Picture} picture
 * @param {string[]} moved The names of the objects that should glide.
 */
export function drawPicture(stage, picture, moved) {
  const before = boxesOn(stage);
  stage.setAttribute("viewBox", `0 0 ${picture.width} ${picture.height}`);
  stage.innerHTML = picture.markup;
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const after = boxesOn(stage);
  for (const name of moved) {
    const from = before.get(name), to = after.get(name);
    if (!from || !to) continue;
    const offset = `translate(${from.x - to.x}px, ${from.y - to.y}px)`;
    // On top, so that it passes over the others.
    stage.append(...to.elements);
    for (const element of to.elements) element.animate({ transform: [offset, "none"] }, GLIDE);
  }
}

/**
 * The objects that lie at another address. A change of place on the screen alone does not count:
 * that would show a move that the collector never made.
 * @param {Slide} from
 * @param {Slide} to
 */
export function movedBetween(from, to) {
  if (from.run !== to.run) return [];
  const names = Object.keys(to.addresses).filter((name) => name in from.addresses);
  return names.filter((name) => from.addresses[name] !== to.addresses[name]);
}

/**
 * The first box of each object. Any other is the rest of it in another row, or a closer view.
 * @param {Element} stage
 */
function boxesOn(stage) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  for (const element of stage.querySelectorAll("[data-o]")) {
    const [name, ...place] = String(element.getAttribute("data-o")).split(" ");
    const [x, y] = place.map(Number);
    const box = boxes.get(name) ?? { x, y, elements: [] };
    boxes.set(name, box);
    if (box.x === x && box.y === y) box.elements.push(element);
  }
  return boxes;
}
