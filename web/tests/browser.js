// Exports pages with the real command, and opens them in Chromium. `GARTER` is the command's path.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
/** @import { Page } from "playwright-core" */
/** @typedef {{ page: Page, isPhone: boolean, tap: (x: number, y: number) => Promise<void> }} Visit */

const SCREENS = {
  desktop: { viewport: { width: 1280, height: 720 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
};

export const folder = mkdtempSync(join(tmpdir(), "garter-page-"));
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Returns the page's address.
 * @param {string} name
 * @param {...string} what
 */
export function exported(name, ...what) {
  const output = join(folder, name);
  execFileSync(process.env.GARTER ?? "garter", ["export", ...what, "-o", output], { stdio: "pipe" });
  return pathToFileURL(output).href;
}

/**
 * A test on each screen. An error in the page's script fails it.
 * @param {string} name
 * @param {(visit: Visit) => Promise<void>} body
 */
export function onEachScreen(name, body) {
  for (const [screen, options] of Object.entries(SCREENS)) {
    test(`${name} (${screen})`, async () => {
      const context = await browser.newContext(options), page = await context.newPage();
      const isPhone = screen === "phone", errors = /** @type {Error[]} */ ([]);
      page.on("pageerror", (error) => errors.push(error));
      try {
        await body({ page, isPhone, tap: (x, y) => (isPhone ? page.touchscreen.tap(x, y) : page.mouse.click(x, y)) });
      } finally {
        await context.close();
        assert.deepEqual(errors, []);
      }
    });
  }
}

/**
 * From 1, as the page shows it.
 * @param {Page} page
 */
export function slideNumber(page) {
  return page.evaluate(() => parseInt(document.getElementById("place")?.textContent ?? ""));
}

/**
 * @param {Page} page
 * @param {number} number
 */
export async function arrivesAt(page, number) {
  await page.waitForFunction((it) => document.getElementById("place")?.textContent?.startsWith(`${it} /`), number, { polling: 20 });
}

/**
 * Presses → on each slide, and gives what `look` finds in the page there.
 * @template T
 * @param {Page} page
 * @param {() => T} look
 */
export async function onEverySlide(page, look) {
  const count = Number((await page.textContent("#place"))?.split("/")[1]), found = [];
  for (let number = 1; number <= count; number++) {
    found.push(await page.evaluate(look));
    await page.keyboard.press("ArrowRight");
  }
  return found;
}

/**
 * Presses Tab until an element with this name has the focus.
 * @param {Page} page
 * @param {string} name
 */
export async function tabTo(page, name) {
  const focused = () => document.activeElement?.matches("button") && (document.activeElement.ariaLabel ?? document.activeElement.textContent);
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press("Tab");
    if (String(await page.evaluate(focused)).startsWith(name)) return;
  }
  assert.fail(`Tab never reaches ${name}`);
}
