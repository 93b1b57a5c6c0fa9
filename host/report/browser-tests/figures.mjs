// What is saved for a paper.
import assert from "node:assert/strict";

import { decode } from "fast-png";

import {
  assertMagnified,
  cellOf,
  cropOf,
  MARKUP,
  picture,
  results,
  sceneOf,
  tile,
} from "./runs.mjs";

async function savedSvg(visit, label) {
  const { name, bytes } = await visit.saved(() => visit.click("button", label));
  const parsed = await visit.page.evaluate((text) => {
    const root = new DOMParser().parseFromString(
      text.replace(/ style="[^"]*"/, ""),
      "image/svg+xml",
    ).documentElement;
    const all = (tag) => [...root.querySelectorAll(tag)];
    return {
      space: root.namespaceURI,
      texts: all("text").map((node) => node.textContent),
      images: all("image").map((node) => node.getAttribute("href")),
    };
  }, String(bytes));
  assert.equal(parsed.space, "http://www.w3.org/2000/svg");
  assert.doesNotMatch(String(bytes), /var\(--/);
  return { name, ...parsed };
}

const whole = (image) => ({
  ...image,
  shown: { left: 0, top: 0, width: image.width, height: image.height },
});

export default function (visiting) {
  visiting(
    "a saved plot has its title, scene, count, units and every rival",
    { at: { theme: "dark" } },
    async (visit) => {
      const { texts } = await savedSvg(visit, "Save as SVG: Blur against aliasing and noise");
      const { entries } = results().boards.find(({ id }) => id === "filters");
      for (const text of [
        "Blur against aliasing and noise",
        "Blur (RMS, 0 to 1)",
        ...entries.map(({ name }) => name),
      ])
        assert.ok(texts.includes(text), text);
      for (const text of [`Texture filters; ${MARKUP}`, "One centred ray a pixel"])
        assert.ok(texts.join(" ").includes(text), text);
    },
  );

  visiting(
    "each plugin's plot has a name of its own, and names the rest",
    { at: { view: "sampler", sampler: "sobol" } },
    async (visit) => {
      const first = await savedSvg(visit, "Save as SVG: Discrepancy");
      for (const rival of ["sobol", "random", "grid"])
        assert.ok(first.texts.includes(rival), rival);
      await visit.press("[");
      const second = await savedSvg(visit, "Save as SVG: Discrepancy");
      assert.deepEqual(
        [first.name, second.name],
        ["discrepancy-sobol.svg", "discrepancy-random.svg"],
      );
    },
  );

  const at = { view: "scene", scene: MARKUP, crop: "medium" };

  visiting(
    "a strip has what the grid shows, in its order",
    { at: { ...at, metric: "rmse", show: "error" } },
    async (visit, page) => {
      await visit.click("tbody th button", "sobol");
      const inGrid = () =>
        page.$$eval(".tile.picked", (tiles) => tiles.map((each) => each.ariaLabel.split(":")[0]));
      const namesIn = ({ texts }) => texts.filter((text) => text.startsWith("sobol + "));
      const strip = await savedSvg(visit, "Save crop strip as SVG");
      assert.deepEqual(namesIn(strip), await inGrid());
      const crop = await cropOf(visit);
      for (const [index, name] of namesIn(strip).entries()) {
        const panel = decode(Buffer.from(strip.images[index + 1].split(",")[1], "base64"));
        const { diff } = cellOf({ scene: MARKUP, sampler: "sobol", filter: name.split(" + ")[1] });
        assertMagnified(whole(panel), picture(diff), { ...crop, zoom: panel.width / crop.width });
      }
      await visit.choose("Colour by", "time");
      const timed = await savedSvg(visit, "Save crop strip as SVG");
      assert.deepEqual(namesIn(timed), await inGrid());
      assert.notEqual(timed.name, strip.name);
    },
  );

  visiting("a strip's PNG is exact", { at }, async (visit) => {
    await visit.holding("Shift", () => visit.click(tile("random + nearest")));
    const strip = decode(
      (await visit.saved(() => visit.click("button", "Save crop strip as PNG"))).bytes,
    );
    const crop = await cropOf(visit);
    const zoom = Math.ceil(200 / crop.width);
    const [width, height] = [crop.width * zoom, crop.height * zoom];
    // The margin is 12, the gap 8, and two lines of 15 stand under each crop.
    const top = strip.height - 12 - 8 - 30 - height;
    const images = [
      sceneOf(MARKUP).ideal.image,
      cellOf({ scene: MARKUP, sampler: "random", filter: "nearest" }).image,
    ];
    for (const [index, image] of images.entries()) {
      assertMagnified(
        { ...strip, shown: { left: 12 + index * (width + 8), top, width, height } },
        picture(image),
        { ...crop, zoom },
      );
    }
  });
}
