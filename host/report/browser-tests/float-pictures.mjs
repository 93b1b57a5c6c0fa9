// EXRs whose every value is known, for `aalab rank`.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { MARKUP } from "./runs.mjs";

export const [WIDTH, HEIGHT] = [160, 120];

/** From 1/64 at the left to 16 at the right. */
export function referenceAt(x, y) {
  return [1, 0.5 + y / HEIGHT, 0.25].map((tint) => Math.fround(tint * 2 ** (x / 16 - 6)));
}

/** Its error falls as one over the root of the count. `lower` has most of it in the lower half. */
export function renderAt(series, spp) {
  return (x, y) => {
    const size = y >= HEIGHT / 2 === (series === "lower") ? 0.5 : 0.125;
    const factor = 1 + (size * Math.sin(12.9 * x * y + x)) / Math.sqrt(spp);
    return referenceAt(x, y).map((value) => Math.fround(value * factor));
  };
}

/** One part, with no compression. */
function exr(colourAt) {
  const words = (Type, ...values) => Buffer.from(Type.from(values).buffer);
  const [ints, floats] = [Int32Array, Float32Array].map((Type) => words.bind(null, Type));
  const attribute = (name, type, ...parts) => {
    const value = Buffer.concat(parts);
    return [Buffer.from(`${name}\0${type}\0`), ints(value.length), value];
  };
  const [zero, window] = [Buffer.alloc(1), ints(0, 0, WIDTH - 1, HEIGHT - 1)];
  const channels = [..."BGR"].flatMap((name) => [Buffer.from(`${name}\0`), ints(2, 0, 1, 1)]);
  const header = Buffer.concat([
    ints(20000630, 2),
    ...attribute("channels", "chlist", ...channels, zero),
    ...attribute("compression", "compression", zero),
    ...attribute("dataWindow", "box2i", window),
    ...attribute("displayWindow", "box2i", window),
    ...attribute("lineOrder", "lineOrder", zero),
    ...attribute("pixelAspectRatio", "float", floats(1)),
    ...attribute("screenWindowCenter", "v2f", floats(0, 0)),
    ...attribute("screenWindowWidth", "float", floats(1)),
    zero,
  ]);
  const rows = Array.from({ length: HEIGHT }, (_, y) => {
    const colours = Array.from({ length: WIDTH }, (_, x) => colourAt(x, y));
    const values = [2, 1, 0].flatMap((channel) => colours.map((colour) => colour[channel]));
    return Buffer.concat([ints(y, 12 * WIDTH), floats(...values)]);
  });
  const offsets = rows.map((row, y) => ints(header.length + 8 * HEIGHT + y * row.length, 0));
  return Buffer.concat([header, ...offsets, ...rows]);
}

export function writeFloatPictures(folder) {
  mkdirSync(folder, { recursive: true });
  const write = (name, colourAt) => writeFileSync(join(folder, `${name}.exr`), exr(colourAt));
  write("reference", referenceAt);
  write(MARKUP, renderAt("upper", 0.5));
  for (const [series, cost] of Object.entries({ upper: 1, lower: 3 })) {
    for (const spp of [1, 4, 16])
      write(`${series}_${spp}spp_${cost * spp}s`, renderAt(series, spp));
  }
}
