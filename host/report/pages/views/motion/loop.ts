// A loop of frames as an animated PNG, which is lossless and plays in any browser.
import { range } from "d3-array";
import { zlibSync } from "fflate";

import { indexIn, type Pixels, pixels } from "../../pictures/pixels";
import type { Region } from "../../pictures/region";

/** White pixels between two clips. */
const GAP = 4;

const SIGNATURE = Uint8Array.of(137, 80, 78, 71, 13, 10, 26, 10);

/** A row's first byte names its filter. With this one, zeros repeat the row above. */
const UP = 2;

const CRC_TABLE = range(256).map((byte) =>
  range(8).reduce((bits) => (bits >>> 1) ^ (bits & 1 ? 0xedb88320 : 0), byte),
);

/** Each number as four bytes, the highest first. */
function words(...numbers: number[]): number[] {
  return numbers.flatMap((number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255));
}

function chunk(type: string, head: number[], body = new Uint8Array()): Uint8Array<ArrayBuffer> {
  const length = head.length + body.length;
  const bytes = new Uint8Array(length + 12);
  bytes.set([...words(length), ...new TextEncoder().encode(type), ...head]);
  bytes.set(body, 8 + head.length);
  const checked = bytes.subarray(4, -4);
  const crc = checked.reduce((bits, byte) => CRC_TABLE[(bits ^ byte) & 255] ^ (bits >>> 8), -1);
  bytes.set(words(~crc), length + 8);
  return bytes;
}

/** The rows of one frame, with each pixel as a square of `zoom` by `zoom`. */
function rowsOf(sources: Pixels[], region: Region, zoom: number, width: number): Uint8Array {
  const stride = 1 + 3 * width;
  const rows = new Uint8Array(stride * region.height * zoom);
  for (let y = 0; y < region.height * zoom; y++) {
    const row = rows.subarray(y * stride, (y + 1) * stride);
    if (y % zoom > 0) {
      row[0] = UP;
      continue;
    }
    row.fill(255, 1);
    for (const [place, source] of sources.entries()) {
      const from = 4 * indexIn(source, [region.left, region.top + y / zoom]);
      const to = 1 + 3 * place * (region.width * zoom + GAP);
      for (let at = 0; at < 3 * region.width * zoom; at++) {
        row[to + at] = source.data[from + 4 * Math.floor(at / (3 * zoom)) + (at % 3)];
      }
    }
  }
  return rows;
}

/** Each of `frames` holds the paths of pictures that stand side by side. `rate` is a second's frames. */
export async function animatedPng(
  frames: string[][],
  region: Region,
  zoom: number,
  rate: number,
): Promise<Blob> {
  const width = frames[0].length * (region.width * zoom + GAP) - GAP;
  const size = words(width, region.height * zoom);
  // The delay is a fraction of two 16-bit numbers.
  const seconds = Math.min(1000, Math.floor(65535 / rate));
  const delay = words((seconds << 16) | Math.max(1, Math.round(seconds * rate)));
  const parts = [
    SIGNATURE,
    chunk("IHDR", [...size, 8, 2, 0, 0, 0]),
    chunk("acTL", words(frames.length, 0)),
  ];
  let number = 0;
  for (const [index, paths] of frames.entries()) {
    const sources = await Promise.all(paths.map((path) => pixels(path).wait()));
    const packed = zlibSync(rowsOf(sources, region, zoom, width), { level: 4 });
    parts.push(
      chunk("fcTL", [...words(number++), ...size, ...words(0, 0), ...delay, 0, 0]),
      index === 0 ? chunk("IDAT", [], packed) : chunk("fdAT", words(number++), packed),
    );
  }
  return new Blob([...parts, chunk("IEND", [])], { type: "image/png" });
}
