//! `temporal/1` over [`TemporalMethod`].

use std::ffi::c_void;

use super::post::{read_frame, stage_number};
use super::{destroy, guard, input, into_state, library, output, read_arguments};
use crate::{TemporalFrame, TemporalMethod, abi};

/// The count is asked for once, since the host sizes its buffers by the first answer.
struct Instance<P> {
    method: P,
    history_channels: u32,
}

pub fn temporal<P: TemporalMethod>() -> *const abi::Plugin {
    let functions = abi::TemporalFunctions {
        size: abi::size::<abi::TemporalFunctions>(),
        create: Some(create::<P>),
        destroy: Some(destroy::<Instance<P>>),
        jitter: Some(jitter::<P>),
        resolve: Some(resolve::<P>),
    };
    library::plugin(&P::DESCRIPTION, abi::TEMPORAL_INTERFACE, functions)
}

unsafe extern "C" fn create<P: TemporalMethod>(
    arguments: *const abi::Arguments,
    instance: *mut abi::TemporalInstance,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the host's pointers are valid for this call.
    unsafe {
        guard(message, || {
            let method = P::new(&read_arguments(&P::DESCRIPTION, arguments))?;
            let history_channels = method.history_channels();
            abi::update(instance, |instance| {
                instance.stage = stage_number(P::STAGE);
                instance.planes = abi::Text::new(P::PLANES);
                instance.history_channels = history_channels;
                instance.mip_bias = method.mip_bias();
                instance.state = into_state(Instance { method, history_channels });
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn jitter<P: TemporalMethod>(
    state: *const c_void,
    jitter: *mut abi::Jitter,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and the struct is valid for this call.
    unsafe {
        guard(message, || {
            let method = &(*state.cast::<Instance<P>>()).method;
            abi::update(jitter, |jitter| [jitter.x, jitter.y] = method.jitter(jitter.frame));
            Ok(())
        })
    }
}

unsafe extern "C" fn resolve<P: TemporalMethod>(
    state: *const c_void,
    frame: *const abi::TemporalFrame,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and each history holds its channels for every pixel.
    unsafe {
        guard(message, || {
            let Instance { method, history_channels } = &*state.cast::<Instance<P>>();
            let raw = abi::read(frame);
            let (current, rgb) = read_frame(raw.current, P::STAGE);
            let pixels = rgb[0].len();
            let length = *history_channels as usize * pixels;
            let frame = TemporalFrame {
                number: raw.number,
                jitter: [raw.jitter_x, raw.jitter_y],
                age: raw.age,
                current,
                history: (raw.age > 0).then(|| input(raw.history, length).chunks(pixels).collect()),
            };
            let mut next: Vec<_> = output(raw.next_history, length).chunks_mut(pixels).collect();
            method.resolve(&frame, rgb, &mut next)
        })
    }
}
