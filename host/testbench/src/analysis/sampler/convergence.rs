//! Integrals with known values, and the rate at which their error falls.

use std::f64::consts::FRAC_PI_4;

use aalab_results::{Convergence, fitted_slope};
use aalab_simd::dispatch;

use crate::analysis::rounded;

/// A function of the distance from a corner of the unit square or cube, with values from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrand {
    /// exp(-r^2).
    Gaussian,
    /// One inside the unit circle or ball. On the square, four times its integral is pi.
    QuarterDisc,
}

impl Integrand {
    /// In the order of an analysis's curves.
    pub const ALL: [Self; 2] = [Self::Gaussian, Self::QuarterDisc];

    /// On the square.
    pub fn value(self, point: [f32; 2]) -> f64 {
        let radius_squared = f64::from(point[0]).powi(2) + f64::from(point[1]).powi(2);
        match self {
            Self::Gaussian => (-radius_squared).exp(),
            Self::QuarterDisc => f64::from(radius_squared < 1.0),
        }
    }

    /// Over the square.
    pub fn integral(self) -> f64 {
        self.integral_over(1)
    }

    /// Over a cube of this many pairs of dimensions.
    pub(super) fn integral_over(self, pairs: usize) -> f64 {
        /// sqrt(pi) erf(1) / 2.
        const BELL_FROM_0_TO_1: f64 = 0.746_824_132_812_427;
        let factor = |pair: usize| match self {
            Self::Gaussian => BELL_FROM_0_TO_1 * BELL_FROM_0_TO_1,
            // The ball of 2n dimensions has the volume pi^n / n!, and 4^n orthants.
            Self::QuarterDisc => FRAC_PI_4 / pair as f64,
        };
        (1..=pairs).map(factor).product()
    }

    /// The curve's name, and the factor from the integral to what it names.
    fn shown_as(self, pairs: usize) -> (String, f64) {
        match (self, 2 * pairs) {
            (Self::Gaussian, 2) => ("a smooth Gaussian".into(), 1.0),
            (Self::QuarterDisc, 2) => ("pi, from a quarter disc".into(), 4.0),
            (Self::Gaussian, dimensions) => (format!("a Gaussian in {dimensions} dimensions"), 1.0),
            (Self::QuarterDisc, dimensions) => (format!("a ball in {dimensions} dimensions"), 1.0),
        }
    }
}

/// Both integrands at each of many points, whose dimensions are added a pair at a time.
pub struct Values {
    radii_squared: Vec<f64>,
    gaussians: Vec<f64>,
}

impl Values {
    pub fn new(points: usize) -> Self {
        Self { radii_squared: vec![0.0; points], gaussians: vec![1.0; points] }
    }

    /// Points beyond the end of `x` and `y` are dropped.
    pub fn add_pair(&mut self, x: &[f32], y: &[f32]) {
        self.radii_squared.truncate(x.len());
        self.gaussians.truncate(x.len());
        dispatch!(_ => add_pair(x, y, &mut self.radii_squared, &mut self.gaussians));
    }

    /// The mean of each of [`Integrand::ALL`] over each run of `count` points.
    pub fn estimates(&self, count: usize) -> impl Iterator<Item = [f64; 2]> {
        let runs = self.gaussians.chunks(count).zip(self.radii_squared.chunks(count));
        runs.map(move |(gaussians, radii_squared)| {
            dispatch!(_ => sums(gaussians, radii_squared)).map(|sum| sum / count as f64)
        })
    }
}

#[inline(always)]
fn add_pair(x: &[f32], y: &[f32], radii_squared: &mut [f64], gaussians: &mut [f64]) {
    for ((&x, &y), (total, gaussian)) in
        x.iter().zip(y).zip(radii_squared.iter_mut().zip(gaussians))
    {
        let radius_squared = f64::from(x) * f64::from(x) + f64::from(y) * f64::from(y);
        *total += radius_squared;
        *gaussian *= falloff(radius_squared);
    }
}

/// exp(-value) for a value from 0 to 2, to 1e-10. Unlike a call, it vectorises.
#[inline(always)]
fn falloff(value: f64) -> f64 {
    let quarter = (1.0 - value) / 4.0;
    let mut root = 1.0;
    for term in (1..9).rev() {
        root = 1.0 + root * (quarter * (1.0 / f64::from(term)));
    }
    (root * root) * (root * root) * (1.0 / std::f64::consts::E)
}

#[inline(always)]
fn sums(gaussians: &[f64], radii_squared: &[f64]) -> [f64; 2] {
    let (blocks, rest) = gaussians.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for block in blocks {
        lanes.iter_mut().zip(block).for_each(|(lane, value)| *lane += value);
    }
    let mut inside = 0_u64;
    for radius_squared in radii_squared {
        inside += u64::from(*radius_squared < 1.0);
    }
    [lanes.iter().chain(rest).sum(), inside as f64]
}

/// The trials of one integrand at one count.
#[derive(Clone, Copy, Default)]
pub struct Trials {
    trials: f64,
    samples: f64,
    squared_error: f64,
}

impl Trials {
    pub fn add(&mut self, error: f64, samples: f64) {
        self.trials += 1.0;
        self.samples += samples;
        self.squared_error += error * error;
    }
}

/// One point for each count that differs from the one before.
pub fn curve(
    integrand: Integrand,
    pairs: usize,
    counts: impl Iterator<Item = Trials>,
) -> Convergence {
    let (name, factor) = integrand.shown_as(pairs);
    let point = |count: Trials| {
        let error = factor * (count.squared_error / count.trials).sqrt();
        [rounded(count.samples / count.trials, 5), rounded(error, 4)]
    };
    let mut points: Vec<[f64; 2]> = counts.filter(|count| count.trials > 0.0).map(point).collect();
    points.dedup_by_key(|point| point[0]);
    let slope = fitted_slope(&points).map(|slope| rounded(slope, 3));
    Convergence { integrand: name, slope, points }
}

#[test]
fn the_falloff_is_the_exponential() {
    for value in (0..=200).map(|step| f64::from(step) / 100.0) {
        assert!((falloff(value) - (-value).exp()).abs() < 1e-10, "{value}");
    }
}
