// The class's page: finding submissions, and recording decisions as the file for `--decisions`.

/**
 * @typedef {{ points: string, comment: string }} Entry
 * @typedef {Entry & { kind: "criterion" | "slip" | "person" | "extra" | "comment", name: string,
 *   most: number | null, graded: number, toReview: number }} Line What can be decided, as applied.
 * @typedef {{ name: string, page: string, waits: boolean, lines: Line[] }} Row
 * @typedef {Entry & { base: string }} Draft `base` is the applied entry that it was typed over.
 */

/** @param {string} selector */
const one = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {Row[]} */
const rows = JSON.parse(one("main").dataset.rows ?? "[]");
const tableRows = [...document.querySelectorAll("tbody")];
const desk = /** @type {HTMLDialogElement} */ (one("#desk"));
const form = /** @type {HTMLFormElement} */ (one("form"));
const search = /** @type {HTMLInputElement} */ (one("#find"));
const onlyWaiting = /** @type {HTMLInputElement} */ (one("#only-waiting"));
const storageKey = `aalab decisions ${location.pathname} ${one("main").dataset.rubric}`;

/** What was typed here and is not yet in the grades. @type {Map<string, Draft>} */
const drafts = new Map();
let current = 0;
let wouldBeLost = false;

/** @param {Row} row @param {Line} line */
const keyOf = (row, line) => JSON.stringify([row.name, line.name]);
/** @param {Entry} entry */
const textOf = ({ points, comment }) => JSON.stringify([points && Number(points), comment.trim()]);
/** @param {Row} row @param {Line} line @returns {Entry} */
const entryOf = (row, line) => drafts.get(keyOf(row, line)) ?? line;
/** @param {Row} row */
const isEdited = (row) => row.lines.some((line) => drafts.has(keyOf(row, line)));
/** @param {number} points */
const rounded = (points) => Math.round(100 * points) / 100;

/** A draft ends once the grades have another entry than the one that it was typed over. */
function loadDrafts() {
  try {
    /** @type {Map<string, Draft>} */
    const stored = new Map(JSON.parse(localStorage.getItem(storageKey) ?? "[]"));
    drafts.clear();
    for (const row of rows) {
      for (const line of row.lines) {
        const draft = stored.get(keyOf(row, line));
        if (draft?.base === textOf(line)) drafts.set(keyOf(row, line), draft);
      }
    }
  } catch {
    // The browser keeps nothing for this page.
  }
}

