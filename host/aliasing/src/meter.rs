//! The error of a method's pictures on chosen pixels, and its split.

use aalab_simd::dispatch;

use crate::batches::{BLOCK, Batches};
use crate::spectrum::ShiftedSum;
use crate::{Pixel, Size, Transform, visible};

/// The shifts of the pixel grid under which a method is rendered.
///
/// A frequency that folds from the harmonic `k` of the grid turns by `k . shift` cycles. These
/// were found by least squares, so that for each small `k` the mean of the six turns keeps a sixth
/// of the energy, as it does of noise. Regular steps would miss some harmonics altogether.
pub const SHIFTS: [[f32; 2]; 6] =
    [[0.0, 0.0], [-0.329, -0.186], [-0.476, -0.277], [-0.2, -0.5], [0.46, -0.123], [0.432, 0.468]];

/// The pixels on which an error is taken.
pub struct Mask {
    size: Size,
    flags: Vec<bool>,
    /// The same as 1 or 0, for each channel of each pixel.
    weights: Vec<u8>,
    count: usize,
}

impl Mask {
    pub fn new(size: Size, pixels: impl Iterator<Item = bool>) -> Self {
        let flags: Vec<bool> = pixels.collect();
        assert_eq!(flags.len(), size[0] * size[1], "one flag a pixel");
        let weights = flags.iter().flat_map(|is_in| [u8::from(*is_in); 3]).collect();
        let count = flags.iter().filter(|is_in| **is_in).count();
        Self { size, flags, weights, count }
    }

    pub fn pixels(&self) -> impl Iterator<Item = bool> {
        self.flags.iter().copied()
    }

    /// The mean of one value a pixel, such as a map of FLIP.
    pub fn mean<'a>(&self, mut rows: impl Iterator<Item = &'a [f32]>) -> Batches {
        let (mut batches, width) = (Batches::default(), self.size[0]);
        let mut columns = vec![0.0; width];
        for (index, band) in self.flags.chunks(BLOCK * width).enumerate() {
            columns.fill(0.0);
            dispatch!(_ => for (flags, row) in band.chunks(width).zip(&mut rows) {
                for ((sum, value), is_in) in columns.iter_mut().zip(row).zip(flags) {
                    *sum += value * f32::from(*is_in);
                }
            });
            for (x, block) in columns.chunks(BLOCK).enumerate() {
                batches.add_block(x, index * BLOCK, block.iter().sum());
            }
        }
        batches.over(self.count)
    }

    fn subtract(&self, picture: &[Pixel], reference: &[Pixel], errors: &mut Vec<Pixel>) {
        assert_eq!(picture.len(), reference.len(), "a picture has the size of its reference");
        errors.resize(picture.len(), [0.0; 3]);
        let pairs = picture.as_flattened().iter().zip(reference.as_flattened());
        let errors = errors.as_flattened_mut().iter_mut();
        dispatch!(_ => for ((error, (own, wanted)), weight) in errors.zip(pairs).zip(&self.weights) {
            *error = f32::from(*weight) * (own - wanted);
        });
    }
}

/// The mean squared error of some pictures, as it is and as the eye sees it.
pub struct Errors<'a> {
    mask: &'a Mask,
    pictures: usize,
    plain: Batches,
    visible: Batches,
    /// Of the last picture, and zero outside the mask.
    last: Vec<Pixel>,
}

impl<'a> Errors<'a> {
    pub fn new(mask: &'a Mask) -> Self {
        let none = Batches::default();
        Self { mask, pictures: 0, plain: none, visible: none, last: Vec::new() }
    }

    pub fn add(&mut self, picture: &[Pixel], reference: &[Pixel]) {
        self.mask.subtract(picture, reference, &mut self.last);
        let (errors, size) = (self.last.as_flattened(), self.mask.size);
        for (y, row) in errors.chunks_exact(3 * size[0]).enumerate() {
            self.plain.add_products(y, row, row);
        }
        visible::add_squares(&self.last, reference, size, &mut self.visible);
        self.pictures += 1;
    }

    pub fn plain(&self) -> Batches {
        self.plain.over(3 * self.mask.count * self.pictures)
    }

    pub fn visible(&self) -> Batches {
        self.visible.over(self.mask.count * self.pictures)
    }
}

/// Splits the error of one method, from its pictures under several shifts.
pub struct SplitMeter<'a> {
    pub errors: Errors<'a>,
    sum: ShiftedSum<'a>,
    noise: f64,
}

impl<'a> SplitMeter<'a> {
    pub fn new(mask: &'a Mask, transform: &'a Transform) -> Self {
        Self { errors: Errors::new(mask), sum: ShiftedSum::new(transform), noise: 0.0 }
    }

    /// Adds the picture under one shift, with the ideal picture under the same. Each takes a new seed.
    ///
    /// It is the masked error that is shifted back, so that nothing outside the mask rings into it.
    pub fn add(&mut self, picture: &[Pixel], ideal: &[Pixel], shift: [f32; 2]) {
        self.errors.add(picture, ideal);
        self.sum.add(&self.errors.last, shift);
    }

    /// Takes the noise from two pictures that differ only in their seed.
    pub fn add_twins(&mut self, first: &[Pixel], second: &[Pixel]) {
        let Errors { mask, last, .. } = &mut self.errors;
        mask.subtract(first, second, last);
        let squares = last.as_flattened().iter().map(|value| f64::from(value * value));
        self.noise = squares.sum::<f64>() / (2 * 3 * mask.count.max(1)) as f64;
    }

    /// The squares of blur, aliasing and noise, which add up to the mean squared error.
    ///
    /// `leak` is the share of aliasing and noise that the mean over the shifts keeps: one over
    /// their number for [`SHIFTS`], and none for [`crate::WHOLE_SHIFTS`].
    pub fn squares(&self, leak: f64) -> [f64; 3] {
        let Errors { mask, pictures, .. } = self.errors;
        let total = self.errors.plain().total();
        let of_mean = self.sum.energy() / (3 * mask.count.max(1) * pictures * pictures) as f64;
        let blur = ((of_mean - leak * total) / (1.0 - leak)).clamp(0.0, total);
        let noise = self.noise.min(total - blur);
        [blur, total - blur - noise, noise]
    }
}
