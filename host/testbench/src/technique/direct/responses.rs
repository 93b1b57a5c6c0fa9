//! Filters that leave their author freedom, judged by their response to an impulse or to a ramp.

use std::f32::consts::PI;

use aalab_grade::Judgement;
use aalab_render::methods::Fault;

use crate::PluginUnderTest;
use crate::bench::{Bench, Lookup, image_of};
use crate::property::filters::fail;

/// Samples of a kernel for each texel, and how many texels they reach on each side.
const STEPS: i32 = 8;
const REACH: i32 = 6;

/// A magnifying filter's weights along each axis, about its peak.
struct Impulse([Vec<f32>; 2]);

impl Impulse {
    /// The line is drawn on grey, so that no lobe is clamped away.
    fn measure(plugin: PluginUnderTest) -> Result<Self, Fault> {
        let along = |axis: usize| {
            let bench = Bench::new(
                plugin,
                &image_of([32; 2], |x, y| if [x, y][axis] == 16 { 0.8 } else { 0.2 }),
            )?;
            let lookup = |step: i32| {
                let mut at = [5.3; 2];
                at[axis] = 16.5 + step as f32 / STEPS as f32;
                Lookup::point(at)
            };
            let lookups: Vec<_> =
                (-(REACH + 1) * STEPS..=(REACH + 1) * STEPS).map(lookup).collect();
            let weights: Vec<f32> =
                bench.shades(&lookups)?.iter().map(|shade| (shade - 0.2) / 0.6).collect();
            // Without the half-texel offset the peak comes half a texel early.
            let middle = weights.len() / 2;
            let early = middle - STEPS as usize / 2;
            let peak = if weights[early] > weights[middle] { early } else { middle };
            Ok::<_, Fault>(
                weights[peak - (REACH * STEPS) as usize..=peak + (REACH * STEPS) as usize].to_vec(),
            )
        };
        Ok(Self([along(0)?, along(1)?]))
    }

    /// The largest gap between the weights and `kernel`, which takes a distance in texels.
    fn gap_from(&self, kernel: impl Fn(f32) -> f32) -> f32 {
        let gap = |(step, weight): (i32, &f32)| {
            (weight - kernel((step as f32 / STEPS as f32).abs())).abs()
        };
        self.0
            .iter()
            .flat_map(|weights| (-REACH * STEPS..).zip(weights).map(gap))
            .fold(0.0, f32::max)
    }

    /// As [`Self::gap_from`], but a filter may clamp its result to the nearest texels against ringing.
    fn gap_from_either(&self, kernel: impl Fn(f32) -> f32) -> f32 {
        self.gap_from(&kernel).min(self.gap_from(|x| if x < 1.0 { kernel(x) } else { 0.0 }))
    }
}

/// Any of Mitchell and Netravali's cubics, which include Keys's and the B-spline, or Lagrange's.
pub fn cubic_shape(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let impulse = Impulse::measure(plugin)?;
    let lagrange = |x: f32| match x {
        ..1.0 => (x * x - 1.0) * (x - 2.0) / 2.0,
        ..2.0 => (1.0 - x) * (x - 2.0) * (x - 3.0) / 6.0,
        _ => 0.0,
    };
    // The weight at 0 is 1 - B/3, and that at a half is 1/2 - B/48 + C/8.
    let weight = |step: i32| impulse.0[0][(REACH * STEPS + step) as usize];
    let b = 3.0 * (1.0 - weight(0));
    let c = 8.0 * (weight(STEPS / 2) - 0.5) + b / 6.0;
    let gap = impulse
        .gap_from_either(|x| aalab_grade::model::cubic(x, b, c))
        .min(impulse.gap_from_either(lagrange));
    if gap > 0.012 {
        return fail(format!(
            "its weights are {gap:.3} away from those of any cubic over four texels"
        ));
    }
    Ok(Judgement::pass(format!(
        "its weights are a cubic's, with B = {:.2} and C = {c:.2}",
        b.abs()
    )))
}

/// A sinc under a sinc window of 2 to 5 lobes, taken along each axis or by distance.
pub fn lanczos_shape(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let impulse = Impulse::measure(plugin)?;
    let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let gap = |lobes: i32, is_radial: bool| {
        let kernel =
            |x: f32| if x.abs() < lobes as f32 { sinc(x) * sinc(x / lobes as f32) } else { 0.0 };
        // The look-ups lie 0.2 texels from a row's centre.
        let column = |x: f32| {
            if is_radial {
                (-lobes..=lobes).map(|row| kernel(x.hypot(row as f32 + 0.2))).sum()
            } else {
                kernel(x)
            }
        };
        impulse.gap_from_either(|x| {
            column(x) / (-2 * REACH..=REACH).map(|texel| column(x + texel as f32)).sum::<f32>()
        })
    };
    let shapes =
        (2..=5).flat_map(|lobes| [false, true].map(|is_radial| (lobes, gap(lobes, is_radial))));
    match shapes.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are shapes") {
        (lobes, ..=0.012) => Ok(Judgement::pass(format!(
            "its weights are those of a Lanczos kernel with {lobes} lobes"
        ))),
        (_, gap) => fail(format!("its weights are {gap:.3} away from those of any Lanczos kernel")),
    }
}

/// A stochastic filter must use its random numbers, and interpolate on average.
pub fn mean_of_texels(plugin: PluginUnderTest) -> Result<Judgement, Fault> {
    let bench = Bench::new(plugin, &image_of([16; 2], |x, y| (x + y) as f32 / 30.0))?;
    let draws = bench.draw(&[Lookup::point([7.8, 7.2]); 64])?;
    if !bench.needs.random || draws.iter().all(|draw| *draw == draws[0]) {
        return fail("its result does not depend on the random numbers");
    }
    let lookups: Vec<_> =
        (0..32).map(|step| Lookup::point([6.0 + step as f32 / 8.0, 7.3])).collect();
    let in_texels =
        |(lookup, shade): (&Lookup, f32)| 30.0 * shade - (lookup.at[0] + lookup.at[1] - 1.0);
    let errors: Vec<f32> = lookups.iter().zip(bench.shades(&lookups)?).map(in_texels).collect();
    // Without the half-texel offset on both axes, the ramp is one step ahead.
    let error = [0.0, 1.0]
        .map(|ahead| crate::bench::rms(errors.iter().map(|error| error - ahead)))
        .into_iter()
        .fold(f32::MAX, f32::min);
    if error > 0.18 {
        return fail(format!(
            "on a ramp, its mean is {error:.2} texels away from the place looked up"
        ));
    }
    Ok(Judgement::pass(format!(
        "on a ramp, its mean is within {error:.2} texels of the place looked up"
    )))
}
