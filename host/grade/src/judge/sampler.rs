//! Names the sampler that made an image, by the likelihood of its witnesses under each.

use glam::{Vec2, vec2};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::witnesses::Witness;
use crate::matcher::hypotheses::wrong_sampling;
use crate::model::{Pattern, Sampling, random_stream};
use crate::{Case, Cause, Finding};

pub const FEWEST_WITNESSES: usize = 40;
/// The density that any value has, for a pixel that is wrong for another reason.
const OUTLIER: f32 = 0.05;
/// The share of such pixels beyond which no sampler accounts for the image.
const MOST_OUTLIERS: f32 = 0.12;
/// A wrong sampler must lead by this many nats, and by so many more for each witness.
const LEAD: [f32; 2] = [10.0, 0.012];
/// How far, in pixels, an edge may be from where the model has it.
const EDGE_ERROR: f32 = 0.04;
const POOL: usize = 512;

pub enum Sampler {
    Right,
    /// The fault, and the nearest sampling that the model has.
    Wrong(Finding, Sampling),
    Unclear,
}

/// One way to place a pixel's samples.
enum Scheme {
    Usual(Sampling),
    OneJitter,
    OneVerticalJitter,
    Diagonal,
    /// Each sample falls to a whole position, so they lie a pixel apart.
    Truncated,
    /// Random samples over this many pixels each way.
    Spread(f32),
    /// The same in every pixel.
    Fixed(Vec<Vec2>),
}

impl Scheme {
    /// One pixel's samples, from its centre. `asked` is the config's sampler.
    fn draw(&self, asked: Sampling, random: &mut Xoshiro256PlusPlus) -> Vec<Vec2> {
        let (shared, side) = (Vec2::from(random.random::<[f32; 2]>()), asked.side());
        let cell = |index: u32, jitter: Vec2| {
            (vec2((index % side) as f32, (index / side) as f32) + jitter) / side as f32
        };
        let place = |index: u32| {
            let own = Vec2::from(random.random::<[f32; 2]>());
            let at = match self {
                Self::Usual(sampling) => sampling.position(index, random).into(),
                Self::OneJitter => cell(index, shared),
                Self::OneVerticalJitter => cell(index, own).with_y(shared.y),
                Self::Diagonal if asked.pattern == Pattern::Random => Vec2::splat(own.x),
                Self::Diagonal => cell(index, Vec2::splat(own.x)),
                Self::Truncated => Vec2::from(asked.position(index, random)).round(),
                Self::Spread(width) => (own - 0.5) * *width + 0.5,
                Self::Fixed(points) => points[index as usize] + 0.5,
            };
            at - 0.5
        };
        (0..if let Self::Usual(sampling) = self { sampling.count } else { asked.count })
            .map(place)
            .collect()
    }

    /// The log-likelihood of the witnesses, and the share of them that it cannot account for.
    fn likelihood(&self, asked: Sampling, witnesses: &[Witness]) -> (f32, f32) {
        let mut random = random_stream(3);
        let mut draw = |_| {
            let error = (Vec2::from(random.random::<[f32; 2]>()) - 0.5) * 2.0 * EDGE_ERROR;
            self.draw(asked, &mut random).into_iter().map(|at| at + error).collect::<Vec<_>>()
        };
        let pool: Vec<_> = (0..POOL).map(&mut draw).collect();
        let draws = (512 / pool[0].len()).clamp(16, 64);
        let (mut sum, mut outliers) = (0.0, 0);
        for (index, witness) in witnesses.iter().enumerate() {
            let density = |draw: usize| {
                let samples = &pool[(index * draws + draw) % POOL];
                let mean =
                    samples.iter().map(|at| witness.value(*at)).sum::<f32>() / samples.len() as f32;
                let errors = ((witness.observed - mean) / witness.noise).powi(2);
                if errors > 20.0 { 0.0 } else { 0.4 * (-0.5 * errors).exp() / witness.noise }
            };
            let density = (0..draws).map(density).sum::<f32>() / draws as f32;
            sum += (density + OUTLIER).ln();
            outliers += usize::from(density < OUTLIER);
        }
        let freedom = if let Self::Fixed(points) = self { 8.0 * points.len() as f32 } else { 0.0 };
        (sum - freedom, outliers as f32 / witnesses.len() as f32)
    }

