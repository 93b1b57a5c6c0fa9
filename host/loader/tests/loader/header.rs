//! `aalab.h` against the Rust types: every size, offset and constant, in C and in C++.

use std::fmt::Write;
use std::mem::offset_of;

use aalab_builder::{checkout, native};
use aalab_plugin_api::abi;

use crate::{compile, scratch};

/// C expressions, each with the value that Rust gives it.
type Facts = Vec<(String, usize)>;

fn c_name(rust_name: &str) -> String {
    let words = rust_name.chars().map(|letter| match letter.is_ascii_uppercase() {
        true => format!("_{}", letter.to_ascii_lowercase()),
        false => letter.into(),
    });
    format!("aalab{}", words.collect::<String>())
}

fn field_size<Struct, Field>(_: fn(&Struct) -> &Field) -> usize {
    size_of::<Field>()
}

macro_rules! layouts {
    ($($name:ident { $($field:ident)* })*) => {{
        let mut facts = Facts::new();
        $(
            // This stops compiling when a field is added and not listed.
            let _ = |abi::$name { $($field: _),* }: abi::$name| ();
            let name = c_name(stringify!($name));
            facts.push((format!("sizeof({name})"), size_of::<abi::$name>()));
            $(
                let field = stringify!($field);
                facts.push((format!("offsetof({name}, {field})"), offset_of!(abi::$name, $field)));
                let size = field_size(|value: &abi::$name| &value.$field);
                facts.push((format!("sizeof((({name} *)0)->{field})"), size));
            )*
        )*
        facts
    }};
}

macro_rules! constants {
    ($($name:ident)*) => { [$((format!("AALAB_{}", stringify!($name)), abi::$name as usize)),*] };
}

fn facts() -> Facts {
    let mut facts = layouts! {
        Text { data length }
        Message { size capacity data length }
        Library { size abi_version plugin_count plugins }
        Plugin { size id summary technique source weakness parameter_count parameters
            interface_count interfaces properties }
        Interface { size name functions }
        Parameter { size kind name summary default_number minimum maximum default_text choices }
        Argument { size number text data length }
        Arguments { size count values }
        SamplerSettings { size spp width height seed arguments frame }
        SamplerInstance { size spp state pairs flags }
        SampleBatch { size count pair pixel_x pixel_y index x y }
        SamplerFunctions { size create destroy sample }
        Region { size x y width height }
        PositionBatch { size capacity count x y }
        ColourBatch { size count red green blue }
        WeightBatch { size capacity count sample pixel weight }
        RegionSamplerFunctions { size create destroy begin request deliver weights end }
        FilterInstance { size flags state }
        Texture { size format width height row_stride texels wrap_u wrap_v host resample read_rows }
        Resampling { size width height edges precision kernel row_stride texels }
        PreparedTexture { size state memory_bytes }
        LookupBatch { size count u v du_dx dv_dx du_dy dv_dy random_x random_y red green blue }
        FilterFunctions { size create destroy prepare release lookup }
        KernelInstance { size radius state }
        KernelBatch { size count x weight }
        KernelFunctions { size create destroy evaluate }
        PostInstance { size stage state planes stands_in }
        Plane { size channels name values }
        PostFrame { size width height spp plane_count planes output colour_space focal_pixels
            lens_radius focus_distance }
        PostFunctions { size create destroy apply }
        TemporalInstance { size stage state planes history_channels mip_bias }
        Jitter { size frame x y }
        TemporalFrame { size number jitter_x jitter_y age current history next_history }
        TemporalFunctions { size create destroy jitter resolve }
    };
    facts.extend(constants! {
        ABI_VERSION OK UNSUPPORTED FAILED PARAMETER_INTEGER PARAMETER_NUMBER PARAMETER_CHOICE
        PARAMETER_KERNEL PAIR_FILM PAIR_LENS PAIR_TIME PAIR_FIRST_BOUNCE PAIRS_PER_BOUNCE ALL_PAIRS
        FORMAT_RGBA_F32 WRAP_REPEAT WRAP_CLAMP WRAP_MIRROR EDGES_WRAP EDGES_DROP PRECISION_FLOAT
        PRECISION_TRUNCATED_BYTES FILTER_IGNORES_FOOTPRINT FILTER_WANTS_RANDOM STAGE_RADIANCE
        STAGE_DISPLAY PARAMETER_FILE SAMPLER_SHADES_PER_PRIMITIVE STANDS_IN_FOR_DEPTH_OF_FIELD
        STANDS_IN_FOR_MOTION_BLUR COLOUR_LINEAR COLOUR_ENCODED FILTER_READS_ROWS
    });
    facts
}

