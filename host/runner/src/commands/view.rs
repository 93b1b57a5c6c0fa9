//! `aalab view`.

use std::path::PathBuf;

use aalab_engine::viewer::{Playback, Viewer, ViewerSpec};
use anstream::println;
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{PluginFolders, SceneFlags, WorkerFlags, parse_size, parse_spp};
use crate::window::{self, KEYS, Window};

/// Fly through a scene in a window, and compare methods on the moving picture
#[derive(clap::Args)]
#[command(after_help = format!("\
A plugin is named id[:key=value]...; `aalab plugins` lists them. A LIST is comma-separated. Its first
two go left and right of the divider, and the keys step through it; with fewer, they step through all.
A plugin that is saved or rebuilt is swapped in live.

Keys:
  {}

Examples:
  aalab view checker-floor --filter bilinear,ewa
  aalab view fence --temporal none,taa --play
  aalab view model.glb --plugins mine --filter mine,trilinear
  aalab view config.ini", KEYS.replace('\n', "\n  ")))]
pub struct Arguments {
    /// A scene's JSON file, a glTF or OBJ model, a config's INI file, or the name of a bundled scene
    #[arg(value_name = "SCENE.json | MODEL.glb | CONFIG.ini")]
    input: PathBuf,
    /// The samplers [default: the config's, or grid]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    sampler: Vec<String>,
    /// The texture filters [default: the config's, or trilinear]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    filter: Vec<String>,
    /// Temporal methods, or `none` [default: none]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    temporal: Vec<String>,
    /// Post-processes, or `none` [default: the config's, or none]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    post: Vec<String>,
    /// Samples per pixel while the picture moves
    #[arg(long, value_name = "N", value_parser = parse_spp, default_value_t = 1)]
    spp: u32,
    /// The samples per pixel that a still picture is refined to
    #[arg(long, value_name = "N", value_parser = parse_spp, default_value_t = 64)]
    still_spp: u32,
    /// The window's first size [default: the config's, or 800x600]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// Start with the scene's animation playing
    #[arg(long)]
    play: bool,
    /// Show this many frames of the animation as fast as they come, print the frame rate and end
    #[arg(long, value_name = "N", conflicts_with = "play", value_parser = clap::value_parser!(u32).range(2..))]
    frames: Option<u32>,
    /// The folder for saved cameras and flights; no file is ever replaced
    #[arg(long, short, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    #[command(flatten)]
    plugins: PluginFolders,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    workers: WorkerFlags,
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    window::require_display()?;
    let frames = arguments.frames;
    let mut viewer = Viewer::open(arguments.spec()?)?;
    let mut window = Window::open(&viewer)?;
    while window.serve(&mut viewer)? {
        match frames {
            Some(_) if viewer.failure().is_some() => return Ok(Outcome::Failed),
            Some(frames) if viewer.pace().frames() >= frames => break,
            _ => {}
        }
    }
    if let Some((seconds, cpu_seconds)) = frames.and(viewer.pace().means()) {
        let (count, (width, height)) = (viewer.pace().frames(), viewer.size());
        println!(
            "{count} frames at {width}x{height}: {:.1} frames a second, {:.1} ms of CPU to render each",
            seconds.recip(),
            1e3 * cpu_seconds
        );
    }
    Ok(Outcome::Passed)
}

impl Arguments {
    fn spec(self) -> Result<ViewerSpec> {
        Ok(ViewerSpec {
            input: self.input,
            samplers: self.sampler,
            filters: self.filter,
            temporals: self.temporal,
            posts: self.post,
            spp: self.spp,
            still_spp: self.still_spp,
            size: self.size,
            playback: match (self.frames, self.play) {
                (Some(_), _) => Playback::EveryFrame,
                (None, true) => Playback::RealTime,
                (None, false) => Playback::Paused,
            },
            out: self.out,
            help: KEYS.lines().map(str::to_owned).collect(),
            overrides: self.scene.overrides()?,
            plugin_folders: self.plugins.folders,
            pool: self.workers.pool(),
        })
    }
}
