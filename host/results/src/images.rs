//! The files that stand beside `results.json`. Pictures come in as interleaved RGB bytes.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::pixel_deflate;

/// The least error of each colour of a diff image, in 255ths and in the worst channel. The steps are
/// half octaves, so that one scale serves every scene and a cell's diff depends on no other cell.
pub const ERROR_STEPS: [u8; 16] = [0, 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64, 91, 128, 181];

/// [`error_tiles`] cuts an image into this many columns and rows.
pub const TILES: [usize; 2] = [16, 12];

/// `count` colours from black to pale yellow, evenly spaced in lightness.
pub fn heat_palette(count: usize) -> Vec<[u8; 3]> {
    (0..count).map(|index| colorous::MAGMA.eval_rational(index, count).as_array()).collect()
}

/// A render as a lossless PNG.
pub fn render_png(width: u32, height: u32, rgb: &[u8]) -> Vec<u8> {
    encode(width, height, rgb, |encoder| encoder.set_color(png::ColorType::Rgb))
}

/// The same, over a quarter smaller for a millisecond more: a report holds thousands.
pub fn compact_png(width: u32, height: u32, rgb: &[u8]) -> Vec<u8> {
    assert_eq!(rgb.len(), 3 * width as usize * height as usize, "the data has the stated size");
    let (length, rows) = (3 * width as usize, 0..height as usize);
    // Neighbours predict shading and noise, but would hide the repeated colours of a pattern. So
    // both ways are tried on a tenth of the rows, in bands.
    let bands = rows.clone().filter(|row| (row + 60) % 100 < 10 || height < 50);
    let [plain, averaged] = [false, true].map(|averages| {
        pixel_deflate::estimate(&filtered(rgb, length, bands.clone(), averages), length + 1)
    });
    let stream =
        pixel_deflate::compress(&filtered(rgb, length, rows, averaged < plain), length + 1);
    let mut file = Vec::with_capacity(stream.len() + 64);
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_chunk(png::chunk::IDAT, &stream));
    written.expect("the size is above zero");
    file
}

/// Rows of `length` bytes as a PNG holds them, under its filter "None" or "Average".
fn filtered(
    rgb: &[u8],
    length: usize,
    rows: impl Iterator<Item = usize>,
    averages: bool,
) -> Vec<u8> {
    let (mut bytes, blank) =
        (Vec::with_capacity(rows.size_hint().0 * (length + 1)), vec![0; length]);
    for y in rows {
        let row = &rgb[y * length..][..length];
        bytes.push(if averages { 3 } else { 0 });
        if averages {
            let above = if y == 0 { &blank } else { &rgb[(y - 1) * length..][..length] };
            bytes.extend(row[..3].iter().zip(above).map(|(own, up)| own.wrapping_sub(up / 2)));
            let rest = row[3..].iter().zip(row.iter().zip(&above[3..]));
            bytes.extend(rest.map(|(own, (left, up))| own.wrapping_sub(left.midpoint(*up))));
        } else {
            bytes.extend(row);
        }
    }
    bytes
}

/// The rows of a [`float_png`] that hold one row of its picture.
pub const FLOAT_ROWS: u32 = 4;

/// Interleaved RGB floats, exactly, as an 8-bit PNG that a page can read as it does any other. Each
/// row becomes four, one for each byte of its floats, the most significant first.
pub fn float_png(width: u32, height: u32, values: &[f32]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(4 * values.len());
    for row in values.chunks(3 * width as usize) {
        for shift in [24, 16, 8, 0] {
            bytes.extend(row.iter().map(|value| (value.to_bits() >> shift) as u8));
        }
    }
    compact_png(width, FLOAT_ROWS * height, &bytes)
}

/// The error of each pixel on the scale of [`ERROR_STEPS`].
pub fn diff_png(width: u32, height: u32, rgb: &[u8], truth: &[u8]) -> Vec<u8> {
    let step_of = steps_by_error();
    let errors: Vec<u8> = rgb.iter().zip(truth).map(|(a, b)| a.abs_diff(*b)).collect();
    let worst = errors.as_chunks().0.iter().map(|&[red, green, blue]| red.max(green).max(blue));
    let steps: Vec<u8> = worst.map(|error| step_of[usize::from(error)]).collect();
    heat_png(width, height, &steps)
}

/// The flicker of each pixel on the same steps, in tenths of a level.
pub fn flicker_png(width: u32, height: u32, flicker: &[f32]) -> Vec<u8> {
    let step_of = steps_by_error();
    let steps = flicker.iter().map(|value| step_of[usize::from((2550.0 * value) as u8)]);
    heat_png(width, height, &steps.collect::<Vec<u8>>())
}

fn steps_by_error() -> [u8; 256] {
    std::array::from_fn(|error| {
        ERROR_STEPS.partition_point(|&step| usize::from(step) <= error) as u8 - 1
    })
}

/// Rays per pixel on a linear scale from zero, with the count at the top of that scale.
pub fn ray_map_png(width: u32, height: u32, counts: &[f32]) -> (Vec<u8>, f32) {
    let max = counts.iter().copied().fold(1.0, f32::max);
    let steps: Vec<u8> = counts.iter().map(|count| (15.0 * count / max).round() as u8).collect();
    (heat_png(width, height, &steps), max)
}

/// A classic script that hands a PNG's bytes to the report, since a page opened from `file://` may
/// show an image but not read it.
///
/// It is in UTF-16 with 15 bits to a character, which is a fifth smaller than base64. The byte
/// order mark overrides any encoding that a server declares.
pub fn pixel_script(png: &[u8]) -> Vec<u8> {
    let mut script: Vec<u16> = "\u{feff}aalabData(\"".encode_utf16().collect();
    for bytes in png.chunks(15) {
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        let bits = u128::from_be_bytes(padded);
        // U+4000 to U+BFFF hold no surrogate, quote or line break.
        script.extend((1..=8).map(|unit| 0x4000 + ((bits >> (128 - 15 * unit)) as u16 & 0x7fff)));
    }
    script.extend("\");\n".encode_utf16());
    script.into_iter().map(u16::to_le_bytes).collect::<Vec<_>>().into_flattened()
}

