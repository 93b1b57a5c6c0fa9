// The panes of the Compare view.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { clamp, type Pair } from "../../lists";
import type { Source } from "../../model/sources";
import { Badge, Notice, Prose } from "../../parts/blocks";
import type { Camera } from "../../pictures/camera";
import { drag } from "../../pictures/drag";
import { contains, frame, pointIn } from "../../pictures/region";
import { Viewport, type ViewportProps } from "../../pictures/viewport";
import { address, set } from "../../state/address";
import { ARROWS } from "../../state/keys";
import { type MapChoice, mapPane } from "./map-pane";
import { Readout } from "./readout";
import type { Values } from "./values";

export const MODES = [
  ["side", "Side by side"],
  ["slider", "Slider"],
  ["flip", "Flip"],
] as const;

export function flip(): void {
  set({ showing: address.get("showing") === "b" ? null : "b" });
}

interface StageProps {
  a: Source;
  b: Source;
  mode: (typeof MODES)[number][0];
  map: MapChoice;
  reference: Source;
  camera: Camera;
  values: Values;
  onSize(size: Pair): void;
  onKeyDown(event: KeyboardEvent): void;
}

export function Stage(props: StageProps) {
  const { a, b, mode, map, camera, values, onSize, onKeyDown } = props;
  // The pointer is kept as a place in the pane, so that the pixel follows a pan or a zoom.
  const [pointer, setPointer] = useState<Pair>();
  const point =
    pointer && camera.window
      ? pointIn(frame(camera, camera.window), camera.zoom, pointer)
      : camera.shownCentre;
  const pixel: Pair = [Math.floor(point[0]), Math.floor(point[1])];
  const marked = camera.region && contains(camera.region, pixel) ? pixel : undefined;
  const hasBoth = Boolean(a.image && b.image);
  const common = {
    look: camera,
    takesTouch: true,
    marked: hasBoth ? marked : undefined,
    onSize,
    onPoint: setPointer,
  };
  const view = (source: Source, more?: Partial<ViewportProps>) => {
    const image = values.shown[source === a ? 0 : 1];
    return !image && values.error ? (
      <span class="viewport absent">This exposure needs the picture's floats: see above.</span>
    ) : (
      <Viewport label={source.label} image={image} {...common} {...more} />
    );
  };
  const [nameA, nameB] = [a, b].map((source, index) => (
    <span key={index}>
      <b class="letter">{"AB"[index]}</b>
      {source.label}
    </span>
  ));
  const isShowingB = address.get("showing") === "b";
  const third = hasBoth && mapPane({ ...props, common });
  return (
    <>
      {hasBoth && <Readout values={values} pixel={marked} isPointed={Boolean(pointer)} map={map} />}
      <section
        class={mode === "side" ? "stage" : "stage stacks"}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys.
        tabIndex={0}
        aria-label="Pictures. Arrow keys choose another method."
        data-first-focus
        onKeyDown={onKeyDown}
      >
        {!hasBoth || mode === "side" ? (
          <>
            <Pane caption={nameA}>{a.image ? view(a) : <Absent source={a} />}</Pane>
            <Pane caption={nameB}>{b.image ? view(b) : <Absent source={b} />}</Pane>
          </>
        ) : mode === "slider" ? (
          <Pane caption={[nameA, nameB]}>
            <Slider>
              {view(a)}
              {view(b)}
            </Slider>
          </Pane>
        ) : (
          <Pane
            caption={[
              isShowingB ? nameB : nameA,
              <span key="hint" class="muted">
                Click or press f to flip
              </span>,
            ]}
          >
            {view(isShowingB ? b : a, { onClick: flip })}
          </Pane>
        )}
        {third && <Pane caption={third.caption}>{third.content}</Pane>}
      </section>
    </>
  );
}

export function Pane({
  caption,
  children,
}: {
  caption: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <figure class="pane">
      <figcaption>{caption}</figcaption>
      {children}
    </figure>
  );
}

/** Stands in the place of a picture that there is not. */
function Absent({ source: { cell, label } }: { source: Source }) {
  return (
    <div class="failure">
      {cell && cell.status !== "ok" ? (
        <>
          <Badge word={cell.status} /> <b>{cell.blamed}</b>
          <p>
            <Prose text={cell.reason} />
          </p>
          {cell.log && <pre class="log">{cell.log}</pre>}
        </>
      ) : (
        <Notice>{label} has no picture of this scene in this run.</Notice>
      )}
    </div>
  );
}

/** Its first child shows left of the divider, and its second right of it. */
export function Slider({ children }: { children: ComponentChildren }) {
  const split = clamp(address.number("split", 50), 0, 100);
  const move = (percent: number) => set({ split: clamp(percent, 0, 100).toFixed(1) });
  const press = (start: PointerEvent) => {
    const { left, width } = (
      (start.currentTarget as Element).parentElement as Element
    ).getBoundingClientRect();
    drag(start, (event) => move((100 * (event.clientX - left)) / width));
  };
  const key = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    move(split + 2 * (arrow[0] - arrow[1]));
  };
  return (
    <div class="slider" style={{ "--split": `round(${split}%, 1px)` }}>
      {children}
      <div
        class="divider"
        role="slider"
        tabIndex={0}
        aria-label="Divider"
        aria-valuenow={split}
        onPointerDown={press}
        onKeyDown={key}
      />
    </div>
  );
}
