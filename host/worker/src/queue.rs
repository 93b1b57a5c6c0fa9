//! Shares a list of items among workers.

use std::collections::VecDeque;
use std::sync::Mutex;

/// Each worker goes through a stretch of its own, then takes over half of the longest that is left.
pub struct Queue<Item> {
    stretches: Mutex<Vec<VecDeque<(usize, Item)>>>,
}

impl<Item> Queue<Item> {
    pub fn new(items: Vec<Item>, workers: usize) -> Self {
        let mut stretches: Vec<_> = (0..workers).map(|_| VecDeque::new()).collect();
        let count = items.len();
        for (index, item) in items.into_iter().enumerate() {
            stretches[index * workers / count].push_back((index, item));
        }
        Self { stretches: Mutex::new(stretches) }
    }

    /// The worker's next item, with its place in the list.
    pub fn take(&self, worker: usize) -> Option<(usize, Item)> {
        let mut stretches = self.stretches.lock().expect("taking an item cannot panic");
        if stretches[worker].is_empty() {
            let longest = stretches.iter_mut().max_by_key(|stretch| stretch.len())?;
            stretches[worker] = longest.split_off(longest.len() / 2);
        }
        stretches[worker].pop_front()
    }
}

#[test]
fn a_fast_worker_takes_over_whole_stretches() {
    let queue = Queue::new((0..8).collect(), 2);
    assert_eq!(queue.take(1), Some((4, 4)));
    let rest: Vec<_> = std::iter::from_fn(|| queue.take(0)).map(|(_, item)| item).collect();
    assert_eq!(rest, [0, 1, 2, 3, 6, 7, 5]);
}
