// The exact values of A and B: at one pixel, and over all that are in view.
import type { Pair } from "../../lists";
import type { Source } from "../../model/sources";
import { Caption, Card, Swatch, Table } from "../../parts/blocks";
import { NoValues } from "../../pictures/folder";
import { cssColour } from "../../pictures/legends";
import { MAPS, type MapKind, type PixelMap, pixelMap } from "../../pictures/maps";
import { colourAt, cropped, indexIn, type Pixels, pixels } from "../../pictures/pixels";
import { area, contains, overlap, type Region } from "../../pictures/region";
import { outline } from "../../state/files";
import { useResource } from "../../state/resource";
import { signed } from "../../text";

export interface Values {
  /** Of A and B, once both are loaded. */
  both?: [Pixels, Pixels];
  map?: PixelMap;
  /** Whether they are of a crop only, as in a single file. */
  isCrop: boolean;
  isPending: boolean;
  error?: Error;
}

const isMap = (kind: string): kind is MapKind => kind in MAPS;

export function useValues(a: Source, b: Source, kind: string): Values {
  const paths = a.image && b.image ? [a.image, b.image] : [];
  const [first, second] = paths.map(pixels);
  const loads = [useResource(first), useResource(second)];
  const both: Values["both"] = first?.value && second?.value && [first.value, second.value];
  const map = useResource(both && isMap(kind) ? pixelMap(kind, paths) : undefined);
  const all = [...loads, map];
  return {
    both,
    map: map?.value,
    isCrop: Boolean(
      both && !a.checked && area(overlap(...both)) < area({ left: 0, top: 0, ...outline.run }),
    ),
    isPending: all.some((each) => each?.isPending),
    error: all.find((each) => each?.error)?.error,
  };
}

interface ReadoutProps {
  values: Values;
  /** Undefined when the pointer is beside the picture. */
  pixel: Pair | undefined;
  isPointed: boolean;
  map: string;
}

/** One line above the pictures, so that it is in sight whenever they are. */
export function Readout({
  values: { both, map: computed, error, isPending },
  pixel,
  isPointed,
  map,
}: ReadoutProps) {
  const line = () => {
    if (error) return <NoValues error={error} />;
    if (!both) return null;
    if (!pixel || !contains(overlap(...both), pixel))
      return (
        <span class="muted">No pixel is {isPointed ? "under the pointer" : "at the centre"}.</span>
      );
    const [a, b] = both.map((each) => colourAt(each, pixel));
    const colour = (name: string, rgb: number[]) => (
      <span>
        <b>{name}</b> <Swatch colour={cssColour(rgb)} />
        <output aria-label={`Value of ${name}`} aria-live="off">
          {rgb.join(" ")}
        </output>
      </span>
    );
    return (
      <>
        <span class="muted">
          Pixel{" "}
          <output aria-label="Pixel" aria-live="off">
            {pixel.join(", ")}
          </output>
        </span>
        {colour("A", a)}
        {colour("B", b)}
        <span>
          <b>A − B</b> {a.map((value, channel) => signed(value - b[channel])).join(" ")}
        </span>
        {computed && isMap(map) && map !== "error" && (
          <span>
            <b>{MAPS[map].label}</b> {computed.values[indexIn(computed.colours, pixel)].toFixed(4)}
          </span>
        )}
      </>
    );
  };
  return (
    <div class="readout" aria-busy={isPending}>
      {line()}
    </div>
  );
}

/** Means and differences of each channel, in 255ths. */
export function InView({ both, region: shown }: { both: [Pixels, Pixels]; region: Region }) {
  const region = overlap(overlap(...both), shown);
  if (area(region) === 0) return null;
  const [a, b] = both.map((each) => cropped(each, region).data);
  const means = (term: (x: number, y: number) => number) =>
    [0, 1, 2].map((channel) => {
      let total = 0;
      for (let at = channel; at < a.length; at += 4) total += term(a[at], b[at]);
      return total / area(region);
    });
  const rows = Object.entries({
    "Mean of A": means((x) => x),
    "Mean of B": means((_, y) => y),
    "RMS of A − B": means((x, y) => (x - y) ** 2).map(Math.sqrt),
  });
  return (
    <Card title="In view">
      <Caption>
        {region.width} × {region.height} pixels from {region.left}, {region.top}, in 255ths.
      </Caption>
      <Table
        headings={["", "Red", "Green", "Blue"]}
        rows={rows.map(([name, channels]) => [name, ...channels.map((value) => value.toFixed(1))])}
        firstNumber={1}
      />
    </Card>
  );
}
