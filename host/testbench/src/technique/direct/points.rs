//! Point samplers: strata, uniformity, independence and spacing of the film positions.

use aalab_grade::{Cause, Finding, Judgement};
use aalab_plugin_api::SamplerSettings;
use aalab_render::methods::{Fault, FaultKind, SampleIds, Sampler};

use super::Tested;
use crate::PluginUnderTest;

/// The side of the block of pixels that is sampled.
const SIDE: usize = 32;
/// Matcher errors allowed. A normal variable goes past this 6 times in 10 million.
const STANDARD_ERRORS: f32 = 5.0;
/// Keeps a point that lies on a cell's border, to within rounding, in the cell that starts there.
const NUDGE: f32 = 1e-6;

/// What was measured, or what is wrong.
type Property = fn(&Points) -> Result<String, String>;

pub fn tests(plugin: PluginUnderTest, technique: &str) -> Vec<Tested> {
    const UNIFORM: (&str, &[u32], Property) = ("uniformity", &[16], uniform);
    const EVEN: (&str, &[u32], Property) = ("evenness", &[16], even);
    let properties: &[(&str, &[u32], Property)] = match technique {
        "grid" => &[("strata", &[1, 4, 9, 16], at_cell_centres)],
        "random" => &[UNIFORM, ("independence", &[4, 16], |points| independent(points, 1))],
        "stratified" => &[
            ("strata", &[4, 9, 16], one_in_each_cell),
            UNIFORM,
            ("independence", &[4, 16], |points| independent(points, points.count)),
        ],
        "multi-jitter" => &[
            ("strata", &[16], |points| {
                one_in_each_cell(points).and_then(|_| one_in_each_line(points))
            }),
            EVEN,
        ],
        "rotated-grid" => &[("strata", &[4], one_in_each_line), EVEN],
        "sobol" | "zsobol" | "pmj02" => &[("strata", &[16], net), EVEN],
        "poisson" => &[("spacing", &[16], spaced), EVEN],
        "jitter-table" => &[("evenness", &[8], even)],
        _ => &[EVEN],
    };
    let test = |counts: &[u32], property: Property| {
        let mut measured = String::new();
        for &spp in counts {
            let points = Points::of(plugin, spp)?;
            let too_few = (points.count < spp as usize)
                .then(|| Err(format!("it takes only {}", points.count)));
            match too_few.unwrap_or_else(|| property(&points)) {
                Ok(text) => measured = text,
                Err(text) => return Ok(Judgement::fail(points.finding(spp, &text))),
            }
        }
        Ok(Judgement::pass(measured))
    };
    properties.iter().map(|&(name, counts, property)| (name, test(counts, property))).collect()
}

/// The film positions of a block of pixels, pixel by pixel.
struct Points {
    count: usize,
    positions: Vec<[f32; 2]>,
}

impl Points {
    fn of(plugin: PluginUnderTest, spp: u32) -> Result<Self, Fault> {
        let settings = SamplerSettings { spp, width: SIDE as u32, height: SIDE as u32, seed: 1 };
        let sampler = plugin.sampler(settings)?;
        let declined = |message: &str| Fault {
            plugin: plugin.spec.id.clone(),
            kind: FaultKind::Unsupported,
            message: message.to_owned(),
        };
        let (Sampler::Point(sampler), count @ ..=256) =
            (sampler.as_method(), sampler.spp() as usize)
        else {
            return Err(declined("its samples cannot be listed pixel by pixel"));
        };
        let all = || 0..SIDE * SIDE * count;
        let ids = SampleIds {
            pixel_x: &all().map(|sample| (sample / count % SIDE) as i32).collect::<Vec<_>>(),
            pixel_y: &all().map(|sample| (sample / count / SIDE) as i32).collect::<Vec<_>>(),
            index: &all().map(|sample| (sample % count) as u32).collect::<Vec<_>>(),
        };
        let (mut x, mut y) = (vec![0.0; all().len()], vec![0.0; all().len()]);
        sampler.sample(0, ids, &mut x, &mut y)?;
        Ok(Self { count, positions: x.into_iter().zip(y).map(Into::into).collect() })
    }

