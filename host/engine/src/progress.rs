//! How far long work has come.

/// Is told of each stage of long work, one stage at a time.
pub trait Progress: Sync {
    /// `what` is counted, in the plural.
    fn begin(&self, what: &'static str, total: usize);
    fn advance(&self, count: usize);
}
