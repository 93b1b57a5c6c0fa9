// Some of the cells as a table with the columns of cells.csv: see src/cell_table.rs.
import { download } from "../download";
import { outline } from "../state/files";
import type { Cell } from "../types";
import { fieldOf } from "./cells";

function field(value: unknown): string {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet would run this as a formula.
  const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** `about` says which cells these are. */
export function saveCsv(cells: Cell[], about: string[]): void {
  const rows = cells.map((cell) =>
    outline.columns.map((column) => field(fieldOf(cell, column.field))),
  );
  const text = [outline.columns.map(({ column }) => column), ...rows]
    .map((row) => `${row.join(",")}\n`)
    .join("");
  // The mark makes Excel read names as UTF-8.
  const mark = /\P{ASCII}/u.test(text) ? "\ufeff" : "";
  download(new Blob([mark, text], { type: "text/csv" }), ["cells", ...about], "csv");
}
