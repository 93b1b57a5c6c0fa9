// LDR-FLIP for each pixel: Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating Images".
import { range, sum } from "d3-array";

import { clamp } from "../lists";
import { convolve, gaussian, planeOf, taps } from "./convolve";
import type { Pixels } from "./pixels";

/** The default observer: 0.7 m from a screen that is 0.7 m and 3840 pixels wide. */
const PIXELS_PER_DEGREE = (3840 * Math.PI) / 180;

/** Linear sRGB to CIE XYZ over the D65 white point, and back. */
const TO_XYZ = [
  [0.43389538, 0.37624237, 0.18986224],
  [0.21263683, 0.71518296, 0.0721802],
  [0.017752424, 0.10946563, 0.87278193],
];
const FROM_XYZ = [
  [3.080342, -1.5373989, -0.542943],
  [-0.9211784, 1.87593, 0.04524841],
  [0.052881293, -0.2040112, 1.15113],
];

function dot(row: number[], x: number, y: number, z: number): number {
  return row[0] * x + row[1] * y + row[2] * z;
}

/** CIE L*a*b* with the chroma scaled by lightness, for the Hunt effect. */
function huntLab(red: number, green: number, blue: number): number[] {
  const delta = 6 / 29;
  const curve = (row: number[]) => {
    const value = dot(row, red, green, blue);
    return value > delta ** 3 ? Math.cbrt(value) : value / (3 * delta * delta) + 4 / 29;
  };
  const [x, y, z] = [curve(TO_XYZ[0]), curve(TO_XYZ[1]), curve(TO_XYZ[2])];
  const lightness = 116 * y - 16;
  return [lightness, 5 * lightness * (x - y), 2 * lightness * (y - z)];
}

/** The HyAB distance, compressed. */
function colourDistance(a: number[], b: number[]): number {
  return (Math.abs(a[0] - b[0]) + Math.sqrt((a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)) ** 0.7;
}

/** What the observer sees of a picture: colour after the eye's blur, edges and points. */
function perceive(pixels: Pixels) {
  const { data, width } = pixels;
  const linear = range(256)
    .map((byte) => byte / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  const [x, y, z] = TO_XYZ.map((row) =>
    planeOf(pixels, (at) => dot(row, linear[data[at]], linear[data[at + 1]], linear[data[at + 2]])),
  );

  // Contrast sensitivity is a sum of terms a * sqrt(pi / b) * exp(-pi^2 r^2 / b), r in degrees.
  const sigma = (b: number) => (Math.sqrt(b / 2) / Math.PI) * PIXELS_PER_DEGREE;
  const radius = Math.ceil(3 * sigma(0.04));
  const blur = (plane: Float64Array, b: number) =>
    convolve(plane, width, taps(radius, gaussian(sigma(b))));
  const mass = (a: number, b: number) =>
    a * Math.sqrt(Math.PI / b) * sum(range(-radius, radius + 1), gaussian(sigma(b))) ** 2;
  const wideShare = mass(34.1, 0.04) / (mass(34.1, 0.04) + mass(13.5, 0.025));
  const luminance = blur(y, 0.0047);
  const redGreen = blur(
    x.map((value, index) => value - y[index]),
    0.0053,
  );
  const [wide, narrow] = [0.04, 0.025].map((b) =>
    blur(
      y.map((value, index) => value - z[index]),
      b,
    ),
  );

  const featureSigma = 0.5 * 0.082 * PIXELS_PER_DEGREE;
  const bell = gaussian(featureSigma);
  const featureRadius = Math.ceil(3 * featureSigma);
  const smooth = taps(featureRadius, bell);
  const strength = (shape: (offset: number) => number) => {
    const detector = taps(featureRadius, (offset) => shape(offset) * bell(offset));
    const down = convolve(y, width, smooth, detector);
    return convolve(y, width, detector, smooth).map((across, index) =>
      Math.sqrt(across ** 2 + down[index] ** 2),
    );
  };

  return {
    edges: strength((offset) => -offset),
    points: strength((offset) => (offset / featureSigma) ** 2 - 1),
    colour(index: number) {
      const middle = luminance[index];
      const blueYellow = wideShare * wide[index] + (1 - wideShare) * narrow[index];
      const channel = (row: number[]) =>
        clamp(dot(row, middle + redGreen[index], middle, middle - blueYellow), 0, 1);
      return huntLab(channel(FROM_XYZ[0]), channel(FROM_XYZ[1]), channel(FROM_XYZ[2]));
    },
  };
}

export function flipValues(first: Pixels, second: Pixels): Float64Array {
  const [a, b] = [perceive(first), perceive(second)];
  const largest = colourDistance(huntLab(0, 1, 0), huntLab(0, 0, 1));
  return a.edges.map((edge, index) => {
    // The first 40% of the range of distances takes 95% of the range of errors.
    const share = colourDistance(a.colour(index), b.colour(index)) / largest;
    const colour = share < 0.4 ? (share * 0.95) / 0.4 : 0.95 + ((share - 0.4) * 0.05) / 0.6;
    const feature = Math.max(
      Math.abs(edge - b.edges[index]),
      Math.abs(a.points[index] - b.points[index]),
    );
    return colour ** (1 - Math.sqrt(feature * Math.SQRT1_2));
  });
}
