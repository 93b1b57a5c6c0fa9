//! Turns a library's C descriptors into checked data.
//!
//! Every `unsafe` here trusts that a pointer which is not null points at what the header says. A
//! plugin that breaks that crashes its worker, which is reported as such.

use aalab_plugin_api::abi::{self, ID_RULE, is_id};

use crate::{Domain, Interface, LibraryInfo, LoadError, ParameterInfo, PluginInfo};

/// Far above real use: a larger count or length is an unset field.
const MOST_ITEMS: u32 = 4096;
const LONGEST_TEXT: u64 = 1 << 16;

/// A plugin's table of functions, copied at this host's size, with no required function null.
#[derive(Clone, Copy)]
pub(crate) enum Functions {
    PointSampler(abi::SamplerFunctions),
    RegionSampler(abi::RegionSamplerFunctions),
    Filter(abi::FilterFunctions),
    Kernel(abi::KernelFunctions),
    Post(abi::PostFunctions),
    Temporal(abi::TemporalFunctions),
}

/// Copies as much of a struct as both sides know, and leaves the rest zero.
///
/// `T` is an ABI struct: it starts with its size, and all zeros is a valid value.
pub(crate) unsafe fn sized<T>(pointer: *const T, name: &str) -> Result<T, String> {
    if pointer.is_null() {
        return Err(format!("the pointer to its {name} is null"));
    }
    // SAFETY: the struct holds as many bytes as its first field says.
    unsafe {
        let size = pointer.cast::<u32>().read_unaligned() as usize;
        if size < 8 || !size.is_multiple_of(align_of::<T>()) {
            return Err(format!("the `size` of its {name} is {size}; set it with sizeof"));
        }
        Ok(abi::read(pointer))
    }
}

unsafe fn list<T>(pointers: *const *const T, count: u32, name: &str) -> Result<Vec<T>, String> {
    if count > MOST_ITEMS {
        return Err(format!("it lists {count} {name}s, and the limit is {MOST_ITEMS}"));
    }
    if count > 0 && pointers.is_null() {
        return Err(format!("its list of {name}s is null"));
    }
    // SAFETY: the array holds `count` pointers.
    (0..count as usize).map(|index| unsafe { sized(*pointers.add(index), name) }).collect()
}

/// Control characters become spaces, so that a description cannot drive the user's terminal.
pub(crate) unsafe fn text(text: abi::Text) -> Result<String, String> {
    if text.length > LONGEST_TEXT {
        return Err(format!("a text is {} bytes long; the limit is {LONGEST_TEXT}", text.length));
    }
    // SAFETY: a text that is not null holds `length` bytes.
    Ok(String::from_utf8_lossy(unsafe { text.bytes() }).replace(char::is_control, " "))
}

unsafe fn identifier(raw: abi::Text, role: &str) -> Result<String, String> {
    // SAFETY: see the module's comment.
    let name = unsafe { text(raw)? };
    if is_id(&name) { Ok(name) } else { Err(format!("the {role} {name:?} must be {ID_RULE}")) }
}

pub(crate) unsafe fn library(
    pointer: *const abi::Library,
) -> Result<(LibraryInfo, Vec<Functions>), LoadError> {
    // SAFETY: see the module's comment.
    let raw = unsafe { sized(pointer, "library") }.map_err(LoadError::Malformed)?;
    if raw.abi_version > abi::ABI_VERSION {
        return Err(LoadError::NewerAbi(raw.abi_version));
    }
    // SAFETY: see the module's comment.
    unsafe { plugins(&raw) }.map_err(LoadError::Malformed)
}

unsafe fn plugins(raw: &abi::Library) -> Result<(LibraryInfo, Vec<Functions>), String> {
    if raw.abi_version == 0 {
        return Err("its `abi_version` is 0; set it to AALAB_ABI_VERSION".into());
    }
    if raw.plugin_count == 0 {
        return Err("it lists no plugins".into());
    }
    let mut info = LibraryInfo { plugins: Vec::new(), notices: Vec::new() };
    let mut tables = Vec::new();
    // SAFETY: see the module's comment.
    unsafe {
        for raw in list(raw.plugins, raw.plugin_count, "plugin")? {
            let id = identifier(raw.id, "id")?;
            if info.plugins.iter().any(|earlier| earlier.id == id) {
                return Err(format!("the id `{id}` appears twice"));
            }
            let found = plugin(&raw, &id, &mut info.notices);
            if let Some((plugin, functions)) = found.map_err(|why| format!("`{id}`: {why}"))? {
                info.plugins.push(plugin);
                tables.push(functions);
            }
        }
    }
    Ok((info, tables))
}

