//! One Python process, and the messages that pass to it and back: a JSON header and a block of bytes.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use aalab_render::cpu_time;
use serde_json::Value;

use super::program::Program;

const BOOTSTRAP: &str = include_str!("child/bootstrap.py");
/// Each may import those before it.
const MODULES: [(&str, &str); 6] = [
    ("aalab", include_str!("../../../../plugin-api/python/aalab.py")),
    ("_aalab_wire", include_str!("child/_aalab_wire.py")),
    ("_aalab_sources", include_str!("child/_aalab_sources.py")),
    ("_aalab_describe", include_str!("child/_aalab_describe.py")),
    ("_aalab_calls", include_str!("child/_aalab_calls.py")),
    ("_aalab_serve", include_str!("child/_aalab_serve.py")),
];
/// The statuses with which the bootstrap gives up.
const TOO_OLD: i32 = 91;
const NO_NUMPY: i32 = 92;
const GREETING: &[u8] = b"\0aalab\0";
/// Unless the user has set them. A worker has one core, and a set's order must not vary by process.
const DEFAULT_VARIABLES: [(&str, &str); 5] = [
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
    ("VECLIB_MAXIMUM_THREADS", "1"),
    ("PYTHONHASHSEED", "0"),
];
/// A whole batch is written at once, so that Python wakes once.
const BUFFER_BYTES: usize = 1 << 16;
/// How long a Python that has closed its pipe may take to end.
const PATIENCE: Duration = Duration::from_secs(1);

/// Is told the id of an interpreter's process before each call to it.
pub type OnCall = fn(u32);

/// A copy of the process that started it may call it too, while that one waits.
pub(super) struct Interpreter {
    child: Child,
    /// The id of the process that started it, which alone can wait for it.
    parent: u32,
    requests: BufWriter<ChildStdin>,
    replies: BufReader<ChildStdout>,
    on_call: OnCall,
}

pub(super) struct Reply {
    pub header: Value,
    pub block: Vec<u8>,
}

impl Interpreter {
    pub fn start(program: &Program, on_call: OnCall) -> Result<Self, String> {
        let mut command = Command::new(&program.path);
        command.args(["-c", BOOTSTRAP]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.envs(DEFAULT_VARIABLES.into_iter().filter(|it| std::env::var_os(it.0).is_none()));
        // Both would have Python read commands from our pipe, or wait for them.
        command.env_remove("PYTHONINSPECT").env("PYTHONBREAKPOINT", "0");
        let mut child =
            command.spawn().map_err(|error| format!("{program} cannot be started: {error}"))?;
        let (Some(requests), Some(replies)) = (child.stdin.take(), child.stdout.take()) else {
            unreachable!("both streams are piped");
        };
        on_call(child.id());
        let mut interpreter = Self {
            child,
            parent: std::process::id(),
            requests: BufWriter::with_capacity(BUFFER_BYTES, requests),
            replies: BufReader::with_capacity(BUFFER_BYTES, replies),
            on_call,
        };
        if interpreter.greet().is_ok() {
            return Ok(interpreter);
        }
        let status = interpreter.exit_status();
        Err(match status.and_then(|status| status.code()) {
            Some(TOO_OLD) => format!("{program} is older than 3.9; name another in AALAB_PYTHON"),
            Some(NO_NUMPY) => format!(
                "{program} has no NumPy; run `{} -m pip install numpy`, or name another Python in \
                 AALAB_PYTHON",
                program.path.display()
            ),
            _ => format!("{program} ended as it started{}", in_brackets(status)),
        })
    }

    fn greet(&mut self) -> io::Result<()> {
        for (name, text) in MODULES {
            write!(self.requests, "{name} {}\n{text}", text.len())?;
        }
        self.requests.write_all(b"\n")?;
        self.requests.flush()?;
        // A wrapper or a `sitecustomize` may print before the pipe is ours.
        let mut printed = Vec::new();
        while !printed.ends_with(GREETING) && self.replies.read_until(0, &mut printed)? > 0 {}
        let before = printed.strip_suffix(GREETING);
        let _ = io::stderr().write_all(before.unwrap_or(&printed));
        before.map(drop).ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    /// Sends a message whose block is `parts`, and waits for the next. This thread is charged the
    /// time that Python took.
    ///
    /// If Python dies, this process ends too, as it would with a library. So the plugin is tried
    /// again in a new worker, and no later job meets what is left of it.
    pub fn exchange(&mut self, header: &Value, parts: &[&[u8]]) -> Reply {
        (self.on_call)(self.child.id());
        let start = Instant::now();
        let reply = self.send(header, parts).and_then(|()| self.receive()).unwrap_or_else(|_| {
            let (status, call) = (self.exit_status(), header["call"].as_str().unwrap_or("prepare"));
            let _ = writeln!(io::stderr(), "Python ended in `{call}`{}", in_brackets(status));
            let code = status.and_then(|status| status.code());
            std::process::exit(code.filter(|code| *code != 0).unwrap_or(1))
        });
        cpu_time::charge(reply.header["seconds"].as_f64().unwrap_or_default(), start.elapsed());
        reply
    }

    fn send(&mut self, header: &Value, parts: &[&[u8]]) -> io::Result<()> {
        let header = serde_json::to_vec(header)?;
        for length in [header.len(), parts.iter().map(|part| part.len()).sum()] {
            self.requests.write_all(&(length as u64).to_le_bytes())?;
        }
        self.requests.write_all(&header)?;
        parts.iter().try_for_each(|part| self.requests.write_all(part))?;
        self.requests.flush()
    }

    fn receive(&mut self) -> io::Result<Reply> {
        let mut lengths = [[0; 8]; 2];
        self.replies.read_exact(lengths.as_flattened_mut())?;
        let [header, block] = lengths.map(u64::from_le_bytes).map(|length| {
            let mut bytes = Vec::with_capacity(BUFFER_BYTES.min(length as usize));
            match (&mut self.replies).take(length).read_to_end(&mut bytes)? as u64 {
                read if read == length => Ok(bytes),
                _ => Err(io::Error::from(io::ErrorKind::UnexpectedEof)),
            }
        });
        Ok(Reply { header: serde_json::from_slice(&header?)?, block: block? })
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        let start = Instant::now();
        while self.is_own() && start.elapsed() < PATIENCE {
            match self.child.try_wait() {
                Ok(None) => std::thread::sleep(Duration::from_millis(2)),
                ended => return ended.ok().flatten(),
            }
        }
        None
    }

    fn is_own(&self) -> bool {
        self.parent == std::process::id()
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        if self.is_own() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

fn in_brackets(status: Option<ExitStatus>) -> String {
    status.map(|status| format!(" ({status})")).unwrap_or_default()
}
