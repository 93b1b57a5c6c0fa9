//! A scene posed at a frame, and a set of plugins that renders frame after frame.

use std::ops::Range;

use aalab_render::{Extras, Moment, Settings, World, subject_distance};
use aalab_scene::Camera;

use crate::failure::{JobError, JobResult};
use crate::loaded_scene::LoadedScene;
use crate::plugin_set::{FrameRenderer, PluginSet, Rendered};

/// A scene as it stands in one frame.
pub struct Pose<'a> {
    pub camera: Camera,
    still: &'a World,
    /// Present only if groups move.
    pub posed: Option<World>,
}

impl Pose<'_> {
    pub fn world(&self) -> &World {
        self.posed.as_ref().unwrap_or(self.still)
    }

    pub fn moment(&self) -> Moment<'_> {
        Moment { world: self.world(), camera: &self.camera }
    }
}

impl LoadedScene {
    /// The scene as a still picture shows it.
    pub fn still(&self) -> Moment<'_> {
        Moment { world: &self.world, camera: &self.scene.camera }
    }

    /// The scene in a frame of its sequence. For jobs only.
    pub fn pose(&self, frame: u32) -> JobResult<Pose<'_>> {
        self.pose_at(self.scene.seconds_at(frame))
    }

    /// The scene at any time of its sequence. For jobs only.
    pub fn pose_at(&self, seconds: f64) -> JobResult<Pose<'_>> {
        let Self { scene, world, .. } = self;
        let frame = (seconds * scene.animation.frame_rate).round();
        aalab_worker::untimed(|| {
            let posed = scene.has_animated_groups().then(|| world.posed(scene, seconds));
            let refuse = |error| JobError::Input(format!("in frame {frame}, {error}"));
            let camera = scene.camera_at(seconds, || subject_distance(world, scene));
            Ok(Pose { camera, still: world, posed: posed.transpose().map_err(refuse)? })
        })
    }
}

impl PluginSet {
    /// Renders some frames of the scene's sequence, and hands each to `each`. For jobs only.
    ///
    /// A temporal method always starts at frame 0, so that no frame depends on the range asked for.
    /// Before that it sees `warm_up` frames, which play the move backwards into frame 0.
    pub fn render_frames(
        &self,
        loaded: &LoadedScene,
        settings: &Settings,
        extras: Extras,
        frames: Range<u32>,
        warm_up: u32,
        mut each: impl FnMut(u32, &Pose, Rendered) -> JobResult<()>,
    ) -> JobResult<()> {
        let mut renderer = FrameRenderer::new(self, loaded, settings, extras)?;
        let (first, warm_up) =
            if self.temporal.is_some() { (0, warm_up) } else { (frames.start, 0) };
        let mut previous = first.checked_sub(1).map(|frame| loaded.pose(frame)).transpose()?;
        for number in first..warm_up + frames.end {
            let frame = number.abs_diff(warm_up);
            let pose = loaded.pose(frame)?;
            let before = previous.as_ref().map(Pose::moment);
            let rendered = renderer.render(loaded, number, pose.moment(), before)?;
            aalab_worker::progress();
            if number >= warm_up && frames.contains(&frame) {
                each(frame, &pose, rendered)?;
            }
            previous = Some(pose);
        }
        Ok(())
    }
}
