//! Copies of a worker, on Linux.

use std::hint::black_box;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use crate::wire::{self, Request};

/// How often to look for a dead copy whose socket a plugin's own child holds open.
const CHECK_INTERVAL: Duration = Duration::from_millis(40);
/// How long a copy may take to end its own copies.
const PATIENCE: Duration = Duration::from_secs(1);

/// Which of the two processes this is, with its line to the other.
pub enum Forked {
    Original(Child),
    Copy(Parent),
}

/// Copies this process, unless it has more threads than `expected_threads`. The copy gets only the
/// calling thread, and would wait for the others in vain, be they rayon's or a plugin's.
pub fn fork(expected_threads: usize) -> Option<Forked> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let threads: usize = stat.rsplit_once(')')?.1.split_whitespace().nth(17)?.parse().ok()?;
    if threads > expected_threads {
        return None;
    }
    let (socket, other) = UnixStream::pair().ok()?;
    socket.set_read_timeout(Some(CHECK_INTERVAL)).ok()?;
    // SAFETY: the one other thread that there may be holds no lock that a copy takes, but for the
    // allocator's, which the C library takes care of.
    match unsafe { libc::fork() } {
        ..0 => None,
        0 => {
            // SAFETY: a plain system call. It covers a copy that a plugin takes out of the group.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
            prepare_heap();
            Some(Forked::Copy(Parent(other)))
        }
        id => Some(Forked::Original(Child { id, socket })),
    }
}

/// A copy pays a fault for each page that it first writes to, which would add a third to a cell's
/// time. So it fills the gaps in the heap that it inherits, and lets the heap grow into huge pages.
fn prepare_heap() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Below the size from which a worker's allocator maps a block by itself.
    const BLOCK: usize = 30 << 20;
    // SAFETY: no block is used. The advice changes no content, and its range lies within a block.
    unsafe {
        let old_end = libc::sbrk(0).addr();
        for size in [4 << 20, 512 << 10, 64 << 10] {
            while (1..old_end).contains(&black_box(libc::malloc(size)).addr()) {}
        }
        let block = black_box(libc::malloc(BLOCK));
        if !block.is_null() {
            let skipped = block.cast::<u8>().align_offset(HUGE_PAGE);
            libc::madvise(block.byte_add(skipped), BLOCK - HUGE_PAGE, libc::MADV_HUGEPAGE);
            // This gives back all but the start, so the next block begins in a huge page.
            black_box(libc::realloc(block, skipped));
        }
    }
}

/// A copy's line to the process that it was made from.
pub struct Parent(UnixStream);

impl Parent {
    /// Hands over a job's output, and waits for the next job if this process `goes_on`.
    pub fn answer(&mut self, output: &[u8], goes_on: bool) -> Option<Request> {
        let tag = if goes_on { wire::PAYLOAD } else { wire::SPENT };
        wire::send(&mut self.0, tag, output).ok().filter(|()| goes_on)?;
        Request::receive(&mut self.0).ok()
    }
}

/// A copy of this process. It ends with the handle.
pub struct Child {
    id: libc::pid_t,
    socket: UnixStream,
}

impl Child {
    pub fn pass(&mut self, request: &Request) {
        // A failed write means that the copy is dead, which the wait finds out.
        let _ = request.send(&mut self.socket);
    }

    /// Waits for the job's output, and says whether the copy takes another. If it dies first, this
    /// process dies in the same way, so the main process sees one worker.
    pub fn wait_for_output(&mut self) -> (Vec<u8>, bool) {
        if let Ok((tag, output)) = wire::receive(self) {
            return (output, tag == wire::PAYLOAD);
        }
        let mut status = 0;
        // SAFETY: a plain system call, on a child that has not been reaped.
        unsafe { libc::waitpid(self.id, &mut status, 0) };
        die_as(status)
    }
}

/// What the copy writes, up to its death.
impl Read for Child {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut has_ended = false;
        loop {
            match self.socket.read(buffer) {
                Err(error) if is_transient(&error) && has_ended => return Ok(0),
                Err(error) if is_transient(&error) => has_ended = super::has_ended(self.id as u32),
                outcome => return outcome,
            }
        }
    }
}

impl Drop for Child {
    /// Each process reaps its own copy, so none is left to an `init` that may never do so.
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
        let start = Instant::now();
        while self.socket.read(&mut [0]).is_err_and(|error| is_transient(&error))
            && !super::has_ended(self.id as u32)
            && start.elapsed() < PATIENCE
        {}
        // SAFETY: plain system calls, on a child that has not been reaped.
        unsafe {
            libc::kill(self.id, libc::SIGKILL);
            libc::waitpid(self.id, std::ptr::null_mut(), 0);
        }
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

fn die_as(status: libc::c_int) -> ! {
    // SAFETY: plain system calls that end this process.
    unsafe {
        if libc::WIFSIGNALED(status) {
            libc::signal(libc::WTERMSIG(status), libc::SIG_DFL);
            libc::raise(libc::WTERMSIG(status));
        }
        libc::_exit(libc::WEXITSTATUS(status))
    }
}
