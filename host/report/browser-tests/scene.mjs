// The Scenes view.
import assert from "node:assert/strict";

import {
  assertMagnified,
  cellOf,
  cropOf,
  MARKUP,
  meanText,
  picture,
  sceneOf,
  tile,
} from "./runs.mjs";

const at = { view: "scene", scene: MARKUP, crop: "medium" };
const cell = (sampler, filter) => cellOf({ scene: MARKUP, sampler, filter });

export async function assertCropsFollow(visit, layer = "image") {
  for (const [sampler, filter] of [
    ["grid", "nearest"],
    ["sobol", "ewa"],
  ]) {
    const screen = await visit.screenOf(`${tile(`${sampler} + ${filter}`)} canvas`);
    assertMagnified(screen, picture(cell(sampler, filter)[layer]), await cropOf(visit));
  }
}

export default function (visiting) {
  visiting(
    "every crop follows a drag, a press on the map, a key and a zoom",
    { at },
    async (visit, page) => {
      const first = await cropOf(visit);
      assert.ok(first.top > 20, "the crop opens below the sky, where no cell differs");
      await visit.click(".locator");
      const middle = await cropOf(visit);
      assert.deepEqual([middle.left + middle.width / 2, middle.top + middle.height / 2], [80, 60]);
      await visit.drag(`${tile("random + ewa")} canvas`, 30, -15);
      assert.deepEqual(await cropOf(visit), {
        ...middle,
        left: middle.left - 10,
        top: middle.top + 5,
      });
      await visit.holding("Shift", () => visit.press("D", "W"));
      assert.deepEqual(await cropOf(visit), {
        ...middle,
        left: middle.left - 9,
        top: middle.top + 4,
      });
      await visit.click("button", "Zoom in");
      const moved = await cropOf(visit);
      assert.equal(moved.zoom, 4);
      await assertCropsFollow(visit);
      for (const [label, reference] of [
        ["Ideal picture", "ideal"],
        ["Ground truth", "truth"],
      ]) {
        assertMagnified(
          await visit.screenOf(`canvas[aria-label='${label}']`),
          picture(sceneOf(MARKUP)[reference].image),
          moved,
        );
      }
      await visit.address();
      await page.reload();
      await visit.settle();
      assert.deepEqual(await cropOf(visit), moved);
      await visit.press("0");
      assert.deepEqual(await cropOf(visit), first);
    },
  );

  visiting(
    "the error that the page paints is the stored map",
    { at: { ...at, metric: "rmse", show: "error" } },
    (visit) => assertCropsFollow(visit, "diff"),
  );

  visiting("any metric colours and orders the grid", { at }, async (visit) => {
    const value = () => visit.text(`${tile("sobol + ewa")} .value`);
    const columns = () => visit.texts(".crop-grid thead button");
    assert.equal(await value(), meanText(cell("sobol", "ewa").against_ideal.visible_error));
    assert.notDeepEqual(await columns(), ["nearest", "trilinear", "ewa", "ripmap"]);
    for (const metric of ["flip", "ssim"]) {
      await visit.choose("Colour by", metric);
      assert.equal(await value(), meanText(cell("sobol", "ewa")[metric]));
    }
    await visit.choose("Colour by", "time");
    assert.match(await value(), / ms$/);
    await visit.click("button", "As listed");
    assert.deepEqual(await columns(), ["nearest", "trilinear", "ewa", "ripmap"]);
    assert.match(await visit.text(".crop-grid .rays"), /rays, not 4/);
  });

  visiting(
    "a failed cell stands in its place, and offers a log only if it has one",
    { at },
    async (visit) => {
      assert.equal(await visit.text(tile("decliner + ewa")), "unsupportedsee why");
      assert.match(await visit.text(tile("impostor + ewa")), /fail/);
      for (const filter of ["nearest", "ewa"]) {
        assert.equal(
          await visit.text(`${tile(`crasher + ${filter}`)} .value`),
          cell("crasher", filter).log ? "see log" : "see why",
        );
      }
      await visit.click(tile("crasher + nearest"));
      assert.equal(await visit.text(".command"), cell("crasher", "nearest").command);
    },
  );

  visiting(
    "the keyboard walks the grid and opens a cell",
    { at: { ...at, arrange: "name", sampler: "grid", filter: "nearest" } },
    async (visit, page) => {
      await page.focus(".tile[tabindex='0']");
      await visit.press("ArrowDown", "ArrowRight", "Enter");
      assert.equal(await page.title(), `random + trilinear on ${MARKUP} – aalab`);
      await visit.press("Escape", "]");
      assert.equal(await page.title(), "soft-shadows – aalab");
      assert.equal((await visit.texts(".crop-grid.gallery .tile")).length, 7);
    },
  );

  visiting(
    "one sampler's filters fill the page",
    { file: "one-sampler/index.html", at: { view: "scene" } },
    async (_, page) => {
      const boxes = await page.$$eval(".tile", (tiles) =>
        tiles.map((each) => each.getBoundingClientRect().toJSON()),
      );
      assert.ok(boxes.length >= 12 && new Set(boxes.map(({ top }) => top)).size > 1);
      assert.ok(boxes.every(({ right, width }) => right <= 1280 && width > 100));
    },
  );
}
