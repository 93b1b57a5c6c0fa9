// How the errors of `aalab rank`'s pictures fall with samples and with time.
import { countAxis, logAxis } from "../../charts/axes";
import { COLOURS, Figure } from "../../charts/figure";
import { coordinates, fittedLine, lineChart, type Series } from "../../charts/lines";
import { distinct } from "../../lists";
import { chosenMetric, measures, ranking } from "../../model/ranking";
import { Caption, Card, Table, useTitle } from "../../parts/blocks";
import { signed } from "../../text";
import type { Fit, ShownMetric } from "../../types";
import { MetricSwitcher } from "./ranking";

const COSTS = { spp: "samples", seconds: "time" };
const UNBIASED: Record<string, string | undefined> = { rmse: "−0.5", relmse: "−1" };

const errorName = ({ key, label }: ShownMetric) => (key === "ssim" ? "1 − SSIM" : label);

export function RankedConvergenceView() {
  useTitle("Convergence");
  const { convergence, reference } = ranking;
  const costs = (["spp", "seconds"] as const).filter((cost) =>
    convergence.some(({ against }) => against === cost),
  );
  const slopes = distinct(convergence, (fit) => fit.series).flatMap((series) =>
    costs.flatMap((cost) => {
      const own = convergence.filter((fit) => fit.series === series && fit.against === cost);
      const texts = own.map(({ slope }) => (slope === null ? "–" : signed(slope, 2)));
      return own.length > 0 ? [[series, COSTS[cost], own[0].points.length, ...texts]] : [];
    }),
  );
  return (
    <div class="stacked ranking">
      <div class="heading">
        <h1>Convergence</h1>
        <MetricSwitcher label="Of" />
      </div>
      <div class="cards">
        {costs.map((cost) => (
          <Plot key={cost} cost={cost} />
        ))}
      </div>
      <Card title="Fitted slopes">
        <Caption>
          By least squares on the logarithms, where the costs span at least a doubling. The
          reference's own noise flattens a curve as it nears the reference's count
          {reference.spp ? ` of ${reference.spp}` : ""}.
        </Caption>
        <Table
          headings={["Series", "Against", "Points", ...measures().map(errorName)]}
          rows={slopes}
          firstNumber={2}
        />
      </Card>
    </div>
  );
}

function Plot({ cost }: { cost: Fit["against"] }) {
  const metric = chosenMetric();
  const names = distinct(ranking.convergence, (fit) => fit.series);
  const series = ranking.convergence
    .filter(({ measure, against }) => measure === metric.key && against === cost)
    .map(
      ({ series, points, slope }): Series => ({
        label: slope === null ? series : `${series} ${signed(slope, 2)}`,
        points,
        colour: COLOURS[names.indexOf(series) % COLOURS.length],
        fit: slope === null ? undefined : fittedLine(points, slope),
      }),
    );
  const spent = coordinates(series, 0);
  const errors = series.flatMap(({ points, fit = [] }) => [...points, ...fit].map(([, y]) => y));
  const unbiased = UNBIASED[metric.key];
  return (
    <Figure
      title={`${errorName(metric)} by ${COSTS[cost]}`}
      about={[`against ${ranking.reference.name}`]}
      note={`Each name has the slope of its fitted line, which is dashed.${unbiased ? ` Independent, unbiased samples give ${unbiased}.` : ""}`}
      method={ranking.conditions}
      draw={lineChart(
        series,
        cost === "spp" ? countAxis("Samples per pixel", spent) : logAxis("Seconds", spent),
        logAxis(errorName(metric), errors),
        { height: 400 },
      )}
    />
  );
}
