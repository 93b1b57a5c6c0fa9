//! How much of a sequence's error is the ideal sequence itself, blurred or late.
//!
//! In each block of pixels, over a run of frames, the error is fitted by least squares with terms
//! that are made from the ideal frames alone. Blur is such a term: it moves with the scene. So is a
//! ghost, which is the scene as it was. Aliasing and noise are not, and stay in the remainder.

use std::ops::Range;

use aalab_simd::dispatch;

use crate::{Batches, Size};

/// The ideal frame, its three second derivatives, and its fourth along each axis. They are even,
/// so together they blur or sharpen in any direction and move nothing.
const BLURS: usize = 6;

/// What each trail keeps of itself from frame to frame. The first is just the frame before.
const DECAYS: [f32; 3] = [0.0, 0.6, 0.9];

/// The blurs, the trails, and last the error.
const TERMS: usize = BLURS + DECAYS.len() + 1;
const ERROR: usize = TERMS - 1;

/// Pixels that the fourth derivative reads on each side.
const REACH: usize = 2;

/// A term with less than this share of its energy outside the earlier terms is rounding error.
const LEAST_NOVELTY: f64 = 1e-4;

const LANES: usize = 16;

/// The sums of the products of each two terms. Only the lower triangle is used.
type Products = [[f64; TERMS]; TERMS];

/// A rectangle of pixels, as its columns and its rows.
pub(crate) type Block = [Range<usize>; 2];

/// What a block's fit leaves, as sums of squares.
pub(crate) struct Fitted {
    pub error: f64,
    /// What neither a blur nor a trail explains.
    pub remainder: f64,
    /// What a trail explains beyond the blurs. It is negative if the error runs ahead of the scene,
    /// which only chance does, and as often as it lags. So chance cancels in a sum over blocks.
    pub lag: f64,
}

pub(crate) struct Fit {
    size: Size,
    side: usize,
    blocks: Vec<(Block, Products)>,
    /// Fading means of the earlier ideal frames, one for each of [`DECAYS`].
    trails: Vec<Vec<f32>>,
}

impl Fit {
    /// Cuts `inside` into squares of `side`.
    pub fn new(size: Size, inside: &Block, side: usize) -> Self {
        let [columns, rows] = inside.clone().map(|span| {
            span.clone().step_by(side).map(move |start| start..(start + side).min(span.end))
        });
        let blocks = rows.flat_map(|rows| {
            columns.clone().map(move |columns| ([columns, rows.clone()], Products::default()))
        });
        Self { size, side, blocks: blocks.collect(), trails: Vec::new() }
    }

    /// Takes the next frame's error and its ideal frame, both as interleaved RGB.
    pub fn add(&mut self, errors: &[f32], ideal: &[f32]) {
        if self.trails.is_empty() {
            self.trails = vec![ideal.to_vec(); DECAYS.len()];
        }
        let room = (3 * self.side * self.side).next_multiple_of(LANES);
        let mut terms: [Vec<f32>; TERMS] = std::array::from_fn(|_| Vec::with_capacity(room));
        let mut patch = Vec::new();
        for (block, products) in &mut self.blocks {
            cut_patch(ideal, self.size, block, &mut patch);
            dispatch!(_ => {
                terms.iter_mut().for_each(Vec::clear);
                push_blurs(&patch, block, &mut terms[..BLURS]);
                for y in block[1].clone() {
                    let start = y * self.size[0];
                    let row = 3 * (start + block[0].start)..3 * (start + block[0].end);
                    for (term, trail) in terms[BLURS..].iter_mut().zip(&self.trails) {
                        let pairs = trail[row.clone()].iter().zip(&ideal[row.clone()]);
                        term.extend(pairs.map(|(before, now)| before - now));
                    }
                    terms[ERROR].extend_from_slice(&errors[row]);
                }
                add_products(&mut terms, products);
            });
        }
        for (trail, decay) in self.trails.iter_mut().zip(DECAYS) {
            dispatch!(_ => approach(trail, ideal, 1.0 - decay));
        }
    }

    /// Fits the frames since the last call.
    pub fn solve(&mut self) -> impl Iterator<Item = (&Block, Fitted)> {
        self.blocks.iter_mut().map(|(block, products)| (&*block, solve(std::mem::take(products))))
    }
}

/// Adds a block's sum to the batch of its corner.
pub(crate) fn add_to_batch(batches: &mut Batches, [columns, rows]: &Block, sum: f64) {
    batches.add_block(columns.start / crate::batches::BLOCK, rows.start, sum as f32);
}

