//! Tells random samplers apart by their noise.
//!
//! A dense render gives each probe's true value and the standard deviation that the sampler should
//! have there. An image's errors, in those units, are summed into a few statistics. Their expected
//! values and spread come from fresh renders with the sampler itself, so nothing is assumed of the
//! errors' distribution but that the mean of many probes is normal.

use aalab_render::Settings;
use serde::{Deserialize, Serialize};

use super::probes::Bounced;
use super::ranges::Ranges;
use crate::model::{Colour, ModelScene, Pattern, Sampling, Texturing};

/// Standard errors allowed. A normal variable goes past this 6 times in 10 million.
const STANDARD_ERRORS: f32 = 5.0;
/// Allowed on top, for what the model leaves out: a share of a spread, and a correlation.
const SPREAD_ALLOWANCE: f32 = 0.08;
const CORRELATION_ALLOWANCE: f32 = 0.06;
/// Less noise than this, in levels, is lost in quantisation.
const LEAST_DEVIATION: f32 = 1.5;
const FEWEST_PROBES: usize = 40;
const REPLICATES: u64 = 2;

/// Slopes along x and y, the twist, and the curvatures along x and y.
const MOMENTS: usize = 5;
/// Three spreads, then the error's correlation with each moment.
const SPREADS: usize = 3;
type Statistics = [f32; SPREADS + MOMENTS];

#[derive(Serialize, Deserialize)]
struct NoisyProbe {
    index: u32,
    channel: u8,
    mean: f32,
    deviation: f32,
    /// What a regular grid of as many samples gives.
    grid: f32,
    /// The share of a random sampler's variance that strata remove here.
    gain: f32,
    /// How the colour varies within the pixel, each from -1 to 1.
    moments: [f32; MOMENTS],
}

#[derive(Serialize, Deserialize)]
pub struct NoiseModel {
    probes: Vec<NoisyProbe>,
    expected: Statistics,
    allowed: Statistics,
}

impl NoiseModel {
    /// The least and the most that the sampler gives at each pixel, and the model of its noise.
    pub fn measure(
        model: &ModelScene,
        settings: &Settings,
        (sampling, texturing): (Sampling, Texturing),
        pixels: &[[u16; 2]],
        bounced: &[Bounced],
    ) -> ([Vec<Colour>; 2], Option<Self>) {
        let side = sampling.side();
        let dense_side = side * 8_u32.div_ceil(side).max(2);
        let dense = Sampling { pattern: Pattern::Stratified, count: dense_side.pow(2), ..sampling };
        let (mut lowest, mut highest, mut probes) = (Vec::new(), Vec::new(), Vec::new());
        model.each_pixel(
            settings,
            (dense, texturing),
            (sampling.count, 1),
            pixels,
            |positions, colours| {
                let index = lowest.len();
                let channels = [0, 1, 2].map(|channel| Spread::of(colours, channel, sampling));
                // Dense samples may miss a sliver, so the bounds rest on the larger, random, deviation.
                let reach = |spread: &Spread| {
                    3.0 * spread.deviation(sampling) + 1.5 * spread.random_variance.sqrt()
                };
                lowest.push(channels.each_ref().map(|spread| spread.mean - reach(spread)));
                highest.push(channels.each_ref().map(|spread| spread.mean + reach(spread)));
                let by_noise = |a: &usize, b: &usize| {
                    channels[*a].random_variance.total_cmp(&channels[*b].random_variance)
                };
                let channel = (0..3).max_by(by_noise).unwrap_or_default();
                let (spread, [least, most]) =
                    (&channels[channel], bounced[index].map(|end| end[channel]));
                let deviation = spread.deviation(sampling);
                let may_clamp =
                    most > 0.0 && colours.iter().any(|colour| colour[channel] + most > 255.0);
                if deviation >= LEAST_DEVIATION && most - least <= deviation && !may_clamp {
                    probes.push(NoisyProbe {
                        index: index as u32,
                        channel: channel as u8,
                        mean: spread.mean + 0.5 * (least + most),
                        deviation,
                        grid: 0.0,
                        gain: (1.0 - spread.stratified_variance / spread.random_variance).max(0.0),
                        moments: moments(positions, colours, channel, spread.mean, sampling.shift),
                    });
                }
            },
        );
        if probes.len() < FEWEST_PROBES {
            return ([lowest, highest], None);
        }
        let noisy: Vec<_> = probes.iter().map(|probe| pixels[probe.index as usize]).collect();
        let render = |sampling, seed| -> Vec<f32> {
            let colours = model.pixels(settings, (sampling, texturing), seed, &noisy);
            let value = |(probe, colour): (&NoisyProbe, Colour)| {
                let channel = usize::from(probe.channel);
                let [least, most] = bounced[probe.index as usize];
                colour[channel] + 0.5 * (least[channel] + most[channel])
            };
            probes.iter().zip(colours).map(value).collect()
        };
        let grid = render(Sampling { pattern: Pattern::Grid, count: side * side, ..sampling }, 0);
        let replicates: Vec<_> =
            (0..REPLICATES).map(|replicate| render(sampling, 2 + replicate)).collect();
        probes.iter_mut().zip(grid).for_each(|(probe, grid)| probe.grid = grid);
        ([lowest, highest], Some(Self::calibrated(probes, &replicates)))
    }

