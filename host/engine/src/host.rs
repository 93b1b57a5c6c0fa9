//! This build of aalab and this computer, which results depend on.

use std::sync::OnceLock;

use aalab_results::Machine;
use aalab_store::{Cache, Digest};
use aalab_worker::platform;
use anyhow::{Context, Result};

/// The hash of this program and of any cap on its instruction set. It is part of the key of whatever
/// the program computes. Processors are not told apart, so that unlike machines can share a run.
pub fn digest() -> Result<Digest> {
    static HOST: OnceLock<Digest> = OnceLock::new();
    if let Some(digest) = HOST.get() {
        return Ok(*digest);
    }
    let path = platform::own_executable()?;
    let read = || std::fs::read(&path).context("cannot read aalab's own executable");
    let stamp = Digest::of(&platform::file_stamp(&path.metadata()?));
    let program = Cache::shared()?.get_or("stamps", stamp, || Ok(Digest::of_bytes(&read()?)))?;
    Ok(*HOST.get_or_init(|| Digest::of(&(program, aalab_simd::cap()))))
}

/// This computer. Times are ranked only among those taken on one.
pub fn machine() -> Machine {
    let (processor, host) = platform::processor_and_host();
    let (system, simd) = (std::env::consts::OS, aalab_simd::name());
    let description = format!("{processor} ({system} {}, {simd})", std::env::consts::ARCH);
    let id = format!("{:.12}", Digest::of(&(&description, host)));
    Machine { id, description: description.trim().to_owned() }
}
