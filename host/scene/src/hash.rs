//! A hash of all that can change a scene's picture.
//!
//! Stored references are found by this hash, so it must be the same on every system. Structs are
//! taken apart in full: a new field will not compile until it is hashed.

use glam::{DVec3, Vec3};

use crate::digest::Digest;
use crate::{
    Alpha, Camera, Child, Coefficients, Falloff, Fog, Group, Light, LightKind, Map, Material, Mesh,
    Principled, Scene, Shape, Sky, TextureUse,
};

pub(crate) type MaterialWords = Vec<u32>;

/// Opens what a scene of release 0.1 cannot have, so that those scenes keep their hashes. It is a
/// NaN, and too large to be a count or an index.
const LATER: u32 = 0xffff_ff00;

/// Equal for equal materials. No number in a model is NaN, so NaN marks what is absent.
pub(crate) fn material_words(material: &Material) -> MaterialWords {
    const ABSENT: u32 = 0x7fc0_0000;
    let Material {
        ambient,
        diffuse,
        specular,
        reflective,
        transparent,
        shininess,
        ior,
        blend,
        texture,
        emissive,
        principled,
        abbe,
        maps,
        alpha,
        double_sided,
        unlit,
        from_gltf,
    } = *material;
    let mut words = vec![ABSENT; 30];
    let mut put = |start: usize, values: &[f32]| {
        words[start..].iter_mut().zip(values).for_each(|(word, value)| *word = value.to_bits());
    };
    let colours = [ambient, diffuse, specular, reflective, transparent, emissive];
    put(0, colours.map(|colour| colour.to_array()).as_flattened());
    put(18, &[shininess, ior, blend]);
    put(21, abbe.as_slice());
    if let Some(Principled { base_colour: base, metallic, roughness }) = principled {
        put(22, &[base.x, base.y, base.z, metallic, roughness]);
    }
    if let Some(TextureUse { index, repeats }) = texture {
        put(27, &[repeats.x, repeats.y, f32::from_bits(index as u32)]);
    }
    for (slot, map) in (0..).zip(maps.slots()) {
        if let Some(Map { texture, uv_set, transform, strength }) = map {
            words.extend([LATER + slot, texture as u32, uv_set as u32, strength.to_bits()]);
            words.extend(transform.to_cols_array().map(f32::to_bits));
        }
    }
    match alpha {
        Alpha::Opaque => {}
        Alpha::Mask { factor, cutoff } => {
            words.extend([LATER + 16, factor.to_bits(), cutoff.to_bits()]);
        }
        Alpha::Blend { factor } => words.extend([LATER + 17, factor.to_bits()]),
    }
    words.extend((!double_sided).then_some(LATER + 18));
    words.extend(unlit.then_some(LATER + 19));
    words.extend(from_gltf.then_some(LATER + 20));
    words
}

pub(crate) fn of_scene(scene: &Scene) -> [u8; 32] {
    let Scene {
        coefficients,
        camera,
        root,
        templates,
        materials,
        meshes,
        textures,
        integrator,
        depth,
        sky,
        fog,
        animation: _,
        content_hash: _,
        description: _,
        files: _,
        notices: _,
    } = scene;
    let mut digest = Digest::new("scene");
    let Coefficients { ambient, diffuse, specular, transparent } = *coefficients;
    digest.floats(&[ambient, diffuse, specular, transparent]);
    let Camera {
        position,
        forward,
        right,
        up,
        height_angle,
        orthographic_height,
        aperture,
        focal_length,
        motion,
    } = *camera;
    digest.vectors(&[position, forward, right, up, motion]);
    digest.vectors(&[DVec3::new(height_angle, aperture, focal_length)]);
    if let Some(height) = orthographic_height {
        digest.words(&[LATER]);
        digest.vectors(&[DVec3::splat(height)]);
    }
    digest.words(&[*integrator as u32, depth.unwrap_or(u32::MAX)]);
    digest.list(sky.as_slice(), |digest, &Sky { zenith, horizon, ground }| {
        digest.colours(&[zenith, horizon, ground]);
    });
    digest.list(fog.as_slice(), |digest, &Fog { density, albedo, anisotropy }| {
        digest.floats(&[density, anisotropy]);
        digest.colours(&[albedo]);
    });
    digest.group(root);
    digest.list(templates, Digest::group);
    digest.list(materials, |digest, material| digest.words(&material_words(material)));
    digest.list(meshes, |digest, mesh| digest.mesh(mesh));
    digest.list(textures, |digest, texture| digest.bytes(&texture.content_hash()));
    digest.finish()
}

impl Digest {
    fn mesh(&mut self, mesh: &Mesh) {
        let Mesh { origin, positions, uvs, second_uvs, normals, tangents, colours, triangles } =
            mesh;
        if *origin != DVec3::ZERO {
            // No list is this long, so the mark cannot be taken for the positions' count.
            self.words(&[u32::MAX]);
            self.vectors(&[*origin]);
        }
        self.list(positions, |digest, position| digest.floats(&position.to_array()));
        self.list(uvs, |digest, uv| digest.floats(&uv.to_array()));
        self.list(triangles, |digest, corners| digest.words(corners));
        self.attribute(0, second_uvs);
        self.attribute(1, normals);
        self.attribute(2, tangents);
        self.attribute(3, colours);
    }

    fn attribute<const N: usize>(&mut self, tag: u32, values: &[impl AsRef<[f32; N]>]) {
        if !values.is_empty() {
            self.words(&[LATER + tag]);
            self.list(values, |digest, value| digest.floats(value.as_ref()));
        }
    }

    fn group(&mut self, group: &Group) {
        let Group { transform, motion, animation: _, lights, primitives, children } = group;
        let linear = transform.matrix3;
        self.vectors(&[
            linear.x_axis,
            linear.y_axis,
            linear.z_axis,
            transform.translation,
            *motion,
        ]);
        self.list(lights, Self::light);
        self.list(primitives, |digest, primitive| {
            let shape = match primitive.shape {
                Shape::Cube => 0,
                Shape::Sphere => 1,
                Shape::Cylinder => 2,
                Shape::Cone => 3,
                Shape::Mesh(index) => 4 + index as u32,
            };
            digest.words(&[shape, primitive.material as u32]);
        });
        self.list(children, |digest, child| match child {
            Child::Template(index) => digest.words(&[*index as u32]),
            Child::Group(group) => {
                digest.words(&[u32::MAX]);
                digest.group(group);
            }
        });
    }

    fn light(&mut self, &Light { colour, kind, falloff }: &Light) {
        let (tag, direction, attenuation, cone) = match kind {
            LightKind::Directional { direction } => (0, direction, Vec3::ZERO, [0.0; 2]),
            LightKind::Point { attenuation } => (1, DVec3::ZERO, attenuation, [0.0; 2]),
            LightKind::Spot { direction, attenuation, angle, penumbra } => {
                (2, direction, attenuation, [angle, penumbra])
            }
        };
        self.words(&[tag]);
        self.vectors(&[direction]);
        self.colours(&[colour, attenuation]);
        self.floats(&cone);
        if let Falloff::InverseSquare { range } = falloff {
            self.words(&[LATER]);
            self.floats(&[range.unwrap_or(0.0)]);
        }
    }
}
