// The Compare view.
import assert from "node:assert/strict";

import {
  assertMagnified,
  assertReads,
  cellOf,
  MARKUP,
  picture,
  pixel,
  results,
  sceneOf,
  zoomOf,
} from "./runs.mjs";

const chosen = { scene: MARKUP, sampler: "random", filter: "nearest" };
export const COMPARED = { view: "cell", ...chosen, b: "truth", scale: 12, x: 80, y: 70 };
const at = COMPARED;
const cell = cellOf(chosen);
const [render, truth] = [cell.image, cell.truth].map((path) => picture(path));
const pane = (visit, index) => visit.find(".stage canvas", undefined, index);

async function regionOf(visit) {
  const [left, top] = (await visit.text("[aria-label='In view'] .caption"))
    .match(/from (\d+), (\d+)/)
    .slice(1)
    .map(Number);
  return { left, top, zoom: await zoomOf(visit) };
}

/** All of the pane but the outline of the marked pixel. */
export async function assertPane(visit, index, image) {
  const screen = await visit.screenOf(await pane(visit, index));
  const region = await regionOf(visit);
  const marked = (await visit.text("[aria-label=Pixel]")).split(", ").map(Number);
  const isNear = (place, corner, axis) =>
    Math.abs(place - (marked[axis] - corner + 0.5) * region.zoom) <= region.zoom / 2 + 5;
  assertMagnified(
    screen,
    image,
    region,
    (x, y) => isNear(x, region.left, 0) && isNear(y, region.top, 1),
  );
}

/** Points at the first pane, this far from its corner, and gives the pixel there. */
export async function pointAt(visit, [across, down] = [33, 69]) {
  const box = await visit.box(await pane(visit, 0));
  await visit.page.mouse.move(Math.round(box.x + across), Math.round(box.y + down));
  await visit.settle();
  const { left, top, zoom } = await regionOf(visit);
  const step = zoom / (await visit.page.evaluate(() => devicePixelRatio));
  const place = [left + Math.floor(across / step), top + Math.floor(down / step)];
  assert.equal(await visit.text("[aria-label=Pixel]"), place.join(", "));
  return place;
}

/** Checks the values under the pointer. */
export async function assertReadout(visit, images = [render, truth]) {
  const place = await pointAt(visit);
  assert.deepEqual(
    await visit.texts("[aria-label^='Value of']"),
    images.map((image) => pixel(image, ...place).join(" ")),
  );
}

export async function assertMapsAverage(visit) {
  for (const metric of ["ssim", "flip"]) {
    await visit.click("[aria-label=Map] button", metric.toUpperCase());
    const mean = Number((await visit.text(".map-mean")).replace("mean", ""));
    assert.ok(Math.abs(mean - cell[metric]) < 1e-4, `${mean} is not ${cell[metric]}`);
  }
}

/** Asserts that the figures and commands on the page are those of these cells, by their letters. */
async function assertFigures(visit, cells) {
  const rows = [
    ...(await visit.rows("[aria-label=Scores]")),
    ...(await visit.rows("[aria-label=Cost]")),
  ];
  const row = (name) => rows.find(([first]) => first === name).slice(1);
  assert.deepEqual((await visit.texts("[aria-label=Cost] th")).slice(1), Object.keys(cells));
  for (const [column, [letter, own]] of Object.entries(cells).entries()) {
    assertReads(row("RMSE")[column], own.rmse);
    assertReads(row("Visible error")[column], own.against_ideal.visible_error);
    assertReads(row("Tracing")[column], 1e3 * own.time.tracing_s);
    assert.equal(await visit.text(`[aria-label='How ${letter} was made'] .command`), own.command);
  }
  assert.equal((await visit.texts(".command")).length, Object.keys(cells).length);
}

