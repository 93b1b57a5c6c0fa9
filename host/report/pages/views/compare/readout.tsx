// The exact values of A and B: at one pixel, and over all that are in view.
import type { Pair } from "../../lists";
import { Caption, Card, Swatch, Table } from "../../parts/blocks";
import { isLinear } from "../../pictures/floats";
import { NoValues } from "../../pictures/folder";
import { cssColour } from "../../pictures/legends";
import { isMap, MAPS } from "../../pictures/maps";
import { colourAt, indexIn } from "../../pictures/pixels";
import { area, contains, overlap, type Region } from "../../pictures/region";
import { signed, significant } from "../../text";
import { errorsAreFloats, type Values } from "./values";

const floatText = (value: number) => significant(value, 4);
const signedFloat = (value: number) => (value > 0 ? "+" : "") + significant(value, 3);

interface ReadoutProps {
  values: Values;
  /** Undefined when the pointer is beside the picture. */
  pixel: Pair | undefined;
  isPointed: boolean;
  map: string;
}

/** One line above the pictures, so that it is in sight whenever they are. */
export function Readout({
  values: { both, floats, map: computed, worse, error, isPending },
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
    // A single file may keep less of the floats than of the pictures.
    const own = floats && contains(overlap(...floats), pixel) ? floats : undefined;
    const [a, b] = (own ?? both).map((each) => colourAt(each, pixel));
    const colour = (name: string, rgb: number[], shown: number) => (
      <span>
        <b>{name}</b> <Swatch colour={cssColour(colourAt(both[shown], pixel))} />
        <output aria-label={`Value of ${name}`} aria-live="off">
          {rgb.map(own ? floatText : String).join(" ")}
        </output>
      </span>
    );
    const differences = a.map((value, channel) => value - b[channel]);
    const errors =
      worse &&
      contains(worse.colours, pixel) &&
      worse.errors.map((each) => each[indexIn(worse.colours, pixel)]);
    return (
      <>
        <span class="muted">
          Pixel{" "}
          <output aria-label="Pixel" aria-live="off">
            {pixel.join(", ")}
          </output>
        </span>
        {colour("A", a, 0)}
        {colour("B", b, 1)}
        {errors ? (
          <Errors a={errors[0]} b={errors[1]} />
        ) : (
          <span>
            <b>A − B</b>{" "}
            {differences.map((each) => (own ? signedFloat(each) : signed(each))).join(" ")}
          </span>
        )}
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

function Errors({ a, b }: { a: number; b: number }) {
  const text = (value: number) =>
    errorsAreFloats ? significant(value, 3) : String(Number(value.toFixed(2)));
  return (
    <span>
      <b>Errors</b>{" "}
      <output aria-label="Errors" aria-live="off">
        A {text(a)}, B {text(b)}:{" "}
        {a === b ? "equal" : `${a > b ? "A" : "B"} is worse by ${text(Math.abs(a - b))}`}
      </output>
    </span>
  );
}

/** Means and differences of each channel. */
export function InView({ values, region: shown }: { values: Values; region: Region }) {
  const both = values.floats ?? values.both;
  const region = both && overlap(overlap(both[0], both[1]), shown);
  if (!region || area(region) === 0) return null;
  const stride = both[0].data.length / area(both[0]);
  const means = (term: (x: number, y: number) => number) =>
    [0, 1, 2].map((channel) => {
      let total = 0;
      for (let row = 0; row < region.height; row++) {
        const [a, b] = both.map((each) =>
          each.data.subarray(stride * indexIn(each, [region.left, region.top + row]) + channel),
        );
        for (let at = 0; at < stride * region.width; at += stride) total += term(a[at], b[at]);
      }
      return total / area(region);
    });
  const unit = !values.floats ? "255ths" : isLinear ? "linear light" : "screen values";
  const text = values.floats ? floatText : (value: number) => value.toFixed(1);
  const rows = Object.entries({
    "Mean of A": means((x) => x),
    "Mean of B": means((_, y) => y),
    "RMS of A − B": means((x, y) => (x - y) ** 2).map(Math.sqrt),
  });
  return (
    <Card title="In view">
      <Caption>
        {region.width} × {region.height} pixels from {region.left}, {region.top}, in {unit}.
      </Caption>
      <Table
        headings={["", "Red", "Green", "Blue"]}
        rows={rows.map(([name, channels]) => [name, ...channels.map(text)])}
        firstNumber={1}
      />
    </Card>
  );
}
