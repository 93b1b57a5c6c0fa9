// One scene: its ground truth, the grid of crops, and the controls of both.
"use strict";

/** @returns {Promise<View>} */
async function sceneView() {
  const { scene, cells: everyCell, focus } = await chosenScene();
  const { spp } = chosenCell(scene, everyCell);
  const cells = everyCell.filter((cell) => cell.spp === spp);
  const comparable = timesAreComparable(cells);
  const metrics = METRICS.filter(
    (metric) =>
      metric.key === "rmse" ||
      (metric.colouring !== "never" &&
        (comparable || metric.unit !== "seconds") &&
        cells.some((cell) => metricOf(metric, cell) !== undefined)),
  );
  const metric = metrics.find(({ key }) => key === address.get("metric")) ?? metrics[0];
  const layer = chosen("show", ["render", "error"]);
  const order = chosen("arrange", ["best", "name"]);
  const size = chosen("crop", ["fit", "medium", "large"]);

  const camera = new Camera(
    [outline.run.width, outline.run.height],
    focus,
    "zoom",
    Math.round(3 * devicePixelRatio),
  );
  const truthCrop = new Viewport(camera, "Ground truth, cropped").allowPanning();
  truthCrop.showWhenVisible(scene.truth.image);
  const locator = new Locator(camera, "Ground truth, with the crop outlined");
  locator.showWhenVisible(scene.truth.image);
  const place = element("span", { class: "crop-place" });
  camera.listeners.push(() => {
    const { left, top, width, height } = truthCrop.region;
    place.textContent = `${width} × ${height} pixels from ${left}, ${top}`;
  });

  const shading = metricShading(metric, cells);
  const grid = new CropGrid(
    scene,
    order === "best" ? bestFirst(cells, metric) : cells,
    camera,
    (cell) => (layer === "error" ? cell.diff : cell.image),
    shading,
  );
  const counts = sampleCounts(everyCell);
  const toolbar = element(
    "div",
    { class: "toolbar" },
    sceneMenu(scene),
    counts.length > 1 && nameMenu("spp", "spp", counts, spp),
    menu(
      "Colour by",
      metrics.map(({ key, label }) => [key, label]),
      metric.key,
      (key) => go({ metric: key }),
    ),
    switcher(
      "Order",
      "arrange",
      [
        ["best", "Best first"],
        ["name", "As listed"],
      ],
      order,
    ),
    switcher(
      "Show",
      "show",
      [
        ["render", "Render"],
        ["error", "Error"],
      ],
      layer,
    ),
    switcher(
      "Crops",
      "crop",
      [
        ["fit", "Fit"],
        ["medium", "Medium"],
        ["large", "Large"],
      ],
      size,
    ),
    camera.controls(),
  );
  const facts = `Ground truth has ${d3.format(",")(scene.truth_spp)} samples per pixel and a noise of ${figure(scene.truth_noise)}.`;
  const aside = element(
    "aside",
    {},
    element("h1", {}, scene.name),
    element("p", { class: "muted" }, scene.description),
    locator.canvas,
    element(
      "div",
      { class: "truth-crop" },
      truthCrop.canvas,
      caption(
        element("b", {}, "Ground truth"),
        element("br"),
        place,
        element("br"),
        "Drag any picture to move every crop.",
      ),
    ),
    shading.legend,
    layer === "error" && mapLegend("error"),
    stripControls(scene, grid, truthCrop),
    caption(
      facts,
      !scene.textured && " It has no texture, so every filter gives the same image.",
      !comparable && " Times come from different machines, so they colour nothing.",
    ),
  );
  const width = {
    fit: fittingCropWidth(scene.textured ? grid.filters.length : 5),
    medium: 144,
    large: 240,
  }[size];
  const layout = element(
    "div",
    {
      class: "scene-layout",
      style: `--crop-width:${width}px;--crop-height:${Math.round((3 * Number(width)) / 4)}px`,
    },
    aside,
    grid.element,
  );
  return {
    element: element("div", {}, toolbar, layout),
    title: scene.name,
    keys: {
      ...camera.keys(),
      ...sceneKeys(scene),
      e: () => go({ show: cycle(["render", "error"], layer) }),
    },
  };
}

/**
 * Sorts cells so that rows and columns each run from the best mean to the worst. Samplers that
 * traced more rays than the rest come after them, since their lead is bought.
 * @param {Cell[]} cells
 * @param {Metric} metric
 */
function bestFirst(cells, metric) {
  const usualRays = d3.median(finished(cells), (cell) => cell.rays_per_pixel) ?? 0;
  const badness = (/** @type {Cell[]} */ line) => {
    const mean = d3.mean(line, (cell) => {
      const value = metricOf(metric, cell);
      return metric.colouring === "linear" || value === undefined ? value : Math.log(value);
    });
    return mean === undefined ? Infinity : metric.higher_is_better ? -mean : mean;
  };
  const isCostly = (/** @type {Cell[]} */ line) =>
    (d3.mean(finished(line), (cell) => cell.rays_per_pixel) ?? Infinity) > outline.budget_slack * usualRays;
  const rows = d3.sort(
    d3.groups(cells, rowName),
    ([, line]) => isCostly(line),
    ([, line]) => badness(line),
  );
  const columns = d3.rollup(cells, badness, (cell) => cell.filter);
  return rows.flatMap(([, line]) => d3.sort(line, (cell) => columns.get(cell.filter)));
}

/**
 * The widest crop with which the grid needs no scrolling sideways.
 * @param {number} columns
 */
function fittingCropWidth(columns) {
  const page = Math.min(document.documentElement.clientWidth, 1800);
  const beside = page > 1100 ? 612 : 186;
  return clamp(Math.floor((page - beside) / Math.max(columns, 4)) - 2, 64, 192);
}

/**
 * One colour scale for a metric over the cells of a grid.
 * @param {Metric} metric
 * @param {Cell[]} cells
 */
function metricShading(metric, cells) {
  const values = cells.map((cell) => metricOf(metric, cell) ?? NaN).filter(Number.isFinite);
  const [least = 0, most = 0] = d3.extent(values);
  const scale = (metric.colouring === "linear" || least <= 0 ? d3.scaleLinear() : d3.scaleLog())
    .domain(metric.higher_is_better ? [most, least] : [least, most])
    .clamp(true);
  const colour = (/** @type {number} */ share) => d3.interpolateViridis(0.97 - 0.9 * share);
  /** @type {[number, string][]} */
  const labels = [0, 0.5, 1].map((share) => [share, FORMATS[metric.unit](scale.invert(share))]);
  return {
    metric,
    legend: legend(
      `${metric.label} of the whole image, best on the left. ${metric.help}.`,
      d3.quantize(colour, 40),
      labels,
    ),
    /** @param {Cell} cell */
    style(cell) {
      const value = metricOf(metric, cell);
      if (value === undefined) return null;
      const background = colour(scale(value));
      return `background:${background};color:${d3.lab(background).l > 50 ? "#000" : "#fff"}`;
    },
  };
}
