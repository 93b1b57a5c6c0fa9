//! The viewer's jobs. A worker keeps the scene, the plugins and a temporal history between them.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use aalab_render::{Extras, Moment, Picture, Settings, World, footprint_map, orbit_distance};
use aalab_scene::Camera;
use aalab_store::Digest;
use aalab_worker::{Job, keep};
use anyhow::Context;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::scene_file::Staging;
use super::viewpoint::Viewpoint;
use crate::failure::{JobError, JobResult};
use crate::loaded_scene::{LoadedScene, SceneSource};
use crate::plugin_set::{FrameRenderer, PluginSet, Rendered};
use crate::render::{legend, mip_levels};

/// Finds what the viewer must know of a scene to fly in it and to save it.
#[derive(Serialize, Deserialize)]
pub struct Survey(pub SceneSource);

#[derive(Serialize, Deserialize)]
pub struct Surveyed {
    pub viewpoint: Viewpoint,
    pub orbit_distance: f64,
    pub has_animated_groups: bool,
    pub staging: Staging,
}

impl Job for Survey {
    type Output = JobResult<Surveyed>;

    fn run(self) -> Self::Output {
        let LoadedScene { scene, world } = &*LoadedScene::open(&self.0)?;
        Ok(Surveyed {
            viewpoint: Viewpoint::of(&scene.camera),
            orbit_distance: orbit_distance(world, scene),
            has_animated_groups: scene.has_animated_groups(),
            staging: Staging::of(scene),
        })
    }
}

/// What both sides of the window look at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sight {
    pub settings: Settings,
    /// `None` is the scene's own camera.
    pub viewpoint: Option<Viewpoint>,
    /// The time of the scene's animation. `None` is its still picture.
    pub seconds: Option<f64>,
}

/// All that one side's picture depends on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub sight: Sight,
    /// Its count is that of a moving picture.
    pub plugin_set: PluginSet,
    /// The count that a still picture is refined to.
    pub still_spp: u32,
    pub shows_mip_levels: bool,
}

/// One of the renders of a shot. The first is the moving picture, and the later ones refine it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub number: u32,
    pub spp: u32,
}

/// Renders one step of a shot.
#[derive(Serialize, Deserialize)]
pub struct RenderStep {
    pub source: SceneSource,
    pub threads: usize,
    pub shot: Shot,
    pub step: Step,
    /// See [`FrameRenderer::ticket`].
    pub ticket: Option<PathBuf>,
}

/// A picture as the screen shows it.
#[derive(Serialize, Deserialize)]
pub struct Image {
    pub width: usize,
    /// Of the scene. Any further rows are a legend.
    pub height: usize,
    pub rgb: ByteBuf,
}

impl Image {
    pub fn legend_rows(&self) -> usize {
        self.rgb.len() / (3 * self.width) - self.height
    }
}

#[derive(Serialize, Deserialize)]
pub struct Drawn {
    pub image: Image,
    pub viewpoint: Viewpoint,
    pub real_spp: u32,
    /// The camera rays for each pixel, and the CPU seconds. A map of mip levels has none.
    pub cost: Option<(f64, f64)>,
    /// See [`aalab_worker::stay`].
    pub is_tied: bool,
}

/// The scene as one frame showed it.
#[derive(Clone)]
struct Posed {
    seconds: Option<f64>,
    /// Present only if groups move.
    world: Option<Rc<World>>,
    /// The scene's own at that time.
    camera: Camera,
}

impl Posed {
    fn at(loaded: &LoadedScene, seconds: Option<f64>) -> JobResult<Self> {
        let pose = seconds.map(|seconds| loaded.pose_at(seconds)).transpose()?;
        let camera = pose.as_ref().map_or(loaded.scene.camera, |pose| pose.camera);
        Ok(Self { seconds, world: pose.and_then(|pose| pose.posed).map(Rc::new), camera })
    }

    fn moment<'a>(&'a self, loaded: &'a LoadedScene, camera: &'a Camera) -> Moment<'a> {
        Moment { world: self.world.as_deref().unwrap_or(&loaded.world), camera }
    }
}

/// What one frame leaves for the next.
struct Session {
    renderer: FrameRenderer,
    frames: u32,
    previous: Option<(Posed, Camera)>,
}

impl Job for RenderStep {
    type Output = JobResult<Drawn>;

    fn run(self) -> Self::Output {
        let Shot { sight: Sight { settings, .. }, plugin_set, .. } = &self.shot;
        let loaded = LoadedScene::open(&self.source)?;
        plugin_set.load(&loaded, settings)?;
        // A process with threads cannot be copied, so they start in one last copy. Then the scene
        // outlives a change of filter, and the prepared textures a change of sampler.
        aalab_worker::branch(Digest::of(plugin_set).0);
        let is_tied = aalab_worker::stay();
        let start_threads = || ThreadPoolBuilder::new().num_threads(self.threads).build();
        let threads = keep(self.threads, start_threads).context("cannot start threads")?;
        let session = keep(Digest::of(&(plugin_set, settings)), || {
            let mut renderer =
                FrameRenderer::new(plugin_set, &loaded, settings, Extras::default())?;
            renderer.threads = Some(threads.clone());
            Ok::<_, JobError>(RefCell::new(Session { renderer, frames: 0, previous: None }))
        })?;
        let drawn = self.draw(&loaded, &mut session.borrow_mut(), &threads)?;
        Ok(Drawn { is_tied, ..drawn })
    }
}

impl RenderStep {
    fn draw(
        &self,
        loaded: &LoadedScene,
        session: &mut Session,
        threads: &ThreadPool,
    ) -> JobResult<Drawn> {
        let Shot { sight: Sight { settings, viewpoint, seconds }, plugin_set, .. } = &self.shot;
        let posed = match &session.previous {
            Some((posed, _)) if posed.seconds == *seconds => posed.clone(),
            _ => Posed::at(loaded, *seconds)?,
        };
        let camera = viewpoint.map_or(posed.camera, |own| own.camera(&loaded.scene.camera));
        let now = posed.moment(loaded, &camera);
        let drawn = |picture: &Picture, real_spp, cost| Drawn {
            image: Image {
                width: picture.width as usize,
                height: settings.height as usize,
                rgb: picture.to_bytes().into(),
            },
            viewpoint: Viewpoint::of(&camera),
            real_spp,
            cost,
            is_tied: false,
        };
        if self.shot.shows_mip_levels {
            let ((), facts) = plugin_set.with_methods(loaded, settings, |_| Ok(()))?;
            let map = || footprint_map(now.world, &camera, settings, facts.shading_spp);
            let map = aalab_worker::untimed(|| threads.install(map));
            let (levels, scale) = mip_levels(&loaded.scene, map);
            return Ok(drawn(&legend::draw(settings.width, &levels, &scale), facts.real_spp, None));
        }
        // A refined picture is the one that `aalab render` gives, which is frame 0.
        let is_still = self.step.number > 0 && plugin_set.temporal.is_none();
        let number = if is_still { 0 } else { session.frames };
        let previous =
            session.previous.as_ref().map(|(posed, camera)| posed.moment(loaded, camera));
        session.renderer.set_spp(self.step.spp);
        session.renderer.ticket = self.ticket.clone();
        let Rendered { frame, facts, post_seconds, .. } =
            session.renderer.render(loaded, number, now, previous)?;
        (session.frames, session.previous) =
            (session.frames.wrapping_add(1), Some((posed, camera)));
        let rays = frame.rays as f64 / frame.picture.pixels.len() as f64;
        Ok(drawn(&frame.picture, facts.real_spp, Some((rays, frame.timing.total() + post_seconds))))
    }
}
