//! `sampler/1` over [`PointSampler`].

use std::ffi::c_void;
use std::mem::offset_of;

use super::{destroy, guard, input, into_state, library, output, read_arguments, require_field};
use crate::{PointSampler, SampleIds, SamplerSettings, Shading, abi};

pub fn sampler<P: PointSampler>() -> *const abi::Plugin {
    let functions = abi::SamplerFunctions {
        size: abi::size::<abi::SamplerFunctions>(),
        create: Some(create::<P>),
        destroy: Some(destroy::<P>),
        sample: Some(sample::<P>),
    };
    library::plugin(&P::DESCRIPTION, abi::SAMPLER_INTERFACE, functions)
}

pub(super) fn read_settings(raw: &abi::SamplerSettings) -> SamplerSettings {
    let abi::SamplerSettings { spp, width, height, seed, frame, .. } = *raw;
    SamplerSettings { spp, width, height, seed, frame }
}

unsafe extern "C" fn create<P: PointSampler>(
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
                if sampler.shading() == Shading::PerPrimitive {
                    let offset = offset_of!(abi::SamplerInstance, flags);
                    require_field(instance.size, offset, "multisampling")?;
                    instance.flags = abi::SAMPLER_SHADES_PER_PRIMITIVE;
                }
                instance.spp = sampler.spp();
                instance.pairs = sampler.pairs();
                instance.state = into_state(sampler);
                Ok(())
            })
        })
    }
}

unsafe extern "C" fn sample<P: PointSampler>(
    state: *const c_void,
    batch: *const abi::SampleBatch,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and each array of the batch holds `count` elements.
    unsafe {
        guard(message, || {
            let batch = abi::read(batch);
            let count = batch.count as usize;
            let ids = SampleIds {
                pixel_x: input(batch.pixel_x, count),
                pixel_y: input(batch.pixel_y, count),
                index: input(batch.index, count),
            };
            let (x, y) = (output(batch.x, count), output(batch.y, count));
            (*state.cast::<P>()).sample(batch.pair, &ids, x, y);
            Ok(())
        })
    }
}
