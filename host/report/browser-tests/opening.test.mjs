import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { CHECKOUT, FOLDER } from "./runs.mjs";

test("--open hands the page to the system's opener", async () => {
  const [programs, record] = [join(FOLDER, "bin"), join(FOLDER, "opened")];
  mkdirSync(programs, { recursive: true });
  const script = '#!/bin/sh\nprintf %s "$1" >opening && mv opening opened\n';
  writeFileSync(join(programs, "xdg-open"), script, { mode: 0o755 });
  const options = { cwd: FOLDER, env: { PATH: `${programs}:${process.env.PATH}` } };
  for (const [flag, value, page] of [
    ["--out", "copy", "copy/index.html"],
    ["--single", "copy.html", "copy.html"],
  ]) {
    rmSync(record, { force: true });
    execFileSync(
      join(CHECKOUT, "target/release/aalab"),
      ["report", "released", flag, value, "--open"],
      options,
    );
    for (let tries = 0; tries < 200 && !existsSync(record); tries++) await setTimeout(50);
    assert.equal(readFileSync(record, "utf8"), join(FOLDER, page));
  }
});
