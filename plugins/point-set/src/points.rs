//! What a point file holds, whatever its format.

/// One or more sets of points of the unit cube.
pub struct Points {
    pub dimensions: usize,
    /// Point by point, as fractions of 2^32.
    pub coordinates: Vec<u32>,
    pub sets: Vec<Set>,
}

/// A run of points.
#[derive(Clone, Copy)]
pub struct Set {
    pub first: usize,
    pub count: usize,
}

impl Points {
    /// Whether a set runs along one axis, as grids and Hammersley sets do. Its first points then
    /// cover only a strip. Eight points in random order do that once in 400 times.
    pub fn is_sorted(&self, Set { first, count }: Set) -> bool {
        let follows_order = |axis: usize| {
            let value = |at| f64::from(self.coordinates[(first + at) * self.dimensions + axis]);
            let mean = (0..count).map(value).sum::<f64>() / count as f64;
            let (mut both, mut of_order, mut of_values) = (0.0, 0.0, 0.0);
            for at in 0..count {
                let (order, value) = (at as f64 - (count - 1) as f64 / 2.0, value(at) - mean);
                both += order * value;
                of_order += order * order;
                of_values += value * value;
            }
            both.abs() > 0.9 * (of_order * of_values).sqrt()
        };
        count >= 8 && (0..self.dimensions.min(2)).any(follows_order)
    }
}

/// A coordinate as a fraction of 2^32. A 1 is taken to have been rounded up from just below.
pub fn fraction(value: f64) -> Result<u32, String> {
    if (0.0..=1.0).contains(&value) {
        Ok((value * 2f64.powi(32)) as u32)
    } else if value.is_finite() {
        Err(format!("{value} is not from 0 to 1; scale the points into the unit square"))
    } else {
        Err(format!("{value} is not a finite number"))
    }
}
