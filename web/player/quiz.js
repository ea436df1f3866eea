// A quiz's choices as buttons, which say whether they are right, and why.

import { byId, make, setNumbers } from "./dom.js";
/** @import { Quiz, Slide } from "./types.js" */

/** @param {Slide} slide */
export function showChoices({ quiz, words }) {
  const verdict = byId("verdict");
  verdict.className = "";
  verdict.textContent = quiz?.isAnswered ? words : "";
  byId("choices").replaceChildren(...(quiz?.choices.map((_, index) => choiceButton(quiz, index)) ?? []));
  const bottoms = quiz?.choices.map(({ place }) => (place ? place[1] + place[3] : 0)) ?? [];
  setNumbers(verdict, { below: Math.max(0, ...bottoms) });
}

/**
 * The slide stays, so that whoever was wrong can try again.
 * @param {Quiz} quiz
 * @param {number} index
 */
export function choose(quiz, index) {
  if (index >= quiz.choices.length) return;
  const isRight = index === quiz.correct, verdict = byId("verdict");
  verdict.className = byId("choices").children[index].className = isRight ? "right" : "wrong";
  const lead = isRight ? `✓ ${index + 1} is right.` : `✗ ${index + 1} is wrong.`;
  verdict.replaceChildren(make("b", lead), " ", quiz.choices[index].reason);
  verdict.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Quiz} quiz
 * @param {number} index
 */
function choiceButton(quiz, index) {
  const { label, place } = quiz.choices[index];
  const button = make("button", make("span", label));
  button.classList.toggle("answer", quiz.isAnswered && index === quiz.correct);
  button.onclick = () => choose(quiz, index);
  if (place) setNumbers(button, { x: place[0], y: place[1], across: place[2], down: place[3] });
  return button;
}
