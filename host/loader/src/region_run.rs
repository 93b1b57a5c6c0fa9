//! Runs a region sampler on a picture that is given as a function, with no renderer.

use aalab_render::methods::{Fault, Region, RegionSampler};

/// All that a region sampler did in one region.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegionRun {
    /// In pixels from the region's corner, in the order asked for.
    pub positions: Vec<[f32; 2]>,
    /// The grey that each position was told.
    pub greys: Vec<f32>,
    /// Sample, pixel and weight.
    pub weights: Vec<(usize, usize, f32)>,
}

impl RegionRun {
    /// `grey` takes positions from the region's corner. Each batch has room for `capacity` items.
    pub fn record(
        sampler: &dyn RegionSampler,
        region: Region,
        capacity: usize,
        grey: impl Fn([f32; 2]) -> f32,
    ) -> Result<Self, Fault> {
        let (mut run, mut state) = (Self::default(), sampler.begin(region)?);
        let (mut x, mut y) = (vec![0.0; capacity], vec![0.0; capacity]);
        while let count @ 1.. = state.request(&mut x, &mut y)? {
            let start = run.positions.len();
            run.positions.extend((0..count).map(|i| [x[i], y[i]]));
            run.greys.extend(run.positions[start..].iter().map(|&position| grey(position)));
            state.deliver([&run.greys[start..]; 3])?;
        }
        let (mut sample, mut pixel, mut weight) = (vec![0; capacity], vec![0; capacity], x);
        while let count @ 1.. = state.weights(&mut sample, &mut pixel, &mut weight)? {
            let triple = |i: usize| (sample[i] as usize, pixel[i] as usize, weight[i]);
            run.weights.extend((0..count).map(triple));
        }
        Ok(run)
    }

    /// The grey of each pixel of the region, row by row.
    pub fn pixels(&self, region: Region) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); region.width as usize * region.height as usize];
        for &(sample, pixel, weight) in &self.weights {
            sums[pixel].0 += f64::from(weight) * f64::from(self.greys[sample]);
            sums[pixel].1 += f64::from(weight);
        }
        sums.into_iter().map(|(sum, weight)| sum / weight).collect()
    }
}
