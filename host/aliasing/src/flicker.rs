//! The error of a sequence: how visible it is, and how much of it is flicker, blur and ghosting.
//!
//! `docs/motion.md` states the method. Frames pass through one at a time, and none is kept.

use std::f64::consts::TAU;

use aalab_simd::dispatch;

use crate::fit::{Block, Fit, add_to_batch, approach};
use crate::{Batches, Mask, Pixel, Size, channels};

/// The time constants, in seconds, of two fading means. The slow one is the eye's sustained channel,
/// and their difference is its transient channel, which peaks near 5 Hz. Only the sustained one is
/// band-pass in space: the eye misses an even error, but not one that flashes (Robson 1966).
const FAST: f64 = 0.015;
const SLOW: f64 = 0.065;

/// The transient channel's weight in the visible error, beside the sustained one's 1.
const TRANSIENT_WEIGHT: f64 = 2.0;

/// Blur is fitted anew after about this many frames, since it changes as the scene moves.
const RUN: usize = 16;

/// The sides of the blocks that are fitted. After the eye's filter neighbouring pixels are alike, so
/// there a small block would fit too much by chance.
const PLAIN_SIDE: usize = 8;
const SEEN_SIDE: usize = 16;

/// The RMS errors of one frame: as it is, and under the sustained channel's filter in space.
#[derive(Clone, Copy, Debug)]
pub struct FrameErrors {
    pub plain: f64,
    pub visible: f64,
}

/// Mean squares over all frames, in display values.
pub struct SequenceErrors {
    pub plain: Batches,
    /// Weighted as the eye weighs it in space and time. It includes blur and ghosting.
    pub visible: Batches,
    /// The visible change from frame to frame that is no blurred or late change of the ideal frames.
    pub flicker: f64,
    /// The part of `plain` that is neither blur nor ghosting: aliasing and noise.
    pub remainder: f64,
    /// The part of the error, after the eye's low-pass filter, that is the scene as it was earlier.
    pub ghosting: f64,
    /// Each pixel's RMS flicker.
    pub flicker_map: Vec<f32>,
}

/// What the eye makes of the changes in a stream of pictures.
struct Channels {
    /// How far each fading mean moves towards a new frame: the fast one, then the slow one.
    shares: [f32; 2],
    /// Brings the transient channel's peak to 1.
    gain: f32,
    /// The last picture after the eye's low-pass filter in space.
    seen: Vec<f32>,
    fast: Vec<f32>,
    slow: Vec<f32>,
    transient: Vec<f32>,
}

impl Channels {
    fn new(frame_rate: f64) -> Self {
        let shares = [FAST, SLOW].map(|seconds| 1.0 - (-1.0 / (frame_rate * seconds)).exp());
        let response = |step: u32| {
            let (sine, cosine) = (TAU * f64::from(step) / 2048.0).sin_cos();
            let [fast, slow] = shares.map(|share| {
                let (real, imaginary) = (1.0 - (1.0 - share) * cosine, (1.0 - share) * sine);
                let scale = share / (real * real + imaginary * imaginary);
                [scale * real, scale * imaginary]
            });
            (fast[0] - slow[0]).hypot(fast[1] - slow[1])
        };
        let peak = (1..=1024).map(response).fold(f64::MIN_POSITIVE, f64::max);
        Self {
            shares: shares.map(|share| share as f32),
            gain: (1.0 / peak).min(f32::MAX.into()) as f32,
            seen: Vec::new(),
            fast: Vec::new(),
            slow: Vec::new(),
            transient: Vec::new(),
        }
    }

