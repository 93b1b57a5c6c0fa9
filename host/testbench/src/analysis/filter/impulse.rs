//! A filter's answer to one bright texel and to one bright line.
//!
//! A pyramid treats texels differently by their place in its grid, so the answer is averaged over
//! textures that hold the impulse at each place.

use std::f64::consts::TAU;

use aalab_loader::{Filter, Prepared, Wrap};
use aalab_render::methods::{Fault, Needs};
use aalab_results::{Curve, Field, Footprint};
use aalab_scene::Image;

use super::batch::{Axes, Batch};
use crate::analysis::rounded;

const TEXTURE_SIDE: u32 = 128;
/// The grid of every level down to the longest axis below repeats within this many texels.
const PHASES: u32 = 16;
/// Grey shows negative lobes even in a filter that clamps. Both values are whole bytes.
const BACKGROUND: f32 = 64.0 / 255.0;
const BRIGHT: f32 = 1.0;

const ANGLES: [f32; 3] = [0.0, 20.0, 45.0];
const ECCENTRICITIES: [f32; 3] = [1.0, 3.0, 8.0];
const MINOR_AXIS: f32 = 2.0;
const FIELD_RADIUS: i32 = 20;
/// A stochastic filter seldom picks the bright texel, so it is asked this many times.
const STOCHASTIC_REPEATS: usize = 8;

const STEPS_PER_TEXEL: u32 = 4;
const HIGHEST_FREQUENCY: f64 = 2.0;
const FREQUENCIES: u32 = 40;

/// Red holds the bright texel, green the column through it, and blue the row.
struct Impulse {
    texture: Prepared,
    centre: [f32; 2],
    /// Look-ups are moved this far either way, so that between them they cover a texel evenly.
    nudge: [f32; 2],
}

pub struct Impulses {
    needs: Needs,
    impulses: Vec<Impulse>,
}

impl Impulses {
    pub fn prepare(filter: &Filter) -> Result<Self, Fault> {
        let impulse = |phase: u32| {
            // Every column and row of the coarsest grid, and every cell of a 4 x 4 one.
            let [column, row] =
                [phase, phase % 4 * 4 + phase / 4].map(|n| (TEXTURE_SIDE - PHASES) / 2 + n);
            let texel = |index: u32| {
                let (on_column, on_row) =
                    (index % TEXTURE_SIDE == column, index / TEXTURE_SIDE == row);
                [on_column && on_row, on_column, on_row, true]
                    .map(|lit| if lit { BRIGHT } else { BACKGROUND })
            };
            let texels = (0..TEXTURE_SIDE * TEXTURE_SIDE).map(texel).collect();
            let image = Image { width: TEXTURE_SIDE, height: TEXTURE_SIDE, texels };

            Ok(Impulse {
                texture: filter.prepare(&image, [Wrap::Repeat; 2], None)?,
                centre: [column, row].map(|n| n as f32 + 0.5),
                nudge: [phase % 4, phase / 4].map(|n| (n as f32 - 1.5) / 4.0),
            })
        };
        Ok(Self {
            needs: filter.needs(),
            impulses: (0..PHASES).map(impulse).collect::<Result<_, _>>()?,
        })
    }

    pub fn footprints(&self) -> Result<Vec<Footprint>, Fault> {
        let shapes =
            ECCENTRICITIES.into_iter().flat_map(|ratio| ANGLES.map(|angle| (angle, ratio)));
        shapes.map(|(angle, eccentricity)| self.footprint(angle, eccentricity)).collect()
    }

    fn footprint(&self, angle_degrees: f32, eccentricity: f32) -> Result<Footprint, Fault> {
        let (sine, cosine) = angle_degrees.to_radians().sin_cos();
        let major = MINOR_AXIS * eccentricity;
        let axes = [[major * cosine, major * sine], [-MINOR_AXIS * sine, MINOR_AXIS * cosine]];
        let span = || -FIELD_RADIUS..=FIELD_RADIUS;
        let offsets: Vec<[f32; 2]> =
            span().flat_map(|y| span().map(move |x| [x as f32, y as f32])).collect();
        let weights = self.response(0, axes, &offsets, true)?;
        let shown = |weight: f64| rounded((weight * 1e5).round() / 1e5, 3) as f32;
        let side = span().count() as u32;
        let values = weights.into_iter().map(shown).collect();
        let weights = Field { side, extent: side as f32 / 2.0, values };
        Ok(Footprint { angle_degrees, eccentricity, axes, weights })
    }

