//! How far one image is from another: SSIM, FLIP, pixel errors, and maps of each.
//!
//! A [`Reference`] is filtered once and compared with many images; a [`Scorer`] owns the buffers
//! for that, so keep one per thread. Bytes count from 0 to 1. The inner loops are compiled for each
//! SIMD level and chosen at run time; none fuses a multiply with an add, so every level gives the
//! same bits.

mod block_ssim;
mod convolution;
mod elementary;
mod flip;
mod floats;
mod hdr_flip;
mod loss_maps;
mod maps;
mod pixel_error;
mod ssim;

pub use aalab_results::Scores;
use convolution::Plane;
use image::{Rgb32FImage, RgbImage};
pub use loss_maps::LossMaps;
pub use maps::{Legend, MapKind, palette, palette_png};
pub use pixel_error::{PixelErrors, float_rmse, pixel_errors};

/// Why two images cannot be compared.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MetricError {
    #[error("the image has no pixels")]
    Empty,
    #[error("the reference is {}x{} but the test image is {}x{}", reference.0, reference.1, test.0, test.1)]
    SizesDiffer { reference: (u32, u32), test: (u32, u32) },
}

/// The scores that only floating-point images have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FloatScores {
    /// The mean of `(test - reference)² / (reference² + 0.01)`.
    pub relmse: f64,
    pub hdr_flip: f64,
}

/// An image with everything that does not depend on the test image worked out.
pub struct Reference {
    image: RgbImage,
    luma: Vec<u8>,
    ssim: ssim::Prepared,
    flip: flip::Prepared,
}

impl Reference {
    /// Filters `image` for SSIM and FLIP. The result holds about 60 bytes a pixel.
    pub fn new(image: RgbImage) -> Result<Self, MetricError> {
        if image.is_empty() {
            return Err(MetricError::Empty);
        }
        Ok(Self {
            luma: block_ssim::luma(&image),
            ssim: ssim::Prepared::new(&image),
            flip: flip::Prepared::new(&image),
            image,
        })
    }

    /// The image that this was made from.
    pub fn image(&self) -> &RgbImage {
        &self.image
    }
}

/// Working memory for scoring, and the maps of the last pair scored.
#[derive(Default)]
pub struct Scorer {
    planes: [Plane; 3],
    error_map: Plane,
    /// Against the reference, and against a second one.
    ssim_maps: [Plane; 2],
    flip_maps: [Plane; 2],
    hdr_flip_map: Plane,
}

impl Scorer {
    /// Compares `test` with `reference`, and keeps the per-pixel values for [`Self::map_png`].
    pub fn score(&mut self, reference: &Reference, test: &RgbImage) -> Result<Scores, MetricError> {
        pixel_error::check_sizes(&reference.image, test)?;
        pixel_error::fill_map(&reference.image, test, &mut self.error_map);
        self.fill_maps(&[reference], test);
        self.scores(reference, test)
    }

    /// Follows `fill_maps`.
    fn scores(&self, reference: &Reference, test: &RgbImage) -> Result<Scores, MetricError> {
        let PixelErrors { rmse, psnr, max_error, within2 } = pixel_errors(&reference.image, test)?;
        let luma = block_ssim::luma(test);
        Ok(Scores {
            ssim: ssim::mean(&self.ssim_maps[0]),
            flip: self.flip_maps[0].mean(),
            image_compare: block_ssim::compare(&reference.luma, &luma, test.width() as usize),
            psnr,
            rmse,
            max_error,
            within2,
        })
    }

    /// Follows [`Self::score`] for a pair that also exists as finite floats, the reference first.
    ///
    /// It replaces SSIM and the pixel errors, in `scores` and in the maps, with those of `values`.
    /// `light` is the same pair in linear light.
    pub fn score_floats(
        &mut self,
        values: [&Rgb32FImage; 2],
        light: [&Rgb32FImage; 2],
        scores: &mut Scores,
    ) -> Result<FloatScores, MetricError> {
        let [reference, test] = values;
        for other in [test, light[0], light[1]] {
            pixel_error::check_sizes(reference, other)?;
        }
        PixelErrors {
            rmse: scores.rmse,
            psnr: scores.psnr,
            max_error: scores.max_error,
            within2: scores.within2,
        } = floats::pixel_errors(reference, test, &mut self.error_map);
        scores.ssim = floats::ssim(reference, test, &mut self.ssim_maps[0]);
        Ok(FloatScores {
            relmse: floats::relmse(reference, test),
            hdr_flip: hdr_flip::compare(
                light[0],
                light[1],
                &mut self.planes,
                &mut self.hdr_flip_map,
            ),
        })
    }

    /// One map of the last pair scored, as a palette PNG on the scale of [`MapKind::legend`].
    ///
    /// # Panics
    /// If no pair has been scored that has this map.
    pub fn map_png(&self, kind: MapKind) -> Vec<u8> {
        maps::encode(self.map(kind), kind)
    }

    fn map(&self, kind: MapKind) -> &Plane {
        match kind {
            MapKind::Error => &self.error_map,
            MapKind::Ssim => &self.ssim_maps[0],
            MapKind::Flip => &self.flip_maps[0],
            MapKind::HdrFlip => &self.hdr_flip_map,
        }
    }
}

/// Scores one pair. For many images against one reference, keep a [`Reference`] and a [`Scorer`].
pub fn compare(reference: &RgbImage, test: &RgbImage) -> Result<Scores, MetricError> {
    pixel_error::check_sizes(reference, test)?;
    Scorer::default().score(&Reference::new(reference.clone())?, test)
}

fn pixels(image: &RgbImage) -> &[[u8; 3]] {
    &image.as_chunks().0[..image.width() as usize * image.height() as usize]
}

fn float_pixels(image: &Rgb32FImage) -> &[[f32; 3]] {
    &image.as_chunks().0[..image.width() as usize * image.height() as usize]
}

fn pixel_rows(image: &RgbImage) -> impl Iterator<Item = &[[u8; 3]]> {
    pixels(image).chunks_exact(image.width() as usize)
}
