//! The worker's side: taking jobs, and what a running job can ask for.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::rc::Rc;
use std::sync::{Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::{Job, platform, wire};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The pipe to the parent, and when it last carried progress. Unset outside a worker process.
static REPLIES: OnceLock<Mutex<(File, Instant)>> = OnceLock::new();

thread_local! {
    /// For each type, a value with the key that it was made for.
    static KEPT: RefCell<HashMap<TypeId, Box<dyn Any>>> = RefCell::default();
}

/// Runs encoded jobs of one kind.
pub struct Handler {
    kind: &'static str,
    run: fn(&[u8]) -> Result<Vec<u8>>,
}

pub fn handler<J: Job>() -> Handler {
    Handler {
        kind: type_name::<J>(),
        run: |job| Ok(rmp_serde::to_vec_named(&rmp_serde::from_slice::<J>(job)?.run())?),
    }
}

/// Serves jobs until the parent goes away.
pub fn serve(threads: usize, handlers: &[Handler]) -> Result<()> {
    let (mut requests, replies) = platform::take_parent_pipes()?;
    platform::become_worker();
    REPLIES.get_or_init(|| Mutex::new((replies, Instant::now())));
    // The pipe closes however the parent ends, and this thread sees it even while a plugin hangs.
    let (sender, frames) = mpsc::channel();
    std::thread::spawn(move || {
        while let Ok((_, bytes)) = wire::receive(&mut requests)
            && sender.send(bytes).is_ok()
        {}
        platform::end_own_tree()
    });
    // This thread joins the pool, so a pool of one hands nothing over.
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    while let (Ok(kind), Ok(job)) = (frames.recv(), frames.recv()) {
        let handler = (handlers.iter().find(|handler| handler.kind.as_bytes() == kind))
            .with_context(|| format!("{} is not a listed job", String::from_utf8_lossy(&kind)))?;
        let output = (handler.run)(&job)?;
        platform::flush_c_streams();
        let _ = std::io::stdout().flush();
        let _ = std::io::stderr().write_all(&[wire::END_OF_LOG]);
        send(wire::PAYLOAD, &output);
    }
    Ok(())
}

fn send(tag: u8, bytes: &[u8]) {
    if let Some(Ok(mut replies)) = REPLIES.get().map(Mutex::lock)
        && wire::send(&mut replies.0, tag, bytes).is_err()
    {
        platform::end_own_tree();
    }
}

/// Starts the job's clock again. It is cheap enough to call for every batch, from any thread.
pub fn progress() {
    if let Some(Ok(mut replies)) = REPLIES.get().map(Mutex::try_lock)
        && replies.1.elapsed() > PROGRESS_INTERVAL
    {
        replies.1 = Instant::now();
        let _ = wire::send(&mut replies.0, wire::PROGRESS, &[]);
    }
}

/// Stops the job's clock during work that runs no plugin, such as building a large scene.
pub fn untimed<T>(work: impl FnOnce() -> T) -> T {
    send(wire::UNTIMED, &[]);
    let result = work();
    send(wire::PROGRESS, &[]);
    result
}

/// Keeps one value of each type from job to job, and makes it anew when `key` changes.
pub fn keep<K: PartialEq + 'static, T: 'static, E>(
    key: K,
    make: impl FnOnce() -> Result<T, E>,
) -> Result<Rc<T>, E> {
    let kept = KEPT.with_borrow_mut(|kept| kept.remove(&TypeId::of::<T>()));
    // An old value is dropped here, so that it is never in memory together with the new one.
    let kept =
        kept.and_then(|kept| kept.downcast::<(K, Rc<T>)>().ok()).filter(|kept| kept.0 == key);
    let value = match kept {
        Some(kept) => kept.1,
        None => Rc::new(make()?),
    };
    KEPT.with_borrow_mut(|kept| kept.insert(TypeId::of::<T>(), Box::new((key, value.clone()))));
    Ok(value)
}