function storeDrafts() {
  try {
    localStorage.setItem(storageKey, JSON.stringify([...drafts]));
  } catch {
    wouldBeLost = drafts.size > 0;
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {Line} line */
function hint({ kind, graded, most, toReview }) {
  const waiting = toReview > 0 ? `; ${toReview} more to review` : "";
  return {
    criterion: `the grader gave ${graded} of ${most}${waiting}`,
    slip: `the grader took ${graded}${toReview > 0 ? ", until this is reviewed" : ""}`,
    person: `out of ${most}`,
    extra: "below 0 for a penalty",
    comment: "on the whole submission",
  }[kind];
}

/** @param {Row} row @param {Line} line */
function lineFields(row, line) {
  const entry = entryOf(row, line);
  const points = element("input", {
    type: "number",
    step: "0.01",
    min: line.kind === "extra" ? "" : "0",
    max: String(line.most ?? ""),
    value: entry.points,
    placeholder: line.kind === "criterion" || line.kind === "slip" ? String(line.graded) : "",
    ariaLabel: `Points for ${line.name}`,
  });
  const comment = element("textarea", {
    rows: 1,
    value: entry.comment,
    placeholder: "Comment",
    ariaLabel: line.kind === "comment" ? line.name : `Comment on ${line.name}`,
  });
  const fields = element("div", { className: line.toReview > 0 ? "line review" : "line" });
  const aside = element("span", { className: "muted" }, hint(line));
  fields.append(element("div", {}, line.name, " ", aside));
  if (line.kind !== "comment") fields.append(points);
  fields.append(comment);
  fields.addEventListener("input", () => {
    const typed = { points: points.validity.valid ? points.value : "", comment: comment.value };
    if (textOf(typed) === textOf(line)) drafts.delete(keyOf(row, line));
    else drafts.set(keyOf(row, line), { ...typed, base: textOf(line) });
    storeDrafts();
    refresh();
  });
  return fields;
}

/** The total as `aalab grade` will make it. @param {Row} row */
function totalOf(row) {
  const sums = { criterion: 0, slip: 0, person: 0, extra: 0, comment: 0 };
  let toReview = 0;
  for (const line of row.lines) {
    const { points } = entryOf(row, line);
    sums[line.kind] += points === "" ? line.graded : Number(points);
    toReview += points === "" ? line.toReview : 0;
  }
  const total = Math.max(Math.max(sums.criterion - sums.slip, 0) + sums.person + sums.extra, 0);
  return `Total ${rounded(total)}${toReview > 0 ? `, and ${rounded(toReview)} to review` : ""}`;
}

/** The nearest row in that direction that the table shows, or -1. @param {1 | -1} step */
function neighbour(step) {
  let index = current + step;
  while (tableRows[index]?.hidden) index += step;
  return index in rows ? index : -1;
}

function refresh() {
  const wanted = search.value.trim().toLowerCase();
  rows.forEach((row, index) => {
    const text = `${row.name} ${tableRows[index].lastElementChild?.textContent}`.toLowerCase();
    tableRows[index].hidden = !text.includes(wanted) || (onlyWaiting.checked && !row.waits);
    const button = /** @type {HTMLElement} */ (tableRows[index].querySelector(".decide"));
    button.classList.toggle("edited", isEdited(row));
    button.textContent = isEdited(row) ? "Edited" : "Decide";
  });
  one("#unapplied").hidden = drafts.size === 0;
  one("#unapplied span").textContent =
    `Decisions that are not in these grades yet: ${drafts.size}.`;
  if (desk.open) one("#total").textContent = totalOf(rows[current]);
  one("#previous").toggleAttribute("disabled", neighbour(-1) < 0);
  one("#next").toggleAttribute("disabled", neighbour(1) < 0);
}

/** @param {number} index */
function open(index) {
  if (desk.open && !form.reportValidity()) return;
  const row = rows[(current = index)];
  one("#who").textContent = row.name;
  one("#lines").replaceChildren(...row.lines.map((line) => lineFields(row, line)));
  // A new frame adds nothing to the history, so Back still leaves the page.
  one("iframe").replaceWith(element("iframe", { src: row.page, title: row.name }));
  if (!desk.open) desk.showModal();
  refresh();
}

/** Quoted, and with an apostrophe where a spreadsheet would see a formula. @param {string} text */
function cell(text) {
  return `"${/^\s*[=+\-@]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** A decision that was taken back is an empty row, which makes `aalab grade` drop it. */
function save() {
  if (desk.open && !form.reportValidity()) return;
  const lines = ["submission,criterion,points,comment"];
  for (const row of rows) {
    for (const line of row.lines) {
      const { points, comment } = entryOf(row, line);
      if (points || comment.trim() || line.points || line.comment) {
        lines.push([cell(row.name), cell(line.name), points, cell(comment.trim())].join(","));
      }
    }
  }
  const text = lines.join("\r\n") + "\r\n";
  // Excel needs the byte order mark to read more than ASCII.
  const mark = /[^\s -~]/.test(text) ? "\ufeff" : "";
  const href = URL.createObjectURL(new Blob([mark, text], { type: "text/csv" }));
  element("a", { href, download: "decisions.csv" }).click();
  wouldBeLost = false;
}

tableRows.forEach((row, index) => {
  row.querySelector(".decide")?.addEventListener("click", () => open(index));
});
document.querySelectorAll(".save").forEach((button) => button.addEventListener("click", save));
one("#previous").addEventListener("click", () => open(neighbour(-1)));
one("#next").addEventListener("click", () => open(neighbour(1)));
one("#close").addEventListener("click", () => form.reportValidity() && desk.close());
desk.addEventListener("cancel", (event) => form.reportValidity() || event.preventDefault());
desk.addEventListener("close", () => tableRows[current].querySelector("button")?.focus());
form.addEventListener("submit", (event) => event.preventDefault());
search.addEventListener("input", refresh);
onlyWaiting.addEventListener("input", refresh);
addEventListener("beforeunload", (event) => wouldBeLost && event.preventDefault());
// Another tab may hold this page too.
addEventListener("storage", () => {
  loadDrafts();
  refresh();
});
loadDrafts();
storeDrafts();
refresh();
