//! The MTL files of an OBJ. The mesh can be drawn without them, so every fault is only a notice.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3};

use super::assets::{AssetFile, Assets};
use crate::error::excerpt;
use crate::obj::Obj;
use crate::texture::{Layers, REPEAT};
use crate::{
    Alpha, ColourSpace, Map, Material, Notice, Place, Principled, Role, SceneError, Texture,
    TextureUse, UvSet, Wrap, files, limits,
};

/// The statements that name a map which has no slot here.
const OTHER_MAPS: [&str; 6] = ["map_ks", "map_ns", "map_pr", "map_pm", "disp", "decal"];

/// The material of each of the parts of the OBJ at `path`. Only those materials are read.
pub(super) fn materials(
    obj: &Obj,
    path: &Path,
    assets: &mut Assets,
    textures: bool,
) -> Vec<Material> {
    let is_named = obj.parts.iter().any(|(name, _)| !name.is_empty());
    let libraries = if is_named { read_libraries(obj, path, assets) } else { Vec::new() };
    let mut definitions = HashMap::new();
    for (file, text) in &libraries {
        for (name, statements) in definitions_in(text) {
            definitions.entry(name).or_insert((file, text, statements));
        }
    }
    let material = |(name, _): &(String, _)| {
        let found =
            definitions.get(&**name).or(definitions.get(without_comment(name))).or_else(|| {
                let is_it = |known: &&&str| without_comment(known) == name;
                definitions.keys().filter(is_it).min().map(|known| &definitions[known])
            });
        let Some((file, text, statements)) = found else {
            if !name.is_empty() && !libraries.is_empty() {
                let text = format!("no MTL file has the material \"{}\"", excerpt(name));
                Notice::record(&mut assets.notices, text, |text| SceneError::new(path, None, text));
            }
            return Material::default();
        };
        Definition { file, text, statements, assets, textures }.material()
    };
    obj.parts.iter().map(material).collect()
}

/// Each library's path and text.
fn read_libraries(obj: &Obj, path: &Path, assets: &mut Assets) -> Vec<(PathBuf, String)> {
    let (mut libraries, mut seen) = (Vec::new(), HashSet::new());
    for line in obj.libraries.iter().filter(|line| seen.insert(*line)) {
        // A line holds one name with spaces, or several. A renamed OBJ still names its old library.
        let names: Vec<_> = without_comment(line).split_whitespace().collect();
        let whole = [line, without_comment(line)].map(|name| files::beside(path, name)).concat();
        let is_list = names.len() > 1 && files::first_existing(&whole).is_none();
        let lists = match is_list && names.iter().all(|name| name.contains('.')) {
            true => names.iter().map(|name| files::beside(path, name)).collect(),
            false => vec![[whole, vec![path.with_extension("mtl")]].concat()],
        };
        for candidates in lists {
            let missing = |tried| {
                let cause = format!("cannot find the materials \"{}\"; {tried}", excerpt(line));
                SceneError::new(path, None, cause)
            };
            let read = |file: AssetFile| Ok((file.path.clone(), files::read_text(&file.path)?));
            match assets.find(candidates).map_err(missing).and_then(read) {
                Ok(library) => libraries.push(library),
                Err(error) => Notice::record(&mut assets.notices, error.cause.clone(), |_| error),
            }
        }
    }
    libraries
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

/// The first word, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// What follows each keyword, by the keyword in lower case.
type Statements<'a> = HashMap<String, &'a str>;

fn definitions_in(text: &str) -> Vec<(&str, Statements<'_>)> {
    let mut definitions = Vec::<(_, Statements)>::new();
    for (keyword, rest) in text.lines().map(split_word) {
        if keyword.eq_ignore_ascii_case("newmtl") {
            definitions.push((rest, Statements::new()));
        } else if let Some((_, statements)) = definitions.last_mut() {
            statements.insert(keyword.to_ascii_lowercase(), rest);
        }
    }
    definitions
}

struct Definition<'a> {
    file: &'a Path,
    text: &'a str,
    statements: &'a Statements<'a>,
    assets: &'a mut Assets,
    textures: bool,
}

