// What the views know about cells: their metrics, their names, and which one is chosen.
"use strict";

/**
 * Three significant digits, or more before the point.
 * @param {number} value
 */
function figure(value) {
  if (!Number.isFinite(value)) return "∞";
  const magnitude = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value)));
  return value.toFixed(clamp(2 - magnitude, 0, 9));
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds === 0) return "0 ms";
  return seconds < 1 ? `${figure(seconds * 1e3)} ms` : `${figure(seconds)} s`;
}

/** @param {number} bytes */
function memorySize(bytes) {
  return bytes < 1e6 ? `${figure(bytes / 1e3)} kB` : `${figure(bytes / 1e6)} MB`;
}

/** @param {number} value */
function fourPlaces(value) {
  return value.toFixed(4);
}

/** @type {Record<Metric["unit"], (value: number) => string>} */
const FORMATS = {
  mean: fourPlaces,
  level: (value) => value.toFixed(3),
  share: (value) => `${(100 * value).toFixed(1)}%`,
  decibels: figure,
  count: figure,
  seconds: duration,
};

const METRICS = d3.sort(outline.metrics, (metric) => metric.place);

/**
 * @param {Metric} metric
 * @param {Cell} cell
 */
function metricOf(metric, cell) {
  if (cell.status !== "ok") return undefined;
  /** @type {number | null | undefined} */
  const value = metric.field.split(".").reduce((/** @type {any} */ at, name) => at?.[name], cell);
  return value ?? (metric.unit === "decibels" ? Infinity : undefined);
}

/**
 * @param {Metric} metric
 * @param {Cell} cell
 */
function metricText(metric, cell) {
  const value = metricOf(metric, cell);
  return value === undefined ? "–" : FORMATS[metric.unit](value);
}

/** @param {Cell[]} cells */
function finished(cells) {
  return cells.filter((cell) => cell.status === "ok");
}

/** @param {FinishedCell} cell */
function errorOf(cell) {
  return cell.accuracy.rmse;
}

/** @param {Cell[]} cells */
function timesAreComparable(cells) {
  return new Set(finished(cells).map((cell) => cell.machine)).size <= 1;
}

/**
 * @template Item, Value
 * @param {Item[]} items
 * @param {(item: Item) => Value} read
 */
function distinct(items, read) {
  return [...new Set(items.map(read))];
}

/** @param {Method} method */
function methodName({ sampler, filter, post }) {
  return [sampler, filter, post].filter(Boolean).join(" + ");
}

/**
 * A cell's name, without the filter where that has no effect.
 * @param {Scene} scene
 * @param {Cell} cell
 */
function cellName(scene, cell) {
  return methodName({ ...cell, filter: scene.textured ? cell.filter : null });
}

/**
 * @param {Cell} cell
 * @returns {Changes}
 */
function cellAddress({ scene, sampler, filter, post, spp }) {
  return { scene, sampler, filter, post, spp };
}

/** The scene in the address, or else the one that the first screen shows. */
function addressedScene() {
  const named = (/** @type {string | null | undefined} */ wanted) =>
    outline.scenes.find(({ name }) => name === wanted);
  const group = outline.groups.find(({ group }) => group === address.get("group"));
  const shown = (group ?? outline.groups[0])?.showcases[0]?.scene;
  return named(address.get("scene")) ?? named(shown) ?? outline.scenes[0];
}

/** The scene in the address, and its cells. */
async function chosenScene() {
  const scene = addressedScene();
  const data = scene && (await loadScene(scene));
  if (!data?.cells.length) throw new Error("This run has no cells for the scene.");
  if (!address.has("scene"))
    remember({ scene: scene.name, x: address.get("x"), y: address.get("y") });
  return { scene, ...data };
}

/**
 * The cell nearest to the address. What that leaves open comes from the best pair.
 * @param {Scene} scene
 * @param {Cell[]} cells
 */
function chosenCell(scene, cells) {
  const group = outline.groups.find(({ group }) => group === scene.group);
  const wanted = /** @type {const} */ ([
    ["spp", group?.headline_spp],
    ["sampler", group?.best?.sampler],
    ["filter", group?.best?.filter],
    ["post", ""],
  ]);
  let candidates = cells;
  for (const [name, fallback] of wanted) {
    const values = distinct(candidates, (cell) => cell[name] ?? "");
    const value = chosen(
      name,
      values,
      values.find((value) => value === fallback),
    );
    candidates = candidates.filter((cell) => (cell[name] ?? "") === value);
  }
  return candidates[0];
}

/** @param {Cell[]} cells */
function sampleCounts(cells) {
  return d3.sort(distinct(cells, (cell) => cell.spp));
}

const GROUP_NAMES = { texture: "Texture scenes", path: "Path-traced scenes" };

/** @param {Scene} scene */
function sceneMenu(scene) {
  /** @type {[string, string, string][]} */
  const options = outline.scenes.map(({ name, group }) => [name, name, GROUP_NAMES[group]]);
  return menu("Scene", options, scene.name, (name) => go({ scene: name }));
}

/** @param {Scene} scene */
function sceneKeys(scene) {
  return {
    "[": () => go({ scene: cycle(outline.scenes, scene, -1).name }),
    "]": () => go({ scene: cycle(outline.scenes, scene).name }),
  };
}
