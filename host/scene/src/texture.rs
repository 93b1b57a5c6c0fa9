//! The textures of a scene, from files or from patterns.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use image::RgbImage;

use crate::decode::{self, Decoded};
use crate::digest::Digest;
use crate::texels::{bits_of, floats_of};
use crate::{ColourSpace, Image, Pattern, SceneError, linear_from_srgb};

/// A texture that a scene uses. Clones share its texels.
#[derive(Clone, Debug)]
pub struct Texture {
    source: Arc<Source>,
    role: Role,
    wrap: [Wrap; 2],
    content_hash: [u8; 32],
}

/// What a texture's red, green and blue hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The image's colours, which are decoded from sRGB for linear light.
    Colour,
    /// The image's own numbers in every colour space, as for normals and roughness.
    Data,
    /// The image's alpha, in all three.
    Alpha,
}

/// What lies beyond a texture's edge, along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Debug)]
enum Source {
    /// Most files; a fifth of the size of floats.
    Bytes(RgbImage),
    Floats {
        image: Image,
        is_linear: bool,
    },
    /// Baked when first asked for, once for each colour space.
    Pattern {
        pattern: Pattern,
        baked: [OnceLock<Image>; 2],
    },
}

impl Texture {
    /// Reads an image file and ignores its alpha and orientation, as the course does.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        let Decoded { pixels: decoded, is_linear, .. } = decode::load(path)?;
        let bits = bits_of(decoded.color());
        let mut digest = Digest::new("texture");
        digest.words(&[decoded.width(), decoded.height(), bits.into()]);
        let source = if bits == 8 {
            let bytes = decoded.into_rgb8();
            digest.bytes(&bytes);
            Source::Bytes(bytes)
        } else {
            let mut image = floats_of(decoded, path)?;
            image.texels.iter_mut().for_each(|texel| texel[3] = 1.0);
            digest.floats(image.texels.as_flattened());
            if bits == 32 && !is_linear {
                digest.bytes(decode::DISPLAY_VALUES.as_bytes());
            }
            Source::Floats { image, is_linear }
        };
        Ok(Self {
            source: Arc::new(source),
            role: Role::Colour,
            wrap: [Wrap::Repeat; 2],
            content_hash: digest.finish(),
        })
    }

    pub(crate) fn from_pattern(pattern: Pattern) -> Self {
        let content_hash = pattern.content_hash();
        Self {
            source: Arc::new(Source::Pattern { pattern, baked: Default::default() }),
            role: Role::Colour,
            wrap: [Wrap::Repeat; 2],
            content_hash,
        }
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// Along u and v.
    pub fn wrap(&self) -> [Wrap; 2] {
        self.wrap
    }

    /// Width and height in texels.
    pub fn size(&self) -> (u32, u32) {
        match &*self.source {
            Source::Bytes(bytes) => bytes.dimensions(),
            Source::Floats { image, .. } => (image.width, image.height),
            Source::Pattern { pattern, .. } => (pattern.size(), pattern.size()),
        }
    }

    /// Level 0, with alpha 1. A file's texels are converted at each call, so keep the result.
    pub fn image(&self, space: ColourSpace) -> Cow<'_, Image> {
        let (width, height) = self.size();
        let convert = |value| match space {
            ColourSpace::Stored => value,
            ColourSpace::Linear => linear_from_srgb(value),
        };
        let texels = match &*self.source {
            Source::Pattern { pattern, baked } => {
                return Cow::Borrowed(baked[space as usize].get_or_init(|| pattern.bake(space)));
            }
            Source::Floats { image, is_linear } if *is_linear || space == ColourSpace::Stored => {
                return Cow::Borrowed(image);
            }
            Source::Floats { image, .. } => image
                .texels
                .iter()
                .map(|&[r, g, b, _]| [convert(r), convert(g), convert(b), 1.0])
                .collect(),
            Source::Bytes(bytes) => {
                let table: [f32; 256] = std::array::from_fn(|byte| convert(byte as f32 / 255.0));
                let value = |byte: u8| table[usize::from(byte)];
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[r, g, b]| [value(r), value(g), value(b), 1.0])
                    .collect()
            }
        };
        Cow::Owned(Image { width, height, texels })
    }

    /// Equal for equal texels, whatever the file's name or format.
    pub fn content_hash(&self) -> [u8; 32] {
        self.content_hash
    }

    /// The continuous function that the texels were baked from, if there is one.
    pub fn pattern(&self) -> Option<&Pattern> {
        match &*self.source {
            Source::Pattern { pattern, .. } => Some(pattern),
            _ => None,
        }
    }
}