    /// The first picture is taken to have been there for ever, so its arrival is no change.
    fn add(&mut self, values: &[f32], size: Size) {
        self.seen.clear();
        channels::for_low_pass_rows(values, size, |row| self.seen.extend_from_slice(row));
        if self.fast.is_empty() {
            (self.fast, self.slow) = (self.seen.clone(), self.seen.clone());
        }
        dispatch!(_ => {
            approach(&mut self.fast, &self.seen, self.shares[0]);
            approach(&mut self.slow, &self.seen, self.shares[1]);
            let pairs = self.fast.iter().zip(&self.slow);
            self.transient.clear();
            self.transient.extend(pairs.map(|(fast, slow)| self.gain * (fast - slow)));
        });
    }
}

pub struct SequenceMeter {
    size: Size,
    /// The pixels that count.
    inside: Block,
    frames: usize,
    added: usize,
    errors: Vec<f32>,
    /// The last frame's error as a still picture shows it, and the slow mean of that.
    still: Vec<f32>,
    faded: Vec<f32>,
    of_error: Channels,
    of_ideal: Channels,
    plain_fit: Fit,
    flicker_fit: Fit,
    /// A method with no history has none, since what looks like lag in its frames is aliasing.
    ghost_fit: Option<Fit>,
    /// Sums of squares so far.
    plain: Batches,
    sustained: Batches,
    transient: Batches,
    lag: Batches,
    seen_lag: Batches,
    remainder: f64,
    /// Each pixel's squared transient error in this run of frames, and its flicker in the earlier ones.
    changes: Vec<f32>,
    flicker_map: Vec<f32>,
}

impl SequenceMeter {
    /// For two or more `frames`. `border` is the columns and the rows on each side that do not count.
    pub fn new(
        size: Size,
        border: Size,
        frames: usize,
        frame_rate: f64,
        has_history: bool,
    ) -> Self {
        assert!(frames > 1, "one frame has no change");
        let inside = [0, 1].map(|axis| border[axis]..size[axis] - border[axis]);
        let (none, blank) = (Batches::default(), vec![0.0; size[0] * size[1]]);
        Self {
            size,
            frames,
            added: 0,
            errors: Vec::new(),
            still: Vec::new(),
            faded: Vec::new(),
            of_error: Channels::new(frame_rate),
            of_ideal: Channels::new(frame_rate),
            plain_fit: Fit::new(size, &inside, PLAIN_SIDE),
            flicker_fit: Fit::new(size, &inside, SEEN_SIDE),
            ghost_fit: has_history.then(|| Fit::new(size, &inside, SEEN_SIDE)),
            inside,
            plain: none,
            sustained: none,
            transient: none,
            lag: none,
            seen_lag: none,
            remainder: 0.0,
            changes: blank.clone(),
            flicker_map: blank,
        }
    }

    /// The pixels that count.
    pub fn mask(&self) -> Mask {
        let ([width, height], [columns, rows]) = (self.size, &self.inside);
        let is_in = |pixel| columns.contains(&(pixel % width)) && rows.contains(&(pixel / width));
        Mask::new(self.size, (0..width * height).map(is_in))
    }

