//! The flags of every command that runs plugins.

use std::path::PathBuf;
use std::time::Duration;

use aalab_worker::Pool;

use super::parse_seconds;

#[derive(Clone, Debug, clap::Args)]
pub struct PluginFolders {
    /// Add a built plugin library or a .py file, or a folder of them; may be repeated
    #[arg(long = "plugins", value_name = "DIR | FILE")]
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Workers")]
pub struct WorkerFlags {
    /// Threads to use in all [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Seconds that one call to a plugin may take [default: 15, more for large pictures]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Megabytes that one worker may occupy [default: 2048, more for large pictures]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(16..))]
    memory_limit: Option<u32>,
    /// Run plugins inside this process with no limits, for a debugger
    #[arg(long)]
    in_process: bool,
}

impl WorkerFlags {
    pub fn pool(&self) -> Pool {
        let Self { threads, timeout, memory_limit, in_process } = *self;
        Pool { threads, timeout, memory_limit, in_process }
    }

    /// The limits that were given, as words of a command.
    pub fn limit_words(&self) -> Vec<String> {
        let time = self.timeout.map(|time| ["--timeout".into(), time.as_secs_f64().to_string()]);
        let memory = self.memory_limit.map(|limit| ["--memory-limit".into(), limit.to_string()]);
        time.into_iter().chain(memory).flatten().collect()
    }
}
