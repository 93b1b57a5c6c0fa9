//! Non-local means on radiance: each pixel becomes a mean of those whose surroundings differ from
//! its own by no more than their noise, and which show the same surface.
//!
//! The work goes offset by offset over whole planes, so that every inner loop is a plain sweep.

mod canvas;
mod guides;

use aalab_plugin_api::{
    Arguments, Description, Frame, Parameter, PostProcess, Property, Result, Stage, export,
};
use aalab_sampling::vectorised;
use canvas::{Canvas, Plane};
use guides::Guides;

/// Keeps the distance between two noiseless pixels finite.
const LEAST_VARIANCE: f32 = 1e-10;
/// One pixel, such as a firefly, may count this much against a patch and no more.
const GREATEST_DISTANCE: f32 = 1e3;

struct NlMeans {
    radius: usize,
    patch: usize,
    strength: f32,
    guides: f32,
}

impl PostProcess for NlMeans {
    const DESCRIPTION: Description = Description {
        technique: "nl-means",
        properties: &[Property::Denoising],
        source: "Rousselle, Manzi and Zwicker, Robust Denoising using Feature and Color \
                 Information, 2013",
        weakness: "Trades noise for bias: blurs faint shadows, caustics and reflections, which \
                   the guides do not show, and leaves blotches at low counts.",
        parameters: &[
            Parameter::integer("radius", "How far to search, in pixels", 7, [1, 20]),
            Parameter::integer("patch", "The radius of the patches compared", 1, [0, 4]),
            Parameter::number("strength", "More tolerates larger differences", 0.8, [0.05, 4.0]),
            Parameter::number(
                "guides",
                "How strictly albedo, normal and depth must agree; 0 ignores them",
                1.0,
                [0.0, 100.0],
            ),
        ],
        ..Description::new(
            "nl-means",
            "Non-local means, guided by variance, albedo, normal and depth",
        )
    };
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour,variance,albedo,normal,depth";

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self {
            radius: arguments.integer("radius") as usize,
            patch: arguments.integer("patch") as usize,
            strength: arguments.number("strength"),
            guides: arguments.number("guides"),
        })
    }

    fn apply(&self, frame: &Frame, rgb: [&mut [f32]; 3]) -> Result<()> {
        let canvas = Canvas::new(frame.width, frame.height, self.radius + self.patch + 1);
        let planes =
            |plane: usize| [0, 1, 2].map(|channel| canvas.pad(frame.planes[plane][channel]));
        let colour = planes(0);
        let guides =
            Guides::new(canvas, planes(2), planes(3), canvas.pad(frame.planes[4][0]), self.guides);
        let measured = frame.planes[1].iter().any(|plane| plane.iter().any(|&value| value > 0.0));
        let variance = if measured || frame.spp > 1.0 {
            planes(1).map(|plane| steadied(canvas, &plane))
        } else {
            colour
                .each_ref()
                .map(|plane| steadied(canvas, &spatial_variance(canvas, plane, &guides)))
        };
        let mut sums = colour.clone();
        let mut total = vec![1.0; canvas.len()];
        let mut scratch = [canvas.blank(), canvas.blank()];
        let inside = canvas.inside();
        // Weights are symmetric, so each offset serves its opposite too.
        vectorised!(for offset in canvas.forward_offsets(self.radius) {
            self.weigh(canvas, offset, [&colour, &variance], &guides, &mut scratch);
            let weights = &mut scratch[0][..canvas.len() - offset];
            for ((weight, here), there) in weights.iter_mut().zip(&inside).zip(&inside[offset..]) {
                *weight *= here * there;
            }
            for (sum, plane) in sums.iter_mut().zip(&colour).chain([(&mut total, &inside)]) {
                accumulate(sum, weights, &plane[offset..]);
                accumulate(&mut sum[offset..], weights, plane);
            }
        });
        for (sum, output) in sums.iter_mut().zip(rgb) {
            sum.iter_mut().zip(&total).for_each(|(sum, total)| *sum /= total);
            canvas.crop(sum, output);
        }
        Ok(())
    }
}

impl NlMeans {
    /// Leaves in the first scratch plane the weight between each pixel and the one `offset` later.
    #[inline(always)]
    fn weigh(
        &self,
        canvas: Canvas,
        offset: usize,
        [colour, variance]: [&[Plane; 3]; 2],
        guides: &Guides,
        [distances, spare]: &mut [Plane; 2],
    ) {
        let count = canvas.len() - offset;
        let tolerance = self.strength * self.strength;
        distances.fill(0.0);
        for (colour, variance) in colour.iter().zip(variance) {
            let (here, there) =
                (colour.iter().zip(variance), colour[offset..].iter().zip(&variance[offset..]));
            for (distance, (here, there)) in distances.iter_mut().zip(here.zip(there)) {
                // Noise alone makes the squared difference as large as the summed variances.
                let noise = here.1 + there.1;
                let excess =
                    ((here.0 - there.0).powi(2) - noise) / (LEAST_VARIANCE + tolerance * noise);
                *distance += excess.min(GREATEST_DISTANCE) / 3.0;
            }
        }
        canvas.blur(distances, spare, self.patch);
        guides.distances(offset, &mut spare[..count]);
        for (distance, guide) in distances.iter_mut().zip(&spare[..count]) {
            *distance = falloff(distance.max(*guide));
        }
    }
}

/// Close to exp(-x), but vectorises and reaches zero.
#[inline(always)]
fn falloff(x: f32) -> f32 {
    (1.0 - x / 8.0).max(0.0).powi(8)
}

#[inline(always)]
fn accumulate(sums: &mut [f32], weights: &[f32], values: &[f32]) {
    for ((sum, weight), value) in sums.iter_mut().zip(weights).zip(values) {
        *sum += weight * value;
    }
}

/// A pixel whose few samples all missed the light reports no variance; its neighbours know better.
fn steadied(canvas: Canvas, variance: &Plane) -> Plane {
    let mut nearby = variance.clone();
    canvas.blur(&mut nearby, &mut canvas.blank(), 1);
    nearby.iter().zip(variance).map(|(nearby, own)| nearby.max(*own)).collect()
}

/// With one sample a pixel has no variance of its own. The squared differences from its neighbours
/// on the same surface stand in, and taking their median keeps a shadow's edge from passing for noise.
fn spatial_variance(canvas: Canvas, colour: &Plane, guides: &Guides) -> Plane {
    /// The median squared difference of two normal variables, over the variance of each.
    const MEDIAN_OVER_VARIANCE: f32 = 0.91;
    let with_distances = |offset: usize| {
        let mut distances = vec![0.0; canvas.len() - offset];
        guides.distances(offset, &mut distances);
        (offset, distances)
    };
    let neighbours: Vec<_> = canvas.forward_offsets(1).into_iter().map(with_distances).collect();
    let (mut variance, mut squares) = (canvas.blank(), Vec::new());
    let inner = canvas.stride() + 1..canvas.len() - canvas.stride() - 1;
    for (here, variance) in inner.clone().zip(&mut variance[inner]) {
        squares.clear();
        for (offset, distances) in &neighbours {
            for first in [here - offset, here].into_iter().filter(|&first| distances[first] < 2.0) {
                squares.push((colour[first] - colour[first + offset]).powi(2));
            }
        }
        squares.sort_unstable_by(f32::total_cmp);
        *variance =
            squares.get(squares.len() / 2).map_or(0.0, |median| median / MEDIAN_OVER_VARIANCE);
    }
    variance
}

export!(post: NlMeans);
