//! Writes a new plugin that works, in a checkout or on its own.
//!
//! `cargo xtask new-plugin` and `aalab new-plugin` share these templates. A plugin on its own gets
//! a copy of the header or the SDK, so it builds with no checkout and no network.

mod sdk;

use std::fs;
use std::path::Path;

use aalab_plugin_api::abi::{ID_RULE, is_id};
use anyhow::{Context, Result, bail, ensure};

/// The text of `aalab.h`.
pub const HEADER: &str = include_str!("../../include/aalab.h");

/// The text of `aalab.py`.
pub const PYTHON_MODULE: &str = include_str!("../../python/aalab.py");

/// What stands for the id in a template.
const PLACEHOLDER: &str = "PLUGIN-ID";

/// The plugin to write.
#[derive(Clone, Debug)]
pub struct NewPlugin {
    pub id: String,
    pub kind: Kind,
    pub language: Language,
}

/// Declares an enum whose variants users give by name.
macro_rules! named {
    ($type:ident { $($variant:ident = $name:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type {
            $($variant),*
        }

        impl $type {
            pub const NAMES: &[&str] = &[$($name),*];

            fn named(name: &str) -> Result<Self> {
                match name.to_lowercase().as_str() {
                    $($name => Ok(Self::$variant),)*
                    _ => bail!("`{name}` is not one of {}", Self::NAMES.join(", ")),
                }
            }
        }
    };
}

named!(Kind {
    Sampler = "sampler",
    Filter = "filter",
    Kernel = "kernel",
    Post = "post",
    Temporal = "temporal"
});
named!(Language { Rust = "rust", C = "c", Python = "python" });

/// Whether the plugin's folder is under a checkout's `plugins/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Checkout,
    Alone,
}

/// Checks that a plugin may have this id.
pub fn parse_id(text: &str) -> Result<String, String> {
    match text {
        "api" => Err("`aalab-plugin-api` is the name of the SDK's package".into()),
        _ if is_id(text) => Ok(text.to_owned()),
        _ => Err(format!("an id is {ID_RULE}")),
    }
}

impl NewPlugin {
    /// `id` has passed [`parse_id`].
    pub fn new(id: String, kind: &str, language: &str) -> Result<Self> {
        Ok(Self { id, kind: Kind::named(kind)?, language: Language::named(language)? })
    }

    /// The file to edit, relative to the plugin's folder.
    pub fn source_file(&self) -> String {
        match self.language {
            Language::Rust => "src/lib.rs".into(),
            Language::C => format!("{}.c", self.id),
            // Beside a file with one of these names, Python could not import the real module.
            Language::Python if ["aalab", "numpy", "scipy", "torch"].contains(&&*self.id) => {
                format!("{}_plugin.py", self.id)
            }
            Language::Python => format!("{}.py", self.id),
        }
    }

    /// The flags of `aalab run` that put the plugin beside its bundled rivals.
    pub fn run_flags(&self) -> String {
        match self.kind {
            Kind::Sampler | Kind::Filter => String::new(),
            Kind::Kernel => format!(" --filter trilinear,trilinear:kernel={}", self.id),
            Kind::Post => format!(" --spp 1 --sampler grid --post smaa,{}", self.id),
            Kind::Temporal => format!(" --frames 16 --temporal taa,{}", self.id),
        }
    }

    /// Fills `folder`, which must be absent or empty.
    pub fn write(&self, folder: &Path, setting: Setting) -> Result<()> {
        ensure!(
            (self.language, setting) != (Language::Python, Setting::Checkout),
            "bundled plugins need no Python; `aalab new-plugin` starts one of your own"
        );
        let is_free =
            fs::read_dir(folder).map_or(!folder.exists(), |mut held| held.next().is_none());
        ensure!(is_free, "{} exists already; choose another id", folder.display());
        for (relative, text) in self.files(setting) {
            let path = folder.join(relative);
            (fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::write(&path, text)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    fn files(&self, setting: Setting) -> Vec<(String, String)> {
        let source = match (self.language, self.kind) {
            (Language::Rust, Kind::Sampler) => include_str!("../templates/sampler.rs"),
            (Language::Rust, Kind::Filter) => include_str!("../templates/filter.rs"),
            (Language::Rust, Kind::Kernel) => include_str!("../templates/kernel.rs"),
            (Language::Rust, Kind::Post) => include_str!("../templates/post.rs"),
            (Language::Rust, Kind::Temporal) => include_str!("../templates/temporal.rs"),
            (Language::C, Kind::Sampler) => include_str!("../templates/sampler.c"),
            (Language::C, Kind::Filter) => include_str!("../templates/filter.c"),
            (Language::C, Kind::Kernel) => include_str!("../templates/kernel.c"),
            (Language::C, Kind::Post) => include_str!("../templates/post.c"),
            (Language::C, Kind::Temporal) => include_str!("../templates/temporal.c"),
            (Language::Python, Kind::Sampler) => include_str!("../templates/sampler.py"),
            (Language::Python, Kind::Filter) => include_str!("../templates/filter.py"),
            (Language::Python, Kind::Kernel) => include_str!("../templates/kernel.py"),
            (Language::Python, Kind::Post) => include_str!("../templates/post.py"),
            (Language::Python, Kind::Temporal) => include_str!("../templates/temporal.py"),
        };
        let mut files = match (self.language, setting) {
            (Language::C, Setting::Checkout) => Vec::new(),
            (Language::C, Setting::Alone) => vec![("aalab.h".into(), HEADER)],
            (Language::Python, _) => vec![("aalab.py".into(), PYTHON_MODULE)],
            (Language::Rust, Setting::Checkout) => {
                vec![("Cargo.toml".into(), include_str!("../templates/member.toml"))]
            }
            (Language::Rust, Setting::Alone) => {
                let sdk = sdk::FILES.iter().map(|(path, text)| (format!("sdk/{path}"), *text));
                let manifest = ("Cargo.toml".into(), include_str!("../templates/alone.toml"));
                sdk.chain([manifest, (".gitignore".into(), "/target\n")]).collect()
            }
        };
        files.push((self.source_file(), source));
        files.into_iter().map(|(path, text)| (path, text.replace(PLACEHOLDER, &self.id))).collect()
    }
}
