// The report of `aalab rank`, its exposure, and the map of where A is worse.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { assertPane, COMPARED, pointAt } from "./compare.mjs";
import { HEIGHT, referenceAt, renderAt, WIDTH } from "./float-pictures.mjs";
import { assertReads, cellOf, FOLDER, MARKUP, picture, pixel, results, sceneOf } from "./runs.mjs";

const file = "ranked/index.html";
const at = { view: "cell", a: "picture upper_4spp_4s", scale: 12, x: 130, y: 60 };
const upper = renderAt("upper", 4);

function onScreen(colourAt, stops) {
  const encode = (light) =>
    light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055;
  const data = Uint8ClampedArray.from({ length: 3 * WIDTH * HEIGHT }, (_, index) => {
    const colour = colourAt(Math.floor(index / 3) % WIDTH, Math.floor(index / 3 / WIDTH));
    return 255 * encode(colour[index % 3] * 2 ** stops);
  });
  return { width: WIDTH, channels: 3, data };
}

const worstError = (own, wanted) =>
  Math.max(...own.map((value, at) => Math.abs(value - wanted[at])));

/** Checks the readout and the map's hue under the pointer. */
async function assertWorse(visit, errorsAt, offset) {
  const place = await pointAt(visit, offset);
  const [a, b] = errorsAt(...place);
  const [, ofA, ofB, verdict] = (await visit.text("[aria-label=Errors]")).match(
    /A (.*), B (.*): (.*)/,
  );
  assertReads(ofA, a);
  assertReads(ofB, b);
  assert.match(verdict, a === b ? /^equal/ : a > b ? /^A is worse/ : /^B is worse/);
  const screen = await visit.screenOf("canvas[aria-label=Map]");
  const middle = (axis) => 12 * Math.floor(offset[axis] / 12) + 6;
  const [red, , blue] = pixel(screen, screen.shown.left + middle(0), screen.shown.top + middle(1));
  if (a !== b) assert.equal(red > blue, a > b, `${red} and ${blue} at ${place}`);
  return Math.sign(a - b);
}

