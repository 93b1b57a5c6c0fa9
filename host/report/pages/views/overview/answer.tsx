// One question, its answer, and the pictures that show it.
import { boardReference, REFERENCES, standings, toBoard, toEntry } from "../../model/boards";
import { sceneNamed } from "../../model/choice";
import { pluginsOf } from "../../model/sources";
import { Prose } from "../../parts/blocks";
import { Link } from "../../parts/controls";
import type { Look } from "../../pictures/region";
import { Viewport } from "../../pictures/viewport";
import type { Changes } from "../../state/address";
import { outline } from "../../state/files";
import type { Board, Measure } from "../../types";

interface Props {
  board: Board;
  measure: Measure;
}

export function Answer({ board, measure }: Props) {
  const winners = standings(board, measure).filter(({ rank }) => rank === 1);
  const leader = winners[0]?.entry;
  const isShown = leader?.scenes.every(({ image }) => image);
  return (
    <section class="card answer" aria-label={board.title}>
      <div>
        <h2>{board.question}</h2>
        {leader && (
          <p class="winner">
            <Link
              to={
                board.kind
                  ? { view: board.kind, [board.kind]: leader.name }
                  : isShown
                    ? toEntry(board, leader)
                    : toBoard(board)
              }
            >
              {leader.name}
            </Link>
            {winners.length > 1 && (
              <span class="muted">
                {" "}
                or {winners.length === 2 ? winners[1].entry.name : `${winners.length - 1} others`}
              </span>
            )}
          </p>
        )}
        <p class="sentence">{board.answers[measure] ?? "Nothing is ranked."}</p>
        {board.sweeps.map(({ answers }) => (
          <p key={answers[measure]} class="sentence">
            {answers[measure]}
          </p>
        ))}
        <p class="caption">
          {board.kind &&
            pluginsOf(leader).map(({ name, summary }) => (
              <span key={name} class="summary">
                {winners.length > 1 && `${name}: `}
                <Prose text={summary.replace(/\.?$/, ". ")} />
              </span>
            ))}
          <Link class="unbroken" to={toBoard(board)} aria-label={`See the board: ${board.title}`}>
            See all {board.entries.length + board.over_budget.length + board.unranked.length} →
          </Link>
        </p>
      </div>
      <Showcase board={board} measure={measure} />
    </section>
  );
}

/** The same crop of the reference, of the leader, and of those that fail in the plainest ways. */
function Showcase({ board, measure }: Props) {
  const { showcase } = board;
  const scene = sceneNamed(board.scenes[showcase?.scene ?? -1]);
  if (!showcase || !scene) return null;
  const look: Look = {
    size: [outline.run.width, outline.run.height],
    centre: board.focuses[showcase.scene],
    zoom: Math.round(3 * devicePixelRatio),
  };
  const panel = (role: string, name: string, image: string | undefined, to: Changes) => (
    <Link key={role} to={{ ...to, scale: look.zoom }} title={`${role}: ${name}`}>
      <Viewport label={`${role}: ${name}`} look={look} image={image} />
      <b>{role}</b>
      <span>{name}</span>
    </Link>
  );
  const shown = (showcase.panels[measure] ?? []).flatMap(({ role, name }) =>
    board.entries
      .filter((entry) => entry.name === name)
      .map((entry) => ({ role, entry, to: toEntry(board, entry) })),
  );
  if (shown.length === 0) return null;
  return (
    <div class="showcase">
      {panel(REFERENCES[board.reference], scene.name, boardReference(scene, board), shown[0].to)}
      {shown.map(({ role, entry, to }) =>
        panel(role, entry.name, entry.scenes[showcase.scene].image, to),
      )}
    </div>
  );
}
