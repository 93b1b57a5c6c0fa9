//! A photograph's EXIF orientation. It is kept as a tag where it can be, so that the pixels stay in
//! the order in which a texture's are read. Otherwise the pixels are turned.

use aalab_scene::{ImageFile, StoredImage};
use anyhow::{Result, bail};
use image::metadata::Orientation;

use super::{Format, Sizes};

/// Turns `file` upright if its tag cannot be passed on to files of this format and these sizes.
pub fn settle(
    file: ImageFile<StoredImage>,
    sizes: Sizes,
    format: Format,
) -> Result<ImageFile<StoredImage>> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let holds_tag = matches!(format, Format::Png | Format::Jpg | Format::Webp);
    let (stored_width, stored_height) = file.image.size();
    let is_on_its_side = stored_width != stored_height
        && matches!(file.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    // People take a size from a viewer, and programs from the stored pixels. Its shape tells which.
    let must_turn = match sizes {
        Sizes::One((width, height)) if is_on_its_side && width != height => {
            let is_as_stored = (width > height) == (stored_width > stored_height);
            if is_as_stored && !holds_tag {
                bail!(
                    "the image is {stored_height}x{stored_width} once it is upright, and a .{} file \
                     holds no orientation; ask for --size {height}x{width}, or pass --ignore-orientation",
                    format.extension()
                );
            }
            !is_as_stored
        }
        _ => !holds_tag,
    };
    Ok(if must_turn { file.upright()? } else { file })
}
