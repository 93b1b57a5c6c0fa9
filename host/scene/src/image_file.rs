//! Image files, read whole or a band of rows at a time.

use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{ColorType, DynamicImage};

use crate::decode::{self, Decoded, Pixels};
use crate::rows::ByteFormat;
use crate::{ColourSpace, Image, Rows, SceneError, limits};

/// An image and how its file stores it.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageFile<I = Image> {
    pub image: I,
    /// 8 or 16 for whole numbers, whose alpha is straight. 32 for floating point, where the colours
    /// are already multiplied by alpha, and one at alpha 0 is light that covers nothing.
    pub bits: u8,
    pub has_alpha: bool,
    /// True of floating point, unless it is marked as [`ImageFile::DISPLAY_VALUES`]. The rest is sRGB.
    pub is_linear: bool,
    /// How a viewer would turn the pixels.
    pub orientation: Orientation,
    /// An embedded RGB profile. It is not applied.
    pub icc_profile: Option<Vec<u8>>,
    /// The CIE x and y of an EXR's red, green, blue and white. They are not applied.
    pub chromaticities: Option<[[f32; 2]; 4]>,
}

/// A file's pixels before they become floats. A JPEG's are not even decoded.
pub struct StoredImage {
    pixels: Pixels,
    path: PathBuf,
}

impl Image {
    /// Reads an image file's own numbers, with its alpha. Whole numbers are scaled to 0..=1.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        ImageFile::load(path).map(|file| file.image)
    }
}

impl<I> ImageFile<I> {
    pub fn is_float(&self) -> bool {
        self.bits == 32
    }

    /// Puts another image under the same tags, and gives the old one too.
    pub fn replace<J>(self, image: J) -> (ImageFile<J>, I) {
        let Self { bits, has_alpha, is_linear, orientation, icc_profile, chromaticities, .. } =
            self;
        let file = ImageFile {
            image,
            bits,
            has_alpha,
            is_linear,
            orientation,
            icc_profile,
            chromaticities,
        };
        (file, self.image)
    }
}

impl ImageFile {
    /// The header attribute of an EXR whose values go to the screen as they are.
    pub const DISPLAY_VALUES: &str = decode::DISPLAY_VALUES;

    /// As [`Image::load`], and tells how the file stores its pixels.
    pub fn load(path: &Path) -> Result<Self, SceneError> {
        ImageFile::open(path)?.into_floats()
    }

    /// As [`Self::load`], with the pixels as a viewer shows them.
    pub fn load_upright(path: &Path) -> Result<Self, SceneError> {
        ImageFile::open(path)?.upright()?.into_floats()
    }

    /// The stored width and height, if the file's header can be read.
    pub fn size(path: &Path) -> Option<(u32, u32)> {
        decode::size(path)
    }
}

impl ImageFile<StoredImage> {
    /// Damage among the pixels may be found only when they are read.
    pub fn open(path: &Path) -> Result<Self, SceneError> {
        let Decoded { pixels, orientation, is_linear, icc_profile, chromaticities } =
            decode::open(path)?;
        let image = StoredImage { pixels, path: path.to_owned() };
        let colour = image.colour();
        // Grey and CMYK pixels have become RGB, which their profiles do not describe.
        let is_of_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
        Ok(Self {
            image,
            bits: bits_of(colour),
            has_alpha: colour.has_alpha(),
            is_linear,
            orientation,
            icc_profile: icc_profile.filter(is_of_rgb),
            chromaticities,
        })
    }

    /// Applies the orientation to the pixels, and clears it.
    pub fn upright(self) -> Result<Self, SceneError> {
        if self.orientation == Orientation::NoTransforms {
            return Ok(self);
        }
        let (mut pixels, path) = self.image.decoded()?;
        pixels.apply_orientation(self.orientation);
        let image = StoredImage { pixels: Pixels::Decoded(pixels), path };
        Ok(Self { image, orientation: Orientation::NoTransforms, ..self })
    }