export default function (visiting) {
  visiting("the render, the truth and the error stand side by side", { at }, async (visit) => {
    for (const [index, image] of [render, truth, picture(cell.diff)].entries())
      await assertPane(visit, index, image);
    await assertMapsAverage(visit);
  });

  visiting(
    "B is the ideal picture unless another is chosen",
    { at: { view: "cell", ...chosen, scale: 12 } },
    (visit) => assertPane(visit, 1, picture(sceneOf(MARKUP).ideal.image)),
  );

  visiting(
    "the figures are those of A and B, however they are chosen",
    { at },
    async (visit, page) => {
      const other = (sampler, filter) => cellOf({ scene: MARKUP, sampler, filter });
      await assertFigures(visit, { A: cell });
      await visit.choose("A", "sobol + ewa @ 4");
      await assertFigures(visit, { A: other("sobol", "ewa") });
      await visit.click("button", "Pin as B");
      await visit.choose("Sampler", "grid");
      await assertFigures(visit, { A: other("grid", "ewa"), B: other("sobol", "ewa") });
      await assertPane(visit, 0, picture(other("grid", "ewa").image));
      await assertPane(visit, 1, picture(other("sobol", "ewa").image));
      await page.focus(".stage");
      await visit.press("ArrowLeft", "p", "ArrowDown");
      await assertFigures(visit, {
        A: other("random", "trilinear"),
        B: other("grid", "trilinear"),
      });
      await visit.choose("A", "ideal");
      await visit.choose("B", "sobol + ripmap @ 4");
      await assertFigures(visit, { B: other("sobol", "ripmap") });
      // A link from release 0.1.0 names A apart from the cell.
      await visit.open({ ...at, a: "sobol + ewa @ 4" });
      await assertFigures(visit, { A: other("sobol", "ewa") });
      await visit.choose("Filter", "ripmap");
      await assertFigures(visit, { A: other("sobol", "ripmap") });
    },
  );

  visiting(
    "a check is shown with its own figures, and Back returns to the comparison",
    { at: { ...at, sampler: "impostor", b: "sobol + ewa @ 4" } },
    async (visit, page) => {
      const before = await visit.text(".stage figcaption");
      await visit.click("a", "Compare with expected");
      const { checks } = results().plugins.find((plugin) => plugin.name === "impostor");
      const { actual, expected, detail } = checks.find(
        (check) => check.verdict === "fail" && check.expected,
      );
      assert.ok((await visit.text(".details")).includes(detail.replaceAll("`", "")));
      assert.equal(await page.$("[aria-label=Scores], [aria-label=Cost], .command"), null);
      await visit.press("+", "+", "+", "+");
      await page.mouse.move(0, 0);
      for (const [index, { image }] of [actual, expected].entries())
        await assertPane(visit, index, picture(image));
      await visit.back();
      assert.equal(await visit.text(".stage figcaption"), before);
    },
  );

  visiting(
    "the values follow a resting pointer, and the margin has none",
    { at },
    async (visit) => {
      await assertReadout(visit);
      const [x, y] = (await visit.text("[aria-label=Pixel]")).split(", ").map(Number);
      await visit.holding("Shift", () => visit.press("D", "D", "S"));
      assert.equal(await visit.text("[aria-label=Pixel]"), `${x + 2}, ${y + 1}`);
      assert.equal(
        await visit.text("[aria-label='Value of A']"),
        pixel(render, x + 2, y + 1).join(" "),
      );
      await visit.open({ ...at, scale: 1 });
      assert.equal(await visit.text(".readout"), "No pixel is under the pointer.");
    },
  );

  visiting("zoom and pan stay put when the cell changes", { at }, async (visit, page) => {
    const first = await regionOf(visit);
    await visit.drag(await pane(visit, 1), -60, 24);
    await visit.choose("Sampler", "sobol");
    assert.deepEqual(await regionOf(visit), { ...first, left: first.left + 5, top: first.top - 2 });
    await visit.holding("Control", () => page.mouse.wheel({ deltaY: -100 }));
    await visit.settle();
    assert.equal(await zoomOf(visit), 16);
  });

  visiting("a key or a click flips between A and B, and a drag does not", { at }, async (visit) => {
    await visit.press("f");
    await assertPane(visit, 0, truth);
    await visit.drag(await pane(visit, 0), 24, 0);
    await assertPane(visit, 0, truth);
    await visit.click(".stage canvas");
    await assertPane(visit, 0, render);
  });

  visiting(
    "the slider shows A on its left and B on its right",
    { at: { ...at, mode: "slider" } },
    async (visit) => {
      await visit.drag(".divider", -100, 0);
      await visit.press("ArrowLeft");
      const screen = await visit.screenOf(await pane(visit, 0));
      const split = (Number((await visit.address()).split) * screen.shown.width) / 100;
      assert.ok(Math.abs(split - (0.48 * screen.shown.width - 100)) < 3, `${split}`);
      const top = { ...screen, shown: { ...screen.shown, height: 24 } };
      const region = await regionOf(visit);
      assertMagnified(top, render, region, (x) => x > split - 16);
      assertMagnified(top, truth, region, (x) => x < split + 16);
    },
  );
}
