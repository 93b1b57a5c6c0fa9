// A student's page: one case's whole images, to zoom, move and flip.

const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#viewer"));
const stage = /** @type {SVGSVGElement} */ (document.querySelector("#stage"));
const place = /** @type {HTMLElement} */ (document.querySelector("#place"));
const MOST_ZOOM = 64;

/** `x` and `y` are the image's point at the centre, and `zoom` the size of its pixels. */
const view = { id: "", layer: "submitted", width: 1, height: 1, x: 0, y: 0, zoom: 1 };

/** @param {string} selector @param {(button: HTMLElement) => void} act */
function onClick(selector, act) {
  for (const button of document.querySelectorAll(selector)) {
    button.addEventListener("click", () => act(/** @type {HTMLElement} */ (button)));
  }
}

/** @param {number} value @param {number} low @param {number} high */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** The zoom at which a region of this size fills the stage. */
function zoomToFit(width = view.width, height = view.height) {
  const box = stage.getBoundingClientRect();
  return Math.min(box.width / width, box.height / height, MOST_ZOOM);
}

function draw() {
  const box = stage.getBoundingClientRect();
  view.x = clamp(view.x, 0, view.width);
  view.y = clamp(view.y, 0, view.height);
  const [wide, high] = [box.width / view.zoom, box.height / view.zoom];
  const [left, top] = [view.x - wide / 2, view.y - high / 2];
  stage.setAttribute("viewBox", [left, top, wide, high].join(" "));
  stage.style.imageRendering = view.zoom < 1 ? "auto" : "pixelated";
  stage.firstElementChild?.setAttribute("href", `#${view.layer}-${view.id}`);
  for (const button of dialog.querySelectorAll("[data-layer]")) {
    button.ariaPressed = String(button.getAttribute("data-layer") === view.layer);
  }
  /** @param {number} start @param {number} length @param {number} size */
  const span = (start, length, size) =>
    `${Math.max(Math.floor(start), 0)} to ${Math.min(Math.ceil(start + length), size) - 1}`;
  const zoom = Number(view.zoom.toPrecision(2));
  place.textContent = `×${zoom}, x ${span(left, wide, view.width)}, y ${span(top, high, view.height)}`;
}

/** @param {number[]} region Left, top, width and height. */
function frame([left, top, width, height]) {
  Object.assign(view, { x: left + width / 2, y: top + height / 2, zoom: zoomToFit(width, height) });
  draw();
}

/** Keeps in place the point that is `right` and `down` of the stage's centre. */
function zoomBy(factor = 1, right = 0, down = 0) {
  const zoom = clamp(view.zoom * factor, Math.min(zoomToFit(), 1), MOST_ZOOM);
  view.x += right / view.zoom - right / zoom;
  view.y += down / view.zoom - down / zoom;
  view.zoom = zoom;
  draw();
}

function moveBy(right = 0, down = 0) {
  view.x += right / view.zoom;
  view.y += down / view.zoom;
  draw();
}

function show(layer = "submitted") {
  view.layer = layer;
  draw();
}

function flip() {
  show(view.layer === "submitted" ? "reference" : "submitted");
}

onClick("[data-show]", (button) => {
  const { id = "", name = "", size = "", focus = "" } = button.closest("figure")?.dataset ?? {};
  const [width, height] = size.split(" ").map(Number);
  Object.assign(view, { id, width, height, layer: button.dataset.show });
  /** @type {HTMLElement} */ (document.querySelector("#viewed")).textContent = name;
  dialog.showModal();
  stage.focus();
  frame("whole" in button.dataset ? [0, 0, width, height] : focus.split(" ").map(Number));
});
onClick("[data-layer]", (button) => show(button.dataset.layer));
onClick("[data-zoom]", (button) => zoomBy(Number(button.dataset.zoom)));
onClick("#fit", () => frame([0, 0, view.width, view.height]));
onClick("#close", () => dialog.close());
addEventListener("resize", () => dialog.open && draw());

dialog.addEventListener("keydown", (event) => {
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    f: flip,
    d: () => show("difference"),
    "+": () => zoomBy(2),
    "=": () => zoomBy(2),
    "-": () => zoomBy(0.5),
    arrowleft: () => moveBy(-80, 0),
    arrowright: () => moveBy(80, 0),
    arrowup: () => moveBy(0, -80),
    arrowdown: () => moveBy(0, 80),
  };
  const act = keys[event.key.toLowerCase()];
  if (act && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    act();
  }
});

stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const box = stage.getBoundingClientRect();
  const [right, down] = [event.x - box.x - box.width / 2, event.y - box.y - box.height / 2];
  zoomBy(2 ** (-clamp(event.deltaY, -100, 100) / 200), right, down);
});

/** Where each pointer that is down was last seen. @type {Map<number, PointerEvent>} */
const pointers = new Map();
let travelled = 0;

stage.addEventListener("pointerdown", (event) => {
  stage.setPointerCapture(event.pointerId);
  travelled = pointers.size > 0 ? Infinity : 0;
  pointers.set(event.pointerId, event);
});
stage.addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  const other = [...pointers.values()].find((pointer) => pointer !== last);
  /** @param {PointerEvent} from @param {PointerEvent} to */
  const distance = (from, to) => Math.hypot(from.x - to.x, from.y - to.y);
  pointers.set(event.pointerId, event);
  travelled += distance(last, event);
  if (other) zoomBy(distance(event, other) / Math.max(distance(last, other), 1));
  else moveBy(last.x - event.x, last.y - event.y);
});
stage.addEventListener("pointerup", () => travelled < 5 && flip());
stage.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
