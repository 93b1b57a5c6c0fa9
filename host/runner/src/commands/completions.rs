//! `aalab completions`.

use crate::exit::Outcome;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(aalab completions bash)
  aalab completions fish > ~/.config/fish/completions/aalab.fish")]
pub struct Arguments {
    shell: clap_complete::Shell,
}

pub fn run(arguments: Arguments, whole: clap::Command) -> anyhow::Result<Outcome> {
    // The generator would offer hidden subcommands too.
    let visible = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("aalab").version(env!("CARGO_PKG_VERSION")).subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "aalab", &mut script);
    anstream::print!("{}", String::from_utf8_lossy(&script));
    Ok(Outcome::Passed)
}
