//! One sequence's job. It renders, scores and encodes each frame in the worker.

use std::cell::RefCell;

use aalab_aliasing::{Batches, Errors, Mask, Pixel, SequenceErrors, SequenceMeter};
use aalab_metrics::{Reference, Scorer};
use aalab_render::{Extras, Settings};
use aalab_results::{Figures, InMotion, Machine, MeasuredSequence, Reading, Split, images};
use aalab_store::{Cache, Digest};
use aalab_worker::Job;
use anyhow::{Context, Result};
use image::RgbImage;
use serde::{Deserialize, Serialize};

use super::References;
use crate::failure::JobResult;
use crate::loaded_scene::LoadedScene;
use crate::plugin_set::{PluginSet, Rendered};
use crate::truth::{IMAGES, pixel_classes};
use crate::{host, light_2d, picture_file};

/// A temporal method sees this many moving frames before the first that is scored.
pub const WARM_UP: u32 = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct MeasureSequence {
    pub references: References,
    pub settings: Settings,
    pub plugin_set: PluginSet,
    pub frames: u32,
    pub frame_rate: f64,
}

/// A sequence as it is cached. Its files are in the cache under their own hashes.
#[derive(Serialize, Deserialize)]
pub struct SequenceRecord {
    /// With no paths yet.
    pub measured: MeasuredSequence,
    pub machine: Machine,
    pub images: Vec<Digest>,
    pub flicker_map: Digest,
}

/// The middle reference frame as SSIM and FLIP need it, kept for all the sequences of its scene.
struct Middle {
    reference: Reference,
    scorer: RefCell<Scorer>,
    machine: Machine,
}

/// What is gathered as the frames go by.
struct Tally<'a> {
    job: &'a MeasureSequence,
    middle: &'a Middle,
    meter: SequenceMeter,
    measured: MeasuredSequence,
    images: Vec<Digest>,
    /// In display values, to be compared with another seed's.
    first: Vec<Pixel>,
    /// Of 1 - SSIM and of FLIP.
    losses: [Batches; 2],
    /// Summed over the frames and divided once, so that a whole count stays whole.
    rays_per_pixel: f64,
}

impl MeasureSequence {
    /// The hash of all that it depends on. The references' key covers the host and the scene.
    pub fn key(&self) -> Digest {
        Digest::of(&(self.references.key, self.settings, &self.plugin_set, self.frames))
    }

    fn middle_frame(&self) -> u32 {
        self.frames / 2
    }

    fn middle(&self) -> Result<Middle> {
        let png = self.references.png(self.middle_frame())?;
        let image = image::load_from_memory(&png).context("a cached frame is damaged")?;
        let reference = Reference::new(image.into_rgb8())?;
        Ok(Middle { reference, scorer: RefCell::default(), machine: host::machine() })
    }

    /// The mean squared noise, from the first frame under another seed.
    fn noise(&self, loaded: &LoadedScene, first: &[Pixel], mask: &Mask) -> JobResult<f64> {
        let settings = Settings { seed: self.settings.seed.wrapping_add(1), ..self.settings };
        let mut errors = Errors::new(mask);
        self.plugin_set.render_frames(
            loaded,
            &settings,
            Extras::default(),
            0..1,
            WARM_UP,
            |_, _, twin| {
                aalab_worker::untimed(|| errors.add(&twin.frame.picture.display(), first));
                Ok(())
            },
        )?;
        Ok(errors.plain().total() / 2.0)
    }
}

impl Job for MeasureSequence {
    type Output = JobResult<SequenceRecord>;

    fn run(self) -> Self::Output {
        let (loaded, key) = (self.references.open()?, (self.references.key, self.middle_frame()));
        let middle = aalab_worker::keep(key, || aalab_worker::untimed(|| self.middle()))?;
        let mut tally = Tally::new(&self, &middle);
        self.plugin_set.render_frames(
            &loaded,
            &self.settings,
            Extras::default(),
            0..self.frames,
            WARM_UP,
            |number, _, own| Ok(aalab_worker::untimed(|| tally.add(number, &own))?),
        )?;
        let noise = self.noise(&loaded, &tally.first, &tally.meter.mask())?;
        Ok(aalab_worker::untimed(|| tally.finish(noise))?)
    }
}

