//! Flat cards that face the camera: scenes whose true picture is a plain integral.

use aalab_loader::{History, Post, Temporal};
use aalab_render::methods::Fault;
use aalab_render::{Frame, Lens, MotionPlanes, Picture};
use aalab_scene::ColourSpace;

use crate::frames::frame;

/// The samples of a pixel in a true picture.
const DENSE: u16 = 256;

/// A card at one depth, which slides across the picture.
#[derive(Clone, Copy)]
pub struct Card {
    pub depth: f32,
    /// In pixels a frame. The shutter is open for a whole frame.
    pub velocity: [f32; 2],
    /// The shade at a point of the card, in pixels; `None` off it.
    pub shade: fn(f32, f32) -> Option<f32>,
}

/// Cards, nearest first, of which the last fills the picture.
pub struct Cards {
    pub size: (u32, u32),
    pub space: ColourSpace,
    pub lens: Lens,
    pub cards: Vec<Card>,
}

impl Cards {
    /// Seen through a pinhole, with stored colours.
    pub fn new(size: (u32, u32), cards: &[Card]) -> Self {
        Self { size, space: ColourSpace::Stored, lens: Lens::default(), cards: cards.to_vec() }
    }

    /// What a ray meets, from a place within a pixel and a point of the unit disc.
    fn trace(&self, pixel: usize, within: [f32; 2], lens: [f32; 2], time: f32) -> (&Card, f32) {
        let corner = [pixel % self.size.0 as usize, pixel / self.size.0 as usize];
        let hit = self.cards.iter().find_map(|card| {
            let blur = self.lens.circle_of_confusion(card.depth);
            let [x, y] = [0, 1].map(|axis| {
                corner[axis] as f32 + within[axis] + blur * lens[axis] - card.velocity[axis] * time
            });
            Some((card, (card.shade)(x, y)?))
        });
        hit.expect("the last card fills the picture")
    }

    fn pixels(&self) -> std::ops::Range<usize> {
        0..(self.size.0 * self.size.1) as usize
    }

    /// One pinhole ray through each pixel's centre, moved by `jitter`.
    pub fn render(&self, time: f32, jitter: [f32; 2]) -> (Frame, MotionPlanes) {
        let within = jitter.map(|offset| 0.5 + offset);
        let hits: Vec<_> = self.pixels().map(|i| self.trace(i, within, [0.0; 2], time)).collect();
        let mut frame = frame(self.size, self.space, |pixel, stream| match stream {
            0..3 | 6..9 => hits[pixel].1,
            11 => 1.0,
            12 => hits[pixel].0.depth,
            _ => 0.0,
        });
        frame.rays = hits.len() as u64;
        let depths: Vec<_> = hits.iter().map(|hit| hit.0.depth).collect();
        let planes = MotionPlanes {
            view_depth: depths.clone(),
            previous_depth: depths,
            motion: hits.iter().map(|hit| hit.0.velocity.map(|speed| -speed)).collect(),
            shutter_motion: hits.iter().map(|hit| hit.0.velocity).collect(),
            lens: self.lens,
        };
        (frame, planes)
    }

    /// Each pixel's mean over its square and the lens, and over a `shutter` of so many frames.
    pub fn truth(&self, time: f32, shutter: f32) -> Vec<f32> {
        let sample = |pixel, index: u16| {
            // A rank-1 lattice.
            let [x, y, area, turn, instant] = [1_u16, 99, 75, 27, 47]
                .map(|step| (f32::from(index * step % DENSE) + 0.5) / f32::from(DENSE));
            let (sine, cosine) = (std::f32::consts::TAU * turn).sin_cos();
            let lens = [cosine, sine].map(|part| part * area.sqrt());
            self.trace(pixel, [x, y], lens, time + shutter * (instant - 0.5)).1
        };
        let mean = |pixel| (0..DENSE).map(|i| sample(pixel, i)).sum::<f32>() / f32::from(DENSE);
        self.pixels().map(mean).collect()
    }

    /// The frame at time 0, without and with a post-process.
    pub fn post_processed(&self, post: &Post) -> Result<[Picture; 2], Fault> {
        let (frame, planes) = self.render(0.0, [0.0; 2]);
        let result = post.apply_with(&frame, Some(&planes))?;
        Ok([frame.picture, result])
    }

    /// What a temporal method makes of the first frames.
    pub fn play(&self, temporal: &Temporal, frames: u32) -> Result<Vec<Picture>, Fault> {
        let mut history: Option<History> = None;
        let step = |number| {
            let (frame, planes) = self.render(number as f32, temporal.jitter(number)?);
            let (picture, next) =
                temporal.resolve(number, &frame, Some(&planes), history.as_ref())?;
            history = Some(next);
            Ok(picture)
        };
        (0..frames).map(step).collect()
    }
}

/// The RMS error of a picture of cards.
pub fn error(picture: &Picture, truth: &[f32]) -> f32 {
    let errors = picture.pixels.iter().zip(truth).flat_map(|(rgb, truth)| rgb.map(|it| it - truth));
    crate::bench::rms(errors)
}