    /// Takes the next frame, in display values.
    pub fn add(&mut self, frame: &[Pixel], ideal: &[Pixel]) -> FrameErrors {
        assert_eq!(frame.len(), ideal.len(), "a frame has the size of its reference");
        let ideal = ideal.as_flattened();
        self.errors.clear();
        self.errors
            .extend(frame.as_flattened().iter().zip(ideal).map(|(own, wanted)| own - wanted));
        self.still.clear();
        channels::for_band_pass_rows(&self.errors, self.size, |_, row| self.still.extend(row));
        if self.faded.is_empty() {
            self.faded.clone_from(&self.still);
        }
        dispatch!(_ => approach(&mut self.faded, &self.still, self.of_error.shares[1]));
        self.of_error.add(&self.errors, self.size);
        self.of_ideal.add(ideal, self.size);
        self.plain_fit.add(&self.errors, ideal);
        self.flicker_fit.add(&self.of_error.transient, &self.of_ideal.transient);
        if let Some(fit) = &mut self.ghost_fit {
            fit.add(&self.of_error.seen, &self.of_ideal.seen);
        }
        let sensitivity = channels::squared_sensitivity(ideal.as_chunks().0, self.size);
        let pixels =
            self.of_error.transient.as_chunks().0.iter().zip(sensitivity.iter().step_by(3));
        for (sum, ([red, green, blue], weight)) in self.changes.iter_mut().zip(pixels) {
            *sum += weight * (red * red + green * green + blue * blue);
        }

        let responses = [&self.still, &self.faded, &self.of_error.transient];
        let plain = self.products(&self.errors, &self.errors);
        let [seen, sustained, transient] = responses.map(|values| {
            let weighted = values.iter().zip(&sensitivity).map(|(value, weight)| value * weight);
            self.products(values, &weighted.collect::<Vec<_>>())
        });
        self.plain.add(&plain);
        self.sustained.add(&sustained);
        self.transient.add(&transient);
        self.added += 1;
        // The runs are of even length, since a short last one would fit too much by chance.
        let run_of = |frame: usize| frame * (self.frames / RUN).max(1) / self.frames;
        if run_of(self.added) != run_of(self.added - 1) {
            self.end_run();
        }
        let rms = |sums: Batches| sums.over(self.values()).total().sqrt();
        FrameErrors { plain: rms(plain), visible: rms(seen) }
    }

    pub fn finish(mut self) -> SequenceErrors {
        assert_eq!(self.added, self.frames, "every frame was added");
        // The first frame has no change.
        let (all, later) = (self.values() * self.frames, self.values() * (self.frames - 1));
        let mut visible = self.sustained.over(all);
        visible.add(&Batches(
            self.transient.over(later).0.map(|part| TRANSIENT_WEIGHT.powi(2) * part),
        ));
        let flicker = self.flicker_map.iter().copied().map(f64::from).sum::<f64>() / later as f64;
        let values = 3.0 * (self.frames - 1) as f32;
        self.flicker_map.iter_mut().for_each(|sum| *sum = (*sum / values).sqrt());
        let is_late = |lag: &Batches| self.ghost_fit.is_some() && lag.is_above(0.0);
        let [lag, ghosting] = [self.lag, self.seen_lag]
            .map(|lag| if is_late(&lag) { lag.over(all).total() } else { 0.0 });
        SequenceErrors {
            plain: self.plain.over(all),
            visible,
            flicker,
            remainder: (self.remainder / all as f64 - lag).max(0.0),
            ghosting,
            flicker_map: self.flicker_map,
        }
    }

    fn end_run(&mut self) {
        for (block, fitted) in self.plain_fit.solve() {
            // What a trail explains by chance is aliasing, so only the lag that stands is taken out.
            self.remainder += fitted.remainder + fitted.lag.abs();
            add_to_batch(&mut self.lag, block, fitted.lag);
        }
        for (block, fitted) in self.ghost_fit.iter_mut().flat_map(Fit::solve) {
            add_to_batch(&mut self.seen_lag, block, fitted.lag);
        }
        for ([columns, rows], fitted) in self.flicker_fit.solve() {
            let share = (fitted.remainder / fitted.error.max(f64::MIN_POSITIVE)) as f32;
            for start in rows.clone().map(|y| y * self.size[0]) {
                for pixel in start + columns.start..start + columns.end {
                    self.flicker_map[pixel] += share * self.changes[pixel];
                }
            }
        }
        self.changes.fill(0.0);
    }

    /// How many values of a frame count.
    fn values(&self) -> usize {
        3 * self.inside[0].len() * self.inside[1].len()
    }

    fn products(&self, first: &[f32], second: &[f32]) -> Batches {
        let ([columns, rows], mut sums) = (&self.inside, Batches::default());
        for y in rows.clone() {
            let row = 3 * (y * self.size[0] + columns.start)..3 * (y * self.size[0] + columns.end);
            sums.add_products(y, &first[row.clone()], &second[row]);
        }
        sums
    }
}
