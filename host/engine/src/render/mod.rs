//! One picture, or the frames of a sequence, from a scene or a config.

mod explain;
mod frames;
pub(crate) mod legend;
mod view;

use std::fmt;
use std::path::{Path, PathBuf};

use aalab_loader::PluginKind;
use aalab_render::{Extras, Settings, Shift};
use aalab_scene::Config;
use aalab_store::write_file;
use aalab_worker::{Job, Pool, Worker};
use anyhow::{Result, ensure};
pub(crate) use explain::Explain;
pub use explain::ExplainedPixel;
pub(crate) use frames::RenderFrames;
pub use frames::{FrameFiles, MOST_FRAMES, to_folder};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
pub use view::View;
pub(crate) use view::mip_levels;

use crate::catalogue::Catalogue;
use crate::failure::{JobResult, PluginFailure};
use crate::loaded_scene::{LoadedScene, SceneFacts, SceneSource};
use crate::picture_file::Format;
use crate::plugin_set::{PluginSet, Rendered};
use crate::truth::ideal::PrepareIdeal;
use crate::truth::store::{Kind, Store};
use crate::{Overrides, failure, scene_input, truth};

/// The course's size.
const DEFAULT_SIZE: (u32, u32) = (1024, 768);
/// For a config with a lens and no supersampling, where one ray a pixel would show only noise.
const LENS_SAMPLING: (&str, u32) = ("stratified", 64);

/// A temporal method moves the samples itself, and gathers them over frames.
const TEMPORAL_SAMPLING: (&str, u32) = ("grid", 1);

/// What one render is asked to do. Where a field is `None`, a config or the default decides.
pub struct RenderSpec {
    /// A scene file, a config, or the name of a bundled scene.
    pub input: PathBuf,
    pub sampler: Option<String>,
    pub filter: Option<String>,
    pub temporal: Option<String>,
    pub post: Option<String>,
    pub spp: Option<u32>,
    pub size: Option<(u32, u32)>,
    pub shift: Shift,
    pub overrides: Overrides,
    pub plugin_folders: Vec<PathBuf>,
    pub pool: Pool,
}

/// A picture that has been written.
pub struct Written {
    pub path: PathBuf,
    /// A line about it.
    pub summary: String,
    /// What the plugins printed.
    pub log: String,
}

/// One picture's scene, settings and plugins.
#[derive(Serialize, Deserialize)]
pub(crate) struct RenderInput {
    source: SceneSource,
    settings: Settings,
    plugin_set: PluginSet,
}

/// What some frames cost together.
#[derive(Default)]
struct Tally {
    /// Whether the rays are paths from the lights, which belong to no pixel.
    is_light_2d: bool,
    pixels: u64,
    rays: u64,
    shaded: u64,
    seconds: f64,
}

impl Tally {
    fn new(settings: &Settings) -> Self {
        Self { is_light_2d: settings.is_light_2d(), ..Self::default() }
    }

    fn add(&mut self, Rendered { frame, shaded, post_seconds, .. }: &Rendered) {
        self.pixels += frame.picture.pixels.len() as u64;
        self.rays += frame.rays;
        self.shaded += shaded;
        self.seconds += frame.timing.total() + post_seconds;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [rays, shaded] = [self.rays, self.shaded].map(|all| all as f64 / self.pixels as f64);
        match self.is_light_2d {
            true => write!(formatter, "{} paths, ", self.rays)?,
            false => write!(formatter, "{rays:.2} rays per pixel, ")?,
        }
        if self.shaded != self.rays {
            write!(formatter, "{shaded:.2} of them shaded, ")?;
        }
        write!(formatter, "{:.3} CPU seconds", self.seconds)
    }
}

/// Renders and encodes a picture, so that only the file's bytes pass between processes.
#[derive(Serialize, Deserialize)]
pub(crate) struct RenderFile {
    render_input: RenderInput,
    view: Option<View>,
    format: Format,
}

