// Every cell of the run in one sortable table.
"use strict";

const ROWS_PER_PAGE = 100;

/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} label
 * @property {(cell: Cell) => string | number | undefined} read
 * @property {(cell: Cell) => Child} [show]
 * @property {string} [help]
 * @property {boolean} [isNumber]
 * @property {boolean} [higherIsBetter]
 */

/** @returns {Promise<View>} */
async function tableView() {
  const cells = (await Promise.all(outline.scenes.map(loadScene))).flatMap((scene) => scene.cells);
  const comparable = timesAreComparable(cells);
  const columns = tableColumns(cells, comparable);
  const only = chosen("only", ["all", "failed"]);
  const results = element("div", { class: "card cell-table" });
  const search = element("input", {
    type: "search",
    value: address.get("find"),
    placeholder: "Scene, sampler, filter or status",
    "data-control": "Find",
  });
  const update = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = cells.filter((cell) => {
      const text = `${cell.scene} ${methodName(cell)} ${cell.status} ${cell.verdict}`.toLowerCase();
      const hasFailed = cell.verdict === "fail" || !["ok", "unsupported"].includes(cell.status);
      return (only === "all" || hasFailed) && words.every((word) => text.includes(word));
    });
    fill(results, tablePage(matches, columns));
  };
  search.addEventListener("input", () => {
    remember({ find: search.value || null, page: null });
    update();
  });
  update();
  const toolbar = element(
    "div",
    { class: "toolbar" },
    element("h1", {}, "All cells"),
    element("label", { class: "field" }, element("span", {}, "Find"), search),
    switcher(
      "Show",
      "only",
      [
        ["all", "All"],
        ["failed", "Failed"],
      ],
      only,
    ),
    element("a", { class: "aside-link", href: "cells.csv", download: true }, "Download as CSV"),
  );
  const warning =
    !comparable && notice("Times come from different machines, so they sort within each machine.");
  return { element: element("div", {}, toolbar, warning, results), title: "All cells" };
}

/**
 * @param {Cell[]} cells
 * @param {boolean} timesComparable
 * @returns {Column[]}
 */
function tableColumns(cells, timesComparable) {
  const outcome = (/** @type {Cell} */ cell) => (cell.status === "ok" ? cell.verdict : cell.status);
  const open = (/** @type {Cell} */ cell) =>
    link({ view: "cell", ...cellAddress(cell), a: null, b: null, scale: null }, {}, cell.scene);
  /** @type {Column[]} */
  const columns = [
    { key: "scene", label: "Scene", read: (cell) => cell.scene, show: open },
    { key: "sampler", label: "Sampler", read: (cell) => cell.sampler },
    { key: "filter", label: "Filter", read: (cell) => cell.filter },
    { key: "post", label: "Post-process", read: (cell) => cell.post },
    { key: "spp", label: "spp", read: (cell) => cell.spp, isNumber: true },
    { key: "verdict", label: "Verdict", read: outcome, show: (cell) => badge(outcome(cell)) },
    ...METRICS.map((metric) => ({
      ...metric,
      isNumber: true,
      read: (/** @type {Cell} */ cell) => metricOf(metric, cell),
      show: (/** @type {Cell} */ cell) => metricText(metric, cell),
    })),
    {
      key: "machine",
      label: "Machine",
      read: (cell) => (timesComparable ? undefined : machineOf(cell)),
    },
  ];
  return columns.filter((column) => cells.some((cell) => column.read(cell) !== undefined));
}

/** @param {Cell} cell */
function machineOf(cell) {
  return cell.status === "ok" ? cell.machine : undefined;
}

/**
 * @param {Cell[]} cells
 * @param {Column[]} columns
 */
function tablePage(cells, columns) {
  const sorted = columns.find(({ key }) => key === address.get("sort"));
  const isDescending = address.get("order") === "down";
  if (sorted) {
    const compare = isDescending ? d3.descending : d3.ascending;
    const hasNone = (/** @type {Cell} */ cell) => Number(sorted.read(cell) === undefined);
    const byMachine = "unit" in sorted && sorted.unit === "seconds";
    cells = cells.toSorted(
      (a, b) =>
        hasNone(a) - hasNone(b) ||
        (byMachine && d3.ascending(machineOf(a), machineOf(b))) ||
        compare(sorted.read(a), sorted.read(b)) ||
        0,
    );
  }
  const pages = Math.max(1, Math.ceil(cells.length / ROWS_PER_PAGE));
  const page = clamp(Math.floor(chosenNumber("page", 1)), 1, pages);
  const first = (page - 1) * ROWS_PER_PAGE;
  const shown = cells.slice(first, first + ROWS_PER_PAGE);

  const headings = columns.map((column) => {
    const turnsDown = column === sorted ? !isDescending : column.higherIsBetter;
    const sort = () => go({ sort: column.key, order: turnsDown ? "down" : null, page: null });
    const direction = column === sorted && (isDescending ? "descending" : "ascending");
    return element(
      "th",
      { class: column.isNumber && "number", "aria-sort": direction },
      button(column.label, sort, {
        class: "plain",
        title: column.help,
        "data-control": `sort ${column.key}`,
      }),
    );
  });
  const rows = shown.map((cell) =>
    element(
      "tr",
      {},
      columns.map(({ show, read, isNumber }) =>
        element("td", { class: isNumber && "number" }, show?.(cell) ?? String(read(cell) ?? "")),
      ),
    ),
  );
  const pager = element(
    "div",
    { class: "pager" },
    element(
      "span",
      { class: "muted", role: "status" },
      cells.length
        ? `${first + 1} to ${first + shown.length} of ${cells.length}`
        : "No cell matches.",
    ),
    pages > 1 && [
      button("Previous", () => go({ page: page - 1 }), { disabled: page === 1 }),
      button("Next", () => go({ page: page + 1 }), { disabled: page === pages }),
    ],
  );
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, headings)),
    element("tbody", {}, rows),
  );
  return [pager, element("div", { class: "scrolls" }, table)];
}
