// The own numbers of pictures that have more than 8 bits, and those pictures at any exposure.
import { outline } from "../state/files";
import { type Resource, Shelf } from "../state/resource";
import type { FloatFile } from "../types";
import { decoded, indexIn, type Pixels } from "./pixels";
import type { Region } from "./region";

/** Three to a pixel, for a region of an image. */
export interface Floats extends Region {
  data: Float32Array;
}

export interface Files {
  image: string;
  floats?: FloatFile;
}

const all = outline.ranked ? [outline.ranked.reference, ...outline.ranked.cells] : [];
export const hasFloats = all.some(({ floats }) => floats);
/** Whether the report's floats are in linear light, and not sRGB. One linear file decides it. */
export const isLinear = all.some(({ floats }) => floats?.is_linear);

// IEC 61966-2-1.
const toLight = (value: number) =>
  value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
const toScreen = (light: number) =>
  light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055;

const shelf = new Shelf<Floats>(12);

/** A picture that has only bytes gives those, in the same space as the others. */
export function floatsOf({ image, floats }: Files): Resource<Floats> {
  return shelf.get(floats?.image ?? image, async () => {
    const { rgb, ...region } = await decoded(floats?.image ?? image);
    const values = floats
      ? joined(rgb, region)
      : { ...region, data: Float32Array.from(rgb, (byte) => byte / 255) };
    return isLinear && !floats?.is_linear ? { ...values, data: values.data.map(toLight) } : values;
  });
}

/** Each row of floats is four rows of bytes: see `float_png` in host/results. */
function joined(bytes: ArrayLike<number>, region: Region): Floats {
  const length = 3 * region.width;
  const bits = new Uint32Array(bytes.length / 4);
  for (let row = 0; row < region.height; row++) {
    const start = (row >> 2) * length;
    for (let at = 0; at < length; at++) {
      bits[start + at] = (bits[start + at] << 8) | bytes[row * length + at];
    }
  }
  return { ...region, height: region.height / 4, data: new Float32Array(bits.buffer) };
}

/** As a screen shows it with its light doubled `stops` times. `region` must lie within `source`. */
export function exposed(source: Floats, stops: number, region: Region = source): Pixels {
  const { left, top, width, height } = region;
  const gain = 2 ** stops;
  const data = new Uint8ClampedArray(4 * width * height).fill(255);
  for (let row = 0; row < height; row++) {
    const start = 3 * indexIn(source, [left, top + row]);
    for (let at = 0; at < 3 * width; at++) {
      const value = source.data[start + at];
      const light = gain * (isLinear ? value : toLight(value));
      data[4 * row * width + at + Math.floor(at / 3)] = light < 1 ? 255 * toScreen(light) : 255;
    }
  }
  return { left, top, width, height, data };
}
