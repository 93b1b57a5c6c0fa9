//! What every call into a plugin shares: its message, its arguments and the state that it owns.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use aalab_plugin_api::abi;
use aalab_render::methods::{Fault, FaultKind};

use crate::{Spec, float_mode};

const MESSAGE_CAPACITY: usize = 512;

/// The id of the plugin that faults are laid to.
#[derive(Clone)]
pub(super) struct Callee(pub String);

impl Callee {
    /// Calls one of the plugin's functions, which the loader has found not to be null.
    #[inline]
    pub fn call<Function>(
        &self,
        name: &str,
        function: Option<Function>,
        invoke: impl FnOnce(Function, *mut abi::Message) -> abi::Status,
    ) -> Result<(), Fault> {
        let function = function.expect("loading checks the required functions");
        let mut buffer = [0_u8; MESSAGE_CAPACITY];
        let mut message = abi::Message {
            size: abi::size::<abi::Message>(),
            capacity: MESSAGE_CAPACITY as u32,
            data: buffer.as_mut_ptr(),
            length: 0,
        };
        match float_mode::preserving(|| invoke(function, &mut message)) {
            abi::OK => Ok(()),
            status => {
                let length = MESSAGE_CAPACITY.min(message.length as usize);
                Err(self.refusal(name, status, &buffer[..length]))
            }
        }
    }

    #[cold]
    fn refusal(&self, call: &str, status: abi::Status, reason: &[u8]) -> Fault {
        let reason = match reason {
            [] => "no reason given".to_owned(),
            _ => String::from_utf8_lossy(reason).replace(char::is_control, " "),
        };
        match status {
            abi::UNSUPPORTED => self.fault(FaultKind::Unsupported, reason),
            abi::FAILED => self.fault(FaultKind::Failed, format!("`{call}` failed: {reason}")),
            _ => self.invalid(format!("`{call}` returned the unknown status {status}")),
        }
    }

    pub fn fault(&self, kind: FaultKind, message: String) -> Fault {
        Fault { plugin: self.0.clone(), kind, message }
    }

    /// The plugin asks for something newer than this host.
    pub fn lacking(&self, what: &str) -> Fault {
        self.fault(FaultKind::Unsupported, format!("aalab has no {what}"))
    }

    pub fn invalid(&self, message: String) -> Fault {
        self.fault(FaultKind::Invalid, message)
    }
}

/// Something that a plugin allocated, with the function that frees it.
pub(super) struct State {
    pub pointer: *mut c_void,
    pub destroy: Option<abi::Destroy>,
}

// SAFETY: the contract makes instances and prepared textures immutable, and ties no state to a thread.
unsafe impl Send for State {}
// SAFETY: as above; a region's state, the one that changes, is reached through `&mut` alone.
unsafe impl Sync for State {}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(destroy) = self.destroy {
            // SAFETY: the pointer came from a successful call, and is handed back once.
            float_mode::preserving(|| unsafe { destroy(self.pointer) });
        }
    }
}

/// A struct for the plugin to fill: its size, then zeros, padding included.
///
/// # Safety
/// `T` is an ABI struct.
pub(super) unsafe fn blank<T>() -> T {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: an ABI struct starts with its size, and zero is valid in each other field.
    unsafe {
        value.as_mut_ptr().cast::<u32>().write(abi::size::<T>());
        value.assume_init()
    }
}

/// Lends a spec's arguments in their C form. A kernel's text carries its own settings.
pub(super) fn with_arguments<T>(spec: &Spec, call: impl FnOnce(*const abi::Arguments) -> T) -> T {
    let texts: Vec<String> = (spec.arguments.iter())
        .map(|argument| argument.kernel.as_ref().map_or(argument.text.clone(), Spec::to_string))
        .collect();
    let mut values: Vec<_> = (spec.arguments.iter().zip(&texts))
        .map(|(argument, text)| abi::Argument {
            size: abi::size::<abi::Argument>(),
            number: argument.number,
            text: abi::Text::new(text),
            data: argument.content.as_ref().map_or(std::ptr::null(), |content| content.as_ptr()),
            length: argument.content.as_ref().map_or(0, |content| content.len() as u64),
        })
        .collect();
    // SAFETY: it is an ABI struct.
    let class = |number| abi::Argument { number: number as f64, ..unsafe { blank() } };
    values.extend(spec.python_class.map(class));
    let pointers: Vec<_> = values.iter().map(std::ptr::from_ref).collect();
    call(&abi::Arguments {
        size: abi::size::<abi::Arguments>(),
        count: pointers.len() as u32,
        values: pointers.as_ptr(),
    })
}

/// The `count` of a batch. Unequal slices would let the plugin run past the end of one.
#[inline]
pub(super) fn common_length<const N: usize>(lengths: [usize; N]) -> u32 {
    assert!(
        lengths.iter().all(|&length| length == lengths[0]),
        "a batch's slices differ in length"
    );
    u32::try_from(lengths[0]).expect("a batch holds fewer than 2^32 elements")
}
