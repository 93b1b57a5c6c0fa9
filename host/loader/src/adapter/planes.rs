//! The frame that a post-process or a temporal method is given, and the planes that it writes.

use aalab_plugin_api::{Stage, abi};
use aalab_render::methods::{Fault, FaultKind};
use aalab_render::{Frame, MotionPlanes, Picture};
use aalab_scene::{ColourSpace, linear_from_srgb};

use super::call::Callee;
use super::output::{Bounds, UNWRITTEN};
use crate::read;

const COLOUR: &str = "colour";
const GUIDES: [&str; 4] = ["variance", "albedo", "normal", "depth"];
const MOTION_PLANES: [&str; 4] = ["view-depth", "previous-depth", "motion", "shutter-motion"];
/// Spare values after an output, in which a loop that runs too far shows.
const GUARD: usize = 64;

/// The stage and the planes that an instance asked for.
pub(super) struct Request {
    stage: Stage,
    names: Vec<String>,
}

impl Request {
    /// # Safety
    /// `planes` is the text of a live instance.
    pub unsafe fn read(callee: &Callee, stage: u32, planes: abi::Text) -> Result<Self, Fault> {
        let stage = match stage {
            abi::STAGE_RADIANCE => Stage::Radiance,
            abi::STAGE_DISPLAY => Stage::Display,
            stage => return Err(callee.lacking(&format!("stage {stage}"))),
        };
        // SAFETY: the caller vouches for the text.
        let list = unsafe { read::text(planes) }.map_err(|why| callee.invalid(why))?;
        let list = if list.is_empty() { COLOUR } else { &list };
        let names: Vec<_> = list.split(',').map(|name| name.trim().to_owned()).collect();
        let known = [&[COLOUR][..], &GUIDES, &MOTION_PLANES].concat();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(callee.lacking(&format!("plane `{name}`, only {}", known.join(", "))));
        }
        Ok(Self { stage, names })
    }

    pub fn needs_guides(&self) -> bool {
        self.names.iter().any(|name| GUIDES.contains(&name.as_str()))
    }

    pub fn needs_motion_planes(&self) -> bool {
        self.names.iter().any(|name| MOTION_PLANES.contains(&name.as_str()))
    }

    /// Lends the frame in its C form to the function `call`, and checks the picture that it writes.
    pub fn lend(
        &self,
        (callee, call): (&Callee, &str),
        frame: &Frame,
        motion: Option<&MotionPlanes>,
        invoke: impl FnOnce(abi::PostFrame) -> Result<(), Fault>,
    ) -> Result<Picture, Fault> {
        let Picture { width, height, space, .. } = frame.picture;
        let pixels = frame.picture.pixels.len();
        // The plugin goes by the width and the height, and would overrun a shorter plane.
        assert!(
            pixels > 0 && pixels == width as usize * height as usize,
            "the size is the picture's"
        );
        // Planes that it did not ask for must not change its result, and so neither may their lens.
        let motion = motion.filter(|_| self.needs_motion_planes());
        if motion.is_none() && self.needs_motion_planes() {
            let reason = "it needs motion planes, and this render has none".to_owned();
            return Err(callee.fault(FaultKind::Unsupported, reason));
        }
        let values: Vec<_> =
            self.names.iter().map(|name| self.plane(name, frame, motion)).collect();
        let planes: Vec<_> = (self.names.iter().zip(&values))
            .map(|(name, values)| abi::Plane {
                size: abi::size::<abi::Plane>(),
                channels: (values.len() / pixels) as u32,
                name: abi::Text::new(name),
                values: values.as_ptr(),
            })
            .collect();
        let pointers: Vec<_> = planes.iter().map(std::ptr::from_ref).collect();
        let mut output = Output::new(3, &frame.picture);
        let lens = motion.map(|motion| motion.lens).unwrap_or_default();
        invoke(abi::PostFrame {
            size: abi::size::<abi::PostFrame>(),
            width,
            height,
            spp: frame.rays as f32 / pixels as f32,
            plane_count: pointers.len() as u32,
            planes: pointers.as_ptr(),
            output: output.pointer(),
            colour_space: match (self.stage, space) {
                (Stage::Radiance, ColourSpace::Linear) => abi::COLOUR_LINEAR,
                _ => abi::COLOUR_ENCODED,
            },
            focal_pixels: lens.focal_pixels,
            lens_radius: lens.radius,
            focus_distance: lens.focus_distance,
        })?;
        let output = output.checked(callee, call, "output")?;
        let restore = |value: f32| match (self.stage, space) {
            (Stage::Radiance, _) => value,
            (Stage::Display, ColourSpace::Stored) => value.clamp(0.0, 1.0),
            (Stage::Display, ColourSpace::Linear) => linear_from_srgb(value.clamp(0.0, 1.0)),
        };
        let pixel = |i| [0, 1, 2].map(|channel| restore(output[channel * pixels + i]));
        Ok(Picture { width, height, space, pixels: (0..pixels).map(pixel).collect() })
    }

    fn plane(&self, name: &str, frame: &Frame, motion: Option<&MotionPlanes>) -> Vec<f32> {
        let guides = || frame.guides.as_ref().expect("the plugin needs guides");
        let motion = || motion.expect("the caller has looked");
        let (values, channels) = match name {
            COLOUR if self.stage == Stage::Display => planar(&frame.picture.display()),
            COLOUR => planar(&frame.picture.pixels),
            "variance" => planar(&guides().variance),
            "albedo" => planar(&guides().albedo),
            "normal" => planar(&guides().normal),
            "depth" => (guides().depth.clone(), 1),
            "view-depth" => (motion().view_depth.clone(), 1),
            "previous-depth" => (motion().previous_depth.clone(), 1),
            "motion" => planar(&motion().motion),
            "shutter-motion" => planar(&motion().shutter_motion),
            _ => unreachable!("`{name}` is a known plane, and so needs an arm here"),
        };
        assert_eq!(
            values.len(),
            channels * frame.picture.pixels.len(),
            "`{name}` covers the picture"
        );
        values
    }
}

