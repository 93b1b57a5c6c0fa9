// The exact values of a picture's pixels.
//
// They are decoded from the PNG's bytes and never read from a canvas, which a page on file:// may
// not do, and which a browser that resists fingerprinting answers with noise.
import { decode, encode } from "fast-png";

import type { Pair } from "../lists";
import { fromBase64, localUrl, outline, runScript, unreadable } from "../state/files";
import { type Resource, Shelf } from "../state/resource";
import { context2d, embeddedPicture, type Picture } from "./images";
import { area, type Region } from "./region";

/** Four bytes to a pixel, for a region of an image. */
export interface Pixels extends Region {
  data: Uint8ClampedArray<ArrayBuffer>;
}

/** The values are in a file that the page may read only once the reader has handed it the folder. */
export class NeedsFolder extends Error {}

const scripted = new Set(outline.pixel_scripts);
const shelf = new Shelf<Pixels>(48);
let handed = new Map<string, File>();

const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Each picture's name holds a hash of its content, so a file of that name is the right one. */
export function takeFolder(files: Iterable<File>): void {
  handed = new Map([...handed, ...Array.from(files, (file) => [file.name, file] as const)]);
  shelf.forgetErrors();
}

/** Fifteen bits to a character, counted from U+4000: see `pixel_script` in host/results. */
function unpack(text: string): Uint8Array {
  const bytes = new Uint8Array(Math.floor((15 * text.length) / 8));
  let [pending, bits, length] = [0, 0, 0];
  for (let index = 0; index < text.length; index++) {
    pending = (pending << 15) | (text.charCodeAt(index) - 0x4000);
    for (bits += 15; bits >= 8; bits -= 8) bytes[length++] = pending >>> (bits - 8);
  }
  return bytes;
}

async function pngBytes(path: string): Promise<Uint8Array | ArrayBuffer> {
  const kept = embeddedPicture(path);
  if (kept) return fromBase64(kept.png);
  if (scripted.has(path)) return unpack((await runScript(`pixels/${path}.js`)) as string);
  if (location.protocol !== "file:") {
    const response = await fetch(localUrl(path));
    if (!response.ok) throw unreadable(path);
    return response.arrayBuffer();
  }
  const file = handed.get(fileName(path));
  if (file) return file.arrayBuffer();
  throw new NeedsFolder(
    handed.size > 0
      ? "That folder does not hold this picture."
      : "A page on the disk may show this picture, but must be handed its folder to read the values.",
  );
}

/** Three bytes to a pixel, and the part of the image that they are. */
export async function decoded(path: string): Promise<Region & { rgb: ArrayLike<number> }> {
  const { width, height, data: rgb, channels, depth } = decode(await pngBytes(path));
  if (channels !== 3 || depth !== 8) throw new Error(`${path} is not an 8-bit RGB picture.`);
  const { left = 0, top = 0 } = embeddedPicture(path)?.crop ?? {};
  return { left, top, width, height, rgb };
}

export function pixels(path: string): Resource<Pixels> {
  return shelf.get(path, async () => {
    const { rgb, ...region } = await decoded(path);
    const data = new Uint8ClampedArray(4 * region.width * region.height).fill(255);
    for (let at = 0; at < rgb.length; at++) data[at + Math.floor(at / 3)] = rgb[at];
    return { ...region, data };
  });
}

/** The index of the pixel at `x`, `y` of the image. */
export function indexIn({ left, top, width }: Region, [x, y]: Pair): number {
  return (y - top) * width + x - left;
}

/** Of bytes, or of floats. */
export function colourAt(source: Region & { data: ArrayLike<number> }, point: Pair): number[] {
  const at = (source.data.length / area(source)) * indexIn(source, point);
  return [source.data[at], source.data[at + 1], source.data[at + 2]];
}

/** `region` must lie within `source`. */
export function cropped(source: Pixels, region: Region): Pixels {
  const { left, top, width, height } = region;
  const data = new Uint8ClampedArray(4 * width * height);
  for (let row = 0; row < height; row++) {
    const start = 4 * indexIn(source, [left, top + row]);
    data.set(source.data.subarray(start, start + 4 * width), 4 * row * width);
  }
  return { left, top, width, height, data };
}

export function toPicture({ data, ...region }: Pixels): Picture {
  const bitmap = document.createElement("canvas");
  Object.assign(bitmap, { width: region.width, height: region.height });
  context2d(bitmap).putImageData(new ImageData(data, region.width), 0, 0);
  return { bitmap, region };
}

/** Each pixel as a square of `zoom` by `zoom`, since some SVG viewers smooth whatever they scale. */
export function toDataUrl({ width, height, data }: Omit<Pixels, "left" | "top">, zoom = 1): string {
  const colours = new Uint32Array(data.buffer);
  const large = new Uint32Array(width * height * zoom * zoom).map((_, index) => {
    const [x, y] = [index % (width * zoom), index / (width * zoom)];
    return colours[Math.floor(y / zoom) * width + Math.floor(x / zoom)];
  });
  const png = encode({
    width: width * zoom,
    height: height * zoom,
    data: new Uint8Array(large.buffer),
  });
  return `data:image/png;base64,${btoa(Array.from(png, (byte) => String.fromCharCode(byte)).join(""))}`;
}
