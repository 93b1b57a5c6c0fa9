//! Light in two dimensions. The camera sees y from -1 to 1 of the plane z = 0.

use std::f64::consts::{PI, TAU};

use aalab_render::methods::*;
use aalab_render::*;
use glam::{DVec2, DVec3};
use serde_json::{Value, json};

use crate::support::*;

fn flat(groups: Value) -> Value {
    let mut scene = scene(groups);
    scene["integrator"] = json!("light-2d");
    scene
}

/// Its fluence at a distance of 1 is 1, 2 and 3.
fn bulb([x, y]: [f64; 2]) -> Value {
    let light = json!({"type": "point", "color": [0.5, 1, 1.5], "attenuationCoeff": [1, 0, 0]});
    json!({"translate": [x, y, 0], "lights": [light]})
}

/// Its fluence is 1.
fn sun() -> Value {
    json!({"lights": [{"type": "directional", "color": [0.5, 0.5, 0.5], "direction": [1, 0, 0]}]})
}

/// Each pixel's centre on the plane, found with a ray from the camera, and its fluence.
fn on_plane(setup: &Setup, pixels: Vec<[f32; 3]>) -> Vec<(DVec2, DVec3)> {
    let (Settings { width, height, shift, .. }, camera) = (setup.settings, setup.scene.camera);
    let side = 2.0 * (camera.height_angle / 2.0).tan() / f64::from(height);
    let place = |(pixel, colour): (u32, [f32; 3])| {
        let x = f64::from(pixel % width) + 0.5 + f64::from(shift.0[0]) - f64::from(width) / 2.0;
        let y = f64::from(pixel / width) + 0.5 + f64::from(shift.0[1]) - f64::from(height) / 2.0;
        let ray = camera.forward + (camera.right * x - camera.up * y) * side;
        let point = camera.position - ray * camera.position.z / ray.z;
        (point.truncate(), DVec3::from(colour.map(f64::from)) * TAU)
    };
    (0..).zip(pixels).map(place).collect()
}

fn fluences(description: &Value, size: [u32; 2], spp: u32) -> Vec<(DVec2, DVec3)> {
    let setup = Setup::new(description, size);
    on_plane(&setup, setup.converged(spp))
}

fn mean_where(fluences: &[(DVec2, DVec3)], is_in: impl Fn(DVec2) -> bool) -> f64 {
    let inside: Vec<_> = fluences.iter().filter(|(at, _)| is_in(*at)).map(|it| it.1.y).collect();
    inside.iter().sum::<f64>() / inside.len() as f64
}

/// The worst share by which a pixel is off the inverse of its distance, beyond `least`.
fn off_inverse(fluences: &[(DVec2, DVec3)], light: DVec2, least: f64) -> f64 {
    let off = |(at, colour): &(DVec2, DVec3)| {
        (*colour * at.distance(light) / DVec3::new(1.0, 2.0, 3.0) - 1.0).abs().max_element()
    };
    fluences.iter().filter(|(at, _)| at.distance(light) > least).map(off).fold(0.0, f64::max)
}

/// A pixel's mean of 1 / r exceeds that at its centre by 1 / (24 r^2), which at 8 pixels is 0.0007.
#[test]
fn fluence_from_a_point_falls_as_one_over_r_at_every_angle() {
    let light = [0.113, -0.071];
    let worst =
        off_inverse(&fluences(&flat(json!([bulb(light)])), [80, 64], 65536), light.into(), 0.25);
    println!("the worst pixel is off by {worst}");
    assert!(worst < 0.001, "{worst}");
}

