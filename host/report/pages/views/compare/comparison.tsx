// Two pictures and their map, with the controls and keys that do not depend on where they came from.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { clamp, cycle, type Pair } from "../../lists";
import type { Source } from "../../model/sources";
import { useTitle } from "../../parts/blocks";
import { chosenOf, Menu, type Option, Switcher } from "../../parts/controls";
import { Camera, ZoomControls } from "../../pictures/camera";
import { ExposureControl } from "../../pictures/exposure";
import { picture } from "../../pictures/images";
import { MAPS, type MapKind } from "../../pictures/maps";
import { area, middle, overlap, type Region, whole } from "../../pictures/region";
import { address, type Changes, cameFrom, go, set } from "../../state/address";
import { outline } from "../../state/files";
import { ARROWS, useKeys } from "../../state/keys";
import { useResource } from "../../state/resource";
import type { MapChoice } from "./map-pane";
import { flip, MODES, Stage } from "./stage";
import { SPREADS, useValues, type Values } from "./values";

interface Props {
  title: string;
  sources: Source[];
  /** Those of `sources` that errors can be measured against. */
  references: Source[];
  a: Source;
  b: Source;
  /** Where to look first. */
  focus: Pair;
  chooseA(id: string): Changes;
  chooseB(id: string): Changes;
  /** Answers an arrow key on the pictures. */
  walk(across: number, down: number): void;
  /** The view to leave for if no link led here, and the words for that. */
  parent: [view: string, label: string];
  controls?: ComponentChildren;
  details(values: Values, region: Region | undefined): ComponentChildren;
}

function mapsOf(a: Source, b: Source, references: Source[]): [MapChoice, string][] {
  const isOffered: Record<string, unknown> = {
    "hdr-flip": a.hdrFlipMap && b.id === references[0].id,
    worse: !a.checked,
    rays: a.cell?.status === "ok" && a.cell.ray_map,
  };
  const all: [MapChoice, string][] = [
    ...(Object.keys(MAPS) as MapKind[]).map((kind): [MapKind, string] => [kind, MAPS[kind].label]),
    ["hdr-flip", "HDR-FLIP"],
    ["worse", "Worse"],
    ["rays", "Rays"],
    ["none", "None"],
  ];
  return all.filter(([kind]) => !(kind in isOffered) || isOffered[kind]);
}

export function Comparison(props: Props) {
  const { title, sources, references, a, b, parent } = props;
  const mode = chosenOf("mode", MODES);
  const maps = mapsOf(a, b, references);
  const map = chosenOf("map", maps);
  const reference =
    references.find(({ id }) => id === b.id) ??
    references.find(({ id }) => id === address.get("against")) ??
    references[0];
  const [camera, onSize] = useCamera(a, b, props.focus);
  const values = useValues(a, b, map, reference);

  const pin = () => !a.checked && set({ b: a.id });
  const leave = () => (cameFrom() ? history.back() : go({ view: parent[0] }));
  const next = (options: readonly (readonly [string, string])[], current: string) =>
    cycle(
      options.map(([each]) => each),
      current,
    );
  useTitle(title);
  useKeys({
    ...camera.keys,
    f: () => (mode === "flip" ? flip() : set({ mode: "flip", showing: "b" })),
    m: () => set({ mode: next(MODES, mode) }),
    e: () => set({ map: next(maps, map) }),
    p: pin,
    Escape: leave,
  });

  const onKeyDown = (event: KeyboardEvent) => {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.target !== event.currentTarget) return;
    event.preventDefault();
    props.walk(...arrow);
  };
  // Without a texture the cells of a sampler share a name, and one stands for them all.
  const optionsWith = (own: Source): Option[] => {
    const byLabel = new Map([...sources, own].map((source) => [source.label, source]));
    return [...byLabel.values()].map(({ id, label, group }) => [id, label, group]);
  };
  return (
    <>
      <h1 class="unseen">{title}</h1>
      <div class="toolbar">
        {props.controls}
        <ZoomControls camera={camera} />
        <ExposureControl />
        <button type="button" class="quiet aside-link" title="Esc" onClick={leave}>
          ← {cameFrom() ? "Back" : parent[1]}
        </button>
      </div>
      <div class="toolbar">
        <Menu label="A" options={optionsWith(a)} value={a.id} sets={props.chooseA} />
        <Menu label="B" options={optionsWith(b)} value={b.id} sets={props.chooseB} />
        <button
          type="button"
          title="Keep A as B while you choose another (p)"
          disabled={Boolean(a.checked)}
          onClick={pin}
        >
          Pin as B
        </button>
        <Switcher label="Mode" options={MODES} value={mode} sets="mode" />
        <Switcher label="Map" options={maps} value={map} sets="map" />
      </div>
      {map === "worse" && (
        <div class="toolbar">
          <Switcher
            label="Errors"
            options={SPREADS}
            value={chosenOf("spread", SPREADS)}
            sets="spread"
          />
          {reference.id === b.id ? (
            <span class="caption">
              B is the reference, which has no error. Choose another B to see where each is worse.
            </span>
          ) : (
            <Switcher
              label="Against"
              options={references.map(({ id, label }) => [id, label])}
              value={reference.id}
              sets="against"
            />
          )}
        </div>
      )}
      <Stage {...{ a, b, reference, mode, map, camera, values, onSize, onKeyDown }} />
      {props.details(values, camera.region)}
    </>
  );
}

/** The first zoom follows the height of the panes alone, which no mode changes. */
function useCamera(a: Source, b: Source, focus: Pair): [Camera, (size: Pair) => void] {
  const [window, setWindow] = useState<Pair>();
  const load = ({ image }: Source) => (image ? picture(image) : undefined);
  const regions = [useResource(load(a)), useResource(load(b))].flatMap(
    (each) => each?.value?.region ?? [],
  );
  const { width, height } = (a.checked && regions[0]) || outline.run;
  const size: Pair = [width, height];
  const common = regions.reduce(overlap, whole(size));
  const kept = area(common) > 0 ? common : (regions[0] ?? whole(size));
  const camera = new Camera({
    size,
    focus: a.checked || area(kept) < width * height ? middle(kept) : focus,
    names: ["x", "y", "scale"],
    firstZoom: clamp(
      (window?.[1] ?? 0) / kept.height,
      Math.round(2 * devicePixelRatio),
      10 * devicePixelRatio,
    ),
    window,
  });
  return [camera, setWindow];
}
