// Bars made of parts that add up.
import { cumsum, max, sum } from "d3-array";

import { figure, shortened } from "../text";
import { BottomAxis, linearAxis, scaleOf } from "./axes";
import { type Draw, textWidth } from "./figure";

export interface Bar {
  name: string;
  /** One for each part. */
  values: number[];
  /** Written at its end. */
  note: string;
}

export function barChart(
  bars: Bar[],
  parts: { label: string; colour: string }[],
  quantity: string,
): Draw {
  const axis = linearAxis(quantity, 0, max(bars, (bar) => sum(bar.values)) ?? 1);
  return (width, isForPaper) => {
    // Where the chart is narrow, each name stands above its bar.
    const isNarrow = width < 440;
    const nameOf = (bar: Bar) => shortened(bar.name, isForPaper || isNarrow ? 50 : 28);
    const pitch = isNarrow ? 32 : 22;
    const left = isNarrow ? 4 : 8 + (max(bars, (bar) => textWidth(nameOf(bar))) ?? 0);
    const right = width - 12 - (max(bars, (bar) => textWidth(bar.note)) ?? 0);
    const box = { left, right, top: 24, bottom: 24 + pitch * bars.length };
    const across = scaleOf(axis, left, right);
    const middleOf = (index: number) => box.top + pitch * (index + 1) - 11;
    const keyStarts = cumsum([0, ...parts.map(({ label }) => 28 + textWidth(label))]);
    const marks = (
      <g fill="currentColor">
        <BottomAxis axis={axis} box={box} />
        {parts.map(({ label, colour }, index) => (
          <g key={label} transform={`translate(${keyStarts[index]} 0)`}>
            <rect y={2} width={10} height={10} fill={colour} />
            <text x={14} y={11}>
              {label}
            </text>
          </g>
        ))}
        {bars.map((bar, index) => {
          const ends = [...cumsum([0, ...bar.values])].map(across);
          return (
            <g
              key={bar.name}
              class="bar"
              data-name={bar.name}
              transform={`translate(0 ${middleOf(index)})`}
            >
              <text
                x={isNarrow ? left : left - 6}
                y={isNarrow ? -10 : 4}
                text-anchor={isNarrow ? undefined : "end"}
              >
                {nameOf(bar)}
              </text>
              {parts.map(({ label, colour }, part) => (
                <rect
                  key={label}
                  x={ends[part]}
                  y={-7}
                  width={ends[part + 1] - ends[part]}
                  height={14}
                  fill={colour}
                />
              ))}
              <text x={ends[parts.length] + 5} y={4} fill-opacity={0.75}>
                {bar.note}
              </text>
            </g>
          );
        })}
      </g>
    );
    const targets = bars.map((bar, index) => ({
      at: [across(sum(bar.values)), middleOf(index)] as [number, number],
      lines: [bar.name, ...parts.map(({ label }, part) => `${label}: ${figure(bar.values[part])}`)],
    }));
    return { height: box.bottom + 38, marks, targets };
  };
}
