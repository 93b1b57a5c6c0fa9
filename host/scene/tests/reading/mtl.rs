//! The normals and materials of OBJ files.

use std::path::PathBuf;

use aalab_scene::{Alpha, ColourSpace, Integrator, LoadOptions, Scene, Wrap};
use glam::{Vec2, Vec3, Vec4};

use crate::{Folder, images, lines, saved_forms, scene_with_primitive};

pub const MODEL: &str = "mtllib model.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\n\
    vt 1 1\nvt 0 1\nvn 0 0 2\nvn 0 3 4\nusemtl Material #1\nf 1//1 2//1 3//2\n\
    usemtl Material #2\nf 1/1/1 3/3/1 4/4/1\nusemtl Material #1\nf 1//-1 3//-1 4//-1\n";
pub const LIBRARY: &str = "newmtl Material #1\nKa 1 1 1\nKd 0.5 0.25 0 # orange\nKs 0.5\nNs 30\n\
    Tr 0.25\nKe 0 0 2\n\nnewmtl Material #2\nKd 0 0 0\nPr 0.125\nPm 1\nd 1\n\
    map_Kd -s 2 3 1 maps\\a leaf.png\nmap_d -s 2 3 maps\\a leaf.png\n\
    map_Bump -clamp on -bm 0.5 -o 0.25 bumps.png\n";

pub fn write_all(folder: &Folder) -> PathBuf {
    folder.write("maps/a leaf.png", images::png(2, 1, &[0, 255, 0, 255, 0, 255, 0, 0]));
    folder.write("textures/bumps.png", images::png(1, 1, &[128, 128, 255, 255]));
    folder.write("model.mtl", LIBRARY);
    folder.write("model.obj", MODEL)
}

fn load(folder: &Folder, model: &str, library: impl AsRef<[u8]>) -> Scene {
    write_all(folder);
    folder.write("model.mtl", library);
    Scene::load(&folder.write("model.obj", model), &LoadOptions::default()).unwrap()
}

#[test]
fn each_material_gets_its_faces_and_normals() {
    let scene = load(&Folder::new(), MODEL, LIBRARY);
    assert_eq!(scene.notices, []);
    let [plain, leaf] = &scene.meshes[..] else { panic!("expected two meshes") };
    assert_eq!((plain.triangles.len(), plain.uvs.len(), leaf.triangles.len()), (2, 0, 1));
    let tilted = Vec3::new(0.0, 0.6, 0.8);
    let normals = plain.triangles.as_flattened().iter().map(|&at| plain.normals[at as usize]);
    assert!(normals.eq([Vec3::Z, Vec3::Z, tilted, tilted, tilted, tilted]));
    assert_eq!(leaf.tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);

    let [plain, leaf] = scene.materials[..] else { panic!("expected two materials") };
    let orange = Vec3::new(0.5, 0.25, 0.0);
    assert_eq!((plain.ambient, plain.diffuse, plain.specular), (orange, orange, Vec3::splat(0.5)));
    assert_eq!((plain.alpha, plain.emissive), (Alpha::Blend { factor: 0.75 }, Vec3::Z * 2.0));
    assert_eq!((plain.shininess, plain.principled.unwrap().roughness), (30.0, 0.5));
    assert_eq!((leaf.texture.unwrap().repeats, leaf.blend), (Vec2::new(2.0, 3.0), 1.0));
    assert_eq!(
        (leaf.principled.unwrap().metallic, leaf.principled.unwrap().roughness),
        (1.0, 0.125)
    );
    assert_eq!(leaf.alpha, Alpha::Mask { factor: 1.0, cutoff: 0.5 });
    let alpha = scene.textures[leaf.maps.alpha.unwrap().texture].image(ColourSpace::Linear);
    assert_eq!(alpha.texels, [[1.0; 4], [0.0, 0.0, 0.0, 1.0]]);
    let normal = leaf.maps.normal.unwrap();
    assert_eq!((normal.strength, normal.transform.translation), (0.5, Vec2::new(0.25, 0.0)));
    assert_eq!(scene.textures[normal.texture].wrap(), [Wrap::Clamp; 2]);
}

