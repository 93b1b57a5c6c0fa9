//! Proposes how far an image is shifted and stretched, from the image and the reference alone.
//!
//! Correlation ignores how bright the image is, and going from coarse to fine reaches a view that
//! is too far off for the search's small steps.

use glam::{Vec2, Vec4, vec2};
use image::RgbImage;

use super::probes::{Probe, colour};
use crate::model::program::Edit;

const FARTHEST_SHIFT: i32 = 20;
const COARSEST_WIDTH: usize = 64;
const POINTS: usize = 384;

/// An image's brightness at one scale.
struct Level {
    width: usize,
    height: usize,
    values: Vec<f32>,
}

impl Level {
    /// Half the size and on, finest first.
    fn all(image: &RgbImage) -> Vec<Self> {
        let brightness = |x: usize, y: usize| colour(image[(x as u32, y as u32)]).element_sum();
        let mut levels =
            vec![Self::half(image.width() as usize, image.height() as usize, brightness)];
        while let Some(last) =
            levels.last().filter(|last| last.width > COARSEST_WIDTH && last.height > 8)
        {
            levels
                .push(Self::half(last.width, last.height, |x, y| last.values[y * last.width + x]));
        }
        levels
    }

    fn half(width: usize, height: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let (width, height) = (width / 2, height / 2);
        let mean =
            |(x, y)| (value(x, y) + value(x + 1, y) + value(x, y + 1) + value(x + 1, y + 1)) / 4.0;
        let corners = (0..height).flat_map(|y| (0..width).map(move |x| (2 * x, 2 * y)));
        Self { width, height, values: corners.map(mean).collect() }
    }

    /// `at` runs from 0 to 1 over the image.
    fn get(&self, at: Vec2) -> Option<f32> {
        let size = vec2(self.width as f32, self.height as f32);
        let at = at * size - 0.5;
        if at.min_element() < 0.0 || (at - size).max_element() >= -1.0 {
            return None;
        }
        let (corner, share) = (at.as_usizevec2(), at - at.as_usizevec2().as_vec2());
        let row = |y: usize| {
            let pair = &self.values[y * self.width + corner.x..];
            pair[0] + share.x * (pair[1] - pair[0])
        };
        Some(row(corner.y) + share.y * (row(corner.y + 1) - row(corner.y)))
    }
}

/// Sets of edits that may bring the model's view to the image's.
pub fn proposals(image: &RgbImage, reference: &RgbImage, probes: &[Probe]) -> Vec<Vec<Edit>> {
    let probes = &probes[..POINTS.min(probes.len())];
    let size = vec2(image.width() as f32, image.height() as f32);
    let points: Vec<_> = probes
        .iter()
        .map(|probe| Vec2::from(probe.pixel.map(|at| at as f32 + 0.5)) / size)
        .collect();
    let levels: Vec<_> = Level::all(image).into_iter().zip(Level::all(reference)).collect();
    // A view is a shift, as a share of the size, and a magnification.
    let score = |(own, right): &(Level, Level), view: Vec4| {
        let source = |at: Vec2| (at - 0.5 - vec2(view.x, view.y)) / vec2(view.z, view.w) + 0.5;
        correlation(
            points.iter().filter_map(|at| Some([own.get(*at)?, right.get(source(*at))?])),
            points.len(),
        )
    };
    let ladder = || (-10..=10).map(|step| 1.11_f32.powi(step));
    let coarsest = levels.last().expect("there is a level");
    let views = ladder().flat_map(|y| ladder().map(move |x| Vec4::new(0.0, 0.0, x, y)));
    let scored = views.map(|view| (score(coarsest, view), view));
    let mut view = scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a view").1;
    for level in levels.iter().rev() {
        let mut best = score(level, view);
        for step in [1.0, 0.5, 0.25].map(|texels| texels / level.0.width as f32) {
            let moves = Vec4::AXES.map(|axis| axis * step * Vec4::new(1.0, 1.0, 3.0, 3.0));
            while let Some((better, moved)) = (moves.iter().flat_map(|by| [view + *by, view - *by]))
                .map(|moved| (score(level, moved), moved))
                .find(|(score, _)| *score > best + 1e-5)
            {
                (best, view) = (better, moved);
            }
        }
    }
    let shift = Edit::Shift((vec2(view.x, view.y) * size).to_array());
    let [aspect, zoom] = [Edit::Aspect(view.z / view.w), Edit::Zoom(view.w)];
    let mut proposals = vec![vec![Edit::Shift(whole_shift(reference, probes))]];
    if view.z.min(view.w) > 0.05 {
        proposals.extend([
            vec![Edit::Aspect(view.z)],
            vec![zoom.clone()],
            vec![aspect.clone(), zoom.clone()],
        ]);
        proposals.push(vec![shift, aspect, zoom]);
    }
    proposals
}

/// The shift by whole pixels that fits best. Fine textures leave no trace of it at coarser scales.
fn whole_shift(reference: &RgbImage, probes: &[Probe]) -> [f32; 2] {
    let probes = &probes[..probes.len() / 3];
    let score = |[right, down]: [i32; 2]| {
        let pair = |&Probe { pixel: [x, y], observed, .. }: &Probe| {
            let source = reference
                .get_pixel_checked(x.wrapping_add_signed(-right), y.wrapping_add_signed(-down))?;
            Some([observed.element_sum(), colour(*source).element_sum()])
        };
        correlation(probes.iter().filter_map(pair), probes.len())
    };
    let reach = || -FARTHEST_SHIFT..=FARTHEST_SHIFT;
    let scored = reach().flat_map(|y| reach().map(move |x| [x, y])).map(|by| (score(by), by));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a shift").1.map(|by| by as f32)
}

/// Pearson's, lessened where few of the `wanted` pairs are in view.
fn correlation(pairs: impl Iterator<Item = [f32; 2]>, wanted: usize) -> f32 {
    let (mut count, mut sums, mut squares, mut product) = (0.0, Vec2::ZERO, Vec2::ZERO, 0.0);
    for pair in pairs.map(Vec2::from) {
        (count, sums, squares) = (count + 1.0, sums + pair, squares + pair * pair);
        product += pair.x * pair.y;
    }
    let spreads = (squares - sums * sums / count).max(Vec2::ONE);
    let correlation = (product - sums.x * sums.y / count) / (spreads.x * spreads.y).sqrt();
    if count < 8.0 { -1.0 } else { correlation * (2.0 * count / wanted as f32).min(1.0) }
}
