//! The worker's side: taking jobs, and keeping things from one to the next.

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write;
use std::panic::{catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::mpsc;

use anyhow::{Context, Result};

use crate::wire::{self, Request};
use crate::{Job, branch, helpers, platform, reply};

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
    reply::open(replies);
    // The pipe closes however the parent ends, and this thread sees it even while a plugin hangs.
    let (sender, received) = mpsc::channel();
    std::thread::spawn(move || {
        while let Ok(request) = Request::receive(&mut requests)
            && sender.send(request).is_ok()
        {}
        platform::end_own_tree()
    });
    // This thread joins the pool, so a pool of one hands nothing over.
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let mut passed_on = None;
    while let Some(request) = passed_on.or_else(|| received.recv().ok())
        && !request.kind.is_empty()
    {
        passed_on = branch::answer(&run(&request, handlers)?);
    }
    branch::end_copies();
    helpers::end();
    platform::end_own_tree()
}

fn run(request: &Request, handlers: &[Handler]) -> Result<Vec<u8>> {
    let Request { kind, job } = request;
    let handler = (handlers.iter().find(|handler| handler.kind.as_bytes() == kind))
        .with_context(|| format!("{} is not a listed job", String::from_utf8_lossy(kind)))?;
    branch::begin_job(request.clone());
    helpers::begin_job();
    let output = match catch_unwind(|| (handler.run)(job)) {
        Ok(output) => output?,
        Err(panic) => {
            return Ok(branch::take_output_of_copy().unwrap_or_else(|| resume_unwind(panic)));
        }
    };
    reply::end_if_stray();
    platform::flush_output();
    let _ = std::io::stderr().write_all(&[wire::END_OF_LOG]);
    Ok(output)
}

/// Keeps one value of each type from job to job, and makes it anew when `key` changes. A value
/// made after [`branch()`](crate::branch()) is kept only for jobs with the same plugins.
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
        None => {
            // They hold the old value.
            branch::end_copies();
            Rc::new(make()?)
        }
    };
    KEPT.with_borrow_mut(|kept| kept.insert(TypeId::of::<T>(), Box::new((key, value.clone()))));
    Ok(value)
}
