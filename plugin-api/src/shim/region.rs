//! `region-sampler/1` over [`RegionSampler`]: feeds a round of any size through the host's buffers.

use std::ffi::c_void;
use std::vec::IntoIter;

use super::sampler::read_settings;
use super::{destroy, guard, input, into_state, library, output, read_arguments};
use crate::{Region, RegionSampler, Weight, abi};

struct Progress<P: RegionSampler> {
    /// The host ends every region before it destroys the instance.
    sampler: &'static P,
    state: P::State,
    unsent: IntoIter<[f32; 2]>,
    colours: Vec<[f32; 3]>,
    weights: Option<IntoIter<Weight>>,
}

pub fn region_sampler<P: RegionSampler>() -> *const abi::Plugin {
    let functions = abi::RegionSamplerFunctions {
        size: abi::size::<abi::RegionSamplerFunctions>(),
        create: Some(create::<P>),
        destroy: Some(destroy::<P>),
        begin: Some(begin::<P>),
        request: Some(request::<P>),
        deliver: Some(deliver::<P>),
        weights: Some(weights::<P>),
        end: Some(destroy::<Progress<P>>),
    };
    library::plugin(&P::DESCRIPTION, abi::REGION_SAMPLER_INTERFACE, functions)
}

unsafe extern "C" fn create<P: RegionSampler>(
    settings: *const abi::SamplerSettings,
    instance: *mut abi::SamplerInstance,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the host's pointers are valid for this call.
    unsafe {
        guard(message, || {
            let settings = abi::read(settings);
            let arguments = read_arguments(&P::DESCRIPTION, settings.arguments);
            let sampler = P::new(&read_settings(&settings), &arguments)?;
            abi::update(instance, |instance| {
                instance.spp = sampler.spp();
                instance.state = into_state(sampler);
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn begin<P: RegionSampler>(
    state: *const c_void,
    region: *const abi::Region,
    progress: *mut *mut c_void,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create` and outlives the region; the rest is valid for this call.
    unsafe {
        guard(message, || {
            let sampler = &*state.cast::<P>();
            let abi::Region { x, y, width, height, .. } = abi::read(region);
            *progress = into_state(Progress {
                sampler,
                state: sampler.begin(Region { x, y, width, height }),
                unsent: IntoIter::default(),
                colours: Vec::new(),
                weights: None,
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn request<P: RegionSampler>(
    progress: *mut c_void,
    batch: *mut abi::PositionBatch,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: one thread at a time holds the state from `begin`; the arrays hold `capacity` elements.
    unsafe {
        guard(message, || {
            let (progress, room) = (&mut *progress.cast::<Progress<P>>(), abi::read(batch));
            if progress.unsent.len() == 0 {
                let mut positions = Vec::new();
                progress.sampler.plan(&mut progress.state, &progress.colours, &mut positions);
                progress.colours.reserve(positions.len());
                progress.unsent = positions.into_iter();
            }
            let count = progress.unsent.len().min(room.capacity as usize);
            let slots = output(room.x, count).iter_mut().zip(output(room.y, count));
            for ((x, y), position) in slots.zip(&mut progress.unsent) {
                [*x, *y] = position;
            }
            abi::update(batch, |batch| batch.count = count as u32);
            Ok(())
        })
    }
}

unsafe extern "C" fn deliver<P: RegionSampler>(
    progress: *mut c_void,
    batch: *const abi::ColourBatch,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: one thread at a time holds the state from `begin`; the arrays hold `count` elements.
    unsafe {
        guard(message, || {
            let (progress, batch) = (&mut *progress.cast::<Progress<P>>(), abi::read(batch));
            let count = batch.count as usize;
            let [red, green, blue] = [batch.red, batch.green, batch.blue].map(|c| input(c, count));
            progress.colours.extend((0..count).map(|i| [red[i], green[i], blue[i]]));
            Ok(())
        })
    }
}

unsafe extern "C" fn weights<P: RegionSampler>(
    progress: *mut c_void,
    batch: *mut abi::WeightBatch,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: one thread at a time holds the state from `begin`; the arrays hold `capacity` elements.
    unsafe {
        guard(message, || {
            let (progress, room) = (&mut *progress.cast::<Progress<P>>(), abi::read(batch));
            let gather = || progress.sampler.weights(&mut progress.state).into_iter();
            let unsent = progress.weights.get_or_insert_with(gather);
            let count = unsent.len().min(room.capacity as usize);
            let (sample, pixel) = (output(room.sample, count), output(room.pixel, count));
            let weight = output(room.weight, count);
            for (i, triple) in unsent.as_slice()[..count].iter().enumerate() {
                (sample[i], pixel[i], weight[i]) = (triple.sample, triple.pixel, triple.weight);
            }
            unsent.take(count).for_each(drop);
            abi::update(batch, |batch| batch.count = count as u32);
            Ok(())
        })
    }
}
