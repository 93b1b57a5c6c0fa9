// Pictures at whole device pixels. Any smoothing or resampling would alter the aliasing under test.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Pair } from "../lists";
import { useResource } from "../state/resource";
import { useDeviceSize, useIsInSight } from "../state/size";
import { Camera } from "./camera";
import { drag } from "./drag";
import { context2d, type Picture, picture } from "./images";
import { area, frame, type Look, overlap, pointIn, whole } from "./region";

export interface ViewportProps {
  label: string;
  /** A camera can be moved by dragging, and zoomed by Ctrl with the wheel. */
  look: Look | Camera;
  /** A path, or a picture that the page has made. Undefined while that is being made. */
  image: string | Picture | undefined;
  /** With this path, the error of `image` against it is shown. */
  against?: string;
  /** Whether a finger moves the camera. Otherwise it scrolls the page. */
  takesTouch?: boolean;
  /** The image pixel to mark. */
  marked?: Pair;
  onSize?(size: Pair): void;
  /** Given where the pointer is, in device pixels of the window, or nothing when it leaves. */
  onPoint?(point?: Pair): void;
  onClick?(): void;
  children?: ComponentChildren;
}

/** A window on one picture, which is loaded when it comes into sight. */
export function Viewport(props: ViewportProps) {
  const { label, look, image, against, takesTouch, marked, onSize, onPoint } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const turned = useRef(0);
  const size = useDeviceSize(canvas);
  const isInSight = useIsInSight(canvas);
  const load = (path: unknown) =>
    isInSight && typeof path === "string" ? picture(path) : undefined;
  const [own, other] = [useResource(load(image)), useResource(load(against))];
  const shown = typeof image === "string" ? own?.value : image;
  const error = own?.error ?? other?.error;
  const layers = shown && (!against ? [shown] : other?.value && [shown, other.value]);
  const framing = size && frame(look, size);

  useLayoutEffect(() => size && onSize?.(size), [size, onSize]);
  // The last picture stays until the next has loaded, so that stepping through cells does not flash.
  useLayoutEffect(() => {
    if (size && (layers || error))
      paint(canvas.current as HTMLCanvasElement, size, look, layers ?? []);
  });

  const pointOf = (event: MouseEvent): Pair => {
    const { left, top, width } = (canvas.current as Element).getBoundingClientRect();
    const density = (size?.[0] ?? width) / width;
    return [(event.clientX - left) * density, (event.clientY - top) * density];
  };
  const press = (start: PointerEvent) => {
    onPoint?.(pointOf(start));
    if (!(look instanceof Camera) || (start.pointerType === "touch" && !takesTouch)) return;
    const [x, y] = look.shownCentre;
    const scale = devicePixelRatio / look.zoom;
    drag(start, ({ clientX, clientY }) =>
      look.moveTo([x - (clientX - start.clientX) * scale, y - (clientY - start.clientY) * scale]),
    );
  };
  const wheel = (event: WheelEvent) => {
    if (!(look instanceof Camera) || !framing || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // A pinch arrives as many small turns.
    turned.current += event.deltaY;
    if (Math.abs(turned.current) < 30) return;
    look.zoomBy(-Math.sign(turned.current), pointIn(framing, look.zoom, pointOf(event)));
    turned.current = 0;
  };
  const isOutside =
    framing &&
    layers &&
    area(layers.map((each) => each.region).reduce(overlap, framing.region)) === 0;
  const inCss = (devicePixels: number) => `${devicePixels / devicePixelRatio}px`;
  return (
    <span
      class={`viewport${look instanceof Camera ? " movable" : ""}${takesTouch ? " takes-touch" : ""}`}
    >
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        aria-busy={!(size && (layers || error))}
        onPointerDown={press}
        onPointerMove={onPoint && ((event) => onPoint(pointOf(event)))}
        onPointerLeave={(event) => event.pointerType === "mouse" && onPoint?.()}
        onWheel={wheel}
        onClick={props.onClick}
      />
      {error && (
        <span class="absent" title={error.message}>
          no image
        </span>
      )}
      {isOutside && <span class="absent">outside the crop that this file keeps</span>}
      {marked && framing && (
        <span
          class="marker"
          style={{
            left: inCss(framing.origin[0] + marked[0] * look.zoom),
            top: inCss(framing.origin[1] + marked[1] * look.zoom),
            width: inCss(look.zoom),
            height: inCss(look.zoom),
          }}
        />
      )}
      {props.children}
    </span>
  );
}

/** Paints one picture, or the difference of two. */
function paint(canvas: HTMLCanvasElement, size: Pair, look: Look, layers: Picture[]): void {
  // Setting the size also clears it.
  [canvas.width, canvas.height] = size;
  canvas.classList.toggle("error-map", layers.length > 1);
  const { origin, region } = frame(look, size);
  const { left, top, width, height } = layers.map((each) => each.region).reduce(overlap, region);
  if (width * height === 0) return;
  const { zoom } = look;
  const context = context2d(canvas);
  context.imageSmoothingEnabled = false;
  for (const { bitmap, region: kept } of layers) {
    const [x, y] = [origin[0] + left * zoom, origin[1] + top * zoom];
    context.drawImage(
      bitmap,
      left - kept.left,
      top - kept.top,
      width,
      height,
      x,
      y,
      width * zoom,
      height * zoom,
    );
    context.globalCompositeOperation = "difference";
  }
}

/** All of a picture, at the least zoom that is not smaller than its own size. */
export function WholePicture({ path, label }: { path: string; label: string }) {
  const { value, error } = useResource(picture(path)) ?? {};
  if (!value) return <p class="caption">{error?.message}</p>;
  const { width, height } = value.region;
  const zoom = Math.max(1, Math.floor(devicePixelRatio));
  const inCss = (side: number) => `${Math.ceil((side * zoom) / devicePixelRatio)}px`;
  const look: Look = { size: [width, height], centre: [0, 0], zoom };
  return (
    <div
      class="scrolls whole-picture"
      style={{ "--crop-width": inCss(width), "--crop-height": inCss(height) }}
    >
      <Viewport label={label} look={look} image={{ ...value, region: whole(look.size) }} />
    </div>
  );
}
