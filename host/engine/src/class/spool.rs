//! Holds a class's pictures until its pages are made, since they may not all fit in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};

/// A file with no name, which therefore cannot outlive aalab.
pub struct Spool(Mutex<File>);

#[derive(Clone, Copy)]
pub struct Spooled {
    start: u64,
    length: usize,
}

impl Spool {
    pub fn new(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder);
        Ok(Self(Mutex::new(file.with_context(|| format!("cannot write to {}", folder.display()))?)))
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Spooled> {
        let mut file = self.0.lock().expect("nothing panics under this lock");
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).context("cannot write a picture to the output folder")?;
        Ok(Spooled { start, length: bytes.len() })
    }

    pub fn get(&self, Spooled { start, length }: Spooled) -> Result<Vec<u8>> {
        let (mut file, mut bytes) =
            (self.0.lock().expect("nothing panics under this lock"), vec![0; length]);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
