// Choices, verdicts, and what a screen reader is told.

import assert from "node:assert/strict";
import { exported, onEachScreen, slideNumber, tabTo } from "./browser.js";

const ex4 = exported("ex4.html", "ex4", "--quiz", "--by", "phase");
// This picture has no room for the choices, so the page must set them itself.
const cramped = exported("cramped.html", "ex4", "--quiz", "--at", "mark", "--size", "20x6");
const GARBAGE = `${ex4}#step=51`, REDIRECT = `${ex4}#step=64`;

onEachScreen("a tap on a choice says right or wrong and why, and the slide stays", async ({ page, tap, isPhone }) => {
  for (const address of [GARBAGE, cramped]) {
    await page.goto(address);
    assert.equal(await page.locator(".apart").count(), Number(isPhone || address === cramped));
    const [question, verdicts] = [await slideNumber(page), new Map()];
    for (const button of await page.locator("#choices button").all()) {
      const label = String(await button.textContent()), isDrawn = !isPhone && address === GARBAGE;
      // On a wide screen, aim at the words that the picture shows.
      const box = await (isDrawn ? page.locator("#stage text", { hasText: label }) : button).boundingBox() ?? assert.fail();
      assert.ok(isDrawn || box.height >= 44);
      await tap(box.x + 10, box.y + box.height / 2);
      assert.equal(await slideNumber(page), question);
      const verdict = await page.locator("#verdict").boundingBox() ?? assert.fail();
      assert.ok(verdict.height > 16 && verdict.y + verdict.height <= (await page.locator("nav").boundingBox() ?? assert.fail()).y + 1);
      verdicts.set(label.slice(3), await page.textContent("#verdict"));
    }
    assert.match(verdicts.get("A, B, C"), /is right\. An object is live exactly when/);
    verdicts.delete("A, B, C");
    assert.equal(verdicts.size, 3);
    verdicts.forEach((verdict) => assert.match(verdict, /is wrong\. [A-F] is (live|garbage), because/));
  }
});

onEachScreen("digits, Tab and Space answer too", async ({ page }) => {
  await page.goto(GARBAGE);
  const question = await slideNumber(page);
  await page.keyboard.press("9");
  assert.equal(await page.textContent("#verdict"), "");
  await page.keyboard.press("2");
  assert.match(String(await page.textContent("#verdict")), /2 is (right|wrong)/);
  await tabTo(page, "3) ");
  await page.keyboard.press("Space");
  assert.match(String(await page.textContent("#verdict")), /3 is (right|wrong)/);
  assert.equal(await slideNumber(page), question);
  await page.keyboard.press("ArrowRight");
  assert.match(String(await page.textContent("#verdict")), /^The answer is \d\) A, B, C\./);
});

onEachScreen("a screen reader is told enough to answer, and not the answer", async ({ page }) => {
  const session = await page.context().newCDPSession(page);
  const heard = async () => {
    const { nodes } = await session.send("Accessibility.getFullAXTree");
    return nodes.filter((it) => !it.ignored && it.role?.value === "StaticText").map((it) => String(it.name?.value));
  };
  await page.goto(GARBAGE);
  const lines = await heard();
  const targets = (/** @type {string} */ line) => [...line.matchAll(/points to (\w+)/g)].map((it) => it[1]);
  const objects = new Map(lines.flatMap((line) => [...line.matchAll(/^At \w+, pair (\w+)/g)].map((it) => [it[1], targets(line)])));
  const live = new Set(lines.filter((line) => line.startsWith("Frame ")).flatMap(targets));
  for (const name of live) objects.get(name)?.forEach((target) => live.add(target));
  const garbage = [...objects.keys()].filter((name) => !live.has(name)).join(", ");
  assert.deepEqual(lines.filter((line) => /garbage|marked|live/.test(line)), ["Which objects are garbage?"]);
  await page.getByRole("button", { name: `) ${garbage}` }).press("Enter");
  assert.match(String(await page.getByRole("status").textContent()), /is right/);

  await page.goto(REDIRECT);
  await page.reload();
  const redirect = (await heard()).join("\n");
  assert.match(redirect, /What will l hold[^]*l is 0x51 \(points to F\)/);
  assert.match(redirect, /pair F holds .*, going to 0x20/);
});

const copying = exported("copying.html", "copying", "--to", "roots");

onEachScreen("a lecturer's own question under a card can be read and answered", async ({ page, tap }) => {
  await page.goto(`${copying}#slide=4`);
  assert.ok(await page.getByText("Why is no stack or worklist needed?").locator("visible=true").count());
  const box = await page.locator("#choices button").nth(1).boundingBox() ?? assert.fail();
  assert.ok(box.x + box.width <= (page.viewportSize() ?? assert.fail()).width);
  await tap(box.x + 10, box.y + box.height / 2);
  assert.match(String(await page.textContent("#verdict")), /is right\. The objects between scan and free/);
});