/// Moves each of `state` towards its value by `share` of the way. Equal values stay exactly equal.
#[inline(always)]
pub(crate) fn approach(state: &mut [f32], values: &[f32], share: f32) {
    state.iter_mut().zip(values).for_each(|(state, value)| *state += share * (value - *state));
}

/// The block with [`REACH`] more pixels on each side. Beyond the picture its border repeats.
fn cut_patch(values: &[f32], [width, height]: Size, [columns, rows]: &Block, patch: &mut Vec<f32>) {
    patch.clear();
    let pixels = values.as_chunks::<3>().0;
    for y in rows.start..rows.end + 2 * REACH {
        let row = &pixels[y.saturating_sub(REACH).min(height - 1) * width..][..width];
        if columns.start >= REACH && columns.end + REACH <= width {
            patch.extend_from_slice(row[columns.start - REACH..columns.end + REACH].as_flattened());
        } else {
            let places = columns.start..columns.end + 2 * REACH;
            patch.extend(places.flat_map(|x| row[x.saturating_sub(REACH).min(width - 1)]));
        }
    }
}

#[inline(always)]
fn push_blurs(patch: &[f32], [columns, rows]: &Block, terms: &mut [Vec<f32>]) {
    let (length, stride) = (3 * columns.len(), 3 * (columns.len() + 2 * REACH));
    let [plain, across, down, diagonal, across_twice, down_twice] = terms else {
        unreachable!("there are six blurs")
    };
    for y in 0..rows.len() {
        // The row that is `right` and `below` pixels from the one two up and two to the left.
        let at = |right: usize, below: usize| &patch[(y + below) * stride + 3 * right..][..length];
        let middle = at(2, 2);
        let second = |before: &[f32], after: &[f32], term: &mut Vec<f32>| {
            let values = before.iter().zip(after).zip(middle);
            term.extend(values.map(|((before, after), own)| (before - own) + (after - own)));
        };
        plain.extend_from_slice(middle);
        second(at(1, 2), at(3, 2), across);
        second(at(2, 1), at(2, 3), down);
        // With the second derivative, a difference over two pixels spans the fourth.
        second(at(0, 2), at(4, 2), across_twice);
        second(at(2, 0), at(2, 4), down_twice);
        let corners = at(1, 1).iter().zip(at(3, 3)).zip(at(3, 1).iter().zip(at(1, 3)));
        diagonal.extend(corners.map(|((a, b), (c, d))| (a - c) + (b - d)));
    }
}

#[inline(always)]
fn add_products(terms: &mut [Vec<f32>; TERMS], products: &mut Products) {
    for term in terms.iter_mut() {
        term.resize(term.len().next_multiple_of(LANES), 0.0);
    }
    for (row, first) in terms.iter().enumerate() {
        for (column, second) in terms[..=row].iter().enumerate() {
            // Each trail is tried alone, so the products of two of them are never read.
            if (BLURS..row).contains(&column) && row != ERROR {
                continue;
            }
            let mut lanes = [0.0_f32; LANES];
            let pairs = first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0);
            for (first, second) in pairs {
                for lane in 0..LANES {
                    lanes[lane] += first[lane] * second[lane];
                }
            }
            products[row][column] += f64::from(lanes.iter().sum::<f32>());
        }
    }
}

/// Takes each blur out of the later terms in turn, and then the one trail that explains most.
fn solve(mut products: Products) -> Fitted {
    let energies: [f64; TERMS] = std::array::from_fn(|term| products[term][term]);
    let is_new =
        |products: &Products, term: usize| products[term][term] > LEAST_NOVELTY * energies[term];
    for term in 0..BLURS {
        if !is_new(&products, term) {
            continue;
        }
        let shared = products.map(|row| row[term]);
        for (row, products) in products.iter_mut().enumerate().skip(term + 1) {
            for column in term + 1..=row {
                products[column] -= shared[row] * shared[column] / shared[term];
            }
        }
    }
    let unblurred = products[ERROR][ERROR].max(0.0);
    let lags = (BLURS..ERROR).filter(|trail| is_new(&products, *trail)).map(|trail| {
        let product = products[ERROR][trail];
        (product * product.abs() / products[trail][trail]).clamp(-unblurred, unblurred)
    });
    let lag = lags.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or_default();
    Fitted { error: energies[ERROR], remainder: unblurred - lag.abs(), lag }
}