impl Job for RenderFile {
    /// The file, and a line about it.
    type Output = JobResult<(ByteBuf, String)>;

    fn run(self) -> Self::Output {
        let RenderInput { source, settings, plugin_set } = &self.render_input;
        let loaded = LoadedScene::open(source)?;
        let (picture, summary) = match self.view {
            Some(view) => view.draw(&loaded, settings, plugin_set, self.format)?,
            None => {
                let rendered = plugin_set.render(&loaded, settings, Extras::default())?;
                let mut tally = Tally::new(settings);
                tally.add(&rendered);
                (rendered.frame.picture, tally.to_string())
            }
        };
        Ok((aalab_worker::untimed(|| self.format.encode(&picture))?.into(), summary))
    }
}

/// Renders and encodes the ideal picture.
#[derive(Serialize, Deserialize)]
pub(crate) struct RenderIdeal {
    source: SceneSource,
    ideal: PrepareIdeal,
    format: Format,
}

impl Job for RenderIdeal {
    type Output = JobResult<ByteBuf>;

    fn run(self) -> Self::Output {
        Ok(self.format.encode(&self.ideal.picture(&*LoadedScene::open(&self.source)?)?)?.into())
    }
}

/// Renders the picture, or a view of it, into `out` or else the file that its config names.
pub fn to_file(spec: &RenderSpec, view: Option<View>, out: Option<PathBuf>) -> Result<Written> {
    let config = spec.config()?;
    let path = out.unwrap_or_else(|| spec.default_path(config.as_ref(), view));
    let format = Format::of(&path)?;
    let mut worker = spec.pool.worker();
    let (render_input, facts) = spec.render_input(config.as_ref(), &mut worker)?;
    refuse_inputs(&path, &facts)?;
    refuse_view(view, &render_input.settings)?;
    if let Some(View::Ideal) = view {
        let RenderInput { source, settings, .. } = render_input;
        let known = SceneSource { expected_hash: Some(facts.hash), ..source.clone() };
        let ideal =
            PrepareIdeal::new(&known, settings, truth::LEAST_SPP, &Store::open(Kind::Ideal)?)?;
        let job = RenderIdeal { source, ideal, format };
        write_file(&path, &failure::without_plugins(&mut worker, &job, "the renderer")?)?;
        return Ok(Written { path, summary: "the ideal picture".into(), log: String::new() });
    }
    let (limits, subject) =
        (spec.pool.limits(facts.pixels(&render_input.settings)), render_input.plugin_set.subject());
    let job = RenderFile { render_input, view, format };
    let (file, summary) = failure::require(&mut worker, &job, limits, &subject)?;
    write_file(&path, &file)?;
    Ok(Written { path, summary, log: worker.log().to_owned() })
}

/// One pixel's samples, and what the plugins printed.
pub fn explain(spec: &RenderSpec, pixel: (u32, u32)) -> Result<(ExplainedPixel, String)> {
    let mut worker = spec.pool.worker();
    let (render_input, facts) = spec.render_input(spec.config()?.as_ref(), &mut worker)?;
    refuse_in_2d("--explain", &render_input.settings)?;
    let (limits, subject) =
        (spec.pool.limits(facts.pixels(&render_input.settings)), render_input.plugin_set.subject());
    let explained =
        failure::require(&mut worker, &Explain::new(render_input, pixel)?, limits, &subject)?;
    Ok((explained, worker.log().to_owned()))
}

/// Base colours and normals are the same under every integrator, and show where the shapes are.
fn refuse_view(view: Option<View>, settings: &Settings) -> Result<()> {
    match view {
        None | Some(View::BaseColour | View::Normal) => Ok(()),
        Some(view) => refuse_in_2d(&format!("--view {}", view.name()), settings),
    }
}

fn refuse_in_2d(flag: &str, settings: &Settings) -> Result<()> {
    ensure!(!settings.is_light_2d(), "{flag} takes rays from the camera, and light-2d has none");
    Ok(())
}

