// The same crop of every cell: samplers down and filters across, or a gallery if only one varies.
import { group, groups, least, mean, median, sort } from "d3-array";
import { useState } from "preact/hooks";

import { distinct } from "../../lists";
import {
  cellName,
  finished,
  methodName,
  metricOf,
  metricText,
  toCell,
  unusualRays,
} from "../../model/cells";
import { chosenCell } from "../../model/choice";
import { cellId } from "../../model/sources";
import { Badge } from "../../parts/blocks";
import { Link } from "../../parts/controls";
import type { Camera } from "../../pictures/camera";
import { Viewport } from "../../pictures/viewport";
import { address, set } from "../../state/address";
import { ARROWS } from "../../state/keys";
import { rays } from "../../text";
import type { Board, Cell, FinishedCell, Scene, ShownMetric } from "../../types";
import type { shadingOf } from "./shading";

/** What the grid shows. The crop strip is made from the same. */
export interface Grid extends ReturnType<typeof layOut> {
  scene: Scene;
  spp: number;
  camera: Camera;
  reference: Board["reference"];
  /** With this picture, each cell's error against it is shown in place of its render. */
  against: string | undefined;
  shading: ReturnType<typeof shadingOf>;
}

const rowName = ({ sampler, post }: Cell) => methodName({ sampler, post });

/**
 * With a metric, rows and columns each run from the best mean to the worst. Samplers that traced
 * more rays than the rest come after them, since their lead is bought.
 */
export function layOut(scene: Scene, all: Cell[], metric: ShownMetric | undefined) {
  const badness = (line: Cell[]) => {
    if (!metric) return 0;
    const average = mean(line, (cell) => {
      const value = metricOf(metric, cell);
      return metric.colouring === "linear" || value === undefined ? value : Math.log(value);
    });
    return average === undefined ? Infinity : metric.higher_is_better ? -average : average;
  };
  const isUnusual = unusualRays(all);
  const usual = median(finished(all), (cell) => cell.rays_per_pixel) ?? 0;
  const raysOf = (line: Cell[]) => mean(finished(line), (cell) => cell.rays_per_pixel) ?? usual;
  const isCostly = (line: Cell[]) =>
    Boolean(metric) && isUnusual(raysOf(line)) && raysOf(line) > usual;
  // Without a texture a sampler's cells share one picture, and the soundest stands for them.
  const soundest = (line: Cell[]) =>
    finished(line).find((cell) => cell.verdict !== "fail") ?? finished(line)[0] ?? line[0];
  const cells = scene.textured ? all : groups(all, rowName).map(([, line]) => soundest(line));
  const columns = sort(
    groups(cells, (cell) => cell.filter),
    ([, line]) => badness(line),
  );
  const filters = columns.map(([filter]) => filter);
  const rows = sort(
    groups(cells, rowName),
    ([, line]) => isCostly(line),
    ([, line]) => badness(line),
  ).map(([name, line]) => ({
    name,
    cells: sort(line, (cell) => filters.indexOf(cell.filter)),
    warning: isUnusual(raysOf(line))
      ? `${rays(raysOf(line))}, not ${Math.round(10 * usual) / 10}`
      : undefined,
  }));
  return { rows, filters, isTable: scene.textured && rows.length > 1 && filters.length > 1 };
}

/** The cells that are picked for the crop strip, in the order of the grid. */
export function pickedIn({ scene, rows }: Grid): FinishedCell[] {
  const names = new Set(address.list("pick"));
  return finished(rows.flatMap((row) => row.cells)).filter((cell) =>
    names.has(cellName(scene, cell)),
  );
}

