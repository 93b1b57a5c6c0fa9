//! Keyframes, and the scene that they give at a time.

use std::f64::consts::{FRAC_PI_2, PI};

use aalab_scene::{Camera, CameraAnimation, Child, Group, Interpolation, Scene, Track};
use glam::{DAffine3, DQuat, DVec3};

use crate::{parse, scene_with, scene_with_group};

const CUBE: &str = r#""primitives": [{"type": "cube"}]"#;

fn with_group(keys: &str) -> Scene {
    parse(&scene_with_group(&format!("{CUBE}, {keys}"))).unwrap()
}

fn camera_text(keys: &str) -> String {
    scene_with_group(CUBE).replace(r#""heightAngle": 30"#, &format!(r#""heightAngle": 30, {keys}"#))
}

fn group_of(scene: &Scene) -> &Group {
    let Child::Group(group) = &scene.root.children[0] else { panic!("it is a template") };
    group
}

fn transform(scene: &Scene, seconds: f64) -> DAffine3 {
    group_of(scene).transform_at(Some(seconds))
}

fn camera(scene: &Scene, seconds: f64) -> Camera {
    scene.camera_at(seconds, || 5.0)
}

#[track_caller]
fn assert_near(got: DVec3, want: [f64; 3]) {
    assert!(got.abs_diff_eq(want.into(), 1e-9), "{got} is not {want:?}");
}

#[test]
fn a_group_starts_from_its_own_values_and_holds_its_last() {
    let scene = with_group(
        r#""translate": [1, 0, 0], "scale": [2, 2, 2], "rotate": [0, 1, 0, 30],
        "matrix": [[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]],
        "keyframes": [{"time": 1, "scale": [4, 4, 4]}, {"time": 2, "translate": [5, 0, 0]}]"#,
    );
    assert!(transform(&scene, 0.0).abs_diff_eq(group_of(&scene).transform, 1e-12));
    assert_near(transform(&scene, 0.5).translation, [2.0, 3.0, 0.0]);
    assert_near(transform(&scene, 1.5).translation, [4.0, 4.0, 0.0]);
    assert_near(transform(&scene, 99.0).translation, [5.0, 4.0, 0.0]);
}

#[test]
fn one_keyframe_makes_whole_turns() {
    let scene = with_group(r#""keyframes": [{"time": 8, "rotate": [0, 0, 2, 720]}]"#);
    assert_near(transform(&scene, 1.0).matrix3.x_axis, [0.0, 1.0, 0.0]);
    assert_near(transform(&scene, 6.0).matrix3.x_axis, [-1.0, 0.0, 0.0]);
}

#[test]
fn each_interpolation_has_its_closed_form() {
    let keys = r#""keyframes": [{"time": 2, "translate": [8, 0, 0]}]"#;
    // From rest to rest, a cubic is 3t^2 - 2t^3.
    for (word, want) in [("step", 0.0), ("linear", 2.0), ("smooth", 1.25)] {
        let scene = with_group(&format!(r#"{keys}, "interpolation": "{word}""#));
        assert_near(transform(&scene, 0.5).translation, [want, 0.0, 0.0]);
    }
    // Hermite's form reproduces any cubic from its values and slopes: here t^3, from 1 to 3.
    let values = vec![99.0, 1.0, 3.0, 27.0, 27.0, 99.0];
    let cubic = Track::new(Interpolation::CubicSpline, vec![1.0, 3.0], values).unwrap();
    assert!((cubic.at(1.5) - 3.375).abs() < 1e-12);
    // Three quarters of a turn one way is a quarter the other.
    let turns = vec![DQuat::IDENTITY, DQuat::from_rotation_z(3.0 * FRAC_PI_2)];
    let turn = Track::new(Interpolation::Linear, vec![0.0, 3.0], turns).unwrap();
    assert!(turn.at(1.0).angle_between(DQuat::from_rotation_z(-PI / 6.0)) < 1e-6);
}

#[test]
fn a_step_stored_in_single_precision_falls_on_its_frame() {
    for frame in 1..300 {
        let times = vec![0.0, f64::from(frame as f32 / 30.0)];
        let step = Track::new(Interpolation::Step, times, vec![0.0, 1.0]).unwrap();
        assert_eq!([frame - 1, frame].map(|frame| step.at(f64::from(frame) / 30.0)), [0.0, 1.0]);
    }
}

#[test]
fn a_camera_turns_evenly_or_keeps_its_focus() {
    let pan = r#""keyframes": [{"time": 3, "look": [7, 0, 0], "heightAngle": 60}]"#;
    let panned = camera(&parse(&camera_text(pan)).unwrap(), 1.0);
    assert_near(panned.forward, [0.5, 0.0, -0.75_f64.sqrt()]);
    assert_near(panned.up, [0.0, 1.0, 0.0]);
    assert!((panned.height_angle.to_degrees() - 40.0).abs() < 1e-9);

    let pass = camera_text(r#""keyframes": [{"time": 2, "position": [0, 0, -5]}]"#);
    let scene = parse(&pass.replace(r#""look": [0, 0, -1]"#, r#""focus": [0, 0, 0]"#)).unwrap();
    assert_near(camera(&scene, 2.0).forward, [0.0, 0.0, 1.0]);
    // Half way, it stands on its focus.
    assert_near(camera(&scene, 1.0).right, [1.0, 0.0, 0.0]);
}

#[test]
fn a_mounted_camera_rides_on_its_groups() {
    let mut scene = with_group(r#""keyframes": [{"time": 1, "rotate": [0, 1, 0, 90]}]"#);
    let arm = Group { transform: DAffine3::from_translation(3.0 * DVec3::Z), ..Group::default() };
    scene.animation.camera = Some(CameraAnimation::Mounted(vec![group_of(&scene).clone(), arm]));
    assert_near(camera(&scene, 1.0).position, [3.0, 0.0, 0.0]);
    assert_near(camera(&scene, 1.0).forward, [-1.0, 0.0, 0.0]);
}

#[test]
fn only_a_scene_with_no_keyframes_gets_the_default_move() {
    let plain = parse(&scene_with_group(CUBE)).unwrap();
    assert_eq!(camera(&plain, 0.0), plain.camera);
    let on_film = |frame| {
        let Camera { position, forward, right, up, height_angle, .. } =
            camera(&plain, plain.seconds_at(frame));
        glam::dvec2(position.dot(right), position.dot(up)) * 120.0
            / (position.dot(forward) * (height_angle / 2.0).tan())
    };
    for frame in 0..1000 {
        let pixels = on_film(frame).distance(on_film(frame + 1));
        assert!((0.1..0.5).contains(&pixels), "the subject moves {pixels} pixels in frame {frame}");
        assert!(on_film(frame).length() < 24.0);
    }
    let held = parse(&camera_text(r#""keyframes": []"#)).unwrap();
    for scene in [held, with_group(r#""keyframes": []"#)] {
        assert_eq!(camera(&scene, 1.0), scene.camera);
    }
}

#[test]
fn keyframes_change_the_hash_of_the_sequence_and_not_of_the_picture() {
    let slide = r#""keyframes": [{"time": 1, "translate": [1, 0, 0]}]"#;
    let scenes = [
        parse(&scene_with_group(CUBE)).unwrap(),
        parse(&scene_with(&format!(r#""frameRate": 60, "groups": [{{{CUBE}}}]"#))).unwrap(),
        parse(&camera_text(r#""keyframes": []"#)).unwrap(),
        parse(&camera_text(r#""keyframes": [{"time": 1, "heightAngle": 31}]"#)).unwrap(),
        with_group(slide),
        with_group(&slide.replace("1,", "2,")),
        with_group(&slide.replace("translate", "scale")),
        with_group(&format!(r#"{slide}, "interpolation": "step""#)),
    ];
    for (index, scene) in scenes.iter().enumerate() {
        assert_eq!(scene.content_hash, scenes[0].content_hash);
        assert!(scenes[..index].iter().all(|other| other.sequence_hash() != scene.sequence_hash()));
    }
}

#[test]
fn errors_name_the_keyframe() {
    let group = |list| scene_with_group(&format!(r#"{CUBE}, "keyframes": {list}"#));
    let camera = |list| camera_text(&format!(r#""keyframes": {list}"#));
    for (text, place, cause) in [
        (group(r#"{"time": 1}"#), "groups[0].keyframes", "expected a list"),
        (group(r#"[{"scale": [1, 1, 1]}]"#), "keyframes[0]", "\"time\" is missing"),
        (group(r#"[{"time": 2}, {"time": 2}]"#), "keyframes[1].time", "after the last"),
        (group(r#"[{"time": 1, "translat": 1}]"#), "keyframes[0].translat", "\"translate\""),
        (group(r#"[{"time": 1, "rotate": [0, 1, 0]}]"#), "keyframes[0].rotate", "4 numbers"),
        (
            group(r#"[{"time": 1, "translate": [1e15, 1e15, 1e15], "scale": [1e15, 1, 1]}]"#),
            "groups[0]",
            "past the limit",
        ),
        (camera(r#"[{"time": 1, "focus": [0, 0, 0]}]"#), "keyframes[0].focus", "has look"),
        (camera(r#"[{"time": 1, "look": [0, 1, 0]}]"#), "cameraData.keyframes[0]", "no top"),
    ] {
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.contains(place) && message.contains(cause), "{message}");
    }
}