#[test]
fn neither_a_slanted_camera_nor_a_shift_nor_a_kernel_changes_the_fluence() {
    struct Triangle;
    impl Kernel for Triangle {
        fn radius(&self) -> f32 {
            1.0
        }

        fn evaluate(&self, x: &[f32], weight: &mut [f32]) -> Result<(), Fault> {
            weight.iter_mut().zip(x).for_each(|(weight, x)| *weight = (1.0 - x.abs()).max(0.0));
            Ok(())
        }
    }
    let mut description = flat(json!([bulb([0.2, 0.1])]));
    description["cameraData"] =
        json!({"position": [1, -2, -3], "focus": [0, 0, 0], "up": [1, 3, 0], "heightAngle": 40});
    let mut setup = Setup::new(&description, [96, 80]);
    setup.settings.shift = Shift([2.5, -1.25]);
    for kernel in [None, Some(&Triangle as &dyn Kernel)] {
        let Setup { world, scene, settings } = &setup;
        let pixels =
            truth(world, &scene.camera, scene, settings, kernel, 4096).unwrap().picture.pixels;
        let worst = off_inverse(&on_plane(&setup, pixels), DVec2::new(0.2, 0.1), 0.5);
        assert!(worst < 0.003, "{worst}");
    }
}

/// Where a channel peaks on the axis, behind a lens at x = -2 that the sun shines through.
fn foci(lens: Value) -> [f64; 3] {
    let lens = json!({"translate": [-2, 0, 0], "primitives": [shape("lens", lens)]});
    let mut description = flat(json!([sun(), lens]));
    // The view is 5 units wide and 0.1 high, in pixels of 0.004.
    description["cameraData"]["heightAngle"] = json!(2.0 * 0.01_f64.atan().to_degrees());
    description["depth"] = json!(2);
    let fluences = fluences(&description, [1250, 25], 32);
    [0, 1, 2].map(|channel| {
        let axis = &fluences[12 * 1250..][..1250];
        let peak = axis.iter().map(|(_, colour)| colour[channel]).fold(0.0, f64::max);
        // The top is flat for as long as the whole beam is within the row.
        let top: Vec<_> = axis.iter().filter(|(_, colour)| colour[channel] > 0.9 * peak).collect();
        2.0 + top.iter().map(|(at, _)| at.x).sum::<f64>() / top.len() as f64
    })
}

#[test]
fn a_thin_lens_focuses_where_the_lensmakers_equation_says() {
    let cases = [([3.0, -3.0], 1.5), ([1.5, 0.0], 1.7), ([0.0, -2.0], 1.5), ([1.0, 2.5], 1.6)];
    for (radii, index) in cases {
        let curvatures = radii.map(|radius: f64| if radius == 0.0 { 0.0 } else { radius.recip() });
        let wanted = ((index - 1.0) * (curvatures[0] - curvatures[1])).recip();
        let found = foci(json!({"radii": radii, "ior": index, "diameter": 0.12}))[1];
        println!("{radii:?}: {found} for {wanted}");
        assert_near(found / wanted, 1.0, 0.005);
    }
}

#[test]
fn a_thick_lens_has_its_back_focal_distance_and_blue_focuses_nearer_than_red() {
    let (radius, thickness, index, abbe) = (3.0, 0.8, 1.6, 20.0);
    let focus = |index: f64| {
        let bending = (index - 1.0) * thickness / (index * radius);
        let power = (index - 1.0) * (2.0 - bending) / radius;
        thickness / 2.0 + (1.0 - bending) / power
    };
    let mut lens =
        json!({"radii": [radius, -radius], "thickness": thickness, "ior": index, "diameter": 0.12});
    assert_near(foci(lens.clone())[1] / focus(index), 1.0, 0.005);

    lens["abbe"] = json!(abbe);
    let [d, f, c] = [0.58756_f64, 0.48613, 0.65627].map(|line| line.powi(-2));
    // Cauchy's law at the middle of each channel's band.
    for (found, wavelength) in foci(lens).into_iter().zip([0.62_f64, 0.54, 0.46]) {
        let own = index + (index - 1.0) / abbe * (wavelength.powi(-2) - d) / (f - c);
        assert_near(found / focus(own), 1.0, 0.01);
    }
}

