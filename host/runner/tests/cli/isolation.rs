//! A plugin's accident changes no other plugin's figures, and its own figures are never stale or
//! laid to it unjustly.

use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;

use crate::faulty;
use crate::fixtures::{edited, picture};
use crate::support::{Finished, Scratch, checkout};

/// The width and the texture's side are those at which `careless.c` has its accidents.
const RUN: &str = "run wall.json --size 44x12 --no-analysis --out out";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("wall.json", edited(faulty::WALL, "\"size\": 32", "\"size\": 44"));
    scratch
}

fn compile(scratch: &Scratch, source: &str, library: &str, flags: &str) {
    scratch.write(library, "");
    let mut compiler = Command::new("cc");
    compiler.arg("-I").arg(checkout().join("plugin-api/include"));
    compiler.arg(checkout().join("host/runner/tests/cli/faulty").join(source));
    compiler.args(format!("-shared -fPIC -o {library} {flags}").split_whitespace());
    Finished::of(compiler.current_dir(scratch.path(""))).exits(0);
}

fn careless(scratch: &Scratch, id: &str, flags: &str) {
    compile(scratch, "careless.c", &format!("plugins/{id}.so"), &format!("-DID={id} {flags}"));
}

fn cells(scratch: &Scratch) -> Vec<Value> {
    scratch.json("out/results.json")["cells"].as_array().unwrap().clone()
}

/// The figures and the picture's hash of each cell that lacks the plugin `id`.
fn figures_without(scratch: &Scratch, id: &str) -> Vec<[Value; 6]> {
    let others =
        cells(scratch).into_iter().filter(|cell| cell["sampler"] != id && cell["filter"] != id);
    others
        .map(|cell| {
            ["sampler", "filter", "status", "rmse", "flip", "image"].map(|key| cell[key].clone())
        })
        .collect()
}

#[test]
fn an_accident_reaches_no_other_cell_now_or_later() {
    let (samplers, filters) = ("grid,sobol", "bilinear,trilinear:kernel=box");
    let sound = format!("{RUN} --sampler {samplers} --filter {filters}");
    let clean = scratch();
    clean.aalab(&sound).exits(0);
    let expected = figures_without(&clean, "");
    assert_eq!(expected.len(), 4);
    for (id, flags, status) in [
        ("edits", "", 1),
        // It scribbles on the texels that it is given too.
        ("scribbles", "", 1),
        ("scribbles", "-DSAMPLER", 0),
        ("moves", "-DSAMPLER", 0),
        ("returns-twice", "", 0),
        ("returns-twice", "-DSAMPLER", 0),
    ] {
        let scratch = scratch();
        careless(&scratch, id, flags);
        let lists = match flags {
            "" => format!("--sampler {samplers} --filter {id},{filters}"),
            _ => format!("--sampler {id},{samplers} --filter {filters}"),
        };
        // One worker takes the careless plugin first, and then all the others.
        scratch.aalab(&format!("{RUN} --plugins plugins --threads 1 {lists}")).exits(status);
        assert_eq!(figures_without(&scratch, id), expected, "{id} {flags}");
        scratch.aalab(&format!("{sound} --fresh")).exits(0);
        assert_eq!(figures_without(&scratch, id), expected, "after {id} {flags}");
    }
}

#[test]
fn what_runs_without_workers_stays_out_of_later_runs() {
    let (clean, scratch) = (scratch(), scratch());
    let line = format!("{RUN} --filter bilinear --sampler");
    careless(&scratch, "scribbles", "-DSAMPLER");
    let unguarded = format!("{line} scribbles,grid --plugins plugins --in-process --threads 1");
    // Otherwise only the main thread allocates from the heap that the plugin scribbles on.
    Finished::of(scratch.command(unguarded.split_whitespace()).env("MALLOC_ARENA_MAX", "1"))
        .exits(0);
    clean.aalab(&format!("{line} grid")).exits(0);
    // This also shows that the scribbling does harm.
    assert_ne!(figures_without(&scratch, "scribbles"), figures_without(&clean, ""));
    scratch.aalab(&format!("{line} grid")).exits(0);
    assert_eq!(figures_without(&scratch, ""), figures_without(&clean, ""));
}

#[test]
fn a_plugin_that_fails_a_contract_check_gets_no_figures() {
    let scratch = scratch();
    for (id, lists, reason) in [
        ("sampler-state", "--sampler sampler-state,grid --filter nearest", "same result each time"),
        ("filter-overrun", "--sampler grid --filter filter-overrun,nearest", "outside a batch"),
        ("post-dims", "--sampler grid --filter nearest --post post-dims", "flat"),
        ("kernel-wide", "--sampler grid --filter ewa:kernel=kernel-wide,nearest", "its radius"),
    ] {
        faulty::library(&scratch, id);
        // The second time, all that can be is cached.
        for _ in 0..2 {
            scratch.aalab(&format!("{RUN} --plugins plugins {lists}")).exits(1).says(reason);
            let (failed, others): (Vec<_>, Vec<_>) =
                cells(&scratch).into_iter().partition(|cell| cell["status"] == "invalid");
            assert_eq!((failed.len(), others.len()), (1, 1), "{id}");
            assert!(failed[0]["blamed"].as_str().unwrap().contains(id));
            assert!(failed[0]["rmse"].is_null() && others[0]["rmse"].is_number());
            let mut shell = Command::new("sh");
            shell
                .args(["-c", failed[0]["command"].as_str().unwrap()])
                .current_dir(scratch.path(""));
            Finished::of(shell.env("AALAB_CACHE", scratch.path("cache"))).exits(1).says(reason);
        }
    }
    let line = format!("{RUN} --plugins plugins --sampler grid --filter nearest");
    scratch.aalab(&format!("{line} --pixel-kernel kernel-wide")).exits(1).says("its radius");
}

