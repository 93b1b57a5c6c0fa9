// Which frame is on the screen. Its clips wait for each other, so they are never out of step.
import { range } from "d3-array";
import { useEffect, useState } from "preact/hooks";

import { clamp } from "../../lists";
import { middleOf } from "../../model/motion";
import { picture } from "../../pictures/images";
import { address } from "../../state/address";
import { embedded } from "../../state/files";

export const SPEEDS = [
  ["1", "1×"],
  ["0.5", "½"],
  ["0.25", "¼"],
  ["0.125", "⅛"],
] as const;

export const LOOPS = [
  ["forward", "Forward"],
  ["bounce", "To and fro"],
] as const;

/** So many frames are loaded before they are due. A long sequence is never in memory whole. */
const AHEAD = 16;

/** The frames of one loop, in the order in which they are shown. */
export function loopOf(frames: number): number[] {
  const back = address.get("loop") === "bounce" ? range(frames - 2, 0, -1) : [];
  return [...range(frames), ...back];
}

/** The frame at which the address stops the player, counted from 0. Undefined while it plays. */
export function pausedAt(frames: number): number | undefined {
  if (embedded) return middleOf(frames);
  const given = address.get("frame");
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  if (given === "all" || (given === undefined && !isCalm)) return undefined;
  return clamp(Math.round(address.number("frame", 1)), 1, frames) - 1;
}

/** `clips` holds the paths of the frames of all that is shown. `rate` is in frames a second. */
export function usePlayback(clips: string[][], frames: number, rate: number): number {
  const paused = pausedAt(frames);
  const [shown, setShown] = useState(paused ?? 0);
  const identity = JSON.stringify([clips.map((paths) => paths[0]), address.get("loop")]);
  useEffect(() => {
    let isOver = false;
    const load = (frame: number) => clips.map((paths) => picture(paths[frame]).settled);
    const play = async () => {
      const loop = loopOf(frames);
      let due = performance.now();
      for (let step = loop.indexOf(shown) + 1; !isOver; step++) {
        const loading = range(AHEAD).map((ahead) => load(loop[(step + ahead) % loop.length]));
        await Promise.all(loading[0]);
        // A late frame delays the rest. Skipping one would hide flicker, or make some.
        due = Math.max(due + 1000 / rate, performance.now());
        // The slack keeps a frame that is due on a refresh from slipping to the next.
        while ((await new Promise(requestAnimationFrame)) < due - 4 && !isOver);
        if (!isOver) setShown(loop[step % loop.length]);
      }
    };
    if (paused === undefined) play();
    else Promise.all(load(paused)).then(() => isOver || setShown(paused));
    return () => {
      isOver = true;
    };
  }, [identity, paused, frames, rate]);
  return shown;
}
