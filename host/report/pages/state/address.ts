// The page's one state, which lives in the URL fragment. Every view is a function of it.
import { notePlace, type Place, restorePlace } from "./place";

/** Changes to the address. A null or undefined value removes its name. */
export type Changes = Record<string, string | number | null | undefined>;

export class Address {
  readonly #values: URLSearchParams;

  constructor(text: string) {
    this.#values = new URLSearchParams(text);
  }

  get(name: string): string | undefined {
    return this.#values.get(name) ?? undefined;
  }

  /** The value of `name` if it is one of `allowed`, else `fallback`. */
  choice<Value extends string | number>(
    name: string,
    allowed: readonly Value[],
    fallback = allowed[0],
  ): Value {
    return allowed.find((value) => String(value) === this.get(name)) ?? fallback;
  }

  number(name: string, fallback: number): number {
    const value = Number.parseFloat(this.get(name) ?? "");
    return Number.isFinite(value) ? value : fallback;
  }

  list(name: string): string[] | undefined {
    return this.get(name)?.split("\n");
  }

  get view(): string {
    return this.get("view") ?? "overview";
  }

  with(changes: Changes): Address {
    const next = new Address(String(this));
    // A place in one scene means nothing in another.
    const moves = "scene" in changes && changes.scene !== this.get("scene");
    for (const [name, value] of Object.entries({
      ...(moves && { x: null, y: null }),
      ...changes,
    })) {
      if (value == null) next.#values.delete(name);
      else next.#values.set(name, String(value));
    }
    return next;
  }

  toString(): string {
    return String(this.#values);
  }
}

/** What the browser keeps with each step of its history. */
interface Step {
  id: number;
  /** The view whose link led here. */
  from?: string;
}

/** The state on the screen. It follows `wanted` as soon as the data that this needs is loaded. */
export let address = new Address(location.hash.slice(1));
let wanted = address;
let step: Step = history.state ?? { id: Math.random() };
let pendingWrite = 0;
/** Where to put the reader once `wanted` is drawn: where they were, or at the top. */
let arrival: Place | "top" | undefined;
const places = new Map<number, Place>();
let page: { load(address: Address): Promise<unknown> | undefined; draw(): void };

/** `load` gives a promise if an address needs data that is not there yet. */
export function start(given: typeof page): void {
  page = given;
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  show();
}

async function show(): Promise<void> {
  const target = wanted;
  const loading = page.load(target);
  if (loading) {
    document.body.ariaBusy = "true";
    await loading;
    if (target !== wanted) return;
  }
  address = target;
  page.draw();
  document.body.ariaBusy = "false";
  if (arrival) restorePlace(arrival);
  arrival = undefined;
}

function write(): void {
  clearTimeout(pendingWrite);
  history.replaceState(step, "", `#${wanted}`);
}

/** Changes the state where the reader stands, as a menu or a drag does. */
export function set(changes: Changes): void {
  wanted = wanted.with(changes);
  // Browsers cap how often the history may be written, and a drag would pass that.
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(write, 100);
  show();
}

/** Changes the state as a link does: Back returns to the present place. */
export function go(changes: Changes): void {
  const next = wanted.with(changes);
  if (String(next) === String(wanted)) return;
  write();
  places.set(step.id, notePlace());
  step = { id: Math.random(), from: wanted.view };
  wanted = next;
  history.pushState(step, "", `#${wanted}`);
  arrival = "top";
  show();
}

/** The view that Back leads to, if one of the page's own links led here. */
export function cameFrom(): string | undefined {
  return step.from;
}

/** Takes up an address that the browser changed: Back, Forward or a pasted one. */
function arrive(): void {
  places.set(step.id, notePlace());
  const theme = wanted.get("theme");
  const isKnown = history.state !== null;
  step = history.state ?? { id: Math.random() };
  wanted = new Address(location.hash.slice(1));
  // The theme is the reader's, and no part of where they have been.
  if (isKnown || !wanted.get("theme")) wanted = wanted.with({ theme });
  write();
  arrival = places.get(step.id) ?? "top";
  show();
}
