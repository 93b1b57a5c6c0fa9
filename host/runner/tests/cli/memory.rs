//! Large images take little memory, and a run fits its workers to what there is.

use std::os::unix::process::CommandExt;

use image::{Rgb, RgbImage};

use crate::faulty::WALL;
use crate::fixtures::edited;
use crate::support::{Finished, Scratch};

fn within(megabytes: u64, scratch: &Scratch, line: &str) -> Finished {
    let mut command = scratch.command(line.split_whitespace());
    let limit = libc::rlimit { rlim_cur: megabytes << 20, rlim_max: megabytes << 20 };
    // SAFETY: one system call, which only reads the struct.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_DATA, &limit);
            Ok(())
        })
    };
    Finished::of(&mut command)
}

/// As floats the photograph is 256 MB. Its bytes, the filter's levels and their floats come to 304.
#[test]
fn a_photograph_is_never_in_memory_as_floats() {
    let scratch = Scratch::new();
    let photograph = RgbImage::from_fn(4096, 4096, |x, y| Rgb([x as u8, y as u8, (x / 16) as u8]));
    photograph.save(scratch.path("large.jpg")).unwrap();
    within(100, &scratch, "resize large.jpg small.png --size 300x200 --threads 1").exits(0);

    let mut scene: serde_json::Value = serde_json::from_str(WALL).unwrap();
    let cube = scene["groups"][1]["primitives"][0].as_object_mut().unwrap();
    cube.remove("texturePattern").unwrap();
    cube.insert("textureFile".into(), "large.jpg".into());
    scratch.write("wall.json", scene.to_string());
    let render = "render wall.json --size 8x8 --filter trilinear --threads 1 --out wall.png";
    within(450, &scratch, render).exits(0);
}

#[test]
fn fewer_workers_take_a_scene_that_does_not_fit_and_give_the_same_figures() {
    let run = |megabytes: &str| {
        let scratch = Scratch::new();
        scratch.write("small.json", WALL);
        scratch.write("large.json", edited(WALL, "\"size\": 32", "\"size\": 1024"));
        let line = "run small.json large.json --size 44x12 --sampler grid,sobol --threads 2 \
                    --filter bilinear,trilinear --no-analysis --out out";
        let mut command = scratch.command(line.split_whitespace());
        let finished = Finished::of(command.env("SLURM_MEM_PER_NODE", megabytes));
        let notices = finished.stderr.lines().filter(|line| line.contains("workers"));
        let notices: Vec<_> = notices.map(str::to_owned).collect();
        finished.exits(0);
        let cells = scratch.json("out/results.json")["cells"].as_array().unwrap().clone();
        let keys = ["scene", "sampler", "filter", "status", "rmse", "flip", "image"];
        let figures: Vec<_> = cells.iter().map(|cell| keys.map(|key| cell[key].clone())).collect();
        (notices, figures)
    };
    let [(none, expected), (notices, figures)] = ["1000", "200"].map(run);
    assert!(none.is_empty(), "{none:?}");
    let is_of_large = |line: &str| line.ends_with("fewer than 2 workers: 1 on large");
    assert!(matches!(&notices[..], [line] if is_of_large(line)), "{notices:?}");
    assert_eq!((figures.len(), figures), (8, expected));
}
