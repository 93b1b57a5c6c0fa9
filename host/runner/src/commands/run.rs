//! `aalab run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use aalab_engine::matrix::{self, FinishedRun, Inputs, RunSpec};
use aalab_engine::truth;
use aalab_results::{BoardId, CellKey, Motion, RankBy, Shard};
use aalab_store::Cache;
use aalab_worker::platform;
use anstream::{eprintln, println};
use anyhow::Result;

use crate::exit::{self, Outcome};
use crate::flags::{
    PluginFolders, SceneFlags, WorkerFlags, choices, parse_shard, parse_size, parse_spp,
};
use crate::summary;
use crate::terminal::Terminal;

pub const DEFAULT_OUT: &str = "reports/latest";
const MOST_SEEDS: i64 = 1024;
const MOST_FRAMES: i64 = 1024;

/// Render every scene with every sampler and filter, score the cells and write the report
#[derive(clap::Args)]
#[command(after_help = "\
A plugin is named id[:key=value]...; `aalab plugins` lists them. A LIST is comma-separated.
A parameter takes a list or a range too: ewa:radius=0.5,0.75,1 or ewa:radius=0.5..1.5/5.
Cells are cached by content, so a second run renders only what has changed.

Examples:
  aalab run --open
  aalab run my-scenes --sampler grid,sobol --filter trilinear,ewa,ewa:max-anisotropy=4
  aalab run --filter trilinear --spp 1,4,16,64 --seeds 8
  aalab run checker-floor --sampler grid --filter ewa:radius=0.5..1.5/5
  aalab run --frames 16 --open
  aalab run fence --frames 16 --sampler grid --spp 1 --post fxaa,smaa --temporal taa
  aalab run --plugins build --filter my-filter,ewa --watch
  aalab run --baseline accepted/results.json")]
pub struct Arguments {
    /// Scene files, glTF or OBJ models, folders of them, or names of bundled scenes [default: every bundled scene]
    #[arg(value_name = "SCENE.json | MODEL.glb | DIR")]
    scenes: Vec<PathBuf>,
    /// The samplers [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    sampler: Vec<String>,
    /// The texture filters [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    filter: Vec<String>,
    /// Post-processes, each of which adds its cells to the plain ones
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    post: Vec<String>,
    /// The kernels on the board of pixel kernels [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    kernel: Vec<String>,
    /// Samples per pixel; several give convergence plots
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_spp, default_value = "4")]
    spp: Vec<u32>,
    /// Renders of each cell; two or more split its error into bias and variance
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=MOST_SEEDS))]
    seeds: u32,
    /// Also render this many frames of each scene's move, and rank flicker on the motion board. With
    /// no scenes or no --sampler it chooses a few
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=MOST_FRAMES), required_if_eq("boards", "motion"))]
    frames: Option<u32>,
    /// Temporal methods, each of which adds its sequences to the plain ones
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "frames")]
    temporal: Vec<String>,
    /// What the boards are ranked by; the report can switch between all four
    #[arg(long, value_enum, value_name = "MEASURE", default_value = "visible")]
    rank_by: RankByFlag,
    /// Measure only these boards; that of pairs is always made, as is that of motion with --frames [default: all]
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',')]
    boards: Vec<BoardFlag>,
    /// Split errors into blur, aliasing and noise on at most this many of each board's scenes
    #[arg(long, value_name = "N", default_value = "3")]
    split_scenes: NonZeroUsize,
    /// The pictures' size [default: 400x300]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// The least samples per pixel of ground truth [default: 1024, or 8 times the largest --spp]
    #[arg(long, value_name = "N", value_parser = parse_truth_spp)]
    truth_spp: Option<u32>,
    /// Render the references with a sixteenth of the samples, for a first look at a new scene
    #[arg(long, conflicts_with_all = ["truth_spp", "baseline"])]
    draft: bool,
    /// The folder for index.html, results.json and the images
    #[arg(long, short, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// Fail if any cell is worse than in this earlier results.json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Do only part I of N, counting from 1, for `aalab merge` to join
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Render and time every cell again, even if it is cached
    #[arg(long)]
    fresh: bool,
    /// Leave out the spectra, footprints and other figures of each plugin on its own
    #[arg(long)]
    no_analysis: bool,
    /// Open the report in the browser
    #[arg(long)]
    open: bool,
    /// Keep going, and run again whenever a scene, asset, plugin or a plugin's file changes
    #[arg(long, conflicts_with_all = ["shard", "fresh", "in_process"])]
    watch: bool,
    #[command(flatten)]
    plugins: PluginFolders,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    workers: WorkerFlags,
}

choices!(pub RankByFlag for RankBy {
    /// The eye's response to the error
    Visible,
    /// The RMS error
    Rmse,
    /// Structural similarity
    Ssim,
    /// Mean FLIP
    Flip,
});

