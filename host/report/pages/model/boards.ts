// What the views know about boards. The ranks themselves come from the program.
import { pairs, range, sort } from "d3-array";

import { COLOURS } from "../charts/figure";
import { address, type Changes } from "../state/address";
import { data } from "../state/data";
import { outline } from "../state/files";
import { figure } from "../text";
import type { Board, Entry, Figures, Measure, Place, Scene } from "../types";
import { toCell } from "./cells";
import { isMotion, toClip } from "./motion";

export const MEASURES: Record<Measure, { label: string; field: keyof Figures; help: string }> = {
  visible: {
    label: "Visible error",
    field: "visible_error",
    help: "The error as the eye weighs it, so that moire costs more than fine grain, and a faint error next to nothing. It is on another scale than the RMS errors: in a still, 0.002 shows. Lower is better.",
  },
  rmse: {
    label: "RMSE",
    field: "error",
    help: "The root mean squared error, from 0 to 1. Lower is better.",
  },
  ssim: {
    label: "SSIM",
    field: "ssim",
    help: "Structural similarity, where 1 is identical. Higher is better.",
  },
  flip: {
    label: "FLIP",
    field: "flip",
    help: "The difference seen on flipping between two pictures. Lower is better.",
  },
};

/** The parts of an error, whose squares add up to its square. */
export const PARTS = [
  {
    field: "blur",
    label: "Blur",
    colour: COLOURS[5],
    help: "Detail that is lost or misshapen, wherever the pixels fall.",
  },
  {
    field: "aliasing",
    label: "Aliasing",
    colour: COLOURS[1],
    help: "Jagged edges and moire, which crawl when the camera moves.",
  },
  {
    field: "noise",
    label: "Noise",
    colour: COLOURS[3],
    help: "Grain, which changes with the random seed.",
  },
] as const;

/** What only a sequence has. */
export const IN_MOTION = [
  {
    field: "flicker",
    label: "Flicker",
    colour: COLOURS[4],
    help: "Change from frame to frame that the reference does not have, as the eye weighs it.",
  },
  {
    field: "ghosting",
    label: "Ghosting",
    colour: COLOURS[2],
    help: "What a temporal method still shows of earlier frames, as the eye weighs it.",
  },
] as const;

export type Part = (typeof PARTS)[number];

/** Against a converged truth nothing is blurred: what stays put is a bias, as from clamping. */
export function partLabel(board: Board, part: Part | (typeof IN_MOTION)[number]): string {
  return part.field === "blur" && board.reference === "truth" ? "Bias" : part.label;
}

export function hasSplit(figures: Figures): figures is Figures & Record<Part["field"], number> {
  return figures.blur !== undefined;
}

export const REFERENCES = { ideal: "Ideal picture", truth: "Ground truth" };

export function referenceImage(scene: Scene, reference: Board["reference"]): string {
  return (scene[reference] ?? scene.truth).image;
}

/** What a board's pictures of a scene are held against. A sequence's picture is its middle frame. */
export function boardReference(scene: Scene, board: Board): string {
  const frame = isMotion(board) ? outline.middle_frames?.[scene.name] : undefined;
  return frame ?? referenceImage(scene, board.reference);
}

/** Tells apart the boards of one count. */
export function boardKey({ id, cost }: Board): string {
  return cost === "time" ? `${id}-time` : id;
}

/** How it was measured, for a figure of one of its scenes. */
export function conditionsOnOne({ conditions }: Board): string {
  return conditions.replace(/, on \d+ scenes?\.$/, ".");
}

export function chosenSpp(): number {
  return address.number("spp", data.rankings().get().headline_spp ?? outline.counts[0]);
}

export function boardsAt(spp: number): Board[] {
  return data
    .rankings()
    .get()
    .boards.filter((board) => board.spp === spp);
}

export function measuresOf(boards: Board[]): Measure[] {
  const all = Object.keys(MEASURES) as Measure[];
  return all.filter((measure) => boards.some((board) => board.answers[measure]));
}

export function chosenMeasure(boards: Board[]): Measure {
  const offered = measuresOf(boards);
  const usual = offered.find((each) => each === outline.run.rank_by) ?? offered[0] ?? "rmse";
  return address.choice("by", offered, usual);
}

