// Links, keys, taps and blanking.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { arrivesAt, exported, onEachScreen, onEverySlide, slideNumber, tabTo } from "./browser.js";

const lecture = exported("lecture.html", "lecture"), ex2 = exported("ex2.html", "ex2", "--quiz");

onEachScreen("every slide's link opens that slide, also after reload and Back", async ({ page }) => {
  await page.goto(lecture);
  const links = await onEverySlide(page, () => location.hash);
  assert.equal(new Set(links).size, links.length);
  assert.ok(links.length > 100 && links.some((link) => link.startsWith("#step=")));

  // A fresh page for each pass, since Chromium limits how often one page may change its address.
  await page.reload();
  const opened = await page.evaluate(async (links) => {
    const numbers = [];
    for (const link of links) {
      await new Promise((done) => {
        addEventListener("hashchange", done, { once: true });
        location.hash = link;
      });
      numbers.push(parseInt(document.getElementById("place")?.textContent ?? ""));
    }
    return numbers;
  }, links);
  assert.deepEqual(opened, links.map((_, index) => index + 1));

  for (let number = 14; number < links.length; number += 25) {
    await page.goto(`${lecture}#slide=${number - 1}`);
    await arrivesAt(page, number - 1);
    await page.keyboard.press("ArrowRight");
    await page.reload();
    assert.equal(await slideNumber(page), number);
    await page.keyboard.press("End");
    await page.goBack();
    await arrivesAt(page, number);
    await page.goto(ex2);
    await page.goBack();
    await arrivesAt(page, number);
  }
});

onEachScreen("a link that means nothing opens the nearest slide", async ({ page }) => {
  await page.goto(`${ex2}#step=99999`);
  assert.match(String(await page.textContent("#words")), /The program is done/);
  for (const link of ["#slide=0", "#nonsense"]) {
    await page.goto(ex2 + link);
    await arrivesAt(page, 1);
  }
});

onEachScreen("Space presses the button that has the focus, and Tab reaches the phases", async ({ page }) => {
  await page.goto(`${ex2}#slide=5`);
  await page.keyboard.press("Space");
  assert.equal(await slideNumber(page), 6);
  await tabTo(page, "Back");
  await page.keyboard.press("Space");
  assert.equal(await slideNumber(page), 5);
  await tabTo(page, "compact");
  await page.keyboard.press("Space");
  assert.match(String(await page.textContent("#words")), /^Compact: /);
  await tabTo(page, "Contents");
  await page.keyboard.press("Space");
  await tabTo(page, "forward");
  await page.keyboard.press("Enter");
  assert.match(String(await page.textContent("#words")), /^Forward: /);
  assert.ok(await page.isHidden("#contents"));
});

onEachScreen("a tap anywhere above the controls turns the slide", async ({ page, tap }) => {
  await page.goto(ex2);
  const { width, height } = page.viewportSize() ?? assert.fail();
  for (const y of [5, height / 2, height - 70]) await tap(width - 5, y);
  assert.equal(await slideNumber(page), 4);
  await tap(5, height - 70);
  assert.equal(await slideNumber(page), 3);
});

onEachScreen("a blank screen is black, and what ends it does nothing else", async ({ page, tap }) => {
  await page.goto(`${ex2}#step=10`);
  const question = await slideNumber(page);
  for (const end of [() => tap(300, 300), ...["PageDown", "Space", "1"].map((key) => () => page.keyboard.press(key))]) {
    await page.keyboard.press("b");
    const corners = await page.evaluate(() =>
      [[1, 1], [innerWidth - 2, innerHeight - 2]].map(([x, y]) => getComputedStyle(document.elementFromPoint(x, y) ?? document.body).backgroundColor));
    assert.deepEqual(corners, ["rgb(0, 0, 0)", "rgb(0, 0, 0)"]);
    await end();
    assert.ok(await page.isHidden("#blank"));
    assert.deepEqual([await slideNumber(page), await page.textContent("#verdict")], [question, ""]);
  }
});

onEachScreen("notes open in a second window, which follows the slides and obeys the clicker", async ({ page }) => {
  const noted = new URL("noted.html", ex2), notes = JSON.stringify("Ask <b>why</b>.");
  writeFileSync(noted, readFileSync(new URL(ex2), "utf8").replace(/"step":1(?=[,}])/, `"step":1,"notes":${notes}`));
  await page.goto(noted.href);
  const [second] = await Promise.all([page.waitForEvent("popup"), page.keyboard.press("n")]);
  assert.match(await second.innerText("body"), /no notes/);
  await second.keyboard.press("PageDown");
  assert.equal(await slideNumber(page), 2);
  assert.match(await second.innerText("body"), /Ask <b>why<\/b>\.[^]*Next: tmp goes on the stack/);
  assert.doesNotMatch(await page.innerText("body"), /Ask/);
});
