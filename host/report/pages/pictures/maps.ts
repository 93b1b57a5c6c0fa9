// Error, SSIM and FLIP for each pixel of two pictures. Their means are those of host/metrics.
import { bisectRight, mean, range } from "d3-array";
import { rgb } from "d3-color";
import { interpolateMagma } from "d3-scale-chromatic";

import { clamp } from "../lists";
import { outline } from "../state/files";
import { type Resource, Shelf } from "../state/resource";
import type { Rgb } from "../types";
import { convolve, gaussian, planeOf, taps } from "./convolve";
import { flipValues } from "./flip";
import type { Picture } from "./images";
import { cropped, type Pixels, pixels, toPicture } from "./pixels";
import { area, overlap } from "./region";

/** The error of the worst channel, in 255ths. */
function errorValues(a: Pixels, b: Pixels): Float64Array {
  const error = (at: number) => Math.abs(a.data[at] - b.data[at]);
  return planeOf(a, (at) => Math.max(error(at), error(at + 1), error(at + 2)));
}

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
  error: { label: "Error", compute: errorValues, border: 0, colour: errorColour },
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

/** A figure for each pixel that both pictures have, and its colours. */
export interface PixelMap {
  values: Float64Array;
  /** Undefined if the pictures are smaller than the metric's window. */
  mean: number | undefined;
  colours: Pixels;
  picture: Picture;
}

const shelf = new Shelf<PixelMap>(12);

/** The pixels of both paths must have loaded, so that no passing failure is kept. */
export function pixelMap(kind: MapKind, paths: string[]): Resource<PixelMap> {
  return shelf.get(JSON.stringify([kind, paths]), async () => {
    const [a, b] = paths.map((path) => pixels(path).get());
    // The pictures are painted first.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const region = overlap(a, b);
    if (area(region) === 0) throw new Error("This file keeps different crops of the two pictures.");
    const { compute, colour, border } = MAPS[kind];
    const { width, height } = region;
    const values = compute(cropped(a, region), cropped(b, region));
    const colours = { ...region, data: new Uint8ClampedArray(4 * values.length).fill(255) };
    for (const [index, value] of values.entries()) colours.data.set(colour(value), 4 * index);
    const rowMean = (y: number) =>
      mean(values.subarray(y * width + border, (y + 1) * width - border));
    return {
      values,
      mean: mean(range(border, height - border), rowMean),
      colours,
      picture: toPicture(colours),
    };
  });
}
