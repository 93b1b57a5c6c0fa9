//! Pixels with a border, so that a neighbour is an offset and needs no test.

use std::ops::{Index, IndexMut};

/// A picture's values, indexed by [`Grid::place`].
#[derive(Clone)]
pub struct Grid<T> {
    /// From one row to the next.
    pub stride: usize,
    /// Row by row, with the border.
    pub values: Vec<T>,
    border: usize,
}

impl<T: Copy> Grid<T> {
    /// One value everywhere, in the border too.
    pub fn filled([width, height]: [usize; 2], border: usize, value: T) -> Self {
        let stride = width + 2 * border;
        Self { stride, values: vec![value; stride * (height + 2 * border)], border }
    }

    /// The value of each row-major pixel. The edge pixels go on into the border.
    #[inline(always)]
    pub fn new([width, height]: [usize; 2], border: usize, value: impl Fn(usize) -> T) -> Self {
        let stride = width + 2 * border;
        let mut values = Vec::with_capacity(stride * (height + 2 * border));
        for y in 0..height {
            let (start, row) = (values.len(), y * width..(y + 1) * width);
            values.resize(start + border, value(row.start));
            values.extend(row.clone().map(&value));
            values.resize(start + stride, value(row.end - 1));
            let copies = border * (usize::from(y == 0) + usize::from(y == height - 1));
            (0..copies).for_each(|_| values.extend_from_within(start..start + stride));
        }
        Self { stride, values, border }
    }

    /// The index of a pixel. It serves every grid of the same size and border.
    #[inline(always)]
    pub fn place(&self, x: usize, y: usize) -> usize {
        (y + self.border) * self.stride + x + self.border
    }
}

impl<T> Index<usize> for Grid<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, place: usize) -> &T {
        &self.values[place]
    }
}

impl<T> IndexMut<usize> for Grid<T> {
    #[inline(always)]
    fn index_mut(&mut self, place: usize) -> &mut T {
        &mut self.values[place]
    }
}
