//! SSIM and FLIP pixel by pixel, for a caller that counts only some of the pixels.

use image::RgbImage;

use crate::convolution::Plane;
use crate::{MetricError, Reference, Scorer, Scores, flip, pixel_error, ssim};

/// 1 - SSIM and FLIP, of one picture against one reference.
pub struct LossMaps<'a>([&'a Plane; 2]);

impl<'a> LossMaps<'a> {
    /// The rows of each.
    pub fn rows(&self) -> [impl Iterator<Item = &'a [f32]> + use<'a>; 2] {
        self.0.map(Plane::rows)
    }
}

impl Scorer {
    /// For an image of the reference's size.
    pub fn loss_maps(&mut self, reference: &Reference, test: &RgbImage) -> LossMaps<'_> {
        assert_eq!(reference.image.dimensions(), test.dimensions(), "the sizes are the same");
        self.fill_maps(&[reference], test);
        LossMaps([&self.ssim_maps[0], &self.flip_maps[0]])
    }

    /// [`Self::score`] against `reference` and [`Self::loss_maps`] against `other`, for little more
    /// than the cost of one: most of the work depends on `test` alone.
    pub fn score_with_loss_maps(
        &mut self,
        reference: &Reference,
        other: &Reference,
        test: &RgbImage,
    ) -> Result<(Scores, LossMaps<'_>), MetricError> {
        pixel_error::check_sizes(&reference.image, test)?;
        pixel_error::check_sizes(&other.image, test)?;
        let last = usize::from(reference.image != other.image);
        self.fill_maps(&[reference, other][..=last], test);
        Ok((
            self.scores(reference, test)?,
            LossMaps([&self.ssim_maps[last], &self.flip_maps[last]]),
        ))
    }

    pub(crate) fn fill_maps(&mut self, references: &[&Reference], test: &RgbImage) {
        let moments: Vec<_> = references.iter().map(|each| (&each.image, &each.ssim)).collect();
        ssim::fill_maps(&moments, test, &mut self.ssim_maps[..references.len()]);
        let percepts: Vec<_> = references.iter().map(|each| &each.flip).collect();
        flip::opponent_planes(test, &mut self.planes);
        flip::fill_maps(&percepts, &self.planes, &mut self.flip_maps[..references.len()]);
    }
}
