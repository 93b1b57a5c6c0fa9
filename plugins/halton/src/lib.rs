//! The Halton sequence: each dimension mirrors the index's digits in a prime base of its own.

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Property, Result, SampleIds, SamplerSettings,
    abi, export,
};
use aalab_sampling::{Key, Shuffle, Strata, below, unit, vectorised, whole};

/// Digits are worked out in floats, which is exact while a base's square is below 2^22.
const BASE_LIMIT: u32 = 2048;
/// Samples go through the digits this many at a time, so that the innermost loop is over samples.
const LANES: usize = 64;

struct Halton {
    settings: SamplerSettings,
    scrambled: bool,
    primes: Vec<u32>,
}

impl PointSampler for Halton {
    const DESCRIPTION: Description = Description {
        technique: "halton",
        properties: &[Property::Evenness, Property::Progressive, Property::Uniformity],
        source: "Halton, On the Efficiency of Certain Quasi-Random Sequences of Points in \
                 Evaluating Multi-Dimensional Integrals, 1960",
        weakness: "Later dimensions have large bases, and are little better than random until \
                   the count exceeds the base. Digits cost more than bits.",
        parameters: &[Parameter::choice(
            "scramble",
            "none is the bare sequence, on the film only",
            &["owen", "none"],
        )],
        ..Description::new(
            "halton",
            "Radical inverses in successive primes, with nested scrambling",
        )
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
        Ok(Self {
            settings: *settings,
            scrambled: arguments.text("scramble") == "owen",
            primes: (2..BASE_LIMIT).filter(is_prime).collect(),
        })
    }

    fn spp(&self) -> u32 {
        self.settings.spp
    }

    fn pairs(&self) -> u32 {
        if self.scrambled { abi::ALL_PAIRS } else { 1 }
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let key = Key::new(self.settings.seed, pair);
        let distinct_pairs = self.primes.len() / 2;
        let bases = &self.primes[2 * (pair as usize % distinct_pairs)..];
        let shuffle = Shuffle::new(self.settings.spp);
        vectorised!(for start in (0..x.len()).step_by(LANES) {
            let span = start..x.len().min(start + LANES);
            let (mut pixels, mut indices) = ([key; LANES], [0; LANES]);
            let places = ids.pixel_x[span.clone()].iter().zip(&ids.pixel_y[span.clone()]);
            for (pixel, (&pixel_x, &pixel_y)) in pixels.iter_mut().zip(places) {
                *pixel = key.at(pixel_x, pixel_y);
            }
            indices[..span.len()].copy_from_slice(&ids.index[span.clone()]);
            if pair as usize >= distinct_pairs {
                // The bases have come round again, so only the order can set this pair apart.
                for (index, pixel) in indices.iter_mut().zip(pixels) {
                    *index = shuffle.apply(*index, pixel.child(0));
                }
            }
            for (output, &base) in [&mut *x, &mut *y].into_iter().zip(bases) {
                let values = self.radical_inverses(base, &indices, pixels);
                output[span.clone()].copy_from_slice(&values[..span.len()]);
            }
        });
    }
}

impl Halton {
    /// Each digit goes through a random affine map chosen by the digits before it. In a prime base
    /// that makes any two digits independent, which is all that Owen's variance depends on.
    #[inline(always)]
    fn radical_inverses(
        &self,
        base: u32,
        indices: &[u32; LANES],
        mut keys: [Key; LANES],
    ) -> [f32; LANES] {
        let digits = Strata::new(base);
        let (mut rests, mut values) = (*indices, [0.0; LANES]);
        for key in &mut keys {
            *key = key.child(base);
        }
        let mut strata = 1;
        while strata < self.settings.spp {
            for ((rest, value), key) in rests.iter_mut().zip(&mut values).zip(&mut keys) {
                let [digit, higher] = digits.cell(*rest);
                let digit = whole(digit);
                let factor = 1 + below(key.0, base - 1);
                let mapped = digit * factor + below(key.0.rotate_left(16), base);
                let [mapped, _] = digits.cell(if self.scrambled { mapped } else { digit });
                *value = *value * base as f32 + mapped;
                (*rest, *key) = (whole(higher), key.child(digit));
            }
            strata *= base;
        }
        let strata_count = strata as f32;
        let strata = Strata::new(strata);
        for (value, key) in values.iter_mut().zip(keys) {
            // The digits that remain are zeros, and scramble into uniform jitter.
            let place = if self.scrambled {
                strata.place(*value, unit(key.0))
            } else {
                *value / strata_count
            };
            *value = place.min(1.0f32.next_down());
        }
        values
    }
}

export!(sampler: Halton);
