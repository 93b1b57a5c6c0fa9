// Pointing at a chart's dots. The chart is one tab stop, and the arrow keys move within it.
import { least } from "d3-array";
import { useState } from "preact/hooks";

import { clamp, type Pair } from "../lists";
import { type Changes, go } from "../state/address";
import { ARROWS } from "../state/keys";

export interface Target {
  at: Pair;
  /** Its name first. */
  lines: string[];
  opens?: Changes;
}

/** How far from a dot the pointer may be, in CSS pixels. */
const REACH = 24;

export function Targets({
  label,
  targets,
  width,
}: {
  label: string;
  targets: Target[];
  width: number;
}) {
  const [index, setIndex] = useState(-1);
  const shown: Target | undefined = targets[index];
  const nearest = (event: MouseEvent) => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    const distance = ({ at }: Target) =>
      Math.hypot(left + at[0] - event.clientX, top + at[1] - event.clientY);
    const found = least(targets, distance);
    return found && distance(found) <= REACH ? targets.indexOf(found) : -1;
  };
  const click = (event: MouseEvent) => {
    // Enter and Space click too, but at no place.
    const chosen = event.detail === 0 ? index : nearest(event);
    // A finger cannot hover, so its first tap only names the dot.
    const opens = chosen === index && targets[chosen]?.opens;
    if (opens) go(opens);
    else setIndex(chosen);
  };
  const hover = (event: PointerEvent) => event.pointerType !== "touch" && setIndex(nearest(event));
  const key = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey) return;
    event.preventDefault();
    setIndex(clamp(index + arrow[0] + arrow[1], 0, targets.length - 1));
  };
  return (
    <>
      <button
        type="button"
        class={shown?.opens ? "targets opens" : "targets"}
        aria-label={`Points of ${label}. Arrow keys choose one.`}
        onPointerMove={hover}
        onPointerDown={hover}
        onPointerLeave={(event) => event.pointerType !== "touch" && setIndex(-1)}
        onBlur={() => setIndex(-1)}
        onClick={click}
        onKeyDown={key}
      />
      <div role="status">
        {shown && (
          <div
            class={shown.at[0] > width / 2 ? "tip leftward" : "tip"}
            style={{ left: `${shown.at[0]}px`, top: `${shown.at[1]}px` }}
          >
            <div>
              {shown.lines.map((line) => (
                <div key={line}>{line}</div>
              ))}
            </div>
          </div>
        )}
      </div>
    </>
  );
}
