// The data that the scripts read. It mirrors host/results and src/page.rs.

declare const Plot: typeof import("@observablehq/plot");
declare const d3: typeof import("d3");

type PlotOptions = import("@observablehq/plot").PlotOptions;
type Mark = import("@observablehq/plot").Markish;

type Pair = [number, number];
type Rgb = [number, number, number];
type Verdict = "pass" | "fail" | "ungraded";
type PluginKind = "sampler" | "filter" | "kernel" | "post";

interface Method {
  sampler: string | null;
  filter: string | null;
  post?: string | null;
}

interface ImageFiles {
  image: string;
  pixels: string;
}

interface Scene {
  name: string;
  description: string;
  group: "texture" | "path";
  textured: boolean;
  minified_share: number;
  truth: ImageFiles;
  truth_spp: number;
  truth_noise: number;
}

interface ParetoPoint extends Method {
  spp: number;
  render_s: number;
  error: number;
  on_front: boolean;
}

interface GroupOutline {
  group: Scene["group"];
  spp: number[];
  headline_spp: number;
  best: Method | null;
  showcases: Showcase[];
  pareto: ParetoPoint[];
}

interface Showcase {
  spp: number;
  scene: string;
  focus: Pair;
  panels: (Method & {
    role: string;
    spp: number;
    image: string;
    rmse: number;
    rays_per_pixel: number;
  })[];
}

interface Board {
  scenes: string[];
  entries: {
    method: Method;
    rank: number;
    tied: boolean;
    interpolated: boolean;
    scene_errors: number[];
  }[];
  over_budget: { method: Method }[];
  unranked: { method: Method; reason: string }[];
}

/** The leaderboards of one group at one budget. */
interface Ranks extends Record<"sampler" | "filter", Board> {
  group: Scene["group"];
  spp: number;
  cost: "rays" | "time";
}

interface Outline {
  run: { started: number; width: number; height: number; seeds: number };
  scenes: Scene[];
  groups: GroupOutline[];
  metrics: Metric[];
  budget_slack: number;
  error_steps: number[];
  step_colours: Rgb[];
}

interface Accuracy {
  rmse: number;
  mse_standard_error: number;
  bias_squared?: number;
  variance?: number;
}

interface CellBase {
  scene: string;
  sampler: string;
  filter: string;
  post?: string;
  spp: number;
  verdict: Verdict;
  command: string;
}

interface FailedCell extends CellBase {
  status: "unsupported" | "invalid" | "crashed" | "timeout";
  reason?: string;
  blamed?: string;
  log?: string;
}

interface FinishedCell extends CellBase, ImageFiles {
  status: "ok";
  real_spp: number;
  rays_per_pixel: number;
  render_s: number;
  time: Record<"sampler_s" | "tracing_s" | "filter_s" | "post_s" | "prepare_s", number>;
  memory_bytes?: number;
  machine: string;
  own_weights?: boolean;
  rmse: number;
  accuracy: Accuracy;
  minified?: Accuracy;
  diff: string;
  ray_map?: { image: string; max: number };
}

type Cell = FailedCell | FinishedCell;

interface SceneData {
  focus: Pair;
  cells: Cell[];
}

interface Check {
  name: string;
  verdict: Verdict;
  detail: string;
  expected: ImageFiles | null;
  actual: ImageFiles | null;
  evidence: string | null;
}

interface PluginRecord {
  name: string;
  kind: PluginKind;
  summary: string;
  source: string;
  weakness: string;
  technique: string | null;
  parameters: Record<"name" | "summary" | "value" | "default" | "range", string>[];
  verdict: Verdict;
  reasons: string[];
  checks: Check[];
  analysis_failure?: string;
}

interface Field {
  side: number;
  extent: number;
  values: number[];
}

interface SamplerAnalysis {
  patterns: { label: string; pixels: number; points: Pair[] }[];
  spectrum: { samples: number; power: Field; radial: Pair[] } | null;
  discrepancy: Pair[];
  convergence: { integrand: string; points: Pair[]; slope: number | null }[];
  note: string;
}

interface Footprint {
  angle_degrees: number;
  eccentricity: number;
  axes: [Pair, Pair];
  weights: Field;
}

interface FilterCost {
  workload: string;
  ns_per_lookup: number;
  prepare_s: number;
  memory_bytes: number | null;
  machine: string;
}

interface FilterAnalysis {
  footprints: Footprint[];
  frequency_response: { label: string; points: Pair[] }[];
  cost: FilterCost | null;
  note: string;
}

/** One screen of the report. */
interface View {
  element: HTMLElement;
  title: string;
  /** By `KeyboardEvent.key`. */
  keys?: Record<string, (event: KeyboardEvent) => void>;
}

/** Changes to the address; a null or undefined value removes its name. */
type Changes = Record<string, string | number | null | undefined>;

type Child = Node | string | null | undefined | false | Child[];
type Bitmap = HTMLImageElement | HTMLCanvasElement;

/** An entry of the table in host/results/src/metric.rs. */
interface Metric {
  key: string;
  field: string;
  place: number;
  label: string;
  help: string;
  unit: "mean" | "level" | "share" | "decibels" | "count" | "seconds";
  higher_is_better: boolean;
  colouring: "linear" | "logarithmic" | "never";
}

/** One line of a chart. */
interface Series {
  label: string;
  points: Pair[];
  /** Without one the line is grey and unlabelled. */
  colour?: string;
  dashed?: boolean;
  /** The low and high end of each point's interval. */
  band?: Pair[];
}

/** A picture that the Compare view can show. */
interface Source {
  id: string;
  label: string;
  group: string;
  files: ImageFiles | null;
  cell?: Cell;
  /** The picture of the same case, for one that is not of this scene. */
  counterpart?: string;
}

/** A figure for each pixel, and its picture. */
interface PixelMap {
  values: Float64Array;
  mean: number;
  bitmap: HTMLCanvasElement;
}
