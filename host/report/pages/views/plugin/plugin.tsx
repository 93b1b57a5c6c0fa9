// The page of one plugin: what it says of itself, where it stands, and the checks behind its verdict.
import type { ComponentType } from "preact";

import { cycle } from "../../lists";
import {
  boardKey,
  boardsAt,
  chosenMeasure,
  chosenSpp,
  lossOf,
  MEASURES,
  standings,
  toBoard,
  toEntry,
} from "../../model/boards";
import { pluginsOf, toCheck } from "../../model/sources";
import { Badge, Caption, Card, Notice, Prose, Table, useTitle } from "../../parts/blocks";
import { CountSwitcher, MeasureSwitcher } from "../../parts/choosers";
import { Link } from "../../parts/controls";
import { Failures } from "../../parts/failures";
import { WholePicture } from "../../pictures/viewport";
import { address, set } from "../../state/address";
import { outline } from "../../state/files";
import { useKeys } from "../../state/keys";
import type { Board, Plugin, PluginKind } from "../../types";
import { ErrorByFootprint } from "../boards/footprints";
import { KeptMeansCards } from "../boards/kept";

export function PluginView({
  kind,
  Analysis,
}: {
  kind: PluginKind;
  Analysis?: ComponentType<{ name: string }>;
}) {
  const names = outline.names[kind];
  const name = address.choice(kind, names);
  const step = (steps: number) => () => set({ [kind]: cycle(names, name, steps) });
  useTitle(name);
  useKeys({ "[": step(-1), "]": step(1) });
  if (name === undefined) return <Notice>This run has no {kind}.</Notice>;

  const described = (each: string): Plugin | undefined => pluginsOf({ [kind]: each })[0];
  const plugin = described(name);
  const hasFailed = plugin?.verdict === "fail";
  const boards = boardsAt(chosenSpp()).filter(
    (board) =>
      board.kind === kind || (board.id === "motion" && ["post", "temporal"].includes(kind)),
  );
  return (
    <div class="with-list">
      <nav aria-label="Plugins">
        {names.map((each) => (
          <Link key={each} to={{ [kind]: each }} aria-current={each === name ? "page" : undefined}>
            {each} {described(each)?.verdict === "fail" && <Badge word="fail" />}
          </Link>
        ))}
      </nav>
      <div class="stacked">
        {plugin ? <Header plugin={plugin} /> : <h1>{name}</h1>}
        <Failures
          failures={outline.failures.filter(
            ({ subject, cell }) => subject === name && cell?.[kind as "post"] === name,
          )}
          isOpen
        />
        {hasFailed && <Checks plugin={plugin} />}
        {boards.length > 0 && (
          <div class="heading">
            <h2>Where it stands</h2>
            <div class="toolbar">
              <CountSwitcher />
              <MeasureSwitcher boards={boards} />
            </div>
          </div>
        )}
        <div class="cards">
          {boards.map((board) => (
            <RankByScene
              key={boardKey(board)}
              board={board}
              name={board.kind === kind ? name : bestWith(board, kind, name)}
            />
          ))}
        </div>
        {boards.map((board) => (
          <ErrorByFootprint key={boardKey(board)} board={board} name={name} />
        ))}
        {kind === "filter" && <KeptMeansCards name={name} />}
        {plugin?.analysis_failure && (
          <Notice>
            There is no analysis: <Prose text={plugin.analysis_failure} />
          </Notice>
        )}
        {Analysis && <Analysis name={name} />}
        {plugin && !hasFailed && <Checks plugin={plugin} />}
      </div>
    </div>
  );
}

function Header({
  plugin: { name, verdict, summary, weakness, source, parameters },
}: {
  plugin: Plugin;
}) {
  const fact = (term: string, text: string) =>
    text && (
      <>
        <dt>{term}</dt>
        <dd>
          <Prose text={text} />
        </dd>
      </>
    );
  const rows = parameters.map((parameter) => [
    <code key="name">{parameter.name}</code>,
    parameter.value === parameter.default
      ? parameter.value
      : [
          <b key="value">{parameter.value}</b>,
          parameter.default && ` (default ${parameter.default})`,
        ],
    parameter.range,
    <Prose key="summary" text={parameter.summary} />,
  ]);
  return (
    <header class="card plugin-header">
      <div>
        <h1>
          {name} <Badge word={verdict} />
        </h1>
        <p>
          <Prose text={summary} />
        </p>
        <dl class="facts">
          {fact("Weakness", weakness)}
          {fact("Source", source)}
        </dl>
      </div>
      {rows.length > 0 && (
        <Table headings={["Parameter", "Value", "Range", "Meaning"]} rows={rows} />
      )}
    </header>
  );
}

/** The name of the leading method that uses a plugin. */
function bestWith(board: Board, kind: PluginKind, name: string): string {
  const all = standings(board, chosenMeasure([board]));
  return all.find(({ entry }) => entry[kind] === name)?.entry.name ?? name;
}

function RankByScene({ board, name }: { board: Board; name: string }) {
  const measure = chosenMeasure([board]);
  const row = (scene?: number) => {
    const all = standings(board, measure, scene);
    const own = all.find(({ entry }) => entry.name === name);
    if (!own) return [];
    const lag = lossOf(measure, own.figures) / lossOf(measure, all[0].figures) || 1;
    const where =
      scene === undefined ? (
        <Link to={toBoard(board)}>
          <b>All scenes</b>
        </Link>
      ) : (
        <Link to={toEntry(board, own.entry, scene)}>{board.scenes[scene]}</Link>
      );
    const rank = own.rank ? `${own.place} of ${board.entries.length}` : "over budget";
    return [[where, all[0].entry.name, rank, own.text, `${lag.toFixed(2)}×`]];
  };
  const rows = [
    ...row(),
    ...(board.scenes.length > 1 ? board.scenes.flatMap((_, scene) => row(scene)) : []),
  ];
  const reason = board.unranked.find((each) => each.name === name)?.reason;
  if (rows.length === 0 && !reason) return null;
  return (
    <Card title={board.id === "motion" ? `${board.title}, as ${name}` : board.title}>
      <Caption>{board.conditions}</Caption>
      {reason ? (
        <p>
          It has no rank: <Prose text={reason} />.
        </p>
      ) : (
        <Table
          headings={["Scene", "Best", "Rank", MEASURES[measure].label, "Over the best"]}
          rows={rows}
          firstNumber={2}
        />
      )}
    </Card>
  );
}

function Checks({ plugin }: { plugin: Plugin }) {
  const { technique, reasons, checks, verdict } = plugin;
  if (reasons.length + checks.length === 0) return null;
  const unsaid = reasons.filter(
    (reason) => !checks.some(({ detail }) => detail && reason.endsWith(detail)),
  );
  const Reason = verdict === "fail" ? Notice : Caption;
  return (
    <Card title={technique ? `Checks as ${technique}` : "Checks"}>
      {unsaid.map((reason) => (
        <Reason key={reason}>
          <Prose text={reason} />
        </Reason>
      ))}
      <ul class="checks">
        {checks.map((check, index) => (
          <li key={index}>
            <span>
              <Badge word={check.verdict} /> <b>{check.name}</b>
            </span>
            <span>
              <Prose text={check.detail} />
            </span>
            {check.expected && check.actual && (
              <Link to={toCheck(plugin, check)}>Compare with expected</Link>
            )}
            {check.evidence && (
              <figure>
                <WholePicture path={check.evidence} label={`Evidence for ${check.name}`} />
                <Caption>
                  The render with the fault marked; then a crop of the render, of the expected
                  image, and of their difference.
                </Caption>
              </figure>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
