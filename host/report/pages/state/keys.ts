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

addEventListener("keydown", (event) => {
  const isTyping = (event.target as Element).closest?.("input, select, dialog");
  // AltGr, which some layouts need for brackets, reads as Ctrl with Alt.
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
  const action = [...active].find((keys) => Object.hasOwn(keys, event.key))?.[event.key];
  // A Mac types brackets with Alt alone.
  const isBracket = event.altKey && "[]".includes(event.key);
  if (!action || isTyping || (isShortcut && !isBracket) || event.defaultPrevented) return;
  event.preventDefault();
  action(event);
});
