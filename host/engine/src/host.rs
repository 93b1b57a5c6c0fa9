//! This build of aalab and this computer, which results depend on.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use aalab_results::Machine;
use aalab_store::{Cache, Digest};
use aalab_worker::{Pool, platform};
use anyhow::{Context, Result};

static HAS_NO_WORKERS: AtomicBool = AtomicBool::new(false);

/// Call it before plugins first run. Without workers nothing keeps one from another's memory, so
/// what is computed that way gets keys of its own.
pub fn note_pool(pool: &Pool) {
    HAS_NO_WORKERS.fetch_or(pool.in_process, Relaxed);
}

/// The hash of this program and of any cap on its instruction set. It is part of the key of whatever
/// the program computes. Processors are not told apart, so that unlike machines can share a run.
pub fn digest() -> Result<Digest> {
    Ok(Digest::of(&(program_digest()?, aalab_simd::cap(), HAS_NO_WORKERS.load(Relaxed))))
}

fn program_digest() -> Result<Digest> {
    static PROGRAM: OnceLock<Digest> = OnceLock::new();
    if let Some(digest) = PROGRAM.get() {
        return Ok(*digest);
    }
    let path = platform::own_executable()?;
    let read = || std::fs::read(&path).context("cannot read aalab's own executable");
    let stamp = Digest::of(&platform::file_stamp(&path.metadata()?));
    let program = Cache::shared()?.get_or("stamps", stamp, || Ok(Digest::of_bytes(&read()?)))?;
    Ok(*PROGRAM.get_or_init(|| program))
}

/// This computer. Times are ranked only among those taken on one.
pub fn machine() -> Machine {
    let (processor, host) = platform::processor_and_host();
    let (system, simd) = (std::env::consts::OS, aalab_simd::name());
    let description = format!("{processor} ({system} {}, {simd})", std::env::consts::ARCH);
    let id = format!("{:.12}", Digest::of(&(&description, host, platform::runner_identity())));
    Machine { id, description: description.trim().to_owned() }
}
