//! Packets and streams against a test of every triangle in double precision.

use std::sync::Arc;

use aalab_scene::{Alpha, Child, Group, LoadOptions, Material, Mesh, Primitive, Scene, Shape};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Stacks;
use crate::World;
use crate::lanes::{Columns, Record, Simd, WAVE, dispatch, packets};
use crate::trace::{HitRecord, RayRecord, Source};
use crate::world::{Form, Geometry};

const OPAQUE: usize = 0;
const CUT_OUT: usize = 1;
const SINGLE_SIDED: usize = 2;

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(1))
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        (Vec3::from(self.0.random::<[f32; 3]>()) * 2.0 - 1.0) * reach
    }

    fn loose_triangles(&mut self, count: usize) -> Mesh {
        let triangles = (0..count).map(|_| {
            let centre = self.point(1.0);
            [(); 3].map(|()| centre + self.point(0.2))
        });
        mesh(triangles.collect())
    }

    /// Scattered rays, then beams of 16 that are narrow or wide, some of them along an axis.
    fn rays(&mut self) -> Vec<[Vec3; 2]> {
        let mut rays: Vec<_> = (0..299).map(|_| [self.point(2.0), self.point(1.0)]).collect();
        for beam in 0..40 {
            let origin = self.point(1.0);
            let direction = if beam % 4 == 0 { -Vec3::AXES[beam % 3] } else { self.point(1.0) };
            let spread = [0.0, 1e-3, 0.05][beam / 4 % 3];
            rays.extend((0..16).map(|_| [origin, direction].map(|v| v + self.point(spread))));
        }
        rays
    }
}

fn mesh(corners: Vec<[Vec3; 3]>) -> Mesh {
    let triangles = (0..corners.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner));
    Mesh { triangles: triangles.collect(), positions: corners.into_flattened(), ..Mesh::default() }
}

/// Each place has shapes with their materials. The camera is at the origin.
fn geometry(meshes: Vec<Mesh>, places: &[(DAffine3, &[(Shape, usize)])]) -> Geometry {
    let text = r#"{"globalData": {"ambientCoeff": 1, "diffuseCoeff": 1, "specularCoeff": 1},
        "cameraData": {"position": [0, 0, 0], "look": [0, 0, -1], "up": [0, 1, 0], "heightAngle": 30}}"#;
    let mut scene = Scene::parse(text, "a.json".as_ref(), &LoadOptions::default()).unwrap();
    let plain = Material { double_sided: true, ..Material::default() };
    let cut_out = Material { alpha: Alpha::Blend { factor: 0.5 }, ..plain };
    scene.materials = vec![plain, cut_out, Material { double_sided: false, ..plain }];
    scene.meshes = meshes.into_iter().map(Arc::new).collect();
    for &(transform, shapes) in places {
        let primitives = shapes.iter().map(|&(shape, material)| Primitive { shape, material });
        let group = Group { transform, primitives: primitives.collect(), ..Group::default() };
        scene.root.children.push(Child::Group(group));
    }
    World::new(&scene).unwrap().geometry
}

/// Two meshes that stand together in 12 places, some of them mirrored, and one that stands alone.
fn thicket(random: &mut Random, [first, second]: [usize; 2]) -> Geometry {
    let meshes = [300, 200, 5].map(|count| random.loose_triangles(count));
    let pair = [(Shape::Mesh(0), first), (Shape::Mesh(1), second)];
    let mut places = vec![(DAffine3::IDENTITY, &[(Shape::Mesh(2), CUT_OUT)][..])];
    for _ in 0..12 {
        let [scale, turn, shift] = [(); 3].map(|()| random.point(1.0).as_dvec3());
        let (scale, turn) = (scale * 0.5 + scale.signum() * 0.5, DQuat::from_scaled_axis(turn));
        places.push((DAffine3::from_scale_rotation_translation(scale, turn, shift), &pair));
    }
    geometry(meshes.into(), &places)
}