/// A statement that names an image, with its options.
struct MapStatement<'a> {
    name: &'a str,
    layers: Layers,
    scale: Vec2,
    offset: Vec2,
    wrap: [Wrap; 2],
    strength: f32,
}

impl<'a> Definition<'a> {
    /// It has the course's colours and a GGX surface, so that it serves every integrator.
    fn material(mut self) -> Material {
        let base = self.map_statement("map_kd");
        // Programs write any colour beside a texture, black included, and do not mean it to count.
        let diffuse =
            self.colour("kd").filter(|_| base.is_none()).unwrap_or(Vec3::ONE).min(Vec3::ONE);
        let specular = self.colour("ks").unwrap_or_default();
        let shininess = self.number("ns").unwrap_or(0.0);
        // The lobe of a Phong exponent n is about as wide as GGX's with alpha^2 = 2 / (n + 2).
        let phong =
            if specular == Vec3::ZERO { 1.0 } else { (2.0 / (shininess + 2.0)).sqrt().sqrt() };
        let mut material = Material {
            // Blender writes a white Ka for every material.
            ambient: self.colour("ka").unwrap_or_default()
                * self.colour("kd").unwrap_or(Vec3::ONE).min(Vec3::ONE),
            diffuse,
            specular,
            shininess,
            principled: Some(Principled {
                base_colour: diffuse,
                metallic: self.number("pm").unwrap_or(0.0).min(1.0),
                roughness: self.number("pr").unwrap_or(phong).min(1.0),
            }),
            ..Material::default()
        };
        (material.alpha, material.maps.alpha) = self.alpha(base.as_ref());
        if let Some(base) = base {
            let map = self.map(&base, &base.layers.colour, Role::Colour);
            // The course's kind of texture is one that every integrator shows.
            if base.offset == Vec2::ZERO && base.wrap == REPEAT {
                material.texture =
                    map.map(|map| TextureUse { index: map.texture, repeats: base.scale });
                material.blend = map.map_or(0.0, |_| 1.0);
            } else {
                material.maps.base_colour = map;
            }
        }
        material.maps.normal = self.normal_map();
        material.maps.emissive = self
            .map_statement("map_ke")
            .and_then(|map| self.map(&map, &map.layers.colour, Role::Colour));
        material.emissive = match material.maps.emissive {
            Some(_) => {
                self.colour("ke").filter(|&colour| colour != Vec3::ZERO).unwrap_or(Vec3::ONE)
            }
            None if self.statements.contains_key("map_ke") => Vec3::ZERO,
            None => self.colour("ke").unwrap_or_default(),
        };
        for (keyword, rest) in OTHER_MAPS.map(|keyword| (keyword, self.statements.get(keyword))) {
            if let Some(rest) = rest.filter(|_| self.textures) {
                self.notice(rest, format!("leaving out {keyword}"));
            }
        }
        material
    }

    fn alpha(&mut self, base: Option<&MapStatement>) -> (Alpha, Option<Map>) {
        let factor = self.number("d").or_else(|| self.number("tr").map(|clear| 1.0 - clear));
        // Programs disagree on which way d and Tr run, and none means a surface to vanish.
        let factor = factor.filter(|&factor| factor > 0.0).unwrap_or(1.0).min(1.0);
        let map = self.map_statement("map_d").and_then(|map| {
            let is_base = base.is_some_and(|base| base.name == map.name);
            let mask = if is_base { map.layers.alpha.clone()? } else { map.layers.mask() };
            self.map(&map, &mask, Role::Alpha)
        });
        let alpha = match map {
            _ if factor < 1.0 => Alpha::Blend { factor },
            Some(_) => Alpha::Mask { factor, cutoff: 0.5 },
            None => Alpha::Opaque,
        };
        (alpha, map)
    }

