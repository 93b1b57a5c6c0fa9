// A parameter's values against the error, and the way that they trade blur for aliasing.
import { extent, least, max } from "d3-array";

import { linearAxis, logAxis } from "../../charts/axes";
import { barChart } from "../../charts/bars";
import { COLOURS, Figure } from "../../charts/figure";
import { coordinates, lineChart, type Series } from "../../charts/lines";
import { lossOf, MEASURES } from "../../model/boards";
import { figure } from "../../text";
import type { Board, Measure, Sweep } from "../../types";
import { scenesText, TradeOffPlot } from "./plots";

/** Values that span more than this factor get a logarithmic axis. */
const WIDE = 10;

interface Props {
  board: Board;
  sweep: Sweep;
  measure: Measure;
  scene?: number;
}

export function SweepCards({ board, sweep, measure, scene }: Props) {
  const { id, parameter } = sweep;
  const entries = new Map(board.entries.map((entry) => [entry.name, entry]));
  const lines = sweep.lines.map(({ others, points }) => ({
    others,
    points: points.flatMap(({ name, value }) => {
      const entry = entries.get(name);
      if (!entry) return [];
      const loss = lossOf(measure, scene === undefined ? entry : entry.scenes[scene]);
      const label = `${parameter}=${value}${others && sweep.lines.length > 1 ? `, ${others}` : ""}`;
      return [{ name, label, value: Number(value), loss }];
    }),
  }));
  const points = lines.flatMap((line) => line.points);
  const best = least(points, (point) => point.loss);
  if (!best) return null;
  const quantity = measure === "ssim" ? "1 − SSIM" : MEASURES[measure].label;
  const plot = () => {
    const series = lines.map(
      (line, index): Series => ({
        label: line.others || id,
        points: line.points.map(({ value, loss }) => [value, loss]),
        colour: COLOURS[index % COLOURS.length],
      }),
    );
    const [low = 0, high = 1] = extent(coordinates(series, 0));
    const x =
      low > 0 && high > WIDE * low
        ? logAxis(parameter, [low, high], 1.05)
        : linearAxis(parameter, low, high);
    const y = linearAxis(quantity, 0, 1.08 * (max(coordinates(series, 1)) ?? 1));
    return lineChart(series, x, y, { height: 320, rule: [best.value, `least at ${best.value}`] });
  };
  const bars = () =>
    barChart(
      points.map(({ label, loss }) => ({ name: label, values: [loss], note: figure(loss) })),
      [{ label: quantity, colour: COLOURS[0] }],
      quantity,
    );
  const onScene = `On ${scenesText(board, scene)}, ${id} is best at ${best.label}.`;
  return (
    <div class="cards">
      <Figure
        title={`${id} by ${parameter}`}
        about={[board.title, scenesText(board, scene)]}
        note={(scene === undefined && sweep.answers[measure]) || onScene}
        method={board.conditions}
        draw={points.every(({ value }) => Number.isFinite(value)) ? plot() : bars()}
      />
      <TradeOffPlot
        board={board}
        scene={scene}
        height={320}
        only={{
          title: `${id} by ${parameter}`,
          labels: new Map(points.map(({ name, label }) => [name, label])),
        }}
      />
    </div>
  );
}
