//! Posed worlds, and the planes of depth and motion.

use aalab_render::methods::Sampler;
use aalab_render::*;
use aalab_scene::Camera;
use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use crate::support::*;

const SIZE: [u32; 2] = [48, 40];

/// A unit square, as an OBJ file.
pub const QUAD: &str = "v -.5 -.5 0\nv .5 -.5 0\nv .5 .5 0\nv -.5 .5 0\n\
                        vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

/// Glows with its texture, which the tests make the colour (u, v, 0.5).
fn charted(kind: &str) -> Value {
    shape(kind, json!({"texturePattern": {"type": "checker", "size": 8}, "diffuse": [0, 0, 0]}))
}

struct Pose {
    world: World,
    camera: Camera,
}

impl Pose {
    fn of(setup: &Setup, seconds: f64) -> Self {
        let world = setup.world.posed(&setup.scene, seconds).unwrap();
        Self { world, camera: setup.scene.camera_at(seconds, || 5.0) }
    }

    fn moment(&self) -> Moment<'_> {
        Moment { world: &self.world, camera: &self.camera }
    }

    /// The first hit of the ray through a film position, with the shutter open for `time`.
    fn hit(&self, setup: &Setup, film_xy: Vec2, time: f32) -> Option<ExplainedHit> {
        let settings = Settings { shift: Shift((film_xy - time).into()), ..setup.settings };
        let explain = |methods: &methods::Methods| {
            explain_pixel(&self.world, &self.camera, &settings, methods, 0, 0)
        };
        let samples = setup.with_methods(Sampler::Point(&Fixed([time; 2])), None, explain);
        samples.unwrap().remove(0).hits.into_iter().next()
    }
}

fn planes(setup: &Setup, now: &Pose, previous: &Pose, sampler: Sampler) -> MotionPlanes {
    let render = |methods: &methods::Methods| {
        let previous = Some(previous.moment());
        render_moment(now.moment(), previous, &setup.settings, methods, Extras::default())
    };
    setup.with_methods(sampler, None, render).unwrap().planes.unwrap()
}

fn centre(pixel: usize) -> Vec2 {
    Vec2::new((pixel as u32 % SIZE[0]) as f32, (pixel as u32 / SIZE[0]) as f32) + 0.5
}

fn uv(hit: &ExplainedHit) -> Vec2 {
    hit.lookup.as_ref().unwrap().uv.into()
}

/// Follows each pixel's motion into the previous frame, where the same point of the same surface
/// must lie. Returns the mean length of the vectors.
fn check_against_the_previous_frame(setup: &Setup) -> f32 {
    let (now, previous) = (Pose::of(setup, 0.5), Pose::of(setup, 0.45));
    let planes = planes(setup, &now, &previous, Sampler::Point(&Grid(1)));
    let alone = motion_planes(now.moment(), previous.moment(), &setup.settings);
    assert_eq!((&planes.motion, &planes.view_depth), (&alone.motion, &alone.view_depth));
    let (mut seen, mut followed, mut length) = (0, 0, 0.0);
    for pixel in (0..planes.motion.len()).step_by(5) {
        let Some(hit) = now.hit(setup, centre(pixel), 0.5) else {
            assert_eq!(planes.view_depth[pixel], 0.0);
            continue;
        };
        let depth = |pose: &Pose, hit: &ExplainedHit| {
            (Vec3::from(hit.position).as_dvec3() - pose.camera.position).dot(pose.camera.forward)
        };
        assert_near(planes.view_depth[pixel], depth(&now, &hit), 1e-4);
        seen += 1;
        let motion = Vec2::from(planes.motion[pixel]);
        let earlier = previous.hit(setup, centre(pixel) + motion, 0.5).unwrap();
        let gap = depth(&previous, &earlier) - f64::from(planes.previous_depth[pixel]);
        assert!(gap < 1e-3, "pixel {pixel} is followed to a surface {gap} behind its own");
        // Otherwise the point was hidden then.
        if gap > -1e-3 {
            let error = uv(&earlier).distance(uv(&hit));
            assert!(error < 3e-4, "pixel {pixel} is followed to a point {error} away in uv");
            (followed, length) = (followed + 1, length + motion.length());
        }
    }
    assert!(seen > 30 && followed * 10 >= seen * 9, "{followed} of {seen} pixels were followed");
    length / followed as f32
}

