//! Nothing is lost to a signal, a full disk, a second run, a damaged cache or `--out`.

use std::fs;
use std::process::Stdio;

use crate::fixtures::*;
use crate::support::{Finished, Scratch};

fn line(flags: &str) -> String {
    format!("run scenes --filter trilinear {SMALL} {flags}")
}

fn cache_entries(scratch: &Scratch) -> Vec<std::path::PathBuf> {
    let files = contents(&scratch.path("cache")).into_iter();
    let entries = files.filter(|(path, _)| !path.ends_with("lock") && !path.ends_with("trimmed"));
    entries.map(|(path, _)| scratch.path("cache").join(path)).collect()
}

#[test]
fn two_runs_share_a_cache_and_even_a_folder() {
    let scratch = room();
    let start = |out: &str| {
        let line = line(&format!("--sampler grid,random,sobol --spp 1,4 --out {out}"));
        let mut command = scratch.command(line.split_whitespace());
        Background(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    };
    for mut run in ["a", "b", "b"].map(start) {
        assert_eq!(run.0.wait().unwrap().code(), Some(0));
    }
    assert_eq!(untimed_results(&scratch, "a"), untimed_results(&scratch, "b"));
    assert!(contents(&scratch.path("a/images")) == contents(&scratch.path("b/images")));
}

#[test]
fn damaged_cache_entries_are_rebuilt() {
    let scratch = room();
    scratch.aalab(&line("--sampler grid,random --out 0")).exits(0);
    let damages: [fn(&mut Vec<u8>); 2] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
        },
    ];
    // Each kind alone, so that whole entries point at damaged ones, and then all together.
    let kinds = ["images", "truth", "libraries", "levels", "cells", "cache"];
    for (index, kind) in kinds.into_iter().enumerate() {
        let mut entries = cache_entries(&scratch);
        entries.retain(|path| path.iter().any(|part| part == kind));
        assert!(!entries.is_empty(), "the cache has no {kind}");
        for path in entries {
            let mut bytes = fs::read(&path).unwrap();
            damages[index % 2](&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        scratch.aalab(&line(&format!("--sampler grid,random --out {kind}-out"))).exits(0);
        let out = format!("{kind}-out");
        assert_eq!(untimed_results(&scratch, &out), untimed_results(&scratch, "0"), "{kind}");
        assert!(contents(&scratch.path(out + "/images")) == contents(&scratch.path("0/images")));
    }
}

#[test]
fn the_cache_keeps_its_bound_and_can_be_cleared() {
    let scratch = room();
    let bytes =
        || cache_entries(&scratch).iter().map(|path| path.metadata().unwrap().len()).sum::<u64>();
    scratch.aalab(&line("--sampler grid")).exits(0);
    assert!(bytes() > 1 << 20);
    // A lower bound holds at once, even for a run that adds nothing.
    let mut bounded = scratch.command(line("--sampler grid").split_whitespace());
    for _ in 0..2 {
        Finished::of(bounded.env("AALAB_CACHE_LIMIT", "1")).exits(0);
        assert!(bytes() <= 1 << 20);
    }
    let notes = scratch.write("cache/notes.txt", "mine");
    scratch.aalab("cache clear").exits(0);
    assert_eq!(cache_entries(&scratch), [notes]);
    scratch.aalab(&line("--sampler grid")).exits(0).says("1 rendered");
}

#[test]
fn out_never_touches_a_file_that_aalab_did_not_write() {
    let scratch = room();
    for name in ["index.html", "results.json"] {
        let path = scratch.write(&format!("site/{name}"), "mine");
        scratch.aalab(&line("--sampler grid --out site")).exits(2).says("aalab did not write it");
        assert_eq!(contents(&scratch.path("site")), [(name.into(), b"mine".into())].into());
        fs::remove_file(path).unwrap();
    }
    let mine =
        ["site/notes.txt", "site/images/holiday.png"].map(|name| scratch.write(name, "mine"));
    scratch.aalab(&line("--sampler grid,sobol --out site")).exits(0);
    let cells = &scratch.json("site/results.json")["cells"];
    let path = |key: &str| scratch.path("site").join(cells[1][key].as_str().unwrap());
    fs::write(path("image"), "mine").unwrap();
    scratch.aalab(&line("--sampler grid --out site")).exits(0);
    assert!(!path("diff").exists(), "aalab's own stale files go");
    for path in mine.into_iter().chain([path("image")]) {
        assert_eq!(fs::read(path).unwrap(), b"mine");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::process::CommandExt;

    use super::*;

    /// Once loaded, it hangs for as long as the file `gate` exists, with a child that does the same.
    const GATE: &str = r#"
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((constructor)) static void wait_at_gate(void) {
            if (access("gate", F_OK)) return;
            int child = fork();
            FILE *waiting = fopen("waiting", "a");
            fprintf(waiting, "%d\n", getpid());
            fclose(waiting);
            while (!access("gate", F_OK)) usleep(10000);
            if (!child) _exit(0);
        }"#;

    fn is_alive(process: &str) -> bool {
        let status = fs::read_to_string(format!("/proc/{process}/status"));
        status.is_ok_and(|status| !status.contains("zombie"))
    }

    #[test]
    fn a_signal_leaves_the_report_whole_and_no_worker_and_the_next_run_resumes() {
        let scratch = room();
        let build = c_sampler(&scratch, "gated");
        scratch.write("gated/gate.c", GATE);
        build("gate.c");
        // With its contract checks cached, the plugin is first loaded for its cell.
        scratch.aalab(&line("--plugins gated --sampler grid,gated")).exits(0);

        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
            let earlier = contents(&scratch.path("reports"));
            let flags = "--plugins gated --sampler grid,random,gated --threads 1 --timeout 600";
            let line = line(&format!("{flags} --seed {signal}"));
            scratch.write("gate", "");
            let waiting = scratch.write("waiting", "");
            let waiting = || fs::read_to_string(&waiting).unwrap();
            let mut command = scratch.command(line.split_whitespace());
            // SAFETY: one system call. A shell's background job starts with SIGINT ignored.
            unsafe {
                command.pre_exec(|| {
                    libc::signal(libc::SIGINT, libc::SIG_DFL);
                    Ok(())
                })
            };
            let mut run = Background(command.stderr(Stdio::null()).spawn().unwrap());
            eventually("the plugin hangs", || waiting().lines().count() == 2);
            assert!(waiting().lines().all(is_alive));
            // SAFETY: a plain system call, on a child that has not been reaped.
            unsafe { libc::kill(run.0.id() as libc::pid_t, signal) };
            assert!(!run.0.wait().unwrap().success());
            eventually("the workers end", || !waiting().lines().any(is_alive));
            assert!(contents(&scratch.path("reports")) == earlier);

            fs::remove_file(scratch.path("gate")).unwrap();
            scratch.aalab(&line).exits(0).says("1 rendered, 2 cached");
        }
    }

    /// A cap on the size of files makes writes fail part of the way through, as a full disk does.
    #[test]
    fn a_failed_write_leaves_earlier_output_whole() {
        let scratch = room();
        scratch.aalab(&line("--sampler grid --out outputs")).exits(0);
        scratch.aalab("room.ini").exits(0);
        let earlier = contents(&scratch.path("outputs"));
        let run = line("--sampler grid,random --out outputs");
        for (line, most) in [("room.ini --spp 9", 300), (&run, 300), (&run, 4000)] {
            let mut command = scratch.command(line.split_whitespace());
            // SAFETY: two system calls, the second of which only reads the struct.
            unsafe {
                command.pre_exec(move || {
                    libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
                    libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
                    Ok(())
                })
            };
            Finished::of(&mut command).exits(2).says("cannot write");
            assert!(contents(&scratch.path("outputs")) == earlier, "{line}");
        }
        scratch.aalab(&run).exits(0);
    }
}
