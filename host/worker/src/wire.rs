//! The frames that pass between a worker and its parent: a tag, a length and that many bytes.

use std::io::{self, Read, Write};
use std::sync::Arc;

/// To the worker: the name of a kind of job. A [`PAYLOAD`] follows.
pub const KIND: u8 = 0xA1;
/// A job, or its output.
pub const PAYLOAD: u8 = 0xA2;
/// From the worker: the job is getting on, so its clock starts again.
pub const PROGRESS: u8 = 0xA3;
/// From the worker: no plugin is running, so the clock stops until the next [`PROGRESS`].
pub const UNTIMED: u8 = 0xA4;
/// From the worker: the id of the copy of it in which the job goes on.
pub const MOVED: u8 = 0xA5;
/// From the worker: it takes no job after this one. From a copy, it holds the output too.
pub const SPENT: u8 = 0xA6;
/// From the worker: why the job cannot be done, through no fault of a plugin.
pub const GAVE_UP: u8 = 0xA7;
/// From the worker: the id of a process that does part of this job.
pub const HELPER: u8 = 0xA8;
/// From the worker: the share of the job that is done, as an `f32`. The clock takes no notice.
pub const SHARE: u8 = 0xA9;
/// Written to the log after each job, so that the parent knows when it has all of it.
pub const END_OF_LOG: u8 = 0x04;

/// An encoded job. The default one, of no kind, asks the worker to end.
#[derive(Clone, Default)]
pub struct Request {
    pub kind: Vec<u8>,
    pub job: Arc<Vec<u8>>,
}

impl Request {
    pub fn send(&self, pipe: &mut impl Write) -> io::Result<()> {
        send(pipe, KIND, &self.kind)?;
        send(pipe, PAYLOAD, &self.job)
    }

    pub fn receive(pipe: &mut impl Read) -> io::Result<Self> {
        Ok(Self { kind: receive(pipe)?.1, job: receive(pipe)?.1.into() })
    }
}

pub fn send(pipe: &mut impl Write, tag: u8, bytes: &[u8]) -> io::Result<()> {
    let mut header = [tag; 9];
    header[1..].copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    pipe.write_all(&header)?;
    pipe.write_all(bytes)
}

pub fn receive(pipe: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; 9];
    pipe.read_exact(&mut header)?;
    let [tag @ KIND..=SHARE, length @ ..] = header else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let length = u64::from_le_bytes(length);
    // A stray write can garble the length, so memory follows the bytes that really come.
    let mut bytes = Vec::with_capacity(length.min(1 << 24) as usize);
    if pipe.take(length).read_to_end(&mut bytes)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok((tag, bytes))
}
