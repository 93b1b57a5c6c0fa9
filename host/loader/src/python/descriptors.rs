//! Gives a script's classes the descriptors of `aalab.h`, to be read and checked as a library's are.

use aalab_plugin_api::abi::{self, Text};

use super::functions;
use super::script::{ClassDescription, ParameterDescription};

pub(super) fn with_library<T>(
    classes: &[ClassDescription],
    read: impl FnOnce(&abi::Library) -> T,
) -> T {
    let parameters: Vec<Vec<_>> =
        classes.iter().map(|class| class.parameters.iter().map(parameter).collect()).collect();
    let parameters: Vec<_> = parameters.iter().map(|list| pointers(list)).collect();
    let interfaces: Vec<_> = (classes.iter())
        .map(|class| abi::Interface {
            size: abi::size::<abi::Interface>(),
            name: Text::new(&class.interface),
            functions: functions::table(&class.interface),
        })
        .collect();
    let interfaces = pointers(&interfaces);
    let plugins: Vec<_> = (classes.iter().zip(&parameters).zip(&interfaces))
        .map(|((class, parameters), interface)| abi::Plugin {
            size: abi::size::<abi::Plugin>(),
            id: Text::new(&class.id),
            summary: Text::new(&class.summary),
            technique: Text::new(&class.technique),
            source: Text::new(&class.source),
            weakness: Text::new(&class.weakness),
            parameter_count: parameters.len() as u32,
            parameters: parameters.as_ptr(),
            interface_count: 1,
            interfaces: interface,
            properties: Text::new(&class.properties),
        })
        .collect();
    let plugins = pointers(&plugins);
    read(&abi::Library {
        size: abi::size::<abi::Library>(),
        abi_version: abi::ABI_VERSION,
        plugin_count: plugins.len() as u32,
        plugins: plugins.as_ptr(),
    })
}

fn parameter(description: &ParameterDescription) -> abi::Parameter {
    let [default_number, minimum, maximum] = description.numbers;
    abi::Parameter {
        size: abi::size::<abi::Parameter>(),
        kind: description.kind,
        name: Text::new(&description.name),
        summary: Text::new(&description.summary),
        default_number,
        minimum,
        maximum,
        default_text: Text::new(&description.default_text),
        choices: Text::new(&description.choices),
    }
}

fn pointers<T>(items: &[T]) -> Vec<*const T> {
    items.iter().map(std::ptr::from_ref).collect()
}