/// Every triangle on a ray from near to far, with whether it is met from behind.
fn expected(geometry: &Geometry, [origin, direction]: [Vec3; 2]) -> Vec<(f64, [u32; 2], bool)> {
    let mut hits = Vec::new();
    for (index, object) in geometry.top.objects.iter().enumerate() {
        let Form::Mesh(mesh) = object.form else { continue };
        let (mesh, to_local) =
            (&geometry.meshes[mesh as usize], object.transform.placement().inverse());
        let origin = to_local.transform_point3(origin.into());
        let direction = to_local.transform_vector3(direction.normalize().into());
        for part in 0..mesh.source.triangles.len() {
            let [a, b, c] = mesh.corners(part).map(|corner| corner.as_dvec3() - origin);
            let sides = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|n| n.dot(direction)));
            let distance = a.dot(b.cross(c)) / sides.element_sum();
            if distance > 0.0 && sides.min_element() * sides.max_element() > 0.0 {
                hits.push((distance, [index as u32, part as u32], sides.x > 0.0));
            }
        }
    }
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits
}

/// The hits along each camera ray, or shadow ray to a `light`, for as long as it meets cut-outs.
fn traced(
    geometry: &Geometry,
    rays: &[[Vec3; 2]],
    light: Option<f32>,
    coherent: bool,
) -> Vec<Vec<HitRecord>> {
    #[inline(always)]
    fn go_past<S: Simd>(simd: S, rays: &mut Columns<RayRecord>, hits: &Columns<HitRecord>) {
        for row in packets::<S>(rays.len) {
            rays.store(simd, row, rays.load(simd, row).past(&hits.load(simd, row)));
        }
    }
    let (mut wave, mut distances) = (Columns::<RayRecord>::default(), Columns::default());
    let (mut hits, mut stacks) = (Columns::<HitRecord>::default(), Stacks::default());
    let source = dispatch!(simd => Record::lane(&Source::nothing(simd), 0));
    for (row, &[origin, direction]) in rays.iter().enumerate() {
        wave.set_row(
            row,
            RayRecord { origin, direction: direction.normalize(), time: 0.0, source },
        );
        distances.set_row(row, light.unwrap_or_default());
    }
    wave.len = rays.len();
    let (mut found, mut going) = (vec![Vec::new(); rays.len()], Vec::from_iter(0..rays.len()));
    while !going.is_empty() {
        let (stacks, into) = (&mut stacks, &mut hits);
        dispatch!(simd => {
            match light {
                Some(_) => geometry.blockers_in_wave(simd, stacks, &wave, &distances, coherent, into),
                None => geometry.nearest_in_wave(simd, stacks, &wave, coherent, into),
            }
            go_past(simd, &mut wave, into);
        });
        going.retain(|&row| {
            let hit = hits.row(row);
            found[row].extend(hit.found().then_some(hit));
            assert!(found[row].len() < 200, "a ray goes in circles");
            hit.found() && geometry.shape_at(hit.object, hit.part).has_cut_outs
        });
    }
    found
}

fn names(hits: &[HitRecord]) -> Vec<[u32; 2]> {
    hits.iter().map(|hit| [hit.object, hit.part]).collect()
}

#[test]
fn rays_meet_each_cut_out_in_order_up_to_the_first_opaque_front() {
    let mut random = Random::new();
    let (geometry, rays) = (thicket(&mut random, [CUT_OUT, SINGLE_SIDED]), random.rays());
    assert_eq!(geometry.groups.placed.len(), 13, "the pairs should share a hierarchy");
    let [packets, stream] = [true, false].map(|coherent| traced(&geometry, &rays, None, coherent));
    assert!(stream.iter().map(Vec::len).sum::<usize>() > rays.len());
    for ((ray, packet), single) in rays.into_iter().zip(packets).zip(stream) {
        let is_opaque = |[object, _]: [u32; 2]| geometry.top.objects[object as usize].single_sided;
        let mut all = expected(&geometry, ray);
        all.retain(|&(_, name, from_behind)| !(is_opaque(name) && from_behind));
        all.truncate(all.iter().position(|hit| is_opaque(hit.1)).map_or(usize::MAX, |at| at + 1));
        assert_eq!(names(&packet), Vec::from_iter(all.iter().map(|hit| hit.1)), "{ray:?}");
        assert_eq!(names(&single), names(&packet), "{ray:?}");
        for ((packet, single), (distance, ..)) in packet.iter().zip(single).zip(all) {
            assert_eq!((packet.distance, packet.face), (single.distance, single.face));
            assert!((f64::from(packet.distance) - distance).abs() < 1e-3);
        }
    }
}

