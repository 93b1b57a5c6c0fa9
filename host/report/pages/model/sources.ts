// The pictures that Compare can show as A or B, each with all that is known of it.
import { address, type Changes } from "../state/address";
import { data } from "../state/data";
import type {
  Board,
  Cell,
  Check,
  Entry,
  EntryOnScene,
  FloatFile,
  Method,
  Plugin,
  Scene,
} from "../types";
import { boardsAt, chosenSpp, entryId, isCell, REFERENCES } from "./boards";
import { cellName, methodName, sampleCounts } from "./cells";
import { chosenCell } from "./choice";
import { isMotion } from "./motion";

export interface Source {
  id: string;
  label: string;
  /** Its heading in a menu. */
  group?: string;
  /** A cell that failed has none. */
  image?: string;
  /** For a file of `aalab rank` that has more than 8 bits. */
  floats?: FloatFile;
  /** Against the reference. */
  hdrFlipMap?: string;
  /** The plugins that made it. */
  method?: Method;
  command?: string;
  cell?: Cell;
  /** For a picture that was rendered for a board. */
  ranked?: { board: Board; entry: Entry; figures: EntryOnScene };
  /** For the two pictures of a plugin's check, which are not of the scene. */
  checked?: { plugin: Plugin; check: Check; counterpart: string };
}

export function cellId(cell: Cell): string {
  return `${methodName(cell)} @ ${cell.spp}`;
}

function checkIds({ kind }: Plugin, index: number) {
  return { a: `${kind}-check-${index}`, b: `${kind}-expected-${index}` };
}

/** Opens Compare on a check's picture and the expected one. */
export function toCheck(plugin: Plugin, check: Check): Changes {
  const ids = checkIds(plugin, plugin.checks.indexOf(check));
  return { view: "cell", [plugin.kind]: plugin.name, ...ids, scale: null, x: null, y: null };
}

export function pluginsOf(method: Method = {}): Plugin[] {
  return data
    .plugins()
    .get()
    .filter(({ kind, name }) => method[kind] === name);
}

function checkSources(plugin: Plugin): Source[] {
  return plugin.checks.flatMap((check, index) => {
    if (!check.actual || !check.expected) return [];
    const { a, b } = checkIds(plugin, index);
    const group = `Checks of ${plugin.name}`;
    const method = { [plugin.kind]: plugin.name };
    return [
      {
        id: a,
        group,
        label: `${plugin.name} on ${check.name}`,
        image: check.actual.image,
        method,
        checked: { plugin, check, counterpart: b },
      },
      {
        id: b,
        group,
        label: `Expected on ${check.name}`,
        image: check.expected.image,
        checked: { plugin, check, counterpart: a },
      },
    ];
  });
}

function boardSources(board: Board, scene: Scene): Source[] {
  const index = board.scenes.indexOf(scene.name);
  if (index < 0 || isMotion(board)) return [];
  const entries = [...board.entries, ...board.over_budget];
  return entries
    .filter((entry) => !isCell(board, entry, index))
    .map((entry) => {
      const figures = entry.scenes[index];
      const { image, command } = figures;
      const label = `${entry.name} (${board.title.toLowerCase()})`;
      const group = `As ranked: ${board.title}`;
      return {
        id: entryId(board, entry),
        label,
        group,
        image,
        command,
        method: entry,
        ranked: { board, entry, figures },
      };
    });
}

/** All that there is to compare, and the two that the address names. */
export function chosenSources(scene: Scene, cells: Cell[]) {
  const cell = chosenCell(scene, cells);
  const isSweep = sampleCounts(cells).length > 1;
  const references = (["ideal", "truth"] as const).flatMap((id) =>
    scene[id] ? [{ id, label: REFERENCES[id], image: scene[id].image }] : [],
  );
  const ofCell = (each: Cell): Source => ({
    id: cellId(each),
    label: cellName(scene, each) + (isSweep ? `, ${each.spp} spp` : ""),
    group: "Cells",
    image: each.status === "ok" ? each.image : undefined,
    // Without a texture the filter had no part in the picture.
    method: { ...each, filter: scene.textured || each.status !== "ok" ? each.filter : undefined },
    command: each.command,
    cell: each,
  });
  const checked = {
    sampler: address.get("sampler"),
    filter: address.get("filter"),
    kernel: address.get("kernel"),
    post: address.get("post"),
    temporal: address.get("temporal"),
    ...cell,
  };
  const sources: Source[] = [
    ...references,
    ...cells.map(ofCell),
    ...boardsAt(chosenSpp()).flatMap((board) => boardSources(board, scene)),
    ...pluginsOf(checked).flatMap(checkSources),
  ];
  const find = (id: string | undefined) => {
    const wanted = id === undefined || id === "cell" ? cell && cellId(cell) : id;
    const missing = id && id !== "cell" ? id : "That cell";
    return sources.find((source) => source.id === wanted) ?? { id: id ?? "cell", label: missing };
  };
  const firstRanked = cells.length === 0 ? sources.find((source) => source.ranked) : undefined;
  const a: Source = find(address.get("a") ?? firstRanked?.id);
  const wantedB: Source = find(address.get("b") ?? references[0].id);
  // A check's pictures compare only with each other, and every scene has some reference.
  const isUnfit = wantedB.checked || (wantedB.id === "ideal" && !scene.ideal);
  const b: Source = a.checked ? find(a.checked.counterpart) : isUnfit ? references[0] : wantedB;
  return { sources, references, a, b };
}
