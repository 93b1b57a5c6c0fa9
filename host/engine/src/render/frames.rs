//! The frames of a sequence, as numbered files in a folder.

use std::ops::Range;
use std::path::{Path, PathBuf};

use aalab_render::{Extras, Picture};
use aalab_store::write_file;
use aalab_worker::Job;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{RenderInput, RenderSpec, Tally, View, Written, refuse_inputs, refuse_view};
use crate::animation::Pose;
use crate::failure::{self, JobResult};
use crate::loaded_scene::LoadedScene;
use crate::picture_file::Format;
use crate::truth::{self, ideal};

/// Frames are numbered with four digits.
pub const MOST_FRAMES: u32 = 10_000;

/// Which frames to write, and where.
#[derive(Clone, Serialize, Deserialize)]
pub struct FrameFiles {
    pub frames: Range<u32>,
    /// The frames that a temporal method sees before frame 0.
    pub warm_up: u32,
    pub folder: PathBuf,
    /// It names the format.
    pub extension: String,
}

impl FrameFiles {
    fn path(&self, frame: u32) -> PathBuf {
        self.folder.join(format!("frame_{frame:04}.{}", self.extension))
    }

    fn write(&self, frame: u32, picture: &Picture) -> Result<()> {
        let path = self.path(frame);
        aalab_worker::untimed(|| write_file(&path, &Format::of(&path)?.encode(picture)?))
    }

    fn check(&self) -> Result<()> {
        let Self { frames, folder, .. } = self;
        ensure!(frames.end <= MOST_FRAMES, "a sequence ends at frame {}", MOST_FRAMES - 1);
        let names_picture = folder.extension().is_some() && Format::of(folder).is_ok();
        ensure!(
            folder.is_dir() || !(folder.exists() || names_picture),
            "frames are written into a folder, and {} names a file",
            folder.display()
        );
        Ok(())
    }
}

/// Renders the frames and writes each as it is done, so that memory does not grow with them.
#[derive(Serialize, Deserialize)]
pub(crate) struct RenderFrames {
    render_input: RenderInput,
    files: FrameFiles,
    is_ideal: bool,
}

impl Job for RenderFrames {
    /// A line about the frames.
    type Output = JobResult<String>;

    fn run(self) -> Self::Output {
        let RenderInput { source, settings, plugin_set } = &self.render_input;
        let (loaded, files) = (LoadedScene::open(source)?, &self.files);
        let (frames, warm_up) = (files.frames.clone(), files.warm_up);
        let count = format!("{} frame{}", frames.len(), if frames.len() == 1 { "" } else { "s" });
        if self.is_ideal {
            let settings = truth::settings_of(*settings);
            for frame in frames {
                let pose = loaded.pose(frame)?;
                let ideal = || ideal::render_at(&loaded, pose.moment(), &settings, ideal::SPP);
                files.write(frame, &aalab_worker::untimed(ideal).picture)?;
            }
            return Ok(format!("{count} of the ideal picture"));
        }
        let mut tally = Tally::new(settings);
        let write = |frame, _: &Pose, rendered| {
            tally.add(&rendered);
            Ok(files.write(frame, &rendered.frame.picture)?)
        };
        plugin_set.render_frames(&loaded, settings, Extras::default(), frames, warm_up, write)?;
        Ok(format!("{count}, {tally}"))
    }
}

/// Renders frames of the scene's sequence into a folder.
pub fn to_folder(spec: &RenderSpec, view: Option<View>, files: FrameFiles) -> Result<Written> {
    files.check()?;
    let is_ideal = matches!(view, Some(View::Ideal));
    ensure!(is_ideal || view.is_none(), "of the views, only the ideal picture comes in frames");
    let mut worker = spec.pool.worker();
    let (render_input, facts) = spec.render_input(spec.config()?.as_ref(), &mut worker)?;
    refuse_view(view, &render_input.settings)?;
    files.frames.clone().try_for_each(|frame| refuse_inputs(&files.path(frame), &facts))?;
    let (limits, subject) =
        (spec.pool.limits(facts.pixels(&render_input.settings)), render_input.plugin_set.subject());
    // A plugin may change its worker's folder.
    let folder = std::path::absolute(&files.folder).context("cannot write the frames")?;
    let job =
        RenderFrames { render_input, files: FrameFiles { folder, ..files.clone() }, is_ideal };
    let summary = match is_ideal {
        true => failure::without_plugins(&mut worker, &job, "the renderer")?,
        false => failure::require(&mut worker, &job, limits, &subject)?,
    };
    warn_of_later_frames(&files.path(files.frames.end));
    Ok(Written { path: files.folder, summary, log: worker.log().to_owned() })
}

/// A player would run on into them.
fn warn_of_later_frames(next: &Path) {
    if next.exists() {
        log::warn!("{} and any after it are left from an earlier render", next.display());
    }
}
