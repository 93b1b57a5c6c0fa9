// Small helpers for numbers and lists.
import { range } from "d3-array";

export type Pair = [number, number];

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** The item `steps` after `current`, going round. */
export function cycle<Item>(items: readonly Item[], current: Item, steps = 1): Item {
  return items[(items.indexOf(current) + steps + items.length) % items.length];
}

export function distinct<Item, Value>(items: Item[], read: (item: Item) => Value): Value[] {
  return [...new Set(items.map(read))];
}

/** At most `count` items at even steps, with the first and the last. */
export function evenlySpread<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  return range(count).map((step) => items[Math.round((step * (items.length - 1)) / (count - 1))]);
}
