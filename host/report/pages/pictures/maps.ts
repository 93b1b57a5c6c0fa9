// A figure for each pixel of two pictures. The means of SSIM and FLIP are those of host/metrics.
import { bisectRight, mean, range } from "d3-array";
import { rgb } from "d3-color";
import { interpolateMagma } from "d3-scale-chromatic";

import { clamp } from "../lists";
import { outline } from "../state/files";
import { type Resource, Shelf } from "../state/resource";
import type { Rgb } from "../types";
import { convolve, gaussian, planeOf, taps } from "./convolve";
import { flipValues } from "./flip";
import type { Floats } from "./floats";
import type { Picture } from "./images";
import { cropped, type Pixels, pixels, toPicture } from "./pixels";
import { area, overlap, type Region } from "./region";
import { errorsOf, worseColour } from "./worse";

const SSIM_RADIUS = 5;

/** Wang et al. 2004, equation 13, averaged over the channels. */
function ssimValues(a: Pixels, b: Pixels): Float64Array {
  const weights = taps(SSIM_RADIUS, gaussian(1.5));
  const [c1, c2] = [(0.01 * 255) ** 2, (0.03 * 255) ** 2];
  const ssim = new Float64Array(a.width * a.height);
  for (const channel of [0, 1, 2]) {
    const local = (term: (x: number, y: number) => number) =>
      convolve(
        planeOf(a, (at) => term(a.data[at + channel], b.data[at + channel])),
        a.width,
        weights,
      );
    const [meanA, meanB] = [local((x) => x), local((_, y) => y)];
    const [squares, products] = [local((x, y) => x * x + y * y), local((x, y) => x * y)];
    for (let index = 0; index < ssim.length; index++) {
      const product = meanA[index] * meanB[index];
      const square = meanA[index] ** 2 + meanB[index] ** 2;
      const similarity = (2 * product + c1) * (2 * (products[index] - product) + c2);
      ssim[index] += similarity / ((square + c1) * (squares[index] - square + c2)) / 3;
    }
  }
  return ssim;
}

export const HEAT = range(256).map((index): Rgb => {
  const { r, g, b } = rgb(interpolateMagma(index / 255));
  return [r, g, b];
});

/** The error's root picks the colour, or a good render's map would be all black. */
function heatColour(error: number): Rgb {
  return HEAT[Math.round(255 * Math.sqrt(clamp(error, 0, 1)))];
}

export function errorColour(error: number): Rgb {
  return outline.step_colours[bisectRight(outline.error_steps, error) - 1];
}

export const MAPS = {
  error: {
    label: "Error",
    compute: (a: Pixels, b: Pixels) => errorsOf(a, b, a, false),
    border: 0,
    colour: errorColour,
  },
  // The mean leaves out windows that overhang the image.
  ssim: {
    label: "SSIM",
    compute: ssimValues,
    border: SSIM_RADIUS,
    colour: (value: number) => heatColour(1 - value),
  },
  flip: { label: "FLIP", compute: flipValues, border: 0, colour: heatColour },
};

export type MapKind = keyof typeof MAPS;

export const isMap = (kind: string): kind is MapKind => kind in MAPS;

/** A figure for each pixel that both pictures have, and its colours. */
export interface PixelMap {
  values: Float64Array;
  /** Undefined if the pictures are smaller than the metric's window. */
  mean: number | undefined;
  colours: Pixels;
  picture: Picture;
}

const shelf = new Shelf<PixelMap>(12);

/** The part that all of them have, once the page has painted them. */
async function common(pictures: Region[]): Promise<Region> {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const region = pictures.reduce(overlap);
  if (area(region) === 0) throw new Error("This file keeps different crops of the two pictures.");
  return region;
}

function painted(region: Region, values: Float64Array, colour: (value: number) => Rgb) {
  const colours = { ...region, data: new Uint8ClampedArray(4 * values.length).fill(255) };
  for (const [index, value] of values.entries()) colours.data.set(colour(value), 4 * index);
  return { colours, picture: toPicture(colours) };
}

/**
 * `names` are paths, unless `both` is given. The pixels must have loaded, so that no passing failure
 * is kept.
 */
export function pixelMap(kind: MapKind, names: string[], both?: Pixels[]): Resource<PixelMap> {
  return shelf.get(JSON.stringify([kind, names]), async () => {
    const [a, b] = both ?? names.map((path) => pixels(path).get());
    const region = await common([a, b]);
    const { compute, colour, border } = MAPS[kind];
    const { width, height } = region;
    const values = compute(cropped(a, region), cropped(b, region));
    const rowMean = (y: number) =>
      mean(values.subarray(y * width + border, (y + 1) * width - border));
    return {
      values,
      mean: mean(range(border, height - border), rowMean),
      ...painted(region, values, colour),
    };
  });
}

export interface WorseMap extends Pick<PixelMap, "colours" | "picture"> {
  /** Of A and of B. */
  errors: Float64Array[];
  /** Of the pixels where A's error is the greater, and where B's is. */
  shares: number[];
}

const worseShelf = new Shelf<WorseMap>(4);

/** `three` holds A, B and the reference. `scale` takes their values to 255ths. */
export function worseMap(
  names: string[],
  three: (Pixels | Floats)[],
  options: { isAveraged: boolean; scale: number },
): Resource<WorseMap> {
  return worseShelf.get(JSON.stringify([names, options]), async () => {
    const region = await common(three);
    const [a, b] = [0, 1].map((at) => errorsOf(three[at], three[2], region, options.isAveraged));
    const differences = a.map((error, index) => options.scale * (error - b[index]));
    const shares = [1, -1].map((sign) => mean(differences, (each) => Number(sign * each > 0)) ?? 0);
    return { errors: [a, b], shares, ...painted(region, differences, worseColour) };
  });
}
