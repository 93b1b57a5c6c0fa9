//! Running sums for the pixels of one tile.

use std::ops::Range;

use glam::{DVec3, DVec4, Vec3};

use super::PixelRuns;
use super::regions::TracedRegion;
use crate::Frame;
use crate::methods::Region;
use crate::trace::{Context, GuideRecord};

#[derive(Clone, Copy, Default)]
struct GuideSums {
    squared_colour: DVec3,
    squared_weight: f64,
    guide: GuideRecord,
}

impl GuideSums {
    fn add(&mut self, colour: Vec3, guide: GuideRecord, weight: f32) {
        let colour = colour.as_dvec3();
        self.squared_colour += colour * colour * f64::from(weight);
        self.squared_weight += f64::from(weight * weight);
        self.guide.albedo += weight * guide.albedo;
        self.guide.normal += weight * guide.normal;
        self.guide.depth += weight * guide.depth;
    }
}

pub struct PixelSums {
    /// The weighted colour, then the weight.
    colours: Vec<DVec4>,
    /// Empty until [`Self::finish`].
    means: Vec<[f32; 3]>,
    rays: Vec<u32>,
    /// Empty unless guides are wanted.
    guides: Vec<GuideSums>,
}

impl PixelSums {
    pub fn new(region: Region, guides: bool) -> Self {
        let count = region.area();
        let guides = vec![GuideSums::default(); if guides { count } else { 0 }];
        Self { colours: vec![DVec4::ZERO; count], means: Vec::new(), rays: vec![0; count], guides }
    }

    pub fn add_runs(&mut self, context: &Context, runs: &PixelRuns) {
        let [red, green, blue] = context.colours.slices(context.samples.len);
        if self.guides.is_empty() && runs.len() == context.samples.len {
            // Each pixel has one sample here, so there is nothing to sum.
            for ((pixel, _), ((red, green), blue)) in
                runs.iter().zip(red.iter().zip(green).zip(blue))
            {
                self.colours[*pixel] += glam::vec4(*red, *green, *blue, 1.0).as_dvec4();
                self.rays[*pixel] += 1;
            }
            return;
        }
        for (pixel, rows) in runs {
            let (red, green, blue) =
                (sum(&red[rows.clone()]), sum(&green[rows.clone()]), sum(&blue[rows.clone()]));
            self.colours[*pixel] += glam::vec4(red, green, blue, rows.len() as f32).as_dvec4();
            self.rays[*pixel] += rows.len() as u32;
            if let Some(guides) = self.guides.get_mut(*pixel) {
                for row in rows.clone() {
                    guides.add(context.colours.row(row), context.guides.row(row), 1.0);
                }
            }
        }
    }

    pub fn add_weighted(&mut self, region: Region, traced: &TracedRegion) {
        // A sum in memory would make each weight of a pixel wait for the one before.
        for run in traced.weights.chunk_by(|a, b| a.1 == b.1) {
            let weighted = |&(sample, _, weight): &(u32, u32, f32)| {
                (Vec3::from(traced.colours[sample as usize]).extend(1.0) * weight).as_dvec4()
            };
            self.colours[run[0].1 as usize] += run.iter().map(weighted).sum::<DVec4>();
        }
        if !self.guides.is_empty() {
            for &(sample, pixel, weight) in &traced.weights {
                let (colour, guide) =
                    (traced.colours[sample as usize], traced.guides[sample as usize]);
                self.guides[pixel as usize].add(colour.into(), guide, weight);
            }
        }
        // A ray on or past the region's edge counts for the nearest pixel inside.
        for &[x, y] in &traced.positions {
            let (column, row) =
                ((x as u32).min(region.width - 1), (y as u32).min(region.height - 1));
            self.rays[(row * region.width + column) as usize] += 1;
        }
    }

    /// Takes the means while the sums are in this thread's cache. One thread develops all tiles.
    pub fn finish(&mut self) {
        self.means = self.colours.iter().map(|sum| mean(sum).as_vec3().to_array()).collect();
        if self.guides.is_empty() {
            self.colours = Vec::new();
        }
    }

    /// Writes the means into the frame. A tile may overhang it, for a wide pixel kernel.
    pub fn develop(&self, region: Region, frame: &mut Frame) {
        frame.rays += self.rays.iter().map(|&rays| u64::from(rays)).sum::<u64>();
        let image = Region { x: 0, y: 0, width: frame.picture.width, height: frame.picture.height };
        let left = region.x.max(0);
        let count = ((region.x + region.width as i32).min(image.width as i32) - left).max(0);
        for y in region.y..region.y + region.height as i32 {
            if let (Some(own), Some(pixel)) = (region.index_of(left, y), image.index_of(left, y)) {
                self.develop_run(own..own + count as usize, pixel, frame);
            }
        }
    }

    /// Writes some neighbours in a row to the frame's pixels from `first` on.
    fn develop_run(&self, run: Range<usize>, first: usize, frame: &mut Frame) {
        frame.picture.pixels[first..][..run.len()].copy_from_slice(&self.means[run.clone()]);
        if let Some(counts) = &mut frame.ray_counts {
            for (count, &rays) in counts[first..].iter_mut().zip(&self.rays[run.clone()]) {
                *count = rays as f32;
            }
        }
        if let Some(guides) = &mut frame.guides {
            for (pixel, own) in (first..).zip(run) {
                let (sums, total) = (&self.guides[own], self.colours[own].w);
                let mean = mean(&self.colours[own]);
                let spread = (sums.squared_colour / total - mean * mean).max(DVec3::ZERO);
                // Kish's effective number of samples, which is their count if the weights are equal.
                let freedom = total * total / sums.squared_weight - 1.0;
                let variance = if freedom > 1e-3 { spread / freedom } else { DVec3::ZERO };
                let GuideRecord { albedo, normal, depth } = sums.guide;
                guides.variance[pixel] = variance.as_vec3().to_array();
                guides.albedo[pixel] = (albedo / total as f32).to_array();
                guides.normal[pixel] = (normal / total as f32).to_array();
                guides.depth[pixel] = depth / total as f32;
            }
        }
    }
}

#[inline(always)]
fn mean(sum: &DVec4) -> DVec3 {
    sum.truncate() * sum.w.recip()
}

/// Sums in four lanes, which is faster and rounds less than one running total.
#[inline(always)]
fn sum(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<4>();
    let lanes: glam::Vec4 = blocks.iter().map(|&block| glam::Vec4::from(block)).sum();
    rest.iter().fold(lanes.element_sum(), |sum, value| sum + value)
}
