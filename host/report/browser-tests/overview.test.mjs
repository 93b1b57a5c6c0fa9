import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { browserTests, CHECKOUT, FOLDER, MARKUP, results } from "./runs.mjs";

const visiting = browserTests();
const names = (page, kind) =>
  page
    .locator(`[data-board=${kind}]:visible tbody tr:not(.unranked, .over-budget) th a`)
    .allTextContents();

visiting("failures come first, each with its log and a way in", {}, async (visit, page) => {
  assert.match(await page.locator("#overview h1").textContent(), /^2 failures$/);
  const crash = page.locator(".failures li", { hasText: "crashed in 9 cells" });
  await visit.click(crash.locator("summary"));
  assert.ok((await crash.locator(".log").innerText()).includes(`last words </script>${MARKUP}`));
  await visit.click(crash.getByRole("link"));
  assert.equal((await visit.address()).sampler, "crasher");
  await page.goBack();
  await visit.click(page.locator(".failures li", { hasText: "impostor" }).getByRole("link"));
  await page.getByRole("link", { name: "Compare with expected" }).first().waitFor();
  assert.equal(await page.locator("#view h1").textContent(), "impostor fail");
});

visiting("the leaderboards agree with results.json", {}, async (visit, page) => {
  const cells = results("faults").cells.filter((cell) => cell.status === "ok");
  const meanLog = (errors) => errors.reduce((sum, each) => sum + Math.log(each), 0) / errors.length;
  const shown = async (kind, name) => {
    const row = page.locator(`[data-board=${kind}]:visible tr`, {
      has: page.getByTitle(name, { exact: true }),
    });
    return Number(await row.locator("td").nth(1).textContent());
  };
  const errors = (scene, sampler) =>
    cells
      .filter((cell) => cell.scene === scene && cell.sampler === sampler)
      .map((cell) => cell.accuracy.rmse);
  for (const sampler of ["grid", "random", "sobol"]) {
    const wanted = (meanLog(errors(MARKUP, sampler)) + meanLog(errors("thin-edges", sampler))) / 2;
    assert.equal(await shown("sampler", sampler), Number(Math.exp(wanted).toPrecision(3)));
  }
  for (const filter of ["nearest", "trilinear", "ewa"]) {
    const fixed = cells.filter(
      (cell) => cell.scene === MARKUP && cell.filter === filter && !cell.own_weights,
    );
    const wanted = meanLog(fixed.map((cell) => cell.minified.rmse));
    assert.equal(await shown("filter", filter), Number(Math.exp(wanted).toPrecision(3)));
  }
  assert.deepEqual(await names(page, "filter"), ["ewa", "trilinear", "nearest"]);
  assert.match(await page.locator(".over-budget:visible").textContent(), /adaptive-variance/);
  const unranked = await page.locator(".unranked:visible").allTextContents();
  assert.deepEqual(unranked, ["–crashercrashed", "–declinerunsupported"]);

  await visit.click("Path-traced scenes");
  const wanted = Math.exp(meanLog(errors("soft-shadows", "sobol")));
  assert.equal(await shown("sampler", "sobol"), Number(wanted.toPrecision(3)));
  assert.deepEqual(await names(page, "filter"), []);
  await visit.click("Equal time");
  assert.match(await page.locator(".leaderboard:visible").textContent(), /within [\d.]+ ms/);
  assert.deepEqual(await visit.address(), { group: "path", cost: "time" });
});

visiting("the winner, its crop and its dot each open its cell", {}, async (visit, page) => {
  const winner = page.locator("[data-best=rays]:visible .winner a");
  const name = await winner.textContent();
  const crop = page.locator(".showcase a", { hasText: "Best at equal rays" });
  const dot = page.locator(`.pareto circle[aria-label="${name}"]`);
  for (const way of [winner, crop, dot]) {
    await visit.click(way, { force: true });
    assert.equal(await page.title(), `${name} on ${MARKUP} – aalab`);
    await page.goBack();
    await visit.settle();
  }
  await visit.click(page.locator(".scene-strip a", { hasText: "thin-edges" }));
  assert.equal(await page.title(), "thin-edges – aalab");
});

visiting("a plot saves as an SVG that stands alone", {}, async (visit, page) => {
  const svg = readFileSync(
    await visit.save(visit.button("Save as SVG: Error against time")),
    "utf8",
  );
  const found = await page.evaluate((text) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return [root.namespaceURI, root.querySelectorAll("circle").length];
  }, svg);
  assert.deepEqual(found, ["http://www.w3.org/2000/svg", 5 * 3]);
  assert.doesNotMatch(svg, /var\(--surface\)|href="#/);
});

test("--open hands the page to the system's opener", async () => {
  const [programs, record] = [join(FOLDER, "bin"), join(FOLDER, "opened")];
  mkdirSync(programs, { recursive: true });
  const script = '#!/bin/sh\nprintf %s "$1" >opening && mv opening opened\n';
  writeFileSync(join(programs, "xdg-open"), script, { mode: 0o755 });
  const env = { PATH: `${programs}:${process.env.PATH}` };
  execFileSync(join(CHECKOUT, "target/release/aalab"), ["report", "sweep", "--open"], {
    cwd: FOLDER,
    env,
  });
  for (let tries = 0; tries < 200 && !existsSync(record); tries++) await setTimeout(50);
  assert.equal(readFileSync(record, "utf8"), join(FOLDER, "sweep/index.html"));
});

visiting("the header links to files that exist", {}, async (_, page) => {
  const links = await page
    .locator(".tools a")
    .evaluateAll((all) => all.map((a) => a.getAttribute("href")));
  assert.deepEqual(links, ["cells.csv", "summary.md", "results.json"]);
  for (const file of links) assert.ok(statSync(join(FOLDER, "faults", file)).size > 0);
});

visiting(
  "ten times the default cells load only what is shown",
  { run: "large" },
  async (visit, page) => {
    assert.match(await page.locator(".status").textContent(), /24960 cells/);
    const onScreen = (selector) =>
      page.locator(selector).evaluateAll(
        (all) =>
          all.filter((node) => {
            const box = node.getBoundingClientRect();
            return box.width > 0 && box.left <= innerWidth && box.top <= innerHeight;
          }).length,
      );
    const loaded = () => visit.requests.splice(0).filter((path) => !/^(assets|index)/.test(path));
    const [first, pictures] = [loaded(), await onScreen(".thumbnail, .showcase canvas")];
    assert.ok(
      first.every((path) => path.startsWith("images/")),
      String(first),
    );
    assert.ok(
      first.length > 5 && first.length <= pictures && pictures < 25,
      `${first.length} for ${pictures}`,
    );
    assert.ok(statSync(join(FOLDER, "large/index.html")).size < 1e6);

    await visit.press("2");
    const [second, crops] = [loaded(), await onScreen("#view canvas")];
    assert.equal(second.filter((path) => path.startsWith("data/")).length, 1);
    assert.ok(second.length <= crops + 1 && crops < (32 * 20) / 2, `${second.length} for ${crops}`);
  },
);
