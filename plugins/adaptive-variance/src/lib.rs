//! More batches of samples for a pixel while the estimated error of its mean is high.
//!
//! Each batch doubles the pixel's count and continues its Owen-scrambled Sobol sequence, so the
//! samples are stratified wherever the pixel stops.

use aalab_plugin_api::{
    Arguments, Description, Parameter, Property, Region, RegionSampler, Result, SamplerSettings,
    Weight, export,
};
use aalab_sampling::{Effort, Key, contrast, larger, owen_sobol, vectorised};

struct AdaptiveVariance {
    effort: Effort,
    key: Key,
    first_batch: u32,
    ceiling: u32,
    tolerance: f32,
    neighbours: f32,
}

/// What one pixel's samples have shown.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: u32,
    mean: [f32; 3],
    /// The mean over the channels.
    variance: f32,
    /// Whether it, or a pixel beside it, has had samples since it was last found to be done.
    is_open: bool,
}

impl Moments {
    /// Pools a batch with the earlier samples (Chan, Golub and LeVeque, Updating Formulae and a
    /// Pairwise Algorithm for Computing Sample Variances, 1979).
    fn add(&mut self, colours: &[[f32; 3]]) {
        // Measuring from one of the samples keeps the sums small, and a flat pixel's exactly zero.
        let (origin, mut sum, mut squares) = (colours[0], [0.0; 3], 0.0);
        for colour in colours {
            let offset = difference(*colour, origin);
            sum = [sum[0] + offset[0], sum[1] + offset[1], sum[2] + offset[2]];
            squares += mean_square(offset);
        }
        let each = (colours.len() as f32).recip();
        let variance = (squares - mean_square(sum) * each).max(0.0) * each;
        self.count += colours.len() as u32;
        let share = colours.len() as f32 / self.count as f32;
        let mut shift = difference(origin, self.mean);
        for channel in 0..3 {
            shift[channel] += sum[channel] * each;
            self.mean[channel] += shift[channel] * share;
        }
        let earlier = self.variance + share * mean_square(shift);
        self.variance = earlier * (1.0 - share) + variance * share;
    }
}

fn difference(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn mean_square([red, green, blue]: [f32; 3]) -> f32 {
    (red * red + green * green + blue * blue) * (1.0 / 3.0)
}

/// A pixel's place in [`Progress::pixels`], and how many samples it gets.
type Batch = (usize, u32);

struct Progress {
    region: Region,
    /// Row by row, within a border of pixels that have no samples.
    pixels: Vec<Moments>,
    /// All that were asked for, in order.
    batches: Vec<Batch>,
    /// How many of the batches, and how many samples, the moments hold.
    counted: (usize, usize),
}

impl Progress {
    fn stride(&self) -> usize {
        self.region.width as usize + 2
    }

    fn column_and_row(&self, place: usize) -> (u32, u32) {
        let (place, stride) = (place as u32, self.stride() as u32);
        (place % stride - 1, place / stride - 1)
    }

    fn beside(&self, place: usize) -> [usize; 4] {
        [place - 1, place + 1, place - self.stride(), place + self.stride()]
    }

    fn take_in(&mut self, colours: &[[f32; 3]]) {
        let mut rest = &colours[self.counted.1..];
        for &(place, size) in &self.batches[self.counted.0..] {
            let (own, later) = rest.split_at(size as usize);
            rest = later;
            self.pixels[place].add(own);
            self.pixels[place].is_open = true;
            for other in self.beside(place) {
                self.pixels[other].is_open = self.pixels[other].count > 0;
            }
        }
        self.counted = (self.batches.len(), colours.len());
    }
}

impl RegionSampler for AdaptiveVariance {
    const DESCRIPTION: Description = Description {
        technique: "adaptive-variance",
        properties: &[Property::Adaptivity],
        source: "Lee, Redner and Uselton, Statistically Optimized Sampling for Distributed Ray \
                 Tracing, 1985",
        weakness: "Detail that the first batch misses, here and next door, is lost, so the result \
                   is biased. On busy textures it spends its whole budget.",
        parameters: &[
            Parameter::number(
                "tolerance",
                "The estimated error at which a pixel of 16 samples stops; with fewer it is less",
                0.013,
                [0.0, 1.0],
            ),
            Parameter::number(
                "neighbours",
                "How much the variance next door counts; 0 judges each pixel alone",
                2.0,
                [0.0, 16.0],
            ),
            Effort::BUDGET,
        ],
        ..Description::new("adaptive-variance", "More batches while a pixel's variance is high")
    };

    type State = Progress;

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let effort = Effort::new(settings, arguments);
        Ok(Self {
            effort,
            key: Key::new(settings.seed, 0),
            first_batch: 1 << (effort.goal / 4).min(effort.spp).ilog2(),
            ceiling: 4 * effort.goal,
            // The rate at which a stratified estimate of an edge improves.
            tolerance: arguments.number("tolerance") * effort.ambition().powf(-0.75),
            neighbours: arguments.number("neighbours"),
        })
    }

    fn spp(&self) -> u32 {
        self.effort.spp
    }

    fn begin(&self, region: Region) -> Progress {
        let pixels = vec![Moments::default(); ((region.width + 2) * (region.height + 2)) as usize];
        Progress { region, pixels, batches: Vec::new(), counted: (0, 0) }
    }

    fn plan(&self, progress: &mut Progress, colours: &[[f32; 3]], positions: &mut Vec<[f32; 2]>) {
        if colours.is_empty() {
            let (Region { width, height, .. }, stride) = (progress.region, progress.stride());
            for start in (1..=height as usize).map(|row| row * stride + 1) {
                let places = start..start + width as usize;
                progress.batches.extend(places.map(|place| (place, self.first_batch)));
            }
        } else {
            progress.take_in(colours);
            self.choose_batches(progress);
        }
        self.place_samples(progress, positions);
    }

    fn weights(&self, progress: &mut Progress) -> Vec<Weight> {
        let mut weights = Vec::with_capacity(progress.counted.1);
        for &(place, size) in &progress.batches {
            let ((column, row), first) = (progress.column_and_row(place), weights.len() as u32);
            let pixel = row * progress.region.width + column;
            weights.extend((first..first + size).map(|sample| Weight {
                sample,
                pixel,
                weight: 1.0,
            }));
        }
        weights
    }
}

