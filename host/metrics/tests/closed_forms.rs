//! The metrics against values worked out by hand, and against the definition of SSIM.

use aalab_metrics::{
    LossMaps, MapKind, MetricError, Reference, Scorer, compare, float_rmse, palette,
};
use image::{Rgb, RgbImage, imageops};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn flat(width: u32, height: u32, value: u8) -> RgbImage {
    RgbImage::from_pixel(width, height, Rgb([value; 3]))
}

fn noise(width: u32, height: u32, seed: u64) -> RgbImage {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    RgbImage::from_fn(width, height, |_, _| Rgb(random.random()))
}

#[test]
fn equal_images_score_perfectly_at_any_size() {
    for (width, height) in [(1, 1), (2, 40), (7, 7), (11, 11), (32, 3), (65, 33)] {
        let image = noise(width, height, 1);
        let scores = compare(&image, &image).unwrap();
        assert_eq!((scores.ssim, scores.flip, scores.rmse, scores.psnr), (1.0, 0.0, 0.0, None));
        assert_eq!((scores.max_error, scores.within2, scores.image_compare), (0.0, 1.0, 1.0));
    }
}

#[test]
fn flat_images_differ_by_the_luminance_term_with_a_range_of_one() {
    for (first, second) in [(0, 5), (250, 255), (0, 255)] {
        for size in [1, 6, 40] {
            let scores = compare(&flat(size, size, first), &flat(size, size, second)).unwrap();
            let (x, y) = (f64::from(first) / 255.0, f64::from(second) / 255.0);
            let expected = (2.0 * x * y + 1e-4) / (x * x + y * y + 1e-4);
            assert!((scores.ssim - expected).abs() < 1e-5, "{} against {expected}", scores.ssim);
            assert!((scores.rmse - (y - x)).abs() < 1e-12);
            assert!((scores.psnr.unwrap() + 20.0 * (y - x).log10()).abs() < 1e-9);
        }
    }
}

#[test]
fn ssim_follows_its_definition() {
    let (first, second) = (noise(37, 13, 2), imageops::blur(&noise(37, 13, 2), 0.7));
    let weight = |offset: u32| (-(f64::from(offset) - 5.0).powi(2) / 4.5).exp();
    let norm = (0..11).map(weight).sum::<f64>().powi(2);
    let mut total = 0.0;
    for (left, top, channel) in
        (0..27 * 3 * 3).map(|index| (index / 9, index / 3 % 3, index as usize % 3))
    {
        let mean = |term: fn(f64, f64) -> f64| {
            let tap = |(x, y): (u32, u32)| {
                let value =
                    |image: &RgbImage| f64::from(image[(left + x, top + y)][channel]) / 255.0;
                weight(x) * weight(y) * term(value(&first), value(&second))
            };
            (0..121).map(|index| tap((index % 11, index / 11))).sum::<f64>() / norm
        };
        let (x, y) = (mean(|x, _| x), mean(|_, y| y));
        let (variances, covariance) =
            (mean(|x, y| x * x + y * y) - x * x - y * y, mean(|x, y| x * y) - x * y);
        total += (2.0 * x * y + 1e-4) * (2.0 * covariance + 9e-4)
            / ((x * x + y * y + 1e-4) * (variances + 9e-4));
    }
    assert!((compare(&first, &second).unwrap().ssim - total / 243.0).abs() < 1e-6);
}

#[test]
fn flip_of_green_against_blue_is_the_top_of_its_scale() {
    let [green, blue] =
        [[0, 255, 0], [0, 0, 255]].map(|colour| RgbImage::from_pixel(9, 30, Rgb(colour)));
    assert!((compare(&green, &blue).unwrap().flip - 1.0).abs() < 1e-4);
}

#[test]
fn flip_sees_a_change_in_a_mostly_black_image() {
    let [reference, test] = [200, 150].map(|value| {
        let mut image = flat(64, 64, 0);
        imageops::replace(&mut image, &flat(32, 32, value), 0, 0);
        image
    });
    let flip = compare(&reference, &test).unwrap().flip;
    assert!(flip > 0.05 && flip < 0.25, "{flip}");
}

#[test]
fn within2_counts_pixels_by_their_worst_channel() {
    let test = RgbImage::from_raw(4, 1, vec![0, 0, 0, 2, 2, 2, 0, 3, 0, 0, 0, 51]).unwrap();
    let scores = compare(&flat(4, 1, 0), &test).unwrap();
    assert_eq!((scores.within2, scores.max_error), (0.5, 0.2));
}

#[test]
fn unequal_or_empty_images_are_refused() {
    let error = compare(&flat(4, 3, 0), &flat(3, 4, 0)).unwrap_err();
    assert_eq!(error.to_string(), "the reference is 4x3 but the test image is 3x4");
    assert_eq!(compare(&flat(0, 3, 0), &flat(0, 3, 0)), Err(MetricError::Empty));
}

#[test]
fn a_used_scorer_gives_the_same_scores_as_a_new_one() {
    let mut scorer = Scorer::default();
    for (width, height) in [(70, 20), (13, 50), (40, 12)] {
        let (first, second) = (noise(width, height, 3), noise(width, height, 4));
        assert_eq!(
            scorer.score(&Reference::new(first.clone()).unwrap(), &second),
            compare(&first, &second)
        );
    }
}

#[test]
fn the_error_map_is_on_the_scale_of_its_legend() {
    let test = RgbImage::from_raw(3, 1, vec![0, 0, 0, 0, 16, 0, 255, 0, 0]).unwrap();
    let mut scorer = Scorer::default();
    scorer.score(&Reference::new(flat(3, 1, 0)).unwrap(), &test).unwrap();
    let map = image::load_from_memory(&scorer.map_png(MapKind::Error)).unwrap().into_rgb8();
    let colours = palette();
    assert_eq!(map.as_raw(), &[colours[0], colours[8], colours[31]].concat());
}

#[test]
fn float_rmse_honours_its_mask() {
    let (reference, test) = ([[0.0; 3]; 2], [[0.5; 3], [0.0; 3]]);
    assert_eq!(float_rmse(&reference, &test, None), Some(0.125_f64.sqrt()));
    assert_eq!(float_rmse(&reference, &test, Some(&[true, false])), Some(0.5));
    assert_eq!(float_rmse(&reference, &test, Some(&[false, false])), None);
}

#[test]
fn scoring_against_two_references_is_scoring_against_each() {
    let test = noise(37, 40, 5);
    let [truth, ideal] = [6, 7].map(|seed| Reference::new(noise(37, 40, seed)).unwrap());
    let values = |maps: LossMaps| maps.rows().map(|rows| rows.collect::<Vec<_>>().concat());
    let mut scorer = Scorer::default();
    for other in [&ideal, &truth] {
        let apart = (scorer.score(&truth, &test).unwrap(), values(scorer.loss_maps(other, &test)));
        let mut fresh = Scorer::default();
        let (scores, maps) = fresh.score_with_loss_maps(&truth, other, &test).unwrap();
        assert_eq!((scores, values(maps)), apart);
    }
}
