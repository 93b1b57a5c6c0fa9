// The crop strip: the reference and some of the grid's cells in one figure, for a paper.
import { max } from "d3-array";
import { useState } from "preact/hooks";

import { standalone, svgFile, textWidth } from "../../charts/figure";
import { download } from "../../download";
import { evenlySpread } from "../../lists";
import { REFERENCES, referenceImage } from "../../model/boards";
import { cellName, finished, metricText } from "../../model/cells";
import { Caption } from "../../parts/blocks";
import { NoValues } from "../../pictures/folder";
import { context2d } from "../../pictures/images";
import { cssColour, ERROR_SCALE } from "../../pictures/legends";
import { pixelMap } from "../../pictures/maps";
import { cropped, pixels, toDataUrl } from "../../pictures/pixels";
import { area, overlap, type Region } from "../../pictures/region";
import { set } from "../../state/address";
import { outline } from "../../state/files";
import { count, rays } from "../../text";
import type { FinishedCell } from "../../types";
import { type Grid, pickedIn } from "./grid";

const LEAST_WIDTH = 200;
const MOST_COLUMNS = 8;
const GAP = 8;
const LINE_HEIGHT = 15;
/** How many cells stand for the grid when none is picked. */
const USUAL_CELLS = 5;

type Format = "png" | "svg";

export function StripControls({ grid }: { grid: Grid }) {
  const [fault, setFault] = useState<{ error: Error; format: Format }>();
  const picked = pickedIn(grid);
  const save = async (format: Format) => {
    setFault(undefined);
    try {
      await saveStrip(grid, picked.length > 0 ? picked : spreadOver(grid), format);
    } catch (error) {
      setFault({ error: error as Error, format });
    }
  };
  return (
    <div class="strip-controls">
      <div class="field">
        <span>Save crop strip</span>
        {(["png", "svg"] as const).map((format) => (
          <button
            key={format}
            type="button"
            aria-label={`Save crop strip as ${format.toUpperCase()}`}
            onClick={() => save(format)}
          >
            {format.toUpperCase()}
          </button>
        ))}
        {picked.length > 0 && (
          <button type="button" onClick={() => set({ pick: null })}>
            Clear
          </button>
        )}
      </div>
      {fault && <NoValues error={fault.error} onMended={() => save(fault.format)} />}
      <Caption>
        {picked.length > 0
          ? `It has the reference and ${count(picked.length, "picked cell")}.`
          : "It runs from the grid's first cell to its last, unless you pick cells with Shift-click, Space or a heading."}
      </Caption>
    </div>
  );
}

/** Cells at even steps along a gallery, or down a table's diagonal. */
function spreadOver({ rows, isTable }: Grid): FinishedCell[] {
  const lines = rows.map((row) => finished(row.cells)).filter((line) => line.length > 0);
  if (!isTable) return evenlySpread(lines.flat(), USUAL_CELLS);
  const along = <Item,>(items: Item[], step: number) =>
    items[Math.round((step * (items.length - 1)) / (USUAL_CELLS - 1))];
  const steps = lines.length > 0 ? [...Array(USUAL_CELLS).keys()] : [];
  return [...new Set(steps.map((step) => along(along(lines, step), step)))];
}

async function saveStrip(grid: Grid, cells: FinishedCell[], format: Format): Promise<void> {
  const { scene, against, shading, camera } = grid;
  const reference = await pixels(referenceImage(scene, grid.reference)).wait();
  const panels = [{ values: reference, lines: [REFERENCES[grid.reference]] }];
  for (const cell of cells) {
    const render = await pixels(cell.image).wait();
    if (against) await pixels(against).wait();
    panels.push({
      values: against ? (await pixelMap("error", [cell.image, against]).wait()).colours : render,
      lines: [
        cellName(scene, cell),
        `${shading.metric.label} ${metricText(shading.metric, cell)}, ${rays(cell.rays_per_pixel)}`,
      ],
    });
  }
  const region = panels
    .map(({ values }): Region => values)
    .reduce(overlap, camera.region ?? reference);
  if (area(region) === 0) throw new Error("This file does not keep that crop.");

  const widest =
    max(
      panels.flatMap(({ lines }) => lines),
      textWidth,
    ) ?? 0;
  const zoom = Math.ceil(Math.max(LEAST_WIDTH, widest) / region.width);
  const [width, height] = [region.width * zoom, region.height * zoom];
  const rowCount = Math.ceil(panels.length / MOST_COLUMNS);
  const columns = Math.ceil(panels.length / rowCount);
  const down = height + 2 * LINE_HEIGHT + GAP;
  const { error_steps: steps, step_colours: colours } = outline;
  const marks = (
    <g text-anchor="middle">
      {panels.map(({ values, lines }, index) => (
        <g
          key={index}
          transform={`translate(${(index % columns) * (width + GAP)} ${Math.floor(index / columns) * down})`}
        >
          <image
            width={width}
            height={height}
            image-rendering="pixelated"
            href={toDataUrl(cropped(values, region), zoom)}
          />
          {lines.map((line, row) => (
            <text
              key={line}
              x={width / 2}
              y={height + (row + 1) * LINE_HEIGHT}
              font-weight={row ? undefined : "bold"}
            >
              {line}
            </text>
          ))}
        </g>
      ))}
      {against &&
        steps.map((step, index) => (
          <g key={step} transform={`translate(${24 * index} ${rowCount * down})`}>
            <rect width={24} height={8} fill={cssColour(colours[index])} />
            <text x={12} y={21}>
              {step}
            </text>
          </g>
        ))}
    </g>
  );
  const heading = {
    title: `${against ? "Errors" : "Crops"} of ${scene.name}`,
    about: [
      `${grid.spp} spp`,
      `${region.width} × ${region.height} pixels from ${region.left}, ${region.top}`,
    ],
    note: `${shading.metric.label} is of the whole image.${against ? ` Colours: ${ERROR_SCALE.toLowerCase()}.` : ""}`,
  };
  const figure = standalone(heading, Math.max(400, columns * (width + GAP) - GAP), {
    marks,
    height: rowCount * down + (against ? 24 : 0),
  });
  const name = [
    heading.title,
    ...heading.about,
    shading.metric.label,
    ...cells.slice(0, 3).map((cell) => cellName(scene, cell)),
  ];
  download(format === "svg" ? svgFile(figure.text) : await rasterised(figure), name, format);
}

async function rasterised({ text, width, height }: ReturnType<typeof standalone>): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = context2d(canvas);
  context.drawImage(image, 0, 0);
  // The top margin is white, unless the browser answers with noise to resist fingerprinting.
  if (context.getImageData(0, 0, width, 8).data.some((byte) => byte !== 255)) {
    throw new Error("This browser alters the pictures that a page makes. Save the strip as SVG.");
  }
  return new Promise((resolve) => canvas.toBlob((png) => resolve(png as Blob)));
}
