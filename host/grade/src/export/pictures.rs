//! The whole images on a student's page.

use aalab_results::{Pictures, Submission, Verdict};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, GrayImage, RgbImage};

use super::{Files, file_name, folder_of};

/// A difference of this many levels, in the worst channel, is white.
pub const WHITE_DIFFERENCE: u16 = 32;
pub const EVIDENCE_CAPTION: &str = "Left to right: where the image is wrong, the worst part of it, the reference, and their difference.";
/// Past this, only the clearest case of each fault has whole images, so that a page can be mailed.
const BUDGET_BYTES: usize = 5 << 20;

/// Adds the whole images of a submission's faults to `files`. `images_of` gives a case's submitted
/// image and its reference.
pub fn add(
    submission: &mut Submission,
    files: &mut Files,
    images_of: impl Fn(&str) -> Option<[RgbImage; 2]>,
) {
    let ranked = submission.faults.iter().flat_map(|fault| fault.cases.iter().enumerate());
    let failed = submission.cases.iter().filter(|case| case.verdict == Verdict::Fail);
    let mut names: Vec<_> = ranked.chain(failed.map(|case| (usize::MAX, &case.name))).collect();
    names.sort_by_key(|(rank, _)| *rank);
    let mut spent = 0;
    for (rank, name) in names {
        if submission.record.pictures.contains_key(name) || (rank > 0 && spent > BUDGET_BYTES) {
            continue;
        }
        let Some([image, reference]) = images_of(name) else { continue };
        let (stem, (width, height)) =
            (format!("{}/{}", folder_of(&submission.name), file_name(name)), image.dimensions());
        // The class shares a reference. Its hash keeps it apart from a later one of the course's.
        let hash = blake3::hash(&reference).to_hex();
        let pictures = Pictures {
            width,
            height,
            submitted: format!("{stem}.submitted.png"),
            reference: format!("references/{}-{hash:.8}.png", file_name(name)),
            difference: format!("{stem}.difference.png"),
        };
        let difference = difference(&image, &reference);
        for (path, image) in
            pictures.paths().into_iter().zip([image.into(), reference.into(), difference.into()])
        {
            let bytes = png(&image);
            spent += bytes.len();
            files.insert(path.clone(), bytes);
        }
        submission.record.pictures.insert(name.clone(), pictures);
    }
}

/// The pixels as they were judged, with no alpha or colour profile for a browser to apply.
pub fn png(image: &DynamicImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    image.write_with_encoder(encoder).expect("memory can be written");
    bytes
}

fn difference(image: &RgbImage, reference: &RgbImage) -> GrayImage {
    let level = |(found, right): (&image::Rgb<u8>, &image::Rgb<u8>)| {
        let gap = (0..3).map(|channel| found[channel].abs_diff(right[channel])).fold(0, u8::max);
        (u16::from(gap).min(WHITE_DIFFERENCE) * 255 / WHITE_DIFFERENCE) as u8
    };
    let levels = image.pixels().zip(reference.pixels()).map(level).collect();
    GrayImage::from_raw(image.width(), image.height(), levels).expect("both have one size")
}
