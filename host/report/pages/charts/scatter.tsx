// Methods as dots on two costs, with the front of those that nothing beats on both.
import { pairs, sort } from "d3-array";

import type { Pair } from "../lists";
import type { Changes } from "../state/address";
import { shortened } from "../text";
import { type Axis, type Box, pathOf, plotFrame } from "./axes";
import { COLOURS, type Draw, GREY, textWidth } from "./figure";

export interface Dot {
  name: string;
  point: Pair;
  /** What its tip says under the name. */
  detail: string;
  opens?: Changes;
  /** It is drawn in a colour of its own, and named before the rest. */
  isMarked?: boolean;
  /** It spent more than the rest, so it is drawn hollow and has no part in the front. */
  isApart?: boolean;
}

/** From left to right. */
function frontOf(dots: Dot[]): Dot[] {
  let lowest = Infinity;
  const rivals = sort(
    dots.filter((dot) => !dot.isApart),
    (dot) => dot.point[0],
    (dot) => dot.point[1],
  );
  return rivals.filter(({ point }) => {
    const isLower = point[1] < lowest;
    lowest = Math.min(lowest, point[1]);
    return isLower;
  });
}

/** The most dots that are all worth naming. Of more, only the front and the marked are. */
const MOST_NAMED = 40;

function boxAround(points: Pair[], margin: number): Box {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return {
    left: Math.min(...xs) - margin,
    right: Math.max(...xs) + margin,
    top: Math.min(...ys) - margin,
    bottom: Math.max(...ys) + margin,
  };
}

/** The room of a leader line, from where it clears its own dot. */
function boxesAlong(from: Pair, to: Pair, length: number): Box[] {
  const boxes = [];
  for (let along = 12; along < length; along += 4) {
    const at = (axis: number) => from[axis] + ((to[axis] - from[axis]) * along) / length;
    boxes.push(boxAround([[at(0), at(1)]], 0.5));
  }
  return boxes;
}

/**
 * Gives each name the nearest free place around its dot. One with no room is left out, since a leader
 * that crossed another name would make the two look swapped.
 */
function placeNames(
  names: { text: string; at: Pair }[],
  obstacles: Box[],
  bounds: Box,
  reaches: number[],
) {
  const taken = [...obstacles];
  const isFree = (box: Box) =>
    box.left >= bounds.left &&
    box.right <= bounds.right &&
    box.top >= bounds.top &&
    box.bottom <= bounds.bottom &&
    taken.every(
      (other) =>
        other.right <= box.left ||
        other.left >= box.right ||
        other.bottom <= box.top ||
        other.top >= box.bottom,
    );
  const turns = [0, 8, 15, 1, 7, 9, 14, 2, 6, 10, 12, 4, 13, 3, 11, 5].map(
    (turn) => (turn * Math.PI) / 8,
  );
  return names.map(({ text, at }) => {
    const width = textWidth(text);
    for (const reach of reaches) {
      for (const turn of turns) {
        const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
        const tip: Pair = [at[0] + reach * cos, at[1] + reach * sin];
        const left = tip[0] - (Math.abs(cos) < 0.1 ? width / 2 : cos < 0 ? width : 0);
        const box = {
          left,
          right: left + width,
          top: tip[1] - 6 + 5 * sin,
          bottom: tip[1] + 6 + 5 * sin,
        };
        const leader = boxesAlong(at, tip, reach);
        if (!isFree(box) || !leader.every(isFree)) continue;
        taken.push(box, ...leader);
        return { box, tip, isFar: reach > reaches[0], isLeft: cos < -0.1 };
      }
    }
    return undefined;
  });
}

/** `dots` come best first, which is the order in which they are given room for their names. */
export function scatterChart(dots: Dot[], x: Axis, y: Axis, screenHeight: number): Draw {
  const front = frontOf(dots);
  const colourOf = (dot: Dot) =>
    dot.isMarked ? COLOURS[1] : front.includes(dot) ? COLOURS[0] : GREY;
  const isFew = dots.length <= MOST_NAMED;
  const marked = dots.filter((dot) => dot.isMarked).slice(0, 3);
  const named = [
    ...new Set([...marked, ...dots.filter((dot) => front.includes(dot)), ...(isFew ? dots : [])]),
  ];
  return (width, isForPaper) => {
    const height = isForPaper ? 520 : screenHeight;
    const { box, axes, place } = plotFrame(x, y, width, height);
    const names = named.map((dot) => ({
      text: shortened(dot.name, isForPaper ? 70 : 42),
      at: place(dot.point),
    }));
    const reaches = [7, 18, 30, 44, 60, 78, ...(isForPaper ? [98, 120, 145, 170] : [])];
    const steps = front
      .map((dot) => place(dot.point))
      .flatMap((at, index, all): Pair[] => (index ? [[at[0], all[index - 1][1]], at] : [at]));
    const places = placeNames(
      names,
      [
        ...dots.map((dot) => boxAround([place(dot.point)], 3)),
        ...pairs(steps).map((ends) => boxAround(ends, 0.5)),
      ],
      { ...box, left: box.left + 2, right: width },
      reaches,
    );
    const marks = (
      <>
        {axes}
        {front.length > 1 && (
          <path
            class="front"
            d={pathOf(steps)}
            fill="none"
            stroke={COLOURS[0]}
            stroke-width={1.5}
            stroke-opacity={0.6}
          />
        )}
        {sort(dots, (dot) => colourOf(dot) !== GREY).map((dot) => {
          const [[cx, cy], colour] = [place(dot.point), colourOf(dot)];
          const isFaint = colour === GREY && !isFew;
          return (
            <circle
              key={dot.name}
              data-name={dot.name}
              cx={cx}
              cy={cy}
              r={isFaint ? 2.5 : 4}
              opacity={isFaint ? 0.5 : 1}
              fill={dot.isApart ? "none" : colour}
              stroke={dot.isApart ? colour : undefined}
            />
          );
        })}
        {places.map((found, index) => {
          if (!found) return null;
          const colour = colourOf(named[index]);
          return (
            <g key={named[index].name}>
              {found.isFar && (
                <path
                  d={pathOf([names[index].at, found.tip])}
                  stroke={colour}
                  stroke-opacity={0.45}
                />
              )}
              <text
                x={found.isLeft ? found.box.right : found.box.left}
                y={found.box.bottom - 2}
                text-anchor={found.isLeft ? "end" : undefined}
                fill={colour === GREY ? "currentColor" : colour}
                font-weight={colour === GREY ? undefined : "bold"}
              >
                {names[index].text}
              </text>
            </g>
          );
        })}
      </>
    );
    const targets = dots.map(({ name, point, detail, opens }) => ({
      at: place(point),
      lines: [name, detail],
      opens,
    }));
    return { height, marks, targets };
  };
}
