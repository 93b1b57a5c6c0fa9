// What the views of `aalab rank` know of its pictures: see host/report/src/ranked.
import { sort } from "d3-array";

import type { Pair } from "../lists";
import { address, type Changes } from "../state/address";
import { outline } from "../state/files";
import { significant } from "../text";
import type { RankedCell, Ranking, ShownMetric } from "../types";
import { FORMATS } from "./cells";
import type { Source } from "./sources";

/** Only those views may read it. */
export const ranking = outline.ranked as Ranking;

/** The metrics that can rank these pictures. */
export function measures(): ShownMetric[] {
  return ranking.measures.flatMap((key) => ranking.metrics.filter((metric) => metric.key === key));
}

export function chosenMetric(): ShownMetric {
  const key = address.choice("by", ranking.measures, ranking.rank_by);
  return measures()[ranking.measures.indexOf(key)];
}

export function scoreOf({ key, unit }: ShownMetric, cell: RankedCell): number | undefined {
  const value = (cell as unknown as Record<string, number | null>)[key];
  return value ?? (unit === "decibels" ? Infinity : undefined);
}

/** The errors of floats span many decades, so they keep their digits. */
export function scoreText(metric: ShownMetric, cell: RankedCell): string {
  const value = scoreOf(metric, cell);
  if (value === undefined) return "–";
  const isError = metric.unit === "level" || (metric.unit === "mean" && !metric.higher_is_better);
  return isError ? significant(value, 3) : FORMATS[metric.unit](value);
}

/** Best first, each with its place, such as `3` or `=3`. The reference's own cell is last. */
export function placed(metric: ShownMetric): { cell: RankedCell; place: string }[] {
  const loss = (cell: RankedCell) =>
    cell.is_reference
      ? Infinity
      : (metric.higher_is_better ? -1 : 1) * (scoreOf(metric, cell) ?? Number.NaN);
  const cells = sort(ranking.cells, loss);
  const losses = cells.map(loss);
  return cells.map((cell) => {
    const [first, last] = [losses.indexOf(loss(cell)), losses.lastIndexOf(loss(cell))];
    return { cell, place: cell.is_reference ? "–" : `${first < last ? "=" : ""}${first + 1}` };
  });
}

export function referenceSource(): Source {
  const { name, image, floats } = ranking.reference;
  const label = /reference/i.test(name) ? name : `${name} (reference)`;
  return { id: "reference", label, image, floats };
}

export function sourceOf({ name, image, floats, hdr_flip_map }: RankedCell): Source {
  return { id: `picture ${name}`, label: name, image, floats, hdrFlipMap: hdr_flip_map };
}

/** Opens Compare on a picture against the reference. */
export function toPicture(cell: RankedCell, [x, y]: Pair, scale?: number): Changes {
  return { view: "cell", a: sourceOf(cell).id, b: null, x, y, scale };
}
