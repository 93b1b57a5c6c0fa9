//! `sampler/1`, and the creation that both kinds of sampler share.

use aalab_plugin_api::{SamplerSettings, abi};
use aalab_render::methods::{self, Fault, SampleIds, Shading};

use super::call::{Callee, State, blank, common_length, with_arguments};
use super::output::{Bounds, UNWRITTEN};
use crate::Spec;

/// What either kind's `create` returns.
pub(super) struct Instance {
    pub callee: Callee,
    pub state: State,
    pub spp: u32,
    pairs: u32,
    flags: u64,
}

impl Instance {
    pub fn new(
        create: Option<abi::CreateSampler>,
        destroy: Option<abi::Destroy>,
        spec: &Spec,
        SamplerSettings { spp, width, height, seed, frame }: SamplerSettings,
    ) -> Result<Self, Fault> {
        let callee = Callee(spec.id.clone());
        // SAFETY: it is an ABI struct.
        let mut raw: abi::SamplerInstance = unsafe { blank() };
        with_arguments(spec, |arguments| {
            let size = abi::size::<abi::SamplerSettings>();
            let settings =
                abi::SamplerSettings { size, spp, width, height, seed, arguments, frame };
            // SAFETY: all three pointers are valid for the call.
            callee.call("create", create, |create, message| unsafe {
                create(&settings, &mut raw, message)
            })
        })?;
        let state = State { pointer: raw.state, destroy };
        let most = spp.saturating_mul(16).max(1024);
        if !(1..=most).contains(&raw.spp) {
            return Err(callee.invalid(format!(
                "`create` set spp to {} when asked for {spp}; it must be from 1 to {most}",
                raw.spp
            )));
        }
        Ok(Self { callee, state, spp: raw.spp, pairs: raw.pairs.max(1), flags: raw.flags })
    }
}

/// An instance of a `sampler/1` plugin.
pub struct PointSampler {
    functions: abi::SamplerFunctions,
    pub(super) instance: Instance,
}

impl PointSampler {
    pub(crate) fn new(
        functions: abi::SamplerFunctions,
        spec: &Spec,
        settings: SamplerSettings,
    ) -> Result<Self, Fault> {
        let instance = Instance::new(functions.create, functions.destroy, spec, settings)?;
        if instance.flags & !abi::SAMPLER_SHADES_PER_PRIMITIVE != 0 {
            return Err(instance.callee.lacking(&format!("sampler flags {}", instance.flags)));
        }
        Ok(Self { functions, instance })
    }
}

impl methods::PointSampler for PointSampler {
    fn spp(&self) -> u32 {
        self.instance.spp
    }

    fn pairs(&self) -> u32 {
        self.instance.pairs
    }

    fn shading(&self) -> Shading {
        if self.instance.flags == 0 { Shading::PerSample } else { Shading::PerPrimitive }
    }

    fn sample(&self, pair: u32, ids: SampleIds, x: &mut [f32], y: &mut [f32]) -> Result<(), Fault> {
        let Instance { callee, state, .. } = &self.instance;
        let SampleIds { pixel_x, pixel_y, index } = ids;
        let count = common_length([x.len(), y.len(), pixel_x.len(), pixel_y.len(), index.len()]);
        if count == 0 {
            return Ok(());
        }
        x.fill(UNWRITTEN);
        y.fill(UNWRITTEN);
        let batch = abi::SampleBatch {
            size: abi::size::<abi::SampleBatch>(),
            count,
            pair,
            pixel_x: pixel_x.as_ptr(),
            pixel_y: pixel_y.as_ptr(),
            index: index.as_ptr(),
            x: x.as_mut_ptr(),
            y: y.as_mut_ptr(),
        };
        // SAFETY: the state is this plugin's, and each array holds `count` elements.
        callee.call("sample", self.functions.sample, |sample, message| unsafe {
            sample(state.pointer, &batch, message)
        })?;
        Bounds::UNIT.check("x", x).and(Bounds::UNIT.check("y", y)).map_err(|offence| {
            let i = offence.index;
            callee.invalid(format!(
                "`sample` {offence}, for pair {pair} of sample {} in pixel ({}, {})",
                index[i], pixel_x[i], pixel_y[i]
            ))
        })
    }
}
