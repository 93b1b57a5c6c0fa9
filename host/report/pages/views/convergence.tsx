// Sweeps: how error falls with samples, and what it is made of.
import { groups, mean, sort } from "d3-array";

import { countAxis, logAxis } from "../charts/axes";
import { type Bar, barChart } from "../charts/bars";
import { COLOURS, Figure, GREY } from "../charts/figure";
import { coordinates, DASHED, lineChart, type Series } from "../charts/lines";
import { distinct, evenlySpread } from "../lists";
import {
  boardKey,
  boardsAt,
  chosenSpp,
  conditionsOnOne,
  hasSplit,
  PARTS,
  partLabel,
  standings,
} from "../model/boards";
import {
  finished,
  methodName,
  sampleCounts,
  timesAreComparable,
  unusualRays,
} from "../model/cells";
import { chosenCell, chosenScene, sceneKeys } from "../model/choice";
import { Notice, useTitle } from "../parts/blocks";
import { CountSwitcher, SceneMenu } from "../parts/choosers";
import { chosenOf, Menu, named, Switcher } from "../parts/controls";
import { address, set } from "../state/address";
import { outline } from "../state/files";
import { useKeys } from "../state/keys";
import { count, rays } from "../text";
import type { Accuracy, Board, FinishedCell, Scene } from "../types";

const SUBJECTS = [
  ["sampler", "Samplers"],
  ["filter", "Filters"],
] as const;
const COSTS = [
  ["rays", "Rays"],
  ["time", "Time"],
] as const;
const DASHES = [undefined, DASHED, "1.5 3"];
const Z_95 = 1.96;

type Point = Accuracy & { name: string; cell: FinishedCell };

/** A line keeps its slot, and so its colour, whatever else is switched on or off. */
function toggled(slots: string[], name: string): string[] {
  if (slots.includes(name)) return slots.map((each) => (each === name ? "" : each));
  return slots.includes("") ? slots.with(slots.indexOf(""), name) : [...slots, name];
}

export function ConvergenceView() {
  const { scene, cells } = chosenScene();
  useTitle(`Convergence on ${scene.name}`);
  useKeys(sceneKeys(scene));
  const subjects = SUBJECTS.slice(0, scene.textured ? 2 : 1);
  const costs = COSTS.slice(0, timesAreComparable(cells) ? 2 : 1);
  const [subject, cost] = [chosenOf("lines", subjects), chosenOf("cost", costs)];
  const partnerKind = subject === "sampler" ? "filter" : "sampler";
  const partner =
    address.get(partnerKind) ?? (chosenCell(scene, cells) ?? cells.at(0))?.[partnerKind] ?? "";
  const isMinified = subject === "filter" && finished(cells).some((cell) => cell.minified);
  const pixels = isMinified
    ? `the ${Math.round(100 * scene.minified_share)}% of pixels with a minified texture`
    : "all pixels";

  const points = finished(cells).flatMap((cell): Point[] => {
    const accuracy = isMinified ? cell.minified : cell.accuracy;
    const name = methodName({ ...cell, [partnerKind]: undefined });
    return accuracy && cell[partnerKind] === partner ? [{ cell, name, ...accuracy }] : [];
  });
  const lines = sort(
    groups(points, ({ name }) => name),
    ([, own]) => mean(own, ({ rmse }) => Math.log(rmse)),
  );
  const names = lines.map(([name]) => name);
  const slots = address.list(`${subject}s`) ?? evenlySpread(names, COLOURS.length);
  const series = lines.map(([name, unsorted]): Series => {
    const own = sort(unsorted, ({ cell }) => cell.spp);
    const slot = slots.indexOf(name);
    return {
      label: name,
      colour: COLOURS[slot % COLOURS.length],
      dash: slot < 0 ? undefined : DASHES[Math.floor(slot / COLOURS.length) % DASHES.length],
      points: own.map(({ cell, rmse }) => [
        cost === "rays" ? cell.rays_per_pixel : 1e3 * cell.render_s,
        rmse,
      ]),
      band: own.map(({ rmse, mse_standard_error }) => {
        const margin = Z_95 * mse_standard_error + scene.truth_noise ** 2;
        return [Math.sqrt(Math.max(0, rmse ** 2 - margin)), Math.sqrt(rmse ** 2 + margin)];
      }),
    };
  });
  const counts = sampleCounts(cells);
  const spp = chosenSpp();
  const about = [
    subject === "sampler" ? "Samplers" : "Filters",
    ...(scene.textured ? [`with ${partner}`] : []),
  ];
  const spent = coordinates(series, 0);
  const x =
    cost === "rays"
      ? countAxis("Rays per pixel", spent)
      : logAxis("CPU time for one image (ms)", spent);
  return (
    <>
      <div class="toolbar">
        <h1>Convergence</h1>
        <SceneMenu scene={scene} />
        <Switcher label="Of" options={subjects} value={subject} sets="lines" />
        {scene.textured && (
          <Menu
            label={`With ${partnerKind}`}
            options={named(distinct(cells, (cell) => cell[partnerKind]))}
            value={partner}
            sets={partnerKind}
          />
        )}
        <Switcher label="Against" options={costs} value={cost} sets="cost" />
        <CountSwitcher label="Split at spp" />
      </div>
      {points.length === 0 ? (
        <Notice>No cell finished with {partner}.</Notice>
      ) : (
        <>
          <fieldset class="chips" aria-label="Lines in colour">
            {series.map(({ label, colour }) => (
              <button
                key={label}
                type="button"
                class="chip"
                aria-pressed={Boolean(colour)}
                style={{ "--colour": colour }}
                onClick={() => set({ [`${subject}s`]: toggled(slots, label).join("\n") })}
              >
                {label}
              </button>
            ))}
          </fieldset>
          <div class="cards">
            <Figure
              title={`Convergence on ${scene.name}`}
              about={[...about, `${counts.join(", ")} spp`, `by ${cost}`]}
              note={`Against ground truth, on ${pixels}. Bands are 95% intervals from ${count(outline.run.seeds, "seed")}, widened by the truth's noise.${counts.length > 1 ? "" : " Run with `--spp 1,4,16,64` for curves."}`}
              draw={lineChart(series, x, logAxis("RMSE (0 to 1)", coordinates(series, 1)), {
                height: 440,
              })}
            />
            <div class="stacked">
              {boardsAt(spp)
                .filter((board) => board.kind === subject && board.scenes.includes(scene.name))
                .map((board) => (
                  <BoardSplit key={boardKey(board)} board={board} scene={scene} />
                ))}
              <SeedSplit
                scene={scene}
                points={points.filter(({ cell }) => cell.spp === spp)}
                about={[...about, `${spp} spp`]}
                pixels={pixels}
              />
            </div>
          </div>
        </>
      )}
    </>
  );
}

