// Two clips in step, side by side or under the slider, and the controls that move them.
import { useState } from "preact/hooks";

import { download } from "../../download";
import type { Pair } from "../../lists";
import type { Clip } from "../../model/motion";
import { Badge, Notice, Prose } from "../../parts/blocks";
import { chosenOf, Field, Switcher } from "../../parts/controls";
import type { Camera } from "../../pictures/camera";
import { NoValues } from "../../pictures/folder";
import { cssColour, Legend, MapLegend } from "../../pictures/legends";
import { Viewport } from "../../pictures/viewport";
import { set } from "../../state/address";
import { embedded, outline } from "../../state/files";
import { useKeys } from "../../state/keys";
import type { MovingScene } from "../../types";
import { Pane, Slider } from "../compare/stage";
import { animatedPng } from "./loop";
import { LOOPS, loopOf, pausedAt, SPEEDS, usePlayback } from "./playback";

export const LAYOUTS = [
  ["side", "Side by side"],
  ["slider", "Slider"],
] as const;

export const SHOWN = [
  ["frames", "Frames"],
  ["flicker", "Flicker map"],
  ["error", "Error"],
] as const;

interface Props {
  scene: MovingScene;
  clips: [Clip, Clip];
  camera: Camera;
  onSize(size: Pair): void;
}

export function Player({ scene, clips, camera, onSize }: Props) {
  const [frames, shown] = [scene.images.length, chosenOf("show", SHOWN)];
  const rate = scene.frame_rate * Number(chosenOf("speed", SPEEDS));
  const playable = clips.flatMap(({ images }) => (images ? [images] : []));
  const frame = usePlayback(
    [...playable, ...(shown === "error" ? [scene.images] : [])],
    frames,
    rate,
  );

  const paused = pausedAt(frames);
  const toggle = () => set({ frame: paused === undefined ? frame + 1 : "all" });
  const step = (steps: number) => () =>
    set({ frame: (((paused ?? frame) + steps + frames) % frames) + 1 });
  useKeys(embedded ? {} : { k: toggle, ",": step(-1), ".": step(1) });
  const onKeyDown = (event: KeyboardEvent) => {
    const action = { " ": toggle, ArrowLeft: step(-1), ArrowRight: step(1) }[event.key];
    if (!action || embedded || event.altKey || event.target !== event.currentTarget) return;
    event.preventDefault();
    action();
  };

  const view = (clip: Clip) => {
    const map = clip.sequence?.measured?.flicker_map;
    if (!clip.images) return <Absent clip={clip} />;
    if (shown === "flicker" && !map) {
      return <span class="viewport absent">Flicker is what the reference does not have.</span>;
    }
    return (
      <Viewport
        label={clip.name}
        look={camera}
        image={shown === "flicker" ? map : clip.images[frame]}
        against={shown === "error" ? scene.images[frame] : undefined}
        takesTouch
        onSize={onSize}
      />
    );
  };
  const names = clips.map(({ name }, index) => (
    <span key={index} title={name}>
      <b class="letter">{"AB"[index]}</b>
      {name}
    </span>
  ));
  const isSplit = chosenOf("mode", LAYOUTS) === "slider" && playable.length === 2;
  return (
    <>
      <section
        class={isSplit ? "stage player stacks" : "stage player"}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the space bar and the arrow keys.
        tabIndex={0}
        aria-label="Player. Space pauses, and the arrow keys step."
        data-first-focus
        data-frame={frame + 1}
        onKeyDown={onKeyDown}
      >
        {isSplit ? (
          <Pane caption={names}>
            <Slider>{clips.map(view)}</Slider>
          </Pane>
        ) : (
          clips.map((clip, index) => (
            <Pane key={index} caption={names[index]}>
              {view(clip)}
            </Pane>
          ))
        )}
      </section>
      {shown === "flicker" && <FlickerLegend />}
      {shown === "error" && <MapLegend kind="error" />}
      {embedded ? (
        <Notice>
          This file holds only the middle frame of each sequence, with its flicker map and figures.
          The report's folder plays all {frames}.
        </Notice>
      ) : (
        <div class="toolbar transport">
          <Field label="Frames">
            <button type="button" aria-label="Previous frame" title="(,)" onClick={step(-1)}>
              ‹
            </button>
            <button type="button" class="play" title="(k)" onClick={toggle}>
              {paused === undefined ? "Pause" : "Play"}
            </button>
            <button type="button" aria-label="Next frame" title="(.)" onClick={step(1)}>
              ›
            </button>
          </Field>
          <label class="field scrubber">
            <input
              type="range"
              aria-label="Frame"
              min={1}
              max={frames}
              value={(paused ?? frame) + 1}
              onPointerDown={() => paused === undefined && toggle()}
              onInput={({ currentTarget }) => set({ frame: currentTarget.value })}
            />
            <span style={{ minWidth: `${2 * String(frames).length + 3}ch` }}>
              {frame + 1} / {frames}
            </span>
          </label>
          <Switcher label="Speed" options={SPEEDS} value={chosenOf("speed", SPEEDS)} sets="speed" />
          <Switcher label="Loop" options={LOOPS} value={chosenOf("loop", LOOPS)} sets="loop" />
          <SaveLoop scene={scene} clips={clips} camera={camera} rate={rate} />
        </div>
      )}
    </>
  );
}

/** Saves the crop of both clips side by side, at this zoom and speed. */
function SaveLoop({ scene, clips, camera, rate }: Omit<Props, "onSize"> & { rate: number }) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: Error }>({});
  const playable = clips.filter(({ images }) => images);
  const save = async () => {
    if (!camera.region) return;
    setState({ isBusy: true });
    const pathsAt = (frame: number) => playable.flatMap(({ images }) => images?.[frame] ?? []);
    const frames = loopOf(scene.images.length).map(pathsAt);
    try {
      const file = await animatedPng(frames, camera.region, camera.zoom, rate);
      download(file, [scene.name, playable.map(({ name }) => name).join(" and ")], "png");
      setState({});
    } catch (error) {
      setState({ error: error as Error });
    }
  };
  return (
    <>
      <button
        type="button"
        title="The frames of A and B side by side, as an animated PNG"
        disabled={state.isBusy || playable.length === 0}
        onClick={save}
      >
        {state.isBusy ? "Saving…" : "Save loop"}
      </button>
      {state.error && <NoValues error={state.error} onMended={save} />}
    </>
  );
}

/** The map takes the steps of the error map, in tenths of a level. */
function FlickerLegend() {
  const { error_steps, step_colours } = outline;
  return (
    <Legend
      title="Flicker over all frames, in 255ths"
      colours={step_colours.map(cssColour)}
      labels={error_steps.flatMap((step, index): [number, string][] =>
        index % 3 ? [] : [[(index + 0.5) / error_steps.length, String(step / 10)]],
      )}
    />
  );
}

/** Stands in the place of frames that there are not. */
function Absent({ clip: { name, sequence } }: { clip: Clip }) {
  return (
    <div class="failure">
      {sequence ? (
        <>
          <Badge word={sequence.status} />
          <p>
            <Prose text={sequence.reason} />
          </p>
          {sequence.log && <pre class="log">{sequence.log}</pre>}
        </>
      ) : (
        <Notice>This run has no sequence “{name}” of this scene.</Notice>
      )}
    </div>
  );
}
