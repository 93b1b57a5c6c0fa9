//! Integrals with known values, and the rate at which their error falls.

use aalab_results::Convergence;

use crate::analysis::rounded;

/// A function on the unit square, with values from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrand {
    /// exp(-x^2 - y^2).
    Gaussian,
    /// One inside the unit circle. Four times its integral is pi.
    QuarterDisc,
}

impl Integrand {
    /// In the order of an analysis's curves.
    pub const ALL: [Self; 2] = [Self::Gaussian, Self::QuarterDisc];

    pub fn value(self, point: [f32; 2]) -> f64 {
        let radius_squared = f64::from(point[0]).powi(2) + f64::from(point[1]).powi(2);
        match self {
            Self::Gaussian => (-radius_squared).exp(),
            Self::QuarterDisc => f64::from(radius_squared < 1.0),
        }
    }

    pub fn integral(self) -> f64 {
        /// sqrt(pi) erf(1) / 2.
        const BELL_FROM_0_TO_1: f64 = 0.746_824_132_812_427;
        match self {
            Self::Gaussian => BELL_FROM_0_TO_1 * BELL_FROM_0_TO_1,
            Self::QuarterDisc => std::f64::consts::FRAC_PI_4,
        }
    }

    /// The curve's name, and the factor from the integral to what it names.
    fn shown_as(self) -> (&'static str, f64) {
        match self {
            Self::Gaussian => ("a smooth Gaussian", 1.0),
            Self::QuarterDisc => ("pi, from a quarter disc", 4.0),
        }
    }
}

/// The trials of one integrand at one count.
#[derive(Clone, Copy, Default)]
pub struct Trials {
    trials: f64,
    samples: f64,
    squared_error: f64,
}

impl Trials {
    pub fn add(&mut self, integrand: Integrand, estimate: f64, samples: f64) {
        self.trials += 1.0;
        self.samples += samples;
        self.squared_error += (estimate - integrand.integral()).powi(2);
    }
}

/// One point for each count that differs from the one before.
pub fn curve(integrand: Integrand, counts: impl Iterator<Item = Trials>) -> Convergence {
    let (name, factor) = integrand.shown_as();
    let point = |count: Trials| {
        let error = factor * (count.squared_error / count.trials).sqrt();
        [rounded(count.samples / count.trials, 5), rounded(error, 4)]
    };
    let mut points: Vec<[f64; 2]> = counts.filter(|count| count.trials > 0.0).map(point).collect();
    points.dedup_by_key(|point| point[0]);
    Convergence { integrand: name.to_owned(), slope: slope(&points), points }
}

/// By least squares on logarithms. Counts that span less than a doubling give no slope.
fn slope(points: &[[f64; 2]]) -> Option<f64> {
    let positive = points.iter().filter(|point| point[0] > 0.0 && point[1] > 0.0);
    let logs: Vec<[f64; 2]> = positive.map(|point| point.map(f64::log2)).collect();
    if !logs.iter().any(|point| (point[0] - logs[0][0]).abs() >= 1.0) {
        return None;
    }
    let middle = logs.iter().map(|point| point[0]).sum::<f64>() / logs.len() as f64;
    let moment = |axis: usize| logs.iter().map(|p| (p[0] - middle) * p[axis]).sum::<f64>();
    Some(rounded(moment(1) / moment(0), 3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slope_of_a_power_law_is_its_exponent() {
        let points = [16.0, 64.0, 4096.0].map(|count: f64| [count, 3.0 * count.powf(-0.75)]);
        assert_eq!(slope(&points), Some(-0.75));
        assert_eq!(slope(&points[..1]), None);
        assert_eq!(slope(&[[2.0, 0.1], [2.1, 0.3]]), None);
    }
}
