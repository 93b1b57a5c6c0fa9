// The reports that prepare.mjs makes, read from the disk to check the pages against.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { convertIndexedToRgb, decode } from "fast-png";

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));
export const FOLDER = join(CHECKOUT, "target/browser-tests");
export const MARKUP = "<img src=x onerror=alert(1)>";

export function results(run = "faults") {
  return JSON.parse(readFileSync(join(FOLDER, run, "results.json"), "utf8"));
}

export function cellOf(wanted, run) {
  const matches = (cell) => Object.entries(wanted).every(([key, value]) => cell[key] === value);
  return results(run).cells.find(matches);
}

export function sceneOf(name, run) {
  return results(run).scenes.find((scene) => scene.name === name);
}

export function picture(path, run = "faults") {
  const image = decode(readFileSync(join(FOLDER, run, path)));
  return image.palette ? { ...image, channels: 3, data: convertIndexedToRgb(image) } : image;
}

export function pixel({ data, width, channels }, x, y) {
  const at = channels * (y * width + x);
  return [...data.subarray(at, at + 3)];
}

/**
 * Asserts that the part `shown` of `screen` is `image` from `left`, `top`, with each pixel an exact
 * square. `isCovered` leaves out places where the page draws over the picture.
 */
export function assertMagnified(screen, image, { left, top, zoom }, isCovered = () => false) {
  const { shown } = screen;
  for (let y = 0; y < shown.height; y++) {
    for (let x = 0; x < shown.width; x++) {
      const wanted = pixel(image, left + Math.floor(x / zoom), top + Math.floor(y / zoom));
      const found = pixel(screen, shown.left + x, shown.top + y);
      if (found.some((value, channel) => value !== wanted[channel]) && !isCovered(x, y)) {
        assert.fail(`at ${x}, ${y}: ${found} is not ${wanted}`);
      }
    }
  }
}

/** Asserts that a figure on the page is `value`, to the digits that it shows. */
export function assertReads(text, value) {
  const digits = text.match(/\d+(\.(\d+))?/);
  const step = 10 ** -(digits[2]?.length ?? 0);
  assert.ok(Math.abs(Number(digits[0]) - value) <= 0.501 * step, `${text} is not ${value}`);
}

/** The crop of a view of many crops. */
export async function cropOf(visit) {
  const [width, height, left, top] = (await visit.text(".crop-place")).match(/\d+/g).map(Number);
  return { width, height, left, top, zoom: await zoomOf(visit) };
}

export async function zoomOf(visit) {
  return Number.parseInt(await visit.text("[aria-label='Zoom level']"), 10);
}

export const tile = (name) => `.tile[aria-label^="${name}:"]`;

/** A mean over pixels as the pages print it: four decimals, and never under three digits. */
export const meanText = (value) =>
  value > 0 && value < 0.01 ? value.toPrecision(3) : value.toFixed(4);
