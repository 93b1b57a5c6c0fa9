//! How unevenly points fill the unit square.

use aalab_simd::dispatch;

/// The RMS, over all boxes with a corner at the origin, of the share of points inside less the
/// box's area. This closed form is Warnock's.
pub fn l2_star(x: &[f32], y: &[f32]) -> f64 {
    let count = x.len() as f64;
    let single =
        |(&x, &y): (&f32, &f32)| (1.0 - f64::from(x).powi(2)) * (1.0 - f64::from(y).powi(2));
    let singles: f64 = x.iter().zip(y).map(single).sum();
    // The padding is of points in the far corner, which add nothing.
    let [x, y] = [x, y].map(|along| {
        let mut room: Vec<f64> = along.iter().map(|&value| 1.0 - f64::from(value)).collect();
        room.resize(along.len().next_multiple_of(LANES), 0.0);
        room
    });
    let pairs = dispatch!(_ => shared_areas(&x, &y));
    (1.0 / 9.0 - singles / (2.0 * count) + pairs / (count * count)).max(0.0).sqrt()
}

const LANES: usize = 16;

/// The sum, over ordered pairs of points, of the area beyond both. A point is given by the room
/// beyond it.
#[inline(always)]
fn shared_areas(x: &[f64], y: &[f64]) -> f64 {
    let (xs, ys) = (x.as_chunks::<LANES>().0, y.as_chunks::<LANES>().0);
    let least = |a: f64, b: f64| if a < b { a } else { b };
    let mut sums = [0.0; LANES];
    for (index, (&x, &y)) in x.iter().zip(y).enumerate() {
        let own = index / LANES;
        for (block, (xs, ys)) in xs[..=own].iter().zip(ys).enumerate() {
            // A pair of two blocks is met once, and stands for both of its orders.
            let orders = if block == own { 1.0 } else { 2.0 };
            for lane in 0..LANES {
                sums[lane] += orders * least(x, xs[lane]) * least(y, ys[lane]);
            }
        }
    }
    sums.iter().sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_closed_form_matches_the_definition() {
        let points = [[0.1, 0.7], [0.5, 0.25], [0.8, 0.9]];
        let steps = 400;
        let corner = |step: i32| (step as f32 + 0.5) / steps as f32;
        let squared_excess = |cell: i32| {
            let (x, y) = (corner(cell % steps), corner(cell / steps));
            let inside = points.iter().filter(|p: &&[f32; 2]| p[0] < x && p[1] < y).count();
            (inside as f64 / 3.0 - f64::from(x * y)).powi(2)
        };
        let mean = (0..steps * steps).map(squared_excess).sum::<f64>() / f64::from(steps * steps);
        assert!(
            (super::l2_star(&points.map(|p| p[0]), &points.map(|p| p[1])) - mean.sqrt()).abs()
                < 1e-4
        );
    }
}
