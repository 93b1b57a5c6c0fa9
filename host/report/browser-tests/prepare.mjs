// Makes the reports that the tests open, with the real program and plugins.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  linkSync,
  mkdirSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

import { writeFloatPictures } from "./float-pictures.mjs";
import { CHECKOUT, FOLDER, MARKUP, results } from "./runs.mjs";

function run(status, program, ...words) {
  const env = { AALAB_CACHE: join(FOLDER, "cache"), ...process.env };
  const finished = spawnSync(program, words, { cwd: FOLDER, env, encoding: "utf8" });
  assert.equal(finished.status, status, finished.error ?? finished.stdout + finished.stderr);
}

function aalab(status, line, ...words) {
  run(status, join(CHECKOUT, "target/release/aalab"), ...line.split(" "), ...words);
}

/** Copies one real run's figures and pictures into a matrix of this size, under new names. */
function enlarged(name, sceneCount, samplerCount, filterCount) {
  const small = results("faults");
  const scene = small.scenes.find((each) => each.name === MARKUP);
  const real = small.cells.filter(
    (cell) => cell.scene === MARKUP && cell.verdict === "pass" && !cell.ray_map,
  );
  const names = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}-${index}`);
  mkdirSync(join(FOLDER, name, "images"), { recursive: true });
  let links = 0;
  const own = (path) => {
    const copy = `images/${links++}-${path.replace("images/", "")}`;
    linkSync(join(FOLDER, "faults", path), join(FOLDER, name, copy));
    return copy;
  };
  const scenes = names("scene", sceneCount).map((name) => ({
    ...scene,
    name,
    truth: { image: own(scene.truth.image) },
    ideal: { image: own(scene.ideal.image) },
  }));
  const cells = scenes.flatMap((scene) =>
    names("sampler", samplerCount).flatMap((sampler, row) =>
      names("filter", filterCount).map((filter, column) => {
        const cell = real[(row + column) % real.length];
        return { ...cell, scene: scene.name, sampler, filter, image: own(cell.image) };
      }),
    ),
  );
  const large = { ...small, plugins: [], boards: [], scenes, cells };
  writeFileSync(join(FOLDER, name, "results.json"), JSON.stringify(large));
  aalab(0, "report", name);
}

// The cache stays, since the references take most of the time.
mkdirSync(FOLDER, { recursive: true });
for (const name of readdirSync(FOLDER).filter((name) => name !== "cache")) {
  rmSync(join(FOLDER, name), { recursive: true });
}
mkdirSync(join(FOLDER, "plugins"), { recursive: true });
copyFileSync(join(CHECKOUT, "scenefiles/checker-floor.json"), join(FOLDER, `${MARKUP}.json`));
const [include, source] = ["plugin-api/include", "host/report/browser-tests/faulty.c"];
const paths = [include, source].map((path) => join(CHECKOUT, path));
run(0, "cc", "-shared", "-fPIC", "-o", "plugins/libfaulty.so", "-I", ...paths);

aalab(
  1,
  "run --size 160x120 --plugins plugins --out faults --filter nearest,trilinear,ewa,ripmap " +
    "--sampler grid,random,sobol,adaptive-variance,crasher,impostor,decliner",
  ...[`${MARKUP}.json`, "thin-edges", "soft-shadows"],
);
aalab(
  0,
  "run checker-floor --size 160x120 --spp 1,4,16 --seeds 3 --out sweep --post edge-blend " +
    "--sampler grid,random,sobol,adaptive-variance --filter bilinear,ewa",
);
aalab(
  0,
  "run checker-floor --size 160x120 --out radii --sampler grid --boards filters --no-analysis " +
    "--filter ewa:radius=0.5..1.5/3,ripmap",
);
aalab(0, "run checker-floor --size 160x120 --out one-sampler --sampler sobol --no-analysis");
aalab(
  0,
  "run curved-shapes mesh-knot --size 80x60 --out shadows --sampler grid --filter bilinear " +
    "--shadows map --shadow-resolution 64 --boards pairs --draft --no-analysis",
);
writeFloatPictures(join(FOLDER, "floats"));
aalab(0, "rank --reference floats/reference.exr floats --out ranked");
aalab(0, "report ranked --single ranked.html");
aalab(
  1,
  "run --frames 4 --size 160x120 --spp 1 --plugins plugins --out motion --boards motion " +
    "--sampler grid,crasher --filter bilinear,ewa --temporal taa --no-analysis",
  ...[`${MARKUP}.json`, "thin-edges"],
);
aalab(0, "report motion --single motion.html");
// More pictures than the folder keeps pixel scripts for.
enlarged("large", 8, 32, 20);
aalab(0, "report faults --single faults.html");
aalab(0, "report large --single large.html");
cpSync(join(CHECKOUT, "host/runner/tests/cli/released/0.1.0/run"), join(FOLDER, "released"), {
  recursive: true,
});
aalab(0, "report released");
