// Any two pictures of a scene: side by side, under a slider or flipped.
import { useState } from "preact/hooks";

import { clamp, cycle, distinct, type Pair } from "../../lists";
import { outcomeOf, sampleCounts } from "../../model/cells";
import { chosenScene, sceneKeys } from "../../model/choice";
import { chosenSources, type Source } from "../../model/sources";
import { Badge, useTitle } from "../../parts/blocks";
import { SceneMenu } from "../../parts/choosers";
import { chosenOf, Menu, named, type Option, Switcher } from "../../parts/controls";
import { Camera, ZoomControls } from "../../pictures/camera";
import { picture } from "../../pictures/images";
import { MAPS, type MapKind } from "../../pictures/maps";
import { area, middle, overlap, whole } from "../../pictures/region";
import { address, type Changes, cameFrom, go, set } from "../../state/address";
import { outline } from "../../state/files";
import { ARROWS, useKeys } from "../../state/keys";
import { useResource } from "../../state/resource";
import type { Cell } from "../../types";
import { Details } from "./details";
import { useValues } from "./readout";
import { flip, MODES, Stage } from "./stage";

/** A is a cell by its plugins' names, so that their menus and the other views follow it. */
function asA({ cell, id }: Source): Changes {
  if (!cell) return { a: id };
  return { a: null, sampler: cell.sampler, filter: cell.filter, post: cell.post, spp: cell.spp };
}

function leave(): void {
  if (cameFrom()) history.back();
  else go({ view: "scene" });
}

export function CompareView() {
  const { scene, cells, focus } = chosenScene();
  const { sources, a, b } = chosenSources(scene, cells);
  const mode = chosenOf("mode", MODES);
  const hasRays = a.cell?.status === "ok" && a.cell.ray_map;
  const maps: [MapKind | "rays" | "none", string][] = [
    ...(Object.keys(MAPS) as MapKind[]).map((kind): [MapKind, string] => [kind, MAPS[kind].label]),
    ...(hasRays ? [["rays", "Rays"] as ["rays", string]] : []),
    ["none", "None"],
  ];
  const map = chosenOf("map", maps);
  const [camera, onSize] = useCamera(a, b, focus);
  const values = useValues(a, b, map);

  const title = a.checked ? a.label : `${a.label} on ${scene.name}`;
  const pin = () => !a.checked && set({ b: a.id });
  useTitle(title);
  useKeys({
    ...camera.keys,
    ...(!a.checked && sceneKeys(scene)),
    f: () => (mode === "flip" ? flip() : set({ mode: "flip", showing: "b" })),
    m: () =>
      set({
        mode: cycle(
          MODES.map(([each]) => each),
          mode,
        ),
      }),
    e: () =>
      set({
        map: cycle(
          maps.map(([each]) => each),
          map,
        ),
      }),
    p: pin,
    Escape: leave,
  });

  const namesOf = (kind: "sampler" | "filter" | "post") =>
    distinct(cells, (each) => each[kind] ?? "");
  const vary = (changes: Changes) => ({ ...asA(a), ...changes });
  const walk = (event: KeyboardEvent) => {
    const [across, down] = ARROWS[event.key] ?? [0, 0];
    if ((!across && !down) || event.altKey || event.target !== event.currentTarget) return;
    event.preventDefault();
    if (a.cell) {
      set(
        vary({
          filter: cycle(namesOf("filter"), a.cell.filter, across),
          sampler: cycle(namesOf("sampler"), a.cell.sampler, down),
        }),
      );
    } else if (a.ranked) {
      set({
        a: cycle(
          sources.filter(({ group }) => group === a.group),
          a,
          across + down,
        ).id,
      });
    }
  };
  const withId = (id: string) => sources.find((source) => source.id === id) ?? a;
  const chooseA = (id: string) => ({
    ...asA(withId(id)),
    ...(withId(id).checked && { x: null, y: null }),
  });
  const chooseB = (id: string): Changes => {
    const { checked } = withId(id);
    return checked ? chooseA(checked.counterpart) : { b: id, ...(a.checked && { a: null }) };
  };
  // Without a texture the cells of a sampler share a name, and one stands for them all.
  const optionsWith = (own: Source): Option[] => {
    const byLabel = new Map([...sources, own].map((source) => [source.label, source]));
    return [...byLabel.values()].map(({ id, label, group }) => [id, label, group]);
  };
  const cellMenu = (
    label: string,
    name: keyof Cell & ("sampler" | "filter" | "post" | "spp"),
    all: (string | number)[],
  ) =>
    a.cell &&
    (all.length > 1 || name === "sampler") && (
      <Menu
        label={label}
        options={named(all)}
        value={a.cell[name] ?? ""}
        sets={(value) => vary({ [name]: value || null })}
      />
    );
  return (
    <>
      <h1 class="unseen">{title}</h1>
      <div class="toolbar">
        {!a.checked && <SceneMenu scene={scene} />}
        {cellMenu("Sampler", "sampler", namesOf("sampler"))}
        {(scene.textured || a.cell?.status !== "ok") &&
          cellMenu("Filter", "filter", namesOf("filter"))}
        {cellMenu("Post-process", "post", namesOf("post"))}
        {cellMenu("spp", "spp", sampleCounts(cells))}
        {a.cell && <Badge word={outcomeOf(a.cell)} />}
        <ZoomControls camera={camera} />
        <button type="button" class="quiet aside-link" title="Esc" onClick={leave}>
          {cameFrom() ? "← Back" : "← All cells of this scene"}
        </button>
      </div>
      <div class="toolbar">
        <Menu label="A" options={optionsWith(a)} value={a.id} sets={chooseA} />
        <Menu label="B" options={optionsWith(b)} value={b.id} sets={chooseB} />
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
      <Stage
        a={a}
        b={b}
        mode={mode}
        map={map}
        camera={camera}
        values={values}
        onSize={onSize}
        onKeyDown={walk}
      />
      <Details scene={scene} a={a} b={b} values={values} region={camera.region} />
    </>
  );
}

/** The first zoom follows the height of the panes alone, which no mode changes. */
function useCamera(a: Source, b: Source, sceneFocus: Pair): [Camera, (size: Pair) => void] {
  const [window, setWindow] = useState<Pair>();
  const load = ({ image }: Source) => (image ? picture(image) : undefined);
  const regions = [useResource(load(a)), useResource(load(b))].flatMap(
    (each) => each?.value?.region ?? [],
  );
  const { width, height } = (a.checked && regions[0]) || outline.run;
  const size: Pair = [width, height];
  const common = regions.reduce(overlap, whole(size));
  const kept = area(common) > 0 ? common : (regions[0] ?? whole(size));
  const board = a.ranked?.board;
  const focus = board?.focuses[board.scenes.indexOf(address.get("scene") ?? "")] ?? sceneFocus;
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