function BoardSplit({ board, scene }: { board: Board; scene: Scene }) {
  const bars = standings(board, "rmse", board.scenes.indexOf(scene.name)).flatMap(
    ({ entry, figures }): Bar[] =>
      hasSplit(figures)
        ? [
            {
              name: entry.name,
              values: PARTS.map(({ field }) => figures[field] ** 2),
              note: rays(figures.rays_per_pixel),
            },
          ]
        : [],
  );
  if (bars.length === 0) return null;
  const parts = PARTS.map((part) => ({ ...part, label: partLabel(board, part) }));
  return (
    <Figure
      title={`${parts[0].label}, aliasing and noise on ${scene.name}`}
      about={[board.title, `${board.spp} spp`]}
      note={`${board.title}: ${conditionsOnOne(board)}`}
      draw={barChart(bars, parts, "Mean squared error")}
    />
  );
}

/** Seeds alone cannot part blur from aliasing, but they part both from noise for any cell. */
function SeedSplit({
  scene,
  points,
  about,
  pixels,
}: {
  scene: Scene;
  points: Point[];
  about: string[];
  pixels: string;
}) {
  const split = points.filter((point) => point.variance !== undefined);
  if (split.length === 0) return null;
  const isUnusual = unusualRays(split.map(({ cell }) => cell));
  const isApart = ({ cell }: Point) => isUnusual(cell.rays_per_pixel);
  const bars = sort(split, isApart, (point) => point.rmse).map(
    ({ name, cell, bias_squared = 0, variance = 0 }) => ({
      name,
      // What seeds leave in place includes the truth's own noise, which is no fault of the method.
      values: [Math.max(0, bias_squared - scene.truth_noise ** 2), variance],
      note: rays(cell.rays_per_pixel),
    }),
  );
  return (
    <Figure
      title={`What more seeds would remove on ${scene.name}`}
      about={about}
      note={`Against ground truth, on ${pixels}. Averaging seeds removes only the noise.${split.some(isApart) ? " Those that traced an unusual number of rays come last." : ""}`}
      draw={barChart(
        bars,
        [{ label: "The same for every seed", colour: GREY }, PARTS[2]],
        "Mean squared error",
      )}
    />
  );
}
