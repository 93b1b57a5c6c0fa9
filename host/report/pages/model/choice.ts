// Which scene and cell the address names. What it leaves open comes from the leaders.
import { cycle, distinct } from "../lists";
import { type Address, address, set } from "../state/address";
import { data } from "../state/data";
import { outline } from "../state/files";
import type { Keys } from "../state/keys";
import type { Cell, Scene } from "../types";
import { boardKey, boardsAt, chosenMeasure, chosenSpp, standings } from "./boards";
import { KINDS } from "./cells";
import { isMotion } from "./motion";

export function sceneNamed(name: string | undefined): Scene | undefined {
  return outline.scenes.find((scene) => scene.name === name);
}

/** Undefined only in a run with no scene. */
export function sceneIn(given: Address): Scene | undefined {
  return sceneNamed(given.get("scene")) ?? outline.scenes[0];
}

/** The scene in the address, and its cells. */
export function chosenScene() {
  const scene = sceneIn(address);
  const loaded = scene && data.scene(scene).get();
  if (!scene || !loaded) throw new Error("This run has no scene.");
  return { scene, ...loaded };
}

/** The cell that the address names. Undefined if it names one that was not run, as in a shard. */
export function chosenCell<Kind extends Cell>(scene: Scene, cells: Kind[]): Kind | undefined {
  const board = boardsAt(chosenSpp()).findLast(
    (each) => each.cost === "rays" && !isMotion(each) && each.scenes.includes(scene.name),
  );
  const leader = board && standings(board, chosenMeasure([board]))[0]?.entry;
  const usual = { spp: chosenSpp(), sampler: leader?.sampler, filter: leader?.filter, post: "" };
  const names = ["spp", "sampler", "filter", "post"] as const;
  const textOf = (cell: Cell, name: (typeof names)[number]) => String(cell[name] ?? "");
  let candidates = cells.filter((cell) =>
    names.every((name) => textOf(cell, name) === (address.get(name) ?? textOf(cell, name))),
  );
  for (const name of names) {
    const preferred = candidates.filter((cell) => textOf(cell, name) === String(usual[name]));
    if (preferred.length > 0) candidates = preferred;
  }
  return candidates[0];
}

export function sceneKeys(scene: Scene): Keys {
  const step = (steps: number) => () => set({ scene: cycle(outline.scenes, scene, steps).name });
  return { "[": step(-1), "]": step(1) };
}

/** The parts of the address that name something which this run does not have. */
export function unknownNames(views: string[]): { name: string; value: string; known: string[] }[] {
  const scenes = outline.scenes.map((scene) => scene.name);
  const known: Record<string, string[]> = {
    view: views,
    scene: scenes,
    on: scenes,
    spp: outline.counts.map(String),
    board: distinct(data.rankings().value?.boards ?? [], boardKey),
    ...Object.fromEntries(KINDS.map((kind) => [kind, outline.names[kind]])),
  };
  return Object.entries(known).flatMap(([name, known]) => {
    const value = address.get(name);
    // An empty post-process is none.
    const isKnown = value === undefined || known.includes(value) || (name === "post" && !value);
    return isKnown ? [] : [{ name, value, known }];
  });
}
