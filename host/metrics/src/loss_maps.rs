//! SSIM and FLIP pixel by pixel, for a caller that counts only some of the pixels.

use image::RgbImage;

use crate::{Reference, Scorer};

impl Scorer {
    /// The rows of 1 - SSIM and of FLIP, for an image of the reference's size.
    pub fn loss_maps(
        &mut self,
        reference: &Reference,
        test: &RgbImage,
    ) -> [impl Iterator<Item = &[f32]> + use<'_>; 2] {
        assert_eq!(reference.image.dimensions(), test.dimensions(), "the sizes are the same");
        reference.ssim.compare(&reference.image, test, &mut self.planes, &mut self.ssim_map);
        reference.flip.compare(test, &mut self.planes, &mut self.flip_map);
        [self.ssim_map.rows(), self.flip_map.rows()]
    }
}
