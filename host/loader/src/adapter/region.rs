//! `region-sampler/1`, with the caps that end a scheme which never would.

use aalab_plugin_api::{SamplerSettings, abi};
use aalab_render::methods::{self, Fault, Region, RegionState};

use super::call::{State, common_length};
use super::output::{Bounds, Offence, UNWRITTEN};
use super::sampler::Instance;
use crate::Spec;

/// How far outside its region a position may lie, in pixels.
const MARGIN: f32 = 8.0;
/// Requests that leave the host's buffer part empty. Full ones are bounded by the cap on rays.
const MOST_ROUNDS: u32 = 65_536;
/// A sample may feed every pixel within the margin.
const MOST_WEIGHTS_PER_RAY: u64 = 256;

/// An instance of a `region-sampler/1` plugin.
pub struct RegionSampler {
    functions: abi::RegionSamplerFunctions,
    pub(super) instance: Instance,
}

impl RegionSampler {
    pub(crate) fn new(
        functions: abi::RegionSamplerFunctions,
        spec: &Spec,
        settings: SamplerSettings,
    ) -> Result<Self, Fault> {
        let instance = Instance::new(functions.create, functions.destroy, spec, settings)?;
        Ok(Self { functions, instance })
    }
}

impl methods::RegionSampler for RegionSampler {
    fn spp(&self) -> u32 {
        self.instance.spp
    }

    fn begin(&self, region: Region) -> Result<Box<dyn RegionState + '_>, Fault> {
        let Region { x, y, width, height } = region;
        let raw = abi::Region { size: abi::size::<abi::Region>(), x, y, width, height };
        let mut pointer = std::ptr::null_mut();
        // SAFETY: the state is this plugin's, and the other pointers are valid for the call.
        self.instance.callee.call("begin", self.functions.begin, |begin, message| unsafe {
            begin(self.instance.state.pointer, &raw, &mut pointer, message)
        })?;
        let per_pixel = (64 * u64::from(self.instance.spp)).max(4096);
        let most_rays = per_pixel * (u64::from(width) + 2) * (u64::from(height) + 2);
        Ok(Box::new(Progress {
            sampler: self,
            state: State { pointer, destroy: self.functions.end },
            region,
            most_rays: most_rays.min(u32::MAX.into()),
            rays: 0,
            rounds: 0,
            weights: 0,
            weight_sums: vec![0.0; width as usize * height as usize],
        }))
    }
}

struct Progress<'a> {
    sampler: &'a RegionSampler,
    state: State,
    region: Region,
    most_rays: u64,
    rays: u64,
    rounds: u32,
    weights: u64,
    weight_sums: Vec<f32>,
}

impl Progress<'_> {
    fn invalid(&self, call: &str, what: impl std::fmt::Display) -> Fault {
        let Region { x, y, width, height } = self.region;
        let message = format!("`{call}` {what}, in the {width}x{height} region at ({x}, {y})");
        self.sampler.instance.callee.invalid(message)
    }

    fn within(&self, call: &str, count: u32, capacity: u32) -> Result<usize, Fault> {
        if count > capacity {
            let what = format!("set count to {count}, above the capacity of {capacity}");
            return Err(self.invalid(call, what));
        }
        Ok(count as usize)
    }

    fn check_sums(&self) -> Result<(), Fault> {
        let positive = |sum: &f32| sum.is_normal() && *sum > 0.0;
        let Some(pixel) = self.weight_sums.iter().position(|sum| !positive(sum)) else {
            return Ok(());
        };
        let sum = self.weight_sums[pixel];
        Err(self.invalid("weights", format!("gave pixel {pixel} a sum of {sum}, not above zero")))
    }
}

