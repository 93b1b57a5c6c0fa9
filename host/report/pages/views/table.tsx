// Every cell of the run in one table, to sort and search.
import { ascending, descending } from "d3-array";
import type { ComponentChildren } from "preact";

import { clamp } from "../lists";
import {
  METRICS,
  metricOf,
  metricText,
  outcomeOf,
  referenceOf,
  timesAreComparable,
  toCell,
} from "../model/cells";
import { saveCsv } from "../model/csv";
import { Badge, Caption, Notice, useTitle } from "../parts/blocks";
import { chosenOf, Link, Switcher } from "../parts/controls";
import { address, set } from "../state/address";
import { data } from "../state/data";
import { outline } from "../state/files";
import type { Cell, ShownMetric } from "../types";

const ROWS_PER_PAGE = 100;
const NAME_KEYS = ["scene", "sampler", "filter", "post"];
const ONLY = [
  ["all", "All"],
  ["failed", "Failed"],
] as const;

interface Column
  extends Pick<ShownMetric, "key" | "label">,
    Partial<Omit<ShownMetric, "key" | "label">> {
  reference?: string;
  read(cell: Cell): string | number | undefined;
  show?(cell: Cell): ComponentChildren;
}

const machineOf = (cell: Cell) => (cell.status === "ok" ? cell.machine : undefined);

const COLUMNS: Column[] = [
  {
    key: "scene",
    label: "Scene",
    read: (cell) => cell.scene,
    show: (cell) => <Link to={toCell(cell)}>{cell.scene}</Link>,
  },
  { key: "sampler", label: "Sampler", read: (cell) => cell.sampler },
  { key: "filter", label: "Filter", read: (cell) => cell.filter },
  { key: "post", label: "Post-process", read: (cell) => cell.post },
  { key: "spp", label: "spp", unit: "count", read: (cell) => cell.spp },
  {
    key: "verdict",
    label: "Verdict",
    read: outcomeOf,
    show: (cell) => <Badge word={outcomeOf(cell)} />,
  },
  ...METRICS.map((metric) => ({
    ...metric,
    reference: referenceOf(metric),
    read: (cell: Cell) => metricOf(metric, cell),
    show: (cell: Cell) => metricText(metric, cell),
  })),
  {
    key: "machine",
    label: "Machine",
    read: (cell) => (outline.run.machines.length > 1 ? machineOf(cell) : undefined),
  },
];

function namesOf(cell: Cell): string[] {
  return [cell.scene, cell.sampler, cell.filter, cell.post ?? "", cell.status, cell.verdict].map(
    (name) => name.toLowerCase(),
  );
}

/** A word that is a whole name finds that name alone, so `sobol` does not find `zsobol`. */
function found(cells: Cell[], query: string): Cell[] {
  const words = query
    .toLowerCase()
    .split(/[\s+]+/)
    .filter(Boolean);
  if (words.length === 0) return cells;
  const names = cells.map(namesOf);
  const known = new Set(names.flat());
  const has = (own: string[], word: string) =>
    known.has(word) ? own.includes(word) : own.some((name) => name.includes(word));
  return cells.filter((_, index) => words.every((word) => has(names[index], word)));
}

function sorted(cells: Cell[], { read, unit }: Column, isDescending: boolean): Cell[] {
  const compare = isDescending ? descending : ascending;
  const hasNone = (cell: Cell) => Number(read(cell) === undefined);
  return cells.toSorted(
    (a, b) =>
      hasNone(a) - hasNone(b) ||
      (unit === "seconds" && ascending(machineOf(a), machineOf(b))) ||
      compare(read(a), read(b)) ||
      0,
  );
}

