// The keys of the page. Each part that is on screen adds its own.
import { useLayoutEffect } from "preact/hooks";

import type { Pair } from "../lists";

/** By `KeyboardEvent.key`. */
export type Keys = Record<string, (event: KeyboardEvent) => void>;

export const ARROWS: Record<string, Pair | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const active = new Set<Keys>();

export function useKeys(keys: Keys): void {
  useLayoutEffect(() => {
    active.add(keys);
    return () => void active.delete(keys);
  });
}

const STEPS = ["Home", "End", "PageUp", "PageDown", ...Object.keys(ARROWS)];

/** A menu whose reader steps through it, and so is typing no name into it. */
let stepped: EventTarget | null = null;

addEventListener("focusout", () => {
  stepped = null;
});

addEventListener("keydown", (event) => {
  const field = (event.target as Element).closest?.("input, select, dialog");
  const isSlider = field?.matches("[type=range]");
  if (field && STEPS.includes(event.key)) {
    if (field.matches("select")) stepped = field;
    return;
  }
  const isTyping = field && field !== stepped && !isSlider;
  // AltGr, which some layouts need for brackets, reads as Ctrl with Alt.
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
  const action = [...active].find((keys) => Object.hasOwn(keys, event.key))?.[event.key];
  if (!action && event.key.length === 1) stepped = null;
  // A Mac types brackets with Alt alone.
  const isBracket = event.altKey && "[]".includes(event.key);
  if (!action || isTyping || (isShortcut && !isBracket) || event.defaultPrevented) return;
  event.preventDefault();
  action(event);
});
