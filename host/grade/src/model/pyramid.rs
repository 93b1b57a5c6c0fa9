//! Mip levels, each filtered from the original.

use std::f32::consts::PI;

use aalab_scene::Image;

/// The kernel that makes the levels. Distances are in texels of the level being made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefilter {
    Triangle,
    Box,
    Gaussian,
    WideGaussian,
    Mitchell,
    CatmullRom,
    Lanczos,
    /// A triangle on the level before, and not on the original.
    RepeatedTriangle,
    /// No filter: the one texel at the centre.
    CentreTexel,
    /// No filter: the one texel at the top left.
    CornerTexel,
    /// A triangle centred on the first of the texels that it stands for.
    CornerTriangle,
    /// A triangle that stays one original texel wide.
    NarrowTriangle,
}

impl Prefilter {
    /// The kernels that do as well as the triangle or better.
    pub const GOOD: [Self; 6] = [
        Self::Triangle,
        Self::Gaussian,
        Self::WideGaussian,
        Self::Mitchell,
        Self::CatmullRom,
        Self::Lanczos,
    ];

    /// The weight at `x`, where the original has `ratio` texels to each of the level's.
    fn weight(self, x: f32, ratio: f32) -> f32 {
        let triangle = |x: f32| (1.0 - x.abs()).max(0.0);
        let one_texel = |x: f32| f32::from((-0.5..0.5).contains(&(x * ratio - 0.01)));
        let gaussian =
            |sigma: f32| (-x * x / (2.0 * sigma * sigma)).exp() * f32::from(x.abs() < 2.0);
        let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        let to_corner = 0.5 - 0.5 / ratio;
        match self {
            Self::Triangle | Self::RepeatedTriangle => triangle(x),
            Self::Box => ((0.5 - x.abs()) * ratio + 0.5).clamp(0.0, 1.0),
            Self::Gaussian => gaussian(0.5),
            Self::WideGaussian => gaussian(0.65),
            Self::Mitchell => cubic(x.abs(), 1.0 / 3.0, 1.0 / 3.0),
            Self::CatmullRom => cubic(x.abs(), 0.0, 0.5),
            Self::Lanczos => sinc(x) * sinc(x / 3.0) * f32::from(x.abs() < 3.0),
            Self::CentreTexel => one_texel(x),
            Self::CornerTexel => one_texel(x + to_corner),
            Self::CornerTriangle => triangle(x + to_corner),
            Self::NarrowTriangle => triangle(x * ratio),
        }
    }
}

/// Mitchell and Netravali, "Reconstruction Filters in Computer Graphics", 1988, equation 8.
pub fn cubic(x: f32, b: f32, c: f32) -> f32 {
    let terms = match x {
        ..1.0 => [12.0 - 9.0 * b - 6.0 * c, -18.0 + 12.0 * b + 6.0 * c, 0.0, 6.0 - 2.0 * b],
        ..2.0 => [-b - 6.0 * c, 6.0 * b + 30.0 * c, -12.0 * b - 48.0 * c, 8.0 * b + 24.0 * c],
        _ => [0.0; 4],
    };
    terms.iter().fold(0.0, |sum, term| sum * x + term) / 6.0
}

/// What becomes of the kernel's taps beyond the texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    Drop,
    Wrap,
    Clamp,
}

impl Edges {
    pub const ALL: [Self; 3] = [Self::Drop, Self::Wrap, Self::Clamp];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PyramidOptions {
    pub prefilter: Prefilter,
    pub edges: Edges,
    /// Whether half of an odd size rounds up.
    pub round_up: bool,
}

impl PyramidOptions {
    pub const fn new(prefilter: Prefilter, edges: Edges) -> Self {
        Self { prefilter, edges, round_up: false }
    }
}

/// The levels after level 0, down to 1x1.
#[derive(Default)]
pub struct Pyramid(pub Vec<Image>);

impl Pyramid {
    pub fn new(image: &Image, options: PyramidOptions) -> Self {
        let halve = |size: u32| if options.round_up { size.div_ceil(2) } else { (size / 2).max(1) };
        let (mut width, mut height) = (image.width, image.height);
        let mut levels: Vec<Image> = Vec::new();
        while width.max(height) > 1 {
            (width, height) = (halve(width), halve(height));
            let is_repeated = options.prefilter == Prefilter::RepeatedTriangle;
            let source = levels.last().filter(|_| is_repeated).unwrap_or(image);
            let narrowed = shrink_and_transpose(source, height, options);
            levels.push(shrink_and_transpose(&narrowed, width, options));
        }
        Self(levels)
    }
}

/// Filters `image` down to `rows` rows, which become the columns of the result.
fn shrink_and_transpose(image: &Image, rows: u32, options: PyramidOptions) -> Image {
    let (width, height) = (image.width as usize, i64::from(image.height));
    let ratio = image.height as f32 / rows as f32;
    let mut texels = vec![[0.0; 4]; width * rows as usize];
    let mut sums = vec![[0.0_f32; 4]; width];
    for row in 0..rows as usize {
        let centre = (row as f32 + 0.5) * ratio - 0.5;
        let mut total = 0.0;
        sums.fill([0.0; 4]);
        for tap in (centre - 3.0 * ratio) as i64..=(centre + 3.0 * ratio) as i64 {
            let weight = options.prefilter.weight((tap as f32 - centre) / ratio, ratio);
            let source = match options.edges {
                _ if weight == 0.0 => continue,
                Edges::Drop if !(0..height).contains(&tap) => continue,
                Edges::Wrap => tap.rem_euclid(height),
                _ => tap.clamp(0, height - 1),
            };
            let values = image.texels[source as usize * width..][..width].as_flattened();
            for (sum, value) in sums.as_flattened_mut().iter_mut().zip(values) {
                *sum += weight * value;
            }
            total += weight;
        }
        for (column, sum) in sums.iter().enumerate() {
            texels[column * rows as usize + row] = sum.map(|sum| sum / total);
        }
    }
    Image { width: rows, height: image.width, texels }
}

#[test]
fn a_box_pyramid_of_an_odd_row_ends_at_its_mean() {
    let image = Image { width: 3, height: 1, texels: vec![[0.0; 4], [0.0; 4], [255.0; 4]] };
    let Pyramid(levels) = Pyramid::new(&image, PyramidOptions::new(Prefilter::Box, Edges::Drop));
    assert_eq!(levels.len(), 1);
    assert!((levels[0].texels[0][0] - 85.0).abs() < 1e-3);
}
