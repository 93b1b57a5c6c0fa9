//! Exit statuses: 0 all is well, 1 a verdict failed or a plugin misbehaved, 2 bad usage or input.

use std::process::ExitCode;

use aalab_engine::PluginFailure;

use crate::terminal;

/// How a command that ran to its end came out. An `Err` in its place means bad usage or input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    pub fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Passed }
    }
}

/// Prints the error, if there is one, and gives the status.
pub fn report(result: anyhow::Result<Outcome>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Outcome::Passed) => 0,
        Ok(Outcome::Failed) => 1,
        Err(error) => {
            terminal::error(format!("{error:#}"));
            let failure = error.downcast_ref::<PluginFailure>();
            if failure.is_some_and(|failure| failure.status().is_fault()) { 1 } else { 2 }
        }
    })
}
