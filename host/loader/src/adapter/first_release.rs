//! Calls a plugin as aalab 0.1.0 does, whose structs end before the fields marked `[added]`.
//!
//! Here the structs are whole, and only their `size` is short. So a stray write lands in a field that
//! can be looked at, and a stray read shows as a result that depends on such a field.

use std::mem::offset_of;

use aalab_plugin_api::abi;
use aalab_render::methods::Fault;
use aalab_render::{Frame, Picture};
use aalab_scene::ColourSpace;

use super::call::{Callee, State, blank, with_arguments};
use super::planes::Request;
use crate::Spec;

const UNTOUCHED: u32 = 0x5a5a_5a5a;

fn overrun(callee: &Callee, access: &str) -> Fault {
    callee.invalid(format!("{access} with no test of AALAB_HAS; aalab 0.1.0 has no such field"))
}

pub fn point_sampler(functions: abi::SamplerFunctions, spec: &Spec) -> Result<(), Fault> {
    let callee = Callee(spec.id.clone());
    let first_point = |frame| {
        // SAFETY: it is an ABI struct.
        let mut raw: abi::SamplerInstance = unsafe { blank() };
        (raw.size, raw.flags) = (offset_of!(abi::SamplerInstance, flags) as u32, UNTOUCHED.into());
        with_arguments(spec, |arguments| {
            let size = offset_of!(abi::SamplerSettings, frame) as u32;
            let (spp, width, height, seed) = (4, 8, 8, 1);
            let settings =
                abi::SamplerSettings { size, spp, width, height, seed, arguments, frame };
            // SAFETY: all three pointers are valid for the call.
            callee.call("create", functions.create, |create, message| unsafe {
                create(&settings, &mut raw, message)
            })
        })?;
        let state = State { pointer: raw.state, destroy: functions.destroy };
        if raw.flags != u64::from(UNTOUCHED) {
            return Err(overrun(&callee, "`create` wrote to `flags`"));
        }
        let (mut x, mut y) = (0.0_f32, 0.0_f32);
        let batch = abi::SampleBatch {
            size: abi::size::<abi::SampleBatch>(),
            count: 1,
            pair: abi::PAIR_FILM,
            pixel_x: &3,
            pixel_y: &5,
            index: &0,
            x: &mut x,
            y: &mut y,
        };
        // SAFETY: the state is this plugin's, and each array holds one element.
        callee.call("sample", functions.sample, |sample, message| unsafe {
            sample(state.pointer, &batch, message)
        })?;
        Ok([x, y].map(f32::to_bits))
    };
    ignores(&callee, "`create` read `frame`", [0, 1, 7], first_point)
}

pub fn post(functions: abi::PostFunctions, spec: &Spec) -> Result<(), Fault> {
    let callee = Callee(spec.id.clone());
    // SAFETY: it is an ABI struct.
    let mut raw: abi::PostInstance = unsafe { blank() };
    (raw.size, raw.stands_in) = (offset_of!(abi::PostInstance, stands_in) as u32, UNTOUCHED);
    with_arguments(spec, |arguments| {
        // SAFETY: all three pointers are valid for the call.
        callee.call("create", functions.create, |create, message| unsafe {
            create(arguments, &mut raw, message)
        })
    })?;
    let state = State { pointer: raw.state, destroy: functions.destroy };
    if raw.stands_in != UNTOUCHED {
        return Err(overrun(&callee, "`create` wrote to `stands_in`"));
    }
    // SAFETY: the instance is live.
    let request = unsafe { Request::read(&callee, raw.stage, raw.planes) }?;
    // That release refuses a motion plane, and so never calls `apply`.
    if request.needs_motion_planes() {
        return Ok(());
    }
    let frame = speckled();
    let picture = |colour_space| {
        request.lend((&callee, "apply"), &frame, None, |whole| {
            let size = offset_of!(abi::PostFrame, colour_space) as u32;
            let short = abi::PostFrame { size, colour_space, ..whole };
            // SAFETY: the state is this plugin's, and each plane holds its channels for every pixel.
            callee.call("apply", functions.apply, |apply, message| unsafe {
                apply(state.pointer, &short, message)
            })
        })
    };
    let spaces = [0, abi::COLOUR_LINEAR, abi::COLOUR_ENCODED];
    ignores(&callee, "`apply` read `colour_space`", spaces, picture)
}

/// Demands one result for every value of a missing field.
fn ignores<T: PartialEq>(
    callee: &Callee,
    access: &str,
    [first, others @ ..]: [u32; 3],
    result: impl Fn(u32) -> Result<T, Fault>,
) -> Result<(), Fault> {
    let expected = result(first)?;
    for value in others {
        // A result that is not repeatable at all is another check's to report.
        if result(value)? != expected && result(first)? == expected {
            return Err(overrun(callee, access));
        }
    }
    Ok(())
}

fn speckled() -> Frame {
    let shade = |pixel: u16| [f32::from(pixel * pixel % 37) / 37.0; 3];
    let pixels: Vec<_> = (0..64).map(shade).collect();
    let [variance, albedo, normal] = [(); 3].map(|()| pixels.clone());
    Frame {
        picture: Picture { width: 8, height: 8, space: ColourSpace::Linear, pixels },
        rays: 64,
        lookups: 0,
        timing: Default::default(),
        guides: Some(aalab_render::Guides { variance, albedo, normal, depth: vec![1.0; 64] }),
        ray_counts: None,
    }
}
