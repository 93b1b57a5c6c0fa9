// The colour scales of the maps. Each is the same for every cell and scene.
import { range } from "d3-array";

import { outline } from "../state/files";
import { rounded } from "../text";
import type { Rgb } from "../types";
import { errorColour, HEAT, type MapKind } from "./maps";
import { WORSE_COLOURS } from "./worse";

interface LegendProps {
  title: string;
  colours: string[];
  /** Each at a share of the bar's length. */
  labels: [share: number, text: string][];
}

export function Legend({ title, colours, labels }: LegendProps) {
  const shift = (share: number) => (share === 0 ? 0 : share === 1 ? -100 : -50);
  return (
    <div class="legend">
      <div class="ramp">
        {colours.map((background, index) => (
          <span key={index} style={{ background }} />
        ))}
      </div>
      <div class="ticks">
        {labels.map(([share, text]) => (
          <span key={share} style={{ left: `${100 * share}%`, translate: `${shift(share)}%` }}>
            {text}
          </span>
        ))}
      </div>
      <div>{title}</div>
    </div>
  );
}

export function cssColour(colour: number[]): string {
  return `rgb(${colour.join(",")})`;
}

const stepColours = () => outline.step_colours.map(cssColour);
const atStep = (step: number) => (step + 0.5) / outline.step_colours.length;

export const ERROR_SCALE = "Error of the worst channel, in 255ths";

export function MapLegend({ kind }: { kind: MapKind }) {
  if (kind === "error") {
    const labels = outline.error_steps.flatMap((step, index): LegendProps["labels"] =>
      index % 3 ? [] : [[atStep(index), String(step)]],
    );
    return <Legend title={ERROR_SCALE} colours={stepColours()} labels={labels} />;
  }
  return (
    <Legend
      title={kind === "ssim" ? "Local SSIM" : "FLIP error"}
      colours={HEAT.filter((_, index) => index % 5 === 0).map(cssColour)}
      labels={[0, 0.1, 0.25, 0.5, 1].map((error) => [
        Math.sqrt(error),
        String(kind === "ssim" ? 1 - error : error),
      ])}
    />
  );
}

/** That of `MapKind::HdrFlip` in host/metrics. */
export function HdrFlipLegend() {
  return (
    <Legend
      title="HDR-FLIP error, the worst over all exposures"
      colours={range(32).map((step) => cssColour(HEAT[Math.round((255 * step) / 31)]))}
      labels={[0, 0.25, 0.5, 0.75, 1].map((error) => [error, String(error)])}
    />
  );
}

/** `unit` is the float value of one 255th on the map. */
export function WorseLegend({ reference, unit }: { reference: string; unit?: number }) {
  const middle = (WORSE_COLOURS.length - 1) / 2;
  const label = (step: number): [number, string] => {
    const value = outline.error_steps[Math.abs(step)] * (unit ?? 1);
    const sign = step < 0 ? "−" : step > 0 ? "+" : "";
    return [(middle + step + 0.5) / WORSE_COLOURS.length, sign + rounded(value)];
  };
  return (
    <Legend
      title={`Red where A is worse, blue where B is: A's error less B's, in the worst channel${unit ? "" : " and in 255ths"}. Against: ${reference}`}
      colours={WORSE_COLOURS.map(cssColour)}
      labels={[-12, -6, 0, 6, 12].map(label)}
    />
  );
}

export function RayLegend({ most }: { most: number }) {
  const last = outline.step_colours.length - 1;
  return (
    <Legend
      title="Rays per pixel"
      colours={stepColours()}
      labels={[0, 1, 2, 3].map((third) => [
        atStep((last * third) / 3),
        rounded((most * third) / 3, 3),
      ])}
    />
  );
}

/**
 * Turns the difference of two pictures into the colours of the error map. The browser applies it
 * as it paints, so the map needs no pixel values and works for every cell.
 */
export function ErrorFilter() {
  // Some browsers round these to a byte, and some cut them off.
  const table = (channel: number) =>
    range(256)
      .map((error) => (errorColour(error)[channel] + 0.25) / 255)
      .join(" ");
  const toGrey = (row: Rgb) => `${`${row.join(" ")} 0 0 `.repeat(3)}0 0 0 1 0`;
  return (
    <svg class="unseen" aria-hidden="true">
      <filter
        id="error-colours"
        x="0"
        y="0"
        width="1"
        height="1"
        color-interpolation-filters="sRGB"
      >
        <feColorMatrix in="SourceGraphic" values={toGrey([1, 0, 0])} result="red" />
        <feColorMatrix in="SourceGraphic" values={toGrey([0, 1, 0])} result="green" />
        <feColorMatrix in="SourceGraphic" values={toGrey([0, 0, 1])} result="blue" />
        <feBlend in="red" in2="green" mode="lighten" />
        <feBlend in2="blue" mode="lighten" />
        <feComponentTransfer>
          <feFuncR type="discrete" tableValues={table(0)} />
          <feFuncG type="discrete" tableValues={table(1)} />
          <feFuncB type="discrete" tableValues={table(2)} />
        </feComponentTransfer>
      </filter>
    </svg>
  );
}