    fn into_floats(self) -> Result<ImageFile, SceneError> {
        let (tags, stored) = self.replace(());
        let (pixels, path) = stored.decoded()?;
        Ok(tags.replace(floats_of(pixels, &path)?).0)
    }
}

impl StoredImage {
    /// Width and height.
    pub fn size(&self) -> (u32, u32) {
        match &self.pixels {
            Pixels::Decoded(pixels) => (pixels.width(), pixels.height()),
            Pixels::Jpeg(jpeg) => jpeg.header.size,
        }
    }

    fn colour(&self) -> ColorType {
        match &self.pixels {
            Pixels::Decoded(pixels) => pixels.color(),
            Pixels::Jpeg(jpeg) => jpeg.header.colour,
        }
    }

    fn decoded(self) -> Result<(DynamicImage, PathBuf), SceneError> {
        let pixels = match self.pixels {
            Pixels::Decoded(pixels) => pixels,
            Pixels::Jpeg(jpeg) => {
                let decoded = decode::decode(&jpeg.bytes, &self.path);
                decoded.map_err(|cause| SceneError::new(&self.path, None, cause))?.pixels
            }
        };
        Ok((pixels, self.path))
    }

    /// Visits the rows from the top, `rows` at a time, and the last band may have fewer. Under
    /// [`ColourSpace::Linear`] the colours are taken for sRGB, whatever the file.
    pub fn for_each_band(
        self,
        rows: usize,
        space: ColourSpace,
        mut visit: impl FnMut(&mut [[f32; 4]]),
    ) -> Result<(), SceneError> {
        let (size, colour) = (self.size(), self.colour());
        let (width, height) = (size.0 as usize, size.1 as usize);
        let format = ByteFormat::new(colour.channel_count().into(), space);
        let (mut band, mut y) = (vec![[0.0; 4]; rows * width], 0);
        let add_row = |bytes: &[u8]| {
            let end = (y % rows + 1) * width;
            format.expand(bytes, &mut band[end - width..end]);
            y += 1;
            if y % rows == 0 || y == height {
                visit(&mut band[..end]);
            }
        };
        match self.pixels {
            Pixels::Jpeg(jpeg) => jpeg
                .for_each_row(add_row)
                .map_err(|cause| SceneError::new(&self.path, None, cause))?,
            Pixels::Decoded(pixels) if bits_of(colour) == 8 => {
                pixels
                    .as_bytes()
                    .chunks(width * usize::from(colour.bytes_per_pixel()))
                    .for_each(add_row);
            }
            Pixels::Decoded(pixels) => {
                let mut image = floats_of(pixels, &self.path)?;
                if space == ColourSpace::Linear {
                    image.decode_srgb();
                }
                image.texels.chunks_mut(rows * width).for_each(visit);
            }
        }
        Ok(())
    }
}

pub(crate) fn bits_of(colour: ColorType) -> u8 {
    colour.bytes_per_pixel() / colour.channel_count() * 8
}

pub(crate) fn floats_of(decoded: DynamicImage, path: &Path) -> Result<Image, SceneError> {
    let (width, height) = (decoded.width(), decoded.height());
    let texels: Vec<[f32; 4]> = match bits_of(decoded.color()) {
        8 => {
            let rows = Rows::of_bytes((width, height), decoded.as_bytes(), ColourSpace::Stored);
            return Ok(rows.into_image().into_owned());
        }
        16 => decoded.into_rgba16().pixels().map(|p| p.0.map(|c| f32::from(c) / 65535.0)).collect(),
        _ => {
            let pixels = decoded.into_rgba32f();
            let is_usable = |value: &f32| f64::from(value.abs()) <= limits::NUMBER;
            for (x, y, pixel) in pixels.enumerate_pixels() {
                if let Some(value) = pixel.0.iter().find(|value| !is_usable(value)) {
                    let cause = format!(
                        "pixel ({x}, {y}) is {value:e}, not a number within {:e} of zero",
                        limits::NUMBER
                    );
                    return Err(SceneError::new(path, None, cause));
                }
            }
            pixels.pixels().map(|pixel| pixel.0).collect()
        }
    };
    Ok(Image { width, height, texels })
}