#[test]
fn a_shadow_ray_ends_on_either_side_of_an_opaque_surface_or_meets_every_cut_out() {
    const LIGHT: f32 = 0.8;
    let mut random = Random::new();
    let alone = [(Shape::Mesh(0), OPAQUE)];
    let alone = geometry(vec![random.loose_triangles(900)], &[(DAffine3::IDENTITY, &alone)]);
    for geometry in [alone, thicket(&mut random, [CUT_OUT, SINGLE_SIDED])] {
        let rays = random.rays();
        let is_opaque = |&[object, _]: &[u32; 2]| !geometry.shape_at(object, 0).has_cut_outs;
        for coherent in [true, false] {
            for (&ray, hits) in rays.iter().zip(traced(&geometry, &rays, Some(LIGHT), coherent)) {
                let before =
                    expected(&geometry, ray).into_iter().filter(|hit| hit.0 < LIGHT.into());
                let before: Vec<_> = before.map(|hit| hit.1).collect();
                match before.iter().any(is_opaque) {
                    true => assert!(names(&hits).last().is_some_and(is_opaque), "{ray:?}"),
                    false => assert_eq!(names(&hits), before, "{ray:?}"),
                }
            }
        }
    }
}

/// A square of 2 x 8 x 8 triangles around (0, 0, -1), whose corners are not round numbers.
fn pane() -> Mesh {
    let at = |x: i32, y: i32| Vec3::new(x as f32 * 0.13, y as f32 * 0.11, -1.0);
    let cells = (-4..4).flat_map(|x| (-4..4).map(move |y| (x, y)));
    let halves = |(x, y)| [at(x + 1, y), at(x, y + 1)].map(|own| [at(x, y), own, at(x + 1, y + 1)]);
    mesh(cells.flat_map(halves).collect())
}

#[test]
fn rays_at_edges_and_corners_meet_each_flush_surface_once_in_the_scenes_order() {
    let behind = DAffine3::from_translation(DVec3::Z * -1.5)
        * DAffine3::from_scale(DVec3::new(9.0, 9.0, 1.0));
    let panes = [(Shape::Mesh(0), CUT_OUT); 2];
    let places = [(DAffine3::IDENTITY, &panes[..]), (behind, &[(Shape::Cube, CUT_OUT)])];
    let geometry = geometry(vec![pane()], &places);
    let mut random = Random::new();
    let ray = |at: usize| {
        let target = Vec3::new((at % 13) as f32 - 6.0, (at / 13 % 13) as f32 - 6.0, 0.0) / 2.0;
        let origin = if at < 169 { Vec3::ZERO } else { random.point(0.3) };
        [origin, target * Vec3::new(0.13, 0.11, 0.0) - Vec3::Z - origin]
    };
    let rays: Vec<_> = (0..WAVE).map(ray).collect();
    for coherent in [true, false] {
        for hits in traced(&geometry, &rays, None, coherent) {
            assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.object)), [0, 1, 2, 2]);
        }
    }
}

#[test]
fn a_narrow_wave_meets_what_its_rays_meet() {
    let mut random = Random::new();
    let turned = DAffine3::from_rotation_x(1.0) * DAffine3::from_scale(DVec3::new(1.5, -0.7, 1.0));
    let alone =
        geometry(vec![random.loose_triangles(900)], &[(turned, &[(Shape::Mesh(0), OPAQUE)])]);
    for geometry in [alone, thicket(&mut random, [OPAQUE; 2])] {
        let mut met = 0;
        for rays in random.rays()[299..].chunks(16) {
            for (&ray, hits) in rays[..13].iter().zip(traced(&geometry, &rays[..13], None, true)) {
                let nearest = expected(&geometry, ray).first().map(|hit| hit.1);
                assert_eq!(names(&hits).first(), nearest.as_ref(), "{ray:?}");
                met += usize::from(nearest.is_some());
            }
        }
        assert!(met > 100, "{met}");
    }
}

#[test]
fn a_ray_that_is_not_a_number_meets_nothing() {
    let mut random = Random::new();
    let geometry = thicket(&mut random, [OPAQUE; 2]);
    let rays = [[Vec3::NAN, Vec3::X], [Vec3::ZERO, Vec3::NAN], [Vec3::INFINITY, Vec3::X]];
    for coherent in [true, false] {
        assert!(traced(&geometry, &rays, None, coherent).iter().all(Vec::is_empty));
    }
}
