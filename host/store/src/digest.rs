//! Content hashes, which name whatever is cached.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A BLAKE3 hash. It is shown and stored in hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// The hash of a value, such as a tuple of all that a result depends on. A `HashMap` has no
    /// fixed order, and so does not belong in one.
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&rmp_serde::to_vec_named(value).expect("keys are plain data"))
    }
}

impl fmt::Display for Digest {
    /// A precision, as in `{:.16}`, shortens it.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = blake3::HexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(blake3::Hash::from_hex(text)?.into()))
    }
}
