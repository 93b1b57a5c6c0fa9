// A chart in a card, and the same as an SVG file that stands alone.
import { type ComponentChildren, render, type VNode } from "preact";
import { useRef } from "preact/hooks";

import { download } from "../download";
import { Caption, Prose } from "../parts/blocks";
import { outline } from "../state/files";
import { useWidth } from "../state/size";
import { wrapped } from "../text";
import { type Target, Targets } from "./targets";

/** After Okabe and Ito's colour-blind-safe set, without its yellow and black. */
export const COLOURS = ["#1f7fd0", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
export const GREY = "#868c96";
export const FONT_SIZE = 11;
export const FONT_FAMILY = "Helvetica, Arial, sans-serif";

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
ruler.font = `bold ${FONT_SIZE}px ${FONT_FAMILY}`;

/** The most that a label can take. */
export function textWidth(text: string): number {
  return ruler.measureText(text).width;
}

export interface Drawing {
  height: number;
  marks: ComponentChildren;
  /** What can be pointed at. */
  targets?: Target[];
}

/** On paper nothing can be pointed at, so all must be named. */
export type Draw = (width: number, isForPaper: boolean) => Drawing;

export interface Heading {
  title: string;
  /** What it is a figure of: the plugin, scene and count. They also name the file. */
  about: string[];
  note: string;
  /** How it was measured, where the page says that elsewhere and a file must say it too. */
  method?: string;
}

/** A drawing in black on white under its heading, as the text of an SVG file. */
export function standalone(
  { title, about, note, method = "" }: Heading,
  width: number,
  { height, marks }: Drawing,
) {
  const margin = 12;
  const letters = Math.floor(width / 5.6);
  const { version, width: columns, height: rows } = outline.run;
  const source = `aalab ${version}, renders of ${columns} × ${rows} pixels`;
  const lines = [
    [...about, source].join("; "),
    `${method} ${note}`.trim().replaceAll("`", ""),
  ].flatMap((text) => wrapped(text, letters));
  const top = margin + 26 + 14 * lines.length;
  const size = { width: width + 2 * margin, height: top + height + margin };
  const holder = document.createElement("div");
  render(
    <svg
      {...size}
      viewBox={`0 0 ${size.width} ${size.height}`}
      style={{ color: "#000" }}
      font-family={FONT_FAMILY}
      font-size={FONT_SIZE}
    >
      <title>{title}</title>
      <rect {...size} fill="#fff" />
      <text x={margin} y={margin + 12} font-size={15} font-weight="bold">
        {title}
      </text>
      {lines.map((line, index) => (
        <text key={index} x={margin} y={margin + 30 + 14 * index} fill="#444">
          {line}
        </text>
      ))}
      <g transform={`translate(${margin} ${top})`}>{marks}</g>
    </svg>,
    holder,
  );
  return { ...size, text: new XMLSerializer().serializeToString(holder.children[0]) };
}

export function svgFile(text: string): Blob {
  return new Blob([text], { type: "image/svg+xml" });
}

interface FigureProps extends Heading {
  draw: Draw;
  paperWidth?: number;
  controls?: VNode | false;
  children?: ComponentChildren;
}

export function Figure({ draw, paperWidth = 720, controls, children, ...heading }: FigureProps) {
  const { title, about, note } = heading;
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const drawing = width > 0 ? draw(width, false) : undefined;
  const save = () => {
    const { text } = standalone(heading, paperWidth, draw(paperWidth, true));
    download(svgFile(text), [title, ...about], "svg");
  };
  return (
    <section class="card figure" aria-label={title}>
      <h2>{title}</h2>
      <button type="button" class="quiet save" aria-label={`Save as SVG: ${title}`} onClick={save}>
        SVG
      </button>
      <Caption>
        <Prose text={note} />
      </Caption>
      {controls && <div class="toolbar">{controls}</div>}
      <div ref={holder} class="chart" aria-busy={!drawing}>
        {drawing && (
          <svg
            width={width}
            height={drawing.height}
            role="img"
            aria-label={title}
            font-family={FONT_FAMILY}
            font-size={FONT_SIZE}
          >
            {drawing.marks}
          </svg>
        )}
        {drawing?.targets && <Targets label={title} targets={drawing.targets} width={width} />}
      </div>
      {children}
    </section>
  );
}
