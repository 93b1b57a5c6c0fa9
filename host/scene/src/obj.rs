//! Wavefront OBJ meshes. Groups, curves, lines and points are passed over.

mod parts;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use glam::{DVec2, DVec3, Vec3};
use parts::{Faces, NONE};

use crate::error::excerpt;
use crate::{Mesh, Notice, Place, SceneError, files, limits, mesh};

/// Statements of the format that are not read, or not at every [`Detail`].
const PASSED_OVER: &str = "vn vp o g s mg l p usemtl mtllib usemap maplib lod bevel c_interp \
    d_interp shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 surf parm trim hole \
    scrv sp end con";

/// How files start that are often given in an OBJ's place.
const OTHER_FORMATS: [(&str, &str); 8] = [
    ("glTF", "a glTF file"),
    ("{", "a glTF or other JSON file"),
    ("ply", "a PLY file"),
    ("solid ", "an STL file"),
    ("Kaydara FBX", "an FBX file"),
    ("; FBX", "an FBX file"),
    ("BLENDER", "a Blender file"),
    ("version https://git-lfs", "a Git LFS pointer to a file that was not fetched"),
];

/// How much of a file is read. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Hash)]
pub(crate) enum Detail {
    /// Positions and uvs.
    #[default]
    Flat,
    Normals,
    Materials,
}

pub(crate) struct Obj {
    /// One mesh for each name after `usemtl`, and one with no name for the faces before any.
    pub parts: Vec<(String, Mesh)>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
}

/// A cause, and the slice of the text at fault.
type Fault<'a> = (&'a str, String);

pub(crate) fn load(
    path: &Path,
    detail: Detail,
    most_triangles: usize,
    notices: &mut Vec<Notice>,
) -> Result<Obj, SceneError> {
    let bytes = files::read_bytes(path, limits::ASSET_BYTES)?;
    if let Some((_, format)) =
        OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start.as_bytes()))
    {
        let cause = format!(
            "this is {format}; a mesh must be an OBJ file, or a glTF file named .gltf or .glb"
        );
        return Err(SceneError::new(path, None, cause));
    }
    let text = files::decode_text(&bytes, path)?;
    drop(bytes);
    let locate = |(word, cause): Fault| {
        SceneError::new(path, Some(Place::of_slice(&text, word, String::new())), cause)
    };
    let mut reader = Reader { text: &text, detail, most_triangles, ..Reader::default() };
    statements(&text).try_for_each(|statement| reader.statement(statement)).map_err(locate)?;
    reader.resolve_uvs().map_err(locate)?;
    reader.resolve_normals();
    if reader.faces.triangles.is_empty() {
        return Err(SceneError::new(path, None, "the mesh has no faces"));
    }
    for (word, text) in reader.passed_over.iter_mut().filter_map(Option::take) {
        Notice::record(notices, text, |text| locate((word, text)));
    }
    reader.into_obj().map_err(|cause| SceneError::new(path, None, cause))
}

/// Lines without their comments. A backslash at the end of a line joins it to the next, unless that
/// is a statement that we read: a name may end in a backslash, as some letters do in Shift JIS.
fn statements(text: &str) -> impl Iterator<Item = &str> {
    let mut lines = text.split_inclusive('\n');
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset;
        loop {
            let Some(line) = lines.next() else {
                return (start < offset).then(|| &text[start..]);
            };
            let kept = comment_start(line).unwrap_or(line.len());
            let end = offset + kept;
            offset += line.len();
            let next_word = || lines.clone().next()?.split_ascii_whitespace().next();
            if kept < line.len()
                || !line.trim_ascii_end().ends_with('\\')
                || matches!(next_word(), Some("v" | "vt" | "vn" | "f"))
            {
                return Some(&text[start..end]);
            }
        }
    })
}

/// Microsoft's C library writes what is not a number as `1.#IND`, `1.#INF` or `1.#QNAN`.
fn comment_start(line: &str) -> Option<usize> {
    let bytes = line.as_bytes();
    let is_in_number =
        |at: usize| bytes[..at].ends_with(b"1.") && matches!(bytes.get(at + 1), Some(b'I' | b'Q'));
    (0..bytes.len()).find(|&at| bytes[at] == b'#' && !is_in_number(at))
}

