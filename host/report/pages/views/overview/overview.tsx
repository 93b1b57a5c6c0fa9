// The first screen: what to use for what, and why.
import { groups, sort } from "d3-array";

import {
  boardKey,
  boardsAt,
  chosenMeasure,
  chosenSpp,
  hasSplit,
  IN_MOTION,
  MEASURES,
  PARTS,
} from "../../model/boards";
import { isMotion } from "../../model/motion";
import { Caption, Notice, Prose, Swatch, useTitle } from "../../parts/blocks";
import { CountSwitcher, GROUP_NAMES, MeasureSwitcher } from "../../parts/choosers";
import { Link, Menu } from "../../parts/controls";
import { Failures } from "../../parts/failures";
import { Thumbnail } from "../../pictures/thumbnail";
import { address } from "../../state/address";
import { embedded, outline } from "../../state/files";
import { count } from "../../text";
import type { Board, Measure } from "../../types";
import { KeptMeansCards } from "../boards/kept";
import { TimePlot, TradeOffPlot } from "../boards/plots";
import { Answer } from "./answer";
import { ShadowMapsCard } from "./shadows";

export function Overview() {
  useTitle("Overview");
  const { failures, failed_cells, names, scenes } = outline;
  // Whoever asks for frames has come for that answer.
  const boards = sort(boardsAt(chosenSpp()), (board) => !isMotion(board));
  const measure = chosenMeasure(boards);
  const split = boards.filter((board) => board.entries.filter(hasSplit).length > 1);
  const plotted = split.find((board) => boardKey(board) === address.get("board")) ?? split[0];
  return (
    <>
      {failures.length > 0 && (
        <section class="failed" aria-label="Failures">
          <h2>
            {count(failures.length, "cause")} of failure
            {failed_cells > 0 && `, and ${count(failed_cells, "failed cell")}`}
          </h2>
          <Failures failures={failures} />
        </section>
      )}
      {outline.draft_notice && (
        <Notice>
          <Prose text={outline.draft_notice} />
        </Notice>
      )}
      <div class="heading">
        <div>
          <h1>What to use</h1>
          <p class="muted status">
            {count(names.sampler.length, "sampler")} and{" "}
            {count(names.filter.length, "texture filter")} on {count(scenes.length, "scene")}.{" "}
            {outline.tally}.
          </p>
        </div>
        <div class="toolbar">
          <CountSwitcher />
          <MeasureSwitcher boards={boards} />
        </div>
      </div>
      {boards.length === 0 ? (
        <>
          <NothingRanked />
          <ShadowMapsCard />
          <KeptMeansCards />
        </>
      ) : (
        <div class="overview">
          <div class="answers">
            <ShadowMapsCard />
            {boards.map((board) => (
              <Answer key={boardKey(board)} board={board} measure={chosenMeasure([board])} />
            ))}
            <KeptMeansCards />
          </div>
          <aside>
            {plotted && (
              <TradeOffPlot
                board={plotted}
                height={330}
                controls={
                  split.length > 1 && (
                    <Menu
                      label="Of"
                      options={split.map((board) => [boardKey(board), board.title])}
                      value={boardKey(plotted)}
                      sets="board"
                    />
                  )
                }
              />
            )}
            <Glossary boards={boards} measure={measure} />
            <TimePlot measure={measure} height={380} />
          </aside>
        </div>
      )}
      <SceneList />
      <About />
    </>
  );
}

export function NothingRanked() {
  const { shard } = outline.run;
  return shard ? (
    <Notice>
      This is shard {shard.index} of {shard.count}, so nothing is ranked until{" "}
      <code>aalab merge</code> joins the shards.
    </Notice>
  ) : (
    <Notice>No method finished every scene of a board, so nothing is ranked.</Notice>
  );
}

function Glossary({ boards, measure }: { boards: Board[]; measure: Measure }) {
  const hasIdeal = boards.some((board) => board.reference === "ideal");
  return (
    <dl class="card glossary">
      {boards.some((board) => board.entries.some(hasSplit)) &&
        [...PARTS, ...(boards.some(isMotion) ? IN_MOTION : [])].map(({ label, colour, help }) => (
          <div key={label}>
            <dt>
              <Swatch colour={colour} />
              {label}
            </dt>
            <dd>{help}</dd>
          </div>
        ))}
      {hasIdeal && (
        <div>
          <dt>Ideal picture</dt>
          <dd>
            All the detail that the pixels can hold, and none that they cannot. It ripples beside
            hard edges. No plugin makes it.
          </dd>
        </div>
      )}
      <div>
        <dt>Ground truth</dt>
        <dd>What endless samples would give under the run's pixel kernel. It can alias too.</dd>
      </div>
      <div>
        <dt>{MEASURES[measure].label}</dt>
        <dd>{MEASURES[measure].help}</dd>
      </div>
    </dl>
  );
}

function SceneList() {
  return (
    <nav class="scene-list" aria-label="Scenes">
      {groups(outline.scenes, (scene) => scene.group).map(([group, scenes]) => (
        <section key={group}>
          <h2>{GROUP_NAMES[group]}</h2>
          <div>
            {scenes.map(({ name, description, ideal, truth }) => (
              <Link key={name} to={{ view: "scene", scene: name }} title={description}>
                <Thumbnail path={(ideal ?? truth).image} />
                {name}
              </Link>
            ))}
          </div>
        </section>
      ))}
    </nav>
  );
}

function About() {
  const { run } = outline;
  const started = new Date(1000 * run.started).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return (
    <footer class="about">
      <div>
        <h2>Settings</h2>
        <Caption>
          {run.width} × {run.height}, {run.spp.join(", ")} spp, {count(run.seeds, "seed")},{" "}
          {run.pixel_kernel} pixel kernel. Footprints by {run.footprints}, scaled by{" "}
          {run.footprint_rule}. Times are CPU time for one image, without preparing textures.
          {run.machines.length > 1 && " They come from different machines, so they are not ranked."}
        </Caption>
      </div>
      <div>
        <h2>Run</h2>
        <Caption>
          <code>{run.command}</code>
          <br />
          aalab {run.version}
          {run.started > 0 && `, ${started}`}
          {run.machines.map(({ description }) => `; ${description}`)}
          {run.ci_url && /^https?:\/\//.test(run.ci_url) && (
            <>
              ;{" "}
              <a href={run.ci_url} rel="noreferrer">
                CI job
              </a>
            </>
          )}
        </Caption>
      </div>
      {embedded && (
        <div>
          <h2>This file</h2>
          <Caption>
            It holds every figure of the run, the pictures that matter most, and a crop of{" "}
            {embedded.crop.join(" × ")} pixels from each of the rest. All are lossless. The report's
            folder has every picture whole.
          </Caption>
        </div>
      )}
    </footer>
  );
}
