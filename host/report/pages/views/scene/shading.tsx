// One colour scale for a metric over the cells of a grid.
import { extent, range } from "d3-array";
import { lab } from "d3-color";
import { scaleLinear, scaleLog } from "d3-scale";
import { interpolateViridis } from "d3-scale-chromatic";

import { FORMATS, metricOf } from "../../model/cells";
import { Legend } from "../../pictures/legends";
import type { Cell, ShownMetric } from "../../types";

export function shadingOf(metric: ShownMetric, cells: Cell[]) {
  const values = cells.map((cell) => metricOf(metric, cell) ?? Number.NaN).filter(Number.isFinite);
  const [least = 0, most = 0] = extent(values);
  const scale = (metric.colouring === "linear" || least <= 0 ? scaleLinear() : scaleLog())
    .domain(metric.higher_is_better ? [most, least] : [least, most])
    .clamp(true);
  const colour = (share: number) => interpolateViridis(0.97 - 0.9 * share);
  return {
    metric,
    legend: (
      <Legend
        title={`${metric.label} of the whole image, best on the left. ${metric.help}.`}
        colours={range(40).map((step) => colour(step / 39))}
        labels={[0, 0.5, 1].map((share) => [share, FORMATS[metric.unit](scale.invert(share))])}
      />
    ),
    style(cell: Cell) {
      const value = metricOf(metric, cell);
      if (value === undefined) return undefined;
      const background = colour(scale(value));
      return { background, color: lab(background).l > 50 ? "#000" : "#fff" };
    },
  };
}