    fn pixels(&self) -> impl Iterator<Item = &[[f32; 2]]> {
        self.positions.chunks(self.count)
    }

    fn finding(&self, spp: u32, text: &str) -> Finding {
        if spp > 1 && self.pixels().all(|pixel| pixel.iter().all(|position| *position == pixel[0]))
        {
            return Finding::new(
                Cause::NoAntialiasing,
                format!("asked for {spp} samples, it looks at one point of each pixel"),
            );
        }
        Finding::new(Cause::WrongSampler, format!("at {spp} samples a pixel, {text}"))
    }
}

fn cell_of([x, y]: [f32; 2], [columns, rows]: [usize; 2]) -> usize {
    let along =
        |value: f32, cells: usize| (((value + NUDGE) * cells as f32) as usize).min(cells - 1);
    along(y, rows) * columns + along(x, columns)
}

/// Whether each cell of a grid holds exactly one of the points.
fn fills(pixel: &[[f32; 2]], grid: [usize; 2]) -> bool {
    let mut cells: Vec<_> = pixel.iter().map(|position| cell_of(*position, grid)).collect();
    cells.sort_unstable();
    cells.into_iter().eq(0..grid[0] * grid[1])
}

/// A few pixels may fail, since rounding can carry a point over a border.
fn in_every_pixel(
    points: &Points,
    what: &str,
    holds: impl Fn(&[[f32; 2]]) -> bool,
) -> Result<String, String> {
    match points.pixels().filter(|pixel| !holds(pixel)).count() {
        ..=4 => Ok(format!("each pixel has {what}")),
        wrong => Err(format!("{wrong} of {} pixels do not have {what}", SIDE * SIDE)),
    }
}

fn one_in_each_cell(points: &Points) -> Result<String, String> {
    in_every_pixel(points, "one sample in each cell of a square grid", |pixel| {
        fills(pixel, [points.count.isqrt(); 2])
    })
}

fn at_cell_centres(points: &Points) -> Result<String, String> {
    one_in_each_cell(points)?;
    let side = points.count.isqrt() as f32;
    let is_central = |value: &f32| ((value * side).fract() - 0.5).abs() < 0.01;
    in_every_pixel(points, "its samples at the centres of a square grid's cells", |pixel| {
        pixel.as_flattened().iter().all(is_central)
    })
}

/// The N-rooks property, wherever the pattern is slid to.
fn one_in_each_line(points: &Points) -> Result<String, String> {
    let count = points.count;
    in_every_pixel(points, "one sample in each narrow row and column", |pixel| {
        let is_latin = |pixel: &[[f32; 2]]| fills(pixel, [count, 1]) && fills(pixel, [1, count]);
        is_latin(pixel) || is_latin(&slid(pixel, 0.5 / count as f32))
    })
}

/// The points moved round the pixel so that the first lies at (`to`, `to`).
fn slid(pixel: &[[f32; 2]], to: f32) -> Vec<[f32; 2]> {
    pixel
        .iter()
        .map(|point| [0, 1].map(|axis| (point[axis] - pixel[0][axis] + to + 1.0).fract()))
        .collect()
}

/// One point in every elementary interval, before or after undoing a Cranley-Patterson rotation.
fn net(points: &Points) -> Result<String, String> {
    let grids = || (0..=points.count.ilog2()).map(|bits| [1 << bits, points.count >> bits]);
    let is_net = |pixel: &[[f32; 2]]| grids().all(|grid| fills(pixel, grid));
    let to = 0.5 / points.count as f32;
    in_every_pixel(points, "one sample in every elementary interval", |pixel| {
        is_net(pixel) || is_net(&slid(pixel, to))
    })
}

/// Pearson's chi-squared test, made normal by Wilson and Hilferty's cube root.
fn uniform(points: &Points) -> Result<String, String> {
    const BINS: usize = 16;
    let mut counts = [0.0_f32; BINS * BINS];
    points.positions.iter().for_each(|position| counts[cell_of(*position, [BINS; 2])] += 1.0);
    let (expected, freedom) =
        (points.positions.len() as f32 / counts.len() as f32, counts.len() as f32 - 1.0);
    let ratio =
        counts.iter().map(|count| (count - expected).powi(2) / expected).sum::<f32>() / freedom;
    let variance = 2.0 / (9.0 * freedom);
    let measured = format!("chi-squared is {ratio:.2} a degree of freedom");
    if (ratio.cbrt() - 1.0 + variance) / variance.sqrt() > STANDARD_ERRORS {
        return Err(format!("the samples do not cover the pixel uniformly ({measured})"));
    }
    Ok(measured)
}

