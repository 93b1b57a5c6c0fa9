//! Runs submitted code confined, within limits, and leaves nothing behind.
//!
//! [`Access`] lists what the code may read, and a [`Confinement`] has the kernel enforce that. Each
//! [`Run`] has a supervisor: this same program under a hidden subcommand, which measures all that
//! the code starts and ends it, even when aalab itself is killed.

mod access;
mod confinement;
mod folder;
#[cfg(unix)]
mod interruption;
#[cfg(target_os = "linux")]
mod linux;
mod named_code;
#[cfg(not(target_os = "linux"))]
mod other_systems;
mod scratch;
mod supervisor;
mod usage;
mod user;

pub use access::Access;
pub use confinement::Confinement;
pub use folder::Folder;
#[cfg(target_os = "linux")]
use linux as system;
pub use named_code::{is_executable, is_shared_library};
#[cfg(not(target_os = "linux"))]
use other_systems as system;
pub use scratch::Scratch;
pub use supervisor::{Ending, Limits, Report, Run, supervise};
pub use system::check_support;
pub use user::User;
