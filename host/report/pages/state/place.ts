// Where the reader is in a view: what is scrolled how far, and what has the focus.
import type { Pair } from "../lists";

export interface Place {
  page: Pair;
  scrolled: Pair[];
  /** The index of the focused element among those that can be. */
  focus: number;
}

const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];
const scrollers = () => all("main .scrolls");
const focusable = () => all("main :is(a, button, select, input, summary, [tabindex])");

export function notePlace(): Place {
  return {
    page: [scrollX, scrollY],
    scrolled: scrollers().map((node) => [node.scrollLeft, node.scrollTop]),
    focus: focusable().indexOf(document.activeElement as HTMLElement),
  };
}

/** One address always draws the same elements, so their order is enough to find them again. */
export function restorePlace(place: Place | "top"): void {
  // Charts and grids take their sizes from the first layout.
  requestAnimationFrame(() => {
    if (place === "top") {
      scrollTo(0, 0);
      if (document.activeElement?.matches("main *")) return;
      (all("[data-first-focus]")[0] ?? all("main")[0]).focus({ preventScroll: true });
      return;
    }
    for (const [index, node] of scrollers().entries()) {
      node.scrollTo(...(place.scrolled[index] ?? [0, 0]));
    }
    scrollTo(...place.page);
    focusable()[place.focus]?.focus({ preventScroll: true });
  });
}
