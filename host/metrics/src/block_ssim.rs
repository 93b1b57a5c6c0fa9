//! The score of the image-compare crate's `MSSIMSimple`, on Rec. 709 luma.
//!
//! It is SSIM's formula on 8x8 blocks, with sums of squares where SSIM has variances.

use aalab_simd::dispatch;
use image::RgbImage;

use crate::pixels;
use crate::ssim::{K1, K2};

const SIDE: usize = 8;

/// With weights in 256ths.
pub fn luma(image: &RgbImage) -> Vec<u8> {
    let pixels = pixels(image);
    let mut values = vec![0; pixels.len()];
    dispatch!(_ => for (value, &[red, green, blue]) in values.iter_mut().zip(pixels) {
        let sum = 54 * u16::from(red) + 183 * u16::from(green) + 19 * u16::from(blue);
        *value = ((sum + 128) >> 8) as u8;
    });
    values
}

/// The mean over blocks, by their area, of two planes of [`luma`].
pub fn compare(first: &[u8], second: &[u8], width: usize) -> f64 {
    let (c1, c2) = ((255.0 * K1).powi(2), (255.0 * K2).powi(2));
    let mut columns = [(); 4].map(|()| vec![0; width]);
    let mut total = 0.0;
    for (first, second) in first.chunks(SIDE * width).zip(second.chunks(SIDE * width)) {
        columns.iter_mut().for_each(|sums| sums.fill(0));
        for (first, second) in first.chunks(width).zip(second.chunks(width)) {
            let [xs, ys, squares, products] = &mut columns;
            dispatch!(_ => add_row(first, second, xs, ys, squares, products));
        }
        for left in (0..width).step_by(SIDE) {
            let span = left..width.min(left + SIDE);
            let area = (span.len() * (first.len() / width)) as f64;
            let [x, y, squares, products] =
                columns.each_ref().map(|sums| f64::from(sums[span.clone()].iter().sum::<u32>()));
            let (both, each) = (2.0 * x * y / area, (x * x + y * y) / area);
            let similarity = (both / area + c1) * (2.0 * products - both + c2);
            total += area * (similarity / ((each / area + c1) * (squares - each + c2)));
        }
    }
    total / first.len() as f64
}

#[inline(always)]
fn add_row(
    first: &[u8],
    second: &[u8],
    xs: &mut [u32],
    ys: &mut [u32],
    squares: &mut [u32],
    products: &mut [u32],
) {
    let sums = xs.iter_mut().zip(ys).zip(squares.iter_mut().zip(products));
    for ((&x, &y), ((xs, ys), (squares, products))) in first.iter().zip(second).zip(sums) {
        let (x, y) = (u32::from(x), u32::from(y));
        *xs += x;
        *ys += y;
        *squares += x * x + y * y;
        *products += x * y;
    }
}

#[test]
fn it_is_the_crates_score() {
    use image_compare::{Algorithm, gray_similarity_structure};

    for (width, height) in [(1, 1), (8, 8), (37, 21), (5, 64)] {
        let [first, second] = [1, 3].map(|step| {
            let value = |x: u32, y: u32| image::Luma([(x * x * step + y * 11 + x * y) as u8]);
            image::GrayImage::from_fn(width, height, value)
        });
        let theirs = gray_similarity_structure(&Algorithm::MSSIMSimple, &first, &second).unwrap();
        assert!((compare(&first, &second, width as usize) - theirs.score).abs() < 1e-12);
    }
}
