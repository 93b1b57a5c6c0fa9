//! What confined code may read. It is a list of what is allowed, since a grader's disk holds more
//! copies of the staff's images, and more secrets, than anyone could list.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::named_code;

const SYSTEM: &[&str] = &[
    "/bin",
    "/etc",
    "/gnu",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix",
    "/opt",
    "/proc",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
    "/dev/random",
    "/dev/urandom",
];
const DEVICES: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];
const SECRETS: [&str; 5] =
    ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private"];
/// Where installers put toolchains in a home folder.
const TOOLS_AT_HOME: [&str; 4] = ["Qt", ".rustup", ".local/lib", ".local/include"];
const SECRETS_AT_HOME: [&str; 2] = [".cargo/credentials", ".cargo/credentials.toml"];
/// Each lists folders of tools or libraries.
const SEARCH_PATHS: &[&str] = &[
    "PATH",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "CPATH",
    "PKG_CONFIG_PATH",
    "CMAKE_PREFIX_PATH",
    "QTDIR",
    "QT_PLUGIN_PATH",
    "PYTHONPATH",
];

/// What may be done at a path and below it. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Right {
    List,
    Read,
    Write,
}

/// Paths with their rights. A path that does not exist is passed over.
#[derive(Clone, Debug)]
pub struct Access {
    hidden: Vec<PathBuf>,
    pub(crate) rights: BTreeMap<PathBuf, Right>,
}

impl Access {
    /// The system and the user's toolchains, but for whatever is under `hidden`.
    pub fn new(hidden: impl IntoIterator<Item = PathBuf>) -> Self {
        let home = env::home_dir().unwrap_or_default();
        let secrets = SECRETS.map(PathBuf::from).into_iter();
        let secrets = secrets.chain(SECRETS_AT_HOME.map(|path| home.join(path)));
        let hidden = hidden.into_iter().chain(secrets).flat_map(fs::canonicalize).collect();
        let mut access = Self { hidden, rights: BTreeMap::new() };
        SYSTEM.iter().for_each(|path| access.read(Path::new(path)));
        DEVICES.iter().for_each(|path| access.write(Path::new(path)));
        TOOLS_AT_HOME.iter().for_each(|path| access.read(&home.join(path)));
        for folders in SEARCH_PATHS.iter().filter_map(env::var_os) {
            let folders = env::split_paths(&folders).filter(|folder| folder.is_absolute());
            folders.for_each(|folder| access.read_tools(&folder));
        }
        access
    }

    /// Allows reading a file or a folder, but for what is hidden.
    pub fn read(&mut self, path: &Path) {
        if let Some(path) = path.canonicalize().ok().filter(|path| !self.is_hidden(path)) {
            self.read_around(path, &[]);
        }
    }

    /// Allows reading a submission's own file or folder, wherever it is, but for `withheld`.
    pub fn read_own(&mut self, path: &Path, withheld: &[PathBuf]) {
        let withheld: Vec<_> = withheld.iter().flat_map(fs::canonicalize).collect();
        path.canonicalize().into_iter().for_each(|path| self.read_around(path, &withheld));
    }

    pub fn write(&mut self, path: &Path) {
        path.canonicalize().into_iter().for_each(|path| self.allow(path, Right::Write));
    }

    /// Allows the programs and libraries that a program or library names, and those that they name.
    pub fn read_code_named_by(&mut self, file: &Path) {
        let is_wanted = |path: &Path| !self.is_hidden(path) && !self.can_read(path);
        let named = named_code::named_by(file, &is_wanted);
        named.folders.into_iter().for_each(|folder| self.allow(folder, Right::List));
        named.files.into_iter().for_each(|file| self.allow(file, Right::Read));
        named.installations.iter().for_each(|folder| self.read_tools(folder));
    }

    /// Allows each absolute path in a command that the user gave.
    pub fn read_paths_in(&mut self, command: &str) {
        for path in named_code::paths_in(command.as_bytes(), Path::new("/")) {
            self.read_tools(&path);
            self.read_code_named_by(&path);
        }
    }

    /// Whether a folder holds more than one submission could, as a home folder does.
    pub fn is_shared(&self, folder: &Path) -> bool {
        let Ok(folder) = folder.canonicalize() else { return true };
        is_general(&folder) || self.hidden.iter().any(|hidden| hidden.starts_with(&folder))
    }

    /// Tools in `PREFIX/bin` need the rest of `PREFIX`.
    fn read_tools(&mut self, path: &Path) {
        let Ok(path) = path.canonicalize() else { return };
        let is_part = |folder: &&Path| {
            ["bin", "lib", "lib64", "shims"].iter().any(|name| folder.ends_with(name))
        };
        let prefix = path.ancestors().take(3).find(is_part).and_then(Path::parent);
        match prefix.filter(|prefix| !self.is_shared(prefix) && !prefix.ends_with(".local")) {
            Some(prefix) => self.read(prefix),
            None if is_general(&path) => {}
            None => self.read(&path),
        }
    }

    /// Landlock can only allow, so a folder that holds something hidden is allowed entry by entry.
    fn read_around(&mut self, path: PathBuf, withheld: &[PathBuf]) {
        let is_below = |other: &PathBuf| other.starts_with(&path) && *other != path;
        if !self.hidden.iter().chain(withheld).any(is_below) {
            return self.allow(path, Right::Read);
        }
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            let entry = entry.path();
            // A link has the rights of its target.
            if !entry.is_symlink() && !self.hidden.contains(&entry) && !withheld.contains(&entry) {
                self.read_around(entry, withheld);
            }
        }
        self.allow(path, Right::List);
    }

    fn allow(&mut self, path: PathBuf, right: Right) {
        let held = self.rights.entry(path).or_insert(right);
        *held = right.max(*held);
    }

    fn is_hidden(&self, path: &Path) -> bool {
        self.hidden.iter().any(|hidden| path.starts_with(hidden))
    }

    fn can_read(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.rights.get(folder) >= Some(&Right::Read))
    }
}

/// Whether a folder is the home or the temporary folder, or holds one.
fn is_general(folder: &Path) -> bool {
    let general = [env::home_dir(), Some(env::temp_dir()), Some("/tmp".into())];
    general.into_iter().flatten().flat_map(fs::canonicalize).any(|path| path.starts_with(folder))
}