#[test]
fn motion_leads_to_the_same_point_under_a_moving_camera_and_tumbling_groups() {
    let tumble = json!([{"time": 1, "translate": [0.3, 0.2, -1], "rotate": [1, 2, 0.5, 100], "scale": [1.6, 0.9, 1.3]}]);
    let spin = json!([{"time": 1, "rotate": [0, 0, 1, -60]}]);
    for kind in ["cube", "sphere", "mesh"] {
        let mut primitive = charted(kind);
        if kind == "mesh" {
            primitive["meshFile"] = json!("quad.obj");
        }
        let inner = json!({"keyframes": tumble, "primitives": [primitive]});
        let mut description = scene(json!([{"keyframes": spin, "groups": [inner]}]));
        description["cameraData"]["keyframes"] = json!([{"time": 1, "position": [0.5, 0.3, 4],
            "look": [-0.1, -0.05, -1], "up": [0.4, 1, 0], "heightAngle": 17}]);
        let mut setup = Setup::with_assets(&description, SIZE, &[("quad.obj", QUAD)]);
        assert!(check_against_the_previous_frame(&setup) > 0.3);
        setup.scene.camera.orthographic_height = Some(2.0);
        assert!(check_against_the_previous_frame(&setup) > 0.3);
    }
}

#[test]
fn motion_follows_instances_while_other_shapes_come_and_go() {
    // It has no area from 0.475 seconds on, so every later object changes its index.
    let vanishing = json!({"translate": [0, 9, 0], "primitives": [charted("cube")],
        "interpolation": "step", "keyframes": [{"time": 0.475, "scale": [0, 0, 0]}]});
    let spinning = json!({"keyframes": [{"time": 1, "rotate": [0, 0, 1, 80]}], "primitives": [charted("cube")]});
    let far = json!({"translate": [0, 50, 0], "primitives": vec![charted("cube"); 70]});
    let mut groups = vec![vanishing.clone()];
    groups.extend((0..70).map(|copy| {
        json!({"translate": [10 * copy, 0, 0], "groups": [{"name": "part"}],
            "keyframes": [{"time": 1, "translate": [f64::from(10 * copy) + 0.4, 0.2, 0]}]})
    }));
    let mut description = scene(json!(groups));
    description["templateGroups"] = json!([{"name": "part", "groups": [vanishing, spinning, far]}]);
    assert!(check_against_the_previous_frame(&Setup::new(&description, SIZE)) > 0.3);
}

#[test]
fn a_shape_that_has_just_appeared_has_no_past() {
    let appearing = json!({"scale": [0, 0, 0], "primitives": [charted("cube")],
        "interpolation": "step", "keyframes": [{"time": 1, "scale": [9, 9, 1]}]});
    let setup = Setup::new(&scene(json!([appearing])), SIZE);
    let planes =
        planes(&setup, &Pose::of(&setup, 1.0), &Pose::of(&setup, 0.9), Sampler::Point(&Grid(1)));
    assert!(planes.previous_depth.iter().all(|&depth| depth == 0.0));
    assert!(planes.motion.iter().all(|[x, _]| *x > 1e5));
}

#[test]
fn the_sky_moves_with_a_turn_and_not_with_travel() {
    let mut description = scene(json!([]));
    description["cameraData"]["keyframes"] =
        json!([{"time": 1, "position": [9, 9, 9], "look": [0.02, 0, -1]}]);
    let setup = Setup::new(&description, SIZE);
    let planes =
        planes(&setup, &Pose::of(&setup, 1.0), &Pose::of(&setup, 0.0), Sampler::Point(&Grid(1)));
    // The focal length is 100 pixels.
    assert_near(planes.lens.focal_pixels, 100.0, 1e-4);
    for (pixel, [x, _]) in planes.motion.iter().enumerate() {
        let here = f64::from(centre(pixel).x - 24.0);
        assert_near(*x, 100.0 * ((here / 100.0).atan() + 0.02_f64.atan()).tan() - here, 1e-4);
    }
}

#[test]
fn what_stands_still_has_no_motion_under_jitter_a_lens_or_any_sampler() {
    let slanted =
        json!({"rotate": [1, 2, 3, 40], "scale": [3, 0.7, 1], "primitives": [charted("cube")]});
    let mut description = path_scene(json!([slanted]));
    description["cameraData"]["keyframes"] = json!([]);
    description["cameraData"]["aperture"] = json!(0.2);
    description["cameraData"]["focalLength"] = json!(3);
    let mut setup = Setup::new(&description, SIZE);
    setup.settings.shift = Shift([0.3, -0.4]);
    let planes =
        planes(&setup, &Pose::of(&setup, 1.0), &Pose::of(&setup, 0.0), Sampler::Point(&Grid(2)));
    assert!(planes.motion.iter().chain(&planes.shutter_motion).all(|motion| *motion == [0.0; 2]));
    assert_eq!(planes.view_depth, planes.previous_depth);
    assert_eq!((planes.lens.radius, planes.lens.focus_distance), (0.2, 3.0));
}

