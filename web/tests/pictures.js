// The size of text, zooming, gliding, and hints.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exported, folder, onEachScreen, onEverySlide, slideNumber } from "./browser.js";

const lecture = exported("lecture.html", "lecture"), immix = exported("immix.html", "immix");
const large = join(folder, "large.gtr");
writeFileSync(large, "// garter: --heap 100000\ndef list(n): if n == 0: false else: (n, list(n - 1))\nlist(20000)[0]");
const hinting = [
  exported("map.html", large, "--at", "end"),
  exported("assembly.html", "ex4", "--at", "mark", "--panes", "source,assembly,heap"),
  exported("own.html", "bug-no-redirect", "--at", "0"),
  exported("concealed.html", "ex4", "--quiz", "--at", "forward"),
];

/** Runs in the page. */
function survey() {
  const stage = /** @type {SVGSVGElement} */ (document.querySelector("#stage")), scale = stage.getScreenCTM()?.a ?? 0;
  const sizes = [...stage.querySelectorAll("text")].map((it) => Number(it.getAttribute("font-size")) * scale);
  const gliding = document.getAnimations().map((it) => /** @type {KeyframeEffect} */ (it.effect).target?.getAttribute("data-o")?.split(" ")[0]);
  return {
    smallest: Math.min(...sizes),
    filled: stage.getBoundingClientRect().height / innerHeight,
    overflows: document.documentElement.scrollWidth > innerWidth || document.documentElement.scrollHeight > innerHeight,
    gliding: [...new Set(gliding)],
    words: document.getElementById("words")?.textContent ?? "",
    memory: document.getElementById("memory")?.textContent ?? "",
  };
}

onEachScreen("text is at least 12 pixels, and an object glides exactly when its address changes", async ({ page }) => {
  for (const address of [lecture, immix]) {
    await page.goto(address);
    const slides = await onEverySlide(page, survey);
    for (const [index, { smallest, filled, overflows, gliding, words, memory }] of slides.entries()) {
      const where = `slide ${index + 1} of ${address}: ${words}`;
      assert.ok(smallest >= 12 && filled > 0.75 && !overflows, `${smallest} px, ${filled} of the height, on ${where}`);
      const places = (/** @type {string} */ text) => new Map([...text.matchAll(/At (\w+), \w+ (\w+) holds(?![^.]*\. It is an old copy)/g)].map((it) => [it[2], it[1]]));
      const before = places(slides[index - 1]?.memory ?? "");
      const moved = [...places(memory)].filter(([name, at]) => (before.get(name) ?? at) !== at).map(([name]) => name);
      // This slide opens another program, whose objects have the same names.
      const isNewRun = words.startsWith("Here is that collector");
      assert.deepEqual(gliding.sort(), isNewRun ? [] : moved.sort(), where);
      if (/is evacuated|slides from/.test(words)) assert.notDeepEqual(gliding, [], where);
    }
    assert.ok(slides.some((it) => it.gliding.length > 0));
  }
});

onEachScreen("a glide starts where the object was drawn", async ({ page }) => {
  await page.goto(`${immix}#step=68`);
  const corner = () => {
    document.getAnimations().forEach((it) => Object.assign(it, { currentTime: 0 }).pause());
    const { x, y } = [...document.querySelectorAll("text[data-o^='E ']")].find((it) => it.textContent === "E")?.getBoundingClientRect() ?? {};
    return [Math.round(Number(x)), Math.round(Number(y))];
  };
  const before = await page.evaluate(corner);
  await page.keyboard.press("ArrowRight");
  assert.match(String(await page.textContent("#words")), /Pair E is evacuated/);
  assert.ok(before.every(Number.isFinite));
  assert.deepEqual(await page.evaluate(corner), before);
});

onEachScreen("no slide hints at the debugger's keys", async ({ page }) => {
  for (const address of hinting) {
    await page.goto(address);
    assert.doesNotMatch(String(await page.textContent("#stage")), /zoom|enters the runtime|shows the collector|reveals/);
  }
});

onEachScreen("fingers swipe, pinch and pan, and the page follows the screen when it turns", async ({ page, isPhone }) => {
  await page.goto(`${lecture}#slide=5`);
  if (isPhone) {
    const session = await page.context().newCDPSession(page);
    /** @param {(progress: number) => number[]} fingers Where each is across the screen. */
    const touch = async (fingers) => {
      for (let progress = 0; progress <= 10; progress++) {
        const touchPoints = fingers(progress).map((x, id) => ({ x, y: 400, id }));
        await session.send("Input.dispatchTouchEvent", { type: progress ? "touchMove" : "touchStart", touchPoints });
      }
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await touch((progress) => [300 - 15 * progress]);
    assert.equal(await slideNumber(page), 6);
    await touch((progress) => [160 - 10 * progress, 230 + 10 * progress]);
    await page.waitForFunction(() => Number(visualViewport?.scale) > 1.5 && document.body.matches(".zoomed"));
    const left = await page.evaluate(() => Number(visualViewport?.offsetLeft));
    await touch((progress) => [300 - 15 * progress]);
    await page.waitForFunction((left) => Number(visualViewport?.offsetLeft) > left + 10, left);
    assert.equal(await slideNumber(page), 6);
  }
  const { width, height } = page.viewportSize() ?? assert.fail();
  await page.setViewportSize({ width: height, height: width });
  await page.waitForFunction((isWide) => {
    const { width, height } = document.getElementById("stage")?.getBoundingClientRect() ?? new DOMRect();
    return width > height === isWide;
  }, isPhone);
});
