// A scene made small, to find one's way by. These are the only pictures that are smoothed.
import { useLayoutEffect, useRef } from "preact/hooks";

import { embedded, outline } from "../state/files";
import { useResource } from "../state/resource";
import { useDeviceSize, useIsInSight } from "../state/size";
import type { Camera } from "./camera";
import { drag } from "./drag";
import { context2d, type Picture, picture } from "./images";
import type { Region } from "./region";

function placed({ left, top, width, height }: Region) {
  const across = (pixels: number) => `${(100 * pixels) / outline.run.width}%`;
  const down = (pixels: number) => `${(100 * pixels) / outline.run.height}%`;
  return { left: across(left), top: down(top), width: across(width), height: down(height) };
}

/** With a camera, its crop is outlined, and a press moves it. */
export function Thumbnail({ path, camera }: { path: string; camera?: Camera }) {
  const holder = useRef<HTMLSpanElement>(null);
  const { value, error } =
    useResource(useIsInSight(holder) || embedded ? picture(path) : undefined) ?? {};
  const follow = ({ clientX, clientY }: MouseEvent) => {
    const { left, top, width, height } = (holder.current as Element).getBoundingClientRect();
    camera?.moveTo([
      (camera.size[0] * (clientX - left)) / width,
      (camera.size[1] * (clientY - top)) / height,
    ]);
  };
  // A finger that slides is scrolling, so only its tap counts.
  const locating = camera && {
    onClick: follow,
    onPointerDown: (start: PointerEvent) => start.pointerType !== "touch" && drag(start, follow),
  };
  return (
    <span
      ref={holder}
      class={camera ? "thumbnail locator" : "thumbnail"}
      style={{ aspectRatio: `${outline.run.width} / ${outline.run.height}` }}
      aria-busy={!value && !error}
      {...locating}
    >
      {value && <Reduced picture={value} />}
      {error && (
        <span class="absent" title={error.message}>
          no image
        </span>
      )}
      {camera?.region && <span class="outline" style={placed(camera.region)} />}
    </span>
  );
}

/** A browser's own scaling would add moire, so what the small size cannot hold is blurred first. */
function Reduced({ picture: { bitmap, region } }: { picture: Picture }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const shownWidth = useDeviceSize(canvas)?.[0];
  useLayoutEffect(() => {
    if (!canvas.current || !shownWidth) return;
    const context = context2d(
      Object.assign(canvas.current, { width: region.width, height: region.height }),
    );
    const reduction = region.width / shownWidth;
    // The sharp copy below keeps the borders from fading.
    context.drawImage(bitmap, 0, 0);
    context.filter = `blur(${reduction > 1 ? Math.max(1, 0.55 * reduction) : 0}px)`;
    context.drawImage(bitmap, 0, 0);
  }, [bitmap, region, shownWidth]);
  return <canvas ref={canvas} style={placed(region)} />;
}
