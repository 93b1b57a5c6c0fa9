//! Nearest, bilinear and mipmapped filters against the model: each level's content, and the level
//! that a footprint gets.

use aalab_grade::Filtering;
use aalab_grade::matcher::hypotheses::{box_prefilter, no_interpolation, right_lookups};
use aalab_grade::model::{
    Edges, Levels, ModelTexture, Prefilter, Pyramid, PyramidOptions, Texturing, random_stream,
};
use aalab_grade::{Cause, Finding, Judgement, Policy, Technique};
use aalab_render::methods::Fault;
use aalab_scene::Image;
use rand::RngExt;

use super::Tested;
use crate::PluginUnderTest;
use crate::bench::{Bench, Lookup, image_of, rms};

/// Not square, so that a mix-up of width and height shows, and the chain outlasts one side.
const SIZE: [u32; 2] = [64, 32];
const LAST_LEVEL: u32 = 6;
const SPOTS: usize = 96;
/// The RMS error allowed in a level. Neighbouring levels differ by three times as much or more.
const LEVEL_ERROR: f32 = 0.011;
/// The error allowed where there is one right value; texels may be kept as bytes.
const EXACT_ERROR: f32 = 1.5 / 255.0;
/// The error allowed in a blend's weight. Weighting by size, not by its logarithm, errs by 0.09.
const WEIGHT_ERROR: f32 = 0.15;

/// Detail of equal strength at every scale, so that each level differs from the next.
fn test_texture() -> Image {
    let mut stream = random_stream(7);
    let noise: Vec<f32> =
        (0..SIZE[0] * SIZE[1]).map(|_| if stream.random() { 1.0 } else { -1.0 }).collect();
    image_of(SIZE, |x, y| {
        let octave = |scale: u32| {
            let [column, row] =
                [0, 1].map(|axis| (([x, y][axis] + (1 << scale) / 3) % SIZE[axis]) >> scale);
            // The coarsest octave has two cells, which must differ.
            if scale == 5 {
                2.0 * column as f32 - 1.0
            } else {
                noise[((row * 61 + column + 331 * scale) % (SIZE[0] * SIZE[1])) as usize]
            }
        };
        0.5 + 0.07 * (0..LAST_LEVEL).map(octave).sum::<f32>()
    })
}

/// The same places, some outside the first tile, with footprints whose longer side asks for `lod`.
fn lookups(lod: f32) -> Vec<Lookup> {
    let mut stream = random_stream(8);
    let lookup = |spot: usize| {
        let at = SIZE.map(|size| stream.random_range(-1.0..2.0) * size as f32);
        let (long, short) = (lod.exp2(), lod.exp2() / [1.0, 2.0, 4.0][spot % 3]);
        let footprint = match spot % 4 {
            0 => [[long, 0.0], [0.0, short]],
            1 => [[short, 0.0], [0.0, -long]],
            2 => [[0.0, long], [-short, 0.0]],
            _ => [[0.0, -short], [-long, 0.0]],
        };
        Lookup { at, footprint }
    };
    (0..SPOTS).map(lookup).collect()
}

/// The model's results at the places of [`lookups`].
fn modelled(
    image: &Image,
    pyramid: &Pyramid,
    texturing: Texturing,
    lod: f32,
    places: &[Lookup],
) -> Vec<f32> {
    let texture = ModelTexture { image, pyramid, texturing };
    let shade = |lookup: &Lookup| {
        texture.colour([0, 1].map(|axis| lookup.at[axis] / SIZE[axis] as f32), lod)[1]
    };
    places.iter().map(shade).collect()
}

fn distance(first: &[f32], second: &[f32]) -> f32 {
    rms(first.iter().zip(second).map(|(first, second)| first - second))
}

/// The fault, if any, in look-ups that should read the full-size texture.
fn interpolation_fault(image: &Image, filtering: Filtering, shades: &[f32]) -> Option<Finding> {
    let error = |texturing| {
        distance(shades, &modelled(image, &Pyramid::default(), texturing, 0.0, &lookups(0.0)))
    };
    let is = |filtering| {
        right_lookups(filtering).into_iter().any(|texturing| error(texturing) <= EXACT_ERROR)
    };
    let wrong = |message| Finding::new(Cause::WrongFilter, message);
    match filtering {
        _ if is(filtering) => None,
        Filtering::Nearest => Some(wrong("a look-up does not give the texel that it falls in")),
        _ if is(Filtering::Nearest) => Some(no_interpolation()),
        _ => Some(
            wrong("a look-up is not the bilinear blend of the four texels around it")
                .blaming([Technique::Bilinear]),
        ),
    }
}

