//! Builds a submission with the user's command, in a copy of its folder.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use aalab_grade::{Cause, Finding};
use aalab_sandbox::{Access, Folder, Run, is_executable, is_shared_library};
use aalab_store::{MEGABYTE, has_extension};
use anyhow::Result;
use walkdir::WalkDir;

use super::sandbox::{Attempt, Sandbox};
use super::submissions::visible;

const MEMORY_LIMIT: u64 = 16384 * MEGABYTE;
const DISK_LIMIT: u64 = 4096 * MEGABYTE;
const NEEDED_BYTES: u64 = 8 * MEGABYTE;
const BUILD_FILES: [&str; 6] =
    ["CMakeLists.txt", "Makefile", "makefile", "meson.build", "Cargo.toml", "build.sh"];
/// What a build leaves that its product does not need. A class's would fill the disk.
const INTERMEDIATES: [&str; 5] = ["o", "gch", "pch", "rlib", "rmeta"];

/// How each submission is built.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Build {
    /// For the system's shell.
    pub command: String,
    pub time: Duration,
}

pub struct BuildRun<'a> {
    pub sandbox: &'a Sandbox<'a>,
    pub build: &'a Build,
    pub access: &'a Access,
    pub source: &'a Path,
    /// The product's path in the folder. With none, it is the file of its kind that was made last.
    pub product: Option<&'a Path>,
    pub makes_library: bool,
}

/// The folder with the project's build file. An upload often has it one or two folders down.
pub fn project_in(folder: &Path) -> PathBuf {
    let is_project = |folder: &PathBuf| BUILD_FILES.iter().any(|name| folder.join(name).is_file());
    let only_folder = |folder: &PathBuf| {
        let mut inner = visible(folder);
        inner.retain(|path| path.is_dir() && !path.is_symlink() && !path.ends_with("src"));
        inner.pop().filter(|_| inner.is_empty())
    };
    let chain = std::iter::successors(Some(folder.to_owned()), only_folder);
    chain.take(3).find(is_project).unwrap_or(folder.to_owned())
}

impl BuildRun<'_> {
    /// Leaves out the staff's images, the history, and what an earlier build made: CMake refuses a
    /// cache from another place, and `make` would take an old program for the source's.
    fn copy_into(&self, folder: &Path) -> std::io::Result<()> {
        let withheld: BTreeSet<_> =
            self.sandbox.staff_lookalikes(self.source).into_iter().collect();
        let is_wanted = |entry: &walkdir::DirEntry| {
            let path = entry.path();
            let is_left_over = [".git", "CMakeCache.txt", "CMakeFiles"]
                .iter()
                .any(|it| path.ends_with(it))
                || (path.join("CMakeCache.txt").exists() && !path.join("CMakeLists.txt").exists())
                || has_extension(path, "o")
                || is_compiled_program(path);
            entry.depth() == 0
                || !(is_left_over || withheld.contains(path) || self.sandbox.is_output(path))
        };
        // What cannot be read of a submission is missing from its build, and stops nobody else's.
        for entry in
            WalkDir::new(self.source).min_depth(1).into_iter().filter_entry(is_wanted).flatten()
        {
            let copy = folder.join(entry.path().strip_prefix(self.source).expect("it is under it"));
            if entry.file_type().is_dir() {
                fs::create_dir(copy)?;
            } else if entry.file_type().is_symlink() {
                #[cfg(unix)]
                std::os::unix::fs::symlink(fs::read_link(entry.path())?, copy)?;
            } else if entry.file_type().is_file() && fs::File::open(entry.path()).is_ok() {
                fs::copy(entry.path(), &copy)?;
                // An archive may have lost the permission to run a script.
                #[cfg(unix)]
                fs::set_permissions(
                    &copy,
                    std::os::unix::fs::PermissionsExt::from_mode(if is_executable(&copy) {
                        0o755
                    } else {
                        0o644
                    }),
                )?;
            }
        }
        Ok(())
    }

    fn newest_product(&self, folder: &Path) -> Option<PathBuf> {
        let is_of_its_kind = if self.makes_library { is_shared_library } else { is_executable };
        let entries =
            WalkDir::new(folder).into_iter().filter_entry(|it| it.file_name() != "CMakeFiles");
        let made = entries.flatten().filter_map(|entry| {
            let relative = entry.path().strip_prefix(folder).ok()?;
            let original = self.source.join(relative);
            let was_handed_in = || {
                fs::read(&original).ok() == fs::read(entry.path()).ok()
                    && !is_compiled_program(&original)
            };
            let is_made = entry.file_type().is_file()
                && is_of_its_kind(entry.path())
                && !has_extension(relative, "o")
                && !was_handed_in();
            // Of two made at one moment, the other is a copy among the build's own files.
            let depth = std::cmp::Reverse(entry.depth());
            is_made.then(|| {
                (
                    entry.metadata().ok().and_then(|it| it.modified().ok()),
                    depth,
                    relative.to_owned(),
                )
            })
        });
        made.max().map(|(.., path)| path)
    }
}

fn is_compiled_program(path: &Path) -> bool {
    let mut start = [0; 2];
    is_executable(path)
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start != *b"#!"
}

impl Attempt for BuildRun<'_> {
    /// The folder, and the program or library in it.
    type Product = (Folder, PathBuf);
    const SUBJECT: &'static str = "the build";
    const SURVIVES_A_CRASH: bool = false;

    fn set_up(&self, folder: &Path) -> Result<Run> {
        self.copy_into(folder)?;
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };
        Ok(Run {
            program: shell.into(),
            arguments: vec![flag.into(), self.build.command.clone().into()],
            folder: folder.into(),
            limits: self.sandbox.limits(self.build.time, MEMORY_LIMIT, DISK_LIMIT),
            confinement: self.sandbox.confinement(self.access.clone()),
        })
    }

    fn collect(&self, folder: Folder) -> Result<Self::Product, Finding> {
        let relative =
            self.product.map(Path::to_owned).or_else(|| self.newest_product(folder.path()));
        let Some(product) = relative.and_then(|relative| folder.own_file(&relative)) else {
            let kind = if self.makes_library { "library" } else { "program" };
            let wanted = self.product.map_or(kind.into(), |path| path.display().to_string());
            return Err(Finding::new(Cause::Build, format!("the build made no {wanted}")));
        };
        for entry in WalkDir::new(folder.path()).into_iter().flatten() {
            if INTERMEDIATES.iter().any(|it| has_extension(entry.path(), it))
                && !product.ends_with(entry.file_name())
            {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok((folder, product))
    }

    fn needed_bytes(&self) -> u64 {
        NEEDED_BYTES
    }
}
