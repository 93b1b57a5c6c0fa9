//! The textures of a scene, from files or from patterns.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use image::{GrayImage, RgbImage};

use crate::decode::{self, Decoded};
use crate::digest::Digest;
use crate::image_file::{bits_of, floats_of};
use crate::{ColourSpace, Image, Pattern, Rows, SceneError};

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

pub(crate) const REPEAT: [Wrap; 2] = [Wrap::Repeat; 2];

#[derive(Debug)]
enum Source {
    /// Most files; a fifth of the size of floats.
    Bytes(RgbImage),
    Grey(GrayImage),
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

/// An image file, as the textures that can be made of it.
#[derive(Clone)]
pub(crate) struct Layers {
    pub colour: Texture,
    /// `None` if the image is opaque.
    pub alpha: Option<Texture>,
}

impl Layers {
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        Self::of(decode::load(path)?, path)
    }

    pub fn of(Decoded { pixels, is_linear, .. }: Decoded, path: &Path) -> Result<Self, SceneError> {
        let (width, height, bits) = (pixels.width(), pixels.height(), bits_of(pixels.color()));
        let (colour, alpha) = if bits != 8 {
            let mut image = floats_of(pixels, path)?;
            let alpha = image.texels.iter().any(|texel| texel[3] < 1.0).then(|| image.grey(3));
            image.texels.iter_mut().for_each(|texel| texel[3] = 1.0);
            (Source::Floats { image, is_linear }, alpha)
        } else if pixels.color().has_alpha() {
            let bytes = pixels.into_rgba8();
            let texels: &[[u8; 4]] = bytes.as_chunks().0;
            let alpha = texels.iter().any(|texel| texel[3] < u8::MAX).then(|| {
                Source::grey(width, height, texels.iter().map(|texel| texel[3]).collect())
            });
            let colours: Vec<_> = texels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
            let colours = RgbImage::from_raw(width, height, colours.into_flattened());
            (Source::Bytes(colours.expect("three bytes for each texel")), alpha)
        } else {
            (Source::Bytes(pixels.into_rgb8()), None)
        };
        Ok(Self {
            colour: Texture::new(colour, bits),
            alpha: alpha.map(|alpha| Texture::new(alpha, bits)),
        })
    }

    /// The image's alpha, or if it is opaque, its red: a mask is saved either way.
    pub fn mask(&self) -> Texture {
        let (width, height) = self.colour.size();
        match (&self.alpha, &*self.colour.source) {
            (Some(alpha), _) => alpha.clone(),
            (None, Source::Bytes(bytes)) => {
                let reds = bytes.iter().step_by(3).copied().collect();
                Texture::new(Source::grey(width, height, reds), 8)
            }
            _ => Texture::new(self.colour.image(ColourSpace::Stored).grey(0), 32),
        }
    }
}

impl Source {
    fn grey(width: u32, height: u32, bytes: Vec<u8>) -> Self {
        Self::Grey(GrayImage::from_raw(width, height, bytes).expect("a byte for each texel"))
    }
}

impl Image {
    fn grey(&self, channel: usize) -> Source {
        let grey = |texel: &[f32; 4]| texel[channel].clamp(0.0, 1.0);
        let texels = self.texels.iter().map(grey).map(|grey| [grey, grey, grey, 1.0]).collect();
        Source::Floats { image: Self { texels, ..*self }, is_linear: true }
    }
}

impl Texture {
    /// Reads an image file and ignores its alpha and orientation, as the course does.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        Layers::load(path).map(|layers| layers.colour)
    }

    /// `bits` are those of a channel in the file.
    fn new(source: Source, bits: u8) -> Self {
        let source = Arc::new(source);
        let texture = Self { source, role: Role::Colour, wrap: REPEAT, content_hash: [0; 32] };
        let (mut digest, (width, height)) = (Digest::new("texture"), texture.size());
        digest.words(&[width, height, bits.into()]);
        match &*texture.source {
            Source::Bytes(bytes) => digest.bytes(bytes),
            Source::Grey(bytes) => digest.bytes(bytes),
            Source::Floats { image, is_linear } => {
                digest.floats(image.texels.as_flattened());
                if bits == 32 && !is_linear {
                    digest.bytes(decode::DISPLAY_VALUES.as_bytes());
                }
            }
            Source::Pattern { .. } => unreachable!("a pattern is hashed without its texels"),
        }
        Self { content_hash: digest.finish(), ..texture }
    }

    /// The same texels for another use. `self` is as it was loaded.
    pub(crate) fn used_as(&self, role: Role, wrap: [Wrap; 2]) -> Self {
        if (role, wrap) == (self.role, self.wrap) {
            return self.clone();
        }
        let mut digest = Digest::new("texture use");
        digest.bytes(&self.content_hash);
        digest.words(&[role as u32, wrap[0] as u32, wrap[1] as u32]);
        let source = match self.pattern() {
            Some(pattern) if role != Role::Colour => Self::from_pattern(pattern.as_data()).source,
            _ => self.source.clone(),
        };
        Self { source, role, wrap, content_hash: digest.finish() }
    }

    pub(crate) fn from_pattern(pattern: Pattern) -> Self {
        let content_hash = pattern.content_hash();
        Self {
            source: Arc::new(Source::Pattern { pattern, baked: Default::default() }),
            role: Role::Colour,
            wrap: REPEAT,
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
            Source::Grey(bytes) => bytes.dimensions(),
            Source::Floats { image, .. } => (image.width, image.height),
            Source::Pattern { pattern, .. } => (pattern.size(), pattern.size()),
        }
    }

    /// Level 0, with alpha 1. A file's texels are converted at each call, so keep the result.
    pub fn image(&self, space: ColourSpace) -> Cow<'_, Image> {
        self.rows(space).into_image()
    }

    /// The same texels. Those of an 8-bit file take no more memory this way.
    pub fn rows(&self, space: ColourSpace) -> Rows<'_> {
        let space = if self.role == Role::Colour { space } else { ColourSpace::Stored };
        match &*self.source {
            Source::Pattern { pattern, baked } => {
                baked[space as usize].get_or_init(|| pattern.bake(space)).into()
            }
            Source::Floats { image, is_linear } if *is_linear || space == ColourSpace::Stored => {
                image.into()
            }
            Source::Floats { image, .. } => {
                let mut image = image.clone();
                image.decode_srgb();
                Cow::<Image>::Owned(image).into()
            }
            Source::Grey(bytes) => Rows::of_bytes(self.size(), bytes, space),
            Source::Bytes(bytes) => Rows::of_bytes(self.size(), bytes, space),
        }
    }

    /// Equal for equal texels, role and wrap, whatever the file's name or format.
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
