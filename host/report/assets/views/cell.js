// The Compare view: one cell, and any two pictures side by side, under a slider or flipped.
"use strict";

/** @type {[string, string][]} */
const MODES = [
  ["side", "Side by side"],
  ["slider", "Slider"],
  ["flip", "Flip"],
];

/** @returns {Promise<View>} */
async function cellView() {
  const [{ scene, cells, focus }, plugins] = await Promise.all([chosenScene(), loadPlugins()]);
  const cell = chosenCell(scene, cells);
  const parts = plugins.filter(({ kind, name }) => kind !== "kernel" && cell[kind] === name);
  const sources = sourcesOf(scene, cells, cell, parts);
  const find = (/** @type {string | null | undefined} */ id) =>
    sources.find((source) => source.id === id);
  const a = find(address.get("a")) ?? sources[0];
  const wantedB = find(address.get("b"));
  const b = find(a.counterpart) ?? (wantedB && !wantedB.counterpart ? wantedB : sources[1]);

  const modes = MODES.map(([mode]) => mode);
  const mode = chosen("mode", modes);
  /** @type {[string, string][]} */
  const maps = Object.entries(MAPS).map(([kind, { label }]) => [kind, label]);
  if (a.cell?.status === "ok" && a.cell.ray_map) maps.push(["rays", "Rays"]);
  maps.push(["none", "None"]);
  const mapKinds = maps.map(([kind]) => kind);
  const mapKind = chosen("map", mapKinds);
  const stage = await Stage.open(scene, [a, b], focus, mode, mapKind);

  const samplers = distinct(cells, (each) => each.sampler);
  const filters = distinct(cells, (each) => each.filter);
  const posts = distinct(cells, (each) => each.post ?? "");
  const counts = sampleCounts(cells);
  const pin = () => go({ a: null, b: sourceId(cell) });
  /** @type {[string, string, string][]} */
  const options = sources.map(({ id, label, group }) => [id, label, group]);
  const chooseB = (/** @type {string} */ id) =>
    go({ b: id, a: find(id)?.counterpart ?? (a.counterpart ? null : address.get("a")) });
  const toolbars = [
    element(
      "div",
      { class: "toolbar" },
      sceneMenu(scene),
      nameMenu("Sampler", "sampler", samplers, cell.sampler),
      nameMenu("Filter", "filter", filters, cell.filter),
      posts.length > 1 && nameMenu("Post-process", "post", posts, cell.post ?? ""),
      counts.length > 1 && nameMenu("spp", "spp", counts, cell.spp),
      badge(cell.status === "ok" ? cell.verdict : cell.status),
      link({ view: "scene" }, { class: "aside-link" }, "Back to the grid"),
    ),
    element(
      "div",
      { class: "toolbar" },
      menu("A", options, a.id, (id) => go({ a: id })),
      menu("B", options, b.id, chooseB),
      button("Pin as B", pin, { title: "Keep this cell as B while you choose another (p)" }),
      switcher("Mode", "mode", MODES, mode),
      switcher("Map", "map", maps, mapKind),
      stage.camera.controls(),
    ),
  ];
  stage.element.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.target !== stage.element) return;
    event.preventDefault();
    // The address is read afresh, since keys can come faster than views are built.
    const { sampler, filter } = chosenCell(scene, cells);
    go({ filter: cycle(filters, filter, arrow[0]), sampler: cycle(samplers, sampler, arrow[1]) });
  });

  const heading = element("h1", { class: "unseen" }, `${cellName(scene, cell)} on ${scene.name}`);
  return {
    element: element(
      "div",
      {},
      heading,
      toolbars,
      stage.element,
      cellDetails(scene, cell, b.cell, parts, stage.readout),
    ),
    title: heading.textContent,
    keys: {
      ...stage.camera.keys(),
      ...sceneKeys(scene),
      f: () => (mode === "flip" ? stage.flip() : go({ mode: "flip", showing: "b" })),
      m: () => go({ mode: cycle(modes, mode) }),
      e: () => go({ map: cycle(mapKinds, mapKind) }),
      p: pin,
      Escape: () => go({ view: "scene" }),
    },
  };
}

/** @param {Cell} cell */
function sourceId(cell) {
  return `${methodName(cell)} @ ${cell.spp}`;
}

/**
 * This cell, the truth, the expected images of its plugins, then every cell of the scene.
 * @param {Scene} scene
 * @param {Cell[]} cells
 * @param {Cell} cell
 * @param {PluginRecord[]} parts
 * @returns {Source[]}
 */