#[test]
fn a_crash_after_a_fork_is_a_crash() {
    let scratch = scratch();
    careless(&scratch, "forks", "");
    // A worker of one thread runs it in a copy of itself, and one of two runs it directly.
    for threads in [1, 2] {
        let lists = "--sampler grid --filter forks";
        scratch.aalab(&format!("{RUN} --plugins plugins {lists} --threads {threads}")).exits(1);
        let cell = &cells(&scratch)[0];
        assert_eq!([&cell["status"], &cell["blamed"]], ["crashed", "forks"]);
        assert!(cell["reason"].as_str().unwrap().contains("SIGSEGV"));
    }
}

fn helper(scratch: &Scratch, folder: &str, grey: f32) {
    let source = scratch.write("helper.c", format!("float helper_grey(void) {{ return {grey}; }}"));
    compile(scratch, source.to_str().unwrap(), &format!("{folder}/libhelper.so"), "");
}

const HELPED: &str = "-DHELPED -Lplugins -lhelper -Wl,-rpath,";

#[test]
fn a_helper_library_is_found_and_its_rebuild_is_seen() {
    let scratch = scratch();
    for folder in ["$ORIGIN", scratch.path("plugins").to_str().unwrap()] {
        helper(&scratch, "plugins", 0.0);
        careless(&scratch, "helped", &format!("{HELPED}{folder}"));
        for (grey, byte, count) in
            [(0.2, 51, "1 rendered"), (0.4, 102, "1 rendered"), (0.2, 51, "1 cached")]
        {
            helper(&scratch, "plugins", grey);
            let line = format!("{RUN} --plugins plugins --sampler grid --filter helped");
            scratch.aalab(&line).exits(0).says(count);
            let path = format!("out/{}", cells(&scratch)[0]["image"].as_str().unwrap());
            assert!(picture(&scratch, &path).iter().all(|&value| value == byte), "{folder} {grey}");
        }
    }
}

#[test]
fn a_plugin_never_runs_with_the_wrong_helper() {
    let scratch = scratch();
    helper(&scratch, "plugins", 0.2);
    helper(&scratch, "other", 0.4);
    careless(&scratch, "helped", &format!("{HELPED}$ORIGIN"));
    careless(&scratch, "namesake", &format!("-DSAMPLER {HELPED}$ORIGIN/../other"));
    scratch.aalab(&format!("{RUN} --plugins plugins --sampler namesake --filter helped")).exits(0);
    assert_eq!(cells(&scratch)[0]["status"], "unsupported");

    careless(&scratch, "rebuilds", "");
    let line =
        format!("{RUN} --plugins plugins --sampler grid --filter rebuilds,helped --threads 1");
    scratch.aalab(&line).exits(2).says("libhelper.so changed during the run");
}

#[test]
fn a_machine_short_of_memory_blames_no_plugin() {
    let scratch = scratch();
    careless(&scratch, "needs-memory", "");
    scratch.write("large.json", edited(faulty::WALL, "\"size\": 32", "\"size\": 2048"));
    // In the first the plugin reports it, and in the second Rust's runtime ends the worker.
    for line in [
        format!("{RUN} --plugins plugins --sampler grid --filter needs-memory"),
        edited(RUN, "wall", "large") + " --sampler grid,sobol --filter summed-area --threads 2",
    ] {
        let mut command = scratch.command(line.split_whitespace());
        let limit = libc::rlimit { rlim_cur: 120 << 20, rlim_max: 120 << 20 };
        // SAFETY: one system call, which only reads the struct.
        unsafe {
            command.pre_exec(move || {
                libc::setrlimit(libc::RLIMIT_DATA, &limit);
                Ok(())
            })
        };
        Finished::of(&mut command).exits(2).says("this machine is short of memory");
        assert!(!scratch.path("out/results.json").exists());
    }
}

#[test]
fn a_killed_worker_is_excused_only_if_the_kernel_was_out_of_memory() {
    let scratch = scratch();
    careless(&scratch, "is-killed", "");
    compile(&scratch, "other_system.c", "mock.so", "");
    let line =
        format!("{RUN} --plugins plugins --sampler grid,sobol --filter is-killed --threads 2");
    let mut command = scratch.command(line.split_whitespace());
    command.env("LD_PRELOAD", scratch.path("mock.so"));
    Finished::of(&mut command).exits(1).says("the filter `is-killed` was killed");
    Finished::of(command.env("VMSTAT", "vmstat")).exits(2).says("this machine is short of memory");
}
