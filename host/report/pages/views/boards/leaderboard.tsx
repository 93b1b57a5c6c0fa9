// A board's table.
import { max, min } from "d3-array";
import type { ComponentChildren } from "preact";

import { tickText } from "../../charts/axes";
import { distinct } from "../../lists";
import {
  hasSplit,
  IN_MOTION,
  isTimed,
  lossOf,
  MEASURES,
  PARTS,
  partLabel,
  type Standing,
  toEntry,
} from "../../model/boards";
import { isMotion } from "../../model/motion";
import { pluginsOf } from "../../model/sources";
import { Badge, Caption, Prose, Swatch } from "../../parts/blocks";
import { Link } from "../../parts/controls";
import { outline } from "../../state/files";
import { duration, figure } from "../../text";
import type { BestSharpness, Board, Entry, Measure } from "../../types";

/** A scene's mark has its full colour at this many times the least error. */
const FULL_LAG = 8;

interface Props {
  board: Board;
  measure: Measure;
  /** An index into the board's scenes. Without one, all of them. */
  scene?: number;
  shown: Standing[];
  children?: ComponentChildren;
}

export function Leaderboard({ board, measure, scene, shown, children }: Props) {
  const parts = shown.some(({ figures }) => hasSplit(figures)) ? PARTS : [];
  const columns = isMotion(board) ? [IN_MOTION[0], PARTS[0], IN_MOTION[1]] : parts;
  const hasScenes = scene === undefined && board.scenes.length > 1;
  const hasRays = distinct(shown, ({ figures }) => figure(figures.rays_per_pixel)).length > 1;
  const hasTimes = outline.run.machines.length <= 1 && isTimed(board);
  const hasSharpness =
    scene === undefined && shown.some(({ entry }) => entry.best_sharpness?.[measure]);
  const longest = max(shown, ({ figures }) => lossOf(measure, figures)) || 1;
  const least = board.scenes.map(
    (_, index) => min(board.entries, (entry) => lossOf(measure, entry.scenes[index])) ?? 0,
  );
  const toPlugin = (name: string) => board.kind && { view: board.kind, [board.kind]: name };

  const row = ({ entry, figures, place, rank, text }: Standing) => (
    <tr key={entry.name} class={rank === 1 ? "first" : undefined}>
      <td class="number place">{place}</td>
      <th scope="row">
        <Link to={toPlugin(entry.name) ?? toEntry(board, entry, scene)}>{entry.name}</Link>
        {board.cost === "time" && entry.scenes[0].spp !== board.spp && (
          <span class="muted"> at {entry.scenes[0].spp} spp</span>
        )}{" "}
        {rank === 0 && <Badge word="over budget" />} <VerdictBadge entry={entry} />
      </th>
      <td class="number value">{text}</td>
      <td class="bar">
        <span style={{ width: `${(100 * lossOf(measure, figures)) / longest}%` }}>
          {hasSplit(figures) &&
            !isMotion(board) &&
            PARTS.map(({ field, colour }) => (
              <i
                key={field}
                style={{
                  flexGrow: (100 * (figures[field] / figures.error)) ** 2,
                  background: colour,
                }}
              />
            ))}
        </span>
      </td>
      {columns.map(({ field }) => (
        <td key={field} class="number muted">
          {figures[field]?.toFixed(4) ?? "–"}
        </td>
      ))}
      {hasSharpness && <Sharpness best={entry.best_sharpness?.[measure]} />}
      {hasScenes && (
        <td class="by-scene">
          {entry.scenes.map((own, index) => {
            const lag = lossOf(measure, own) / least[index] || 1;
            const strength = Math.max(0, Math.min(1, Math.log(lag) / Math.log(FULL_LAG)));
            const title = `${board.scenes[index]}: ${lag.toFixed(2)}× the least error`;
            return <i key={index} style={{ "--lag": `${100 * strength}%` }} title={title} />;
          })}
        </td>
      )}
      {hasRays && <td class="number muted">{figure(figures.rays_per_pixel)}</td>}
      {hasTimes && <td class="number muted">{duration(figures.render_s)}</td>}
    </tr>
  );
  return (
    <section class="card leaderboard" aria-label="Ranking">
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th class="number place">#</th>
              <th>Name</th>
              <th class="number" title={MEASURES[measure].help}>
                {MEASURES[measure].label}
                <small class="against"> to {board.reference}</small>
              </th>
              <td class="bar" />
              {columns.map((part) => (
                <th key={part.field} class="number" title={part.help}>
                  {!isMotion(board) && <Swatch colour={part.colour} />}
                  {partLabel(board, part)}
                </th>
              ))}
              {hasSharpness && <th class="number">Best sharpness</th>}
              {hasScenes && <th class="by-scene">By scene</th>}
              {hasRays && <th class="number">Rays</th>}
              {hasTimes && <th class="number">Time</th>}
            </tr>
          </thead>
          <tbody>
            {shown.map(row)}
            {board.unranked.map(({ name, reason }) => {
              const to = toPlugin(name);
              return (
                <tr key={name} class="unranked">
                  <td class="number place">–</td>
                  <th scope="row">{to ? <Link to={to}>{name}</Link> : name}</th>
                  <td colSpan={9} class="muted">
                    <Prose text={reason} />
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {children}
      <Caption>
        {scene === undefined
          ? "= marks a tie within the noise of the measurement. "
          : "= marks equal figures. "}
        {shown.some(({ entry }) => entry.interpolated) &&
          "~ marks a figure between those of two counts; its picture is of one of them. "}
        {measure === "ssim" && "A bar's length is 1 − SSIM. "}
        {isMotion(board)
          ? "Visible error counts flicker, blur and ghosting together, so no method wins by blurring or lagging. Rays are a pixel's, and time is a frame's. "
          : parts.length > 0 &&
            "The three parts add up to the RMSE, as squares; a bar's colours are their shares. "}
        {hasSharpness &&
          "Best sharpness gives the rank and the figure when each filter has the mip bias, in brackets, that suits it best. "}
        {hasScenes &&
          `A scene's mark is pale at that scene's least error, and strongest at ${FULL_LAG} times that.`}
      </Caption>
    </section>
  );
}

function Sharpness({ best }: { best?: BestSharpness }) {
  return (
    <td class="number muted unbroken">
      {best && `#${best.rank} ${figure(best.value)} (${tickText(best.mip_bias)})`}
    </td>
  );
}

function VerdictBadge({ entry }: { entry: Entry }) {
  if (entry.failed) return <Badge word="fail" />;
  const isUngraded = pluginsOf(entry).some(
    ({ kind, verdict }) => verdict === "ungraded" && (kind === "sampler" || kind === "filter"),
  );
  return isUngraded ? <Badge word="ungraded" /> : null;
}