export default function (visiting) {
  visiting("pictures are ranked by the chosen measure", { file }, async (visit, page) => {
    const { cells } = results("ranked");
    for (const [label, key] of Object.entries({ relMSE: "relmse", "HDR-FLIP": "hdr_flip" })) {
      await visit.click("[aria-label='Rank by'] button", label);
      const best = cells.toSorted((a, b) => a[key] - b[key]);
      assert.deepEqual(
        await visit.texts(".placed-name a"),
        best.map(({ name }) => name),
      );
      for (const [row, text] of (await visit.texts("td.ranks")).entries())
        assertReads(text, best[row][key]);
    }
    await visit.click("thead button", "Time");
    assert.equal((await visit.texts(".placed-name a"))[0], "upper_1spp_1s");
    await visit.click(".placed-name a", MARKUP);
    assert.ok((await visit.text(".stage figcaption")).includes(MARKUP));
    assert.equal(await page.$("img[src=x]"), null);
  });

  for (const file of ["ranked/index.html", "ranked.html"]) {
    visiting(
      `the exposure brings back what is above white in ${file}`,
      { file, at },
      async (visit) => {
        const place = await pointAt(visit);
        const values = (await visit.text("[aria-label='Value of A']")).split(" ");
        for (const [channel, value] of upper(...place).entries())
          assertReads(values[channel], value);
        assert.ok(Number(values[0]) > 1);
        await (await visit.find("input", "Exposure")).focus();
        await visit.press("ArrowLeft", "ArrowLeft", ",", ",", ",", ",");
        assert.equal((await visit.address()).exposure, "-3");
        await assertPane(visit, 0, onScreen(upper, -3));
        await assertPane(visit, 1, onScreen(referenceAt, -3));
      },
    );
  }

  visiting(
    "the crops follow the exposure",
    { file, at: { exposure: 2, cx: 0, cy: 0, zoom: 4 } },
    async (visit) => {
      const screen = await visit.screenOf("canvas[aria-label=upper_4spp_4s]");
      const { left, top } = screen.shown;
      assert.deepEqual(pixel(screen, left + 42, top + 22), pixel(onScreen(upper, 2), 10, 5));
    },
  );

  visiting("the HDR-FLIP map is that of A", { file, at: { ...at, map: "hdr-flip" } }, (visit) =>
    assertPane(
      visit,
      2,
      picture(cellOf({ name: "upper_4spp_4s" }, "ranked").hdr_flip_map, "ranked"),
    ),
  );

  visiting(
    "convergence has each series' slope, by count and by time",
    { file, at: { view: "sweep" } },
    async (visit, page) => {
      const names = () =>
        page.$$eval(".line:has(.fit)", (all) => all.map((line) => line.dataset.name));
      assert.deepEqual(await names(), ["lower −0.50", "upper −0.50", "lower −0.50", "upper −0.50"]);
      await visit.click("[aria-label=Of] button", "relMSE");
      assert.equal((await names())[0], "lower −1.00");
    },
  );

  visiting("a single file of a ranking has its table", { file: "ranked.html" }, async (visit) => {
    const { bytes } = await visit.saved(() => visit.click("button", "CSV"));
    assert.equal(String(bytes), readFileSync(join(FOLDER, "ranked/cells.csv"), "utf8"));
  });

  visiting(
    "floats show where A is worse, and where B is",
    { file, at: { ...at, b: "picture lower_4spp_12s", map: "worse" } },
    async (visit) => {
      const errorsAt = (x, y) =>
        [upper, renderAt("lower", 4)].map((own) => worstError(own(x, y), referenceAt(x, y)));
      assert.equal(await assertWorse(visit, errorsAt, [33, 69]), 1);
      assert.equal(await assertWorse(visit, errorsAt, [33, 405]), -1);
      await visit.click("[aria-label=Errors] button", "Averaged");
      const shares = (await visit.text(".map-mean")).match(/\d+/g).map(Number);
      assert.ok(
        shares.every((share) => Math.abs(share - 50) <= 2),
        String(shares),
      );
    },
  );

  visiting(
    "two cells show where each is worse, against either reference",
    { at: { ...COMPARED, b: "sobol + ewa @ 4", map: "worse", y: 50 } },
    async (visit) => {
      const cells = [COMPARED, { sampler: "sobol", filter: "ewa" }].map(({ sampler, filter }) =>
        picture(cellOf({ scene: MARKUP, sampler, filter }).image),
      );
      for (const [label, kind] of Object.entries({
        "Ground truth": "truth",
        "Ideal picture": "ideal",
      })) {
        await visit.click("[aria-label=Against] button", label);
        const wanted = picture(sceneOf(MARKUP)[kind].image);
        const errorsAt = (x, y) =>
          cells.map((own) => worstError(pixel(own, x, y), pixel(wanted, x, y)));
        for (const down of [69, 201, 333]) await assertWorse(visit, errorsAt, [33, down]);
      }
    },
  );

  visiting(
    "a sampler's points are shown in any two dimensions",
    { at: { view: "sampler", sampler: "sobol" } },
    async (visit, page) => {
      const { dimensions } = results().plugins.find(
        ({ name }) => name === "sobol",
      ).sampler_analysis;
      await visit.choose("Across", "3");
      await visit.choose("Up", "10");
      const dots = await page.$$eval("[aria-label=Projection] circle", (all) =>
        all.map((dot) => [dot.cx.baseVal.value, -dot.cy.baseVal.value]),
      );
      const order = (values) => [...values.keys()].sort((a, b) => values[a] - values[b]);
      for (const [axis, dimension] of [3, 10].entries()) {
        assert.deepEqual(order(dots.map((dot) => dot[axis])), order(dimensions[dimension]));
      }
      assert.ok(await page.$("[aria-label='Spectrum of the error over the image'] image"));
      assert.ok(await page.$("[aria-label='Convergence on a ball in 8 dimensions'] .line"));
    },
  );

  visiting("the keys work after an arrow key in a menu", { at: COMPARED }, async (visit, page) => {
    await page.focus("select[aria-label=Filter]");
    await visit.press("ArrowDown", "m", "ArrowDown");
    const { filter, mode } = await visit.address();
    assert.deepEqual([filter, mode], ["ewa", "slider"]);
  });

  visiting("each RMSE names its reference", { at: { view: "table" } }, async (visit) => {
    assert.ok((await visit.texts("thead th")).includes("RMSE to truth"));
    await visit.open({ view: "boards", board: "filters", by: "rmse" });
    assert.ok((await visit.texts("thead th")).includes("RMSE to ideal"));
  });
}
