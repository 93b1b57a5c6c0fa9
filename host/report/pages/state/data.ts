// The run's data. A view names the files that it needs, and is drawn only once they are loaded.
import type {
  FilterAnalysis,
  Motion,
  Plugin,
  Rankings,
  SamplerAnalysis,
  Scene,
  SceneData,
} from "../types";
import { outline, readData } from "./files";
import { type Resource, Shelf } from "./resource";

const shelf = new Shelf<unknown>(Infinity);

function file<Value>(name: string): Resource<Value> {
  return shelf.get(name, () => readData(name)) as Resource<Value>;
}

export const data = {
  rankings: () => file<Rankings>("boards"),
  motion: () => file<Motion | null>("motion"),
  plugins: () => file<Plugin[]>("plugins"),
  scene: (scene: Scene) => file<SceneData>(`scene-${outline.scenes.indexOf(scene)}`),
  samplers: () => file<[string, SamplerAnalysis][]>("samplers"),
  filters: () => file<[string, FilterAnalysis][]>("filters"),
};
