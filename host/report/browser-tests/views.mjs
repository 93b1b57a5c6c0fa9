// The plugins' pages, Convergence and the table.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { assertReads, cellOf, FOLDER, MARKUP, meanText, results } from "./runs.mjs";

const plugin = (name) => results().plugins.find((each) => each.name === name);

export default function (visiting) {
  visiting(
    "a sampler has its pattern, spectrum, slopes and ranks",
    { at: { view: "sampler", sampler: "sobol" } },
    async (visit, page) => {
      const { patterns, convergence } = plugin("sobol").sampler_analysis;
      const dots = await page.$$("[aria-label='Point pattern'] circle");
      assert.equal(dots.length, patterns.flatMap(({ points }) => points).length);
      assert.ok(await page.$("[aria-label='Power spectrum'] image"));
      for (const { integrand, slope } of convergence) {
        assert.ok(
          (await visit.text(`section[aria-label="Convergence on ${integrand}"]`)).includes(
            `slope is −${(-slope).toFixed(2)}`,
          ),
        );
      }
      const { entries } = results().boards.find(({ id }) => id === "edge-samplers");
      const { rank, tied } = entries.find(({ name }) => name === "sobol");
      assert.equal(
        (await visit.rows("[aria-label='Samplers on edges']"))[0][2],
        `${tied ? "=" : ""}${rank} of ${entries.length}`,
      );
      await visit.press("]");
      await visit.click("a", "Look closer");
      assert.match(await visit.text(".stage"), /Rays of A/);
    },
  );

  visiting(
    "a filter has its footprints, responses and cost",
    { at: { view: "filter" } },
    async (visit, page) => {
      await visit.click("[aria-label=Plugins] a", "ewa");
      assert.equal((await page.$$("[aria-label='Effective footprint'] image")).length, 9);
      assert.equal((await page.$$("section[aria-label^=Response] svg")).length, 3);
      const row = (await visit.rows("[aria-label=Cost]")).find(([name]) => name === "ewa");
      assertReads(row[2], plugin("ewa").filter_analysis.cost.ns_per_lookup);
    },
  );

  visiting(
    "a crashed plugin's page has its command and its cell",
    { at: { view: "sampler", sampler: "crasher" } },
    async (visit) => {
      assert.equal(await visit.text(".failures .command"), cellOf({ sampler: "crasher" }).command);
      await visit.click("a", "Open the cell");
      assert.ok((await visit.text(".stage .log")).includes(MARKUP));
    },
  );

  const sweep = { file: "sweep/index.html", at: { view: "sweep", filter: "bilinear" } };

  visiting("a sweep's splits say what was spent, and on which pixels", sweep, async (visit) => {
    assert.match(await visit.text("main"), /Blur, aliasing and noise on checker-floor/);
    const seeds = "section[aria-label^='What more seeds']";
    const { rays_per_pixel } = cellOf(
      { sampler: "adaptive-variance", filter: "bilinear", spp: 4 },
      "sweep",
    );
    const [name, rays] = await visit.texts(`${seeds} .bar[data-name=adaptive-variance] text`);
    assert.equal(name, "adaptive-variance");
    assertReads(rays, rays_per_pixel);
    assert.match(await visit.text(`${seeds} .bar:last-child`), /^adaptive/);
    await visit.click(".switcher button", "Filters");
    assert.match(
      await visit.text(`${seeds} .caption`),
      /the \d+% of pixels with a minified texture/,
    );
  });

  visiting(
    "a line keeps its colour, and none is dropped for another",
    sweep,
    async (visit, page) => {
      const colours = () =>
        page.$$eval(".line:has(.band)", (lines) =>
          Object.fromEntries(lines.map((line) => [line.dataset.name, line.getAttribute("fill")])),
        );
      const before = await colours();
      const [first, ...rest] = await visit.texts(".chip[aria-pressed=true]");
      await visit.click(".chip", first);
      assert.deepEqual(
        await colours(),
        Object.fromEntries(rest.map((name) => [name, before[name]])),
      );
      for (const name of await visit.texts(".chip[aria-pressed=false]"))
        await visit.click(".chip", name);
      assert.equal(Object.keys(await colours()).length, 8);
    },
  );

  visiting(
    "the table sorts, finds whole names, and saves what it found",
    { at: { view: "table" } },
    async (visit, page) => {
      const column = async (name) => {
        const index = (await visit.texts("thead th")).indexOf(name);
        return (await visit.rows(".cell-table")).map((row) => row[index]);
      };
      const flips = results()
        .cells.flatMap(({ flip }) => flip ?? [])
        .sort((a, b) => a - b);
      await visit.click("thead button", "FLIP");
      assert.deepEqual((await column("FLIP to truth")).slice(0, flips.length), flips.map(meanText));

      await page.type("input", "thin ewa");
      const { name, bytes } = await visit.saved(() =>
        visit.click("button", "Download these as CSV"),
      );
      assert.equal(name, "cells-thin-ewa.csv");
      const lines = (text) => String(text).trim().split("\n");
      const [heading, ...rows] = lines(readFileSync(join(FOLDER, "faults/cells.csv"))).filter(
        (line) => /^(scene|thin-edges,[^,]*,ewa),/.test(line),
      );
      // The two languages spell some numbers differently.
      const fields = (line) =>
        line
          .split(",")
          .map((field) => Number(field || Number.NaN) || field.replace(/^0(\.0)?$/, "0"));
      assert.deepEqual(lines(bytes).sort().map(fields), [heading, ...rows].sort().map(fields));

      await visit.load("one-sampler/index.html", { view: "table", find: "bilinear" });
      assert.deepEqual(await visit.texts("tbody .names span:nth-child(3)"), ["bilinear"]);
      await visit.open({ view: "table", find: "linear" });
      assert.ok((await visit.texts("tbody .names span:nth-child(3)")).length >= 3);
    },
  );

  visiting("an unknown name in the address is said to be so", {}, async (visit, page) => {
    for (const name of ["view", "scene", "sampler", "filter", "spp", "board"]) {
      await visit.open({ view: "cell", [name]: "constructor" });
      assert.equal(await visit.text(".notice"), `This run has no ${name} “constructor”.`);
    }
    await visit.click("a", "Go on without it");
    assert.match(await page.title(), / on /);
    await visit.open({ view: "cell", a: "sobol + mine @ 4" });
    assert.match(await visit.text(".stage .notice"), /sobol \+ mine @ 4 has no picture/);
    assert.equal(await page.$(".command"), null);
  });

  visiting("nonsense in the rest of the address still shows a view", {}, async (visit, page) => {
    const names =
      "x y zoom scale a b mode map metric page sort pick split by versus samplers mark".split(" ");
    for (const view of ["overview", "boards", "scene", "cell", "sampler", "sweep", "table"]) {
      await visit.open({ ...Object.fromEntries(names.map((name) => [name, "-1e999<b>"])), view });
      assert.doesNotMatch(await page.title(), /Cannot be shown|Not in this run/);
    }
  });

  visiting(
    "a folder from release 0.1.0 opens whole",
    { file: "released/index.html" },
    async (visit, page) => {
      assert.match(await visit.text(".answer .sentence"), /RMSE/);
      for (const view of await page.$$eval(".views a", (tabs) =>
        tabs.map((tab) => tab.textContent),
      )) {
        await visit.click(".views a", view);
        assert.equal(await visit.text(".notice, .absent, .needs-folder"), "", view);
      }
      await visit.open({ view: "cell", map: "ssim" });
      const ssim = (await visit.rows("[aria-label=Scores]")).find(([name]) => name === "SSIM")[1];
      assert.ok(Math.abs(Number((await visit.text(".map-mean")).slice(4)) - ssim) < 2e-4);
    },
  );
}