impl AdaptiveVariance {
    /// Doubles the pixels that are not done. If the budget is short, those with most to gain go first.
    fn choose_batches(&self, progress: &mut Progress) {
        let mut wanting = Vec::with_capacity(progress.pixels.len());
        for place in 0..progress.pixels.len() {
            if progress.pixels[place].is_open {
                let (gain, pixel) =
                    (self.gain_per_ray(progress, place), &mut progress.pixels[place]);
                pixel.is_open = gain.is_some();
                wanting.extend(gain.map(|gain| ((place, pixel.count), gain)));
            }
        }
        let mut spare = self.effort.rays(progress.region).saturating_sub(progress.counted.1);
        if wanting.iter().map(|&((_, size), _)| size as usize).sum::<usize>() > spare {
            wanting.sort_by_key(|&(_, gain)| std::cmp::Reverse(gain.to_bits()));
        }
        for (batch @ (_, size), _) in wanting {
            let Some(rest) = spare.checked_sub(size as usize) else { break };
            spare = rest;
            progress.batches.push(batch);
        }
    }

    /// Gives the positions of the batches that have no colours yet.
    fn place_samples(&self, progress: &Progress, positions: &mut Vec<[f32; 2]>) {
        let (region, batches) = (progress.region, &progress.batches[progress.counted.0..]);
        let total = batches.iter().map(|&(_, size)| size as usize).sum();
        let (mut keys, mut indices) = (vec![self.key; total], vec![0; total]);
        positions.resize(total, [0.0; 2]);
        let mut slots = positions.iter_mut().zip(&mut keys).zip(&mut indices);
        for &(place, size) in batches {
            let ((column, row), first) =
                (progress.column_and_row(place), progress.pixels[place].count);
            let key = self.key.at(region.x + column as i32, region.y + row as i32);
            for (index, ((position, own_key), own_index)) in (first..first + size).zip(&mut slots) {
                (*position, *own_key, *own_index) = ([column as f32, row as f32], key, index);
            }
        }
        vectorised!(
            for ((position, &key), &index) in positions.iter_mut().zip(&keys).zip(&indices) {
                let [x, y] = owen_sobol(index, key);
                *position = [position[0] + x, position[1] + y];
            }
        );
    }

    /// How much squared error a further ray would remove, or `None` if the pixel is done.
    fn gain_per_ray(&self, progress: &Progress, place: usize) -> Option<f32> {
        let own = &progress.pixels[place];
        if 2 * own.count > self.ceiling {
            return None;
        }
        // An edge next door, or between the two pixels, may clip this one where it has no sample.
        let mut suspicion = 0.0;
        for other in progress.beside(place) {
            let other = &progress.pixels[other];
            if other.count > 0 {
                let between = contrast(own.mean, other.mean).powi(2) / 4.0;
                suspicion = larger(suspicion, larger(other.variance, between));
            }
        }
        let each = (own.count as f32).recip();
        let variance = larger(own.variance, self.neighbours * suspicion * each);
        // Stratified samples of an edge converge as n^-1.5 in variance (Mitchell, Consequences of
        // Stratified Sampling in Graphics, 1996).
        let gain = variance * each * each * each.sqrt();
        // The image's error is least, for its rays, when all pixels stop at the same gain.
        (gain * self.effort.goal as f32 > self.tolerance * self.tolerance).then_some(gain)
    }
}

export!(region_sampler: AdaptiveVariance);