    pub fn frequency_response(&self) -> Result<Vec<Curve>, Fault> {
        let (head_on, slanted) = ([[6.0, 0.0], [0.0, 6.0]], [[4.0, 0.0], [0.0, 16.0]]);
        Ok(vec![
            self.gains("head-on, 6 texels a pixel", head_on, 0)?,
            self.gains("slanted 4:1, short axis", slanted, 0)?,
            self.gains("slanted 4:1, long axis", slanted, 1)?,
        ])
    }

    /// The Fourier transform of the spread of a line.
    fn gains(&self, label: &str, axes: Axes, axis: usize) -> Result<Curve, Fault> {
        let offset = |step: u32| {
            let mut offset = [0.0; 2];
            offset[axis] = (step as f32 + 0.5) / STEPS_PER_TEXEL as f32 - TEXTURE_SIDE as f32 / 2.0;
            offset
        };
        let offsets: Vec<[f32; 2]> = (0..TEXTURE_SIDE * STEPS_PER_TEXEL).map(offset).collect();
        let spread = self.response(1 + axis, axes, &offsets, false)?;
        Ok(curve(label, |frequency| {
            let (mut real, mut imaginary) = (0.0, 0.0);
            for (weight, offset) in spread.iter().zip(&offsets) {
                let pixels = f64::from(offset[axis] / axes[axis][axis]);
                let (sine, cosine) = (TAU * frequency * pixels).sin_cos();
                real += weight * cosine;
                imaginary += weight * sine;
            }
            real.hypot(imaginary) / f64::from(STEPS_PER_TEXEL)
        }))
    }

    /// The mean weight of an impulse that lies at each offset from the look-up.
    fn response(
        &self,
        channel: usize,
        axes: Axes,
        offsets: &[[f32; 2]],
        nudged: bool,
    ) -> Result<Vec<f64>, Fault> {
        let repeats = if self.needs.random { STOCHASTIC_REPEATS } else { 2 };
        let share = 1.0 / (f64::from(BRIGHT - BACKGROUND) * (repeats * self.impulses.len()) as f64);
        let mut batch = Batch::new(self.needs, TEXTURE_SIDE);
        let mut weights = vec![0.0; offsets.len()];
        // The last look-up is as far from the impulse as can be. It reads the background as the
        // filter has stored it, whose rounding would otherwise add up over the field.
        let far = [TEXTURE_SIDE as f32 / 2.0; 2];
        for Impulse { texture, centre, nudge } in &self.impulses {
            for direction in [1.0, -1.0].into_iter().cycle().take(repeats) {
                let nudge = nudge.map(|along| along * direction * f32::from(nudged));
                let place = |offset: &[f32; 2]| {
                    [0, 1].map(|axis| centre[axis] + nudge[axis] - offset[axis])
                };
                batch.set(offsets.iter().chain([&far]).map(|offset| (place(offset), axes)));
                let values = &batch.look_up(texture)?[channel];
                for (weight, value) in weights.iter_mut().zip(values) {
                    *weight += f64::from(value - values[offsets.len()]) * share;
                }
            }
        }
        Ok(weights)
    }
}

fn curve(label: &str, gain: impl Fn(f64) -> f64) -> Curve {
    let point = |step: u32| {
        let frequency = HIGHEST_FREQUENCY * f64::from(step) / f64::from(FREQUENCIES);
        [frequency, (gain(frequency) * 1e4).round() / 1e4]
    };
    Curve { label: label.to_owned(), points: (0..=FREQUENCIES).map(point).collect() }
}
