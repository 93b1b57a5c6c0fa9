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
    /// As [`PixelSums::set`] takes it.
    colour: DVec4,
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

/// The rays that a tile's pixels took.
enum Rays {
    Each(u32),
    ByPixel(Vec<u32>),
}

pub struct PixelSums {
    means: Vec<[f32; 3]>,
    /// The sum so far of a pixel whose samples go on in the next wave.
    open: DVec4,
    rays: Rays,
    /// Empty unless guides are wanted.
    guides: Vec<GuideSums>,
}

impl PixelSums {
    pub fn new(region: Region, guides: bool) -> Self {
        let count = region.area();
        let guides = vec![GuideSums::default(); if guides { count } else { 0 }];
        Self { means: vec![[0.0; 3]; count], open: DVec4::ZERO, rays: Rays::Each(0), guides }
    }

    /// Finishes a pixel. `sum` is its weighted colour, then its weight.
    #[inline(always)]
    fn set(&mut self, pixel: usize, sum: DVec4) {
        self.means[pixel] = mean(&sum).as_vec3().to_array();
        if let Some(guides) = self.guides.get_mut(pixel) {
            guides.colour = sum;
        }
    }

    /// Each pixel gets `spp` samples, in runs that follow one another.
    pub fn add_runs(&mut self, context: &Context, runs: &PixelRuns, spp: u32) {
        self.rays = Rays::Each(spp);
        let [red, green, blue] = context.colours.slices(context.samples.len);
        match spp {
            1 if self.guides.is_empty() => return self.add_whole::<1>([red, green, blue], runs),
            4 if self.guides.is_empty() => return self.add_whole::<4>([red, green, blue], runs),
            _ => {}
        }
        for (pixel, rows) in runs {
            let (red, green, blue) =
                (sum(&red[rows.clone()]), sum(&green[rows.clone()]), sum(&blue[rows.clone()]));
            self.open += glam::vec4(red, green, blue, rows.len() as f32).as_dvec4();
            if self.open.w == f64::from(spp) {
                let sum = std::mem::take(&mut self.open);
                self.set(*pixel, sum);
            }
            if let Some(guides) = self.guides.get_mut(*pixel) {
                for row in rows.clone() {
                    guides.add(context.colours.row(row), context.guides.row(row), 1.0);
                }
            }
        }
    }

    /// For the usual counts. They are powers of two, so no pixel spans waves and the division is exact.
    fn add_whole<const SPP: usize>(&mut self, colours: [&[f32]; 3], runs: &PixelRuns) {
        let [red, green, blue] = colours.map(|channel| channel.as_chunks::<SPP>().0);
        for ((pixel, _), ((red, green), blue)) in runs.iter().zip(red.iter().zip(green).zip(blue)) {
            self.means[*pixel] = [sum(red), sum(green), sum(blue)].map(|sum| sum / SPP as f32);
        }
    }

    #[inline(always)]
    pub fn add_weighted(&mut self, region: Region, traced: &TracedRegion) {
        let mut sums = vec![DVec4::ZERO; region.area()];
        // A sum in memory would make each weight of a pixel wait for the one before.
        let (mut open, mut sum) = (0, DVec4::ZERO);
        for &(sample, pixel, weight) in &traced.weights {
            if pixel != open {
                sums[std::mem::replace(&mut open, pixel) as usize] += std::mem::take(&mut sum);
            }
            sum += (Vec3::from(traced.colours[sample as usize]).extend(1.0) * weight).as_dvec4();
        }
        sums[open as usize] += sum;
        sums.into_iter().enumerate().for_each(|(pixel, sum)| self.set(pixel, sum));
        if !self.guides.is_empty() {
            for &(sample, pixel, weight) in &traced.weights {
                let (colour, guide) =
                    (traced.colours[sample as usize], traced.guides[sample as usize]);
                self.guides[pixel as usize].add(colour.into(), guide, weight);
            }
        }
        self.rays = Rays::ByPixel(traced.rays.clone());
    }

    /// Writes the means into the frame. A tile may overhang it, for a wide pixel kernel.
    pub fn develop(&self, region: Region, frame: &mut Frame) {
        frame.rays += match &self.rays {
            Rays::Each(rays) => u64::from(*rays) * region.area() as u64,
            Rays::ByPixel(all) => all.iter().map(|&rays| u64::from(rays)).sum(),
        };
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
            let counts = &mut counts[first..][..run.len()];
            match &self.rays {
                Rays::Each(rays) => counts.fill(*rays as f32),
                Rays::ByPixel(all) => {
                    for (count, &rays) in counts.iter_mut().zip(&all[run.clone()]) {
                        *count = rays as f32;
                    }
                }
            }
        }
        if let Some(guides) = &mut frame.guides {
            for (pixel, own) in (first..).zip(run) {
                let sums = &self.guides[own];
                let (mean, total) = (mean(&sums.colour), sums.colour.w);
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
