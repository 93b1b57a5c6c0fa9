//! Windows.

use std::ffi::{CStr, OsStr};
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, GetCurrentProcess, TerminateProcess,
};

pub(super) const NULL_DEVICE: &CStr = c"NUL";

/// This very program. Windows does not let a running one be overwritten.
pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// Changes whenever the file does.
pub fn file_stamp(metadata: &Metadata) -> [u64; 3] {
    [metadata.file_size(), metadata.last_write_time(), metadata.creation_time()]
}

/// A child process and whatever it starts. They end with this process, however it ends.
pub struct ProcessTree {
    pub child: Child,
    _job: OwnedHandle,
}

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // SAFETY: both arguments may be null.
        let job = unsafe { CreateJobObjectW(std::ptr::null(), std::ptr::null()) };
        if job.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is new and valid.
        let job = unsafe { OwnedHandle::from_raw_handle(job) };
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the handles are open, and the struct is of the class and size given.
        unsafe {
            SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            );
            AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle());
        }
        Ok(Self { child, _job: job })
    }

    /// Ends them all, and says how the child ended.
    pub fn end(mut self) -> io::Result<ExitStatus> {
        let _ = self.child.kill();
        self.child.wait()
    }

    /// Whether the child has ended, whatever it started.
    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|status| status.is_some())
    }

    /// The bytes of memory that the child has committed.
    pub fn resident_bytes(&self) -> Option<u64> {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: the handle is open, and the struct has the size given.
        let status =
            unsafe { K32GetProcessMemoryInfo(self.child.as_raw_handle(), &mut counters, size) };
        (status != 0).then_some(counters.PagefileUsage as u64)
    }
}

/// Windows caps memory only for a whole job object.
pub(crate) fn memory_cap() -> Option<u64> {
    None
}

/// Windows refuses memory, and ends no process to free it.
pub(crate) fn was_killed(_: ExitStatus) -> bool {
    false
}

/// The command that starts this program again.
pub fn own_command() -> io::Result<Command> {
    Ok(Command::new(own_executable()?))
}

/// Keeps a crash from opening a dialog that waits for a click.
pub fn become_worker() {
    // SAFETY: a plain system call.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
}

/// Ends this worker without running a plugin's exit handlers. Its job object ends the rest.
pub fn end_own_tree() -> ! {
    // SAFETY: a plain system call on this process.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::abort()
}

pub(crate) fn end_own_process() -> ! {
    end_own_tree()
}

/// The processor's name, and something that tells this computer from others like it.
pub fn processor_and_host() -> (String, Vec<u8>) {
    let variable = |name| std::env::var(name).unwrap_or_default();
    (variable("PROCESSOR_IDENTIFIER"), variable("COMPUTERNAME").into_bytes())
}

pub(super) fn duplicate_standard_streams() -> io::Result<(File, File)> {
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    Ok((input.into(), io::stdout().as_handle().try_clone_to_owned()?.into()))
}

/// How a process ended, as the rest of a sentence about it.
pub fn describe_exit(status: ExitStatus) -> String {
    match status.code().unwrap_or_default() as u32 {
        0xC000_0005 => "crashed with an access violation".into(),
        0xC000_00FD => "crashed with a stack overflow".into(),
        0xC000_0409 => "aborted".into(),
        code @ 0xC000_0000.. => format!("crashed with status {code:#X}"),
        code => format!("exited with status {code}"),
    }
}

/// One word of a command for PowerShell.
pub fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || r"_-./\:=+".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // PowerShell ends a string at a curly quote too.
    let doubled = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}']
        .iter()
        .fold(word.to_owned(), |text, mark| text.replace(*mark, &format!("{mark}{mark}")));
    format!("'{doubled}'")
}

/// The command that shows a file in the program that the desktop has for it.
pub fn opener(path: &OsStr) -> Command {
    let mut command = Command::new("explorer");
    command.arg(path);
    command
}