/// What is left out with a notice.
#[derive(Clone, Copy)]
enum Flaw {
    UnknownStatement,
    ShortFace,
    UvNotFinite,
    UselessNormal,
    VertexColour,
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    detail: Detail,
    faces: Faces,
    /// By index, the first word of each position and uv that is not finite. They matter only if used.
    bad_positions: HashMap<u32, &'a str>,
    bad_uvs: HashMap<u32, &'a str>,
    /// The highest uv that a face named before it was declared.
    awaited_uv: Option<(u32, &'a str)>,
    /// The same for normals.
    awaited_normal: Option<(u32, &'a str)>,
    /// The first `vn` that is no direction.
    bad_normal: Option<&'a str>,
    /// Each corner is the index of a position, a uv and a normal.
    face: Vec<[u32; 3]>,
    /// Each `usemtl`, with the number of triangles before it.
    materials: Vec<(usize, &'a str)>,
    libraries: Vec<&'a str>,
    most_triangles: usize,
    /// The first case of each [`Flaw`].
    passed_over: [Option<Fault<'a>>; 5],
}

impl<'a> Reader<'a> {
    fn statement(&mut self, statement: &'a str) -> Result<(), Fault<'a>> {
        let mut words = (statement.split_ascii_whitespace())
            .map(|word| word.strip_suffix('\\').unwrap_or(word))
            .filter(|word| !word.is_empty());
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword {
            "v" => {
                let mut position = DVec3::ZERO;
                for axis in 0..3 {
                    let word = words
                        .next()
                        .ok_or_else(|| (keyword, "a vertex needs 3 coordinates".to_owned()))?;
                    match number(word)? {
                        Some(value) => position[axis] = value,
                        None => {
                            _ = self
                                .bad_positions
                                .entry(self.faces.positions.len() as u32)
                                .or_insert(word)
                        }
                    }
                }
                self.faces.positions.push(position);
                // A fourth number alone is a weight.
                if self.detail == Detail::Materials && words.nth(2).is_some() {
                    self.pass_over(Flaw::VertexColour, keyword);
                }
            }
            "vt" => {
                let u =
                    words.next().ok_or_else(|| (keyword, "vt needs a coordinate".to_owned()))?;
                let uv = number(u)?.zip(words.next().map_or(Ok(Some(0.0)), number)?);
                if uv.is_none() {
                    self.bad_uvs.insert(self.faces.uvs.len() as u32, u);
                }
                self.faces.uvs.push(DVec2::from(uv.unwrap_or_default()).as_vec2());
            }
            "f" => {
                self.face.clear();
                for word in words.take(limits::FACE_CORNERS + 1) {
                    let corner = self.corner(word)?;
                    self.face.push(corner);
                }
                if self.face.len() < 3 {
                    self.pass_over(Flaw::ShortFace, keyword);
                } else {
                    self.add_face().map_err(|cause| (keyword, cause))?;
                }
            }
            "vn" if self.detail >= Detail::Normals => {
                let mut next =
                    || words.next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN);
                let normal = mesh::direction(DVec3::new(next(), next(), next()));
                if normal == Vec3::ZERO {
                    self.bad_normal.get_or_insert(keyword);
                }
                self.faces.normals.push(normal);
            }
            "usemtl" if self.detail == Detail::Materials => {
                self.materials.push((self.faces.triangles.len(), self.name_after(keyword)));
            }
            "mtllib" if self.detail == Detail::Materials => {
                self.libraries.push(self.name_after(keyword));
            }
            _ if PASSED_OVER.split(' ').any(|known| known == keyword) => {}
            _ if is_extension(keyword) => self.pass_over(Flaw::UnknownStatement, keyword),
            _ => {
                return Err((keyword, format!("\"{}\" is not an OBJ statement", excerpt(keyword))));
            }
        }
        Ok(())
    }

    /// The rest of a keyword's line. A `#` is kept, since names such as `Material #25` are common.
    fn name_after(&self, keyword: &str) -> &'a str {
        let end = keyword.as_ptr().addr() - self.text.as_ptr().addr() + keyword.len();
        self.text[end..].lines().next().unwrap_or_default().trim()
    }

    fn pass_over(&mut self, flaw: Flaw, word: &'a str) {
        let text = || match flaw {
            Flaw::UnknownStatement => {
                format!("ignoring unknown statements such as \"{}\"", excerpt(word))
            }
            Flaw::ShortFace => "leaving out faces with fewer than 3 corners".to_owned(),
            Flaw::UvNotFinite => "ignoring texture coordinates that are not finite".to_owned(),
            Flaw::UselessNormal => "shading flat where a normal is missing or zero".to_owned(),
            Flaw::VertexColour => "ignoring vertex colours, which only glTF may give".to_owned(),
        };
        self.passed_over[flaw as usize].get_or_insert_with(|| (word, text()));
    }

    fn corner(&mut self, word: &'a str) -> Result<[u32; 3], Fault<'a>> {
        let mut parts = word.split('/');
        let position = index(parts.next().unwrap_or(word), self.faces.positions.len(), "vertex")?;
        if let Some(&word) = self.bad_positions.get(&position) {
            return Err((
                word,
                format!(
                    "a face uses this vertex, which has \"{}\" for a coordinate",
                    excerpt(word)
                ),
            ));
        }
        let uv = match parts.next() {
            // Some exporters write 0 for none.
            None | Some("" | "0") => NONE,
            Some(part) => match part.parse::<u32>() {
                Ok(number) if number as usize > self.faces.uvs.len() => {
                    self.awaited_uv = self.awaited_uv.max(Some((number, part)));
                    number - 1
                }
                _ => index(part, self.faces.uvs.len(), "texture coordinate")?,
            },
        };
        let normal = parts.next().filter(|_| self.detail >= Detail::Normals);
        Ok([position, uv, normal.map_or(NONE, |word| self.normal_index(word))])
    }

    /// A face can do without its normals, so nothing about them is an error.
    fn normal_index(&mut self, word: &'a str) -> u32 {
        let count = self.faces.normals.len();
        match word.parse::<u32>() {
            _ if matches!(word, "" | "0") => NONE,
            Ok(number) if number as usize > count => {
                self.awaited_normal = self.awaited_normal.max(Some((number, word)));
                number - 1
            }
            _ => index(word, count, "normal").unwrap_or_else(|_| {
                self.pass_over(Flaw::UselessNormal, word);
                NONE
            }),
        }
    }

    /// Takes their normal from corners that name a useless one.
    fn resolve_normals(&mut self) {
        let Faces { normals, normal_indices, .. } = &mut self.faces;
        let absent = self.awaited_normal.filter(|&(number, _)| number as usize > normals.len());
        let Some(word) = self.bad_normal.or(absent.map(|(_, word)| word)) else { return };
        let mut is_used = false;
        for index in normal_indices.as_flattened_mut().iter_mut().filter(|index| **index != NONE) {
            if normals.get(*index as usize).is_none_or(|&normal| normal == Vec3::ZERO) {
                (*index, is_used) = (NONE, true);
            }
        }
        if is_used && !normals.is_empty() {
            self.pass_over(Flaw::UselessNormal, word);
        }
    }

    /// Takes their uv from corners that name a useless one, or that name one where the file has none.
    fn resolve_uvs(&mut self) -> Result<(), Fault<'a>> {
        let count = self.faces.uvs.len();
        if let Some((number, word)) = self.awaited_uv
            && (1..number as usize).contains(&count)
        {
            return Err((
                word,
                format!("there is no texture coordinate {number}; the file has {count}"),
            ));
        }
        let mut first_bad = None;
        for uv in self.faces.uv_indices.as_flattened_mut() {
            let bad = self.bad_uvs.get(uv).copied();
            first_bad = first_bad.or(bad);
            if count == 0 || bad.is_some() {
                *uv = NONE;
            }
        }
        if let Some(word) = first_bad {
            self.pass_over(Flaw::UvNotFinite, word);
        }
        Ok(())
    }

    fn add_face(&mut self) -> Result<(), String> {
        let face = &self.face;
        if face.len() > limits::FACE_CORNERS {
            return Err(format!("this face is past the limit of {} corners", limits::FACE_CORNERS));
        }
        if self.faces.triangles.len() + face.len() - 2 > self.most_triangles {
            return Err(format!(
                "the meshes are past the limit of {} triangles",
                limits::TRIANGLES
            ));
        }
        if let [a, b, c] = face[..] {
            self.faces.push([a, b, c]);
        } else {
            let points: Vec<_> =
                face.iter().map(|&[index, ..]| self.faces.positions[index as usize]).collect();
            triangulate(&as_traced(points), |corners| {
                self.faces.push(corners.map(|corner| face[corner]))
            });
        }
        Ok(())
    }

    fn into_obj(mut self) -> Result<Obj, String> {
        if self.libraries.is_empty() {
            self.materials.clear();
        }
        let starts = || [(0, "")].into_iter().chain(self.materials.iter().copied());
        let ends = starts().skip(1).map(|(start, _)| start).chain([self.faces.triangles.len()]);
        let (mut names, mut runs) = (Vec::new(), Vec::<Vec<Range<usize>>>::new());
        let mut parts = HashMap::new();
        for ((start, name), end) in starts().zip(ends).filter(|((start, _), end)| start < end) {
            let part = *parts.entry(name).or_insert(names.len());
            if part == names.len() {
                names.push(name.to_owned());
                runs.push(Vec::new());
            }
            runs[part].push(start..end);
        }
        let parts = names.into_iter().zip(self.faces.into_meshes(&runs)?).collect();
        Ok(Obj { parts, libraries: self.libraries.into_iter().map(str::to_owned).collect() })
    }
}

/// Whether a word may be some program's own statement. A damaged `v`, `vt` or `f` is not, since to
/// pass over one would spoil the mesh.
fn is_extension(keyword: &str) -> bool {
    keyword.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
        && !["v", "vt", "f"].iter().any(|read| read.eq_ignore_ascii_case(keyword))
}

/// `None` for NaN and infinity, however a C library writes them.
fn number(word: &str) -> Result<Option<f64>, Fault<'_>> {
    let expected = match word.parse::<f64>() {
        Ok(value) if value.abs() <= limits::COORDINATE => return Ok(Some(value)),
        Ok(value) if !value.is_finite() => return Ok(None),
        Err(_) if word.contains("1.#") || word.contains("nan(") => return Ok(None),
        Ok(_) => format!("a number within {:e} of zero", limits::COORDINATE),
        Err(_) if word.contains(',') => "a number with a decimal point and no comma".to_owned(),
        Err(_) => "a number".to_owned(),
    };
    Err((word, format!("expected {expected}, found \"{}\"", excerpt(word))))
}

/// Indices count from 1, or backwards from the latest when negative.
fn index<'a>(word: &'a str, count: usize, what: &str) -> Result<u32, Fault<'a>> {
    let count = count as i64;
    let cause = match word.parse::<i64>() {
        Ok(index) if (1..=count).contains(&index) => return Ok(index as u32 - 1),
        Ok(index) if (-count..0).contains(&index) => return Ok((count + index) as u32),
        Ok(0) => format!("there is no {what} 0, since OBJ counts from 1"),
        Ok(index) => format!("there is no {what} {index}; {count} come before this face"),
        Err(_) => format!("expected the number of a {what}, found \"{}\"", excerpt(word)),
    };
    Err((word, cause))
}

