// The exposure in the address, which all the pictures of a report with floats follow.
import { useMemo, useRef } from "preact/hooks";

import { clamp } from "../lists";
import { address, set } from "../state/address";
import { useKeys } from "../state/keys";
import { useResource } from "../state/resource";
import { useIsInSight } from "../state/size";
import { signed } from "../text";
import type { Camera } from "./camera";
import { exposed, type Files, floatsOf, hasFloats } from "./floats";
import { toPicture } from "./pixels";
import { area, overlap } from "./region";
import { Viewport, type ViewportProps } from "./viewport";

const MOST_STOPS = 16;
const STEP = 0.5;

/** In stops. */
export function exposure(): number {
  return hasFloats ? clamp(address.number("exposure", 0), -MOST_STOPS, MOST_STOPS) : 0;
}

function expose(stops: number): void {
  set({ exposure: clamp(stops, -MOST_STOPS, MOST_STOPS) || null });
}

export function ExposureControl() {
  const stops = exposure();
  useKeys(hasFloats ? { ",": () => expose(stops - STEP), ".": () => expose(stops + STEP) } : {});
  if (!hasFloats) return null;
  return (
    <div class="field exposure">
      <span>Exposure</span>
      <input
        type="range"
        aria-label="Exposure"
        min={-MOST_STOPS}
        max={MOST_STOPS}
        step={STEP}
        value={stops}
        onInput={({ currentTarget }) => expose(currentTarget.valueAsNumber)}
      />
      <button type="button" title="In stops. Press for 0" onClick={() => expose(0)}>
        {signed(stops, 1)}
      </button>
    </div>
  );
}

type CropProps = Omit<ViewportProps, "image" | "look"> & { files: Files; look: Camera };

/** A small window that follows the exposure, and works out only the pixels that it shows. */
export function ExposedCrop({ files, ...props }: CropProps) {
  const holder = useRef<HTMLSpanElement>(null);
  const stops = exposure();
  const isWanted = useIsInSight(holder) && stops !== 0;
  // The crops in sight can be more than the shelf keeps, so each holds its own.
  const held = useMemo(() => (isWanted ? floatsOf(files) : undefined), [isWanted, files]);
  const { value, error } = useResource(held) ?? {};
  const region = value && props.look.region && overlap(value, props.look.region);
  const shown = region && area(region) > 0 ? toPicture(exposed(value, stops, region)) : undefined;
  return (
    <span ref={holder} class="exposed-crop">
      {error || (region && !shown) ? (
        <span class="viewport absent" title={error?.message}>
          {error ? "no floats" : "outside the crop that this file keeps"}
        </span>
      ) : (
        <Viewport {...props} image={stops ? shown : files.image} />
      )}
    </span>
  );
}
