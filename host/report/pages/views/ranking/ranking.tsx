// The first page of `aalab rank`: every picture's figures, and the same crop of each.
import { ascending, descending } from "d3-array";

import {
  chosenMetric,
  measures,
  placed,
  ranking,
  scoreOf,
  scoreText,
  toPicture,
} from "../../model/ranking";
import { Caption, Card, Command, Notice, useTitle } from "../../parts/blocks";
import { Link, Switcher } from "../../parts/controls";
import { useCropCamera, ZoomControls } from "../../pictures/camera";
import { ExposedCrop, ExposureControl } from "../../pictures/exposure";
import { Thumbnail } from "../../pictures/thumbnail";
import { address, set } from "../../state/address";
import { outline } from "../../state/files";
import { count, duration, significant } from "../../text";
import type { RankedCell, ShownMetric } from "../../types";

export interface Column {
  key: string;
  label: string;
  help?: string;
  higher_is_better?: boolean;
  read(cell: RankedCell): number | undefined;
  text(cell: RankedCell): string;
}

const KINDS = { bytes: "8 bits", linear: "linear floats", display: "screen floats" };

/** The figures that any picture has. */
export function columns(): Column[] {
  const plain = (
    key: "spp" | "seconds" | "efficiency",
    label: string,
    format: (value: number) => string,
  ): Column => ({
    key,
    label,
    read: (cell) => cell[key],
    text: (cell) => (cell[key] === undefined ? "–" : format(cell[key])),
  });
  const all: Column[] = [
    plain("spp", "spp", String),
    plain("seconds", "Time", duration),
    ...ranking.metrics.map((metric) => ({
      ...metric,
      read: (cell: RankedCell) => scoreOf(metric, cell),
      text: (cell: RankedCell) => scoreText(metric, cell),
    })),
    {
      ...plain("efficiency", "Efficiency", (value) => significant(value, 3)),
      help: "One over squared RMSE times seconds. It compares unbiased renders of unequal time",
      higher_is_better: true,
    },
  ];
  return all.filter(({ read }) => ranking.cells.some((cell) => read(cell) !== undefined));
}

export function MetricSwitcher({ label }: { label: string }) {
  return (
    <Switcher
      label={label}
      options={measures().map(({ key, label }) => [key, label])}
      value={chosenMetric().key}
      sets={(by) => ({ by, sort: null, order: null })}
    />
  );
}

export function RankingView() {
  const { reference, cells, conditions, compared_as } = ranking;
  const title = `${count(cells.length, "picture")} against ${reference.name}`;
  const metric = chosenMetric();
  const Conditions = compared_as ? Caption : Notice;
  useTitle(title);
  return (
    <div class="stacked ranking">
      <div class="heading">
        <h1>{title}</h1>
        <MetricSwitcher label="Rank by" />
      </div>
      <Conditions>
        {outline.run.width} × {outline.run.height} pixels. {conditions} {metric.label}:{" "}
        {metric.help}.
      </Conditions>
      <Figures metric={metric} />
      <Crops metric={metric} />
      <Card title="How this was made">
        <Command command={outline.run.command} />
        <Caption>aalab {outline.run.version}. Counts and times are as they were given.</Caption>
      </Card>
    </div>
  );
}

function Figures({ metric }: { metric: ShownMetric }) {
  const all = columns();
  const order = all.find(({ key }) => key === address.get("sort"));
  const isDescending = address.get("order") === "down";
  const compare = isDescending ? descending : ascending;
  const hasNone = (cell: RankedCell) => Number(order?.read(cell) === undefined);
  const rows = placed(metric).toSorted(
    ({ cell: a }, { cell: b }) =>
      hasNone(a) - hasNone(b) || compare(order?.read(a), order?.read(b)) || 0,
  );
  const heading = (column: Column) => {
    const direction = column === order ? (isDescending ? "descending" : "ascending") : undefined;
    const turnsDown = column === order ? !isDescending : column.higher_is_better;
    return (
      <th key={column.key} class="number" aria-sort={direction}>
        <button
          type="button"
          class="plain"
          title={column.help}
          data-sort={direction}
          onClick={() => set({ sort: column.key, order: turnsDown ? "down" : null })}
        >
          {column.label}
        </button>
      </th>
    );
  };
  return (
    <section class="card cell-table" aria-label="Ranking">
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th>Picture</th>
              {!ranking.compared_as && <th>Compared as</th>}
              {all.map(heading)}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ cell, place }) => (
              <tr key={cell.name}>
                <th scope="row">
                  <div class="placed-name">
                    <span class="muted">{place}</span>
                    <Link to={toPicture(cell, ranking.focus)} title={cell.file}>
                      {cell.name}
                    </Link>
                  </div>
                </th>
                {!ranking.compared_as && <td>{KINDS[cell.compared_as]}</td>}
                {all.map(({ key, text }) => (
                  <td key={key} class={key === metric.key ? "number ranks" : "number"}>
                    {text(cell)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function Crops({ metric }: { metric: ShownMetric }) {
  const [camera, onSize] = useCropCamera(ranking.focus, ["cx", "cy", "zoom"]);
  return (
    <section class="card" aria-label="Pictures">
      <div class="heading">
        <div>
          <h2>The same crop of each</h2>
          <Caption>
            It starts where their errors differ most. Drag one to move all, or press it to compare.
          </Caption>
        </div>
        <div class="toolbar">
          <ZoomControls camera={camera} />
          <ExposureControl />
        </div>
      </div>
      <div class="gallery">
        <figure>
          <Thumbnail path={ranking.reference.image} camera={camera} />
          <figcaption class="muted">Press to move the crop</figcaption>
        </figure>
        <figure>
          <ExposedCrop
            label="Reference"
            look={camera}
            files={ranking.reference}
            onSize={onSize}
            takesTouch
          />
          <figcaption>
            <b>Reference</b>
          </figcaption>
        </figure>
        {placed(metric).map(({ cell, place }) => (
          <Link
            key={cell.name}
            class="tile"
            draggable={false}
            to={toPicture(cell, camera.centre, camera.zoom)}
          >
            <ExposedCrop label={cell.name} look={camera} files={cell} />
            <span class="muted">{place}</span> {cell.name}{" "}
            <span class="muted unbroken">{scoreText(metric, cell)}</span>
          </Link>
        ))}
      </div>
    </section>
  );
}