#[test]
fn libraries_as_programs_write_them_are_the_same() {
    let folder = Folder::new();
    let expected = load(&folder, MODEL, LIBRARY).content_hash;
    let written = [
        ("Kd", "\tKD  "),
        ("map_Bump", "norm"),
        ("bumps.png", "C:\\Art\\BUMPS.PNG"),
        ("Ns 30", "illum 2\nNi 1.45\nNs 3e1"),
    ];
    let written = written.map(|(clean, other)| {
        LIBRARY
            .replace(&format!("\n{clean}"), &format!("\n{other}"))
            .replace(&format!(" {clean}"), &format!(" {other}"))
    });
    for library in saved_forms(LIBRARY).into_iter().chain(written.map(String::into_bytes)) {
        assert_eq!(load(&folder, MODEL, library).content_hash, expected);
    }
    folder.write("empty.mtl", "");
    for names in ["empty.mtl model.mtl", "./model.mtl # the materials", "its old name.mtl"] {
        assert_eq!(
            load(&folder, &MODEL.replace("model.mtl", names), LIBRARY).content_hash,
            expected
        );
    }
}

#[test]
fn a_scenes_material_replaces_the_files_and_the_course_reads_neither() {
    let folder = Folder::new();
    write_all(&folder);
    let text =
        |keys| scene_with_primitive(&format!(r#""type": "mesh", "meshFile": "model.obj"{keys}"#));
    assert_eq!(folder.load(text("")).unwrap().integrator, Integrator::Direct);
    let own = folder.load(text(r#", "diffuse": [1, 0, 0]"#)).unwrap();
    assert_eq!(
        (own.integrator, own.meshes.len(), own.materials[0].diffuse),
        (Integrator::Whitted, 1, Vec3::X)
    );
    assert!(!own.meshes[0].normals.is_empty());
    let options = LoadOptions { course_meshes: true, ..LoadOptions::default() };
    let course = Scene::load(&folder.write("scene.json", text("")), &options).unwrap();
    assert_eq!((course.meshes.len(), course.meshes[0].normals.len()), (1, 0));
    assert_eq!(course.materials, [Default::default()]);
}

#[test]
fn a_face_with_a_useless_normal_is_flat() {
    let folded =
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvn 1 1 1\nvn 0 0 0\nvn nan 0 1\nf 2//1 3//1 4//1\n";
    for normal in ["", "//2", "//3", "//4", "//-9", "//x"] {
        let model =
            format!("{folded}f 1{normal} 2{normal} 3{normal}\nf 1{normal} 3{normal} 4{normal}");
        let mesh = &load(&Folder::new(), &model, "").meshes[0];
        let normals =
            mesh.triangles[1..].iter().map(|corners| corners.map(|at| mesh.normals[at as usize]));
        assert!(normals.eq([[Vec3::Z; 3], [Vec3::X; 3]]), "{normal}");
    }
}

#[test]
fn notices() {
    let folder = Folder::new();
    folder.write("heights.png", images::png(1, 1, &[99; 4]));
    let edits = [
        ("0.25 0 #", "0,25 0 #"),
        ("bumps.png", "absent.png"),
        ("bumps.png", "heights.png"),
        ("bumps.png", "model.obj"),
        ("map_d", "map_Ks"),
        ("#2", "#3"),
        ("Ka", "\0"),
    ];
    let mut notices: Vec<_> = edits
        .iter()
        .flat_map(|(clean, other)| load(&folder, MODEL, LIBRARY.replace(clean, other)).notices)
        .collect();
    notices.extend(
        Scene::load(&folder.write("moved/model.obj", MODEL), &LoadOptions::default())
            .unwrap()
            .notices,
    );
    insta::assert_snapshot!(folder.shown(lines(notices)));
}

#[test]
fn vertex_colours_get_a_notice_and_a_weight_gets_none() {
    let notices = |vertex| load(&Folder::new(), &MODEL.replace("v 1 1 0", vertex), LIBRARY).notices;
    assert!(lines(notices("v 1 1 0 1 0.5 0")).contains("ignoring vertex colours"));
    assert_eq!(notices("v 1 1 0 1"), []);
}
