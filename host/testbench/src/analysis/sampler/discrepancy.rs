//! How unevenly points fill the unit square.

/// The RMS, over all boxes with a corner at the origin, of the share of points inside less the
/// box's area. This closed form is Warnock's.
pub fn l2_star(points: &[[f32; 2]]) -> f64 {
    let (x, y): (Vec<f64>, Vec<f64>) =
        points.iter().map(|p| (f64::from(p[0]), f64::from(p[1]))).unzip();
    let (mut singles, mut pairs) = (0.0, 0.0);
    for i in 0..points.len() {
        singles += (1.0 - x[i] * x[i]) * (1.0 - y[i] * y[i]);
        let beyond = |(&u, &v): (&f64, &f64)| (1.0 - x[i].max(u)) * (1.0 - y[i].max(v));
        pairs += beyond((&x[i], &y[i])) + 2.0 * x[..i].iter().zip(&y[..i]).map(beyond).sum::<f64>();
    }
    let count = points.len() as f64;
    (1.0 / 9.0 - singles / (2.0 * count) + pairs / (count * count)).max(0.0).sqrt()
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
        assert!((super::l2_star(&points) - mean.sqrt()).abs() < 1e-4);
    }
}
