// Rectangles of image pixels, and how a window at a whole zoom lies over a picture.
import { clamp, type Pair } from "../lists";

export interface Region {
  left: number;
  top: number;
  width: number;
  height: number;
}

export function whole([width, height]: Pair): Region {
  return { left: 0, top: 0, width, height };
}

export function overlap(a: Region, b: Region): Region {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const width = Math.max(0, Math.min(a.left + a.width, b.left + b.width) - left);
  const height = Math.max(0, Math.min(a.top + a.height, b.top + b.height) - top);
  return { left, top, width, height };
}

export function area({ width, height }: Region): number {
  return width * height;
}

export function contains({ left, top, width, height }: Region, [x, y]: Pair): boolean {
  return x >= left && y >= top && x < left + width && y < top + height;
}

export function middle({ left, top, width, height }: Region): Pair {
  return [left + width / 2, top + height / 2];
}

/** Where pictures are looked at. */
export interface Look {
  /** The picture's, in its own pixels. */
  size: Pair;
  centre: Pair;
  /** Device pixels to an image pixel. */
  zoom: number;
}

export interface Framing {
  /** Where the picture's corner falls in the window, in device pixels. */
  origin: Pair;
  /** The image pixels that show, whole or in part. */
  region: Region;
}

export function frame({ size, centre, zoom }: Look, window: Pair): Framing {
  const [x, y] = window.map((side, axis) => {
    const span = side / zoom;
    if (span >= size[axis]) return Math.floor((side - size[axis] * zoom) / 2);
    return -zoom * clamp(Math.round(centre[axis] - span / 2), 0, Math.ceil(size[axis] - span));
  });
  const [left, top] = [x, y].map((offset) => Math.max(0, -offset / zoom));
  const [width, height] = window.map((side) => Math.ceil(side / zoom));
  return { origin: [x, y], region: overlap({ left, top, width, height }, whole(size)) };
}

/** The image point at `point` of the window. */
export function pointIn({ origin }: Framing, zoom: number, point: Pair): Pair {
  return [(point[0] - origin[0]) / zoom, (point[1] - origin[1]) / zoom];
}
