//! With the feature `bundle`, packs the plugins, scenes and references into the program, because
//! `cargo install` copies one file and nothing else.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "bundle")]
    let trees = bundle::trees().unwrap_or_else(|error| panic!("{error:#}"));
    #[cfg(not(feature = "bundle"))]
    let trees = "&[]";
    let output = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(output.join("bundle.rs"), trees).expect("OUT_DIR is writable");
}

#[cfg(feature = "bundle")]
mod bundle {
    use std::env;
    use std::fmt::Write;
    use std::path::{Path, PathBuf};

    use aalab_builder::{Options, build_plugins, checkout, files_under, native};
    use anyhow::{Result, anyhow};

    /// A Rust expression for the `&[Tree]` of `aalab_engine::bundle`.
    pub fn trees() -> Result<String> {
        for input in ["plugins", "plugin-api", "scenefiles", "references", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={}", checkout().join(input).display());
        }
        let plugins = tree("plugins", plugins()?)?;
        Ok(format!("&[{plugins}, {}, {}]", folder("scenefiles")?, folder("references")?))
    }

    fn plugins() -> Result<Vec<(String, PathBuf)>> {
        // `cargo xtask dist` has built them already.
        println!("cargo::rerun-if-env-changed=AALAB_BUILT_PLUGINS");
        if let Some(folder) = env::var_os("AALAB_BUILT_PLUGINS") {
            println!("cargo::rerun-if-changed={}", folder.display());
            return files_of(Path::new(&folder));
        }
        // The outer cargo holds the lock on its own target folder.
        let target_folder = PathBuf::from(env::var("OUT_DIR")?).join("target");
        let target = env::var("TARGET")?;
        let target = (target != env::var("HOST")?).then_some(target.as_str());
        let options =
            Options { checkout: checkout(), target_folder: &target_folder, target, locked: true };
        let extension = native::library_extension(target);
        let plugins = build_plugins(&options)?.into_iter().map(|plugin| match plugin.library {
            Ok(path) => Ok((format!("{}.{extension}", plugin.name), path)),
            Err(log) => Err(anyhow!("plugins/{} did not compile\n{log}", plugin.name)),
        });
        plugins.collect()
    }

    fn folder(name: &str) -> Result<String> {
        tree(name, files_of(&checkout().join(name))?)
    }

    /// Each file under `root`, after its path from there.
    fn files_of(root: &Path) -> Result<Vec<(String, PathBuf)>> {
        let named = |path: PathBuf| {
            let relative = path.strip_prefix(root)?.to_string_lossy().replace('\\', "/");
            Ok((relative, path))
        };
        files_under(root)?.into_iter().map(named).collect()
    }

    fn tree(name: &str, files: Vec<(String, PathBuf)>) -> Result<String> {
        let (mut hasher, mut entries) = (blake3::Hasher::new(), String::new());
        for (relative, path) in files {
            let relative = format!("{name}/{relative}");
            let content = blake3::hash(&std::fs::read(&path)?);
            hasher.update(format!("{relative:?}{content}").as_bytes());
            writeln!(entries, "({relative:?}, include_bytes!({path:?})),")?;
        }
        let hash = hasher.finalize();
        Ok(format!("Tree {{ name: {name:?}, hash: \"{hash}\", files: &[{entries}] }}"))
    }
}
