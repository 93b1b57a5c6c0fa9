//! What a program and its descendants use.

use std::time::Duration;

#[derive(Default)]
pub(crate) struct Usage {
    pub cpu: Duration,
    pub memory: u64,
    pub processes: usize,
    pub is_awake: bool,
}