/// Compiles a file in which each wrong fact is an array of negative size.
fn assert_agreement(extension: &str, standards: &[&str]) {
    let mut source = String::from("#include \"aalab.h\"\n#include <stddef.h>\n");
    for (number, (expression, value)) in facts().iter().enumerate() {
        writeln!(source, "typedef char fact_{number}[{expression} == {value}u ? 1 : -1];").unwrap();
    }
    source += "const aalab_library *aalab_entry(void) { return NULL; }\n";
    let is_msvc = native::host_triple().ends_with("msvc");
    for standard in if is_msvc { &["msvc"] } else { standards } {
        let name = format!("header-{standard}-{extension}");
        let path = scratch(&name).join("facts").with_extension(extension);
        std::fs::write(&path, &source).unwrap();
        let standard = format!("-std={standard}");
        let strict = [&standard, "-pedantic", "-Wconversion", "-Wshadow", "-Werror"];
        let flags: &[&str] = if is_msvc { &["-WX"] } else { &strict };
        let library = compile(&name, path, &checkout().join("plugin-api/include"), flags);
        // The entry point is found, so the header exports it with C linkage.
        let error = aalab_loader::Library::load(&library).err().unwrap();
        assert_eq!(
            error.to_string(),
            "describes itself wrongly: the pointer to its library is null"
        );
    }
}

#[test]
fn the_header_agrees_with_rust_as_c() {
    assert_agreement("c", &["c99", "c17"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_header_agrees_with_rust_as_cpp() {
    assert_agreement("cpp", &["c++11", "c++20"]);
}

#[test]
fn nothing_in_the_header_escapes_the_comparison() {
    let header = std::fs::read_to_string(checkout().join("plugin-api/include/aalab.h")).unwrap();
    let facts = facts();
    let is_checked = |expression: &str| facts.iter().any(|(checked, _)| checked == expression);
    let interfaces = [
        abi::SAMPLER_INTERFACE,
        abi::REGION_SAMPLER_INTERFACE,
        abi::FILTER_INTERFACE,
        abi::KERNEL_INTERFACE,
        abi::POST_INTERFACE,
        abi::TEMPORAL_INTERFACE,
    ];
    let mut names = Vec::new();
    for line in header.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["typedef", "struct", name, "{"] => {
                assert!(is_checked(&format!("sizeof({name})")), "{name}")
            }
            ["#define", name, value, ..] if value.ends_with('u') => {
                assert!(is_checked(name), "{name}")
            }
            ["#define", _, value] if value.starts_with('"') => names.push(value.trim_matches('"')),
            _ => {}
        }
    }
    assert_eq!(names, interfaces);
}

/// The lines of a header without its comments.
fn declarations(header: &str) -> Vec<String> {
    let code = header.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, rest)| rest));
    let code: String = code.collect();
    code.lines().map(|line| line.trim().to_owned()).filter(|line| !line.is_empty()).collect()
}

#[test]
fn the_header_only_grows_and_structs_only_at_their_ends() {
    assert_grew_from(include_str!("frozen/aalab.h"));
    assert_grew_from(include_str!("frozen_sequences/aalab.h"));
}

fn assert_grew_from(frozen: &str) {
    let current = std::fs::read_to_string(checkout().join("plugin-api/include/aalab.h")).unwrap();
    let mut rest = declarations(&current).into_iter();
    let mut is_in_struct = false;
    for line in declarations(frozen) {
        is_in_struct &= !line.starts_with('}');
        let found = if is_in_struct { rest.next() } else { rest.find(|other| *other == line) };
        assert_eq!(found.as_ref(), Some(&line), "it has gone, changed or moved");
        is_in_struct |= line.starts_with("typedef struct");
    }
}