    fn calibrated(probes: Vec<NoisyProbe>, replicates: &[Vec<f32>]) -> Self {
        let quantised =
            |values: &Vec<f32>| values.iter().map(|value| value.floor()).collect::<Vec<_>>();
        let terms: Vec<_> =
            replicates.iter().flat_map(|values| terms(&probes, &quantised(values))).collect();
        let expected = mean(&terms);
        let allowed = std::array::from_fn(|statistic| {
            let squares = terms.iter().map(|term| (term[statistic] - expected[statistic]).powi(2));
            let variance = squares.sum::<f32>() / terms.len() as f32;
            // The expected value has an error of its own.
            let standard_error =
                (variance / probes.len() as f32 + variance / terms.len() as f32).sqrt();
            let allowance = if statistic < SPREADS {
                SPREAD_ALLOWANCE * expected[statistic]
            } else {
                CORRELATION_ALLOWANCE
            };
            STANDARD_ERRORS * standard_error + allowance + f32::EPSILON
        });
        Self { probes, expected, allowed }
    }

    /// How far each statistic of `observed` is from this sampler's, where 1 is the most allowed.
    fn departures(&self, observed: &Ranges) -> Statistics {
        let value =
            |probe: &NoisyProbe| observed.middle(probe.index as usize, probe.channel.into());
        let values: Vec<_> = self.probes.iter().map(value).collect();
        let found = mean(&terms(&self.probes, &values));
        std::array::from_fn(|statistic| {
            (found[statistic] - self.expected[statistic]) / self.allowed[statistic]
        })
    }

    /// At most 1 for an image by this sampler.
    pub fn distance(&self, observed: &Ranges) -> f32 {
        self.departures(observed).iter().fold(0.0, |worst, departure| departure.abs().max(worst))
    }

    /// Whether an image with a third of this sampler's variance is sure to be told from it.
    pub fn is_unmistakable(&self) -> bool {
        self.allowed[0] < 0.5 * self.expected[0]
    }

    /// How the noise of `observed` differs from this sampler's.
    pub fn complaint(&self, observed: &Ranges) -> &'static str {
        let departures = self.departures(observed);
        let is_lopsided = departures[SPREADS..].iter().any(|departure| departure.abs() > 1.0);
        match departures[0] + departures[1] {
            _ if is_lopsided => {
                "the samples favour part of the pixel, or are the same in every pixel"
            }
            0.0.. => {
                "edges are noisier than they should be: the samples are too few, or move together"
            }
            _ => {
                "edges are less noisy than they should be: the samples are too many, or too regular"
            }
        }
    }
}

