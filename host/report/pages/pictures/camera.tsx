// The crop and zoom in the address, which all the pictures of a view follow.
import { useState } from "preact/hooks";

import { clamp, type Pair } from "../lists";
import { Field } from "../parts/controls";
import { address, set } from "../state/address";
import { embedded, outline } from "../state/files";
import { type Keys, useKeys } from "../state/keys";
import { frame, type Look, middle, type Region } from "./region";

const ZOOMS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

type Names = [x: string, y: string, zoom: string];

interface Setup {
  size: Pair;
  /** Where to start, in image pixels. */
  focus: Pair;
  /** What the address calls its x, y and zoom. */
  names: Names;
  firstZoom: number;
  /** The size of each window in device pixels, once that is known. */
  window: Pair | undefined;
}

export class Camera implements Look {
  readonly size: Pair;
  readonly centre: Pair;
  readonly zoom: number;
  readonly window: Pair | undefined;
  readonly region: Region | undefined;
  readonly #names: Names;

  constructor({ size, focus, names, firstZoom, window }: Setup) {
    const along = (name: string, axis: number) =>
      clamp(address.number(name, focus[axis]), 0, size[axis]);
    this.size = size;
    this.centre = [along(names[0], 0), along(names[1], 1)];
    this.zoom = clamp(Math.floor(address.number(names[2], firstZoom)), 1, Math.max(...ZOOMS));
    this.window = window;
    this.region = window && frame(this, window).region;
    this.#names = names;
  }

  /** The middle of what is shown, which near an edge is not `centre`. */
  get shownCentre(): Pair {
    const shown = this.region ? middle(this.region) : this.centre;
    const along = (axis: number) =>
      Math.abs(this.centre[axis] - shown[axis]) > 1 ? shown[axis] : this.centre[axis];
    return [along(0), along(1)];
  }

  moveTo([x, y]: Pair, zoom?: number): void {
    set({
      [this.#names[0]]: clamp(Math.round(x), 0, this.size[0]),
      [this.#names[1]]: clamp(Math.round(y), 0, this.size[1]),
      ...(zoom && { [this.#names[2]]: zoom }),
    });
  }

  /** `anchor` is the image point that stays where it is. */
  zoomBy(steps: number, anchor?: Pair): void {
    const { zoom, shownCentre } = this;
    const next =
      steps > 0 ? ZOOMS.find((each) => each > zoom) : ZOOMS.findLast((each) => each < zoom);
    if (!next) return;
    const along = (axis: number) =>
      anchor
        ? anchor[axis] + ((shownCentre[axis] - anchor[axis]) * zoom) / next
        : this.centre[axis];
    this.moveTo([along(0), along(1)], next);
  }

  reset(): void {
    set(Object.fromEntries(this.#names.map((name) => [name, null])));
  }

  get keys(): Keys {
    const keys: Keys = {
      "+": () => this.zoomBy(1),
      "=": () => this.zoomBy(1),
      "-": () => this.zoomBy(-1),
      0: () => this.reset(),
    };
    const moves = { w: [0, -1], a: [-1, 0], s: [0, 1], d: [1, 0] };
    for (const [key, [across, down]] of Object.entries(moves)) {
      keys[key] = keys[key.toUpperCase()] = (event) => {
        const step = event.shiftKey ? 1 : Math.ceil((this.region?.width ?? 4) / 4);
        const [x, y] = this.shownCentre;
        this.moveTo([x + across * step, y + down * step]);
      };
    }
    return keys;
  }
}

/** The camera of a view of many small crops, with its keys. One crop must report its size. */
export function useCropCamera(focus: Pair, names: Names): [Camera, (size: Pair) => void] {
  const [window, setWindow] = useState<Pair>();
  // A single file keeps little more than the first crop, so that must fill the window.
  const filling = embedded && window ? Math.ceil(window[0] / embedded.crop[0]) : 1;
  const camera = new Camera({
    size: [outline.run.width, outline.run.height],
    focus,
    names,
    firstZoom: Math.max(Math.round(3 * devicePixelRatio), filling),
    window,
  });
  useKeys(camera.keys);
  return [camera, setWindow];
}

export function ZoomControls({ camera }: { camera: Camera }) {
  return (
    <Field label="Zoom">
      <button type="button" aria-label="Zoom out" onClick={() => camera.zoomBy(-1)}>
        −
      </button>
      <output aria-label="Zoom level" title="Screen pixels to an image pixel">
        {camera.zoom}×
      </output>
      <button type="button" aria-label="Zoom in" onClick={() => camera.zoomBy(1)}>
        +
      </button>
      <button type="button" onClick={() => camera.reset()}>
        Reset
      </button>
    </Field>
  );
}
