// What each method pays: in blur against aliasing and noise, and in error against time.
import { extent, sort } from "d3-array";
import type { VNode } from "preact";

import { linearAxis, logAxis } from "../../charts/axes";
import { Figure } from "../../charts/figure";
import { type Dot, scatterChart } from "../../charts/scatter";
import type { Pair } from "../../lists";
import {
  chosenMeasure,
  conditionsOnOne,
  hasSplit,
  IN_MOTION,
  MEASURES,
  PARTS,
  partLabel,
  standings,
  toEntry,
} from "../../model/boards";
import { KINDS, toCell } from "../../model/cells";
import { isMotion } from "../../model/motion";
import { Menu, type Option } from "../../parts/controls";
import { address } from "../../state/address";
import { data } from "../../state/data";
import { outline } from "../../state/files";
import { count, duration, figure, rays } from "../../text";
import type { Board, Measure } from "../../types";

/** Which of a board's scenes a figure is over, in words. */
export function scenesText({ scenes }: Board, scene?: number): string {
  return scene === undefined && scenes.length > 1
    ? count(scenes.length, "scene")
    : scenes[scene ?? 0];
}

interface TradeOffProps {
  board: Board;
  /** An index into the board's scenes. Without one, all of them. */
  scene?: number;
  height: number;
  controls?: VNode | false;
  /** Leaves out all entries but these, and gives each another name. */
  only?: { title: string; labels: Map<string, string> };
}

export function TradeOffPlot({ board, scene, height, controls, only }: TradeOffProps) {
  const steady = partLabel(board, PARTS[0]);
  const unsteady = isMotion(board) ? "Flicker" : "Aliasing and noise";
  const dots = standings(board, chosenMeasure([board]), scene).flatMap(
    ({ entry, figures, rank }): Dot[] => {
      const name = only ? only.labels.get(entry.name) : entry.name;
      if (!hasSplit(figures) || name === undefined) return [];
      const parts = (isMotion(board) ? [PARTS[0], ...IN_MOTION] : PARTS).map(
        (part) => `${partLabel(board, part).toLowerCase()} ${figure(figures[part.field] ?? 0)}`,
      );
      return [
        {
          name: rank ? name : `${name} (${rays(figures.rays_per_pixel)})`,
          point: [figures.blur, figures.flicker ?? Math.hypot(figures.aliasing, figures.noise)],
          detail: parts.join(", "),
          opens: toEntry(board, entry, scene),
          isApart: rank === 0,
        },
      ];
    },
  );
  if (dots.length < 2) return null;
  // Filters and kernels are measured alike at every count.
  const hasCount = board.kind !== "filter" && board.kind !== "kernel";
  const axis = (label: string, index: 0 | 1) => {
    const [least = 0, most = 1] = extent(dots, (dot) => dot.point[index]);
    const span = Math.max(most - least, 0.1 * most);
    return linearAxis(`${label} (RMS, 0 to 1)`, Math.max(0, least - 0.3 * span), most + 0.1 * span);
  };
  const [x, y] = [axis(steady, 0), axis(unsteady, 1)];
  return (
    <Figure
      title={`${steady} against ${unsteady.toLowerCase()}${only ? `: ${only.title}` : ""}`}
      about={[board.title, scenesText(board, scene), ...(hasCount ? [`${board.spp} spp`] : [])]}
      note="Down and left is better. Nothing beats those on the line on both counts."
      method={
        scene === undefined
          ? `${board.conditions} Scenes: ${board.scenes.join(", ")}.`
          : conditionsOnOne(board)
      }
      controls={controls}
      draw={scatterChart(dots, x, y, height)}
    />
  );
}

export function TimePlot({ measure, height }: { measure: Measure; height: number }) {
  const { pareto, boards } = data.rankings().get();
  const board = boards.find(({ cost }) => cost === "time");
  if (!board || pareto.length === 0) return null;
  const plugins = KINDS.flatMap((kind) =>
    outline.names[kind]
      .filter((name) => pareto.some((point) => point[kind] === name))
      .map((name) => [`${kind}:${name}`, name, kind] as Option),
  );
  const marked = address.choice("mark", ["", ...plugins.map(([id]) => id)]);
  const quantity = measure === "ssim" ? "1 − SSIM" : MEASURES[measure].label;
  const scene = board.scenes[board.showcase?.scene ?? 0];
  const dots = pareto.map((point): Dot => {
    const value = point.values[measure] ?? Number.NaN;
    return {
      name: point.name + (outline.counts.length > 1 ? `, ${point.spp} spp` : ""),
      point: [1e3 * point.render_s, measure === "ssim" ? 1 - value : value],
      detail: `${MEASURES[measure].label} ${figure(value)} in ${duration(point.render_s)}`,
      opens: toCell({ ...point, scene }),
      isMarked: KINDS.some((kind) => `${kind}:${point[kind]}` === marked),
    };
  });
  const along = (index: keyof Pair & number) => dots.map((dot) => dot.point[index]);
  const x = logAxis("CPU time for one image (ms)", along(0));
  // The names of the front stand in the empty space to its left.
  const roomy = logAxis(
    x.label,
    [x.domain[0] / (x.domain[1] / x.domain[0]) ** 0.45, ...along(0)],
    1.08,
  );
  return (
    <Figure
      title={`${quantity} against time`}
      about={[
        "Pairs",
        scenesText(board),
        `${outline.counts.join(", ")} spp`,
        ...plugins.filter(([id]) => id === marked).map(([, name]) => `${name} in orange`),
      ]}
      note="Each dot is a sampler with a filter, as run. Nothing beats those on the line on both counts."
      method={`Against the ${board.reference === "ideal" ? "ideal picture" : "ground truth"}, on ${outline.run.machines[0]?.description}. Scenes: ${board.scenes.join(", ")}.`}
      controls={
        <Menu
          label="Mark"
          options={[["", "none"], ...plugins]}
          value={marked}
          sets={(mark) => ({ mark: mark || null })}
        />
      }
      draw={scatterChart(
        sort(dots, (dot) => dot.point[1]),
        roomy,
        logAxis(quantity, along(1), 1.2),
        height,
      )}
    />
  );
}