/// The centroid of independent samples has a known variance, and owes nothing to its neighbours.
fn independent(points: &Points, strata: usize) -> Result<String, String> {
    let (count, pixels) = (points.count as f32, (SIDE * SIDE) as f32);
    let deviation = (12.0 * count * strata as f32).sqrt().recip();
    let centroid = |axis: usize| -> Vec<f32> {
        points
            .pixels()
            .map(|pixel| {
                (pixel.iter().map(|point| point[axis]).sum::<f32>() / count - 0.5) / deviation
            })
            .collect()
    };
    let axes = [centroid(0), centroid(1)];
    let covariance = |first: &[f32], second: &[f32], lag: usize| {
        first.iter().zip(&second[lag..]).map(|(a, b)| a * b).sum::<f32>() / pixels
    };
    if points.pixels().all(|pixel| pixel == &points.positions[..points.count]) {
        return Err("every pixel has the same samples".to_owned());
    }
    for (name, values) in ["x", "y"].iter().zip(&axes) {
        let variance = covariance(values, values, 0);
        if variance.ln().abs() > STANDARD_ERRORS * (2.0 / pixels).sqrt() {
            let cause = if variance > 1.0 { "they move together" } else { "they are too regular" };
            return Err(format!(
                "the samples' mean {name} varies {variance:.2} times as much as it should: {cause}"
            ));
        }
        if [1, SIDE]
            .iter()
            .any(|lag| covariance(values, values, *lag).abs() > STANDARD_ERRORS / pixels.sqrt())
        {
            return Err("neighbouring pixels have related samples".to_owned());
        }
    }
    if covariance(&axes[0], &axes[1], 0).abs() > STANDARD_ERRORS / pixels.sqrt() {
        return Err("x and y are related".to_owned());
    }
    Ok("the samples vary as independent ones do".to_owned())
}

/// The wrap-around discrepancy (Hickernell 1998), which no sliding of the pattern changes.
fn even(points: &Points) -> Result<String, String> {
    const SAMPLED_PIXELS: usize = 128;
    let count = points.count as f64;
    let closeness = |a: f32, b: f32| 1.5 - f64::from((a - b).abs() * (1.0 - (a - b).abs()));
    let squared = |pixel: &[[f32; 2]]| {
        let pairs = pixel
            .iter()
            .flat_map(|a| pixel.iter().map(|b| closeness(a[0], b[0]) * closeness(a[1], b[1])));
        pairs.sum::<f64>() / (count * count) - 16.0 / 9.0
    };
    let of_random = (2.25 - 16.0 / 9.0) / count;
    let share = points.pixels().take(SAMPLED_PIXELS).map(squared).sum::<f64>()
        / SAMPLED_PIXELS as f64
        / of_random;
    let measured =
        format!("the squared discrepancy is {:.0}% of that of random points", 100.0 * share);
    if share <= 0.75 { Ok(measured) } else { Err(measured) }
}

/// The least distance between any two samples, across pixel borders too.
fn spaced(points: &Points) -> Result<String, String> {
    let on_film = |(sample, &[x, y]): (usize, &[f32; 2])| {
        [(sample / points.count % SIDE) as f32 + x, (sample / points.count / SIDE) as f32 + y]
    };
    let mut film: Vec<_> = points.positions.iter().enumerate().map(on_film).collect();
    film.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut least = f32::MAX;
    for (index, a) in film.iter().enumerate() {
        for b in &film[index + 1..] {
            if b[0] - a[0] >= least {
                break;
            }
            least = least.min(((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt());
        }
    }
    // Dart throwing reaches about 0.8, and jitter next to nothing.
    let share = least * (points.count as f32).sqrt();
    let measured = format!("the closest samples are {share:.2} of a grid's spacing apart");
    if share >= 0.4 { Ok(measured) } else { Err(measured) }
}
