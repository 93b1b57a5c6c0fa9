// The data that the pages read. It mirrors host/results, src/ranking and src/data.rs.
import type { Pair } from "./lists";

export type Rgb = [number, number, number];
export type Verdict = "pass" | "fail" | "ungraded";
export type PluginKind = "sampler" | "filter" | "kernel" | "post" | "temporal";
export type Measure = "visible" | "rmse" | "ssim" | "flip";
export type ByMeasure<Value> = { [By in Measure]?: Value };
export type Method = { [Kind in PluginKind]?: string };

/** What the page holds before any other file is loaded. */
export interface Outline {
  run: Run;
  scenes: Scene[];
  /** The names that the cells, boards and plugins use. */
  names: Record<PluginKind, string[]>;
  counts: number[];
  metrics: Metric[];
  /** Those of cells.csv. */
  columns: { column: string; field: string }[];
  draft_notice: string | null;
  tally: string;
  failed_cells: number;
  failures: Failure[];
  error_steps: number[];
  step_colours: Rgb[];
  /** The pictures whose values are in `pixels/`. */
  pixel_scripts: string[];
  /** In a report of `aalab rank`, which has no scenes. */
  ranked: Ranking | null;
  /** Each moving scene's middle reference frame. Null in a run with no sequences. */
  middle_frames: Record<string, string> | null;
}

/** What a single file holds in place of a folder. */
export interface Embedded {
  /** JSON, in gzip, in base64. */
  data: Record<string, string>;
  pictures: Record<string, { png: string; crop?: { left: number; top: number } }>;
  /** The size of each crop. */
  crop: Pair;
  summary: string;
  /** The cells.csv of `aalab rank`. */
  table?: string;
}

export interface Run {
  version: string;
  command: string;
  started: number;
  ci_url: string | null;
  shard: { index: number; count: number } | null;
  width: number;
  height: number;
  spp: number[];
  seeds: number;
  pixel_kernel: string;
  footprints: string;
  footprint_rule: string;
  machines: { id: string; description: string }[];
  rank_by: Measure;
}

export interface ImageFile {
  image: string;
}

export interface Scene {
  name: string;
  description: string;
  group: "texture" | "path";
  textured: boolean;
  minified_share: number;
  truth: ImageFile;
  ideal?: ImageFile;
  truth_spp: number;
  truth_noise: number;
}

export interface Ranking {
  reference: RankedFile;
  cells: RankedCell[];
  convergence: Fit[];
  /** The keys of the metrics that can rank, and of the one that does at first. */
  measures: string[];
  rank_by: string;
  metrics: ShownMetric[];
  /** Null if it differs between the cells. */
  compared_as: RankedCell["compared_as"] | null;
  conditions: string;
  focus: Pair;
}

export interface FloatFile extends ImageFile {
  is_linear: boolean;
}

export interface RankedFile extends ImageFile {
  name: string;
  file: string;
  spp?: number;
  floats?: FloatFile;
}

/** It also has each metric, under its key. */
export interface RankedCell extends RankedFile {
  is_reference?: boolean;
  compared_as: "bytes" | "linear" | "display";
  seconds?: number;
  efficiency?: number;
  hdr_flip_map?: string;
}

export interface Fit {
  series: string;
  measure: string;
  against: "spp" | "seconds";
  points: Pair[];
  slope: number | null;
}

export interface Failure {
  subject: string;
  outcome: string;
  reason: string;
  log: string;
  command: string;
  cell: CellKey | null;
  plugin: Method | null;
}

/** An entry of the table in host/results/src/metric.rs. */
export type Metric = { column: string; field: string } & (ShownMetric | { key?: undefined });

export interface ShownMetric {
  field: string;
  key: string;
  place: number;
  label: string;
  help: string;
  unit: "mean" | "level" | "share" | "decibels" | "count" | "seconds";
  higher_is_better: boolean;
  colouring: "linear" | "logarithmic" | "never";
}

export interface CellKey {
  scene: string;
  sampler: string;
  filter: string;
  post?: string;
  spp: number;
}

export interface FailedCell extends CellKey {
  status: "unsupported" | "invalid" | "crashed" | "timeout";
  verdict: Verdict;
  command: string;
  reason?: string;
  blamed?: string;
  log?: string;
}

export interface Accuracy {
  rmse: number;
  mse_standard_error: number;
  bias_squared?: number;
  variance?: number;
}

export interface FinishedCell extends CellKey, ImageFile {
  status: "ok";
  verdict: Verdict;
  command: string;
  rays_per_pixel: number;
  render_s: number;
  time: Record<"sampler_s" | "tracing_s" | "filter_s" | "post_s" | "prepare_s", number>;
  memory_bytes?: number;
  machine: string;
  own_weights?: boolean;
  accuracy: Accuracy;
  minified?: Accuracy;
  ray_map?: { image: string; max: number };
}

export type Cell = FailedCell | FinishedCell;

export interface SceneData {
  /** Where its cells differ most, in image pixels. */
  focus: Pair;
  cells: Cell[];
}

