// Small screens and touch, and a tour of every view.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

import { cropOf, FOLDER, MARKUP, tile } from "./runs.mjs";

const PHONE = [390, 800];

const TOUR = {
  faults: [
    { view: "overview" },
    { view: "boards", board: "pairs" },
    { view: "scene", scene: MARKUP },
    { view: "cell", sampler: "sobol", filter: "trilinear", mode: "slider", map: "ssim" },
    { view: "cell", sampler: "crasher" },
    { view: "sampler", sampler: "impostor" },
    { view: "filter", filter: "trilinear" },
    { view: "table" },
  ],
  ranked: [
    { view: "overview" },
    { view: "cell", b: "picture lower_4spp_12s", map: "worse", exposure: -2 },
    { view: "sweep" },
  ],
  sweep: [{ view: "sweep" }, { view: "post" }],
  motion: [{ view: "motion", frame: 1 }, { view: "boards", board: "motion" }, { view: "temporal" }],
};

export default function (visiting) {
  visiting(
    "a swipe scrolls the grid and leaves the crop",
    { at: { view: "scene", scene: MARKUP, crop: "medium" }, screen: PHONE },
    async (visit, page) => {
      const before = await cropOf(visit);
      await visit.swipe(`.crop-grid tbody tr:first-child td:nth-child(2) .tile`, -120, 0);
      assert.deepEqual(await cropOf(visit), before);
      assert.equal((await visit.address()).view, "scene");
      // Firefox's driver sends touches to the page, but not to the browser's own scrolling.
      if (visit.browserName === "chromium")
        assert.ok((await page.$eval(".crop-grid", (grid) => grid.scrollLeft)) > 50);
      await visit.swipe("canvas[aria-label='Ground truth']", before.left > 20 ? 30 : -30, 0);
      assert.equal(Math.abs((await cropOf(visit)).left - before.left), 10);
    },
  );

  visiting(
    "a plot has the width of a phone",
    { file: "sweep/index.html", at: { view: "sweep" }, screen: [360, 700] },
    async (visit) => {
      assert.ok((await visit.box(".line .band")).width > 180);
    },
  );

  visiting(
    "the table keeps its names and headings in sight",
    { at: { view: "table" }, screen: PHONE },
    async (visit, page) => {
      const frame = await visit.box(".cell-table .scrolls");
      await page.$eval(".cell-table .scrolls", (table) => table.scrollTo(400, 900));
      const tagAt = (x, y) =>
        page.evaluate(
          (point) => document.elementFromPoint(...point).closest("thead, tbody th")?.tagName,
          [frame.x + x, frame.y + y],
        );
      assert.deepEqual(
        [await tagAt(250, 20), await tagAt(20, 200), await tagAt(250, 200)],
        ["THEAD", "TH", undefined],
      );
    },
  );

  visiting(
    "the values and their pixel are in sight with the pictures",
    { at: { view: "cell", mode: "slider" }, screen: [1920, 940] },
    async (_, page) => {
      const bottoms = await page.$$eval(".readout, .marker, .stage", (all) =>
        all.map((node) => node.getBoundingClientRect().bottom),
      );
      assert.ok(bottoms.length > 2 && bottoms.every((bottom) => bottom <= 940), String(bottoms));
    },
  );

  visiting(
    "Fit fits",
    { file: "large/index.html", at: { view: "scene" }, screen: [1600, 900] },
    async (visit, page) => {
      const excess = () => page.$eval(".crop-grid", (grid) => grid.scrollWidth - grid.clientWidth);
      assert.equal(await excess(), 0);
      await page.setViewport({ width: 1440, height: 900 });
      await visit.settle();
      assert.equal(await excess(), 0);
      assert.ok(await page.$(tile("sampler-0 + filter-19")));
    },
  );

  // The screenshots are to look at after a change of design.
  for (const [theme, screen] of Object.entries({ light: PHONE, dark: [1280, 900] })) {
    visiting(
      `every view fits ${screen[0]} pixels, with its text as text`,
      { screen },
      async (visit, page) => {
        mkdirSync(join(FOLDER, "screenshots"), { recursive: true });
        for (const [run, stops] of Object.entries(TOUR)) {
          await visit.load(`${run}/index.html`);
          for (const [index, stop] of stops.entries()) {
            await visit.open({ ...stop, theme });
            await page.screenshot({
              path: join(
                FOLDER,
                `screenshots/${visit.browserName}-${screen[0]}-${run}-${index}-${stop.view}.png`,
              ),
              captureBeyondViewport: false,
            });
            assert.doesNotMatch(await page.title(), /Cannot be shown|Not in this run/);
            assert.equal(await page.$("img[src=x]"), null);
            const excess = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
            assert.equal(excess, 0, `${stop.view} is too wide`);
          }
        }
      },
    );
  }
}
