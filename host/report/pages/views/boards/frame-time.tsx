// What each method in motion pays in time for its error.
import { logAxis } from "../../charts/axes";
import { Figure } from "../../charts/figure";
import { type Dot, scatterChart } from "../../charts/scatter";
import { lossOf, MEASURES, standings, toEntry } from "../../model/boards";
import { outline } from "../../state/files";
import { duration, rays } from "../../text";
import type { Board, Measure } from "../../types";
import { scenesText } from "./plots";

interface Props {
  board: Board;
  measure: Measure;
  /** An index into the board's scenes. Without one, all of them. */
  scene?: number;
  height: number;
}

export function FrameTimePlot({ board, measure, scene, height }: Props) {
  const { machines } = outline.run;
  const dots = standings(board, measure, scene)
    .map(
      ({ entry, figures, text }): Dot => ({
        name: entry.name,
        point: [1e3 * figures.render_s, lossOf(measure, figures)],
        detail: `${text} with ${rays(figures.rays_per_pixel)} in ${duration(figures.render_s)}`,
        opens: toEntry(board, entry, scene),
      }),
    )
    .filter(({ point }) => point.every((value) => value > 0));
  if (dots.length < 2 || machines.length > 1) return null;
  const quantity = measure === "ssim" ? "1 − SSIM" : MEASURES[measure].label;
  const [x, y] = ["CPU time for one frame (ms)", quantity].map((label, axis) =>
    logAxis(
      label,
      dots.map(({ point }) => point[axis]),
      1.3,
    ),
  );
  return (
    <Figure
      title={`${quantity} against time`}
      about={[board.title, scenesText(board, scene)]}
      note="These are a ray tracer's times on a CPU. A GPU's costs differ, most of all for multisampling."
      method={`${board.conditions} On ${machines[0]?.description}.`}
      draw={scatterChart(dots, x, y, height)}
    />
  );
}