/// A filter with no mip levels, which a footprint must not affect.
pub fn interpolation(plugin: PluginUnderTest, filtering: Filtering) -> Result<Judgement, Fault> {
    let image = test_texture();
    let bench = Bench::new(plugin, &image)?;
    for lod in [-20.0, 3.0] {
        if let Some(finding) = interpolation_fault(&image, filtering, &bench.shades(&lookups(lod))?)
        {
            return Ok(Judgement::fail(finding));
        }
    }
    Ok(Judgement::pass(format!("{} look-ups match the definition", 2 * SPOTS)))
}

pub fn tests(plugin: PluginUnderTest, filtering: Filtering, policy: Policy) -> Vec<Tested> {
    let (contents, choice) = match LevelSamples::take(plugin, filtering) {
        Ok(samples) => (Ok(samples.judge_contents(policy)), samples.judge_choice()),
        Err(fault) => (Err(fault.clone()), Err(fault)),
    };
    vec![("level-contents", contents), ("level-choice", choice)]
}

/// What a mipmapping filter gives for footprints that each ask for one whole level.
struct LevelSamples {
    image: Image,
    bench: Bench,
    filtering: Filtering,
    /// The level asked for and the results, from level 0 to one past the last.
    rows: Vec<(f32, Vec<f32>)>,
    magnified: Vec<f32>,
}

impl LevelSamples {
    fn take(plugin: PluginUnderTest, filtering: Filtering) -> Result<Self, Fault> {
        let image = test_texture();
        let bench = Bench::new(plugin, &image)?;
        // Just under a whole number, the nearer level and the coarser one are the same.
        let under = if filtering == Filtering::MipBilinear { 0.2 } else { 0.0 };
        let row =
            |level: u32| Ok((level as f32 - under, bench.shades(&lookups(level as f32 - under))?));
        let rows = (0..=LAST_LEVEL + 1).map(row).collect::<Result<_, Fault>>()?;
        Ok(Self { magnified: bench.shades(&lookups(-20.0))?, image, bench, filtering, rows })
    }

    fn judge_contents(&self, policy: Policy) -> Judgement {
        if let Some(finding) =
            interpolation_fault(&self.image, Filtering::Bilinear, &self.magnified)
        {
            return Judgement::fail(finding);
        }
        if self.rows.iter().all(|(_, shades)| distance(shades, &self.magnified) <= EXACT_ERROR) {
            return Judgement::fail(Finding::no_mipmapping(self.filtering.techniques()));
        }
        let places = lookups(0.0);
        let prefilters = [Prefilter::Box].into_iter().chain(Prefilter::GOOD);
        let hypotheses = prefilters
            .flat_map(|prefilter| Edges::ALL.map(|edges| PyramidOptions::new(prefilter, edges)));
        let mut ladders = Vec::new();
        for options in hypotheses {
            let pyramid = Pyramid::new(&self.image, options);
            for lookup in Texturing::BILINEAR.with_either_offset() {
                let level = |level| {
                    modelled(
                        &self.image,
                        &pyramid,
                        Texturing { levels: Levels::Fixed(level), ..lookup },
                        0.0,
                        &places,
                    )
                };
                ladders.push(Ladder {
                    prefilter: options.prefilter,
                    levels: (0..=LAST_LEVEL).map(level).collect(),
                });
            }
        }
        // The ladder that fits best when level `asked` is read as `used(asked)`, and its worst error.
        let fit = |used: &dyn Fn(f32) -> f32| {
            let worst = |ladder: &Ladder| {
                let errors =
                    self.rows.iter().enumerate().map(|(asked, (_, shades))| {
                        distance(shades, &ladder.at(used(asked as f32)))
                    });
                errors.fold(0.0, f32::max)
            };
            ladders
                .iter()
                .map(|ladder| (ladder, worst(ladder)))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .expect("there are ladders")
        };
        let (ladder, error) = fit(&|level| level);
        if error <= LEVEL_ERROR
            && ladder.prefilter == Prefilter::Box
            && !policy.accepts_box_prefilter
        {
            return Judgement::fail(box_prefilter());
        }
        if error <= LEVEL_ERROR {
            return Judgement::pass(format!(
                "every level down to 1x1 is within {error:.4} RMS of a well-filtered pyramid's"
            ));
        }
        let mut biases = (1..=8).flat_map(|steps| [steps as f32 / 2.0, steps as f32 / -2.0]);
        let biased = biases
            .find(|bias| fit(&|level| level + bias).1 <= LEVEL_ERROR)
            .map(Finding::level_bias);
        let cut_short = || {
            (1..LAST_LEVEL)
                .find(|last| fit(&|level| level.min(*last as f32)).1 <= LEVEL_ERROR)
                .map(Finding::short_chain)
        };
        Judgement::fail(biased.or_else(cut_short).unwrap_or_else(|| self.odd_fault(&ladders)))
    }

