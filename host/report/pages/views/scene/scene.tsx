// One scene: its references, the grid of crops, and the controls of both.
import { useRef } from "preact/hooks";

import { clamp, cycle, distinct } from "../../lists";
import {
  boardKey,
  boardsAt,
  chosenMeasure,
  chosenSpp,
  REFERENCES,
  referenceImage,
  toBoard,
} from "../../model/boards";
import { METRICS, metricOf, timesAreComparable } from "../../model/cells";
import { chosenScene, sceneKeys } from "../../model/choice";
import { Caption, Card, Command, Notice, Prose, useTitle } from "../../parts/blocks";
import { CountSwitcher, SceneMenu } from "../../parts/choosers";
import { chosenOf, Link, Menu, Switcher } from "../../parts/controls";
import { useCropCamera, ZoomControls } from "../../pictures/camera";
import { MapLegend } from "../../pictures/legends";
import { Thumbnail } from "../../pictures/thumbnail";
import { Viewport } from "../../pictures/viewport";
import { address, set } from "../../state/address";
import { data } from "../../state/data";
import { useKeys } from "../../state/keys";
import { useWidth } from "../../state/size";
import { count, figure } from "../../text";
import type { Scene } from "../../types";
import { CropGrid, type Grid, layOut } from "./grid";
import { shadingOf } from "./shading";
import { StripControls } from "./strip";

const ORDERS = [
  ["best", "Best first"],
  ["name", "As listed"],
] as const;
const LAYERS = [
  ["render", "Render"],
  ["error", "Error"],
] as const;
const SIZES = [
  ["fit", "Fit"],
  ["medium", "Medium"],
  ["large", "Large"],
] as const;

/** What the card's padding, a scroll bar and the names of the rows take from the crops. */
const BESIDE_CROPS = 150;
const CROP_GAP = 2;

/** The metrics that are taken against the ideal picture. */
const OF_IDEAL = /^against_ideal\./;

/** A bare scene has no cell at any count. */
function NoCells({ scene, spp, isBare }: { scene: Scene; spp: number; isBare: boolean }) {
  const boards = boardsAt(spp).filter((board) => board.scenes.includes(scene.name));
  if (!isBare) return <Notice>This scene has no cells at {spp} spp.</Notice>;
  return (
    <Card title="Not every pair was rendered">
      <p>The default run measures this scene only for the boards, which show its pictures.</p>
      <ul>
        {boards.map((board) => (
          <li key={boardKey(board)}>
            <Link to={{ ...toBoard(board), on: scene.name }}>{board.title}</Link>
          </li>
        ))}
      </ul>
      <p>To render every pair on it:</p>
      <Command command={`aalab run ${scene.name}`} />
    </Card>
  );
}

export function SceneView() {
  const { scene, cells: everyCell, focus } = chosenScene();
  const spp = chosenSpp();
  const cells = everyCell.filter((cell) => cell.spp === spp);
  const hasCells = cells.length > 0;
  const isTimed = timesAreComparable(cells);
  const metrics = METRICS.filter(
    (metric) =>
      metric.key === "rmse" ||
      (metric.colouring !== "never" &&
        (isTimed || metric.unit !== "seconds") &&
        cells.some((cell) => metricOf(metric, cell) !== undefined)),
  );
  const keyed = (key: string | undefined) => metrics.find((metric) => metric.key === key);
  const measure = chosenMeasure(data.rankings().get().boards);
  const metric =
    keyed(address.get("metric")) ??
    (measure === "rmse" ? keyed("error") : undefined) ??
    keyed(measure) ??
    metrics[0];
  // The error that is shown is the one that the figure under it measures.
  const isOfCost = metric.unit === "seconds" || metric.unit === "count";
  const reference = scene.ideal && (isOfCost || OF_IDEAL.test(metric.field)) ? "ideal" : "truth";
  const [layer, order, size] = [
    chosenOf("show", LAYERS),
    chosenOf("arrange", ORDERS),
    chosenOf("crop", SIZES),
  ];

  const [camera, onSize] = useCropCamera(focus, ["x", "y", "zoom"]);
  const holder = useRef<HTMLDivElement>(null);
  const room = useWidth(holder) - BESIDE_CROPS;
  useTitle(scene.name);
  useKeys({ ...sceneKeys(scene), e: () => set({ show: cycle(["render", "error"], layer) }) });

  const grid: Grid = {
    scene,
    spp,
    camera,
    reference,
    against: layer === "error" ? referenceImage(scene, reference) : undefined,
    shading: shadingOf(metric, cells),
    ...layOut(scene, cells, order === "best" ? metric : undefined),
  };
  const columns = grid.isTable
    ? distinct(cells, (cell) => cell.filter).length
    : clamp(Math.floor(room / 150), 2, 6);
  const fitting = clamp(4 * Math.floor((room / columns - CROP_GAP) / 4), 40, 192);
  const width = { fit: fitting, medium: 144, large: 240 }[size];
  const { region } = camera;
  return (
    <>
      <div class="toolbar">
        <SceneMenu scene={scene} />
        <CountSwitcher label="spp" />
        {hasCells && (
          <>
            <Menu
              label="Colour by"
              options={metrics.map(({ key, label }) => [key, label])}
              value={metric.key}
              sets="metric"
            />
            <Switcher label="Order" options={ORDERS} value={order} sets="arrange" />
            <Switcher label="Show" options={LAYERS} value={layer} sets="show" />
            <Switcher label="Crops" options={SIZES} value={size} sets="crop" />
          </>
        )}
        <ZoomControls camera={camera} />
      </div>
      <div
        class="scene"
        style={{ "--crop-width": `${width}px`, "--crop-height": `${(3 * width) / 4}px` }}
      >
        <aside class="references">
          <header>
            <h1>{scene.name}</h1>
            <Caption>
              <Prose text={scene.description} />
            </Caption>
          </header>
          <Thumbnail path={referenceImage(scene, "ideal")} camera={camera} />
          <div>
            <div class="gallery">
              {(["ideal", "truth"] as const).map(
                (each) =>
                  scene[each] && (
                    <figure key={each}>
                      <Viewport
                        label={REFERENCES[each]}
                        look={camera}
                        image={scene[each].image}
                        onSize={each === "truth" ? onSize : undefined}
                        takesTouch
                      />
                      <figcaption>{REFERENCES[each]}</figcaption>
                    </figure>
                  ),
              )}
            </div>
            <Caption>
              <span class="crop-place">
                {region &&
                  `${region.width} × ${region.height} pixels from ${region.left}, ${region.top}`}
              </span>
              . Drag a crop to move them all.
            </Caption>
          </div>
        </aside>
        <div ref={holder} class="cells">
          {hasCells ? (
            <CropGrid grid={grid} />
          ) : (
            <NoCells scene={scene} spp={spp} isBare={everyCell.length === 0} />
          )}
        </div>
        <aside class="notes">
          {hasCells && grid.shading.legend}
          {layer === "error" && (
            <div>
              <MapLegend kind="error" />
              <Caption>It is against the {REFERENCES[reference].toLowerCase()}.</Caption>
            </div>
          )}
          {hasCells && <StripControls grid={grid} />}
          <Caption>
            Ground truth has {count(scene.truth_spp, "sample")} per pixel and a noise of{" "}
            {figure(scene.truth_noise)}.
            {!scene.textured && " The scene has no texture, so every filter gives the same image."}
            {!isTimed && " Times come from different machines, so they colour nothing."}
          </Caption>
        </aside>
      </div>
    </>
  );
}
