//! From one primitive of a glTF mesh to a [`Mesh`].

use glam::{DMat4, DVec3, DVec4, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::{self, Index};

use super::document::{Document, attribute};
use super::materials::Surface;
use super::skin;
use crate::reader::assets::Assets;
use crate::{Mesh, SceneError, limits, mesh};

/// How a node shapes its mesh.
#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    /// Of the morph targets.
    pub weights: &'a [f32],
    pub joints: Option<&'a [DMat4]>,
}

/// A primitive's triangles, from its counts alone. Points and lines have none.
pub(super) fn triangle_count(document: &Document, primitive: &Primitive) -> u64 {
    let Some(positions) = attribute(primitive, Semantic::Positions) else { return 0 };
    let corners = document.count(primitive.indices.unwrap_or(positions));
    match primitive.mode.unwrap() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => 0,
    }
}

/// Reads a primitive that has triangles, with only the attributes that `surface` uses.
pub(super) fn read(
    document: &Document,
    (primitive, key): (&Primitive, &str),
    surface: &Surface,
    pose: Pose,
    assets: &mut Assets,
) -> Result<Mesh, SceneError> {
    let positions = attribute(primitive, Semantic::Positions).expect("it has triangles");
    let count = document.accessor::<3>(positions, 0)?.count;
    let mut triangles = triangles(document, primitive, count)?;
    let source = Vertices { document, primitive, used: renumber(&mut triangles), count, pose };

    let mut points = source.morphed::<3>(positions, |target| target.positions)?;
    let normals = attribute(primitive, Semantic::Normals);
    let mut normals = normals
        .map_or(Ok(Vec::new()), |index| source.morphed::<3>(index, |target| target.normals))?;
    // Without normals the shading is flat, and glTF has the tangents ignored.
    let normal_map = surface.material.maps.normal.filter(|_| !normals.is_empty());
    let tangents = attribute(primitive, Semantic::Tangents).filter(|_| normal_map.is_some());
    let (mut tangents, mut signs) = match tangents {
        Some(index) => (
            source.morphed::<4>(index, |target| target.tangents)?,
            source.read(index, |[.., w]: [f64; 4]| w)?,
        ),
        None => Default::default(),
    };
    if let Some(joints) = pose.joints {
        let transforms = skin::transforms(document, primitive, joints, &source.used, count)?;
        let is_mirrored = |vertex: usize| transforms[vertex].matrix3.determinant() < 0.0;
        for (vertex, transform) in transforms.iter().enumerate() {
            points[vertex] = transform.transform_point3(points[vertex]);
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = transform
                    .matrix3
                    .try_inverse()
                    .map_or(DVec3::ZERO, |inverse| inverse.transpose() * *normal);
            }
            if let Some(tangent) = tangents.get_mut(vertex) {
                *tangent = transform.transform_vector3(*tangent);
                signs[vertex] *= if is_mirrored(vertex) { -1.0 } else { 1.0 };
            }
        }
        triangles
            .iter_mut()
            .filter(|corners| is_mirrored(corners[0] as usize))
            .for_each(|corners| corners.swap(1, 2));
    }
    if !points.iter().all(|point| point.abs().cmple(DVec3::splat(limits::COORDINATE)).all()) {
        let cause = format!("a vertex is not a number within {:e} of zero", limits::COORDINATE);
        return Err(document.error(key, cause));
    }
    let origin =
        mesh::origin(points.iter().copied()).map_err(|cause| document.error(key, cause))?;
    let tangent = |(along, sign): (DVec3, f64)| {
        mesh::direction(along).extend(if sign < 0.0 { -1.0 } else { 1.0 })
    };
    let mut mesh = Mesh {
        origin,
        positions: narrowed(points, |point| (point - origin).as_vec3()),
        normals: narrowed(normals, mesh::direction),
        tangents: tangents.into_iter().zip(signs).map(tangent).collect(),
        colours: if surface.material.from_gltf { source.colours()? } else { Vec::new() },
        triangles,
        ..Mesh::default()
    };
    for (uvs, &set) in [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().zip(&surface.tex_coords) {
        *uvs = source.uvs(set)?.unwrap_or_else(|| {
            document.notice(
                assets,
                key,
                format!("a map shows only its corner, as TEXCOORD_{set} is missing"),
            );
            vec![Vec2::Y; source.used.len()]
        });
    }
    mesh.fill_normals();
    if mesh.tangents.iter().any(|tangent| tangent.truncate() == Vec3::ZERO) {
        mend_tangents(&mut mesh);
    }
    if let Some(map) = normal_map.filter(|_| mesh.lacks_tangents()) {
        mesh.add_tangents(map.uv_set, map.transform);
    }
    Ok(mesh)
}

/// Collecting in place would keep the wider list's memory.
fn narrowed(vectors: Vec<DVec3>, narrow: impl Fn(DVec3) -> Vec3) -> Vec<Vec3> {
    vectors.iter().copied().map(narrow).collect()
}