#[test]
fn shutter_motion_is_the_difference_between_opening_and_closing() {
    let slab =
        json!({"scale": [9, 9, 0.1], "motion": [0.2, 0.1, 0], "primitives": [charted("cube")]});
    let mut description = scene(json!([{"rotate": [1, 1, 0, 25], "groups": [slab]}]));
    description["cameraData"]["motion"] = json!([-0.05, 0.15, 0]);
    description["cameraData"]["keyframes"] = json!([]);
    let mut setup = Setup::new(&description, SIZE);
    setup.settings.instantaneous = true;
    let pose = Pose::of(&setup, 0.0);
    let planes = planes(&setup, &pose, &pose, Sampler::Point(&Grid(1)));
    // Were the frame not instantaneous, each sample would have a time of its own.
    let middle = setup.render(
        Sampler::Point(&Fixed([0.5; 2])),
        None,
        Extras { guides: true, ..Extras::default() },
    );
    let any =
        setup.render(Sampler::Point(&Grid(1)), None, Extras { guides: true, ..Extras::default() });
    assert_eq!(middle.guides, any.guides);
    setup.settings.instantaneous = false;
    for pixel in (0..planes.motion.len()).step_by(37) {
        let motion = Vec2::from(planes.shutter_motion[pixel]);
        assert!(motion.length() > 3.0);
        let [open, middle, closed] = [0.0, 0.5, 1.0].map(|time| {
            uv(&pose.hit(&setup, centre(pixel) + motion * (time - 0.5), time).unwrap())
        });
        // A pixel is 0.0056 in uv. Perspective puts the middle a little off the half-way point.
        assert!(
            open.distance(closed) < 2e-5 && open.distance(middle) < 2e-4,
            "{open} {middle} {closed}"
        );
    }
}

#[test]
fn a_posed_world_is_the_scene_written_that_way() {
    let lit = |mut group: Value| {
        group["lights"] =
            json!([{"type": "point", "color": [1, 1, 1], "attenuationCoeff": [1, 0, 0]}]);
        group["groups"] = json!([{"translate": [0.5, 0, -0.3], "scale": [0.3, 0.3, 0.3],
            "primitives": [shape("sphere", glowing(3.0))]}]);
        Setup::new(&path_scene(json!([wall(-1.0, json!({})), group])), [16, 16])
    };
    let written = lit(json!({"translate": [0.25, 0.5, 0]}));
    let mut keyed = lit(json!({"keyframes": [{"time": 2, "translate": [0.5, 1, 0]}]}));
    assert_ne!(keyed.pixels(1), written.pixels(1));
    keyed.world = keyed.world.posed(&keyed.scene, 1.0).unwrap();
    assert_eq!(keyed.pixels(1), written.pixels(1));
}

#[test]
fn fog_stays_as_it_is_when_a_shape_moves_out_of_sight() {
    let leaving = json!({"translate": [9, 0, 0], "keyframes": [{"time": 1, "translate": [9, 0, -50]}],
        "primitives": [shape("cube", json!({}))]});
    let mut description = path_scene(json!([leaving]));
    description["globalData"]["sky"] = json!({"zenith": [1, 1, 1]});
    description["globalData"]["fog"] = json!({"density": 0.1, "albedo": [0, 0, 0]});
    let mut setup = Setup::new(&description, [8, 8]);
    let still = setup.pixels(1);
    assert!(still.iter().any(|pixel| pixel[0] < 0.9));
    setup.world = setup.world.posed(&setup.scene, 0.01).unwrap();
    assert_eq!(setup.pixels(1), still);
}

#[test]
fn the_subject_distance_is_that_of_what_is_in_view() {
    for distance in [0.01, 3.0, 70.0] {
        let setup = Setup::new(&scene(json!([wall(5.0 - distance, json!({}))])), SIZE);
        assert_near(subject_distance(&setup.world, &setup.scene) / distance, 1.0, 0.12);
    }
}

#[test]
fn footprints_follow_the_bias_the_switch_and_an_orthographic_view() {
    let slab =
        json!({"translate": [0, 0, -0.5], "scale": [4, 4, 1], "primitives": [charted("cube")]});
    let Setup { scene, world, settings } = Setup::new(&scene(json!([slab])), [8, 8]);
    let level = |camera: &Camera, settings: Settings, spp| {
        footprint_map(&world, camera, &settings, spp).level[27].unwrap()
    };
    // A pixel is a quarter of a unit, and a texel half of one.
    assert_near(level(&scene.camera, settings, 1), -1.0, 1e-4);
    assert_near(level(&scene.camera, settings, 16), -3.0, 1e-4);
    assert_near(
        level(&scene.camera, Settings { pixel_footprints: true, ..settings }, 16),
        -1.0,
        1e-4,
    );
    assert_near(level(&scene.camera, Settings { mip_bias: -0.5, ..settings }, 4), -2.5, 1e-4);
    let parallel = Camera { orthographic_height: Some(1.0), ..scene.camera };
    assert_near(level(&parallel, settings, 1), -2.0, 1e-4);
}
