// What went wrong, each cause with its log, its command and a way in.
import { toCell } from "../model/cells";
import type { Failure } from "../types";
import { Command, Prose } from "./blocks";
import { Link } from "./controls";

/** More than this many are left to the table of cells. */
const MOST_FAILURES = 50;

export function Failures({ failures, isOpen }: { failures: Failure[]; isOpen?: boolean }) {
  if (failures.length === 0) return null;
  return (
    <ul class="failures">
      {failures
        .slice(0, MOST_FAILURES)
        .map(({ subject, outcome, reason, log, command, cell, plugin }, index) => (
          <li key={index}>
            <details open={isOpen}>
              <summary>
                <b>{subject}</b> <span class="badge fail">{outcome}</span> <Prose text={reason} />
              </summary>
              {log && <pre class="log">{log}</pre>}
              {command && <Command command={command} />}
            </details>
            {cell && <Link to={toCell(cell)}>Open the cell</Link>}
            {plugin && (
              <Link to={{ view: Object.keys(plugin)[0], ...plugin }}>See the evidence</Link>
            )}
          </li>
        ))}
      {failures.length > MOST_FAILURES && (
        <li>
          <Link to={{ view: "table", only: "failed" }}>{failures.length - MOST_FAILURES} more</Link>
        </li>
      )}
    </ul>
  );
}
