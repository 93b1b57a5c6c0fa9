// Axes, and the frame that two of them make.
import { cross, extent, max, range, ticks } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";

import type { Pair } from "../lists";
import { textWidth } from "./figure";

export interface Axis {
  /** With its unit. */
  label: string;
  domain: Pair;
  ticks: number[];
  isLog?: boolean;
}

export function linearAxis(label: string, low: number, high: number): Axis {
  const domain: Pair = [low, high > low ? high : low + 1];
  return { label, domain, ticks: ticks(...domain, 5) };
}

/** Ticked at round numbers. `room` is the factor left free at each end. */
export function logAxis(label: string, values: number[], room = 1.12): Axis {
  const [least = 1, most = 1] = extent(values.filter((value) => value > 0));
  const domain: Pair = [least / room, most * room];
  const [low, high] = domain.map(Math.log10);
  const within = (steps: number[]) =>
    cross(range(Math.floor(low), high), steps, (power, step) => step * 10 ** power).filter(
      (tick) => tick >= domain[0] && tick <= domain[1],
    );
  const choices = [[1], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]].map(within);
  return {
    label,
    domain,
    isLog: true,
    ticks: choices.find(({ length }) => length >= 4) ?? ticks(...domain, 4),
  };
}

/** Logarithmic and ticked at powers of two, for sample counts. */
export function countAxis(label: string, values: number[]): Axis {
  const axis = logAxis(label, values, 1.05);
  const [low, high] = axis.domain.map(Math.log2);
  const stride = high - low > 7 ? 2 : 1;
  const powers = range(Math.ceil(low / stride) * stride, high, stride).map((power) => 2 ** power);
  return powers.length > 1 ? { ...axis, ticks: powers } : axis;
}

export function tickText(tick: number): string {
  const value = Number(tick.toPrecision(6));
  return (value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential() : String(value)).replace(
    /^-/,
    "−",
  );
}

export function scaleOf({ domain, isLog }: Axis, from: number, to: number) {
  return (isLog ? scaleLog() : scaleLinear()).domain(domain).range([from, to]).clamp(true);
}

/** The upright grid lines of an axis, with its figures and label below. */
export function BottomAxis({ axis, box }: { axis: Axis; box: Box }) {
  const across = scaleOf(axis, box.left, box.right);
  const widest = max(axis.ticks, (tick) => textWidth(tickText(tick))) ?? 0;
  const stride = Math.ceil(((widest + 10) * axis.ticks.length) / (box.right - box.left));
  return (
    <g fill="currentColor" text-anchor="middle">
      {axis.ticks.map((tick, index) => (
        <g key={tick} transform={`translate(${across(tick)} 0)`}>
          <line y1={box.top} y2={box.bottom} stroke="currentColor" stroke-opacity={0.1} />
          {index % stride === 0 && (
            <text y={box.bottom + 15} fill-opacity={0.75}>
              {tickText(tick)}
            </text>
          )}
        </g>
      ))}
      <text x={(box.left + box.right) / 2} y={box.bottom + 32}>
        {axis.label}
      </text>
    </g>
  );
}

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Two axes in `width` by `height`, and where a point falls between them. */
export function plotFrame(x: Axis, y: Axis, width: number, height: number, marginRight = 12) {
  const left = 10 + (max(y.ticks, (tick) => textWidth(tickText(tick))) ?? 0);
  const box: Box = { left, right: width - marginRight, top: 24, bottom: height - 38 };
  const [across, down] = [scaleOf(x, box.left, box.right), scaleOf(y, box.bottom, box.top)];
  const axes = (
    <g fill="currentColor">
      <BottomAxis axis={x} box={box} />
      <text y={11}>↑ {y.label}</text>
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${down(tick)})`}>
          <line x1={box.left} x2={box.right} stroke="currentColor" stroke-opacity={0.1} />
          <text x={box.left - 7} y={4} text-anchor="end" fill-opacity={0.75}>
            {tickText(tick)}
          </text>
        </g>
      ))}
    </g>
  );
  return { box, axes, place: (point: Pair): Pair => [across(point[0]), down(point[1])] };
}

export function pathOf(points: Pair[]): string {
  return `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;
}
