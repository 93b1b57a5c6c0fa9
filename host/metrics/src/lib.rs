//! How far one image is from another: SSIM, FLIP, pixel errors, and maps of each.
//!
//! A [`Reference`] is filtered once and compared with many images; a [`Scorer`] owns the buffers
//! for that, so keep one per thread. Bytes count from 0 to 1. The inner loops are compiled for each
//! SIMD level and chosen at run time; none fuses a multiply with an add, so every level gives the
//! same bits.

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
use image::{GrayImage, Rgb32FImage, RgbImage};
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
    luma: GrayImage,
    ssim: ssim::Prepared,
    flip: flip::Prepared,
}

impl Reference {
    /// Filters `image` for SSIM and FLIP. The result holds about 60 bytes a pixel.
    pub fn new(image: RgbImage) -> Result<Self, MetricError> {
        if image.is_empty() {
            return Err(MetricError::Empty);
        }
        let mut planes = <[Plane; 3]>::default();
        Ok(Self {
            luma: luma(&image),
            ssim: ssim::Prepared::new(&image, &mut planes),
            flip: flip::Prepared::new(&image, &mut planes),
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
    ssim_map: Plane,
    flip_map: Plane,
    hdr_flip_map: Plane,
}

impl Scorer {
    /// Compares `test` with `reference`, and keeps the per-pixel values for [`Self::map_png`].
    pub fn score(&mut self, reference: &Reference, test: &RgbImage) -> Result<Scores, MetricError> {
        let PixelErrors { rmse, psnr, max_error, within2 } = pixel_errors(&reference.image, test)?;
        pixel_error::fill_map(&reference.image, test, &mut self.error_map);
        let algorithm = image_compare::Algorithm::MSSIMSimple;
        let blocks =
            image_compare::gray_similarity_structure(&algorithm, &reference.luma, &luma(test))
                .expect("the sizes were checked");
        Ok(Scores {
            ssim: reference.ssim.compare(
                &reference.image,
                test,
                &mut self.planes,
                &mut self.ssim_map,
            ),
            flip: reference.flip.compare(test, &mut self.planes, &mut self.flip_map),
            image_compare: blocks.score,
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
        scores.ssim = floats::ssim(reference, test, &mut self.ssim_map);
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
            MapKind::Ssim => &self.ssim_map,
            MapKind::Flip => &self.flip_map,
            MapKind::HdrFlip => &self.hdr_flip_map,
        }
    }
}

/// Scores one pair. For many images against one reference, keep a [`Reference`] and a [`Scorer`].
pub fn compare(reference: &RgbImage, test: &RgbImage) -> Result<Scores, MetricError> {
    pixel_error::check_sizes(reference, test)?;
    Scorer::default().score(&Reference::new(reference.clone())?, test)
}

/// Rec. 709 luma, with weights in 256ths.
fn luma(image: &RgbImage) -> GrayImage {
    let weigh = |&[red, green, blue]: &[u8; 3]| {
        ((54 * u16::from(red) + 183 * u16::from(green) + 19 * u16::from(blue) + 128) >> 8) as u8
    };
    let values = pixels(image).iter().map(weigh).collect();
    GrayImage::from_raw(image.width(), image.height(), values).expect("one value a pixel")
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
