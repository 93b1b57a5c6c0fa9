//! Where a sampler puts one pixel's samples.

use std::collections::BTreeMap;

use aalab_loader::RegionRun;
use aalab_loader::{Sampler, SamplerSettings};
use aalab_render::methods::Fault;
use aalab_render::methods::{PointSampler, Region, RegionSampler, SampleIds};
use aalab_worker::{Job, Pool};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::catalogue::PluginRef;
use crate::failure;
use crate::failure::JobError;

/// Asks a sampler for one pixel's samples.
#[derive(Serialize, Deserialize)]
pub struct ListPoints {
    pub sampler: PluginRef,
    pub spp: u32,
    pub seed: u64,
    pub pixel: (u32, u32),
    /// Of the image that the pixel is in.
    pub size: (u32, u32),
    pub pair: u32,
    /// Shows a region sampler an edge through the pixel, in place of a flat picture.
    pub edge: bool,
    /// Lists all of a region sampler's samples that count towards the pixel, inside it or not.
    pub weights: bool,
}

impl Job for ListPoints {
    /// x, y and weight. It is empty for a pair that the sampler does not serve.
    type Output = Result<Vec<[f32; 3]>, JobError>;

    fn run(self) -> Self::Output {
        let (spp, seed, (width, height)) = (self.spp, self.seed, self.size);
        let settings = SamplerSettings { spp, width, height, seed, frame: 0 };
        match self.sampler.load()?.sampler(&self.sampler.spec, settings)? {
            Sampler::Point(sampler) if self.pair < sampler.pairs() => Ok(self.of_points(&sampler)?),
            Sampler::Region(sampler) if self.pair == 0 => Ok(self.of_region(&sampler)?),
            _ => Ok(Vec::new()),
        }
    }
}

impl ListPoints {
    /// The x, y and weight of each sample.
    pub fn list(&self, pool: &Pool) -> Result<Vec<[f32; 3]>> {
        let Self { pixel, size: (width, height), pair, .. } = *self;
        let is_inside = pixel.0 < width && pixel.1 < height;
        ensure!(is_inside, "the pixel {pixel:?} lies outside an image of {width}x{height}");
        let subject = self.sampler.subject();
        let points = failure::require(&mut pool.worker(), self, pool.limits(0), &subject)?;
        ensure!(
            pair == 0 || !points.is_empty(),
            "{subject} does not serve pair {pair}; a render fills it with random numbers"
        );
        Ok(points)
    }

    fn of_points(&self, sampler: &dyn PointSampler) -> Result<Vec<[f32; 3]>, Fault> {
        let count = sampler.spp() as usize;
        let ids = SampleIds {
            pixel_x: &vec![self.pixel.0 as i32; count],
            pixel_y: &vec![self.pixel.1 as i32; count],
            index: &(0..sampler.spp()).collect::<Vec<_>>(),
        };
        let (mut x, mut y) = (vec![0.0; count], vec![0.0; count]);
        sampler.sample(self.pair, ids, &mut x, &mut y)?;
        Ok(x.into_iter().zip(y).map(|(x, y)| [x, y, 1.0 / count as f32]).collect())
    }

    fn of_region(&self, sampler: &dyn RegionSampler) -> Result<Vec<[f32; 3]>, Fault> {
        let region = Region { x: self.pixel.0 as i32, y: self.pixel.1 as i32, width: 1, height: 1 };
        let grey = |[x, y]: [f32; 2]| f32::from(self.edge && x > 0.31 + 0.43 * y);
        let run = RegionRun::record(sampler, region, 4096, grey)?;
        if !self.weights {
            let inside = |position: &&[f32; 2]| position.iter().all(|at| (0.0..1.0).contains(at));
            return Ok(run.positions.iter().filter(inside).map(|&[x, y]| [x, y, 0.0]).collect());
        }
        let total: f32 = run.weights.iter().map(|&(_, _, weight)| weight).sum();
        let mut shares = BTreeMap::<usize, f32>::new();
        for &(sample, _, weight) in &run.weights {
            *shares.entry(sample).or_default() += weight / total;
        }
        let point = |(sample, share): (usize, f32)| {
            let [x, y] = run.positions[sample];
            [x, y, share]
        };
        Ok(shares.into_iter().map(point).collect())
    }
}