export function TableView() {
  useTitle("All cells");
  const all = outline.scenes.flatMap((scene) => data.scene(scene).get().cells);
  const columns = COLUMNS.filter((column) => all.some((cell) => column.read(cell) !== undefined));
  const [only, query] = [chosenOf("only", ONLY), address.get("find") ?? ""];
  const order = columns.find(({ key }) => key === address.get("sort"));
  const isDescending = address.get("order") === "down";
  const matches = found(all, query).filter((cell) => only === "all" || cell.verdict === "fail");
  const cells = order ? sorted(matches, order, isDescending) : matches;
  const pages = Math.max(1, Math.ceil(cells.length / ROWS_PER_PAGE));
  const page = clamp(Math.floor(address.number("page", 1)), 1, pages);
  const first = (page - 1) * ROWS_PER_PAGE;
  const shown = cells.slice(first, first + ROWS_PER_PAGE);
  // The names stay in sight as one column, which on a narrow screen they share.
  const [names, figures] = [
    columns.filter(({ key }) => NAME_KEYS.includes(key)),
    columns.filter(({ key }) => !NAME_KEYS.includes(key)),
  ];

  const direction = (column: Column) =>
    column === order ? (isDescending ? "descending" : "ascending") : undefined;
  const sortButton = (column: Column) => {
    const turnsDown = column === order ? !isDescending : column.higher_is_better;
    return (
      <button
        key={column.key}
        type="button"
        class="plain"
        title={column.help}
        data-sort={direction(column)}
        onClick={() => set({ sort: column.key, order: turnsDown ? "down" : null, page: null })}
      >
        {column.label}
      </button>
    );
  };
  const content = ({ show, read }: Column, cell: Cell) => show?.(cell) ?? read(cell);
  const longest = ({ read, label }: Column) =>
    Math.min(
      32,
      shown.reduce(
        (most, cell) => Math.max(most, String(read(cell) ?? "").length),
        label.length + 2,
      ),
    );
  return (
    <>
      <div class="toolbar">
        <h1>All cells</h1>
        <label class="field">
          <span>Find</span>
          <input
            type="search"
            value={query}
            placeholder="Scene, sampler, filter or status"
            onInput={({ currentTarget }) => set({ find: currentTarget.value || null, page: null })}
          />
        </label>
        <Switcher
          label="Show"
          options={ONLY}
          value={only}
          sets={(value) => ({ only: value, page: null })}
        />
        <button
          type="button"
          class="aside-link"
          onClick={() => saveCsv(cells, [query, only === "all" ? "" : only])}
        >
          Download these as CSV
        </button>
      </div>
      <Caption>
        Each error says whether it is measured to the ideal picture or to the ground truth. Boards
        measure to the ideal picture where a scene has one, so their RMSE is Error here.
      </Caption>
      {!timesAreComparable(all) && (
        <Notice>Times come from different machines, so they sort within each machine.</Notice>
      )}
      <div
        class="card cell-table"
        style={{ "--names": names.map((column) => `${longest(column)}ch`).join(" ") }}
      >
        <div class="pager">
          <span class="muted" role="status">
            {cells.length > 0
              ? `${first + 1} to ${first + shown.length} of ${cells.length}`
              : "No cell matches."}
          </span>
          {pages > 1 &&
            [-1, 1].map((step) => (
              <button
                key={step}
                type="button"
                disabled={page + step < 1 || page + step > pages}
                onClick={() => set({ page: page + step })}
              >
                {step < 0 ? "Previous" : "Next"}
              </button>
            ))}
        </div>
        <div key={page} class="scrolls">
          <table>
            <thead>
              <tr>
                <th>
                  <div class="names">{names.map(sortButton)}</div>
                </th>
                {figures.map((column) => (
                  <th
                    key={column.key}
                    class={column.unit && "number"}
                    aria-sort={direction(column)}
                  >
                    {sortButton(column)}
                    {column.reference && <small class="against"> to {column.reference}</small>}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((cell, index) => (
                <tr key={index}>
                  <th scope="row">
                    <div class="names">
                      {names.map((column) => (
                        <span key={column.key}>{content(column, cell)}</span>
                      ))}
                    </div>
                  </th>
                  {figures.map((column) => (
                    <td key={column.key} class={column.unit && "number"}>
                      {content(column, cell)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </>
  );
}