    /// Most programs write a normal map as a bump map, which by the format holds heights.
    fn normal_map(&mut self) -> Option<Map> {
        let keywords = ["norm", "map_kn", "map_bump", "bump"];
        let keyword =
            keywords.into_iter().find(|&keyword| self.statements.contains_key(keyword))?;
        let statement = self.map_statement(keyword)?;
        let texels = &statement.layers.colour.image(ColourSpace::Stored).texels;
        let leans_to_blue = texels.iter().filter(|[red, _, blue, _]| blue - red > 0.1).count();
        if 2 * leans_to_blue < texels.len() && keyword.ends_with("bump") {
            let text = "leaving out bump maps that hold heights, not normals";
            self.notice(statement.name, text.to_owned());
            return None;
        }
        let map = self.map(&statement, &statement.layers.colour, Role::Data)?;
        Some(Map { strength: statement.strength, ..map })
    }

    fn map(&mut self, statement: &MapStatement, texture: &Texture, role: Role) -> Option<Map> {
        let MapStatement { name, scale, offset, wrap, .. } = *statement;
        let texture = self.assets.add_texture(texture.used_as(role, wrap));
        let texture = texture
            .map_err(|cause| self.notice(name, format!("leaving out a map: {cause}")))
            .ok()?;
        let transform = Affine2::from_translation(offset) * Affine2::from_scale(scale);
        Some(Map { texture, uv_set: UvSet::First, transform, strength: 1.0 })
    }

    fn map_statement(&mut self, keyword: &str) -> Option<MapStatement<'a>> {
        let mut rest = *self.statements.get(keyword).filter(|_| self.textures)?;
        let (mut scale, mut offset, mut wrap, mut strength) = (Vec2::ONE, Vec2::ZERO, REPEAT, 1.0);
        while let (option, after) = split_word(rest)
            && option.starts_with('-')
            && !after.is_empty()
        {
            let mut numbers = Vec::new();
            rest = after;
            while let (word, after) = split_word(rest)
                && let Some(number) = number(word).filter(|_| !after.is_empty())
            {
                numbers.push(number);
                rest = after;
            }
            let pair = |v| Vec2::new(numbers[0], numbers.get(1).copied().unwrap_or(v));
            match option {
                _ if numbers.is_empty() => {
                    let word;
                    (word, rest) = split_word(rest);
                    if (option, word) == ("-clamp", "on") {
                        wrap = [Wrap::Clamp; 2];
                    }
                }
                "-s" => scale = pair(1.0),
                "-o" => offset = pair(0.0),
                "-bm" => strength = numbers[0],
                _ => {}
            }
        }
        // Some programs write the options last.
        let bare = without_comment(rest).split(" -bm ").next().unwrap_or_default();
        let name = Some(rest).filter(|_| !bare.is_empty())?;
        let candidates = [name, bare.trim_matches('"')].map(|name| files::beside(self.file, name));
        let layers = (self.assets.find(candidates.concat()))
            .map_err(|tried| format!("cannot find \"{}\"; {tried}", excerpt(name)))
            .and_then(|file| self.assets.image(file).map_err(|error| error.to_string()))
            .map_err(|cause| self.notice(name, format!("leaving out a map: {cause}")))
            .ok()?;
        Some(MapStatement { name, layers, scale, offset, wrap, strength })
    }

    /// One number stands for three.
    fn colour(&mut self, keyword: &str) -> Option<Vec3> {
        let rest = *self.statements.get(keyword)?;
        let numbers: Option<Vec<_>> =
            without_comment(rest).split_whitespace().map(number).collect();
        match numbers.as_deref() {
            Some(&[grey]) => Some(Vec3::splat(grey.max(0.0))),
            Some(&[red, green, blue, ..]) => Some(Vec3::new(red, green, blue).max(Vec3::ZERO)),
            _ => {
                self.notice(
                    rest,
                    format!("ignoring \"{}\", where numbers were expected", excerpt(rest)),
                );
                None
            }
        }
    }

    fn number(&mut self, keyword: &str) -> Option<f32> {
        self.colour(keyword).map(|colour| colour.x)
    }

    /// `part` is a slice of the file's text.
    fn notice(&mut self, part: &str, text: String) {
        Notice::record(&mut self.assets.notices, text, |text| {
            SceneError::new(self.file, Some(Place::of_slice(self.text, part, String::new())), text)
        });
    }
}

fn number(word: &str) -> Option<f32> {
    word.parse().ok().filter(|number: &f32| f64::from(number.abs()) <= limits::COLOUR)
}
