//! macOS and Windows, where nothing is confined or measured, so that time is the clock's.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::User;
use crate::access::Right;
use crate::usage::Usage;

const LINUX_ONLY: &str = "that needs Linux";

/// The error says why this system cannot confine a process.
pub fn check_support() -> Result<(), String> {
    Err(LINUX_ONLY.to_owned())
}

pub(crate) fn confine<'a>(
    _: &mut Command,
    _: impl Iterator<Item = (&'a Path, Right)>,
) -> io::Result<()> {
    Err(io::Error::other(LINUX_ONLY))
}

pub(crate) fn user(_: &str) -> Result<User, String> {
    Err(LINUX_ONLY.to_owned())
}

pub(crate) fn run_as(_: &mut Command, _: User, _: &Path) -> io::Result<()> {
    Err(io::Error::other(LINUX_ONLY))
}

pub(crate) fn become_supervisor(_: u64) {}

pub(crate) fn usage() -> Usage {
    Usage::default()
}

pub(crate) fn end_descendants() {}
