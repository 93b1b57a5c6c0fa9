// Grades a small class with the real program, and uses its pages from the disk.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const root = path.resolve(import.meta.dirname, "../../..");
const released = path.join(root, "host/runner/tests/cli/released/0.1.0");
const work = fs.mkdtempSync(path.join(os.tmpdir(), "aalab-pages-"));
const HOSTILE = '=Zoë "<b>", jr';
let browser;

function grade(...words) {
  const env = { ...process.env, AALAB_CACHE: path.join(work, "cache") };
  const aalab = path.join(root, "target/release/aalab");
  const ran = spawnSync(aalab, ["grade", ...words, "--out", "grades"], { cwd: work, env });
  assert.equal(ran.status, 1, String(ran.stderr));
  return JSON.parse(fs.readFileSync(path.join(work, "grades/grades.json"), "utf8")).submissions;
}

/** Opens a file, and fails the test on any error in the page. */
async function open(context, file, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 700 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  await page.goto(pathToFileURL(path.join(work, file)).href);
  return page;
}

before(async () => {
  const handIn = (from, to) =>
    fs.cpSync(path.join(released, from), path.join(work, to), { recursive: true });
  const names = [HOSTILE, ...Array.from({ length: 24 }, (_, index) => `s${index + 10}`)];
  names.forEach((name) => handIn("ada", name));
  handIn("bo", "bo");
  // An image among the course's files waits for review.
  handIn("ada", "cy/scenefiles/antialias/required_outputs");
  grade("--course", path.join(released, "course"), "--images", "bo", "cy", ...names);
  fs.copyFileSync(path.join(work, "grades/submissions/bo/index.html"), path.join(work, "bo.html"));
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
});

after(async () => {
  await browser?.close();
  fs.rmSync(work, { recursive: true });
});

test("a student's page, sent alone, zooms and flips both whole images", async (context) => {
  const page = await open(context, "bo.html");
  await page.getByRole("button", { name: "Whole image" }).first().click();
  const [stage, place] = [page.locator("#stage"), page.locator("#place")];
  const whole = await place.textContent();
  assert.match(whole, /x 0 to \d+, y 0 to \d+/);
  // The first key brings the focus ring.
  await page.keyboard.press("x");
  const submitted = await stage.screenshot();
  await page.keyboard.press("f");
  assert.ok(!submitted.equals(await stage.screenshot()));
  await page.keyboard.press("f");
  assert.ok(submitted.equals(await stage.screenshot()));
  await page.keyboard.press("+");
  const zoomed = await place.textContent();
  assert.notEqual(zoomed, whole);
  await page.mouse.move(600, 400);
  await page.mouse.down();
  await page.mouse.move(400, 300);
  await page.mouse.up();
  assert.notEqual(await place.textContent(), zoomed);
  await stage.click();
  assert.equal(await page.locator("[aria-pressed=true]").textContent(), "Reference");
});

test("no picture is cut off on a phone or on paper", async (context) => {
  for (const [width, media] of [
    [390, "screen"],
    [680, "print"],
  ]) {
    const page = await open(context, "bo.html", width);
    await page.emulateMedia({ media });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    const panels = await page.locator("details[open] .panels svg").all();
    assert.ok(panels.length >= 4);
    for (const box of await Promise.all(panels.map((panel) => panel.boundingBox()))) {
      assert.ok(box.width > 120 && box.x + box.width <= width);
    }
  }
});

test("the class's table keeps its names and headings in view", async (context) => {
  const page = await open(context, "grades/index.html", 390);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  const table = page.locator(".scrolls");
  await table.evaluate((element) => element.scrollTo(9999, 9999));
  assert.ok(await table.evaluate((element) => element.scrollLeft > 100 && element.scrollTop > 100));
  const [frame, name, heading] = await Promise.all(
    [table, page.locator("tbody th").last(), page.locator("thead th").last()].map((part) =>
      part.boundingBox(),
    ),
  );
  assert.ok(Math.abs(name.x - frame.x) < 3 && Math.abs(heading.y - frame.y) < 3);
});

test("decisions survive a reload, and reach the grades through the saved file", async (context) => {
  const page = await open(context, "grades/index.html");
  const apply = async () => {
    const download = page.waitForEvent("download");
    await page.locator("main .save").click();
    await (await download).saveAs(path.join(work, "decisions.csv"));
    const submissions = grade("--decisions", "decisions.csv");
    await page.reload();
    assert.ok(await page.locator("#unapplied").isHidden());
    return Object.fromEntries(submissions.map((submission) => [submission.name, submission]));
  };
  await page.getByLabel("Only those to review").check();
  await page.getByRole("button", { name: "Decide on" }).click();
  assert.match(await page.frameLocator("iframe").locator("h1").textContent(), /^cy/);
  const points = page.getByLabel("Points for Stratified sampling");
  await points.fill("7");
  await page.getByRole("button", { name: "Close" }).click();
  assert.ok(await points.isVisible(), "7 points of 6 are refused");
  await points.fill("5.5");
  await page.getByLabel("Points for Software engineering").fill("18");
  assert.equal(await page.locator("#total").textContent(), "Total 23.5");
  await page.keyboard.press("Escape");
  await page.getByLabel("Only those to review").uncheck();
  await page.getByRole("button", { name: `Decide on ${HOSTILE}` }).click();
  const comment = '=1+1, "well"\ndone; café';
  await page.getByLabel("Comment", { exact: true }).fill(comment);
  await page.getByLabel("Points for Extra credit").fill("-2");
  await page.reload();
  assert.match(await page.locator("#unapplied").textContent(), /yet: 4\./);

  let graded = await apply();
  assert.deepEqual([graded.cy.score, graded.cy.to_review, graded.cy.total], [5.5, 0, 23.5]);
  assert.deepEqual([graded[HOSTILE].total, graded[HOSTILE].decisions[1].comment], [9, comment]);

  await page.getByRole("button", { name: "Decide on cy" }).click();
  await points.fill("");
  await page.keyboard.press("Escape");
  graded = await apply();
  assert.deepEqual([graded.cy.to_review, graded.cy.total, graded[HOSTILE].total], [6, 18, 9]);
});
