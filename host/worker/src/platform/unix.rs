//! Linux and macOS.

use std::ffi::{CStr, OsStr};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

pub(super) const NULL_DEVICE: &CStr = c"/dev/null";

/// This very program, on Linux even after a rebuild has replaced its file.
pub fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// Changes whenever the file does, even if its time of modification is put back.
pub fn file_stamp(metadata: &Metadata) -> [i64; 7] {
    let [device, inode, length] =
        [metadata.dev(), metadata.ino(), metadata.len()].map(|n| n as i64);
    let (modified, changed) = (metadata.mtime(), metadata.ctime());
    [device, inode, length, modified, metadata.mtime_nsec(), changed, metadata.ctime_nsec()]
}

/// A child process and whatever it starts.
pub struct ProcessTree {
    pub child: Child,
}

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { child: command.process_group(0).spawn()? })
    }

    /// Ends them all, and says how the child ended.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        // SAFETY: a plain system call. The child is not yet reaped, so its id still names its group.
        unsafe { libc::killpg(self.child.id() as libc::pid_t, libc::SIGKILL) };
        // The child may have left its group.
        let _ = self.child.kill();
        self.child.wait()
    }

    /// Whether the child has ended, whatever it started.
    pub fn has_ended(&mut self) -> bool {
        has_ended(self.child.id())
    }

    /// The bytes of memory that the child occupies.
    #[cfg(not(target_os = "macos"))]
    pub fn resident_bytes(&self) -> Option<u64> {
        super::resident_bytes_of(self.child.id())
    }

    /// The bytes of memory that the child occupies, compressed pages included.
    #[cfg(target_os = "macos")]
    pub fn resident_bytes(&self) -> Option<u64> {
        // SAFETY: the struct is plain numbers, and is the one that this flavour of the call fills.
        unsafe {
            let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
            let id = self.child.id() as libc::c_int;
            let status = libc::proc_pid_rusage(id, libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
            (status == 0).then_some(usage.ri_phys_footprint)
        }
    }
}

/// Whether a child has ended. It is not reaped, so its id stays its own.
pub(super) fn has_ended(child: u32) -> bool {
    // SAFETY: the struct is plain numbers, which the call fills only if the child has ended.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT);
        info.si_signo != 0
    }
}

/// The bytes beyond which this process and its children are refused memory, if there is a cap.
pub(crate) fn memory_cap() -> Option<u64> {
    let cap = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call only fills the struct.
        unsafe { libc::getrlimit(resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
    };
    [libc::RLIMIT_DATA, libc::RLIMIT_AS].into_iter().filter_map(cap).min()
}

pub(crate) fn was_killed(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGKILL)
}

/// The command that starts this program again, under its usual name.
pub fn own_command() -> io::Result<Command> {
    let mut command = Command::new(own_executable()?);
    command.arg0(std::env::args_os().next().unwrap_or_default());
    Ok(command)
}

/// Makes this process fit to run code that may crash or eat memory.
pub fn become_worker() {
    // glibc raises these to such values only after it has seen large blocks freed. Until then a
    // plugin that allocates for each tile pays page faults, and its time hangs on earlier jobs.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set the allocator's parameters.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
    // SAFETY: the call only reads the struct.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    if cfg!(target_os = "linux") {
        // When a container runs out of memory, the kernel is to take a worker and spare the run.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        let _ = std::fs::write("/proc/self/comm", "aalab");
    }
}

/// Ends this worker and whatever it started, without running a plugin's exit handlers.
pub fn end_own_tree() -> ! {
    // SAFETY: plain system calls. A group with this process's id is one that it leads.
    unsafe {
        libc::killpg(libc::getpid(), libc::SIGKILL);
        libc::_exit(0)
    }
}

/// Ends this process alone, without running a plugin's exit handlers.
pub(crate) fn end_own_process() -> ! {
    // SAFETY: a plain system call.
    unsafe { libc::_exit(0) }
}

/// The processor's name, and something that tells this computer from others like it.
#[cfg(not(target_os = "macos"))]
pub fn processor_and_host() -> (String, Vec<u8>) {
    use std::io::BufRead;
    let lines = File::open("/proc/cpuinfo").map(|file| io::BufReader::new(file).lines());
    let model = (lines.into_iter().flatten().map_while(Result::ok)).find_map(|line| {
        Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned())
    });
    // Computers may share a name, and the nodes that boot from one image share an id.
    let host = ["/proc/sys/kernel/hostname", "/etc/machine-id"].map(std::fs::read);
    (model.unwrap_or_default(), host.into_iter().flatten().flatten().collect())
}

/// The processor's name, and something that tells this computer from others like it.
#[cfg(target_os = "macos")]
pub fn processor_and_host() -> (String, Vec<u8>) {
    let (mut name, mut length, mut uuid) = ([0_u8; 256], 255, [0_u8; 16]);
    // SAFETY: each buffer has the size that its call is told or expects.
    unsafe {
        let key = c"machdep.cpu.brand_string".as_ptr();
        libc::sysctlbyname(key, name.as_mut_ptr().cast(), &mut length, std::ptr::null_mut(), 0);
        libc::gethostuuid(uuid.as_mut_ptr(), &libc::timespec { tv_sec: 1, tv_nsec: 0 });
    }
    (String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned(), uuid.to_vec())
}

pub(super) fn duplicate_standard_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    Ok((input.into(), io::stdout().as_fd().try_clone_to_owned()?.into()))
}

/// How a process ended, as the rest of a sentence about it.
pub fn describe_exit(status: ExitStatus) -> String {
    match status.signal() {
        Some(libc::SIGSEGV) => "crashed with a segmentation fault (SIGSEGV)".into(),
        Some(libc::SIGBUS) => "crashed with a bus error (SIGBUS)".into(),
        Some(libc::SIGABRT) => "aborted (SIGABRT)".into(),
        Some(libc::SIGILL) => "crashed on an illegal instruction (SIGILL)".into(),
        Some(libc::SIGFPE) => "crashed on an arithmetic error (SIGFPE)".into(),
        Some(libc::SIGKILL) => "was killed (SIGKILL), perhaps for lack of memory".into(),
        Some(signal) => format!("was ended by signal {signal}"),
        None => format!("exited with status {}", status.code().unwrap_or_default()),
    }
}

/// One word of a command for a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-./:=,+@".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The command that shows a file in the program that the desktop has for it.
pub fn opener(path: &OsStr) -> Command {
    let mut command = Command::new(if cfg!(target_os = "macos") { "open" } else { "xdg-open" });
    command.arg(path);
    command
}

#[test]
fn a_quoted_word_reaches_the_program_as_it_is() {
    for word in ["", "ewa:x=1", "a b", "it's", "$(echo x)`echo y`;*", "\"\\\n", "~"] {
        let script = format!("printf '[%s]' {}", quote(word));
        let output = Command::new("sh").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("[{word}]"));
    }
}
