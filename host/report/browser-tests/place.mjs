// Keeping the reader's place: the focus, the scroll, the keys, and Back.
import assert from "node:assert/strict";

import { MARKUP, zoomOf } from "./runs.mjs";

const compared = { view: "cell", scene: MARKUP, sampler: "sobol", filter: "ewa" };
const focused = (page) => page.evaluate(() => document.activeElement.getAttribute("href"));

export default function (visiting) {
  visiting(
    "a name can be typed into a closed menu, and Enter hands back the keys",
    { at: compared },
    async (visit, page) => {
      await page.focus("select[aria-label=Filter]");
      await page.keyboard.type("trilinear", { delay: 30 });
      await visit.press("Enter", "m");
      assert.deepEqual(await visit.address(), {
        ...compared,
        filter: "trilinear",
        spp: "4",
        mode: "slider",
      });
    },
  );

  visiting(
    "the keys work after a choice from a menu",
    { file: "one-sampler/index.html", at: { view: "cell", mode: "flip" } },
    async (visit) => {
      await visit.choose("Filter", "nearest");
      await visit.press("f");
      const { filter, showing } = await visit.address();
      assert.deepEqual([filter, showing], ["nearest", "b"]);
    },
  );

  visiting(
    "choosing a rival does not move the page",
    { at: { view: "sampler", sampler: "sobol" }, screen: [1280, 600] },
    async (visit, page) => {
      await visit.box("select[aria-label='Compare with']");
      // Firefox rounds a scroll to whole pixels a frame later.
      await visit.settle();
      const before = await page.evaluate(() => scrollY);
      await visit.choose("Compare with", "random");
      assert.ok(before > 0);
      assert.equal(await page.evaluate(() => scrollY), before);
    },
  );

  visiting(
    "the grid stays scrolled through a key and through Back",
    { file: "large/index.html", at: { view: "scene", crop: "large" } },
    async (visit, page) => {
      const scrolled = () => page.$eval(".crop-grid", (grid) => [grid.scrollLeft, grid.scrollTop]);
      await page.$eval(".crop-grid", (grid) => grid.scrollTo(500, 1200));
      await visit.press("e");
      assert.deepEqual(await scrolled(), [500, 1200]);
      await page.mouse.click(...(await visit.box(".crop-grid")).middle);
      await visit.settle();
      assert.equal((await visit.address()).view, "cell");
      await visit.back();
      assert.deepEqual(await scrolled(), [500, 1200]);
    },
  );

  visiting(
    "Back and Escape return to the row that was opened",
    { at: { view: "table" } },
    async (visit, page) => {
      const link = (row) => `tbody tr:nth-child(${row}) a`;
      const href = (row) => page.$eval(link(row), (anchor) => anchor.getAttribute("href"));
      await page.focus(link(60));
      await visit.press("Enter");
      await visit.back();
      await visit.press("Tab");
      assert.equal(await focused(page), await href(61));
      await visit.press("Enter", "Escape");
      await page.waitForSelector(link(61));
      await visit.settle();
      assert.equal(await focused(page), await href(61));
    },
  );

  visiting(
    "the theme is no step of the history",
    { at: { theme: "dark" } },
    async (visit, page) => {
      const theme = () =>
        page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
      assert.equal(await theme(), "dark");
      await visit.press("2", "t");
      await visit.back();
      assert.deepEqual([await theme(), await visit.address()], ["light", { theme: "light" }]);
      await visit.press("?");
      assert.ok(await page.$("dialog[open]"));
    },
  );

  visiting("a change of mode leaves the zoom", { at: compared }, async (visit) => {
    const zoom = await zoomOf(visit);
    for (const key of ["m", "m", "e", "e", "e"]) {
      await visit.press(key);
      assert.equal(await zoomOf(visit), zoom);
    }
  });
}
