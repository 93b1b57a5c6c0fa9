//! Notices, errors and progress. All go to standard error.

use std::fmt::Display;
use std::io::Write;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use aalab_engine::Progress;
use anstream::eprintln;
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// The bar of the work under way, and when its count was last printed as a line.
static BAR: Mutex<Option<(ProgressBar, Instant)>> = Mutex::new(None);

/// Shows the libraries' notices, and their progress as a bar on a terminal and as lines elsewhere.
pub struct Terminal;

pub fn set_up() {
    report_failed_printing();
    log::set_logger(&Terminal).expect("there is no other logger");
    log::set_max_level(LevelFilter::Info);
}

pub fn error(message: impl Display) {
    if let Some((bar, _)) = bar().take() {
        bar.finish_and_clear();
    }
    eprintln!("{RED}error:{RED:#} {}", printable(&message.to_string()));
}

/// Text from a plugin or a file, without the control characters that would steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}

/// Makes output that cannot be printed, as on a full disk, an error like any other failed write.
/// The printing macros can only panic.
fn report_failed_printing() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if message.starts_with("failed printing to ") => {
            let _ = writeln!(std::io::stderr(), "error: {message}");
            std::process::exit(2)
        }
        _ => usual(panic),
    }));
}

fn bar() -> MutexGuard<'static, Option<(ProgressBar, Instant)>> {
    BAR.lock().expect("nothing panics under this lock")
}

impl Log for Terminal {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("aalab")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let text = printable(&record.args().to_string());
        let print = || match record.level() {
            Level::Info => eprintln!("{text}"),
            _ => eprintln!("{YELLOW}notice:{YELLOW:#} {text}"),
        };
        match &*bar() {
            Some((bar, _)) => bar.suspend(print),
            None => print(),
        }
    }

    fn flush(&self) {}
}

impl Progress for Terminal {
    fn begin(&self, what: &'static str, total: usize) {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, about {eta} left");
        let new = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
        *bar() = Some((new.with_message(what), Instant::now()));
    }

    fn advance(&self, count: usize) {
        let Some((bar, last_line)) = &mut *bar() else { return };
        bar.inc(count as u64);
        let (done, total, what) = (bar.position(), bar.length().unwrap_or_default(), bar.message());
        if done == total {
            bar.finish_and_clear();
        }
        if bar.is_hidden() && done == total {
            eprintln!("{done}/{total} {what}");
        } else if bar.is_hidden() && last_line.elapsed() > LINE_INTERVAL {
            *last_line = Instant::now();
            eprintln!("{done}/{total} {what}, about {:#} left", HumanDuration(bar.eta()));
        }
    }
}
