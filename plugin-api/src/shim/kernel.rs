//! `kernel/1` over [`Kernel`].

use std::ffi::c_void;

use super::{destroy, guard, input, into_state, library, output, read_arguments};
use crate::{Kernel, abi};

pub fn kernel<P: Kernel>() -> *const abi::Plugin {
    let functions = abi::KernelFunctions {
        size: abi::size::<abi::KernelFunctions>(),
        create: Some(create::<P>),
        destroy: Some(destroy::<P>),
        evaluate: Some(evaluate::<P>),
    };
    library::plugin(&P::DESCRIPTION, abi::KERNEL_INTERFACE, functions)
}

unsafe extern "C" fn create<P: Kernel>(
    arguments: *const abi::Arguments,
    instance: *mut abi::KernelInstance,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the host's pointers are valid for this call.
    unsafe {
        guard(message, || {
            let kernel = P::new(&read_arguments(&P::DESCRIPTION, arguments))?;
            abi::update(instance, |instance| {
                instance.radius = kernel.radius();
                instance.state = into_state(kernel);
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn evaluate<P: Kernel>(
    state: *const c_void,
    batch: *const abi::KernelBatch,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and each array of the batch holds `count` elements.
    unsafe {
        guard(message, || {
            let (kernel, batch) = (&*state.cast::<P>(), abi::read(batch));
            let count = batch.count as usize;
            for (weight, &x) in output(batch.weight, count).iter_mut().zip(input(batch.x, count)) {
                *weight = kernel.weight(x);
            }
            Ok(())
        })
    }
}
