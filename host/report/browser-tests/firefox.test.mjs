import assert from "node:assert/strict";
import { describe } from "node:test";

import { browserTests } from "./browser.mjs";
import { assertMapsAverage, assertReadout, COMPARED } from "./compare.mjs";
import { MARKUP } from "./runs.mjs";
import { SUITES } from "./suites.mjs";

describe("Firefox", () => {
  const visiting = browserTests("firefox");
  for (const suite of SUITES) suite(visiting);
});

describe("Firefox that resists fingerprinting", () => {
  const visiting = browserTests("firefox", {
    preferences: { "privacy.resistFingerprinting": true },
  });

  visiting("values and maps are right", { at: COMPARED }, async (visit) => {
    await assertReadout(visit);
    await assertMapsAverage(visit);
  });

  visiting(
    "a strip is refused as PNG and saved as SVG",
    { at: { view: "scene", scene: MARKUP } },
    async (visit, page) => {
      // A script's click is no gesture, after which the browser would ask leave to read the canvas.
      await page.$eval("[aria-label='Save crop strip as PNG']", (button) => button.click());
      await page.waitForSelector(".strip-controls .notice");
      assert.match(await visit.text(".strip-controls .notice"), /as SVG/);
      const { bytes } = await visit.saved(() => visit.click("button", "Save crop strip as SVG"));
      assert.match(String(bytes), /data:image\/png/);
    },
  );
});
