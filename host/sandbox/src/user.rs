//! An account to run as, in place of root.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct User {
    pub(crate) id: u32,
    pub(crate) group: u32,
}