/// One channel of one pixel's dense samples.
struct Spread {
    mean: f32,
    /// Of the pixel's value under each sampler.
    random_variance: f32,
    stratified_variance: f32,
}

impl Spread {
    /// `colours` are a square grid whose side is a multiple of `sampling`'s.
    fn of(colours: &[Colour], channel: usize, sampling: Sampling) -> Self {
        let (side, dense_side) = (sampling.side() as usize, colours.len().isqrt());
        let step = dense_side / side;
        let mean = colours.iter().map(|colour| colour[channel]).sum::<f32>() / colours.len() as f32;
        let (mut total, mut between) = (0.0, 0.0);
        for stratum in 0..side * side {
            let corner = (stratum / side * dense_side + stratum % side) * step;
            let mut sum = 0.0;
            for colour in (0..step).flat_map(|row| &colours[corner + row * dense_side..][..step]) {
                sum += colour[channel] - mean;
                total += (colour[channel] - mean).powi(2);
            }
            between += sum * sum / (step * step) as f32;
        }
        let count = sampling.count as f32;
        Self {
            mean,
            random_variance: total / colours.len() as f32 / count,
            stratified_variance: (total - between).max(0.0)
                / (colours.len() - side * side) as f32
                / count,
        }
    }

    fn deviation(&self, sampling: Sampling) -> f32 {
        let is_stratified = sampling.pattern == Pattern::Stratified;
        if is_stratified { self.stratified_variance } else { self.random_variance }.sqrt()
    }
}

/// The colour's correlation with the first Legendre polynomials over the pixel. Samples that favour
/// part of the pixel make errors that follow these.
fn moments(
    positions: &[[f32; 2]],
    colours: &[Colour],
    channel: usize,
    mean: f32,
    shift: [f32; 2],
) -> [f32; MOMENTS] {
    let (mut sums, mut squares) = ([0.0; MOMENTS], 0.0);
    for (position, colour) in positions.iter().zip(colours) {
        let [x, y] = [0, 1].map(|axis| (position[axis] - shift[axis] - 0.5) * 12_f32.sqrt());
        let basis = [x, y, x * y, (x * x - 1.0) * 1.25_f32.sqrt(), (y * y - 1.0) * 1.25_f32.sqrt()];
        let value = colour[channel] - mean;
        sums.iter_mut().zip(basis).for_each(|(sum, basis)| *sum += basis * value);
        squares += value * value;
    }
    sums.map(|sum| sum / (squares * positions.len() as f32).sqrt())
}

/// Each probe's part in each statistic. Errors are clipped, so that a few odd pixels weigh little.
fn terms(probes: &[NoisyProbe], values: &[f32]) -> Vec<Statistics> {
    // Truncating, rounding and byte-sized mip levels move all values alike.
    let weighted = probes.iter().zip(values).map(|(probe, value)| {
        (
            ((value - probe.mean) / probe.deviation).clamp(-4.0, 4.0) / probe.deviation,
            probe.deviation.powi(-2),
        )
    });
    let (sum, weight) = weighted.fold((0.0, 0.0), |sums, term| (sums.0 + term.0, sums.1 + term.1));
    let level = (sum / weight).clamp(-2.0, 1.0);
    let term = |(probe, value): (&NoisyProbe, &f32)| {
        let error_from =
            |centre: f32| ((value - level - centre) / probe.deviation).clamp(-2.5, 2.5);
        let error = error_from(probe.mean);
        let [a, b, c, d, e] = probe.moments.map(|moment| moment * error);
        [
            error * error,
            probe.gain.powi(2) * error * error,
            error_from(probe.grid).powi(2),
            a,
            b,
            c,
            d,
            e,
        ]
    };
    probes.iter().zip(values).map(term).collect()
}

fn mean(terms: &[Statistics]) -> Statistics {
    std::array::from_fn(|statistic| {
        terms.iter().map(|term| term[statistic]).sum::<f32>() / terms.len() as f32
    })
}
