// A report away from its folder, and the values of pictures that have no script.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

import { assertReadout, COMPARED } from "./compare.mjs";
import { assertMagnified, cropOf, FOLDER, picture, results, sceneOf, tile } from "./runs.mjs";

const unscripted = results("large").cells.findLast(
  ({ image }) => !existsSync(join(FOLDER, "large/pixels", `${image}.js`)),
);
const { scene, sampler, filter } = unscripted;
const at = { ...COMPARED, scene, sampler, filter };
const images = [unscripted.image, sceneOf(scene, "large").truth.image].map((path) =>
  picture(path, "large"),
);

export default function (visiting) {
  visiting(
    "any cell's values are one step away",
    { file: "large/index.html", at },
    async (visit, page) => {
      assert.equal(await page.$("[aria-label='Value of A']"), null);
      // Firefox's driver can hand over files, but not a folder.
      const handed = visit.browserName === "firefox" ? unscripted.image : "";
      await (await page.$(".needs-folder input")).uploadFile(join(FOLDER, "large", handed));
      await page.waitForSelector("[aria-label='Value of A']");
      await assertReadout(visit, images);
    },
  );

  visiting("from a server they need no step", {}, async (visit) => {
    const types = { html: "text/html", css: "text/css", js: "text/javascript", png: "image/png" };
    const server = createServer((request, response) => {
      const path = decodeURIComponent(new URL(request.url, "http://host").pathname);
      response.setHeader("Content-Type", types[path.split(".").at(-1)]);
      response.end(readFileSync(join(FOLDER, "large", path)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    try {
      await visit.load(`http://127.0.0.1:${server.address().port}/index.html`, at);
      await assertReadout(visit, images);
    } finally {
      server.close();
      server.closeAllConnections();
    }
  });

  visiting("a single file has every view, as the folder has it", {}, async (visit) => {
    const everything = async (file) => {
      const texts = [];
      await visit.load(file);
      for (const view of ["overview", "boards", "scene", "sampler", "filter", "table"]) {
        await visit.open({ view, crop: "medium" });
        texts.push(await visit.text(".answer, .leaderboard, .crop-grid, .stacked, .cell-table"));
      }
      return texts;
    };
    assert.deepEqual(await everything("faults.html"), await everything("faults/index.html"));
    await visit.load("faults.html", COMPARED);
    await assertReadout(visit);
    const { bytes } = await visit.saved(() => visit.click("button", "Markdown"));
    assert.equal(String(bytes), readFileSync(join(FOLDER, "faults/summary.md"), "utf8"));
  });

  visiting(
    "a large run's file keeps a lossless crop of each cell",
    { file: "large.html", at: { view: "scene", scene, crop: "medium" } },
    async (visit) => {
      assert.ok(statSync(join(FOLDER, "large.html")).size <= 10e6);
      const canvas = `${tile(`${sampler} + ${filter}`)} canvas`;
      assertMagnified(await visit.screenOf(canvas), images[0], await cropOf(visit));
      await visit.click(canvas);
      const place = (await visit.text("[aria-label=Pixel]")).split(", ");
      assert.match(await visit.text(".map-mean"), /^crop's mean/);
      await visit.open({ ...(await visit.address()), scale: 32, x: place[0] > 80 ? 0 : 160 });
      assert.match(await visit.text(".stage"), /outside the crop that this file keeps/);
    },
  );
}
