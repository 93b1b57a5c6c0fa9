//! The SDK's files, as a plugin on its own gets them.

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../", $path)))),*] };
}

/// Each path within `plugin-api/`, with its text.
pub const FILES: &[(&str, &str)] = files![
    "Cargo.toml",
    "src/abi.rs",
    "src/lib.rs",
    "src/sdk/description.rs",
    "src/sdk/filter.rs",
    "src/sdk/image.rs",
    "src/sdk/kernel.rs",
    "src/sdk/mod.rs",
    "src/sdk/post.rs",
    "src/sdk/property.rs",
    "src/sdk/sampler.rs",
    "src/sdk/temporal.rs",
    "src/shim/filter.rs",
    "src/shim/kernel.rs",
    "src/shim/library.rs",
    "src/shim/mod.rs",
    "src/shim/post.rs",
    "src/shim/region.rs",
    "src/shim/sampler.rs",
    "src/shim/temporal.rs",
];

#[test]
fn every_source_file_is_listed() {
    let root = aalab_builder::checkout().join("plugin-api");
    for file in aalab_builder::files_under(&root.join("src")).unwrap() {
        assert!(FILES.iter().any(|(path, _)| root.join(path) == file), "list {}", file.display());
    }
}
