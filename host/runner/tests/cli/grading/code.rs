//! Submitted programs, builds and plugins: what they can reach, their limits, and what they leave.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{STAFF, class, copy, digest, text};
use crate::fixtures::{contents, eventually};
use crate::support::{Finished, Scratch};

/// Draws the right image, with noise of its own.
const RENDER: &str = "\"$AALAB\" \"$1\" --seed 7";

fn write_program(scratch: &Scratch, name: &str, body: &str) {
    let aalab = env!("CARGO_BIN_EXE_aalab");
    let path = scratch.write(name, format!("#!/bin/sh\nAALAB='{aalab}'\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn compile(scratch: &Scratch, source: &str, flags: &str) {
    scratch.write("source.c", source);
    let mut compiler = Command::new("cc");
    Finished::of(compiler.arg("source.c").args(flags.split(' ')).current_dir(scratch.path("")))
        .exits(0);
}

/// The class, with `grid` as its only case that has an image.
fn one_case() -> Scratch {
    let scratch = class();
    fs::remove_file(scratch.path(format!("{STAFF}/strat.png"))).unwrap();
    scratch
}

fn first_log(scratch: &Scratch, submission: usize) -> String {
    let grades = scratch.json("grades/grades.json");
    grades["submissions"][submission]["cases"][0]["log"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn programs_run_in_a_scratch_folder() {
    let scratch = class();
    let programs = [
        ("chatty", format!("head -c 3000000 /dev/zero | tr '\\0' .; {RENDER}")),
        ("crashes", "echo last words; kill -SEGV $$".to_owned()),
        ("crashes-late", format!("{RENDER}; exit 3")),
        ("idle", "rm -r scenefiles template_inis".to_owned()),
        ("links", format!("ln -s '{}'/grid.png student_outputs", scratch.path(STAFF).display())),
        ("one-ray", format!("{RENDER} --sampler grid --spp 1")),
    ];
    programs.iter().for_each(|(name, body)| write_program(&scratch, name, body));
    scratch.write("text", "not a program");
    scratch.write("notes.txt", "nobody's");
    let course = contents(&scratch.path("course"));
    let names = programs.map(|(name, _)| name).join(" ");
    scratch
        .aalab(&format!("grade --course course --program {names} text notes.txt --out grades"))
        .exits(1);
    let expected = [
        "chatty 11 pass ungraded pass",
        "crashes 0 crashed ungraded crashed",
        "crashes-late 11 pass ungraded pass",
        "idle 0 missing ungraded missing",
        "links 0 missing ungraded missing",
        "one-ray 0 no-antialiasing ungraded no-antialiasing",
        "text 0 crashed ungraded crashed",
    ];
    assert_eq!(digest(&scratch, "grades"), expected);
    assert_eq!(first_log(&scratch, 1), "last words\n");
    assert!(contents(&scratch.path("course")) == course);
    assert!(!scratch.path("student_outputs").exists());
}

#[test]
fn a_program_reaches_its_own_files_and_no_others() {
    let scratch = one_case();
    scratch.aalab("grade --course course --images ada --out grades").exits(0);
    for place in ["downloads/grid.png", "bob/scenefiles/grid.png", "bob/renamed.png"] {
        copy(&scratch, &format!("{STAFF}/grid.png"), place);
    }
    scratch.write("bob/data.txt", "");
    write_program(&scratch, "cy/ray", "");
    let (reference, root) = (format!("{STAFF}/grid.png"), scratch.path(""));
    let files = [
        "bob/data.txt",
        "bob/renamed.png",
        "bob/scenefiles/grid.png",
        "cache/aalab-1/lock",
        "cy/ray",
        "downloads/grid.png",
        "grades/grades.json",
        &reference,
    ];
    let tries =
        files.map(|file| format!("cat '{}{file}' >/dev/null 2>&1 && echo {file}", root.display()));
    let write = format!("touch '{}bob/new' 2>/dev/null && echo wrote", root.display());
    write_program(&scratch, "bob/ray", &format!("{}\n{write}\necho $MY_TOKEN", tries.join("\n")));
    let reached = |more: &[&str]| {
        let mut command = scratch
            .command("grade --course course --program bob/ray cy/ray --out grades".split(' '));
        Finished::of(command.args(more).env("MY_TOKEN", "token")).exits(1);
        first_log(&scratch, 1).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(reached(&[]), "bob/data.txt");
    assert_eq!(reached(&["--allow-read", "downloads"]), "bob/data.txt downloads/grid.png");
    assert_eq!(reached(&["--unconfined"]), format!("{} wrote token", files.join(" ")));
}

#[test]
fn a_program_has_no_network() {
    let scratch = one_case();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let source = "#include <arpa/inet.h>\n#include <unistd.h>\n\
        static void greet(int kind, int port) {\n\
            struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};\n\
            int line = socket(AF_INET, kind, 0);\n\
            if (connect(line, (struct sockaddr *)&to, sizeof to) == 0) send(line, \"x\", 1, 0);\n\
        }\n\
        int main(void) { greet(SOCK_STREAM, TCP); greet(SOCK_DGRAM, UDP); }\n";
    let [tcp_port, udp_port] = [tcp.local_addr(), udp.local_addr()].map(|it| it.unwrap().port());
    compile(&scratch, source, &format!("-DTCP={tcp_port} -DUDP={udp_port} -o ray"));
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    for (flag, is_heard) in [("", false), ("--unconfined", true)] {
        scratch
            .aalab(&format!("grade --course course --program ray {flag} --out grades"))
            .exits(1)
            .says("exited with status 0");
        assert_eq!([tcp.accept().is_ok(), udp.recv(&mut [0]).is_ok()], [is_heard; 2]);
    }
}

#[test]
fn a_program_finds_the_libraries_that_it_was_linked_to() {
    let scratch = one_case();
    let linked = |folder: &str, name: &str| {
        let folder = scratch.path(folder);
        fs::create_dir_all(&folder).unwrap();
        format!("-L{0} -l{name} -Wl,-rpath,{0}", folder.display())
    };
    let (inner, outer) = (linked("home/icu", "inner"), linked("home/kits/6.5/lib", "outer"));
    compile(&scratch, "int inner(void) { return 42; }", "-shared -fPIC -o home/icu/libinner.so");
    let source = "int inner(void); int outer(void) { return inner(); }";
    compile(&scratch, source, &format!("-shared -fPIC -o home/kits/6.5/lib/libouter.so {inner}"));
    compile(
        &scratch,
        "int outer(void); int main(void) { return outer(); }",
        &format!("-o ray {outer}"),
    );
    scratch.aalab("grade --course course --program ray --out grades").exits(1).says("status 42");
}

#[test]
fn a_plugin_is_confined_from_the_moment_that_it_loads() {
    let scratch = one_case();
    let source = format!(
        "#include <stdio.h>\n__attribute__((constructor)) static void start(void) {{\n\
         fprintf(stderr, \"read %d, wrote %d\", !!fopen(\"{}/grid.png\", \"r\"), !!fopen(\"{}\", \"w\"));\n}}\n",
        scratch.path(STAFF).display(),
        scratch.path("new").display()
    );
    compile(&scratch, &source, "-shared -fPIC -o a.so");
    for (flag, log) in [("", "read 0, wrote 0"), ("--unconfined", "read 1, wrote 1")] {
        scratch.aalab(&format!("grade --course course --plugin a.so {flag} --out grades")).exits(1);
        assert!(first_log(&scratch, 0).contains(log), "{}", first_log(&scratch, 0));
    }
    scratch.write("b.so", super::bundled_library(&scratch, "grid"));
    scratch.aalab("grade --course course --plugin b.so --out right").exits(0);
    assert_eq!(digest(&scratch, "right"), ["b.so 5 pass pass pass ungraded ungraded"]);
}

/// Makes the command see a kernel without Landlock.
fn without_landlock(command: &mut Command) -> &mut Command {
    let step = |code: u32, k: u32, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, libc::SYS_landlock_create_ruleset as u32, 1),
        step(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32, 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    // SAFETY: the closure makes only system calls, which read a program that outlives them.
    unsafe {
        command.pre_exec(move || {
            let program = libc::sock_fprog { len: 4, filter: steps.as_mut_ptr() };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program);
            Ok(())
        })
    }
}

#[test]
fn code_runs_unconfined_only_when_told_to() {
    let scratch = one_case();
    write_program(&scratch, "ray", RENDER);
    let grade = |line: &str| {
        let words = format!("grade --course course {line} --out grades");
        Finished::of(without_landlock(&mut scratch.command(words.split(' '))))
    };
    grade("--program ray").exits(2).says("no Landlock").says("--unconfined");
    grade("--plugin ray").exits(2).says("--unconfined");
    grade("--program ray --unconfined").exits(0);
    grade("--images ada").exits(0);
}

/// Whether any process has this word in its command line.
fn is_running(word: &str) -> bool {
    let lines =
        fs::read_dir("/proc").unwrap().flatten().flat_map(|it| fs::read(it.path().join("cmdline")));
    lines.into_iter().any(|line| String::from_utf8_lossy(&line).contains(word))
}

#[test]
fn a_program_and_its_children_are_held_to_the_limits() {
    let scratch = one_case();
    let nap = format!("601.{}", std::process::id());
    write_program(&scratch, "hangs", &format!("setsid sleep {nap} & wait"));
    write_program(&scratch, "spins", "while :; do :; done");
    scratch
        .aalab("grade --course course --program hangs spins --timeout 0.3 --out grades")
        .exits(1);
    assert_eq!(
        digest(&scratch, "grades"),
        ["hangs 0 timeout ungraded ungraded", "spins 0 timeout ungraded ungraded"]
    );
    assert!(!is_running(&nap));
    // `tail` keeps the whole of a line, and the pipe stays open.
    write_program(&scratch, "greedy", "(head -c 200000000 /dev/zero; sleep 600) | tail -n 1");
    scratch.aalab("grade --course course --program greedy --memory-limit 64 --out greed").exits(1);
    assert_eq!(digest(&scratch, "greed"), ["greedy 0 memory ungraded ungraded"]);
}

#[test]
fn load_takes_none_of_a_programs_time() {
    let scratch = one_case();
    let source =
        "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 5) {} return 42; }";
    compile(&scratch, source, "-o ray");
    // SAFETY: a plain query.
    let core = unsafe { libc::sched_getcpu() } as usize;
    // SAFETY: the set is plain numbers, and the call only reads it.
    let pin = move || unsafe {
        let mut cores = std::mem::zeroed();
        libc::CPU_SET(core, &mut cores);
        libc::sched_setaffinity(0, size_of_val(&cores), &cores);
    };
    let mut command = scratch
        .command("grade --course course --program ray --timeout 0.6 --out grades".split(' '));
    // SAFETY: `pin` makes only a system call.
    unsafe {
        command.pre_exec(move || {
            pin();
            Ok(())
        })
    };
    // With five rivals on its core, a fifth of a CPU second takes 1.2 s.
    let is_done = AtomicBool::new(false);
    let finished = std::thread::scope(|scope| {
        for _ in 0..5 {
            scope.spawn(|| {
                pin();
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let finished = Finished::of(&mut command);
        is_done.store(true, Ordering::Relaxed);
        finished
    });
    finished.exits(1).says("status 42");
}

#[test]
fn nothing_outlives_a_grader_that_is_killed() {
    let scratch = one_case();
    let nap = format!("602.{}", std::process::id());
    write_program(&scratch, "ray", &format!("mkdir -p a/b; chmod 0 a; setsid sleep {nap} & wait"));
    fs::create_dir(scratch.path("tmp")).unwrap();
    let mut command =
        scratch.command("grade --course course --program ray --out grades".split(' '));
    command.env("TMPDIR", scratch.path("tmp")).stderr(Stdio::null());
    let is_clean = || fs::read_dir(scratch.path("tmp")).unwrap().next().is_none();
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        let mut grader = command.spawn().unwrap();
        eventually("the program starts", || is_running(&format!("sleep\0{nap}")));
        // SAFETY: a plain system call, on a child that has not been waited for.
        unsafe { libc::kill(grader.id() as libc::pid_t, signal) };
        assert_eq!(grader.wait().unwrap().signal(), Some(signal));
        assert!(signal == libc::SIGKILL || is_clean());
        eventually("the program ends and its folder goes", || !is_running(&nap) && is_clean());
    }
    assert!(!scratch.path("grades/grades.json").exists());
}

#[test]
fn what_a_deadline_cuts_off_waits_for_review() {
    let scratch = class();
    write_program(&scratch, "ray", "sleep 600");
    scratch.aalab("grade --course course --program ray --deadline 0.5 --out grades").exits(0);
    assert_eq!(digest(&scratch, "grades"), ["ray 0 not-run ungraded not-run"]);
}

#[test]
fn a_program_gets_each_value_in_one_spelling() {
    let scratch = one_case();
    let config = "course/template_inis/antialias/grid.ini";
    let typed =
        text(&scratch, config).replace("= grid", "= 'Grid' # mine").replace("= 4\n", "= 4.0\n");
    scratch.write(config, typed + "[feature]\nSHADOWS = off\nblur = yes\n");
    write_program(&scratch, "ray", "cat \"$1\"");
    let grade = |more: &str| {
        scratch.aalab(&format!("grade --course course --program ray {more} --out grades"))
    };
    grade("--set parallel=on --set Settings/tiles=8").exits(1);
    let log = first_log(&scratch, 0);
    for line in [
        "shadows = false",
        "parallel = true",
        "blur = true\n\n[Settings]",
        "samples-per-pixel = 4",
        "super-sampler-pattern = \"grid\"",
        "tiles = 8",
    ] {
        assert!(log.contains(&format!("    {line}\n")), "no {line} in {log}");
    }
    grade("--set paralel=on").exits(2).says("the nearest known key is parallel");
    grade("--set parallel=maybe").exits(2).says("expected true or false");
}

#[test]
fn each_submission_is_built_in_a_copy() {
    let scratch = one_case();
    let runs =
        "#include <unistd.h>\nint main(int count, char **words) { return execv(AALAB, words); }\n";
    let right = format!("#define AALAB \"{}\"\n{runs}", env!("CARGO_BIN_EXE_aalab"));
    scratch.write("class/ada/upload/main.c", right);
    scratch.write("class/ada/upload/Makefile", "");
    scratch.write("class/bob/main.c", "int main(void) { return undeclared; }\n");
    let reference = scratch.path(format!("{STAFF}/grid.png"));
    scratch.write(
        "class/cy/main.c",
        format!("asm(\".incbin \\\"{}\\\"\");\nint main(void) {{}}\n", reference.display()),
    );
    let before = contents(&scratch.path("class"));
    let build = |command: &str| {
        let words =
            "grade --course course --program class/ada class/bob class/cy --out grades --build";
        scratch.run(words.split(' ').chain([command]))
    };
    build("mkdir out && cc -c main.c && cc main.o -o out/ray").exits(1);
    let expected = [
        "ada 5 pass ungraded ungraded",
        "bob 0 build ungraded ungraded",
        "cy 0 build ungraded ungraded",
    ];
    assert_eq!(digest(&scratch, "grades"), expected);
    assert!(text(&scratch, "grades/submissions/bob/index.html").contains("undeclared"));
    assert!(contents(&scratch.path("class")) == before);
    build("no-such-tool").exits(2).says("no submission builds").says("no-such-tool");
    assert_eq!(digest(&scratch, "grades"), expected);
}
