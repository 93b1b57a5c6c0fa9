// Where A is worse than B: the difference of their errors against one reference.
import { bisectRight, range } from "d3-array";
import { rgb } from "d3-color";
import { interpolateRdBu } from "d3-scale-chromatic";

import { outline } from "../state/files";
import type { Rgb } from "../types";
import { convolve, gaussian, taps } from "./convolve";
import type { Floats } from "./floats";
import { indexIn, type Pixels } from "./pixels";
import { area, type Region } from "./region";

/** The window over which errors can be averaged, so that noise does not hide where they differ. */
export const WINDOW = { radius: 5, sigma: 2 };

const LAST_STEP = outline.error_steps.length - 1;

/** From B much worse, in blue, to A much worse, in red, by the steps of the error map. */
export const WORSE_COLOURS = range(-LAST_STEP, LAST_STEP + 1).map((step): Rgb => {
  const { r, g, b } = rgb(interpolateRdBu(0.5 - step / (2 * LAST_STEP)));
  return [r, g, b];
});

/** `difference` is in 255ths. */
export function worseColour(difference: number): Rgb {
  const step = bisectRight(outline.error_steps, Math.round(Math.abs(difference))) - 1;
  return WORSE_COLOURS[LAST_STEP + Math.sign(difference) * step];
}

/** The error of each pixel's worst channel, or the RMS of that over the window around it. */
export function errorsOf<Values extends Pixels | Floats>(
  own: Values,
  reference: Values,
  region: Region,
  isAveraged: boolean,
): Float64Array {
  const { left, top, width, height } = region;
  const stride = own.data.length / area(own);
  const errors = new Float64Array(width * height);
  for (let row = 0; row < height; row++) {
    const [a, b] = [own, reference].map((each) =>
      each.data.subarray(stride * indexIn(each, [left, top + row])),
    );
    const error = (at: number) => Math.abs(a[at] - b[at]);
    for (let x = 0, at = 0; x < width; x++, at += stride) {
      errors[row * width + x] = Math.max(error(at), error(at + 1), error(at + 2));
    }
  }
  if (!isAveraged) return errors;
  const squares = errors.map((error) => error * error);
  return convolve(squares, width, taps(WINDOW.radius, gaussian(WINDOW.sigma))).map(Math.sqrt);
}
