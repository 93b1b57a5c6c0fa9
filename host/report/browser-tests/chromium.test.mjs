import assert from "node:assert/strict";
import { describe } from "node:test";

import { browserTests } from "./browser.mjs";
import { cropOf, MARKUP } from "./runs.mjs";
import { assertCropsFollow } from "./scene.mjs";
import { SUITES } from "./suites.mjs";

describe("Chromium", () => {
  const visiting = browserTests("chromium");
  for (const suite of SUITES) suite(visiting);
});

// An emulated ratio would only magnify a page laid out at 1.
for (const ratio of [1.25, 2]) {
  describe(`Chromium on a screen of ${ratio} device pixels to a pixel`, () => {
    const args = [`--force-device-scale-factor=${ratio}`, "--window-size=1440,1000"];
    const at = { view: "scene", scene: MARKUP, crop: "medium" };
    browserTests("chromium", { args })("crops are exact", { at, screen: null }, async (visit) => {
      assert.equal((await cropOf(visit)).zoom, Math.round(3 * ratio));
      await assertCropsFollow(visit);
    });
  });
}
