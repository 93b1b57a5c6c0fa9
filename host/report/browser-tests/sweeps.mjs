// A sweep's plots, and what the board of filters shows beyond its ranks.
import assert from "node:assert/strict";

import { assertReads, results } from "./runs.mjs";

const at = { view: "boards", board: "filters" };
const filters = () => results("radii").boards.find(({ id }) => id === "filters");

export default function (visiting) {
  visiting(
    "a sweep is plotted, and its best value named",
    { file: "radii/index.html", at },
    async (visit, page) => {
      const { points } = results("radii").sweeps[0].lines[0];
      const best = filters().entries.find(({ name }) => name.startsWith("ewa"));
      const { value } = points.find(({ name }) => name === best.name);
      const plot = "[aria-label='ewa by radius']";
      assert.ok((await visit.text(`section${plot}`)).includes(`ewa is best at radius=${value},`));
      assert.equal((await page.$$(`svg${plot} .line circle`)).length, points.length);
      const tradeOff = await visit.text("svg[aria-label$=': ewa by radius']");
      for (const { value } of points) assert.ok(tradeOff.includes(`radius=${value}`), tradeOff);
    },
  );

  visiting(
    "each filter has its best sharpness and its error by footprint",
    { file: "radii/index.html", at },
    async (visit, page) => {
      const { entries } = filters();
      for (const [index, row] of (await visit.rows("[aria-label='Ranking']")).entries()) {
        const [rank, value] = row.find((cell) => cell.startsWith("#")).split(" ");
        assert.equal(rank, `#${entries[index].best_sharpness.visible.rank}`);
        assertReads(value, entries[index].best_sharpness.visible.value);
      }
      for (const by of ["anisotropy", "mip level"]) {
        assert.equal(
          (await page.$$(`svg[aria-label='Error by ${by}'] .line`)).length,
          entries.length,
        );
      }
    },
  );
}
