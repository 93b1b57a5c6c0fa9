//! Finds the code that a program needs outside the system's folders, such as a Qt in a home folder.
//!
//! An executable names its library folders in plain text, and a script its interpreter and the
//! programs that it calls. The author chooses those names, so only code is ever taken from them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const MOST_BYTES_READ: u64 = 128 << 20;
const MOST_FILES_READ: usize = 64;
const LONGEST_PATH: usize = 512;

#[derive(Default)]
pub(crate) struct Named {
    pub files: BTreeSet<PathBuf>,
    /// Those that hold the files, and that a loader of plugins or modules lists.
    pub folders: BTreeSet<PathBuf>,
    /// The `bin` folders of interpreters, which need their standard libraries.
    pub installations: BTreeSet<PathBuf>,
}

/// Whether it is a program for Linux or macOS, or a script.
pub fn is_executable(path: &Path) -> bool {
    let mut start = [0; 4];
    // A pipe would block.
    path.is_file()
        && !is_shared_library(path)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (matches!(&start, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | [b'#', b'!', ..])
            || path.extension().is_some_and(|extension| extension == "exe"))
}

pub fn is_shared_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [".so", ".dylib", ".dll"].iter().any(|end| name.ends_with(end)) || name.contains(".so.")
}

fn is_module(path: &Path) -> bool {
    is_shared_library(path) || path.extension().is_some_and(|extension| extension == "py")
}

/// `is_wanted` is asked of paths without links.
pub(crate) fn named_by(file: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Named {
    let mut named = Named::default();
    let (mut waiting, mut read) = (Vec::from_iter(file.canonicalize()), BTreeSet::new());
    while let Some(file) = waiting.pop().filter(|_| read.len() < MOST_FILES_READ) {
        if !file.is_file() || !read.insert(file.clone()) {
            continue;
        }
        let mut bytes = Vec::new();
        let _ = File::open(&file).and_then(|it| it.take(MOST_BYTES_READ).read_to_end(&mut bytes));
        let origin = file.parent().unwrap_or(&file);
        let mut folders = BTreeSet::from([origin.to_owned()]);
        let mut paths = paths_in(&bytes, origin);
        if bytes.starts_with(b"#!") {
            // As in `"$(dirname "$0")/build/ray"`.
            let tails = words(&bytes)
                .flat_map(|run| run.split(' '))
                .filter_map(|word| word.split_once('/'));
            paths.extend(tails.map(|(_, tail)| origin.join(tail)));
        }
        for written in paths {
            let Ok(path) = written.canonicalize() else { continue };
            if path.is_dir() {
                folders.insert(path);
            } else if is_executable(&path) || is_module(&path) {
                // A virtual environment's `python` is a link to another installation's.
                let pythons = [&written, &path].into_iter().filter(|path| is_python(path));
                named.installations.extend(pythons.filter_map(|path| Some(path.parent()?.into())));
                if is_wanted(&path) {
                    named.files.insert(path.clone());
                    waiting.push(path);
                }
            }
        }
        for folder in folders {
            named.add_modules(&folder, 0, is_wanted);
            // Qt keeps its image formats in `lib/../plugins/imageformats`.
            named.add_modules(&folder.join("plugins"), 1, is_wanted);
            if folder.ends_with("lib") {
                named.add_modules(&folder.with_file_name("plugins"), 1, is_wanted);
            }
        }
        // A library that it is linked to may have folders of its own.
        let needed = words(&bytes).filter(|word| word.starts_with("lib") && word.contains(".so"));
        for name in needed {
            let paths = named.folders.iter().flat_map(|folder| folder.join(name).canonicalize());
            waiting.extend(paths.filter(|path| named.files.contains(path)));
        }
    }
    named
}

impl Named {
    fn add_modules(&mut self, folder: &Path, depth: u32, is_wanted: &dyn Fn(&Path) -> bool) {
        let Some(folder) = folder.canonicalize().ok().filter(|path| is_wanted(path)) else {
            return;
        };
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if is_module(&path) {
                let is_code = |file: &PathBuf| file.is_file() && is_module(file) && is_wanted(file);
                if let Some(file) = path.canonicalize().ok().filter(is_code) {
                    self.files.insert(file);
                    self.folders.insert(folder.clone());
                }
            } else if depth > 0 && path.is_dir() {
                self.add_modules(&path, depth - 1, is_wanted);
            }
        }
    }
}

fn is_python(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
}

/// The runs of text between quotes, separators and bytes that no path holds.
fn words(bytes: &[u8]) -> impl Iterator<Item = &str> {
    let is_break = |byte: &u8| byte.is_ascii_control() || b"\"'`:;=()<>|&!,".contains(byte);
    let runs = bytes.split(is_break).filter(|run| (2..LONGEST_PATH).contains(&run.len()));
    runs.flat_map(std::str::from_utf8)
}

/// The absolute paths in a text or a binary. `origin` is the folder that `$ORIGIN` stands for.
pub(crate) fn paths_in(bytes: &[u8], origin: &Path) -> BTreeSet<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let starts = [
        ("$ORIGIN/", origin),
        ("${ORIGIN}/", origin),
        ("$HOME/", &home),
        ("${HOME}/", &home),
        ("~/", &home),
        ("/", Path::new("/")),
    ];
    let expand = |word: &str| {
        starts.iter().find_map(|(start, folder)| Some(folder.join(word.strip_prefix(start)?)))
    };
    // A space may be part of a path, or end it.
    let runs = words(bytes).filter(|run| run.contains('/'));
    runs.flat_map(|run| run.split(' ').chain([run])).filter_map(expand).collect()
}
