//! Keeps each plugin out of the memory that other plugins' jobs will use.
//!
//! A job starts in a process where no plugin has run. Before it loads one it calls [`branch`], and
//! goes on in a copy of that process. So the processes form a chain, such as the scene, the scene
//! with a prepared filter, and those with a sampler. Each keeps its last copy, and passes it the
//! next job that asks for the same plugin. That job starts over there, and finds all that
//! [`crate::keep`] held.
//!
//! An output goes back along the chain, so a copy that dies after its job costs no other plugin's.
//! A process that cannot be copied loads the plugin itself, and ends with the job.

use std::panic::resume_unwind;
use std::sync::{Mutex, MutexGuard};

use crate::platform::fork::{self, Child, Forked, Parent};
use crate::wire::{self, Request};
use crate::{helpers, platform, reply};

/// Tells one plugin, with its settings, from all others.
pub type PluginKey = [u8; 32];

/// This process's place in the chain.
struct Link {
    /// All that have run in this process or in those that it is a copy of.
    plugins: Vec<PluginKey>,
    parent: Option<Parent>,
    child: Option<(PluginKey, Child)>,
    /// The job under way. Never set outside a worker.
    request: Option<Request>,
    /// What came of it, once it has been passed on.
    output_of_copy: Option<Vec<u8>>,
    /// Whether it has loaded a plugin that its next job may not have.
    is_spent: bool,
}

static LINK: Mutex<Link> = Mutex::new(Link {
    plugins: Vec::new(),
    parent: None,
    child: None,
    request: None,
    output_of_copy: None,
    is_spent: false,
});

fn link() -> MutexGuard<'static, Link> {
    LINK.lock().expect("nothing panics under this lock")
}

/// Call it before loading a plugin. It returns in a process that no job without this plugin will
/// ever use. What the job did before the call may be done again, so that should be cheap or kept.
pub fn branch(plugin: PluginKey) {
    reply::end_if_stray();
    if !link().go_on_with(plugin) {
        // A copy has finished the job, so it is abandoned here.
        resume_unwind(Box::new(()));
    }
}

/// Keeps this process for the next job even if it could not be copied, and says whether that is so.
/// The caller must then restart the worker before it sends a job with other plugins.
pub fn stay() -> bool {
    std::mem::take(&mut link().is_spent)
}

/// The plugins that may have touched this process's memory. Whatever it stores for other processes
/// must have them all in its key.
pub fn plugins_in_process() -> Vec<PluginKey> {
    link().plugins.clone()
}

impl Link {
    /// Whether the job goes on in the process in which this returns.
    fn go_on_with(&mut self, plugin: PluginKey) -> bool {
        if self.output_of_copy.is_some() || self.plugins.contains(&plugin) {
            return self.output_of_copy.is_none();
        }
        let mut child = match (self.child.take().filter(|(key, _)| *key == plugin), &self.request) {
            (Some((_, mut child)), Some(request)) => {
                child.pass(request);
                child
            }
            _ => match self.fork() {
                Some(Forked::Original(child)) => child,
                Some(Forked::Copy(parent)) => {
                    self.parent = Some(parent);
                    self.plugins.push(plugin);
                    reply::move_here();
                    return true;
                }
                None => {
                    self.is_spent = true;
                    self.plugins.push(plugin);
                    return true;
                }
            },
        };
        let (output, goes_on) = child.wait_for_output();
        (self.output_of_copy, self.child) = (Some(output), goes_on.then_some((plugin, child)));
        false
    }

    fn fork(&self) -> Option<Forked> {
        self.request.as_ref().filter(|_| !self.is_spent)?;
        // Both processes would print what is buffered.
        platform::flush_output();
        // The first process has a thread that reads its jobs, and no copy needs that one.
        fork::fork(1 + usize::from(self.parent.is_none()))
    }
}

/// Ends this process's copy, and the copies of that.
pub(crate) fn end_copies() {
    link().child = None;
}

pub(crate) fn begin_job(request: Request) {
    link().request = Some(request);
}

pub(crate) fn take_output_of_copy() -> Option<Vec<u8>> {
    link().output_of_copy.take()
}

/// Sends a job's output. In a copy it then gives the next job, or ends the process if there is none.
pub(crate) fn answer(output: &[u8]) -> Option<Request> {
    let link = &mut *link();
    let Some(parent) = &mut link.parent else {
        if link.is_spent {
            reply::send(wire::SPENT, &[]);
        }
        reply::send(wire::PAYLOAD, output);
        return None;
    };
    let request = parent.answer(output, !link.is_spent);
    if request.is_none() {
        link.child = None;
        helpers::end();
        platform::end_own_process();
    }
    reply::move_here();
    request
}
