//! Landlock for files and signals, seccomp for sockets, and `/proc` for what processes use.

use std::collections::HashMap;
use std::ffi::CString;
use std::fs;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use landlock::{
    ABI, Access, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::User;
use crate::access::Right;
use crate::usage::Usage;

/// The newest rights that are asked for. An older kernel enforces those that it knows.
const LANDLOCK: ABI = ABI::V6;
/// Marks the same system calls in x86-64's other numbering.
const X32: i64 = 0x4000_0000;
const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
/// Lets root pass the permissions of files, which Landlock then still restricts.
const CAP_DAC_OVERRIDE: u32 = 1 << 1;

/// The error says why this system cannot confine a process.
pub fn check_support() -> Result<(), String> {
    match ruleset(std::iter::empty()).map_err(|error| error.to_string())? {
        Some(_) => socket_filter().map(drop).map_err(|error| error.to_string()),
        None => Err("this kernel has no Landlock, which came with Linux 5.13".to_owned()),
    }
}

/// `None` where the kernel has no Landlock.
fn ruleset<'a>(
    rights: impl Iterator<Item = (&'a Path, Right)>,
) -> Result<Option<OwnedFd>, RulesetError> {
    let all = AccessFs::from_all(LANDLOCK);
    let mut ruleset =
        Ruleset::default().handle_access(all)?.scope(Scope::from_all(LANDLOCK))?.create()?;
    for (path, right) in rights {
        let Ok(opened) = PathFd::new(path) else { continue };
        let mut access = match right {
            Right::List => AccessFs::ReadDir.into(),
            Right::Read => AccessFs::from_read(LANDLOCK),
            Right::Write => all & !(AccessFs::MakeBlock | AccessFs::MakeChar),
        };
        if !path.is_dir() {
            access &= AccessFs::from_file(LANDLOCK);
        }
        if !access.is_empty() {
            ruleset = ruleset.add_rule(PathBeneath::new(opened, access))?;
        }
    }
    Ok(ruleset.into())
}

/// Landlock's own network rules leave out UDP and local sockets, so no socket may be made at all.
/// A ring could make one without the call. `truncate` is outside Landlock before Linux 6.2.
fn socket_filter() -> Result<BpfProgram, seccompiler::BackendError> {
    let calls = [libc::SYS_socket, libc::SYS_io_uring_setup, libc::SYS_truncate];
    let rules = calls.into_iter().flat_map(|call| [call, call | X32]).map(|call| (call, vec![]));
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules.collect(), SeccompAction::Allow, refusal, architecture)?.try_into()
}

pub(crate) fn confine<'a>(
    command: &mut Command,
    rights: impl Iterator<Item = (&'a Path, Right)>,
) -> io::Result<()> {
    let ruleset = ruleset(rights).map_err(io::Error::other)?;
    let ruleset = ruleset.ok_or_else(|| io::Error::other("this kernel has no Landlock"))?;
    let filter = socket_filter().map_err(io::Error::other)?;
    let enter = move || {
        // This also sets `no_new_privs`, which Landlock needs and which keeps root's powers away.
        seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())?;
        // SAFETY: plain system calls, with the header and the two sets of three that `capset` reads.
        let failed = unsafe {
            let (header, kept) = ([CAPABILITY_VERSION_3, 0], CAP_DAC_OVERRIDE);
            if libc::geteuid() == 0 {
                libc::syscall(libc::SYS_capset, &header, &[kept, kept, 0, 0, 0, 0]);
            }
            libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) != 0
        };
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    // SAFETY: the closure makes system calls only, and neither allocates nor locks.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

pub(crate) fn user(name: &str) -> Result<User, String> {
    let text = CString::new(name).map_err(|error| error.to_string())?;
    // SAFETY: the name ends in a zero, and the answer is copied before any other look-up.
    let (is_root, found) =
        unsafe { (libc::geteuid() == 0, libc::getpwnam(text.as_ptr()).as_ref()) };
    match found {
        None => Err(format!("there is no user {name}")),
        Some(found) if found.pw_uid == 0 => Err(format!("{name} has all rights; name another")),
        Some(_) if !is_root => Err("only root can run a program as another user".to_owned()),
        Some(found) => Ok(User { id: found.pw_uid, group: found.pw_gid }),
    }
}

pub(crate) fn run_as(command: &mut Command, user: User, folder: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(folder) {
        std::os::unix::fs::lchown(entry?.path(), Some(user.id), Some(user.group))?;
    }
    command.uid(user.id).gid(user.group).env("HOME", folder);
    Ok(())
}

/// Makes this process the parent of any descendant that loses its own, and sets what they inherit.
pub(crate) fn become_supervisor(largest_file: u64) {
    // SAFETY: plain system calls, which only read their arguments.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        for (resource, limit) in [(libc::RLIMIT_CORE, 0), (libc::RLIMIT_FSIZE, largest_file)] {
            libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit });
        }
    }
    // When a container runs out of memory, the kernel is to take the submission and spare aalab.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
}

/// What `stat` in `/proc` tells of a process or a thread (proc_pid_stat(5)).
struct Stat {
    id: u32,
    parent: u32,
    /// Running, or waiting for a processor or a disk.
    is_awake: bool,
    /// Its own, and those of the children that it has waited for.
    ticks: u64,
    pages: u64,
}

fn stats(folder: impl AsRef<Path>) -> impl Iterator<Item = Stat> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let bytes = fs::read(entry.path().join("stat")).ok()?;
        // The second field is a name in brackets, which may hold anything.
        let text = String::from_utf8_lossy(&bytes);
        let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Stat {
            id,
            parent: field(4)? as u32,
            is_awake: matches!(*fields.first()?, "R" | "D"),
            ticks: (14..=17).filter_map(field).sum(),
            pages: field(24)?,
        })
    })
}

/// What this process's descendants use together.
pub(crate) fn usage() -> Usage {
    let mut children = HashMap::<u32, Vec<Stat>>::new();
    stats("/proc").for_each(|stat| children.entry(stat.parent).or_default().push(stat));
    // SAFETY: plain queries.
    let [tick_rate, page] =
        [libc::_SC_CLK_TCK, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    let (mut usage, mut parents) = (Usage::default(), vec![std::process::id()]);
    while let Some(parent) = parents.pop() {
        for stat in children.remove(&parent).unwrap_or_default() {
            parents.push(stat.id);
            usage.processes += 1;
            usage.cpu += Duration::from_secs(stat.ticks) / tick_rate as u32;
            usage.memory += stat.pages * page as u64;
            usage.is_awake = usage.is_awake
                || stats(format!("/proc/{}/task", stat.id)).any(|thread| thread.is_awake);
        }
    }
    usage
}

/// Ends every descendant, whatever group or session it has moved to.
pub(crate) fn end_descendants() {
    // SAFETY: plain system calls. Only children are signalled, whose ids cannot pass to another
    // process before they are waited for. Their own children then become ours.
    unsafe {
        while libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG) >= 0 {
            let children = stats("/proc").filter(|stat| stat.parent == std::process::id());
            let children: Vec<_> = children.map(|stat| stat.id as libc::pid_t).collect();
            children.iter().for_each(|child| _ = libc::kill(*child, libc::SIGKILL));
            children.iter().for_each(|child| _ = libc::waitpid(*child, std::ptr::null_mut(), 0));
        }
    }
}
