// Separable filters over planes of numbers, for the SSIM and FLIP maps.
import { range, sum } from "d3-array";

import { clamp } from "../lists";
import type { Pixels } from "./pixels";

/** Weights whose positive ones sum to 1 and whose negative ones sum to -1. */
export function taps(radius: number, weight: (offset: number) => number): number[] {
  const weights = range(-radius, radius + 1).map(weight);
  const [positive, negative] = [1, -1].map((sign) =>
    sum(weights, (each) => Math.max(0, sign * each)),
  );
  return weights.map((each) => each && each / (each > 0 ? positive : negative));
}

export function gaussian(sigma: number): (offset: number) => number {
  return (offset) => Math.exp((-offset * offset) / (2 * sigma * sigma));
}

/** It repeats the edge pixels. */
export function convolve(
  plane: Float64Array,
  width: number,
  across: number[],
  down = across,
): Float64Array {
  const height = plane.length / width;
  const radius = (across.length - 1) / 2;
  const result = new Float64Array(plane.length);
  const row = new Float64Array(width + 2 * radius);
  for (let y = 0; y < height; y++) {
    row.fill(0);
    down.forEach((weight, tap) => {
      const start = clamp(y + tap - radius, 0, height - 1) * width;
      for (let x = 0; x < width; x++) row[x + radius] += weight * plane[start + x];
    });
    row.fill(row[radius], 0, radius).fill(row[radius + width - 1], radius + width);
    across.forEach((weight, tap) => {
      for (let x = 0; x < width; x++) result[y * width + x] += weight * row[x + tap];
    });
  }
  return result;
}

/** `read` is given the offset of each pixel's red byte. */
export function planeOf({ width, height }: Pixels, read: (offset: number) => number): Float64Array {
  return new Float64Array(width * height).map((_, index) => read(4 * index));
}
