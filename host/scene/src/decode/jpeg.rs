//! A JPEG that is decoded a few rows at a time, which `image` does not offer.

use image::error::DecodingError;
use image::{ImageError, ImageFormat};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::{Header, refusal};

/// The decoder writes a whole row of blocks in place if there is room, and that is at most so high.
const ROWS_AT_ONCE: usize = 32;

/// A file whose header has been accepted.
pub(crate) struct Jpeg {
    pub bytes: Vec<u8>,
    pub header: Header,
}

impl Jpeg {
    /// Visits each row from the top, as bytes of the header's colour type.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[u8])) -> Result<(), String> {
        let damage = |cause: String| {
            let error = DecodingError::new(ImageFormat::Jpeg.into(), cause);
            refusal(ImageFormat::Jpeg, &self.bytes, ImageError::Decoding(error))
        };
        let Header { size: (width, _), colour, .. } = self.header;
        let space = match colour.channel_count() {
            1 => ColorSpace::Luma,
            2 => ColorSpace::LumaA,
            3 => ColorSpace::RGB,
            _ => ColorSpace::RGBA,
        };
        let options = DecoderOptions::default().jpeg_set_out_colorspace(space);
        let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(
            ZCursor::new(&self.bytes),
            options.set_strict_mode(false),
        );
        let stride = width as usize * space.num_components();
        let (mut session, mut buffer) = (decoder.scanline_output(), vec![0; ROWS_AT_ONCE * stride]);
        loop {
            match session.read_scanlines(&mut buffer, stride) {
                Ok(ScanlineReadStatus::RowsProcessed { rows }) => {
                    buffer.chunks(stride).take(rows).for_each(&mut visit);
                }
                Ok(ScanlineReadStatus::Complete) => return Ok(()),
                Ok(_) => return Err(damage("its pixels end early".to_owned())),
                Err(error) => return Err(damage(error.to_string())),
            }
        }
    }
}