#[test]
fn a_slab_passes_and_a_mirror_returns_what_fresnel_says() {
    let across = |material| json!({"scale": [0.5, 6, 1], "primitives": [shape("cube", material)]});
    let lit = |material| fluences(&flat(json!([sun(), across(material)])), [32, 32], 2048);
    let glass = lit(json!({"transparent": [1, 1, 1], "ior": 2}));
    // Each face reflects a ninth, and the sum over all reflections passes (1 - R) / (1 + R).
    assert_near(mean_where(&glass, |at| at.x > 0.3), 0.8, 0.003);
    assert_near(mean_where(&glass, |at| at.x < -0.3), 1.2, 0.003);
    assert_near(mean_where(&glass, |at| at.x.abs() < 0.2), 1.0, 0.003);

    let mirror = lit(json!({"reflective": [0.1, 0.1, 0.1], "diffuse": [0, 0, 0]}));
    assert_near(mean_where(&mirror, |at| at.x < -0.3), 1.1, 0.002);
    assert_eq!(mean_where(&mirror, |at| at.x > -0.2), 0.0);
}

/// A wall of albedo a under an irradiance of 1 has a radiance of a / 2, in each direction that meets it.
#[test]
fn a_matte_wall_returns_light_by_lamberts_law() {
    let matte = shape("cube", json!({"diffuse": [0.6, 0.6, 0.6]}));
    let wall = json!({"translate": [1.5, 0, 0], "scale": [1, 2, 1], "primitives": [matte]});
    let fluences = fluences(&flat(json!([sun(), wall])), [16, 16], 16384);
    for (at, colour) in fluences {
        let angle = (1.0 - at.y).atan2(1.0 - at.x) + (1.0 + at.y).atan2(1.0 - at.x);
        assert_near(colour.y, 1.0 + 0.3 * angle, if at.x < 0.85 { 0.01 } else { 0.03 });
    }
}

#[test]
fn smooth_metal_is_a_mirror_and_rough_metal_spreads_light_and_makes_none() {
    let returned = |roughness: f64| {
        let metal = json!({"baseColor": [1, 1, 1], "metallic": 1, "roughness": roughness});
        let wall = json!({"translate": [1.5, 0, 0], "scale": [1, 1, 1], "primitives": [shape("cube", metal)]});
        let fluences = fluences(&flat(json!([sun(), wall])), [16, 16], 1024);
        [mean_where(&fluences, |at| at.y.abs() < 0.5), mean_where(&fluences, |at| at.y.abs() > 0.5)]
    };
    let ([ahead, beside], [rough_ahead, rough_beside]) = (returned(0.0), returned(0.5));
    assert_near(ahead, 2.0, 0.02);
    assert_near(beside, 1.0, 0.02);
    assert!(rough_ahead < 1.8 && rough_beside > 1.1, "{rough_ahead}, {rough_beside}");
}

/// Inside a closed wall of radiance L and albedo a, the fluence is 2 pi L (1 + a + a^2 + ...).
#[test]
fn every_shape_is_a_furnace_when_it_is_cut_at_a_slant() {
    for kind in ["cube", "sphere", "cylinder", "cone", "lens"] {
        let mut material = json!({"emissive": [1, 1, 1], "diffuse": [0.5, 0.5, 0.5]});
        if kind == "lens" {
            (material["radii"], material["thickness"]) = (json!([0.8, -0.8]), json!(0.7));
            material["transparent"] = json!([0, 0, 0]);
        }
        let room = json!({"translate": [0, 0.5, 0.3], "rotate": [1, 2, 3, 40], "scale": [9, 8, -10],
            "primitives": [shape(kind, material)]});
        let mut description = flat(json!([room]));
        description["depth"] = json!(3);
        let mean = mean_where(&fluences(&description, [16, 16], 8192), |_| true);
        assert_near(mean / (TAU * 1.875), 1.0, 0.01);
    }
}

#[test]
fn a_glowing_ball_that_is_cut_off_centre_shines_as_its_section() {
    let ball = json!({"translate": [0, 0, 0.4], "primitives": [shape("sphere", glowing(1.0))]});
    for (at, colour) in fluences(&flat(json!([ball])), [24, 24], 32768) {
        if at.length() > 0.45 {
            assert_near(colour.y / (2.0 * (0.3 / at.length()).asin()), 1.0, 0.015);
        }
    }
}

