//! The terms on which a process starts.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::access::{Access, Right};
use crate::system;
use crate::user::User;

/// What a submission prints goes onto its page, so variables with these words are kept from it.
const SECRET_WORDS: [&str; 7] = ["TOKEN", "SECRET", "PASS", "KEY", "CREDENTIAL", "AUTH", "PROXY"];

impl User {
    pub fn named(name: &str) -> Result<Self, String> {
        system::user(name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confinement {
    /// `None` leaves the process all the rights of its user.
    rights: Option<Vec<(OsString, Right)>>,
    user: Option<User>,
}

impl Confinement {
    pub fn new(access: Option<Access>, user: Option<User>) -> Self {
        let listed = |access: Access| {
            access.rights.into_iter().map(|(path, right)| (path.into(), right)).collect()
        };
        Self { rights: access.map(listed), user }
    }

    /// Makes `command` start on these terms, with `folder` to write in.
    pub fn apply(&self, command: &mut Command, folder: &Path) -> io::Result<()> {
        command.env("TMPDIR", folder);
        if let Some(user) = self.user {
            system::run_as(command, user, folder)?;
        }
        let Some(rights) = &self.rights else { return Ok(()) };
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if SECRET_WORDS.iter().any(|word| upper.contains(word)) {
                command.env_remove(name);
            }
        }
        // No display can be reached.
        command.env("QT_QPA_PLATFORM", "offscreen").env("XDG_CACHE_HOME", folder);
        let rights = rights.iter().map(|(path, right)| (Path::new(path), *right));
        system::confine(command, rights.chain([(folder, Right::Write)]))
    }
}
