// Lines, each named at its right end or, where the chart is narrow, in a key below.
import { max, mean, sort } from "d3-array";

import type { Pair } from "../lists";
import { figure, rounded, shortened } from "../text";
import { type Axis, pathOf, plotFrame } from "./axes";
import { type Draw, GREY, textWidth } from "./figure";

export interface Series {
  label: string;
  points: Pair[];
  /** Without one the line is grey. */
  colour?: string;
  dash?: string;
  /** The low and high end of each point's interval. */
  band?: Pair[];
  /** The ends of a line fitted to it, which is drawn dashed. */
  fit?: Pair[];
}

export const DASHED = "5 3";
const LABEL_HEIGHT = 13;
/** Below this width, names beside the lines would leave them no room. */
const NARROW = 440;

export function coordinates(series: Series[], axis: 0 | 1): number[] {
  return series.flatMap((line) => line.points.map((point) => point[axis]));
}

/** The ends of the line with this slope through the middle of the points, in log-log. */
export function fittedLine(points: Pair[], slope: number): Pair[] {
  const usable = points.filter(([, error]) => error > 0);
  const offset =
    mean(usable, ([samples, error]) => Math.log(error) - slope * Math.log(samples)) ?? 0;
  return [...usable.slice(0, 1), ...usable.slice(-1)].map(([samples]) => [
    samples,
    Math.exp(offset) * samples ** slope,
  ]);
}

interface Options {
  height?: number;
  hasDots?: boolean;
  /** An x to mark with an upright line, and its name. */
  rule?: [number, string];
}

export function lineChart(series: Series[], x: Axis, y: Axis, options: Options = {}): Draw {
  const { hasDots = true, rule } = options;
  const isDrawable = (point: Pair) => (!x.isLog || point[0] > 0) && (!y.isLog || point[1] > 0);
  const lines = sort(series, (line) => Boolean(line.colour)).filter((line) =>
    line.points.some(isDrawable),
  );
  return (width, isForPaper) => {
    const isNarrow = width < NARROW;
    const nameOf = (line: Series) => shortened(line.label, isForPaper || isNarrow ? 56 : 28);
    const height = Math.max(options.height ?? 290, isNarrow ? 0 : 62 + LABEL_HEIGHT * lines.length);
    const marginRight = isNarrow ? 12 : 22 + (max(lines, (line) => textWidth(nameOf(line))) ?? 0);
    const { box, axes, place } = plotFrame(x, y, width, height, marginRight);
    const placed = lines.map((line) => ({ line, at: line.points.filter(isDrawable).map(place) }));

    const ends = sort(
      placed.map(({ line, at }) => ({ line, end: at[at.length - 1], y: 0 })),
      ({ end }) => end[1],
    );
    for (const [index, label] of ends.entries()) {
      label.y = Math.max(label.end[1], (ends[index - 1]?.y ?? 0) + LABEL_HEIGHT);
    }
    let limit = box.bottom;
    for (const label of ends.toReversed()) {
      label.y = Math.min(label.y, limit);
      limit = label.y - LABEL_HEIGHT;
    }
    const keyed = isNarrow ? ends.filter(({ line }) => line.colour) : [];
    const stroke = ({ colour, dash }: Series) => ({
      fill: "none",
      stroke: colour ?? GREY,
      "stroke-opacity": colour ? 1 : 0.45,
      "stroke-width": colour && colour !== GREY ? 1.9 : 1,
      "stroke-dasharray": dash,
    });
    const name = (line: Series, left: number, middle: number) => (
      <text
        x={left}
        y={middle + 4}
        fill={line.colour ?? GREY}
        font-weight={line.colour ? "bold" : undefined}
      >
        {nameOf(line)}
      </text>
    );
    const band = ({ points, band = [], colour }: Series) => {
      const side = (end: number) =>
        band.map((ends, index) => place([points[index][0], Math.max(ends[end], y.domain[0])]));
      return (
        <path
          class="band"
          d={`${pathOf([...side(0), ...side(1).reverse()])}Z`}
          fill={colour}
          fill-opacity={0.2}
        />
      );
    };
    const ruleAt = rule && place([rule[0], y.domain[1]])[0];
    const marks = (
      <>
        {axes}
        {ruleAt && (
          <g fill={GREY}>
            <path d={`M${ruleAt},${box.top}V${box.bottom}`} stroke={GREY} stroke-dasharray="2 3" />
            <text x={ruleAt + 4} y={box.top + 9}>
              {rule[1]}
            </text>
          </g>
        )}
        {placed.map(({ line, at }) => (
          <g key={line.label} class="line" data-name={line.label} fill={line.colour ?? GREY}>
            {line.band && line.colour && band(line)}
            {line.fit && (
              <path
                class="fit"
                d={pathOf(line.fit.map(place))}
                {...stroke({ ...line, dash: DASHED })}
                stroke-width={1}
              />
            )}
            <path d={pathOf(at)} {...stroke(line)} />
            {((hasDots && line.colour && line.colour !== GREY) || at.length === 1) &&
              at.map(([cx, cy], index) => <circle key={index} cx={cx} cy={cy} r={2.4} />)}
          </g>
        ))}
        {!isNarrow &&
          ends.map(({ line, end, y }) => (
            <g key={line.label}>
              <path
                d={pathOf([end, [box.right + 3, end[1]], [box.right + 15, y]])}
                fill="none"
                stroke={line.colour ?? GREY}
                stroke-opacity={0.4}
                stroke-dasharray="1 2"
              />
              {name(line, box.right + 18, y)}
            </g>
          ))}
        {keyed.map(({ line }, index) => (
          <g key={line.label} transform={`translate(0 ${height + 10 + 15 * index})`}>
            <path d="M0,0H22" {...stroke(line)} />
            {name(line, 28, 0)}
          </g>
        ))}
      </>
    );
    const targets = lines.flatMap(({ label, points }) =>
      points.filter(isDrawable).map((point) => ({
        at: place(point),
        lines: [label, `${figure(point[1])} at ${rounded(point[0], 3)}`],
      })),
    );
    return { height: height + (keyed.length && 4 + 15 * keyed.length), marks, targets };
  };
}
