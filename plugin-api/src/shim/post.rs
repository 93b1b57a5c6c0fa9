//! `post/1` over [`PostProcess`].

use std::ffi::c_void;

use super::{destroy, guard, input, into_state, library, output, read_arguments};
use crate::{Frame, PostProcess, Stage, abi};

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
                instance.state = into_state(post);
                instance.planes = abi::Text::new(P::PLANES);
                instance.stage = match P::STAGE {
                    Stage::Radiance => abi::STAGE_RADIANCE,
                    Stage::Display => abi::STAGE_DISPLAY,
                };
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn apply<P: PostProcess>(
    state: *const c_void,
    frame: *const abi::PostFrame,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and each plane holds its channels for every pixel.
    unsafe {
        guard(message, || {
            let raw = abi::read(frame);
            let pixels = raw.width as usize * raw.height as usize;
            let channels = |&plane: &*const abi::Plane| {
                let plane = abi::read(plane);
                input(plane.values, plane.channels as usize * pixels).chunks(pixels).collect()
            };
            let planes = input(raw.planes, raw.plane_count as usize).iter().map(channels).collect();
            let frame = Frame { width: raw.width, height: raw.height, spp: raw.spp, planes };
            let rgb = [0, 1, 2].map(|channel| output(raw.output.add(channel * pixels), pixels));
            (*state.cast::<P>()).apply(&frame, rgb)
        })
    }
}