function sourcesOf(scene, cells, cell, parts) {
  const isSweep = sampleCounts(cells).length > 1;
  const ofCell = (/** @type {Cell} */ each) => ({
    id: sourceId(each),
    label: methodName(each) + (isSweep ? `, ${each.spp} spp` : ""),
    group: "Any cell",
    files: each.status === "ok" ? each : null,
    cell: each,
  });
  const checks = parts.flatMap(({ kind, name, checks }) =>
    checks.flatMap(({ name: check, actual, expected }, index) => {
      if (!actual || !expected) return [];
      const [group, ids] = [`Checks of ${name}`, checkIds(kind, index)];
      return [
        { id: ids.a, counterpart: ids.b, group, label: `${name} on ${check}`, files: actual },
        { id: ids.b, counterpart: ids.a, group, label: `Expected on ${check}`, files: expected },
      ];
    }),
  );
  return [
    { ...ofCell(cell), id: "cell", label: "This cell", group: "" },
    { id: "truth", label: "Ground truth", group: "", files: scene.truth },
    ...checks,
    ...cells.map(ofCell),
  ];
}

/**
 * The ids of a check's two pictures.
 * @param {PluginKind} kind
 * @param {number} index
 */
function checkIds(kind, index) {
  return { a: `${kind}-check-${index}`, b: `${kind}-expected-${index}` };
}

/**
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {Cell | undefined} other The cell shown as B.
 * @param {PluginRecord[]} parts
 * @param {HTMLElement} readout
 */
function cellDetails(scene, cell, other, parts, readout) {
  const verdicts = parts.map(({ kind, name, verdict, reasons, checks }) => {
    const pictured = checks.filter((check) => check.expected && check.actual);
    const telling = pictured.find((check) => check.verdict === "fail") ?? pictured[0];
    return element(
      "p",
      {},
      link({ view: kind, [kind]: name }, {}, element("b", {}, name)),
      " ",
      badge(verdict),
      " ",
      telling &&
        link(
          { ...checkIds(kind, checks.indexOf(telling)), scale: null },
          { class: "unbroken" },
          "Compare with expected",
        ),
      element("span", { class: "muted reason" }, reasons[0]),
    );
  });
  const about = card(
    "Verdicts",
    verdicts,
    cell.status === "ok" &&
      cell.own_weights &&
      caption("The sampler's own weights took the place of the pixel kernel."),
    element("h2", {}, "Reproduce it"),
    commandBlock(cell.command),
    cell.status === "ok" &&
      caption(
        fileLink("Render", cell.image),
        " · ",
        fileLink("Error map", cell.diff),
        " · ",
        fileLink("Ground truth", scene.truth.image),
      ),
  );
  if (cell.status !== "ok") return element("div", { class: "details" }, about);

  const columns = other && other !== cell ? [cell, other] : [cell];
  const metrics = METRICS.filter(
    (metric) => metric.unit !== "seconds" && metricOf(metric, cell) !== undefined,
  );
  const rows = metrics.map((metric) => [
    element("span", { title: metric.help }, metric.label),
    ...columns.map((each) => metricText(metric, each)),
  ]);
  const figures = card(
    "Against ground truth",
    plainTable(columns.length > 1 ? ["", "This cell", "B"] : [], rows, 1),
  );
  return element("div", { class: "details" }, readout, figures, timeCard(cell), about);
}

/**
 * @param {string} label
 * @param {string} path
 */
function fileLink(label, path) {
  return element("a", { href: localUrl(path) }, label);
}

/** @param {FinishedCell} cell */
function timeCard({ time, render_s, memory_bytes, post }) {
  /** @type {[string, number][]} */
  const stages = [
    ["Sampler", time.sampler_s],
    ["Tracing", time.tracing_s],
    ["Filter", time.filter_s],
  ];
  if (post) stages.push(["Post-process", time.post_s]);
  const shares = stages.map(([, seconds], index) =>
    element("span", {
      style: `flex:${seconds / (render_s || 1)} 0 0;background:${COLOURS[index]}`,
    }),
  );
  /** @type {Child[][]} */
  const rows = stages.map(([name, seconds], index) => [
    [element("span", { class: "swatch", style: `background:${COLOURS[index]}` }), name],
    duration(seconds),
  ]);
  rows.push(
    [element("b", {}, "One image"), element("b", {}, duration(render_s))],
    ["Prepare, once", duration(time.prepare_s)],
  );
  if (memory_bytes) rows.push(["Prepared textures", memorySize(memory_bytes)]);
  return card(
    "CPU time",
    element("div", { class: "shares", "aria-hidden": "true" }, shares),
    plainTable([], rows, 1),
  );
}
