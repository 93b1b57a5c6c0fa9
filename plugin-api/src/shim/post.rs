//! `post/1` over [`PostProcess`].

use std::ffi::c_void;
use std::mem::offset_of;

use super::{destroy, guard, input, into_state, library, output, read_arguments, require_field};
use crate::{Frame, Lens, PostProcess, Stage, StandsIn, abi};

pub fn post<P: PostProcess>() -> *const abi::Plugin {
    let functions = abi::PostFunctions {
        size: abi::size::<abi::PostFunctions>(),
        create: Some(create::<P>),
        destroy: Some(destroy::<P>),
        apply: Some(apply::<P>),
    };
    library::plugin(&P::DESCRIPTION, abi::POST_INTERFACE, functions)
}

unsafe extern "C" fn create<P: PostProcess>(
    arguments: *const abi::Arguments,
    instance: *mut abi::PostInstance,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the host's pointers are valid for this call.
    unsafe {
        guard(message, || {
            let post = P::new(&read_arguments(&P::DESCRIPTION, arguments))?;
            abi::update(instance, |instance| {
                if P::STANDS_IN != StandsIn::NONE {
                    let offset = offset_of!(abi::PostInstance, stands_in);
                    require_field(instance.size, offset, "an effect to be left out")?;
                }
                let StandsIn { depth_of_field, motion_blur } = P::STANDS_IN;
                instance.stands_in = (u32::from(depth_of_field)
                    * abi::STANDS_IN_FOR_DEPTH_OF_FIELD)
                    | (u32::from(motion_blur) * abi::STANDS_IN_FOR_MOTION_BLUR);
                instance.state = into_state(post);
                instance.planes = abi::Text::new(P::PLANES);
                instance.stage = stage_number(P::STAGE);
                Ok(())
            })
        })
    }
}

pub(super) fn stage_number(stage: Stage) -> u32 {
    match stage {
        Stage::Radiance => abi::STAGE_RADIANCE,
        Stage::Display => abi::STAGE_DISPLAY,
    }
}

/// A frame's planes, and its output.
pub(super) unsafe fn read_frame<'a>(
    frame: *const abi::PostFrame,
    stage: Stage,
) -> (Frame<'a>, [&'a mut [f32]; 3]) {
    // SAFETY: the frame is valid for the call, and each plane holds its channels for every pixel.
    unsafe {
        let raw = abi::read(frame);
        let pixels = raw.width as usize * raw.height as usize;
        let channels = |&plane: &*const abi::Plane| {
            let plane = abi::read(plane);
            input(plane.values, plane.channels as usize * pixels).chunks(pixels).collect()
        };
        let frame = Frame {
            width: raw.width,
            height: raw.height,
            spp: raw.spp,
            planes: input(raw.planes, raw.plane_count as usize).iter().map(channels).collect(),
            // An older host does not say, and then radiance is taken to be light.
            is_linear: stage == Stage::Radiance && raw.colour_space != abi::COLOUR_ENCODED,
            lens: Lens {
                focal_pixels: raw.focal_pixels,
                radius: raw.lens_radius,
                focus_distance: raw.focus_distance,
            },
        };
        (frame, [0, 1, 2].map(|channel| output(raw.output.add(channel * pixels), pixels)))
    }
}

unsafe extern "C" fn apply<P: PostProcess>(
    state: *const c_void,
    frame: *const abi::PostFrame,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and the frame is valid for this call.
    unsafe {
        guard(message, || {
            let (frame, rgb) = read_frame(frame, P::STAGE);
            (*state.cast::<P>()).apply(&frame, rgb)
        })
    }
}