fn refuse_inputs(out: &Path, facts: &SceneFacts) -> Result<()> {
    let remedy = format!("the scene reads {}, so choose another --out", out.display());
    facts.files.iter().try_for_each(|file| crate::own_input::refuse(file, out, &remedy))
}

impl RenderSpec {
    fn config(&self) -> Result<Option<Config>> {
        scene_input::config(&self.input)
    }

    fn default_path(&self, config: Option<&Config>, view: Option<View>) -> PathBuf {
        let stem = self.input.file_stem().unwrap_or_default().to_string_lossy();
        // A view must not take the place of the picture that a config names.
        let configured = config.and_then(|config| config.output.clone()).filter(|_| view.is_none());
        configured
            .unwrap_or_else(|| format!("{stem}-{}.png", view.map_or("render", View::name)).into())
    }

    /// Opens the scene in `worker`, and chooses the settings and the plugins.
    fn render_input(
        &self,
        config: Option<&Config>,
        worker: &mut Worker,
    ) -> Result<(RenderInput, SceneFacts)> {
        let catalogue = Catalogue::discover(&self.plugin_folders, &self.pool)?;
        let sizes = (self.size, DEFAULT_SIZE);
        let (source, settings, facts) =
            scene_input::open(&self.input, config, &self.overrides, sizes, worker)?;
        let settings = Settings { shift: self.shift, ..settings };
        let plugin_set = self.plugin_set(config, &settings, &facts, &catalogue)?;
        Ok((RenderInput { source, settings, plugin_set }, facts))
    }

    fn plugin_set(
        &self,
        config: Option<&Config>,
        settings: &Settings,
        facts: &SceneFacts,
        catalogue: &Catalogue,
    ) -> Result<PluginSet> {
        let (sampler, spp) = match config {
            _ if self.temporal.is_some() => TEMPORAL_SAMPLING,
            None => ("stratified", 4),
            Some(config) if config.super_sample => (config.sampler(), config.spp()),
            Some(_) if settings.depth_of_field => LENS_SAMPLING,
            // Asking for samples switches supersampling on, with the config's pattern.
            Some(config) if self.spp > Some(1) => (config.super_sampler_pattern.as_str(), 1),
            Some(config) => (config.sampler(), config.spp()),
        };
        let filter = config.map_or("trilinear".into(), Config::filter);
        let post = config.is_some_and(|config| config.post_process).then_some("edge-blend");
        let choose = |kind, flag: &Option<String>, otherwise: &str, key| {
            let chosen = catalogue.resolve(kind, flag.as_deref().unwrap_or(otherwise));
            chosen.map_err(|error| match config {
                Some(config) if flag.is_none() && !error.is::<PluginFailure>() => {
                    config.error_at(key, format!("{error:#}")).into()
                }
                _ => error,
            })
        };
        let names_filter = self.filter.is_some() || config.is_some_and(|config| config.texture);
        let filter = (facts.is_textured || names_filter)
            .then(|| choose(PluginKind::Filter, &self.filter, &filter, "texture-filter"));
        let post = self
            .post
            .as_deref()
            .or(post)
            .map(|post| choose(PluginKind::Post, &self.post, post, "post-process"));
        let pixel_kernel =
            self.overrides.kernel().map(|kernel| catalogue.resolve(PluginKind::Kernel, kernel));
        let temporal = self.temporal.as_ref().map(|id| catalogue.resolve(PluginKind::Temporal, id));
        Ok(PluginSet {
            sampler: choose(PluginKind::Sampler, &self.sampler, sampler, "super-sampler-pattern")?,
            filter: filter.transpose()?.filter(|_| facts.is_textured),
            pixel_kernel: pixel_kernel.transpose()?,
            temporal: temporal.transpose()?,
            post: post.transpose()?,
            spp: self.spp.unwrap_or(spp),
        })
    }
}
