//! A machine that is short of memory: telling that from a plugin's fault, and making do with fewer
//! workers.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crate::job::{Limits, MEGABYTE};
use crate::platform;

/// What is known of a worker that died.
pub struct Death<'a> {
    pub log: &'a str,
    pub peak_bytes: u64,
    /// Whether the kernel ended it to free memory.
    pub was_sacrificed: bool,
    /// Whether no other job was allowed to run beside it.
    pub was_alone: bool,
}

impl Death<'_> {
    /// Whether it was denied memory that a sound plugin may need. Until it has been tried alone,
    /// that is all that its limit allows.
    pub fn is_from_shortage(&self, limits: Limits) -> bool {
        let need = if self.was_alone { fair_need(limits) } else { limits.memory };
        // This is how Rust's runtime ends, in the host or in a plugin.
        let refused = self
            .log
            .rsplit_once("memory allocation of ")
            .and_then(|(_, rest)| rest.split_once(" bytes failed")?.0.parse::<u64>().ok());
        match refused.or(self.was_sacrificed.then_some(0)) {
            Some(bytes) => self.peak_bytes.saturating_add(bytes) < need,
            None => self.log.contains("bad_alloc") && is_memory_capped(limits),
        }
    }
}

/// Under the default limit, 256 MB and 128 bytes a pixel, which is more than a ripmap of floats
/// takes. A plugin that leaks passes it, and so is at fault even where it never reaches its limit.
fn fair_need(limits: Limits) -> u64 {
    (limits.memory / 2).saturating_sub(768 * MEGABYTE).max(limits.memory / 8)
}

/// Whether a cap on this process, such as `ulimit -v`, is below what a sound plugin may need.
pub fn is_memory_capped(limits: Limits) -> bool {
    platform::memory_cap().is_some_and(|cap| cap < fair_need(limits))
}

struct Turns {
    taken: usize,
    most: usize,
}

fn turns() -> MutexGuard<'static, Turns> {
    static TURNS: Mutex<Turns> = Mutex::new(Turns { taken: 0, most: usize::MAX });
    TURNS.lock().expect("nothing panics under this lock")
}

/// The right to run one job. There is no bound on them until memory has run short.
pub struct Turn {
    pub is_alone: bool,
}

impl Turn {
    /// Waits for a turn, and calls `free_memory` if it has to.
    pub fn take(mut free_memory: impl FnMut()) -> Self {
        loop {
            let mut turns = turns();
            if turns.taken < turns.most {
                turns.taken += 1;
                return Self { is_alone: turns.most == 1 };
            }
            drop(turns);
            free_memory();
            // Nobody is woken, so a turn mostly stays with a worker that has its scene loaded.
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    /// Halves the jobs that may run at once, unless this one had the machine to itself.
    pub fn make_room(&self) -> bool {
        let mut turns = turns();
        let most = (turns.taken / 2).clamp(1, turns.most);
        if most < turns.most && turns.taken > 1 {
            ::log::warn!("this machine is short of memory, so only {most} of the workers go on");
        }
        turns.most = most;
        !self.is_alone
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        turns().taken -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_modest_worker_is_excused() {
        let limits = Limits { memory: 2048 * MEGABYTE, ..Limits::NONE };
        let refusal = "memory allocation of 104857600 bytes failed\n";
        let absurd = "memory allocation of 18446744073709551615 bytes failed\n";
        // Whether it is excused among others, and alone.
        for (log, megabytes, was_sacrificed, expected) in [
            ("", 200, true, [true, true]),
            ("", 700, true, [true, false]),
            ("", 200, false, [false, false]),
            (refusal, 100, false, [true, true]),
            (refusal, 200, false, [true, false]),
            (absurd, 9, false, [false, false]),
        ] {
            let is_excused = |was_alone| {
                let peak_bytes = megabytes * MEGABYTE;
                Death { log, peak_bytes, was_sacrificed, was_alone }.is_from_shortage(limits)
            };
            assert_eq!([false, true].map(is_excused), expected, "{log} at {megabytes} MB");
        }
    }

    #[test]
    fn a_job_is_tried_with_ever_fewer_others_and_at_last_alone() {
        let mut running: Vec<_> = (0..4).map(|_| Turn::take(|| panic!("no bound yet"))).collect();
        for others in [1, 0] {
            assert!(running.pop().unwrap().make_room());
            let again = Turn::take(|| drop(running.pop()));
            assert_eq!(running.len(), others);
            running.push(again);
        }
        assert!(!running[0].make_room());
    }
}
