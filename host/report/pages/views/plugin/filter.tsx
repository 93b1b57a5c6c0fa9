// What a texture filter does on its own: which texels it weighs, what it passes, and what it costs.
import { extent, max, sort } from "d3-array";
import { rgb } from "d3-color";

import { linearAxis, pathOf } from "../../charts/axes";
import { COLOURS, Figure, GREY } from "../../charts/figure";
import { coordinates, DASHED, lineChart, type Series } from "../../charts/lines";
import { distinct, type Pair } from "../../lists";
import { Caption, Card, Prose, Table } from "../../parts/blocks";
import { Link } from "../../parts/controls";
import { toDataUrl } from "../../pictures/pixels";
import { data } from "../../state/data";
import { duration, figure, memorySize, rounded } from "../../text";
import type { FilterAnalysis, Footprint } from "../../types";
import { rivalChoice } from "./rival";

const sinc = (x: number) => (x ? Math.sin(Math.PI * x) / (Math.PI * x) : 1);

export function FilterAnalysisCards({ name }: { name: string }) {
  const analyses = new Map(data.filters().get());
  const analysis = analyses.get(name);
  if (!analysis) return null;
  const { control, colourOf, about } = rivalChoice(name, [...analyses.keys()]);
  const response = ({ label, points }: FilterAnalysis["frequency_response"][number]) => {
    const series: Series[] = [...analyses].map(([each, theirs]) => ({
      label: each,
      points: theirs.frequency_response.find((curve) => curve.label === label)?.points ?? [],
      colour: colourOf(each),
    }));
    series.push({
      label: "exact box",
      points: points.map(([frequency]) => [frequency, Math.abs(sinc(frequency))]),
      colour: GREY,
      dash: DASHED,
    });
    const [least = 0, most = 1] = extent(coordinates(series, 1));
    const x = linearAxis("Cycles per pixel", 0, max(points, ([frequency]) => frequency) ?? 1);
    const y = linearAxis("Gain", Math.min(0, least), Math.max(1.05, most));
    return (
      <Figure
        key={label}
        title={`Response ${label}`}
        about={about}
        note="The ideal is 1 up to the pixels' limit and 0 beyond it. Gain lost before the limit is blur; gain left after it is aliasing."
        draw={lineChart(series, x, y, {
          hasDots: false,
          height: 260,
          rule: [0.5, "Nyquist limit"],
        })}
      />
    );
  };
  return (
    <>
      <div class="cards">
        {analysis.footprints.length > 0 && (
          <Footprints name={name} footprints={analysis.footprints} />
        )}
        <Costs name={name} analyses={analyses} />
      </div>
      {analysis.frequency_response.length > 0 && control}
      <div class="cards">{analysis.frequency_response.map(response)}</div>
      {analysis.note && (
        <Caption>
          <Prose text={analysis.note} />
        </Caption>
      )}
    </>
  );
}

function weightsUrl({ weights: { side, values } }: Footprint): string {
  const [positive, negative] = COLOURS.map((colour) => rgb(colour));
  const peak = max(values, Math.abs) || 1;
  const bytes = values.flatMap((weight) => {
    const { r, g, b } = weight < 0 ? negative : positive;
    return [r, g, b, 255 * Math.sqrt(Math.abs(weight) / peak)];
  });
  return toDataUrl({ width: side, height: side, data: new Uint8ClampedArray(bytes) });
}

function Footprints({ name, footprints }: { name: string; footprints: Footprint[] }) {
  const angles = sort(distinct(footprints, (each) => each.angle_degrees));
  const eccentricities = sort(distinct(footprints, (each) => each.eccentricity));
  const urls = footprints.map(weightsUrl);
  const draw = (width: number) => {
    const [left, top, gap] = [36, 18, 6];
    const pitch = Math.min(170, Math.floor((width - left) / angles.length));
    const side = pitch - gap;
    const panel = (
      { angle_degrees, eccentricity, axes: [u, v], weights }: Footprint,
      index: number,
    ) => {
      const scale = side / (4 * weights.extent);
      const corner = ([s, t]: number[]): Pair => [
        side / 2 + scale * (s * u[0] + t * v[0]),
        side / 2 + scale * (s * u[1] + t * v[1]),
      ];
      const corners = [
        [-1, -1],
        [1, -1],
        [1, 1],
        [-1, 1],
      ].map(corner);
      const [x, y] = [
        left + pitch * angles.indexOf(angle_degrees),
        top + pitch * eccentricities.indexOf(eccentricity),
      ];
      return (
        <g key={index} transform={`translate(${x} ${y})`}>
          <rect width={side} height={side} fill={GREY} fill-opacity={0.1} />
          <image width={side} height={side} href={urls[index]} image-rendering="pixelated" />
          <path d={`${pathOf(corners)}Z`} fill="none" stroke="currentColor" />
        </g>
      );
    };
    const marks = (
      <g fill="currentColor">
        {angles.map((angle, index) => (
          <text key={angle} x={left + pitch * index + side / 2} y={11} text-anchor="middle">
            {rounded(angle, 3)}°
          </text>
        ))}
        {eccentricities.map((ratio, index) => (
          <text key={ratio} x={left - 6} y={top + pitch * index + side / 2 + 4} text-anchor="end">
            {rounded(ratio, 3)}:1
          </text>
        ))}
        {footprints.map(panel)}
      </g>
    );
    return { height: top + pitch * eccentricities.length, marks };
  };
  return (
    <Figure
      title="Effective footprint"
      about={[name]}
      note="The texels that one look-up weighs and the pixel's true outline, by angle and eccentricity. Orange is negative; opacity is the root of the weight."
      draw={draw}
      paperWidth={546}
    />
  );
}

function Costs({ name, analyses }: { name: string; analyses: Map<string, FilterAnalysis> }) {
  const own = analyses.get(name)?.cost;
  if (!own) return null;
  const costs = [...analyses].flatMap(([each, { cost }]) =>
    cost?.machine === own.machine ? [{ each, ...cost }] : [],
  );
  const slowest = max(costs, (cost) => cost.ns_per_lookup) || 1;
  const rows = sort(costs, (cost) => cost.ns_per_lookup).map(
    ({ each, ns_per_lookup, prepare_s, memory_bytes }) => [
      each === name ? (
        <b key="name">{each}</b>
      ) : (
        <Link key="name" to={{ filter: each }}>
          {each}
        </Link>
      ),
      <span
        key="bar"
        class="meter"
        style={{
          width: `${(100 * ns_per_lookup) / slowest}%`,
          background: each === name ? COLOURS[0] : GREY,
        }}
      />,
      `${figure(ns_per_lookup)} ns`,
      duration(prepare_s),
      memory_bytes === null ? "–" : memorySize(memory_bytes),
    ],
  );
  return (
    <Card title="Cost">
      <Caption>{own.workload}</Caption>
      <Table
        headings={["Filter", "", "Look-up", "Prepare", "Memory"]}
        rows={rows}
        firstNumber={2}
      />
    </Card>
  );
}