/// The RMS error in each of [`TILES`], row by row: 255 times its square root, as bytes in base64.
/// The report opens each scene where these differ most between cells.
pub fn error_tiles(width: u32, height: u32, rgb: &[u8], truth: &[u8]) -> String {
    let (width, height) = (width as usize, height as usize);
    let span = |index: usize, count: usize, size: usize| {
        index * size / count..((index + 1) * size).div_ceil(count)
    };
    let tile = |index: usize| {
        let columns = span(index % TILES[0], TILES[0], width);
        let rows = span(index / TILES[0], TILES[1], height);
        let values = 3 * columns.len() * rows.len();
        let row_sum = |row: usize| {
            let bytes = 3 * (row * width + columns.start)..3 * (row * width + columns.end);
            let pairs = rgb[bytes.clone()].iter().zip(&truth[bytes]);
            u64::from(pairs.map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum::<u32>())
        };
        let rmse = (rows.map(row_sum).sum::<u64>() as f64 / values as f64).sqrt() / 255.0;
        (255.0 * rmse.sqrt()).round() as u8
    };
    BASE64_STANDARD.encode((0..TILES[0] * TILES[1]).map(tile).collect::<Vec<u8>>())
}

/// The RMS errors that [`error_tiles`] stored.
pub fn read_error_tiles(text: &str) -> Option<Vec<f64>> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let rmse = |&byte: &u8| (f64::from(byte) / 255.0).powi(2);
    (bytes.len() == TILES[0] * TILES[1]).then(|| bytes.iter().map(rmse).collect())
}

/// A picture that was read back from a report's folder.
pub struct Rgb {
    size: [u32; 2],
    /// The rows of `bytes` that hold one row of the picture.
    layers: u32,
    bytes: Vec<u8>,
}

impl Rgb {
    /// Reads a PNG of this module's making: 8-bit RGB, or a palette of it.
    pub fn from_png(file: &[u8]) -> Option<Self> {
        /// Far more than any render, so that a false header cannot claim all memory.
        const MOST_BYTES: usize = 1 << 30;
        let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().ok()?;
        let mut bytes = vec![0; reader.output_buffer_size().filter(|size| *size <= MOST_BYTES)?];
        let frame = reader.next_frame(&mut bytes).ok()?;
        let is_rgb =
            (frame.color_type, frame.bit_depth) == (png::ColorType::Rgb, png::BitDepth::Eight);
        is_rgb.then_some(Self { size: [frame.width, frame.height], layers: 1, bytes })
    }

    /// Takes it for a [`float_png`], so that crops count its picture's rows.
    pub fn of_floats(self) -> Option<Self> {
        let [width, rows] = self.size;
        let size = [width, rows / FLOAT_ROWS];
        rows.is_multiple_of(FLOAT_ROWS).then_some(Self { size, layers: FLOAT_ROWS, ..self })
    }

    /// At most `size` pixels, as near to centred on `centre` as the edges allow, and their corner.
    pub fn crop_around(&self, centre: [u32; 2], size: [u32; 2]) -> ([u32; 2], Self) {
        let size = [0, 1].map(|axis| size[axis].min(self.size[axis]));
        let corner = [0, 1].map(|axis| {
            centre[axis].saturating_sub(size[axis] / 2).min(self.size[axis] - size[axis])
        });
        let columns = 3 * corner[0] as usize..3 * (corner[0] + size[0]) as usize;
        let rows =
            self.bytes.chunks(3 * self.size[0] as usize).skip((self.layers * corner[1]) as usize);
        let parts = rows.take((self.layers * size[1]) as usize).map(|row| &row[columns.clone()]);
        (corner, Self { size, layers: self.layers, bytes: parts.collect::<Vec<_>>().concat() })
    }

    /// As a lossless PNG, for where size matters more than time.
    pub fn smallest_png(&self) -> Vec<u8> {
        // Neighbours predict blur, but not noise or a pattern of whole colours.
        let [predicted, plain] = [png::Filter::Adaptive, png::Filter::NoFilter].map(|filter| {
            encode(self.size[0], self.layers * self.size[1], &self.bytes, |encoder| {
                encoder.set_color(png::ColorType::Rgb);
                encoder.set_deflate_compression(png::DeflateCompression::Level(7));
                encoder.set_filter(filter);
            })
        });
        std::cmp::min_by_key(predicted, plain, Vec::len)
    }
}

fn heat_png(width: u32, height: u32, steps: &[u8]) -> Vec<u8> {
    let mut packed = Vec::with_capacity(steps.len() / 2 + height as usize);
    for row in steps.chunks(width as usize) {
        let (pairs, last) = row.as_chunks();
        packed.extend(pairs.iter().map(|[left, right]| left << 4 | right));
        packed.extend(last.iter().map(|left| left << 4));
    }
    encode(width, height, &packed, |encoder| {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_depth(png::BitDepth::Four);
        // The fastest setting expects smooth bytes, and these are pairs of palette indices.
        encoder.set_deflate_compression(png::DeflateCompression::Level(1));
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_palette(heat_palette(ERROR_STEPS.len()).into_flattened());
    })
}

fn encode(
    width: u32,
    height: u32,
    data: &[u8],
    configure: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_compression(png::Compression::Fast);
    configure(&mut encoder);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(data));
    written.expect("the data has the stated size");
    file
}
