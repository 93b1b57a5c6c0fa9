// Two methods in motion.
import { useState } from "preact/hooks";

import { clamp, cycle, type Pair } from "../../lists";
import { toBoard } from "../../model/boards";
import { type Clip, chosenClips, fullestBoard, middleOf } from "../../model/motion";
import { useTitle } from "../../parts/blocks";
import { chosenOf, Link, Menu, named, Switcher } from "../../parts/controls";
import { Camera, ZoomControls } from "../../pictures/camera";
import { set } from "../../state/address";
import { data } from "../../state/data";
import { embedded, outline } from "../../state/files";
import { useKeys } from "../../state/keys";
import { ClipFigures, ErrorOverTime } from "./figures";
import { LAYOUTS, Player, SHOWN } from "./player";

export function MotionView() {
  const { scenes, scene, clips, a, b } = chosenClips();
  const board = fullestBoard(data.rankings().get());
  const [window, setWindow] = useState<Pair>();
  const { width, height } = outline.run;
  const middle = (clip: Clip) =>
    embedded?.pictures[clip.images?.[middleOf(scene.images.length)] ?? ""];
  // Shimmer is best judged near its true size, but a single file may keep only a crop.
  const kept = [a, b].some((clip) => middle(clip)?.crop) ? embedded?.crop[1] : undefined;
  const camera = new Camera({
    size: [width, height],
    focus: board?.focuses[board.scenes.indexOf(scene.name)] ?? [width / 2, height / 2],
    names: ["x", "y", "magnify"],
    firstZoom: clamp((window?.[1] ?? 0) / (kept ?? height), Math.round(2 * devicePixelRatio), 16),
    window,
  });

  const next = (name: string, options: typeof LAYOUTS | typeof SHOWN) => () => {
    const values = options.map(([value]) => value);
    set({ [name]: cycle(values, chosenOf<(typeof values)[number]>(name, options)) });
  };
  const step = (steps: number) => () => set({ scene: cycle(scenes, scene, steps).name });
  const title = `${a.name} and ${b.name} on ${scene.name}`;
  useTitle(title);
  useKeys({
    ...camera.keys,
    "[": step(-1),
    "]": step(1),
    m: next("mode", LAYOUTS),
    e: next("show", SHOWN),
  });
  const menu = (label: string, sets: string, own: Clip) => {
    const names = new Set([...clips, own].map(({ name }) => name));
    return <Menu label={label} options={named([...names])} value={own.name} sets={sets} />;
  };
  return (
    <>
      <h1 class="unseen">{title}</h1>
      <div class="toolbar">
        <Menu
          label="Scene"
          options={named(scenes.map(({ name }) => name))}
          value={scene.name}
          sets="scene"
        />
        {menu("A", "first", a)}
        {menu("B", "second", b)}
        {board && (
          <Link class="aside-link" to={toBoard(board)}>
            See the board →
          </Link>
        )}
      </div>
      <div class="toolbar">
        <Switcher label="Mode" options={LAYOUTS} value={chosenOf("mode", LAYOUTS)} sets="mode" />
        <Switcher label="Show" options={SHOWN} value={chosenOf("show", SHOWN)} sets="show" />
        <ZoomControls camera={camera} />
      </div>
      <Player scene={scene} clips={[a, b]} camera={camera} onSize={setWindow} />
      <div class="details motion-details">
        <ClipFigures scene={scene} clips={[a, b]} />
        <ErrorOverTime scene={scene} clips={[a, b]} />
      </div>
    </>
  );
}
