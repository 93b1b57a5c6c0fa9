//! From a pattern to texels, each the function's mean over its square.

use glam::Vec3;

use super::figure::Figure;
use super::spot::Spot;
use super::{Pattern, along, leaves};
use crate::{ColourSpace, Image};

/// Points on an edge's texel. They form a Fibonacci lattice, so no two share a row or a column.
const EDGE_POINTS: usize = 89;
const LATTICE_STRIDE: usize = 55;
/// Three-point Gauss-Legendre on a texel of width 1, as offset and weight. At the Nyquist limit it
/// is within 0.001 of a wave's mean.
const GAUSS: [(f32, f32); 3] =
    [(-0.387_298_35, 5.0 / 18.0), (0.0, 8.0 / 18.0), (0.387_298_35, 5.0 / 18.0)];

impl Pattern {
    pub(crate) fn bake(&self, space: ColourSpace) -> Image {
        // One copy of the loops for each figure, so that they hold no branch on it.
        macro_rules! for_figures {
            ($($figure:ident)*) => {
                match self.figure {
                    $(Figure::$figure => self.texels(space, |u, v| {
                        Figure::$figure.at(u, v, self.count, self.width)
                    }),)*
                }
            };
        }
        let texels =
            for_figures!(Checker Stripes Grid Bricks Dots Arcs Star ZonePlate Waves Leaves Text);
        Image { width: self.size, height: self.size, texels }
    }

    fn texels(&self, space: ColourSpace, at: impl Fn(f32, f32) -> Spot) -> Vec<[f32; 4]> {
        let ramp = &self.ramps[space as usize];
        let step = 1.0 / self.size as f32;
        let offset = |index: usize| ((index as f32 + 0.5) / EDGE_POINTS as f32 - 0.5) * step;
        let across: [f32; EDGE_POINTS] = std::array::from_fn(offset);
        let down: [f32; EDGE_POINTS] =
            std::array::from_fn(|index| offset(index * LATTICE_STRIDE % EDGE_POINTS));
        let half_texel = 0.499 * step * self.count;
        // Two colours are mixed linearly, so the mean shade gives the mean colour.
        let mean = |shades: &[f32], weights: &[f32]| -> Vec3 {
            let weighted = shades.iter().zip(weights);
            match ramp.len() {
                2 => along(ramp, weighted.map(|(shade, weight)| shade * weight).sum()),
                _ => weighted.map(|(&shade, &weight)| along(ramp, shade) * weight).sum(),
            }
        };
        let gauss_weights: [f32; 9] =
            std::array::from_fn(|index| GAUSS[index % 3].1 * GAUSS[index / 3].1);
        let texel = |u: f32, v: f32| {
            if self.figure.is_smooth() {
                let mut shades = [0.0; 9];
                for (index, shade) in shades.iter_mut().enumerate() {
                    *shade = at(u + GAUSS[index % 3].0 * step, v + GAUSS[index / 3].0 * step).shade;
                }
                return mean(&shades, &gauss_weights);
            }
            let centre = at(u, v);
            if centre.clearance >= half_texel {
                return along(ramp, centre.shade);
            }
            let mut shades = [0.0; EDGE_POINTS];
            if self.figure == Figure::Leaves {
                leaves::around([u, v], half_texel, self.count, [&across, &down], &mut shades);
            } else {
                for (index, shade) in shades.iter_mut().enumerate() {
                    *shade = at(u + across[index], v + down[index]).shade;
                }
            }
            mean(&shades, &[1.0 / EDGE_POINTS as f32; EDGE_POINTS])
        };
        let centre = |index: u32| (index as f32 + 0.5) * step;
        let mut texels = Vec::with_capacity(self.size as usize * self.size as usize);
        for y in 0..self.size {
            let row = (0..self.size).map(|x| texel(centre(x), centre(y)));
            texels.extend(
                row.map(|colour| colour.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0).to_array()),
            );
        }
        texels
    }
}