impl<'a> Tally<'a> {
    fn new(job: &'a MeasureSequence, middle: &'a Middle) -> Self {
        let size = [job.settings.width as usize, job.settings.height as usize];
        let has_history = job.plugin_set.temporal.is_some();
        let border = size.map(pixel_classes::border);
        Self {
            job,
            middle,
            meter: SequenceMeter::new(
                size,
                border,
                job.frames as usize,
                job.frame_rate,
                has_history,
            ),
            measured: MeasuredSequence::default(),
            images: Vec::new(),
            first: Vec::new(),
            losses: Default::default(),
            rays_per_pixel: 0.0,
        }
    }

    fn add(&mut self, number: u32, rendered: &Rendered) -> Result<()> {
        let Rendered { frame, facts, shaded, post_seconds } = rendered;
        let (display, rgb) = (frame.picture.display(), picture_file::to_rgb(&frame.picture));
        let errors = self.meter.add(&display, &self.job.references.values(number)?);
        self.measured.error_by_frame.push(errors.plain);
        self.measured.visible_by_frame.push(errors.visible);

        let (frames, pixels) = (self.job.frames as f64, display.len() as f64);
        let (reading, rays) = (&mut self.measured.reading, frame.rays as f64 / pixels);
        self.rays_per_pixel += rays;
        reading.on_scene.render_s += (frame.timing.total() + post_seconds) / frames;
        reading.spent += Reading::spending(facts.own_weights, facts.real_spp, rays) / frames;
        self.measured.shaded_per_pixel += *shaded as f64 / pixels / frames;

        let png = images::compact_png(rgb.width(), rgb.height(), &rgb);
        self.images.push(Cache::shared()?.put_file(IMAGES, "png", &png)?);
        if number == self.job.middle_frame() {
            self.score_middle(&rgb);
        }
        if number == 0 {
            self.first = display;
        }
        Ok(())
    }

    fn score_middle(&mut self, rgb: &RgbImage) {
        let (Middle { reference, scorer, .. }, mask) = (self.middle, self.meter.mask());
        self.losses =
            scorer.borrow_mut().loss_maps(reference, rgb).rows().map(|map| mask.mean(map));
        self.measured.reading.on_scene.error_tiles =
            images::error_tiles(rgb.width(), rgb.height(), rgb, reference.image());
    }

    /// `noise` is a mean square.
    fn finish(self, noise: f64) -> Result<SequenceRecord> {
        let Self { job, middle, meter, mut measured, images, losses: [ssim, flip], .. } = self;
        let SequenceErrors { plain, visible, flicker, remainder, ghosting, flicker_map } =
            meter.finish();
        let (error, unsteady) = (plain.total().sqrt(), noise.min(remainder));
        let squares = [(plain.total() - remainder).max(0.0), remainder - unsteady, unsteady];
        let reading = &mut measured.reading;
        reading.on_scene.spp = job.plugin_set.spp;
        reading.on_scene.rays_per_pixel = self.rays_per_pixel / job.frames as f64;
        reading.on_scene.figures = Figures {
            visible_error: Some(visible.total().sqrt()),
            error,
            ssim: 1.0 - ssim.total(),
            flip: flip.total(),
            split: Some(Split::of(error, squares)),
            in_motion: Some(InMotion { flicker: flicker.sqrt(), ghosting: ghosting.sqrt() }),
        };
        let shares = [visible, plain, ssim, flip].map(|batches| batches.shares());
        let correlation = light_2d::noise_correlation(&job.settings, aalab_aliasing::BLOCK);
        reading.batches = Reading::batches_of(shares, [correlation; 4]);
        (reading.is_fixed, reading.machine) = (noise == 0.0, middle.machine.id.clone());
        let map = images::flicker_png(job.settings.width, job.settings.height, &flicker_map);
        let flicker_map = Cache::shared()?.put_file(IMAGES, "png", &map)?;
        Ok(SequenceRecord { measured, machine: middle.machine.clone(), images, flicker_map })
    }
}
