//! The neighbours that a pixel reads, and the discs that they add up to.

use aalab_imaging::saturate;

/// Entries for each pixel of radius, in the table of discs.
const STEPS: f32 = 32.0;
/// In radians.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub struct Tap {
    pub x: isize,
    pub y: isize,
    distance: f32,
    /// The pixels that it stands for.
    area: f32,
}

impl Tap {
    /// Its weight in a disc, whose rim fades over the last pixel of its reach.
    #[inline(always)]
    pub fn weight(&self, reach: f32) -> f32 {
        self.area * saturate(reach - self.distance)
    }
}

#[derive(Clone, Copy)]
pub struct Disc {
    /// Taps this far away or farther have no weight.
    pub reach: f32,
    /// Makes the weights add up to 1.
    pub density: f32,
}

pub struct Taps {
    /// Nearest first.
    taps: Vec<Tap>,
    discs: Vec<Disc>,
}

impl Taps {
    /// Every pixel within the radius `dense`, then a spiral that thins with distance, so that the
    /// cost grows with the logarithm of a larger radius.
    pub fn new(largest: f32, dense: f32) -> Self {
        let tap =
            |x: isize, y: isize, area| Tap { x, y, distance: (x as f32).hypot(y as f32), area };
        let side = || -(dense as isize)..=dense as isize;
        let square = side().flat_map(|y| side().map(move |x| tap(x, y, 1.0)));
        let mut taps: Vec<_> = square.filter(|tap| tap.distance <= dense).collect();
        let (mut covered, mut angle) = (taps.len() as f32, 0.0_f32);
        let (first, radius_of) = (covered, |area: f32| (area / std::f32::consts::PI).sqrt());
        while radius_of(covered) < largest + 2.0 {
            // They come in opposite pairs, so that no disc is off centre.
            let area = covered / first;
            let radius = radius_of(covered + area);
            let [x, y] = [angle.cos(), angle.sin()].map(|part| (radius * part).round() as isize);
            taps.extend([tap(x, y, area), tap(-x, -y, area)]);
            (covered, angle) = (covered + 2.0 * area, angle + 0.5 * GOLDEN_ANGLE);
        }
        taps.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let discs = fit_discs(&taps, largest);
        Self { taps, discs }
    }

    pub fn within(&self, reach: f32) -> &[Tap] {
        &self.taps[..self.taps.partition_point(|tap| tap.distance < reach)]
    }

    /// For a circle of confusion of at most the largest radius.
    pub fn disc(&self, radius: f32) -> Disc {
        self.discs[(radius * STEPS + 0.5) as usize]
    }
}

/// For each radius, the reach at which the taps have the variance of a true disc, which is half the
/// radius squared. A disc that was merely drawn on pixels would be too wide when small.
fn fit_discs(taps: &[Tap], largest: f32) -> Vec<Disc> {
    let mut discs = Vec::new();
    // The sums over the taps that are wholly inside, and their number.
    let (mut whole, mut inside) = ([0.0; 2], 0);
    let moments = |[area, moment]: [f32; 2], tap: &Tap, reach| {
        [area + tap.weight(reach), moment + tap.weight(reach) * tap.distance * tap.distance]
    };
    let mut reach = 1.0;
    while discs.len() as f32 <= largest * STEPS {
        while taps.get(inside).is_some_and(|tap| tap.distance + 1.0 <= reach) {
            (whole, inside) = (moments(whole, &taps[inside], reach), inside + 1);
        }
        let rim = taps[inside..].iter().take_while(|tap| tap.distance < reach);
        let [area, moment] = rim.fold(whole, |sums, tap| moments(sums, tap, reach));
        let radius = (2.0 * moment / area).sqrt();
        while discs.len() as f32 <= radius * STEPS {
            discs.push(Disc { reach, density: area.recip() });
        }
        if inside == taps.len() {
            discs.push(Disc { reach, density: area.recip() });
        }
        // The radius grows fastest as the first neighbours come in.
        reach += if reach < 2.0 { 1.0 / 512.0 } else { 1.0 / STEPS };
    }
    discs
}