choices!(BoardFlag for BoardId {
    Filters,
    Magnification,
    EdgeSamplers,
    TextureSamplers,
    PathSamplers,
    LightSamplers,
    PixelKernels,
    Pairs,
    Motion,
});

fn parse_truth_spp(text: &str) -> Result<u32, String> {
    let spp = parse_spp(text).ok().filter(|spp| *spp >= truth::LEAST_SPP);
    let most = aalab_scene::limits::SPP;
    spp.ok_or_else(|| format!("expected a whole number from {} to {most}", truth::LEAST_SPP))
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let (watch, mut open, spec) = (arguments.watch, arguments.open, arguments.spec()?);
    if !watch {
        return run_once(&spec, open);
    }
    loop {
        // Taken first, so that a file saved during the run starts another.
        let inputs = Inputs::now(&spec);
        let result = run_once(&spec, open);
        open &= result.is_err();
        exit::report(result);
        Cache::trim_shared();
        eprintln!("Watching the scenes and plugins; Ctrl-C ends it");
        inputs.wait_for_change();
    }
}

fn run_once(spec: &RunSpec, open: bool) -> Result<Outcome> {
    let clock = Instant::now();
    let FinishedRun { results, rendered, cached, cached_sequences } = matrix::run(spec, &Terminal)?;
    summary::of_run(&results);
    let total = results.cells.len();
    let lost = match total - rendered - cached {
        0 => String::new(),
        lost => format!(", {lost} without a picture"),
    };
    let seconds = clock.elapsed().as_secs_f64();
    let cells = if total == 1 { "cell" } else { "cells" };
    println!("{total} {cells} in {seconds:.1} s: {rendered} rendered, {cached} cached{lost}");
    if let Some(Motion { frames, sequences, .. }) = &results.motion {
        let rendered = sequences.iter().flat_map(|own| &own.measured).count() - cached_sequences;
        let all = aalab_report::text::count(sequences.len(), "sequence");
        println!("{all} of {frames} frames: {rendered} rendered, {cached_sequences} cached");
    }
    if results.run.machines.len() > 1 {
        log::warn!(
            "some cached cells were timed on another machine; --fresh times them all on this one"
        );
    }
    summary::announce(&spec.out, open);
    Ok(Outcome::failed_if(results.has_failed()))
}

impl Arguments {
    fn spec(self) -> Result<RunSpec> {
        let size = self.size.unwrap_or(matrix::DEFAULT_SIZE);
        let mut flags = vec!["--size".into(), format!("{}x{}", size.0, size.1)];
        flags.extend(self.scene.words());
        for folder in &self.plugins.folders {
            flags.extend([
                "--plugins".into(),
                std::path::absolute(folder)?.to_string_lossy().into(),
            ]);
        }
        flags.extend(self.workers.limit_words());
        let spec = RunSpec {
            scenes: self.scenes,
            samplers: self.sampler,
            filters: self.filter,
            posts: self.post,
            kernels: self.kernel,
            spp: self.spp,
            seeds: self.seeds,
            motion: None,
            split_scenes: self.split_scenes.get(),
            rank_by: self.rank_by.into(),
            boards: self.boards.into_iter().map(Into::into).collect(),
            size,
            truth_spp: self.truth_spp,
            is_draft: self.draft,
            overrides: self.scene.overrides()?,
            plugin_folders: self.plugins.folders,
            out: self.out,
            baseline: self.baseline,
            shard: self.shard,
            fresh: self.fresh,
            analyses_plugins: !self.no_analysis,
            pool: self.workers.pool(),
            command: own_command(),
            cell_command: Box::new(move |key, scene| cell_command(key, scene, &flags)),
        };
        Ok(match self.frames {
            Some(frames) => spec.in_motion(frames, self.temporal),
            None => spec,
        })
    }
}

/// The command that renders a cell alone. `flags` are those that every cell has.
fn cell_command(key: &CellKey, scene: &str, flags: &[String]) -> String {
    let plugins = key.plugins().flat_map(|(kind, name)| [format!("--{kind}"), name.to_owned()]);
    let words = ["render".to_owned(), scene.to_owned()].into_iter().chain(plugins);
    let words = words.chain(["--spp".into(), key.spp.to_string()]).chain(flags.to_vec());
    platform::command_line(words.map(aalab_engine::catalogue::with_full_paths))
}

/// This process's command line without what differs between the shards of a run.
pub fn own_command() -> String {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.split('=').next() {
            Some("--shard" | "--out" | "-o") if !word.contains('=') => drop(words.next()),
            Some("--shard" | "--out" | "-o" | "--open" | "--watch") => {}
            _ => kept.push(word),
        }
    }
    platform::command_line(kept)
}
