//! Undoes a plugin's changes to the rounding mode and to flush-to-zero.
//!
//! `-ffast-math` start-up code and `fesetround` both change the thread's mode, which would alter
//! the renderer's own results. This is the loader's only processor-specific code.

use std::sync::atomic::{AtomicBool, Ordering};

static CHANGED: AtomicBool = AtomicBool::new(false);

/// Runs foreign code, and leaves the floating-point mode as it was.
#[inline]
pub(crate) fn preserving<T>(call: impl FnOnce() -> T) -> T {
    let before = processor::read();
    let result = call();
    if processor::read() != before {
        processor::write(before);
        CHANGED.store(true, Ordering::Relaxed);
    }
    result
}

/// Runs the host's own code in the default mode while a plugin calls back, then restores the
/// plugin's mode.
pub(crate) fn in_default_mode<T>(work: impl FnOnce() -> T) -> T {
    let plugins_mode = processor::read();
    processor::write(processor::DEFAULT);
    let result = work();
    processor::write(plugins_mode);
    result
}

/// Whether any plugin in this process has left the mode changed.
pub fn was_changed() -> bool {
    CHANGED.load(Ordering::Relaxed)
}

#[cfg(target_arch = "x86_64")]
mod processor {
    use std::arch::asm;

    /// The low bits of MXCSR record exceptions, which any arithmetic may raise.
    const STATUS_FLAGS: u32 = 0x3f;

    /// Round to nearest, subnormals kept, and every exception masked.
    pub const DEFAULT: (u32, u16) = (0x1f80, if cfg!(windows) { 0x027f } else { 0x037f });

    /// The control bits of SSE and of the x87.
    #[inline]
    pub fn read() -> (u32, u16) {
        let (mut sse, mut x87) = (0_u32, 0_u16);
        // SAFETY: each instruction stores a control register into a local of its size.
        unsafe {
            asm!("stmxcsr [{}]", "fnstcw [{}]", in(reg) &mut sse, in(reg) &mut x87, options(nostack));
        }
        (sse & !STATUS_FLAGS, x87)
    }

    pub fn write((sse, x87): (u32, u16)) {
        // SAFETY: the values are the default mode, or one that `read` found.
        unsafe { asm!("ldmxcsr [{}]", "fldcw [{}]", in(reg) &sse, in(reg) &x87, options(nostack)) }
    }
}

#[cfg(target_arch = "aarch64")]
mod processor {
    use std::arch::asm;

    pub const DEFAULT: u64 = 0;

    #[inline]
    pub fn read() -> u64 {
        let mode;
        // SAFETY: reads the control register and nothing else.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) }
        mode
    }

    pub fn write(mode: u64) {
        // SAFETY: the value is the default mode, or one that `read` found.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) }
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod processor {
    pub const DEFAULT: u8 = 0;

    pub fn read() -> u8 {
        0
    }

    pub fn write(_: u8) {}
}
