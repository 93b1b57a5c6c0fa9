//! The values that each probe may have.

use serde::{Deserialize, Serialize};

/// A range of bytes for each channel of each probe. Channels lie apart, so that comparing vectorises.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ranges {
    #[serde(with = "serde_bytes")]
    low: Vec<u8>,
    #[serde(with = "serde_bytes")]
    high: Vec<u8>,
}

impl Ranges {
    pub fn from_fn(count: usize, range: impl Fn(usize, usize) -> [u8; 2]) -> Self {
        let (mut low, mut high) = (vec![0; 3 * count], vec![0; 3 * count]);
        for probe in 0..count {
            for channel in 0..3 {
                [low[channel * count + probe], high[channel * count + probe]] =
                    range(probe, channel);
            }
        }
        Self { low, high }
    }

    pub fn len(&self) -> usize {
        self.low.len() / 3
    }

    pub fn get(&self, probe: usize, channel: usize) -> [u8; 2] {
        let index = channel * self.len() + probe;
        [self.low[index], self.high[index]]
    }

    pub fn middle(&self, probe: usize, channel: usize) -> f32 {
        let [low, high] = self.get(probe, channel);
        0.5 * (f32::from(low) + f32::from(high))
    }

    /// For each probe that both have, the levels between the two ranges in the worst channel.
    pub fn gaps(&self, other: &Self) -> Vec<u8> {
        let count = self.len().min(other.len());
        let mut gaps = vec![0_u8; count];
        for channel in 0..3 {
            let [own, other] = [self, other].map(|ranges| {
                let start = channel * ranges.len();
                ranges.low[start..start + count].iter().zip(&ranges.high[start..start + count])
            });
            for (gap, ((low, high), (other_low, other_high))) in gaps.iter_mut().zip(own.zip(other))
            {
                *gap = (*gap)
                    .max(low.saturating_sub(*other_high))
                    .max(other_low.saturating_sub(*high));
            }
        }
        gaps
    }
}

pub fn count_misses(gaps: &[u8]) -> usize {
    gaps.iter().map(|gap| u32::from(*gap > 0)).sum::<u32>() as usize
}
