//! The 2D light tracer, through the program.

use serde_json::json;

use crate::boards::{board, entry, run};
use crate::support::Scratch;

#[test]
fn good_samplers_win_on_a_board_of_their_own() {
    let scratch = Scratch::new();
    let samplers = "sobol,stratified,random,msaa,adaptive-variance";
    let results = run(
        &scratch,
        &format!("optical-bench prism --size 64x48 --sampler {samplers} --filter nearest --spp 16"),
    );
    let (light, path) = (board(&results, "light-samplers"), board(&results, "path-samplers"));
    assert_eq!((&light["scenes"], &path["scenes"]), (&json!(["optical-bench"]), &json!(["prism"])));
    let error = |name| entry(light, name)["error"].as_f64().unwrap();
    assert!(error("sobol") < 0.9 * error("random") && error("stratified") < error("random"));
    assert_eq!(light["unranked"].as_array().unwrap().len(), 2);
    assert_eq!(path["unranked"], json!([]));
    for cell in results["cells"].as_array().unwrap() {
        let cannot_apply = cell["scene"] == "optical-bench"
            && (cell["sampler"] == "msaa" || cell["sampler"] == "adaptive-variance");
        assert_eq!(cell["status"], if cannot_apply { "unsupported" } else { "ok" });
    }
}

#[test]
fn frames_follow_the_keyframes_and_what_cannot_apply_is_refused() {
    let scratch = Scratch::new();
    let render = |flags: &str| scratch.aalab(&format!("render optical-bench --size 48x36 {flags}"));
    render("--out still.png").exits(0);
    render("--frames 20 --out frames").exits(0);
    let open = |path: &str| image::open(scratch.path(path)).unwrap().into_rgb8();
    assert!(open("still.png") == open("frames/frame_0000.png"));
    assert!(open("still.png") != open("frames/frame_0019.png"));

    for flags in ["--view ideal", "--view rays", "--explain 1,1"] {
        render(flags).exits(2).says("light-2d has none");
    }
    for flags in ["--post lens-blur", "--post nl-means", "--temporal taa --frames 2 --out taa"] {
        render(flags).exits(2).says("no ray leaves the camera");
    }
    render("--lights directional").exits(2).says("no light shines within the plane");
    let textured = "render glass --size 48x36 --integrator light-2d --filter ewa";
    scratch.aalab(textured).exits(0).says("no texture is read");
}
