//! The hasher behind every content hash of this crate.

use glam::{DVec3, Vec3};

/// BLAKE3 over little-endian numbers, buffered because it is much faster on long inputs.
pub(crate) struct Digest {
    hasher: blake3::Hasher,
    pending: Vec<u8>,
}

impl Digest {
    pub fn new(kind: &str) -> Self {
        Self { hasher: blake3::Hasher::new(), pending: format!("aalab {kind} 1\n").into_bytes() }
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        if self.pending.len() + bytes.len() > 1 << 16 {
            self.hasher.update(&self.pending).update(bytes);
            self.pending.clear();
        } else {
            self.pending.extend_from_slice(bytes);
        }
    }

    pub fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.bytes(&word.to_le_bytes()));
    }

    pub fn floats(&mut self, values: &[f32]) {
        values.iter().for_each(|value| self.bytes(&(value + 0.0).to_le_bytes()));
    }

    pub fn colours(&mut self, colours: &[Vec3]) {
        colours.iter().for_each(|colour| self.floats(&colour.to_array()));
    }

    pub fn finish(mut self) -> [u8; 32] {
        self.hasher.update(&self.pending).finalize().into()
    }

    pub fn vectors(&mut self, vectors: &[DVec3]) {
        for value in vectors.iter().flat_map(DVec3::to_array) {
            self.bytes(&(value + 0.0).to_le_bytes());
        }
    }

    pub fn list<T>(&mut self, items: &[T], mut add: impl FnMut(&mut Self, &T)) {
        self.words(&[items.len() as u32]);
        items.iter().for_each(|item| add(self, item));
    }
}
