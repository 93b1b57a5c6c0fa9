// What the views know about cells: their metrics and their names.
import { median, sort } from "d3-array";

import { distinct } from "../lists";
import type { Changes } from "../state/address";
import { outline } from "../state/files";
import { duration, figure } from "../text";
import type { Cell, CellKey, FinishedCell, Method, PluginKind, Scene, ShownMetric } from "../types";

export const KINDS: PluginKind[] = ["sampler", "filter", "kernel", "post", "temporal"];

export const FORMATS: Record<ShownMetric["unit"], (value: number) => string> = {
  mean: (value) => (value > 0 && value < 0.01 ? figure(value) : value.toFixed(4)),
  level: (value) => value.toFixed(3),
  share: (value) => `${(100 * value).toFixed(1)}%`,
  decibels: figure,
  count: figure,
  seconds: duration,
};

export const METRICS: ShownMetric[] = sort(
  outline.metrics.filter((metric) => metric.key !== undefined),
  (metric) => metric.place,
);

/** `field` has dots between its levels. */
export function fieldOf(cell: Cell, field: string): unknown {
  return field
    .split(".")
    .reduce<unknown>((at, name) => (at as Record<string, unknown>)?.[name], cell);
}

export function metricOf(metric: ShownMetric, cell: Cell): number | undefined {
  if (cell.status !== "ok") return undefined;
  const value = fieldOf(cell, metric.field) as number | null | undefined;
  return value ?? (metric.unit === "decibels" ? Infinity : undefined);
}

/** The picture that a metric is measured against. A cost has none. */
export function referenceOf({ field, unit }: ShownMetric): "ideal" | "truth" | undefined {
  if (unit === "seconds" || unit === "count") return undefined;
  return field.startsWith("against_ideal.") ? "ideal" : "truth";
}

export function metricText(metric: ShownMetric, cell: Cell): string {
  const value = metricOf(metric, cell);
  return value === undefined ? "–" : FORMATS[metric.unit](value);
}

export function finished(cells: Cell[]): FinishedCell[] {
  return cells.filter((cell) => cell.status === "ok");
}

/** Its verdict, or its status if it has no picture. */
export function outcomeOf(cell: Cell): string {
  return cell.status === "ok" ? cell.verdict : cell.status;
}

export function timesAreComparable(cells: Cell[]): boolean {
  return distinct(finished(cells), (cell) => cell.machine).length <= 1;
}

export function sampleCounts(cells: Cell[]): number[] {
  return sort(distinct(cells, (cell) => cell.spp));
}

/** Tells whether a count of rays is so far from that of most cells that their errors do not compare. */
export function unusualRays(cells: Cell[]): (rays: number) => boolean {
  const usual = median(finished(cells), (cell) => cell.rays_per_pixel) ?? 0;
  return (rays) => Math.abs(rays / usual - 1) >= 0.1;
}

export function methodName(method: Method): string {
  return KINDS.flatMap((kind) => method[kind] ?? []).join(" + ");
}

/** A cell's name, without the filter where that has no effect. */
export function cellName(scene: Scene, cell: Method): string {
  return methodName({ ...cell, filter: scene.textured ? cell.filter : undefined });
}

/** Opens Compare on a cell, against its scene's reference. */
export function toCell({
  scene,
  sampler,
  filter,
  post,
  spp,
}: Method & Pick<CellKey, "scene" | "spp">): Changes {
  return { view: "cell", scene, sampler, filter, post, spp, a: null, b: null, scale: null };
}