    /// Tells right levels that are wrongly chosen from wrong levels.
    fn odd_fault(&self, ladders: &[Ladder]) -> Finding {
        let fits_some_level = |ladder: &Ladder| {
            let steps: Vec<_> =
                (0..=8 * LAST_LEVEL).map(|step| ladder.at(step as f32 / 8.0)).collect();
            self.rows.iter().all(|(_, shades)| {
                // Each of the twelve shapes of footprint may have got a level of its own.
                let error = |shape: usize, step: &Vec<f32>| {
                    rms((shape..SPOTS).step_by(12).map(|spot| shades[spot] - step[spot]))
                };
                rms((0..12).map(|shape| {
                    steps.iter().map(|step| error(shape, step)).fold(f32::MAX, f32::min)
                })) <= 0.5 * LEVEL_ERROR
            })
        };
        if ladders.iter().any(fits_some_level) {
            return Finding::wrong_level(
                "the levels are sound, but the one used is not log2 of the longer derivative in texels",
            );
        }
        Finding::new(
            Cause::Downsampling,
            "the mip levels are not centred, normalised averages of the texture",
        )
        .blaming([Technique::Downsampling])
    }

    /// Holds footprints between two levels to the filter's own levels, whatever those contain.
    fn judge_choice(&self) -> Result<Judgement, Fault> {
        for level in 0..4 {
            let (finer, coarser) = (&self.rows[level].1, &self.rows[level + 1].1);
            let apart = distance(finer, coarser);
            if apart < LEVEL_ERROR {
                return Ok(Judgement::ungraded(format!(
                    "levels {level} and {} look alike",
                    level + 1
                )));
            }
            for share in [0.3, 0.7] {
                let lod = level as f32 + share;
                let shades = self.bench.shades(&lookups(lod))?;
                let along = (0..SPOTS)
                    .map(|spot| (shades[spot] - finer[spot]) * (coarser[spot] - finer[spot]));
                let weight = along.sum::<f32>() / (SPOTS as f32 * apart * apart);
                let left = rms((0..SPOTS).map(|spot| {
                    shades[spot] - finer[spot] - weight * (coarser[spot] - finer[spot])
                }));
                let is_near = |right: f32| (weight - right).abs() <= WEIGHT_ERROR;
                let measured =
                    format!("at level {lod:.1}, level {} has the weight {weight:.2}", level + 1);
                let wrong_filter = Finding::new(Cause::WrongFilter, measured.clone());
                return Ok(Judgement::fail(match self.filtering {
                    _ if left > 0.25 * apart => Finding::wrong_level(format!(
                        "level {lod:.1} is no blend of the two levels around it"
                    )),
                    Filtering::Trilinear if is_near(share) => continue,
                    Filtering::Trilinear => wrong_filter.blaming([Technique::Trilinear]),
                    _ if is_near(1.0) || (share < 0.5 && is_near(0.0)) => continue,
                    _ if is_near(0.0) => Finding::level_bias(-1.0),
                    _ => wrong_filter,
                }));
            }
        }
        Ok(Judgement::pass("footprints between two levels get the right one, or the right blend"))
    }
}

/// The model's results in each level of one pyramid.
struct Ladder {
    prefilter: Prefilter,
    levels: Vec<Vec<f32>>,
}

impl Ladder {
    fn at(&self, lod: f32) -> Vec<f32> {
        let lod = lod.clamp(0.0, LAST_LEVEL as f32);
        let (finer, coarser) = (&self.levels[lod as usize], &self.levels[lod.ceil() as usize]);
        finer
            .iter()
            .zip(coarser)
            .map(|(finer, coarser)| finer + lod.fract() * (coarser - finer))
            .collect()
    }
}
