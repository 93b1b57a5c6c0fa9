use glam::{DVec3, Mat4, Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::{File, PRIMITIVE, SQUARE, assert_near, bytes_of, triangles};

fn normal_mapped() -> File {
    File::with_material(json!({"normalTexture": {"index": 0}}))
}

#[test]
fn lists_strips_and_fans_cover_the_square_from_the_front() {
    let forms: [(u32, &[u32]); 3] =
        [(4, &[0, 1, 2, 1, 3, 2, 0]), (5, &[0, 1, 2, 3]), (6, &[0, 1, 3, 2])];
    for (mode, corners) in forms {
        for (component, size) in [(5121, 1), (5123, 2), (5125, 4), (0, 0)] {
            let mut file = File::square();
            if size == 0 {
                let positions =
                    file.floats(&corners.iter().map(|&at| SQUARE[at as usize]).collect::<Vec<_>>());
                file.set(PRIMITIVE, "attributes", json!({"POSITION": positions})).set(
                    PRIMITIVE,
                    "indices",
                    Value::Null,
                );
            } else {
                let bytes: Vec<_> =
                    corners.iter().flat_map(|at| at.to_le_bytes().into_iter().take(size)).collect();
                let indices = file.accessor(&bytes, component, 1, corners.len());
                file.set(PRIMITIVE, "indices", indices);
            }
            let triangles = triangles(&file.set(PRIMITIVE, "mode", mode).load(), None);
            let areas: Vec<_> = triangles.iter().map(|[a, b, c]| (b - a).cross(c - a)).collect();
            assert_eq!(areas, [DVec3::Z; 2], "mode {mode}, {size} bytes");
            assert_near(triangles.as_flattened().iter().sum::<DVec3>() / 6.0, [0.5, 0.5, 0.0]);
        }
    }
}

#[test]
fn points_and_lines_are_left_out_with_a_notice() {
    for mode in 0..4 {
        let scene = File::square().set(PRIMITIVE, "mode", mode).load();
        assert!(scene.meshes.is_empty());
        assert!(scene.notices.iter().any(|notice| notice.text.contains("points, lines")));
    }
}

#[test]
fn interleaved_quantised_and_sparse_positions_are_the_same_mesh() {
    let mut interleaved = File::square();
    let view = interleaved.view(&bytes_of(&SQUARE.map(|[x, y, z]| [9., x, y, z, 9.]))[..76]);
    interleaved.set(&format!("/bufferViews/{view}"), "byteStride", 20);
    interleaved.set("/accessors/0", "bufferView", view).set("/accessors/0", "byteOffset", 4);

    let mut quantised = File::square();
    let shorts =
        SQUARE.as_flattened().iter().flat_map(|&number| (number as i16 * i16::MAX).to_le_bytes());
    let index = quantised.accessor(&shorts.collect::<Vec<_>>(), 5122, 3, 4);
    quantised.attribute("POSITION", index).set(&format!("/accessors/{index}"), "normalized", true);
    quantised.set("", "extensionsRequired", json!(["KHR_mesh_quantization"]));

    let mut sparse = File::square();
    let (indices, values) = (sparse.view(&[1, 2, 3]), sparse.view(&bytes_of(&SQUARE[1..])));
    let replaced = json!({"count": 3, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    sparse.set("/accessors/0", "sparse", replaced).set("/accessors/0", "bufferView", Value::Null);

    for file in [interleaved, quantised, sparse] {
        assert_eq!(file.mesh(), File::square().mesh());
    }
}

#[test]
fn whole_numbers_are_normalised_as_the_specification_says() {
    let mut file = normal_mapped();
    let normals = file.accessor(&[128, 0, 127].repeat(4), 5120, 3, 4);
    let colours = file.accessor(&[255, 51, 0].repeat(4), 5121, 3, 4);
    let uvs = file.accessor(&[255, 255, 0x33, 0x33].repeat(4), 5123, 2, 4);
    for (name, index) in [("NORMAL", normals), ("COLOR_0", colours), ("TEXCOORD_0", uvs)] {
        file.attribute(name, index).set(&format!("/accessors/{index}"), "normalized", true);
    }
    let mesh = file.mesh();
    assert_near(mesh.normals[0], [-(0.5_f64.sqrt()), 0.0, 0.5_f64.sqrt()]);
    assert_eq!(
        (mesh.colours[0], mesh.uvs[0]),
        (Vec4::new(1.0, 0.2, 0.0, 1.0), Vec2::new(1.0, 0.8))
    );
}

#[test]
fn only_the_vertices_in_use_are_kept() {
    let mut file = File::square();
    let indices = file.accessor(&[3, 2, 1], 5121, 1, 3);
    let mesh = file.set(PRIMITIVE, "indices", indices).mesh();
    assert_eq!(
        (mesh.triangles, mesh.positions),
        (vec![[2, 1, 0]], SQUARE[1..].iter().map(|&point| point.into()).collect())
    );
}

#[test]
fn tangents_are_kept_or_made_so_that_green_points_up_the_image() {
    assert_eq!(normal_mapped().mesh().tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);

    let mut given = normal_mapped();
    let tangents = given.floats(&[[0., 2., 0., -1.]; 4]);
    assert_eq!(
        given.attribute("TANGENT", tangents).mesh().tangents,
        [Vec4::new(0.0, 1.0, 0.0, -1.0); 4]
    );
    let flat = given.attribute("NORMAL", Value::Null).mesh();
    assert!(flat.normals.is_empty() && flat.tangents.is_empty());

    // The second triangle mirrors the first's uvs across their shared edge.
    let mut mirrored = normal_mapped();
    let uvs = mirrored.floats(&[[0., 1.], [1., 1.], [0., 0.], [0., 1.]]);
    let mesh = mirrored.attribute("TEXCOORD_0", uvs).mesh();
    for (corners, expected) in
        mesh.triangles.iter().zip([Vec4::new(1., 0., 0., 1.), Vec4::new(0., -1., 0., -1.)])
    {
        assert!(
            corners.iter().all(|&at| mesh.tangents[at as usize].abs_diff_eq(expected, 1e-6)),
            "{mesh:?}"
        );
    }
}

#[test]
fn useless_normals_follow_the_triangles() {
    let mut file = File::square();
    let normals = file.floats(&[[0.; 3], [f32::NAN; 3], [0., 0., 5.], [f32::INFINITY; 3]]);
    assert_eq!(file.attribute("NORMAL", normals).mesh().normals, [Vec3::Z; 4]);
}

#[test]
fn a_nodes_morph_weights_come_before_its_meshs() {
    let mut file = File::square();
    let offsets = file.floats(&[[0., 0., 2.]; 4]);
    file.set(PRIMITIVE, "targets", json!([{"POSITION": offsets}]));
    assert_eq!(file.mesh().positions[0].z, 0.0);
    assert_eq!(file.set("/meshes/0", "weights", json!([0.25])).mesh().positions[0].z, 0.5);
    assert_eq!(file.set("/nodes/0", "weights", json!([1])).mesh().positions[0].z, 2.0);
}

#[test]
fn joints_place_a_skinned_mesh_and_its_node_does_not() {
    let mut file = File::square();
    let joints = file.accessor(&[0, 1, 0, 0].repeat(4), 5121, 4, 4);
    let weights =
        file.floats(&[[1., 0., 0., 0.], [0., 1., 0., 0.], [0.5, 0.5, 0., 0.], [1., 0., 0., 0.]]);
    let binds = file.floats(
        &[Mat4::from_translation(Vec3::NEG_Y), Mat4::IDENTITY].map(|matrix| matrix.to_cols_array()),
    );
    file.attribute("JOINTS_0", joints).attribute("WEIGHTS_0", weights);
    file.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds}));
    // The second joint turns a quarter about y.
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"translation": [0, 3, 0], "children": [2]},
        {"rotation": [0, 1, 0, 1]}
    ]);
    let scene = file.load();
    let [a, b, c] = triangles(&scene, None)[0];
    assert_near(a, [0.0, 2.0, 0.0]);
    assert_near(b, [0.0, 3.0, -1.0]);
    assert_near(c, [0.0, 3.5, 0.0]);
    assert_near(scene.meshes[0].normals[1], [1.0, 0.0, 0.0]);
}
