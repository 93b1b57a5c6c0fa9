// The Overview and the boards.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { assertMagnified, assertReads, FOLDER, MARKUP, picture, results } from "./runs.mjs";

export default function (visiting) {
  visiting("failures come first, each with its log and a way in", {}, async (visit) => {
    const failed = results().cells.filter((cell) => cell.verdict === "fail").length;
    assert.equal(await visit.text(".failed h2"), `2 causes of failure, and ${failed} failed cells`);
    await visit.click(".failures summary b", "crasher");
    assert.ok(
      (await visit.text(".failures [open] .log")).includes(`last words </script>${MARKUP}`),
    );
    assert.doesNotMatch(await visit.text(".failures summary"), /`/);
    await visit.click(".failures a", "Open the cell");
    assert.equal((await visit.address()).sampler, "crasher");
    await visit.back();
    await visit.click(".failures a", "See the evidence");
    assert.equal(await visit.text("main h1"), "impostor fail");
  });

  visiting("each question has the answer that summary.md gives", {}, async (visit) => {
    const summary = readFileSync(join(FOLDER, "faults/summary.md"), "utf8").replace(/[`\\]/g, "");
    const leaders = results()
      .boards.flatMap((board) => [board, board.equal_time ?? []].flat())
      .map((board) => board.entries[0].name);
    assert.deepEqual(await visit.texts(".winner a"), leaders);
    for (const sentence of await visit.texts(".answer .sentence"))
      assert.ok(summary.includes(sentence), sentence);
  });

  visiting("an answer's crops are the ranked pictures, and open them", {}, async (visit) => {
    const board = results().boards.find(({ id }) => id === "filters");
    const crop = "[aria-label='Texture filters'] .showcase a:nth-child(2)";
    const screen = await visit.screenOf(`${crop} canvas`);
    await visit.click(crop);
    const { x, y, scene } = await visit.address();
    const figures = board.entries[0].scenes[board.scenes.indexOf(scene)];
    const corner = (centre, side, size) =>
      Math.max(0, Math.min(Math.ceil(size - side / 3), Math.round(centre - side / 6)));
    const [left, top] = [corner(x, screen.shown.width, 160), corner(y, screen.shown.height, 120)];
    assertMagnified(screen, picture(figures.image), { left, top, zoom: 3 });
    const rows = Object.fromEntries(await visit.rows("[aria-label='A as ranked']"));
    assertReads(rows["Visible error"], figures.visible_error);
    assertReads(rows.Aliasing, figures.aliasing);
    assert.equal(await visit.text(".command"), figures.command);
  });

  visiting(
    "every board agrees with results.json by every measure",
    { at: { view: "boards" } },
    async (visit) => {
      for (const board of results().boards) {
        await visit.open({ view: "boards", board: board.id, rows: "all" });
        for (const [measure, label] of Object.entries({
          ssim: "SSIM",
          flip: "FLIP",
          rmse: "RMSE",
          visible: "Visible error",
        })) {
          await visit.click(".switcher button", label);
          const rows = await visit.rows(".leaderboard");
          const ranks = rows
            .slice(0, board.entries.length)
            .map(([place]) => Number(place.replace("=", "")));
          assert.deepEqual(
            ranks,
            ranks.toSorted((a, b) => a - b),
          );
          for (const { name, places, ...entry } of board.entries) {
            const [place, , value, , ...parts] = rows.find(
              (row) => row[1].replace(/\s+(fail|ungraded)$/, "") === name,
            );
            assert.equal(place, `${places[measure].tied ? "=" : ""}${places[measure].rank}`);
            assertReads(value, places[measure].value);
            for (const [index, part] of ["blur", "aliasing", "noise"].entries()) {
              if (part in entry) assertReads(parts[index], entry[part]);
            }
            // Two figures that read the same have one rank.
            assert.ok(rows.every((row) => row[2] !== value || row[0] === place || row[0] === "–"));
          }
          assert.equal((await visit.texts(".unranked")).length, board.unranked.length);
        }
      }
    },
  );

  visiting(
    "a path-traced board speaks of bias, and opens no filter",
    { at: { view: "boards", board: "path-samplers" } },
    async (visit, page) => {
      assert.match(await visit.text(".leaderboard thead"), /Bias/);
      assert.doesNotMatch(await visit.text("main"), /blur/i);
      await visit.open({ view: "cell", scene: "soft-shadows" });
      assert.doesNotMatch(await page.title(), /\+/);
      assert.equal(await page.$("select[aria-label=Filter]"), null);
    },
  );

  visiting(
    "a dot opens by a click on its centre, and a plot is one tab stop",
    {},
    async (visit, page) => {
      const plot = "[aria-label='Blur against aliasing and noise']";
      assert.equal((await page.$$(`${plot} .chart :is(a, button, [tabindex])`)).length, 1);
      for (const name of ["nearest", "trilinear", "ewa"])
        assert.ok((await visit.texts(`${plot} text`)).includes(name));
      await visit.click(`${plot} circle[data-name=trilinear]`);
      assert.equal((await visit.address()).a, "filters: trilinear");
      await visit.back();
      await page.focus(`${plot} .targets`);
      await visit.press("ArrowRight", "ArrowRight");
      const [name] = await visit.texts(".tip > div > div");
      await visit.press("Enter");
      assert.equal((await visit.address()).a, `filters: ${name}`);
      await visit.back();
      await visit.click(
        "[aria-label='Visible error against time'] circle[data-name='sobol + ewa']",
      );
      assert.match(await page.title(), /^\S+ \+ \S+ on /);
    },
  );

  visiting("the header's files open beside the report", {}, async (_, page) => {
    const links = await page.$$eval(".tools a", (all) =>
      all.map((a) => [a.getAttribute("href"), a.target]),
    );
    assert.deepEqual(
      links,
      ["cells.csv", "summary.md", "results.json"].map((file) => [file, "_blank"]),
    );
  });

  visiting("a large run loads only what is shown", { only: "chromium" }, async (visit, page) => {
    const requests = [];
    const note = (request) => requests.push(request.url());
    page.on("request", note);
    const loaded = (folder) => requests.filter((url) => url.includes(`/large/${folder}/`)).length;
    await visit.load("large/index.html");
    assert.ok(loaded("data") === 2 && loaded("images") < 20 && loaded("pixels") === 0);
    await visit.press("3");
    page.off("request", note);
    assert.ok(loaded("data") === 3 && loaded("images") < (32 * 20) / 1.5, `${loaded("images")}`);
    assert.deepEqual(
      requests.filter((url) => !url.includes("/large/") && !url.startsWith("data:")),
      [],
    );
  });
}
