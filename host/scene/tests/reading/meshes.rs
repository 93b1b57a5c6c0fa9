use aalab_scene::{LoadOptions, Mesh, Scene, SceneError};
use glam::{DVec3, Vec2, Vec3};

use crate::{Folder, lines, saved_forms, scene_with_primitive};

pub const SQUARE: &str = "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n\
    f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n";

/// As the course reads it, without normals or materials.
pub fn load(folder: &Folder, contents: impl AsRef<[u8]>) -> Result<Mesh, SceneError> {
    folder.write("mesh.obj", contents);
    let text = scene_with_primitive(r#""type": "mesh", "meshFile": "mesh.obj""#);
    let options = LoadOptions { course_meshes: true, ..LoadOptions::default() };
    let scene = Scene::load(&folder.write("scenes/scene.json", text), &options)?;
    Ok(Mesh::clone(&scene.meshes[0]))
}

#[test]
fn meshes_as_programs_write_them_are_the_same_mesh() {
    let folder = Folder::new();
    let clean = load(&folder, SQUARE).unwrap();
    assert_eq!(clean.triangles, [[0, 1, 2], [0, 2, 3]]);
    assert_eq!((clean.positions[2], clean.uvs[2]), (Vec3::new(2.0, 2.0, 0.0), Vec2::ONE));
    let faces = "f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n";
    let written = [
        (faces, "f 1/1 2/2 3/3 4/4"),
        (faces, "f -4/-4 -3/-3 \\\n -2/-2\t-1/-1 # a quad"),
        (
            faces,
            "vn 0 0 1\nmtllib a b.mtl\no Thing\nusemtl red\ns off\nf 1/1/1 2/2/1 3/3/1 4/4/1\n",
        ),
        ("v 2 0 0", "# from C:\\models\\\nv +2.0e+000 .0 0. 1 0.5 0.5"),
        ("vt 1 0", "vt 1"),
        (faces, "f 1/1 2/2 3/3\\\n4/4\nf 1 2\nt crease 2/1/0 0 1 2.0"),
        ("v 0 0 0", "o ends in a backslash\\\nv 0 0 0"),
        ("vt 0 1\n", "vt 0 1\nvt nan -nan(ind)\nvt -1.#IND00 1.#QNAN\nv inf 0 0\n"),
        ("vt 0 1\nf 1/1 2/2 3/3\nf 1/1 3/3 4/4\n", "f 1/1 2/2 3/3 4/4\nvt 0 1"),
    ];
    let written = written.map(|(clean, other)| SQUARE.replace(clean, other).into_bytes());
    for form in saved_forms(SQUARE).into_iter().chain(written) {
        assert_eq!(load(&folder, form).unwrap(), clean);
    }
}

#[test]
fn useless_texture_coordinates_count_as_none() {
    let folder = Folder::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    let plain = load(&folder, format!("{corners}f 1 2 3")).unwrap();
    for rest in ["f 1/1 2/2 3/3", "vn 0 0 1\nf 1/0/1 2/0/1 3/0/1", "vt NaN NaN\nf 1/1 2/1 3/1"] {
        assert_eq!(load(&folder, format!("{corners}{rest}")).unwrap(), plain, "{rest}");
    }
}

#[test]
fn what_is_left_out_gets_a_notice() {
    let folder = Folder::new();
    folder.write("mesh.obj", format!("{SQUARE}t crease\nt hole\nf 1 2\nvt nan 0\nf 1/5 2/2 3/3"));
    let scene = folder.load(scene_with_primitive(r#""type": "mesh", "meshFile": "mesh.obj""#));
    let notices = scene.unwrap().notices;
    assert!(notices.iter().map(|notice| notice.place.as_ref().unwrap().line).eq([11, 13, 14]));
}

#[test]
fn a_far_mesh_keeps_its_shape() {
    let text = "v 500000 0 4000000\nv 500000.02 0 4000000\nv 500000 0.04 4000000\nf 1 2 3";
    let mesh = load(&Folder::new(), text).unwrap();
    assert!(mesh.origin.abs_diff_eq(DVec3::new(500_000.01, 0.02, 4e6), 1e-9));
    assert!(mesh.positions[1].abs_diff_eq(Vec3::new(0.01, -0.02, 0.0), 1e-8));
}

#[test]
fn a_seam_splits_its_positions() {
    let mesh = load(&Folder::new(), SQUARE.replace("f 1/1 3/3", "f 1/2 3/3")).unwrap();
    let [first, second] = [0, 1].map(|triangle| mesh.triangles[triangle][0] as usize);
    assert_eq!(mesh.positions[first], mesh.positions[second]);
    assert_eq!((mesh.uvs[first], mesh.uvs[second]), (Vec2::ZERO, Vec2::X));
}

#[test]
fn a_concave_face_keeps_its_area_from_any_first_corner() {
    // A 3 by 3 square with a 1 by 2 notch, in a plane that is not z = 0.
    let outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    let vertices = lines(outline.map(|(x, y)| format!("v 5 {x} {y}")));
    let folder = Folder::new();
    for start in 0..8 {
        for step in [1, 7] {
            let face: String =
                (0..8).map(|at| format!(" {}", (start + at * step) % 8 + 1)).collect();
            let mesh = load(&folder, format!("{vertices}f{face}")).unwrap();
            let corners =
                mesh.triangles.iter().map(|corners| corners.map(|at| mesh.positions[at as usize]));
            let area: f32 = corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
            assert_eq!(area, 7.0, "f{face}");
        }
    }
}

#[test]
fn errors() {
    let folder = Folder::new();
    let edits = [
        (SQUARE, ""),
        (SQUARE, "<!DOCTYPE html>"),
        ("v 2 0 0", "v 2 0"),
        ("v 2 0 0", "v 2,5 0 0"),
        ("v 2 0 0", "v 2 nan 0"),
        ("v 2 0 0", "v 2 0 1e39"),
        ("4/4", "5/4"),
        ("4/4", "0/4"),
        ("4/4", "4/-9"),
        ("4/4", "x"),
        ("4/4", "4/5"),
        ("v 2 0 0", "v2 0 0"),
        ("v 2 0 0", "V 2 0 0"),
        (SQUARE, "glTF\x02\0\0\0"),
        (SQUARE, "solid part\nfacet normal 0 0 1"),
        (SQUARE, "v 0 0 0\nv 1e-12 0 0\nv 0 1e-12 0\nf 1 2 3"),
        (SQUARE, "v 0 0 1e11\nv 1 0 1e11\nv 0 1 1e11\nf 1 2 3"),
    ];
    let errors =
        edits.map(|(clean, other)| load(&folder, SQUARE.replace(clean, other)).unwrap_err());
    insta::assert_snapshot!(folder.shown(lines(errors)));
}
