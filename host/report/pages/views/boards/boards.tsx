// One board in full: its table, its plots, and every entry's picture.
import { cycle } from "../../lists";
import {
  boardKey,
  boardReference,
  boardsAt,
  chosenMeasure,
  chosenSpp,
  REFERENCES,
  standings,
  toEntry,
} from "../../model/boards";
import { sceneNamed } from "../../model/choice";
import { isMotion } from "../../model/motion";
import { Caption, useTitle } from "../../parts/blocks";
import { CountSwitcher, MeasureSwitcher } from "../../parts/choosers";
import { Link, Menu, named } from "../../parts/controls";
import { useCropCamera, ZoomControls } from "../../pictures/camera";
import { Viewport } from "../../pictures/viewport";
import { address, set } from "../../state/address";
import { useKeys } from "../../state/keys";
import { count } from "../../text";
import type { Board, Measure } from "../../types";
import { NothingRanked } from "../overview/overview";
import { ErrorByFootprint } from "./footprints";
import { FrameTimePlot } from "./frame-time";
import { KeptMeansCards } from "./kept";
import { Leaderboard } from "./leaderboard";
import { TimePlot, TradeOffPlot } from "./plots";
import { SweepCards } from "./sweeps";

/** A board of pairs shows this many entries until it is asked for all. */
const FIRST_ROWS = 24;

export function BoardsView() {
  const boards = boardsAt(chosenSpp());
  const board: Board | undefined =
    boards.find((each) => boardKey(each) === address.get("board")) ?? boards[0];
  const toOther = (other: Board) => ({ board: boardKey(other), on: null, cx: null, cy: null });
  const step = (steps: number) => () => board && set(toOther(cycle(boards, board, steps)));
  useTitle(board?.title ?? "Boards");
  useKeys({ "[": step(-1), "]": step(1) });
  if (!board) return <NothingRanked />;

  const measure = chosenMeasure([board]);
  const on = address.choice("on", ["", ...board.scenes]);
  const scene = on ? board.scenes.indexOf(on) : undefined;
  const all = standings(board, measure, scene);
  const isCut = all.length > FIRST_ROWS + 6 && address.get("rows") !== "all";
  const shown = isCut ? all.slice(0, FIRST_ROWS) : all;
  return (
    <div class="with-list">
      <nav aria-label="Boards">
        {boards.map((each) => (
          <Link
            key={boardKey(each)}
            to={toOther(each)}
            aria-current={each === board ? "page" : undefined}
          >
            {each.title}
          </Link>
        ))}
      </nav>
      <div class="stacked">
        <header>
          <h1>{board.question}</h1>
          <p class="sentence">{board.answers[measure] ?? "Nothing is ranked."}</p>
          {board.at_best_sharpness[measure] && <p>{board.at_best_sharpness[measure]}</p>}
          <Caption>{board.conditions}</Caption>
          <div class="toolbar">
            <MeasureSwitcher boards={[board]} />
            <CountSwitcher />
            {board.scenes.length > 1 && (
              <Menu
                label="On"
                options={[
                  ["", `all ${count(board.scenes.length, "scene")}`],
                  ...named(board.scenes),
                ]}
                value={on}
                sets={(name) => ({ on: name || null, cx: null, cy: null })}
              />
            )}
          </div>
        </header>
        <div class={board.kind ? "board" : "board of-pairs"}>
          <Leaderboard board={board} measure={measure} scene={scene} shown={shown}>
            {isCut && (
              <button type="button" onClick={() => set({ rows: "all" })}>
                Show all {all.length}
              </button>
            )}
          </Leaderboard>
          <div class="stacked">
            <TradeOffPlot board={board} scene={scene} height={390} />
            {isMotion(board) ? (
              <FrameTimePlot board={board} measure={measure} scene={scene} height={390} />
            ) : (
              !board.kind && <TimePlot measure={measure} height={390} />
            )}
          </div>
        </div>
        {board.sweeps.map((sweep) => (
          <SweepCards
            key={`${sweep.id}:${sweep.parameter}`}
            board={board}
            sweep={sweep}
            measure={measure}
            scene={scene}
          />
        ))}
        <ErrorByFootprint board={board} scene={scene} />
        {board.id === "filters" && <KeptMeansCards scene={on || undefined} />}
        {board.scenes.length > 0 && (
          <Gallery
            board={board}
            measure={measure}
            index={scene ?? board.showcase?.scene ?? 0}
            most={shown.length}
          />
        )}
      </div>
    </div>
  );
}

/** The same crop of the reference and of the `most` best entries on one of the board's scenes. */
function Gallery({
  board,
  measure,
  index,
  most,
}: {
  board: Board;
  measure: Measure;
  index: number;
  most: number;
}) {
  const [camera, onSize] = useCropCamera(board.focuses[index], ["cx", "cy", "zoom"]);
  const scene = sceneNamed(board.scenes[index]);
  if (!scene) return null;
  const reference = REFERENCES[board.reference];
  const [x, y] = camera.centre;
  return (
    <section class="card" aria-label="Pictures">
      <div class="heading">
        <div>
          <h2>On {scene.name}</h2>
          <Caption>
            {isMotion(board)
              ? "The middle frame of each sequence, with its place and figure on this scene. Click one to play it."
              : "Each picture as it was ranked, with its place and figure on this scene. Drag one to move all."}
          </Caption>
        </div>
        <ZoomControls camera={camera} />
      </div>
      <div class="gallery">
        <figure>
          <Viewport
            label={reference}
            look={camera}
            image={boardReference(scene, board)}
            onSize={onSize}
            takesTouch
          />
          <figcaption>
            <b>{reference}</b>
          </figcaption>
        </figure>
        {standings(board, measure, index)
          .slice(0, most)
          .map(({ entry, place, text }) => (
            <Link
              key={entry.name}
              class="tile"
              draggable={false}
              to={{ ...toEntry(board, entry, index), x, y, scale: camera.zoom }}
            >
              {entry.scenes[index].image ? (
                <Viewport label={entry.name} look={camera} image={entry.scenes[index].image} />
              ) : (
                <span class="viewport absent">no picture</span>
              )}
              <span class="name">
                <span class="muted">{place}</span> {entry.name} <span class="muted">{text}</span>
              </span>
            </Link>
          ))}
      </div>
    </section>
  );
}