/** It is a single tab stop, and the arrow keys move within it. */
export function CropGrid({ grid }: { grid: Grid }) {
  const { scene, rows, filters, camera, shading } = grid;
  const cells = rows.flatMap((row) => row.cells);
  const [focused, setFocused] = useState<Cell>();
  const stop = cells.find((cell) => cell === focused) ?? chosenCell(scene, cells) ?? cells[0];
  const pinned = cells.map(cellId).find((id) => id === address.get("b"));
  const picked = new Set<Cell>(pickedIn(grid));

  /** Picks the cells, or drops them if all are picked. */
  const toggle = (some: Cell[]) => {
    const usable: Cell[] = finished(some);
    const next = usable.every((cell) => picked.has(cell))
      ? [...picked].filter((cell) => !usable.includes(cell))
      : [...picked, ...usable];
    set({ pick: distinct(next, (cell) => cellName(scene, cell)).join("\n") || null });
  };
  const tile = (cell: Cell) => {
    const name = cellName(scene, cell);
    const text = metricText(shading.metric, cell);
    const title = `${name}: ${cell.status === "ok" ? `${shading.metric.label} ${text}, ${cell.verdict}` : (cell.reason ?? cell.status)}`;
    const pick = (event: Event) => {
      event.preventDefault();
      toggle([cell]);
    };
    const [x, y] = [address.get("x"), address.get("y")];
    return (
      <Link
        class={picked.has(cell) ? "tile picked" : "tile"}
        to={{ ...toCell(cell), x, y, b: pinned ?? grid.reference, scale: camera.zoom }}
        title={title}
        aria-label={title}
        tabIndex={cell === stop ? 0 : -1}
        draggable={false}
        onFocus={() => setFocused(cell)}
        onClick={(event) => event.shiftKey && pick(event)}
        onKeyDown={(event) => (event.key === " " ? pick(event) : walk(event))}
      >
        {cell.status === "ok" ? (
          <>
            <Viewport label={name} look={camera} image={cell.image} against={grid.against} />
            <span class="value" style={shading.style(cell)}>
              {text}
            </span>
            {cell.verdict === "fail" && <Badge word="fail" />}
          </>
        ) : (
          <>
            <span class={`viewport absent ${cell.status}`}>{cell.status}</span>
            <span class="value">{cell.log ? "see log" : "see why"}</span>
          </>
        )}
      </Link>
    );
  };
  const warn = (warning?: string) => warning && <span class="rays">{warning}</span>;
  const heading = (name: string, line: Cell[]) => (
    <button
      type="button"
      class="plain"
      tabIndex={-1}
      title={`Pick ${name} for the crop strip`}
      onClick={() => toggle(line)}
    >
      {name}
    </button>
  );
  if (!grid.isTable) {
    return (
      <div class="card crop-grid gallery">
        {rows.flatMap((row) =>
          row.cells.map((cell) => (
            <figure key={cellName(scene, cell)}>
              {tile(cell)}
              <figcaption>
                {cellName(scene, cell)}
                {warn(row.warning)}
              </figcaption>
            </figure>
          )),
        )}
      </div>
    );
  }
  const byFilter = group(cells, (cell) => cell.filter);
  return (
    <div class="card crop-grid scrolls">
      <table>
        <thead>
          <tr>
            <td />
            {filters.map((filter) => (
              <th key={filter} scope="col">
                {heading(filter, byFilter.get(filter) ?? [])}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.name}>
              <th scope="row">
                {heading(row.name, row.cells)}
                {warn(row.warning)}
              </th>
              {filters.map((filter) => {
                const cell = row.cells.find((each) => each.filter === filter);
                return (
                  <td key={filter}>
                    {cell ? tile(cell) : <span class="viewport absent">not run</span>}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Moves the focus to the next tile in the arrow's direction, however the tiles are laid out. */
function walk(event: KeyboardEvent): void {
  const arrow = ARROWS[event.key];
  if (!arrow || event.altKey) return;
  event.preventDefault();
  const tile = event.currentTarget as HTMLElement;
  const from = tile.getBoundingClientRect();
  const distance = (other: Element) => {
    const to = other.getBoundingClientRect();
    const [x, y] = [to.left - from.left, to.top - from.top];
    const [ahead, aside] = [x * arrow[0] + y * arrow[1], Math.abs(x * arrow[1] + y * arrow[0])];
    return ahead > from.height / 2 && aside < from.height / 2 ? ahead : Number.NaN;
  };
  least(document.querySelectorAll<HTMLElement>(".crop-grid .tile"), distance)?.focus();
}