impl RegionState for Progress<'_> {
    fn request(&mut self, x: &mut [f32], y: &mut [f32]) -> Result<usize, Fault> {
        let RegionSampler { functions, instance } = self.sampler;
        let capacity = common_length([x.len(), y.len()]);
        x.fill(UNWRITTEN);
        y.fill(UNWRITTEN);
        let mut batch = abi::PositionBatch {
            size: abi::size::<abi::PositionBatch>(),
            capacity,
            count: 0,
            x: x.as_mut_ptr(),
            y: y.as_mut_ptr(),
        };
        // SAFETY: the state is this region's, and each array holds `capacity` elements.
        instance.callee.call("request", functions.request, |request, message| unsafe {
            request(self.state.pointer, &mut batch, message)
        })?;
        let count = self.within("request", batch.count, capacity)?;
        let near = |extent: u32| Bounds { low: -MARGIN, high: extent as f32 + MARGIN };
        (near(self.region.width).check("x", &x[..count]))
            .and(near(self.region.height).check("y", &y[..count]))
            .map_err(|offence| self.invalid("request", offence))?;
        self.rays += count as u64;
        self.rounds += u32::from(count > 0 && count < x.len());
        if self.rays > self.most_rays {
            return Err(
                self.invalid("request", format!("passed the cap of {} rays", self.most_rays))
            );
        }
        if self.rounds > MOST_ROUNDS {
            return Err(self.invalid("request", format!("passed the cap of {MOST_ROUNDS} rounds")));
        }
        Ok(count)
    }

    fn deliver(&mut self, rgb: [&[f32]; 3]) -> Result<(), Fault> {
        let RegionSampler { functions, instance } = self.sampler;
        let count = common_length(rgb.map(<[f32]>::len));
        let [red, green, blue] = rgb.map(<[f32]>::as_ptr);
        let size = abi::size::<abi::ColourBatch>();
        let batch = abi::ColourBatch { size, count, red, green, blue };
        // SAFETY: the state is this region's, and each array holds `count` elements.
        instance.callee.call("deliver", functions.deliver, |deliver, message| unsafe {
            deliver(self.state.pointer, &batch, message)
        })
    }

    fn weights(
        &mut self,
        sample: &mut [u32],
        pixel: &mut [u32],
        weight: &mut [f32],
    ) -> Result<usize, Fault> {
        let RegionSampler { functions, instance } = self.sampler;
        let capacity = common_length([sample.len(), pixel.len(), weight.len()]);
        sample.fill(u32::MAX);
        pixel.fill(u32::MAX);
        weight.fill(UNWRITTEN);
        let mut batch = abi::WeightBatch {
            size: abi::size::<abi::WeightBatch>(),
            capacity,
            count: 0,
            sample: sample.as_mut_ptr(),
            pixel: pixel.as_mut_ptr(),
            weight: weight.as_mut_ptr(),
        };
        // SAFETY: the state is this region's, and each array holds `capacity` elements.
        instance.callee.call("weights", functions.weights, |weights, message| unsafe {
            weights(self.state.pointer, &mut batch, message)
        })?;
        let count = self.within("weights", batch.count, capacity)?;
        let pixels = self.weight_sums.len() as u64;
        let finite = Bounds::FINITE.check("weight", &weight[..count]);
        (finite.map_err(|offence: Offence| offence.to_string()))
            .and(check_indices("sample", &sample[..count], self.rays))
            .and(check_indices("pixel", &pixel[..count], pixels))
            .map_err(|what| self.invalid("weights", what))?;
        // A sum in memory would make each weight of a pixel wait for the one before.
        let (mut open, mut sum) = (0, 0.0);
        for (&pixel, &weight) in pixel[..count].iter().zip(weight.iter()) {
            if pixel != open {
                self.weight_sums[open as usize] += sum;
                (open, sum) = (pixel, 0.0);
            }
            sum += weight;
        }
        self.weight_sums[open as usize] += sum;
        self.weights += count as u64;
        let most = MOST_WEIGHTS_PER_RAY * (self.rays + pixels);
        if self.weights > most {
            return Err(self.invalid("weights", format!("passed the cap of {most} weights")));
        }
        if count == 0 {
            self.check_sums()?;
        }
        Ok(count)
    }
}

fn check_indices(array: &str, indices: &[u32], end: u64) -> Result<(), String> {
    // A search that may stop early cannot use vectors.
    if u64::from(indices.iter().fold(0, |most, index| most.max(*index))) < end {
        return Ok(());
    }
    match indices.iter().enumerate().find(|&(_, &value)| u64::from(value) >= end) {
        None => Ok(()),
        Some((index, &u32::MAX)) => Err(format!("left {array}[{index}] unwritten")),
        Some((index, value)) => {
            Err(format!("wrote {value} to {array}[{index}], but there are {end} {array}s"))
        }
    }
}
