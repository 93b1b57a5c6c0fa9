//! All that differs between Linux, macOS and Windows.

#[cfg_attr(not(target_os = "linux"), path = "no_fork.rs")]
pub(crate) mod fork;
mod libraries;
mod offspring;
pub use libraries::{is_system_library, library_search_path, loaded_libraries};
mod procfs;
pub use offspring::offspring_bytes;
pub(crate) use procfs::{Schedule, oom_kills, resident_bytes_of, schedule_of};
#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
mod windows;
use std::fs::File;
use std::io::{self, Write};

#[cfg(windows)]
pub use windows::*;

/// A command line that runs this program with these arguments, for the user's shell.
pub fn command_line(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    static PROGRAM: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let Ok(own) = std::env::current_exe() else { return "aalab".into() };
        let name = format!("aalab{}", std::env::consts::EXE_SUFFIX);
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let first =
            std::env::split_paths(&folders).find_map(|path| path.join(&name).canonicalize().ok());
        if first.is_some() && first == own.canonicalize().ok() {
            return "aalab".into();
        }
        let quoted = quote(&own.to_string_lossy());
        // PowerShell takes a quoted first word for a string unless it is told to call it.
        if cfg!(windows) { format!("& {quoted}") } else { quoted }
    });
    arguments.into_iter().fold(PROGRAM.clone(), |line, word| line + " " + &quote(word.as_ref()))
}

/// What tells a hosted CI runner from its clones, which share their name and all that is on their
/// disk. Elsewhere it is empty, since a computer is still the same one after a restart.
pub fn runner_identity() -> Vec<u8> {
    let variable = |name| std::env::var(name).unwrap_or_default();
    if variable("CI").is_empty() && variable("GITHUB_ACTIONS").is_empty() {
        return Vec::new();
    }
    let boot = std::fs::read("/proc/sys/kernel/random/boot_id");
    let run = || [variable("GITHUB_RUN_ID"), variable("GITHUB_RUN_ATTEMPT")].join(" ").into();
    [variable("RUNNER_NAME").into(), boot.unwrap_or_else(|_| run())].concat()
}

/// Takes the pipes to the parent for the worker's own use, and returns them as (jobs, replies).
/// From then on standard input is empty and standard output joins standard error, in the log.
pub fn take_parent_pipes() -> io::Result<(File, File)> {
    let pipes = duplicate_standard_streams()?;
    // SAFETY: the name ends in a zero, and the descriptors replaced are the process's standard
    // ones, which no Rust value owns.
    let failed = unsafe {
        libc::dup2(libc::open(NULL_DEVICE.as_ptr(), libc::O_RDONLY), 0) < 0 || libc::dup2(2, 1) < 0
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(pipes) }
}

/// Sends on what plugins have printed through buffered streams.
pub(crate) fn flush_output() {
    let _ = io::stdout().flush();
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
