//! One plugin of a script with its interpreter, and the objects that live there.
//!
//! Each class has an interpreter of its own. So plugins of one file cannot touch each other's
//! memory, and a kernel can be called while a filter waits for it in `prepare`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use aalab_plugin_api::abi;
use aalab_render::cpu_time;
use serde_json::{Value, json};

use super::interpreter::{Interpreter, OnCall, Reply};
use super::program::Program;
use super::script::Script;

/// Like libraries, they are never unloaded.
static CLASSES: Mutex<Vec<&'static Class>> = Mutex::new(Vec::new());

pub(super) struct Class {
    script: Arc<Script>,
    /// Its place in the script.
    index: usize,
    on_call: OnCall,
    /// With the class's handle there. Calls from several threads take turns.
    interpreter: Mutex<Option<(Interpreter, u64)>>,
}

/// A status other than `OK`, with its reason.
pub(super) struct Refusal(pub abi::Status, pub String);

/// Something in a class's interpreter: an instance, a prepared texture or a region under way.
#[derive(Clone, Copy)]
pub(super) struct Object {
    class: &'static Class,
    handle: u64,
}

impl Class {
    /// Gives its number. A `create` has no state to tell it the class, so it gets that number as one
    /// more argument.
    pub fn register(script: Arc<Script>, index: usize, on_call: OnCall) -> usize {
        let (mut classes, interpreter) = (lock(&CLASSES), Mutex::new(None));
        classes.push(Box::leak(Box::new(Self { script, index, on_call, interpreter })));
        classes.len() - 1
    }

    pub fn numbered(number: usize) -> &'static Self {
        lock(&CLASSES)[number]
    }

    /// The class itself, on which `create` is called. The first call starts its interpreter.
    pub fn object(&'static self) -> Result<Object, Refusal> {
        let mut running = lock(&self.interpreter);
        if let Some((_, handle)) = *running {
            return Ok(Object { class: self, handle });
        }
        let Script { python, path, modules, files, .. } = &*self.script;
        let program = Program { path: python.clone(), variable: None };
        let mut interpreter =
            Interpreter::start(&program, self.on_call).map_err(|why| Refusal(abi::FAILED, why))?;
        let request = json!({
            "call": "load", "handle": 0, "index": self.index,
            "path": path, "modules": modules, "files": files,
        });
        let handle = accepted(interpreter.exchange(&request, &[]))?.integer("handle");
        *running = Some((interpreter, handle));
        Ok(Object { class: self, handle })
    }
}

impl Object {
    /// Calls `name` in the child's `_aalab_serve`, with the fields of `request` and a block.
    pub(super) fn call(
        self,
        name: &str,
        request: Value,
        parts: &[&[u8]],
    ) -> Result<Reply, Refusal> {
        self.converse(name, request, parts, |_| Err("there is nothing to resample".into()))
    }

    /// As [`Self::call`], for a call during which Python may ask for resampled textures.
    pub fn converse(
        self,
        name: &str,
        mut request: Value,
        parts: &[&[u8]],
        resample: impl Fn(&Value) -> Result<Vec<f32>, String>,
    ) -> Result<Reply, Refusal> {
        (request["call"], request["handle"]) = (name.into(), self.handle.into());
        let start = Instant::now();
        let mut running = lock(&self.class.interpreter);
        cpu_time::charge(0.0, start.elapsed());
        let ended = || Refusal(abi::FAILED, "its interpreter has ended".into());
        let (interpreter, _) = running.as_mut().ok_or_else(ended)?;
        let mut reply = interpreter.exchange(&request, parts);
        while let Some(wanted) = reply.header.get("resample") {
            let texels = resample(wanted);
            let block = bytemuck::cast_slice(texels.as_deref().unwrap_or_default());
            reply = interpreter.exchange(&json!({"reason": texels.as_ref().err()}), &[block]);
        }
        accepted(reply)
    }

    /// The object that a call created.
    pub fn made_by(self, reply: &Reply) -> Self {
        Self { handle: reply.integer("handle"), ..self }
    }
}

impl Reply {
    pub fn integer(&self, field: &str) -> u64 {
        self.header[field].as_u64().unwrap_or_default()
    }

    pub fn text(&self, field: &str) -> &str {
        self.header[field].as_str().unwrap_or_default()
    }

    /// It travels as text, since JSON has no NaN.
    pub fn float(&self, field: &str) -> f32 {
        self.text(field).parse().unwrap_or(f32::NAN)
    }
}

fn accepted(reply: Reply) -> Result<Reply, Refusal> {
    match reply.integer("status") as abi::Status {
        abi::OK => Ok(reply),
        status => Err(Refusal(status, reply.text("reason").to_owned())),
    }
}

/// Ends and reaps the interpreters that this process started. Left alone, each ends with its pipe.
pub fn end_interpreters() {
    for class in lock(&CLASSES).iter() {
        *lock(&class.interpreter) = None;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
