//! What a job prints, kept within a fixed size.

use std::collections::VecDeque;

const KEPT_AT_EACH_END: usize = 2048;

/// The start and the end of a stream.
#[derive(Default)]
pub struct CappedLog {
    start: Vec<u8>,
    end: VecDeque<u8>,
    pub total_bytes: u64,
}

impl CappedLog {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total_bytes += bytes.len() as u64;
        let (start, rest) = bytes.split_at(bytes.len().min(KEPT_AT_EACH_END - self.start.len()));
        self.start.extend(start);
        self.end.extend(rest);
        self.end.drain(..self.end.len().saturating_sub(KEPT_AT_EACH_END));
    }

    pub fn into_text(mut self) -> String {
        let left_out = self.total_bytes - (self.start.len() + self.end.len()) as u64;
        if left_out > 0 {
            self.start.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        self.start.extend(self.end);
        String::from_utf8_lossy(&self.start).replace("\r\n", "\n")
    }
}

#[test]
fn a_long_log_keeps_both_ends() {
    let mut log = CappedLog::default();
    log.push(b"first");
    (0..100).for_each(|_| log.push(&[b'.'; 1000]));
    log.push(b"last");
    let text = log.into_text();
    assert!(text.starts_with("first") && text.ends_with("last"));
    assert!(text.contains(&format!("[{} bytes left out]", 100_009 - 2 * KEPT_AT_EACH_END)));
}
