//! Builds the C descriptors. They are leaked on purpose: a library is never unloaded.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::abi::{self, Text};
use crate::sdk::Domain;
use crate::{Description, Parameter};

/// A library's descriptor, built on first use.
#[derive(Default)]
pub struct Exported(OnceLock<AtomicPtr<abi::Library>>);

impl Exported {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn get(&self, plugins: impl FnOnce() -> Vec<*const abi::Plugin>) -> *const abi::Library {
        let build = || {
            let plugins = plugins().leak();
            AtomicPtr::new(Box::into_raw(Box::new(abi::Library {
                size: abi::size::<abi::Library>(),
                abi_version: abi::ABI_VERSION,
                plugin_count: plugins.len() as u32,
                plugins: plugins.as_ptr(),
            })))
        };
        self.0.get_or_init(build).load(Ordering::Relaxed)
    }
}

fn leak<T>(value: T) -> *const T {
    Box::into_raw(Box::new(value))
}

pub(super) fn plugin<Functions>(
    description: &Description,
    interface: &'static str,
    functions: Functions,
) -> *const abi::Plugin {
    let parameters = description.parameters.iter().map(parameter).collect::<Vec<_>>().leak();
    let properties: Vec<_> =
        description.properties.iter().map(|property| property.name()).collect();
    let interface = leak(abi::Interface {
        size: abi::size::<abi::Interface>(),
        name: Text::new(interface),
        functions: leak(functions).cast(),
    });
    leak(abi::Plugin {
        size: abi::size::<abi::Plugin>(),
        id: Text::new(description.id),
        summary: Text::new(description.summary),
        technique: Text::new(description.technique),
        source: Text::new(description.source),
        weakness: Text::new(description.weakness),
        parameter_count: parameters.len() as u32,
        parameters: parameters.as_ptr(),
        interface_count: 1,
        interfaces: leak(interface),
        properties: Text::new(properties.join(",").leak()),
    })
}

fn parameter(parameter: &Parameter) -> *const abi::Parameter {
    let (kind, default_number, [minimum, maximum], default_text, choices) = match parameter.domain {
        Domain::Integer { default, range } => {
            (abi::PARAMETER_INTEGER, default.into(), range.map(f64::from), "", "")
        }
        Domain::Number { default, range } => (abi::PARAMETER_NUMBER, default, range, "", ""),
        Domain::Choice(choices) => {
            let default = choices.first().copied().unwrap_or_default();
            (abi::PARAMETER_CHOICE, 0.0, [0.0; 2], default, &*choices.join(",").leak())
        }
        Domain::Kernel(default) => (abi::PARAMETER_KERNEL, 0.0, [0.0; 2], default, ""),
        Domain::File => (abi::PARAMETER_FILE, 0.0, [0.0; 2], "", ""),
    };
    leak(abi::Parameter {
        size: abi::size::<abi::Parameter>(),
        kind,
        name: Text::new(parameter.name),
        summary: Text::new(parameter.summary),
        default_number,
        minimum,
        maximum,
        default_text: Text::new(default_text),
        choices: Text::new(choices),
    })
}