#[test]
fn a_spot_lights_the_part_of_its_cone_that_lies_in_the_plane() {
    // 30 degrees out of the plane, a cone of 45 reaches acos(cos 45 / cos 30) to each side.
    let spot = json!({"type": "spot", "color": [0.5, 0.5, 0.5], "attenuationCoeff": [0, 0, 9],
        "direction": [0, 3_f64.sqrt(), 1], "angle": 45, "penumbra": 0});
    let reach = ((PI / 4.0).cos() / (PI / 6.0).cos()).acos();
    for (at, colour) in fluences(&flat(json!([{"lights": [spot]}])), [64, 64], 1024) {
        let beyond = at.angle_to(DVec2::Y).abs() - reach;
        if at.length() > 0.3 && beyond.abs() > 0.1 {
            assert_near(colour.y * at.length(), if beyond < 0.0 { 1.0 } else { 0.0 }, 0.003);
        }
    }
}

#[test]
fn no_light_leaks_from_a_closed_room_or_through_glass_into_its_floor() {
    let room = json!({"primitives": [{"type": "cube"}]});
    let glass = shape("cube", json!({"transparent": [1, 1, 1], "ior": 1.5}));
    let block = json!({"translate": [0, -0.4, 0], "scale": [0.3, 0.2, 1], "primitives": [glass]});
    let fluences = fluences(&flat(json!([bulb([0.1, 0.2]), block, room])), [32, 32], 256);
    assert!(mean_where(&fluences, |at| at.abs().max_element() < 0.5) > 1.0);
    assert_eq!(mean_where(&fluences, |at| at.abs().max_element() > 0.57), 0.0);
}

/// If both branches went on at every face, these paths would have some 2^60.
#[test]
fn branches_stay_few_when_every_roulette_is_won() {
    let glass = shape("sphere", json!({"transparent": [1, 1, 1], "ior": 2.4}));
    let mirrors = json!({"scale": [1.2, 1.2, 1], "primitives": [shape("cube", json!({"reflective": [1, 1, 1]}))]});
    let mut description = flat(json!([bulb([0.1, 0.2]), {"primitives": [glass]}, mirrors]));
    description["depth"] = json!(120);
    let setup = Setup::new(&description, [8, 8]);
    let frame = setup.render(Sampler::Point(&Fixed([0.0; 2])), None, Extras::default());
    assert!(mean(&frame.picture.pixels).is_finite() && mean(&frame.picture.pixels).x > 0.0);
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let glass = json!({"transparent": [1, 1, 1], "ior": 1.6, "abbe": 20});
    let groups = json!([bulb([-0.8, 0.3]), {"primitives": [shape("sphere", glass)]}]);
    let setup = Setup::new(&flat(groups), [70, 50]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| setup.pixels(16))
    });
    assert!(one == three && mean(&one).x * TAU > 0.1);
}

#[test]
fn what_cannot_apply_is_told() {
    let notices = |description: &Value| {
        let Setup { world, scene, settings } = Setup::new(description, [40, 30]);
        light_2d_notices(&world, &scene, &settings).map(|notices| notices.join("\n"))
    };
    let ball = json!({"primitives": [{"type": "sphere"}]});
    assert_eq!(notices(&flat(json!([bulb([1.0, 0.0]), ball]))).unwrap(), "");
    let fault = notices(&flat(json!([ball]))).unwrap_err();
    assert!(fault.kind == FaultKind::Unsupported && fault.message.contains("no light shines"));

    let mut away = flat(json!([{"translate": [0, 0, 1], "groups": [bulb([1.0, 0.0]), ball]}]));
    let told = notices(&away).unwrap();
    assert!(told.contains("no shape cuts") && told.contains("moved along z"), "{told}");
    away["cameraData"]["look"] = json!([0, 0, 1]);
    assert!(notices(&away).unwrap_err().message.contains("looks away"));

    let unbending = json!({"primitives": [{"type": "sphere", "transparent": [1, 1, 1]}]});
    assert!(notices(&flat(json!([bulb([1.0, 0.0]), unbending]))).unwrap().contains("no ior"));

    let shut_in = json!([{"translate": [9, 0, 0], "groups": [bulb([0.0, 0.0]), ball]}]);
    assert!(notices(&flat(shut_in)).unwrap().contains("picture is black"));
    assert!(notices(&flat(json!(vec![sun(); 7]))).unwrap().contains("brighter than white"));
}
