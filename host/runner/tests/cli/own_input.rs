//! No command's output replaces its own input, and no baseline passes by checking nothing.

use crate::fixtures::{SMALL, contents, room};

#[test]
fn output_that_would_replace_an_input_is_refused() {
    let scratch = room();
    let run = format!("run scenes --sampler grid --filter nearest {SMALL}");
    scratch.aalab(&format!("{run} --out own/report")).exits(0);
    scratch.aalab("mipmap maps/tiles.png --out own/levels").exits(0);
    scratch.aalab("compare maps/tiles.png maps/tiles.png --maps own/maps").exits(0);
    let mut lines = vec![
        format!("{run} --baseline own/report/results.json --out own/report"),
        format!("{run} --baseline own/report --out ./own/absent/../report/"),
        "merge own/report --out own/report".into(),
        "resize own/maps/flip.png own/../own/maps/flip.png --size 2x2".into(),
        "mipmap own/levels/level_1.png --out own/levels".into(),
        "mipmap own/levels/level_0.png --format exr --out own/levels".into(),
        "compare maps/tiles.png own/maps/error.png --maps own/maps".into(),
    ];
    #[cfg(unix)]
    std::os::unix::fs::symlink("own/report/results.json", scratch.path("link.json")).unwrap();
    if cfg!(unix) {
        lines.push(format!("{run} --baseline link.json --out own/report"));
    }
    let earlier = contents(&scratch.path("own"));
    for line in lines {
        scratch.aalab(&line).exits(2).says("the output would replace it");
        assert!(contents(&scratch.path("own")) == earlier, "{line}");
    }

    // A copy under another name is the user's file, which a run leaves alone.
    let copy = scratch.path("own/report/accepted.json");
    std::fs::copy(scratch.path("own/report/results.json"), &copy).unwrap();
    scratch.aalab(&format!("{run} --baseline own/report/accepted.json --out own/report")).exits(0);
    assert!(copy.is_file());
}

#[test]
fn a_baseline_says_what_it_cannot_check() {
    let scratch = room();
    let run = |flags: &str| scratch.aalab(&format!("run scenes --sampler grid {SMALL} {flags}"));
    run("--filter nearest --out accepted").exits(0);
    run("--filter nearest,bilinear --baseline accepted").exits(0).says("only 1 of this run's 2");

    let mut results = scratch.json("accepted/results.json");
    results["cells"][0]["status"] = "unsupported".into();
    results["cells"][0].as_object_mut().unwrap().remove("image");
    scratch.write("empty.json", results.to_string());
    run("--filter nearest --baseline empty.json").exits(2).says("nothing could be worse");
}
