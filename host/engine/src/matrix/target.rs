//! What a board's pictures are scored against, kept in a worker for all the jobs of its scene.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use aalab_aliasing::{BLOCK, Errors, Mask, Pixel, Size, Transform};
use aalab_metrics::{LossMaps, Reference, Scorer, Scores};
use aalab_render::{Picture, Settings};
use aalab_results::{EntryOnScene, Figures, Reading, Split, images};
use aalab_store::Digest;
use anyhow::{Context, Result};
use image::RgbImage;
use serde::{Deserialize, Serialize};

use super::publish::CACHE_VANISHED;
use crate::truth::GroundTruth;
use crate::truth::ideal::{Ideal, display_of};
use crate::truth::pixel_classes::{PixelClass, Pixels};
use crate::{host, light_2d, picture_file};

/// A scene's reference in the cache.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TargetKey {
    Ideal(Digest),
    /// For a path-traced scene.
    Truth(Digest),
}

pub struct Target {
    pub size: Size,
    pub picture: Picture,
    /// In display values. Those of a Whitted scene's ideal picture are not clamped.
    pub values: Vec<Pixel>,
    /// The RMS error of a truth.
    pub noise: f64,
    pub transform: Transform,
    /// By each measure.
    noise_correlations: [f32; 4],
    masks: BTreeMap<Pixels, Mask>,
    reference: Reference,
    scorer: RefCell<Scorer>,
    machine: String,
}

impl Target {
    /// For jobs only, before they load a plugin.
    pub fn open(key: TargetKey, settings: &Settings) -> Result<Rc<Self>> {
        aalab_worker::keep(key, || aalab_worker::untimed(|| Self::read(key, settings)))
    }

    fn read(key: TargetKey, settings: &Settings) -> Result<Self> {
        let (values, classes, noise, picture) = match key {
            TargetKey::Ideal(key) => {
                let Ideal { picture, classes } =
                    Ideal::read(key, settings).context(CACHE_VANISHED)?;
                (display_of(picture.clone()), classes, 0.0, picture)
            }
            TargetKey::Truth(key) => {
                let GroundTruth { picture, noise, .. } =
                    GroundTruth::read(key, settings).context(CACHE_VANISHED)?;
                (picture.display(), vec![PixelClass::Other; picture.pixels.len()], noise, picture)
            }
        };
        let size = [settings.width as usize, settings.height as usize];
        let mask = |pixels: Pixels| (pixels, Mask::new(size, pixels.flags(&classes)));
        Ok(Self {
            size,
            noise,
            transform: Transform::new(size),
            noise_correlations: [aalab_aliasing::batch_side(size), BLOCK, BLOCK, BLOCK]
                .map(|side| light_2d::noise_correlation(settings, side)),
            masks: [
                Pixels::All,
                Pixels::Minified,
                Pixels::Magnified,
                Pixels::Unmagnified,
                Pixels::OfPairs,
            ]
            .map(mask)
            .into(),
            reference: Reference::new(picture_file::to_rgb(&picture))?,
            values,
            picture,
            scorer: RefCell::default(),
            machine: host::machine().id,
        })
    }

    pub fn mask(&self, pixels: Pixels) -> &Mask {
        &self.masks[&pixels]
    }

    /// The figures of one unshifted picture, given in display values and in bytes.
    pub fn score(&self, pixels: Pixels, display: &[Pixel], rgb: &RgbImage) -> Reading {
        let mut errors = Errors::new(self.mask(pixels));
        errors.add(display, &self.values);
        self.reading(pixels, &errors, None, rgb)
    }

    /// As [`Self::score`], with the picture's scores against `truth` too, which share most of the work.
    pub fn score_with_truth(
        &self,
        pixels: Pixels,
        display: &[Pixel],
        rgb: &RgbImage,
        truth: &Reference,
    ) -> Result<(Scores, Reading)> {
        let mut errors = Errors::new(self.mask(pixels));
        errors.add(display, &self.values);
        let mut scorer = self.scorer.borrow_mut();
        let (scores, losses) = scorer.score_with_loss_maps(truth, &self.reference, rgb)?;
        Ok((scores, self.reading_of(pixels, &errors, None, &losses)))
    }

    /// `squares` splits `errors`. SSIM and FLIP are taken from `rgb`, the unshifted picture.
    pub fn reading(
        &self,
        pixels: Pixels,
        errors: &Errors,
        squares: Option<[f64; 3]>,
        rgb: &RgbImage,
    ) -> Reading {
        let mut scorer = self.scorer.borrow_mut();
        self.reading_of(pixels, errors, squares, &scorer.loss_maps(&self.reference, rgb))
    }

    fn reading_of(
        &self,
        pixels: Pixels,
        errors: &Errors,
        squares: Option<[f64; 3]>,
        losses: &LossMaps,
    ) -> Reading {
        let [ssim, flip] = losses.rows().map(|map| self.mask(pixels).mean(map));
        let (visible, plain) = (errors.visible(), errors.plain());
        let error = plain.total().sqrt();
        let figures = Figures {
            visible_error: Some(visible.total().sqrt()),
            error,
            ssim: 1.0 - ssim.total(),
            flip: flip.total(),
            split: squares.map(|squares| Split::of(error, squares)),
            in_motion: None,
        };
        Reading {
            on_scene: EntryOnScene { figures, ..EntryOnScene::default() },
            batches: Reading::batches_of(
                [visible, plain, ssim, flip].map(|all| all.shares()),
                self.noise_correlations,
            ),
            machine: self.machine.clone(),
            ..Reading::default()
        }
    }

    /// Where a picture is wrong, on these pixels alone.
    pub fn error_tiles(&self, pixels: Pixels, rgb: &RgbImage) -> String {
        let (reference, mut masked) = (self.reference.image(), rgb.clone());
        let pairs = masked.pixels_mut().zip(reference.pixels());
        for ((own, wanted), _) in pairs.zip(self.mask(pixels).pixels()).filter(|(_, is_in)| !is_in)
        {
            *own = *wanted;
        }
        images::error_tiles(rgb.width(), rgb.height(), &masked, reference)
    }

    pub fn shifted(&self, shift: [f32; 2]) -> Vec<Pixel> {
        match shift {
            [0.0, 0.0] => self.values.clone(),
            _ => {
                let pixels = aalab_aliasing::shifted(&self.picture.pixels, self.size, shift);
                display_of(Picture { pixels, ..self.picture })
            }
        }
    }
}
