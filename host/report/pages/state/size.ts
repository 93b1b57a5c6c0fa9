// What only the browser's layout knows: how large an element is, and whether it is in sight.
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import type { Pair } from "../lists";

type Held = RefObject<Element | null>;

/** In whole CSS pixels, and 0 before the first layout. */
export function useWidth(held: Held): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const node = held.current as Element;
    const measure = () => setWidth(Math.floor(node.getBoundingClientRect().width));
    measure();
    // Drawing changes heights, which must not happen while sizes are being reported.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(node);
    return () => observer.disconnect();
  }, [held]);
  return width;
}

/** In device pixels, and undefined before the first layout. */
export function useDeviceSize(held: Held): Pair | undefined {
  const [size, setSize] = useState<Pair>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect, devicePixelContentBoxSize }]) => {
      // The exact size is missing in Safari, and ignores an emulated pixel ratio in Chromium.
      const exact = devicePixelContentBoxSize?.[0];
      const [width, height] = [contentRect.width, contentRect.height].map((side) =>
        Math.round(side * devicePixelRatio),
      );
      const isExact = exact && Math.abs(exact.inlineSize - width) <= 1;
      setSize(isExact ? [exact.inlineSize, exact.blockSize] : [width, height]);
    });
    const hasExactSize = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
    const box = hasExactSize ? "device-pixel-content-box" : "content-box";
    observer.observe(held.current as Element, { box });
    return () => observer.disconnect();
  }, [held]);
  return size;
}

export function useIsInSight(held: Held): boolean {
  const [isInSight, setInSight] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setInSight(entries[entries.length - 1].isIntersecting),
      { rootMargin: "200px" },
    );
    observer.observe(held.current as Element);
    return () => observer.disconnect();
  }, [held]);
  return isInSight;
}
