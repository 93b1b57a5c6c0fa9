// The figures under the pictures. Each comes from A or B as shown, and says which.
import { type ComponentChildren, Fragment } from "preact";

import { isTimed, MEASURES, PARTS, partLabel, REFERENCES, toBoard } from "../../model/boards";
import { METRICS, metricOf, metricText, referenceOf } from "../../model/cells";
import { pluginsOf, type Source, toCheck } from "../../model/sources";
import { Badge, Caption, Card, Command, Prose, Table } from "../../parts/blocks";
import { Link } from "../../parts/controls";
import type { Region } from "../../pictures/region";
import { embedded, localUrl } from "../../state/files";
import { duration, figure, memorySize } from "../../text";
import type { FinishedCell, Plugin, Scene } from "../../types";
import { InView } from "./readout";
import type { Values } from "./values";

type Shown = Source & { letter: string };

interface Props {
  scene: Scene;
  a: Source;
  b: Source;
  values: Values;
  region: Region | undefined;
}

export function Details({ scene, a, b, values, region }: Props) {
  const shown: Shown[] = [{ ...a, letter: "A" }, ...(a.id === b.id ? [] : [{ ...b, letter: "B" }])];
  const cells = shown.flatMap(({ letter, cell }) =>
    cell?.status === "ok" ? [{ letter, cell }] : [],
  );
  return (
    <div class="details">
      {a.checked && <CheckCard {...a.checked} />}
      {cells.length > 0 && <Scores scene={scene} cells={cells} />}
      {shown.map((source) => (
        <AsRanked key={source.letter} source={source} />
      ))}
      {cells.length > 0 && <Times cells={cells} />}
      {region && <InView values={values} region={region} />}
      {!a.checked &&
        shown.map((source) => source.method && <Origin key={source.letter} source={source} />)}
    </div>
  );
}

interface Cells {
  cells: { letter: string; cell: FinishedCell }[];
}

function Scores({ scene, cells }: Cells & { scene: Scene }) {
  const metrics = METRICS.filter((metric) =>
    cells.some(({ cell }) => metricOf(metric, cell) !== undefined),
  );
  const against = (reference: "ideal" | "truth") => (
    <Table
      headings={[
        `Against the ${REFERENCES[reference].toLowerCase()}`,
        ...cells.map(({ letter }) => letter),
      ]}
      rows={metrics
        .filter((metric) => referenceOf(metric) === reference)
        .map((metric) => [
          <span key="name" title={metric.help}>
            {metric.label}
          </span>,
          ...cells.map(({ cell }) => metricText(metric, cell)),
        ])}
      firstNumber={1}
    />
  );
  return (
    <Card title="Scores">
      {scene.ideal && against("ideal")}
      {against("truth")}
    </Card>
  );
}

function Times({ cells }: Cells) {
  const row = (name: string, text: (cell: FinishedCell) => ComponentChildren) => [
    name,
    ...cells.map(({ cell }) => text(cell)),
  ];
  const rows = [
    row("Rays per pixel", (cell) => figure(cell.rays_per_pixel)),
    row("One image", (cell) => <b>{duration(cell.render_s)}</b>),
    row("Sampler", (cell) => duration(cell.time.sampler_s)),
    row("Tracing", (cell) => duration(cell.time.tracing_s)),
    row("Filter", (cell) => duration(cell.time.filter_s)),
    ...(cells.some(({ cell }) => cell.post)
      ? [row("Post-process", (cell) => duration(cell.time.post_s))]
      : []),
    row("Prepare, once", (cell) => duration(cell.time.prepare_s)),
    row("Prepared textures", (cell) => (cell.memory_bytes ? memorySize(cell.memory_bytes) : "–")),
  ];
  return (
    <Card title="Cost">
      <Table
        headings={["Times are CPU time", ...cells.map(({ letter }) => letter)]}
        rows={rows}
        firstNumber={1}
      />
    </Card>
  );
}

function AsRanked({ source: { ranked, letter } }: { source: Shown }) {
  if (!ranked) return null;
  const { board, entry, figures } = ranked;
  const named = [
    ...Object.values(MEASURES),
    ...PARTS.map((part) => ({ ...part, label: partLabel(board, part) })),
  ];
  const rows = named.flatMap(({ label, field }) =>
    figures[field] === undefined ? [] : [[label, figures[field].toFixed(4)]],
  );
  return (
    <Card title={`${letter} as ranked`}>
      <Caption>
        Its figures on this scene for <Link to={toBoard(board)}>{board.title}</Link>, on that
        board's pixels and against the {REFERENCES[board.reference].toLowerCase()}.
        {entry.interpolated &&
          ` They may lie between those of two counts; the picture is at ${figures.spp} spp.`}
      </Caption>
      <Table
        rows={[
          ...rows,
          ["Rays per pixel", figure(figures.rays_per_pixel)],
          ...(isTimed(board) ? [["One image", duration(figures.render_s)]] : []),
        ]}
        firstNumber={1}
      />
    </Card>
  );
}

function PluginLink({ plugin: { kind, name, verdict } }: { plugin: Plugin }) {
  return (
    <>
      <Link to={{ view: kind, [kind]: name }}>
        <b>{name}</b>
      </Link>{" "}
      <Badge word={verdict} />
    </>
  );
}

function CheckCard({ plugin, check }: NonNullable<Source["checked"]>) {
  return (
    <Card title={`Check: ${check.name}`}>
      <p>
        <Badge word={check.verdict} /> <Prose text={check.detail} />
      </p>
      <p>
        <span class="muted">Over all its checks:</span> <PluginLink plugin={plugin} />
      </p>
    </Card>
  );
}

/** The plugins behind a picture, and the command that renders it. */
function Origin({ source: { letter, method, command, image, cell } }: { source: Shown }) {
  return (
    <Card title={`How ${letter} was made`}>
      {pluginsOf(method).map((plugin) => {
        const pictured = plugin.checks.filter((check) => check.expected && check.actual);
        const telling = pictured.find((check) => check.verdict === "fail") ?? pictured[0];
        return (
          <Fragment key={plugin.kind}>
            <p>
              <PluginLink plugin={plugin} />{" "}
              {telling && (
                <Link class="unbroken" to={toCheck(plugin, telling)}>
                  Compare with expected
                </Link>
              )}
            </p>
            {plugin.reasons[0] && (
              <Caption>
                <Prose text={plugin.reasons[0]} />
              </Caption>
            )}
          </Fragment>
        );
      })}
      {cell?.status === "ok" && cell.own_weights && (
        <Caption>The sampler's own weights took the place of the pixel kernel.</Caption>
      )}
      {command && <Command command={command} />}
      {image && !embedded && (
        <Caption>
          <a href={localUrl(image)} target="_blank" rel="noopener">
            Open its PNG
          </a>
        </Caption>
      )}
    </Card>
  );
}
