// The comparison of shadow maps with shadow rays.
import assert from "node:assert/strict";

import { results } from "./runs.mjs";

export default function (visiting) {
  visiting(
    "shadow maps are shown beside rays, on the chosen scene",
    { file: "shadows/index.html", at: { scene: "mesh-knot" } },
    async (visit, page) => {
      const card = "section[aria-label^='What do shadow maps']";
      const { rays, none, maps } = results("shadows").shadow_maps.find(
        ({ scene }) => scene === "mesh-knot",
      );
      const wanted = [rays, ...maps.toReversed(), none];
      const rows = await visit.rows(card);
      assert.equal(rows.length, wanted.length);
      for (const [index, [, ...cells]] of rows.entries()) {
        for (const [column, field] of ["error", "too_dark", "too_light"].entries()) {
          const value = wanted[index][field];
          assert.ok(Math.abs(cells[column] - value) <= 0.006 * value, `${cells}: ${value}`);
        }
      }
      assert.equal((await page.$$(`${card} .viewport`)).length, 1 + 2 * maps.length);
    },
  );
}
