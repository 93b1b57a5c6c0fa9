//! The `lens` primitive.

use std::f64::consts::PI;

use glam::Vec3;

use crate::{lines, parse, scene_with_primitive};

#[test]
fn a_lens_is_closed_glass_with_the_volume_of_its_caps_and_rim() {
    let scene = parse(&scene_with_primitive(
        r#""type": "lens", "radii": [1, 2], "thickness": 0.4, "diameter": 1.2"#,
    ));
    let scene = scene.unwrap();
    let (mesh, material) = (&scene.meshes[0], scene.materials[0]);
    assert_eq!((material.transparent, material.ior), (Vec3::ONE, 1.5));
    let mut volume = 0.0;
    for corners in &mesh.triangles {
        let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
        let facing = (b - a).cross(c - a).normalize();
        assert!(corners.iter().all(|&corner| mesh.normals[corner as usize].dot(facing) > 0.99));
        volume += f64::from(a.dot(b.cross(c))) / 6.0;
    }
    let sag = |radius: f64| radius - (radius * radius - 0.36).sqrt();
    let cap = |radius: f64| PI * sag(radius).powi(2) * (radius - sag(radius) / 3.0);
    let wanted = cap(1.0) - cap(2.0) + PI * 0.36 * (0.4 - sag(1.0) + sag(2.0));
    assert!((volume / wanted - 1.0).abs() < 0.004, "{volume}, not {wanted}");
}

#[test]
fn errors() {
    let errors = [
        r#""type": "lens""#,
        r#""type": "lens", "radii": 2"#,
        r#""type": "lens", "radii": [2, 0.3]"#,
        r#""type": "lens", "radii": [1, -1], "thickness": 0.1"#,
        r#""type": "lens", "radii": [1, -1], "diameter": 0"#,
        r#""type": "sphere", "radii": [1, -1]"#,
    ];
    let errors = errors.map(|keys| parse(&scene_with_primitive(keys)).unwrap_err());
    insta::assert_snapshot!(lines(errors));
}
