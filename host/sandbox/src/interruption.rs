//! Holds back Ctrl-C and the like until the scratch folder is gone, so that a script which goes on
//! at once finds nothing left. After a signal that cannot be caught, it goes a moment later.

use std::os::fd::AsRawFd;
use std::process::Child;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};

/// The process that removes the folder, and its input. 0 while there is none.
static KEEPER: AtomicI32 = AtomicI32::new(0);
static KEEPER_INPUT: AtomicI32 = AtomicI32::new(0);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(crate) fn wait_for(keeper: Option<&Child>) {
    let input = keeper.and_then(|keeper| keeper.stdin.as_ref());
    KEEPER_INPUT.store(input.map_or(-1, AsRawFd::as_raw_fd), SeqCst);
    KEEPER.store(keeper.map_or(0, |keeper| keeper.id() as i32), SeqCst);
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler makes only calls that are safe in one. A signal that was ignored, as
        // under `nohup`, stays so.
        unsafe {
            if libc::signal(signal, handle as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

extern "C" fn handle(signal: libc::c_int) {
    // `timeout` sends its signal twice.
    if IS_INTERRUPTED.swap(true, SeqCst) {
        return;
    }
    // SAFETY: plain system calls. The keeper takes any byte as its sign.
    unsafe {
        if let keeper @ 1.. = KEEPER.load(SeqCst) {
            libc::write(KEEPER_INPUT.load(SeqCst), b"\n".as_ptr().cast(), 1);
            libc::waitpid(keeper, std::ptr::null_mut(), 0);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Never returns once aalab is interrupted. The folders are vanishing then, and what a thread found
/// in one must not become a grade.
pub(crate) fn stop_if_interrupted() {
    while IS_INTERRUPTED.load(SeqCst) {
        std::thread::park();
    }
}
