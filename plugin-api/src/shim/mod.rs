//! The C functions behind [`export!`](crate::export), generic over the safe traits.
//!
//! The host keeps the header's contract: pointers are valid for the call, arrays hold `count`
//! elements, and a state is one that the matching `create` returned. Every `unsafe` here rests on it.
//! The host may be older than this SDK, so its structs are reached only through [`abi::read`] and
//! [`abi::update`], which stop at their `size`.

mod filter;
mod kernel;
mod library;
mod post;
mod region;
mod sampler;
mod temporal;

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use filter::filter;
pub use kernel::kernel;
pub use library::Exported;
pub use post::post;
pub use region::region_sampler;
pub use sampler::sampler;
pub use temporal::temporal;

use crate::{Arguments, Description, Error, Result, abi};

/// Exports plugins from a `cdylib`, as in `export!(filter: Sharp, kernel: Sinc)`.
///
/// The kinds are `sampler`, `region_sampler`, `filter`, `kernel`, `post` and `temporal`.
#[macro_export]
macro_rules! export {
    ($($kind:ident: $plugin:ty),+ $(,)?) => {
        /// The one symbol that aalab looks up.
        #[unsafe(no_mangle)]
        pub extern "C" fn aalab_entry() -> *const $crate::abi::Library {
            static LIBRARY: $crate::shim::Exported = $crate::shim::Exported::new();
            LIBRARY.get(|| ::std::vec![$($crate::shim::$kind::<$plugin>()),+])
        }
    };
}

/// Runs plugin code so that nothing unwinds into the host, and reports how it went.
unsafe fn guard(message: *mut abi::Message, call: impl FnOnce() -> Result<()>) -> abi::Status {
    let (status, reason) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return abi::OK,
        Ok(Err(Error::Unsupported(reason))) => (abi::UNSUPPORTED, reason),
        Ok(Err(Error::Failed(reason))) => (abi::FAILED, reason),
        Err(payload) => {
            let owned = payload.downcast_ref::<String>().map(String::as_str);
            let text = owned.or(payload.downcast_ref::<&str>().copied());
            (abi::FAILED, format!("panicked: {}", text.unwrap_or("no message")))
        }
    };
    // SAFETY: the host passes a message whose buffer holds `capacity` bytes.
    unsafe { abi::Message::set(message, &reason) };
    status
}

fn into_state<T>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

unsafe extern "C" fn destroy<T>(state: *mut c_void) {
    // SAFETY: the state came from `into_state::<T>`, and the host destroys it once.
    let owned = unsafe { Box::from_raw(state.cast::<T>()) };
    // A destructor has no way to report a panic, and the work is already done.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(owned)));
}

unsafe fn input<'a, T>(data: *const T, count: usize) -> &'a [T] {
    // SAFETY: the host's arrays hold `count` elements; an empty one may be null.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, count) } }
}

unsafe fn output<'a, T>(data: *mut T, count: usize) -> &'a mut [T] {
    // SAFETY: as for `input`, and outputs overlap nothing.
    if count == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(data, count) } }
}

unsafe fn read_arguments(description: &Description, raw: *const abi::Arguments) -> Arguments {
    // SAFETY: the host passes one valid argument for each declared parameter.
    let (values, files) = unsafe {
        let raw = abi::read(raw);
        let pointers = input(raw.values, raw.count as usize);
        let value = |(parameter, &argument): (&crate::Parameter, &*const abi::Argument)| {
            let argument = abi::read(argument);
            let text = String::from_utf8_lossy(argument.text.bytes()).into_owned();
            let named = !argument.data.is_null();
            let file = named.then(|| input(argument.data, argument.length as usize).to_vec());
            ((parameter.name, argument.number, text), file)
        };
        description.parameters.iter().zip(pointers).map(value).collect()
    };
    Arguments { values, files }
}

/// Declines if the host's struct, of this `size`, ends before the field at `offset`.
fn require_field(size: u32, offset: usize, purpose: &str) -> Result<()> {
    if size as usize > offset {
        return Ok(());
    }
    Err(Error::Unsupported(format!("it needs a newer aalab, for {purpose}")))
}
