//! Whether a point sampler's pairs of dimensions are independent of each other.
//!
//! If they are tied together in the same way in every pixel, the picture is biased. If each pixel
//! ties them in its own way, as when one pattern is shifted anew for each pair, more samples do not
//! help. So they are compared over an image at few samples, and within single pixels at many.

use std::collections::HashSet;

use aalab_grade::{Cause, Finding, Judgement};
use aalab_render::methods::{Fault, FaultKind};

use super::block::Block;
use crate::PluginUnderTest;

/// The camera's pairs, and enough of two bounces to show a sampler that repeats itself in each. Later
/// dimensions of a sound sequence such as Sobol's may need more samples than are drawn here to part.
const PAIRS: u32 = 9;
/// Each dimension is cut into this many parts.
const PARTS: usize = 4;
/// The dependence that is allowed besides that of chance. One shifted pattern has 0.33 or more.
const MOST_DEPENDENCE: f32 = 0.1;

/// `None` for a sampler that serves the film alone.
pub fn independence(plugin: PluginUnderTest) -> Result<Option<Judgement>, Fault> {
    let is_declined = |block: &Result<Block, Fault>| {
        block.as_ref().is_err_and(|fault| fault.kind == FaultKind::Unsupported)
    };
    let first_served = |counts: &[u32], side| {
        let mut blocks = counts.iter().map(|&spp| Block::new(plugin, spp, side));
        blocks.find(|block| !is_declined(block)).transpose()
    };
    let mut most = None;
    for (counts, side, is_by_pixel) in [([4, 1, 16], 16, false), ([1024, 256, 64], 2, true)] {
        let Some(block) = first_served(&counts, side)? else { continue };
        if block.pairs() == 1 {
            // Most such samplers serve the film alone at any count, and some take long to create.
            break;
        }
        let pairs = (0..block.pairs().min(PAIRS)).map(|pair| block.pair(pair));
        let pairs = pairs.collect::<Result<Vec<_>, _>>()?;
        match compare(&pairs, if is_by_pixel { block.count } else { pairs[0].len() }) {
            Ok(dependence) => most = Some(dependence.max(most.unwrap_or(0.0))),
            Err(text) => {
                let message = format!(
                    "at {} samples a pixel, {text}; give each pair its own scramble and order",
                    block.count
                );
                return Ok(Some(Judgement::fail(Finding::new(Cause::Invalid, message))));
            }
        }
    }
    let measured = |most| format!("the most dependent dimensions have a Cramér's V² of {most:.3}");
    Ok(most.map(measured).map(Judgement::pass))
}

/// The largest dependence between two dimensions of different pairs, as a mean over groups of samples.
fn compare(pairs: &[Vec<[f32; 2]>], group: usize) -> Result<f32, String> {
    // A small pattern that repeats is as dependent as its few points are by chance: 3 / n on average.
    let distinct = |pair: &Vec<[f32; 2]>| {
        pair[..group].iter().map(|point| point.map(f32::to_bits)).collect::<HashSet<_>>().len()
    };
    let distinct: Vec<_> = pairs.iter().map(distinct).collect();
    let parts = |pair: &Vec<[f32; 2]>| {
        [0, 1].map(|axis| pair.iter().map(|point| (point[axis] * PARTS as f32) as u8).collect())
    };
    let parts: Vec<[Vec<u8>; 2]> = pairs.iter().map(parts).collect();
    let mut most = 0.0_f32;
    for (first, second) in (1..pairs.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        if pairs[first] == pairs[second] {
            return Err(format!("pairs {first} and {second} have the same points"));
        }
        let limit = MOST_DEPENDENCE + 12.0 / distinct[first].max(distinct[second]) as f32;
        for [a, b] in [[0, 0], [1, 1], [0, 1], [1, 0]] {
            let groups = parts[first][a].chunks(group).zip(parts[second][b].chunks(group));
            let count = groups.len() as f32;
            let dependence = groups.map(|(a, b)| cramers_v_squared(a, b)).sum::<f32>() / count;
            if dependence > limit {
                let [a, b] = [a, b].map(|axis| ["x", "y"][axis]);
                return Err(format!(
                    "{a} of pair {first} and {b} of pair {second} move together (Cramér's V² is \
                     {dependence:.2})"
                ));
            }
            most = most.max(dependence);
        }
    }
    Ok(most)
}

/// 0 if the one tells nothing of the other, and 1 if it tells all.
fn cramers_v_squared(first: &[u8], second: &[u8]) -> f32 {
    let mut counts = [[0_u32; PARTS]; PARTS];
    first.iter().zip(second).for_each(|(&a, &b)| counts[usize::from(a)][usize::from(b)] += 1);
    let term = |cell: usize| {
        let (row, column) = (counts[cell / PARTS], counts.map(|row| row[cell % PARTS]));
        let [across, down] = [row, column].map(|line| line.iter().sum::<u32>().max(1) as f32);
        (row[cell % PARTS] as f32).powi(2) / (across * down)
    };
    ((0..PARTS * PARTS).map(term).sum::<f32>() - 1.0) / (PARTS - 1) as f32
}

#[test]
fn cramers_v_has_its_known_values() {
    let of = |second: fn(u8) -> u8| {
        let (first, second): (Vec<_>, Vec<_>) = (0..16).map(|i| (i % 4, second(i))).unzip();
        cramers_v_squared(&first, &second)
    };
    assert_eq!(of(|i| i / 4), 0.0);
    assert_eq!(of(|i| 3 - i % 4), 1.0);
    // Each value of the first leaves two of the second.
    assert_eq!(of(|i| (i + i / 8) % 4), 1.0 / 3.0);
}
