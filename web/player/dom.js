// Finds and makes elements. Text goes in as text, and never as markup.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {...(string | Node)} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Gives the style sheet numbers to calculate with.
 * @param {HTMLElement} element
 * @param {Record<string, number>} numbers
 */
export function setNumbers(element, numbers) {
  for (const [name, number] of Object.entries(numbers)) {
    element.style.setProperty(`--${name}`, String(number));
  }
}