/// A face's corners in single precision, as the tracer will have them, unless that would deform it.
/// Such a face lies far out, and its mesh will be measured from another origin.
fn as_traced(mut points: Vec<DVec3>) -> Vec<DVec3> {
    let size = points.iter().map(|point| point.distance(points[0])).fold(0.0, f64::max);
    if points[0].length() * f64::from(f32::EPSILON) < 0.01 * size {
        points.iter_mut().for_each(|point| *point = point.as_vec3().as_dvec3());
    }
    points
}

/// Clips ears (Meisters 1975), which gives the usual fan when the polygon is convex.
fn triangulate(points: &[DVec3], mut emit: impl FnMut([usize; 3])) {
    let normal: DVec3 =
        points.windows(2).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0])).sum();
    let normal = normal.normalize_or(DVec3::Z);
    let across = normal.any_orthonormal_vector();
    let along = normal.cross(across);
    let flat: Vec<_> =
        points.iter().map(|point| DVec2::new(point.dot(across), point.dot(along))).collect();
    let turn = |a: usize, b: usize, c: usize| (flat[b] - flat[a]).perp_dot(flat[c] - flat[a]);
    let count = points.len();
    // Only a reflex corner can lie inside an ear.
    let reflex: Vec<_> =
        (0..count).filter(|&b| turn((b + count - 1) % count, b, (b + 1) % count) < 0.0).collect();
    let mut left: Vec<_> = (0..count).collect();
    let (mut tip, mut misses) = (1, 0);
    while left.len() > 3 && misses < left.len() {
        let [a, b, c] = [tip + left.len() - 1, tip, tip + 1].map(|at| left[at % left.len()]);
        let is_inside = |&p: &usize| {
            ![flat[a], flat[b], flat[c]].contains(&flat[p])
                && turn(a, b, p).min(turn(b, c, p)).min(turn(c, a, p)) >= 0.0
        };
        if turn(a, b, c) >= 0.0 && !reflex.iter().any(is_inside) {
            emit([a, b, c]);
            left.remove(tip);
            misses = 0;
        } else {
            tip += 1;
            misses += 1;
        }
        tip %= left.len();
    }
    // One triangle is left, or more where the polygon crosses itself.
    left[1..].windows(2).for_each(|edge| emit([left[0], edge[0], edge[1]]));
}