/** Lower is better, and ratios of it mean something. */
export function lossOf(measure: Measure, figures: Figures): number {
  const value = figures[MEASURES[measure].field] ?? Number.NaN;
  return measure === "ssim" ? 1 - value : value;
}

/** An entry with its figures over all of a board's scenes, or on one. */
export interface Standing {
  entry: Entry;
  figures: Figures;
  /** Such as `3`, `=3` in a tie, or `–` over budget. */
  place: string;
  rank: number;
  /** Its figure by the measure. */
  text: string;
}

/** With as many digits as it takes for entries of different ranks to read differently. */
function formatFor(
  measure: Measure,
  places: Pick<Place, "value" | "rank">[],
): (value: number) => string {
  const formats = range(3, 8).map(
    (digits) => (value: number) =>
      measure === "ssim" ? value.toFixed(digits + 1) : figure(value, digits),
  );
  const parts = (format: (value: number) => string) =>
    pairs(places).every(([a, b]) => a.rank === b.rank || format(a.value) !== format(b.value));
  return formats.find(parts) ?? formats[0];
}

/**
 * Best first, and those over budget last. Ties are tested only over all scenes; on one scene,
 * entries share a place if their figures read the same.
 */
export function standings(board: Board, measure: Measure, scene?: number): Standing[] {
  const figuresOf = (entry: Entry) => (scene === undefined ? entry : entry.scenes[scene]);
  const inOrder = (entries: Entry[]) => sort(entries, (entry) => lossOf(measure, figuresOf(entry)));
  const ranked = inOrder(board.entries);
  const tested = scene === undefined ? ranked.flatMap((entry) => entry.places[measure] ?? []) : [];
  const format = formatFor(measure, tested);
  const textOf = (entry: Entry) => format(figuresOf(entry)[MEASURES[measure].field] ?? Number.NaN);
  const texts = ranked.map(textOf);
  const placeOf = (index: number) => {
    const first = texts.indexOf(texts[index]);
    return tested[index] ?? { rank: first + 1, tied: first !== texts.lastIndexOf(texts[index]) };
  };
  const standing = (entry: Entry, { rank, tied }: Pick<Place, "rank" | "tied">) => ({
    entry,
    figures: figuresOf(entry),
    rank,
    place: rank ? `${tied ? "=" : ""}${rank}` : "–",
    text: `${entry.interpolated ? "~" : ""}${textOf(entry)}`,
  });
  return [
    ...ranked.map((entry, index) => standing(entry, placeOf(index))),
    ...inOrder(board.over_budget).map((entry) => standing(entry, { rank: 0, tied: false })),
  ];
}

/** The id by which Compare knows a picture that was rendered for a board. */
export function entryId(board: Board, entry: Entry): string {
  return `${board.id}: ${entry.name}`;
}

/** Opens Compare on an entry's picture of one of the board's scenes. */
export function toEntry(board: Board, entry: Entry, scene = board.showcase?.scene ?? 0): Changes {
  if (isMotion(board)) return toClip(board, entry, scene);
  const [x, y] = board.focuses[scene];
  const where = { scene: board.scenes[scene], x, y, b: board.reference };
  if (!isCell(board, entry, scene))
    return { view: "cell", spp: board.spp, a: entryId(board, entry), scale: null, ...where };
  return { ...toCell({ ...entry, ...where, spp: entry.scenes[scene].spp }), ...where };
}

/** A pair's picture is that of a cell, unless its count was lowered to one that the run lacks. */
export function isCell(board: Board, entry: Entry, scene: number): boolean {
  return !board.kind && outline.counts.includes(entry.scenes[scene].spp);
}

export function toBoard(board: Board): Changes {
  return {
    view: "boards",
    board: boardKey(board),
    spp: outline.counts.length > 1 ? board.spp : null,
    on: null,
    cx: null,
    cy: null,
  };
}

/** Kernels are all applied to one shared render, so they have no time of their own. */
export const isTimed = (board: Board): boolean => board.id !== "pixel-kernels";