/// Exporters write a zero tangent where the uvs have no area, so any direction will do there. Where
/// most are zero, none is to be trusted.
fn mend_tangents(mesh: &mut Mesh) {
    let mut mended = 0;
    for (tangent, normal) in mesh.tangents.iter_mut().zip(&mesh.normals) {
        if tangent.truncate() == Vec3::ZERO {
            *tangent = normal.any_orthonormal_vector().extend(1.0);
            mended += 1;
        }
    }
    if 2 * mended > mesh.tangents.len() {
        mesh.tangents.clear();
    }
}

/// Section 3.7.2.1 of the specification gives the corners of strips and fans.
fn triangles(
    document: &Document,
    primitive: &Primitive,
    count: usize,
) -> Result<Vec<[u32; 3]>, SceneError> {
    let corners: Vec<u32> = match primitive.indices {
        None => (0..count as u32).collect(),
        Some(index) => {
            let indices = document.accessor::<1>(index, 0)?;
            let checked = |[vertex]: [f64; 1]| match (0.0..count as f64).contains(&vertex) {
                true => Ok(vertex as u32),
                false => Err(document.accessor_error(
                    index,
                    format!("it names vertex {vertex} of a mesh of {count}"),
                )),
            };
            indices.iter().map(checked).collect::<Result<_, _>>()?
        }
    };
    let windows = corners.array_windows();
    Ok(match primitive.mode.unwrap() {
        Mode::TriangleStrip => windows
            .enumerate()
            .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
            .collect(),
        Mode::TriangleFan => windows.map(|&[_, b, c]| [b, c, corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}

/// Numbers the vertices that are used from 0, in their order, and returns their old numbers. Many
/// primitives may share one long list of vertices, of which each uses a few.
fn renumber(triangles: &mut [[u32; 3]]) -> Vec<u32> {
    let corners = triangles.as_flattened_mut();
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        corners
            .iter_mut()
            .for_each(|corner| *corner = used.partition_point(|old| old < corner) as u32);
    }
    used
}

/// The vertices of a primitive that its triangles use.
struct Vertices<'a> {
    document: &'a Document<'a>,
    primitive: &'a Primitive,
    used: Vec<u32>,
    /// Of all its vertices.
    count: usize,
    pose: Pose<'a>,
}

impl Vertices<'_> {
    fn read<const N: usize, T>(
        &self,
        index: Index<json::Accessor>,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>, SceneError> {
        let accessor = self.document.accessor::<N>(index, self.count)?;
        Ok(self.used.iter().map(|&vertex| convert(accessor.get(vertex as usize))).collect())
    }

    /// An attribute's first three numbers, with the morph targets' weighted offsets.
    fn morphed<const N: usize>(
        &self,
        index: Index<json::Accessor>,
        offsets_in: fn(&MorphTarget) -> Option<Index<json::Accessor>>,
    ) -> Result<Vec<DVec3>, SceneError> {
        let mut vectors = self.read(index, |numbers: [f64; N]| DVec3::from_slice(&numbers))?;
        for (target, &weight) in self.primitive.targets.iter().flatten().zip(self.pose.weights) {
            if let Some(index) = offsets_in(target).filter(|_| weight != 0.0) {
                for (vector, offset) in vectors.iter_mut().zip(self.read(index, DVec3::from)?) {
                    *vector += offset * f64::from(weight);
                }
            }
        }
        Ok(vectors)
    }

    fn uvs(&self, set: u32) -> Result<Option<Vec<Vec2>>, SceneError> {
        let usable = |number: f64| if number.abs() <= limits::COORDINATE { number } else { 0.0 };
        let upright = |[u, v]: [f64; 2]| Vec2::new(usable(u) as f32, (1.0 - usable(v)) as f32);
        attribute(self.primitive, Semantic::TexCoords(set))
            .map(|index| self.read(index, upright))
            .transpose()
    }

    /// Empty if all are white.
    fn colours(&self) -> Result<Vec<Vec4>, SceneError> {
        let Some(index) = attribute(self.primitive, Semantic::Colors(0)) else {
            return Ok(Vec::new());
        };
        let share = |number: f64| if number.is_nan() { 1.0 } else { number.clamp(0.0, 1.0) };
        let colour = |numbers: DVec4| numbers.map(share).as_vec4();
        let used = self.used.iter().map(|&vertex| vertex as usize);
        let colours: Vec<_> = if self.document.components(index) == 3 {
            let accessor = self.document.accessor::<3>(index, self.count)?.normalised();
            used.map(|vertex| colour(DVec3::from(accessor.get(vertex)).extend(1.0))).collect()
        } else {
            let accessor = self.document.accessor::<4>(index, self.count)?.normalised();
            used.map(|vertex| colour(accessor.get(vertex).into())).collect()
        };
        Ok(if colours.iter().all(|&colour| colour == Vec4::ONE) { Vec::new() } else { colours })
    }
}
