//! `cargo xtask`: builds aalab and its plugins, and launches them. It links no host crate.

mod bench;
mod bless;
mod build;
mod changed;
mod dist;
mod launch;
mod new_plugin;
mod render_all;
mod test;
mod view;
mod watch;

use std::process::ExitCode;

use clap::Parser;

/// Tasks in a checkout of aalab
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    RenderAll(render_all::Arguments),
    View(view::Arguments),
    Build(build::Arguments),
    Test(test::Arguments),
    NewPlugin(new_plugin::Arguments),
    Bless(bless::Arguments),
    Bench(bench::Arguments),
    Dist(dist::Arguments),
    Watch(watch::Arguments),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::RenderAll(arguments) => render_all::run(arguments),
        Task::View(arguments) => view::run(arguments),
        Task::Build(arguments) => build::run(arguments),
        Task::Test(arguments) => test::run(arguments),
        Task::NewPlugin(arguments) => new_plugin::run(arguments),
        Task::Bless(arguments) => bless::run(arguments),
        Task::Bench(arguments) => bench::run(arguments),
        Task::Dist(arguments) => dist::run(arguments),
        Task::Watch(arguments) => watch::run(arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