export interface Rankings {
  boards: Board[];
  headline_spp: number | null;
  kept_means: KeptMeans[];
  shadow_maps: ShadowComparison[];
  pareto: (Method & {
    name: string;
    spp: number;
    render_s: number;
    values: { [By in Measure]?: number };
  })[];
}

export interface Board {
  id: string;
  spp: number;
  cost: "rays" | "time";
  reference: "ideal" | "truth";
  title: string;
  question: string;
  conditions: string;
  /** What it ranks, or null for pairs. */
  kind: PluginKind | null;
  /** By each measure that it has. */
  answers: ByMeasure<string>;
  sweeps: Sweep[];
  at_best_sharpness: ByMeasure<string>;
  scenes: string[];
  /** Where the entries differ most on each of `scenes`, in image pixels. */
  focuses: Pair[];
  showcase: Showcase | null;
  entries: Entry[];
  over_budget: Entry[];
  unranked: (Method & { name: string; reason: string })[];
}

/** Entries that differ in one parameter of one plugin. */
export interface Sweep {
  id: string;
  parameter: string;
  /** One for each choice of the other parameters. A point's name is that of an entry. */
  lines: { others: string; points: { value: string; name: string; is_default: boolean }[] }[];
  answers: ByMeasure<string>;
}

/** The entries whose pictures stand beside a board's answer. */
export interface Showcase {
  /** An index into the board's scenes. */
  scene: number;
  panels: { [By in Measure]?: { role: string; name: string }[] };
}

export interface Figures {
  visible_error?: number;
  error: number;
  ssim: number;
  flip: number;
  blur?: number;
  aliasing?: number;
  noise?: number;
  flicker?: number;
  ghosting?: number;
  rays_per_pixel: number;
  render_s: number;
}

export interface Entry extends Method, Figures {
  name: string;
  places: { [By in Measure]?: Place };
  best_sharpness?: ByMeasure<BestSharpness>;
  interpolated: boolean;
  failed: boolean;
  scenes: EntryOnScene[];
}

export type ShadowRender = Record<"error" | "too_dark" | "too_light" | "render_s", number> & {
  resolution?: number;
  image: string;
};

export interface ShadowComparison extends Record<"spp" | "bias" | "jitter", number> {
  scene: string;
  sentence: string;
  focus: Pair;
  rays: ShadowRender;
  none: ShadowRender;
  /** By rising resolution. */
  maps: ShadowRender[];
}

export type BestSharpness = Record<"mip_bias" | "value" | "rank", number>;

export interface Place {
  value: number;
  /** 0 for an entry that is over budget. */
  rank: number;
  tied: boolean;
  margin: number;
}

export interface EntryOnScene extends Figures {
  spp: number;
  image?: string;
  command?: string;
  filter_detail?: Record<"by_level" | "by_anisotropy", ErrorBin[]>;
}

export interface ErrorBin {
  from: number;
  pixels: number;
  error: number;
}

/** How much of a scene's cut-outs and highlights a filter keeps. */
export type KeptMeans = Record<"scene" | "filter", string> & {
  [Part in "coverage" | "highlight"]?: { mean: number; truth: number };
};

export interface Check {
  name: string;
  verdict: Verdict;
  detail: string;
  expected: ImageFile | null;
  actual: ImageFile | null;
  evidence: string | null;
}

export interface Plugin {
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

export interface Field {
  side: number;
  extent: number;
  values: number[];
}

export interface Spectrum {
  samples: number;
  power: Field;
  radial: Pair[];
}

export interface SamplerAnalysis {
  patterns: { label: string; pixels: number; points: Pair[] }[];
  spectrum: Spectrum | null;
  error_spectrum?: Spectrum;
  dimensions?: number[][];
  discrepancy: Pair[];
  convergence: { integrand: string; points: Pair[]; slope: number | null }[];
  note: string;
}

export interface Footprint {
  angle_degrees: number;
  eccentricity: number;
  axes: [Pair, Pair];
  weights: Field;
}

export interface FilterAnalysis {
  footprints: Footprint[];
  frequency_response: { label: string; points: Pair[] }[];
  cost: {
    workload: string;
    ns_per_lookup: number;
    prepare_s: number;
    memory_bytes: number | null;
    machine: string;
  } | null;
  note: string;
}

export interface Motion {
  frames: number;
  scenes: MovingScene[];
  sequences: Sequence[];
}

export interface MovingScene {
  name: string;
  frame_rate: number;
  textured: boolean;
  reference: Board["reference"];
  reference_spp: number;
  reference_noise: number;
  images: string[];
}

export interface Sequence extends Method {
  scene: string;
  spp: number;
  status: string;
  measured?: {
    reading: { on_scene: EntryOnScene };
    shaded_per_pixel: number;
    error_by_frame: number[];
    visible_by_frame: number[];
    images: string[];
    flicker_map: string;
  };
  reason?: string;
  log?: string;
  command: string;
}
