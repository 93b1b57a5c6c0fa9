//! What only Linux tells about a process. Elsewhere these files are missing.

use std::time::Duration;

/// How long the threads of some processes have run, and how long they have waited for a core.
#[derive(Clone, Copy, Default)]
pub struct Schedule {
    pub running: Duration,
    pub queued: Duration,
}

pub fn schedule_of(processes: impl Iterator<Item = u32>) -> Schedule {
    let mut schedule = Schedule::default();
    let folders = processes.flat_map(|process| std::fs::read_dir(format!("/proc/{process}/task")));
    for thread in folders.flatten().flatten() {
        let text = std::fs::read_to_string(thread.path().join("schedstat")).unwrap_or_default();
        let mut times = text.split(' ').flat_map(str::parse).map(Duration::from_nanos);
        schedule.running += times.next().unwrap_or_default();
        schedule.queued += times.next().unwrap_or_default();
    }
    schedule
}

fn number_after(file: &str, label: &str) -> Option<u64> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// The bytes of memory that a process occupies.
pub fn resident_bytes_of(process: u32) -> Option<u64> {
    Some(1024 * number_after(&format!("/proc/{process}/status"), "VmRSS:")?)
}

/// How many processes the kernel has ended to free memory, for the machine or for a container.
pub fn oom_kills() -> u64 {
    number_after("/proc/vmstat", "oom_kill ").unwrap_or_default()
}
