// The controls that several views share.
import { chosenMeasure, chosenSpp, MEASURES, measuresOf } from "../model/boards";
import { outline } from "../state/files";
import type { Board, Scene } from "../types";
import { Menu, named, Switcher } from "./controls";

export const GROUP_NAMES = { texture: "Ray-traced scenes", path: "Path-traced scenes" };

export function SceneMenu({ scene }: { scene: Scene }) {
  const options = outline.scenes.map(
    ({ name, group }) => [name, name, GROUP_NAMES[group]] as const,
  );
  return <Menu label="Scene" options={options} value={scene.name} sets="scene" />;
}

export function CountSwitcher({ label = "Samples per pixel" }: { label?: string }) {
  const Control = outline.counts.length > 6 ? Menu : Switcher;
  return <Control label={label} options={named(outline.counts)} value={chosenSpp()} sets="spp" />;
}

export function MeasureSwitcher({ boards }: { boards: Board[] }) {
  const options = measuresOf(boards).map((measure) => [measure, MEASURES[measure].label] as const);
  return <Switcher label="Rank by" options={options} value={chosenMeasure(boards)} sets="by" />;
}