    fn fault(&self, case: &Case) -> Sampler {
        let complaint = match *self {
            Self::Usual(sampling) => {
                return Sampler::Wrong(wrong_sampling(case, sampling), sampling);
            }
            Self::OneJitter => "all the cells of a pixel share one random offset",
            Self::OneVerticalJitter => "all the samples of a pixel lie at one height",
            Self::Diagonal => "one random number serves both axes",
            Self::Truncated => "the sample positions are truncated to integers",
            Self::Spread(..1.0) => "the samples cover only part of the pixel",
            Self::Spread(_) => "the samples stray into the neighbouring pixels",
            Self::Fixed(_) if case.sampling.is_random() => {
                "the samples are the same in every pixel"
            }
            Self::Fixed(_) => "the samples are not at the centres of the cells",
        };
        let message = format!("does not look like {}: {complaint}", case.sampling.describe());
        let finding = Finding::new(Cause::WrongSampler, message).blaming(case.sampler());
        Sampler::Wrong(finding, Sampling::new(Pattern::Random, 1))
    }
}

pub fn identify(case: &Case, witnesses: &[Witness]) -> Sampler {
    if witnesses.len() < FEWEST_WITNESSES {
        return Sampler::Unclear;
    }
    let asked = case.sampling;
    // A course lets any count round up to a square.
    let rights = [asked, Sampling { count: asked.side().pow(2), ..asked }];
    let mut wrongs = vec![Sampling::CENTRE, Sampling::new(Pattern::Random, 1)];
    // Many samples leave too little noise to tell their patterns apart.
    let counts = if asked.count > 16 {
        [4, 1, 1]
    } else {
        [asked.count, asked.count / 4, asked.count.pow(2).min(64)]
    };
    for count in counts.into_iter().filter(|count| *count > 1) {
        wrongs.extend(
            [Pattern::Grid, Pattern::Stratified, Pattern::Random]
                .map(|pattern| Sampling::new(pattern, count)),
        );
    }
    wrongs.retain(|wrong| {
        !rights.contains(wrong)
            && (wrong.count > 1 || !asked.is_random() || asked.count > 1 || !wrong.is_random())
    });
    let mut wrongs: Vec<_> = wrongs.into_iter().map(Scheme::Usual).collect();
    if (2..=16).contains(&asked.count) {
        wrongs.extend([
            Scheme::OneJitter,
            Scheme::OneVerticalJitter,
            Scheme::Diagonal,
            Scheme::Truncated,
        ]);
        wrongs.extend([1.0 / asked.side() as f32, 2.0].map(Scheme::Spread));
    }
    if (2..=9).contains(&asked.count) {
        wrongs.push(Scheme::Fixed(fitted_points(asked, witnesses)));
    }
    let best = |schemes: Vec<Scheme>| {
        let scored =
            schemes.into_iter().map(|scheme| (scheme.likelihood(asked, witnesses), scheme));
        scored.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("there is a scheme")
    };
    let ((right, right_outliers), _) = best(rights.map(Scheme::Usual).into());
    let ((wrong, outliers), scheme) = best(wrongs);
    match wrong - right > LEAD[0] + LEAD[1] * witnesses.len() as f32 {
        true if outliers <= MOST_OUTLIERS => scheme.fault(case),
        false if right_outliers <= MOST_OUTLIERS => Sampler::Right,
        _ => Sampler::Unclear,
    }
}

/// The points that would account best for the witnesses if every pixel used them.
fn fitted_points(asked: Sampling, witnesses: &[Witness]) -> Vec<Vec2> {
    const SIDE: u32 = 12;
    let witnesses: Vec<_> = witnesses.iter().step_by(witnesses.len().div_ceil(300)).collect();
    let lattice = || {
        (0..SIDE * SIDE).map(|index| {
            (vec2((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32 - 0.5
        })
    };
    let mut points =
        Scheme::Usual(Sampling::new(Pattern::Grid, asked.count)).draw(asked, &mut random_stream(0));
    points.truncate(asked.count as usize);
    let count = points.len() as f32;
    for moved in (0..points.len()).cycle().take(4 * points.len()) {
        let left = |witness: &&Witness| {
            let all = points.iter().map(|at| witness.value(*at)).sum::<f32>();
            count * witness.observed - all + witness.value(points[moved])
        };
        let left: Vec<_> = witnesses.iter().map(left).collect();
        let error = |at: Vec2| {
            witnesses
                .iter()
                .zip(&left)
                .map(|(witness, left)| (left - witness.value(at)).powi(2))
                .sum::<f32>()
        };
        let scored = lattice().map(|at| (error(at), at));
        points[moved] = scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a lattice").1;
    }
    points
}