unsafe fn plugin(
    raw: &abi::Plugin,
    id: &str,
    notices: &mut Vec<String>,
) -> Result<Option<(PluginInfo, Functions)>, String> {
    if raw.interface_count == 0 {
        return Err("it lists no interface".into());
    }
    // SAFETY: see the module's comment.
    unsafe {
        let mut chosen = None;
        for offered in list(raw.interfaces, raw.interface_count, "interface")? {
            let name = text(offered.name)?;
            match functions(&name, offered.functions)? {
                None => notices.push(format!("`{id}`: skipped the unknown interface `{name}`")),
                Some(_) if chosen.is_some() => {
                    notices.push(format!("`{id}`: skipped `{name}`, as an earlier one is in use"));
                }
                known => chosen = known,
            }
        }
        let Some((interface, functions)) = chosen else { return Ok(None) };
        let mut parameters = Vec::<ParameterInfo>::new();
        for raw in list(raw.parameters, raw.parameter_count, "parameter")? {
            let parameter = parameter(&raw, interface)?;
            if parameters.iter().any(|earlier| earlier.name == parameter.name) {
                return Err(format!("the parameter `{}` appears twice", parameter.name));
            }
            parameters.push(parameter);
        }
        let optional = |raw| text(raw).map(|text| Some(text).filter(|text| !text.is_empty()));
        let claims = raw.technique.length > 0;
        let info = PluginInfo {
            id: id.to_owned(),
            interface,
            summary: text(raw.summary)?,
            technique: claims.then(|| identifier(raw.technique, "technique")).transpose()?,
            properties: property_names(&text(raw.properties)?),
            source: optional(raw.source)?,
            weakness: optional(raw.weakness)?,
            parameters,
        };
        Ok(Some((info, functions)))
    }
}

/// A slip in this list must not stop a plugin from loading, so the testbench judges the names.
fn property_names(list: &str) -> Vec<String> {
    let mut names = Vec::new();
    for name in list.to_lowercase().split([',', ' ']).map(str::to_owned) {
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

unsafe fn functions(
    name: &str,
    table: *const std::ffi::c_void,
) -> Result<Option<(Interface, Functions)>, String> {
    macro_rules! table {
        ($variant:ident: $type:ident needs $($function:ident),+) => {{
            // SAFETY: the interface's name fixes the table's type.
            let table = unsafe { sized(table.cast::<abi::$type>(), "table of functions")? };
            $(if table.$function.is_none() {
                return Err(format!("`{name}` lacks the function `{}`", stringify!($function)));
            })+
            (Interface::$variant, Functions::$variant(table))
        }};
    }
    Ok(Some(match name {
        abi::SAMPLER_INTERFACE => table!(PointSampler: SamplerFunctions needs create, sample),
        abi::REGION_SAMPLER_INTERFACE => table!(
            RegionSampler: RegionSamplerFunctions needs create, begin, request, deliver, weights
        ),
        abi::FILTER_INTERFACE => table!(Filter: FilterFunctions needs create, prepare, lookup),
        abi::KERNEL_INTERFACE => table!(Kernel: KernelFunctions needs create, evaluate),
        abi::POST_INTERFACE => table!(Post: PostFunctions needs create, apply),
        abi::TEMPORAL_INTERFACE => {
            table!(Temporal: TemporalFunctions needs create, jitter, resolve)
        }
        _ => return Ok(None),
    }))
}

unsafe fn parameter(raw: &abi::Parameter, interface: Interface) -> Result<ParameterInfo, String> {
    // SAFETY: see the module's comment.
    let (name, summary, default_text, choices) = unsafe {
        let name = identifier(raw.name, "parameter name")?;
        (name, text(raw.summary)?, text(raw.default_text)?, text(raw.choices)?)
    };
    let (minimum, maximum) = (raw.minimum, raw.maximum);
    let (domain, default) = match raw.kind {
        abi::PARAMETER_INTEGER | abi::PARAMETER_NUMBER if !(maximum - minimum).is_finite() => {
            return Err(format!("the range of `{name}` is not finite"));
        }
        abi::PARAMETER_INTEGER => {
            (Domain::Integer { minimum, maximum }, raw.default_number.to_string())
        }
        abi::PARAMETER_NUMBER => {
            (Domain::Number { minimum, maximum }, raw.default_number.to_string())
        }
        abi::PARAMETER_CHOICE => {
            let choices: Vec<_> = choices.split(',').map(|word| word.trim().to_owned()).collect();
            if let Some(word) = choices.iter().find(|word| !is_id(word)) {
                return Err(format!("the choice {word:?} of `{name}` must be {ID_RULE}"));
            }
            (Domain::Choice(choices), default_text)
        }
        abi::PARAMETER_KERNEL if interface == Interface::Filter => (Domain::Kernel, default_text),
        abi::PARAMETER_KERNEL => {
            return Err(format!("`{name}` names a kernel, which only a filter's parameter may"));
        }
        // Only the user chooses what the host reads.
        abi::PARAMETER_FILE => (Domain::File, String::new()),
        kind => return Err(format!("`{name}` has the unknown kind {kind}")),
    };
    let wrong = || format!("the default of `{name}` is `{default}`, which is not {domain}");
    let (_, default) = domain.read(&default).ok_or_else(wrong)?;
    Ok(ParameterInfo { name, summary, default, domain })
}
