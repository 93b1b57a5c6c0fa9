//! Properties of a point sampler's film positions.

use aalab_grade::{Cause, Finding, Judgement};
use aalab_plugin_api::abi::PAIR_FILM;
use aalab_render::methods::Fault;

use super::block::Block;
use crate::PluginUnderTest;

/// The side of the block of pixels that is sampled.
pub const SIDE: usize = 32;
/// A normal variable goes past this 6 times in 10 million.
pub const STANDARD_ERRORS: f32 = 5.0;
/// Keeps a point that lies on a cell's border, to within rounding, in the cell that starts there.
const NUDGE: f32 = 1e-6;

/// Gives what was measured, or what is wrong.
pub type Measure = fn(&Points) -> Result<String, String>;

/// Holds the sampler to `measure` at each of these samples per pixel.
pub fn at_counts(
    plugin: PluginUnderTest,
    counts: &[u32],
    measure: Measure,
) -> Result<Judgement, Fault> {
    let mut measured = String::new();
    for &spp in counts {
        let points = Points::of(plugin, spp)?;
        let too_few =
            (points.count < spp as usize).then(|| Err(format!("it takes only {}", points.count)));
        match too_few.unwrap_or_else(|| measure(&points)) {
            Ok(text) => measured = text,
            Err(text) => return Ok(Judgement::fail(points.finding(spp, &text))),
        }
    }
    Ok(Judgement::pass(measured))
}

/// The film positions of a block of pixels, pixel by pixel.
pub struct Points {
    pub count: usize,
    pub positions: Vec<[f32; 2]>,
}

impl Points {
    fn of(plugin: PluginUnderTest, spp: u32) -> Result<Self, Fault> {
        let block = Block::new(plugin, spp, SIDE)?;
        if block.count > 256 {
            return Err(plugin.declined("it takes too many samples to be listed"));
        }
        Ok(Self { count: block.count, positions: block.pair(PAIR_FILM)? })
    }

    pub fn pixels(&self) -> impl Iterator<Item = &[[f32; 2]]> {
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
    let along = |value: f32, cells: usize| ((value * cells as f32) as usize).min(cells - 1);
    along(y, rows) * columns + along(x, columns)
}

/// Whether each cell of a grid holds exactly one of the points.
fn fills(pixel: &[[f32; 2]], grid: [usize; 2]) -> bool {
    // The nudge may also carry a point that is truly just short of a border across it.
    [0.0, NUDGE].into_iter().any(|nudge| {
        let cell = |position: &[f32; 2]| cell_of(position.map(|value| value + nudge), grid);
        let mut cells: Vec<_> = pixel.iter().map(cell).collect();
        cells.sort_unstable();
        cells.into_iter().eq(0..grid[0] * grid[1])
    })
}

/// A few pixels may fail, since rounding can carry a point over a border.
pub fn in_every_pixel(
    points: &Points,
    what: &str,
    holds: impl Fn(&[[f32; 2]]) -> bool,
) -> Result<String, String> {
    match points.pixels().filter(|pixel| !holds(pixel)).count() {
        ..=4 => Ok(format!("each pixel has {what}")),
        wrong => Err(format!("{wrong} of {} pixels do not have {what}", SIDE * SIDE)),
    }
}

pub fn one_in_each_cell(points: &Points) -> Result<String, String> {
    in_every_pixel(points, "one sample in each cell of a square grid", |pixel| {
        fills(pixel, [points.count.isqrt(); 2])
    })
}

/// The N-rooks property, wherever the pattern is slid to.
pub fn one_in_each_line(points: &Points) -> Result<String, String> {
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
pub fn net(points: &Points) -> Result<String, String> {
    let grids = || (0..=points.count.ilog2()).map(|bits| [1 << bits, points.count >> bits]);
    let is_net = |pixel: &[[f32; 2]]| grids().all(|grid| fills(pixel, grid));
    let to = 0.5 / points.count as f32;
    in_every_pixel(points, "one sample in every elementary interval", |pixel| {
        is_net(pixel) || is_net(&slid(pixel, to))
    })
}

/// Pearson's chi-squared test, made normal by Wilson and Hilferty's cube root.
pub fn uniform(points: &Points) -> Result<String, String> {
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

/// The wrap-around discrepancy (Hickernell 1998), which no sliding of the pattern changes.
pub fn even(points: &Points) -> Result<String, String> {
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
pub fn spaced(points: &Points) -> Result<String, String> {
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

/// The first eighth, quarter and half of each pixel's samples must be [`even`].
pub fn progressive(points: &Points) -> Result<String, String> {
    let of_first = |count: usize| {
        let positions = points.pixels().flat_map(|pixel| &pixel[..count]).copied().collect();
        let label = |measured| format!("for the first {count}, {measured}");
        even(&Points { count, positions }).map(label).map_err(label)
    };
    of_first(points.count / 8).and(of_first(points.count / 4)).and(of_first(points.count / 2))
}

/// The mean error of a window of n pixels has 1/n of a pixel's variance if the noise is white, and
/// less if it is blue. Each pixel estimates the area that an edge cuts off one of its corners.
pub fn blue_noise(points: &Points) -> Result<String, String> {
    const WINDOW: usize = 6;
    const EDGES: [[f32; 2]; 4] = [[0.93, 0.81], [0.57, 0.98], [0.99, 0.66], [0.77, 0.74]];
    let (mut of_pixels, mut of_windows) = (f32::MIN_POSITIVE, 0.0);
    for (corner, [width, height]) in (0..4).flat_map(|corner| EDGES.map(|edge| (corner, edge))) {
        let [left, top] = [corner % 2, corner / 2].map(|side: u8| f32::from(side));
        let is_inside =
            |[x, y]: &&[f32; 2]| (x - left).abs() / width + (y - top).abs() / height < 1.0;
        let error = |pixel: &[[f32; 2]]| {
            pixel.iter().filter(is_inside).count() as f32 / points.count as f32
                - width * height / 2.0
        };
        let errors: Vec<f32> = points.pixels().map(error).collect();
        of_pixels += errors.iter().map(|error| error * error).sum::<f32>() / errors.len() as f32;
        let places = SIDE - WINDOW + 1;
        for first in (0..places * places).map(|place| place / places * SIDE + place % places) {
            let rows = errors[first..].chunks(SIDE).take(WINDOW);
            let sum: f32 = rows.flat_map(|row| &row[..WINDOW]).sum();
            of_windows += (sum / (WINDOW * places) as f32).powi(2);
        }
    }
    let share = of_windows / of_pixels;
    let measured = format!(
        "the error of {WINDOW}x{WINDOW} pixels has {:.0}% of the variance of white noise",
        100.0 * share
    );
    if share <= 0.7 { Ok(measured) } else { Err(measured) }
}
