//! One frame's way through its plugins: the render, then a temporal method, then a post-process.

use std::path::PathBuf;
use std::rc::Rc;

use aalab_loader::{History, Post, Temporal};
use aalab_render::cpu_time::thread_seconds;
use aalab_render::{Extras, Moment, Settings, Shift, Traced, lens_of, render_moment};
use rayon::ThreadPool;

use super::{PluginSet, Rendered};
use crate::failure::JobResult;
use crate::loaded_scene::LoadedScene;
use crate::watchdog::Watchdog;

/// A set of plugins at work on a scene, with what a temporal method keeps between frames.
pub struct FrameRenderer {
    plugin_set: PluginSet,
    /// Traces in place of the worker's own threads.
    pub threads: Option<Rc<ThreadPool>>,
    /// A file without which the render is no longer wanted. See [`Watchdog::while_there_is`].
    pub ticket: Option<PathBuf>,
    /// As asked for, which is how the truth is rendered.
    settings: Settings,
    extras: Extras,
    needs_planes: bool,
    temporal: Option<Temporal>,
    post: Option<Post>,
    history: Option<History>,
}

impl FrameRenderer {
    /// For jobs only.
    pub fn new(
        plugin_set: &PluginSet,
        loaded: &LoadedScene,
        settings: &Settings,
        extras: Extras,
    ) -> JobResult<Self> {
        plugin_set.set_up(loaded, settings)?;
        let PluginSet { temporal, post, .. } = plugin_set;
        let temporal = temporal.as_ref().map(|own| own.load()?.temporal(&own.spec)).transpose()?;
        let post = post.as_ref().map(|own| own.load()?.post(&own.spec)).transpose()?;
        let guides = extras.guides
            || temporal.as_ref().is_some_and(Temporal::needs_guides)
            || post.as_ref().is_some_and(Post::needs_guides);
        let needs_planes = temporal.as_ref().is_some_and(Temporal::needs_motion_planes)
            || post.as_ref().is_some_and(Post::needs_motion_planes);
        let (settings, extras) = (*settings, Extras { guides, ..extras });
        Ok(Self {
            plugin_set: plugin_set.clone(),
            threads: None,
            ticket: None,
            settings,
            extras,
            needs_planes,
            temporal,
            post,
            history: None,
        })
    }

    /// Asks the sampler for another count in later frames.
    pub fn set_spp(&mut self, spp: u32) {
        self.plugin_set.spp = spp;
    }

    /// Renders the frame `number`, from any camera. `previous` is the moment of the last call, or
    /// `None` at a cut, where the history is dropped.
    pub fn render(
        &mut self,
        loaded: &LoadedScene,
        number: u32,
        now: Moment,
        previous: Option<Moment>,
    ) -> JobResult<Rendered> {
        let history = self.history.take().filter(|_| previous.is_some());
        let previous = self.needs_planes.then(|| previous.unwrap_or(now));
        let settings = self.settings_in(number)?;
        let (watchdog, extras) = (Watchdog::while_there_is(self.ticket.clone()), self.extras);
        let (Traced { mut frame, shaded, mut planes }, facts) =
            self.plugin_set.with_methods_in(number, loaded, &settings, watchdog, |methods| {
                let trace = || render_moment(now, previous, &settings, methods, extras);
                self.threads.as_ref().map_or_else(trace, |threads| threads.install(trace))
            })?;
        if let Some(planes) = &mut planes {
            planes.lens = lens_of(now.camera, &self.settings);
        }
        let start = thread_seconds();
        if let Some(temporal) = &self.temporal {
            let (picture, history) =
                temporal.resolve(number, &frame, planes.as_ref(), history.as_ref())?;
            (frame.picture, self.history) = (picture, Some(history));
        }
        if let Some(post) = &self.post {
            frame.picture = post.apply_with(&frame, planes.as_ref())?;
        }
        let is_processed = self.temporal.is_some() || self.post.is_some();
        let post_seconds = if is_processed { thread_seconds() - start } else { 0.0 };
        Ok(Rendered { frame, facts, shaded, post_seconds })
    }

    /// The settings that a frame is traced with.
    fn settings_in(&self, number: u32) -> JobResult<Settings> {
        let mut settings = self.settings;
        if let Some(stands_in) = self.post.as_ref().map(Post::stands_in) {
            settings.depth_of_field &= !stands_in.depth_of_field;
            settings.instantaneous |= stands_in.motion_blur;
        }
        if let Some(temporal) = &self.temporal {
            let (Shift([x, y]), [right, down]) = (settings.shift, temporal.jitter(number)?);
            settings.shift = Shift([x + right, y + down]);
            settings.mip_bias += temporal.mip_bias();
            // Only new noise averages out. With no method to average it, it would just flicker.
            settings.seed ^= u64::from(number).wrapping_mul(SEED_STEP);
        }
        Ok(settings)
    }
}

/// 2^64 over the golden ratio, which keeps the frames of one seed apart from those of the next.
const SEED_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
