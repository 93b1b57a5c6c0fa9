// Each filter's error by the shape and the size of the footprint.
import { extent, rollups, sort, sum } from "d3-array";

import { countAxis, linearAxis, logAxis } from "../../charts/axes";
import { COLOURS, Figure } from "../../charts/figure";
import { coordinates, lineChart, type Series } from "../../charts/lines";
import type { Pair } from "../../lists";
import type { Board, Entry } from "../../types";
import { rivalChoice } from "../plugin/rival";
import { scenesText } from "./plots";

/** A bin with fewer pixels says too little. */
const LEAST_PIXELS = 50;

const CHARTS = [
  {
    field: "by_anisotropy",
    title: "Error by anisotropy",
    note: "How many times longer than wide a pixel's footprint is. A point holds the pixels up to the next.",
    axis: (values: number[]) => countAxis("Anisotropy, from", values),
  },
  {
    field: "by_level",
    title: "Error by mip level",
    note: "The level of the footprint's longer side. A point holds the pixels up to the next.",
    axis: (values: number[]) => {
      const [low = 0, high = 1] = extent(values);
      const axis = linearAxis("Mip level, from", low, high);
      return { ...axis, ticks: axis.ticks.filter(Number.isInteger) };
    },
  },
] as const;

interface Props {
  board: Board;
  /** An index into the board's scenes. Without one, their pixels are pooled. */
  scene?: number;
  /** The filter to draw in colour. Without one, the first few are. */
  name?: string;
}

export function ErrorByFootprint({ board, scene, name }: Props) {
  const entries = board.entries.filter((entry) => entry.scenes[0]?.filter_detail);
  const names = entries.map((entry) => entry.name);
  if (!names.includes(name ?? names[0])) return null;
  const colourOf = (each: string) =>
    name ? rivalChoice(name, names).colourOf(each) : COLOURS[names.indexOf(each)];
  const chart = ({ field, title, note, axis }: (typeof CHARTS)[number]) => {
    const pointsOf = ({ scenes }: Entry) => {
      const chosen = scene === undefined ? scenes : [scenes[scene]];
      const pooled = rollups(
        chosen.flatMap((each) => each.filter_detail?.[field] ?? []),
        (bins) => ({
          pixels: sum(bins, (bin) => bin.pixels),
          squares: sum(bins, (bin) => bin.pixels * bin.error ** 2),
        }),
        (bin) => bin.from,
      );
      return sort(pooled, ([from]) => from)
        .filter(([, { pixels }]) => pixels >= LEAST_PIXELS)
        .map(([from, { pixels, squares }]): Pair => [from, Math.sqrt(squares / pixels)]);
    };
    const series = entries.map(
      (entry): Series => ({
        label: entry.name,
        points: pointsOf(entry),
        colour: colourOf(entry.name),
      }),
    );
    if (series[0].points.length === 0) return null;
    return (
      <Figure
        key={field}
        title={title}
        about={[name ?? board.title, scenesText(board, scene)]}
        note={`${note} Every filter is measured on the same pixels, but what they show differs from point to point.`}
        method={board.conditions}
        draw={lineChart(
          series,
          axis(coordinates(series, 0)),
          logAxis("RMSE to the ideal picture", coordinates(series, 1)),
        )}
      />
    );
  };
  return <div class="cards">{CHARTS.map(chart)}</div>;
}