/// One channel after another, and their number.
fn planar<const CHANNELS: usize>(pixels: &[[f32; CHANNELS]]) -> (Vec<f32>, usize) {
    let mut values = Vec::with_capacity(CHANNELS * pixels.len());
    for channel in 0..CHANNELS {
        values.extend(pixels.iter().map(|pixel| pixel[channel]));
    }
    (values, CHANNELS)
}

/// A plane for the plugin to write.
pub(super) struct Output {
    values: Vec<f32>,
    width: usize,
    pixels: usize,
}

impl Output {
    pub fn new(channels: usize, picture: &Picture) -> Self {
        let (width, pixels) = (picture.width as usize, picture.pixels.len());
        Self { values: vec![UNWRITTEN; channels * pixels + GUARD], width, pixels }
    }

    /// Null if it has no channels.
    pub fn pointer(&mut self) -> *mut f32 {
        if self.values.len() == GUARD { std::ptr::null_mut() } else { self.values.as_mut_ptr() }
    }

    /// The values, if `call` wrote all of them, finite, and no more.
    pub fn checked(
        self,
        callee: &Callee,
        call: &str,
        array: &'static str,
    ) -> Result<Vec<f32>, Fault> {
        let Self { mut values, width, pixels } = self;
        let length = values.len() - GUARD;
        let is_written = |&index: &usize| values[index].to_bits() != UNWRITTEN.to_bits();
        if let Some(index) = (length..values.len()).find(is_written) {
            let message = format!("`{call}` wrote to {array}[{index}], past its {length} values");
            return Err(callee.invalid(message));
        }
        values.truncate(length);
        Bounds::FINITE.check(array, &values).map_err(|offence| {
            let (channel, pixel) = (offence.index / pixels, offence.index % pixels);
            let place =
                format!("channel {channel} of pixel ({}, {})", pixel % width, pixel / width);
            callee.invalid(format!("`{call}` {offence}, which is {place}"))
        })?;
        Ok(values)
    }
}
