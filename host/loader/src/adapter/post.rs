//! `post/1`.

use aalab_plugin_api::{Stage, abi};
use aalab_render::methods::{Fault, FaultKind};
use aalab_render::{Frame, Picture};
use aalab_scene::{ColourSpace, linear_from_srgb};

use super::call::{Callee, State, blank, with_arguments};
use super::output::{Bounds, UNWRITTEN};
use crate::{Spec, read};

const PLANES: [&str; 5] = ["colour", "variance", "albedo", "normal", "depth"];

/// An instance of a `post/1` plugin.
pub struct Post {
    functions: abi::PostFunctions,
    callee: Callee,
    state: State,
    stage: Stage,
    planes: Vec<String>,
}

impl Post {
    pub(crate) fn new(functions: abi::PostFunctions, spec: &Spec) -> Result<Self, Fault> {
        let callee = Callee(spec.id.clone());
        // SAFETY: it is an ABI struct.
        let mut raw: abi::PostInstance = unsafe { blank() };
        with_arguments(spec, |arguments| {
            // SAFETY: all three pointers are valid for the call.
            callee.call("create", functions.create, |create, message| unsafe {
                create(arguments, &mut raw, message)
            })
        })?;
        let state = State { pointer: raw.state, destroy: functions.destroy };
        let lacking = |what| callee.fault(FaultKind::Unsupported, format!("aalab has no {what}"));
        let stage = match raw.stage {
            abi::STAGE_RADIANCE => Stage::Radiance,
            abi::STAGE_DISPLAY => Stage::Display,
            stage => return Err(lacking(format!("stage {stage}"))),
        };
        // SAFETY: the text lives as long as the instance.
        let names = unsafe { read::text(raw.planes) }.map_err(|why| callee.invalid(why))?;
        let names = if names.is_empty() { PLANES[0] } else { &names };
        let planes: Vec<_> = names.split(',').map(|name| name.trim().to_owned()).collect();
        if let Some(name) = planes.iter().find(|name| !PLANES.contains(&name.as_str())) {
            return Err(lacking(format!("plane `{name}`, only {}", PLANES.join(", "))));
        }
        Ok(Self { functions, callee, state, stage, planes })
    }

    /// Whether the frame must be rendered with [`aalab_render::Extras::guides`].
    pub fn needs_guides(&self) -> bool {
        self.planes.iter().any(|name| name != "colour")
    }

    /// The frame's picture after the post-process, in the same colour space.
    pub fn apply(&self, frame: &Frame) -> Result<Picture, Fault> {
        let Picture { width, height, space, .. } = frame.picture;
        let pixels = frame.picture.pixels.len();
        // The plugin goes by the width and the height, and would overrun a shorter plane.
        assert!(
            pixels > 0 && pixels == width as usize * height as usize,
            "the size is the picture's"
        );
        let values: Vec<_> = self.planes.iter().map(|name| self.plane(name, frame)).collect();
        let planes: Vec<_> = (self.planes.iter().zip(&values))
            .map(|(name, values)| abi::Plane {
                size: abi::size::<abi::Plane>(),
                channels: (values.len() / pixels) as u32,
                name: abi::Text::new(name),
                values: values.as_ptr(),
            })
            .collect();
        let pointers: Vec<_> = planes.iter().map(std::ptr::from_ref).collect();
        let mut output = vec![UNWRITTEN; 3 * pixels];
        let raw = abi::PostFrame {
            size: abi::size::<abi::PostFrame>(),
            width,
            height,
            spp: frame.rays as f32 / pixels as f32,
            plane_count: pointers.len() as u32,
            planes: pointers.as_ptr(),
            output: output.as_mut_ptr(),
        };
        // SAFETY: the state is this plugin's, and each plane holds its channels for every pixel.
        self.callee.call("apply", self.functions.apply, |apply, message| unsafe {
            apply(self.state.pointer, &raw, message)
        })?;
        Bounds::FINITE.check("output", &output).map_err(|offence| {
            let (channel, pixel) = (offence.index / pixels, (offence.index % pixels) as u32);
            let place =
                format!("channel {channel} of pixel ({}, {})", pixel % width, pixel / width);
            self.callee.invalid(format!("`apply` {offence}, which is {place}"))
        })?;
        let restore = |value: f32| match (self.stage, space) {
            (Stage::Radiance, _) => value,
            (Stage::Display, ColourSpace::Stored) => value.clamp(0.0, 1.0),
            (Stage::Display, ColourSpace::Linear) => linear_from_srgb(value.clamp(0.0, 1.0)),
        };
        let pixel = |i| [0, 1, 2].map(|channel| restore(output[channel * pixels + i]));
        Ok(Picture { width, height, space, pixels: (0..pixels).map(pixel).collect() })
    }

    fn plane(&self, name: &str, frame: &Frame) -> Vec<f32> {
        let guides = || frame.guides.as_ref().expect("the post-process needs guides");
        let (values, channels) = match name {
            "colour" if self.stage == Stage::Display => (planar(&frame.picture.display()), 3),
            "colour" => (planar(&frame.picture.pixels), 3),
            "variance" => (planar(&guides().variance), 3),
            "albedo" => (planar(&guides().albedo), 3),
            "normal" => (planar(&guides().normal), 3),
            "depth" => (guides().depth.clone(), 1),
            _ => unreachable!("`{name}` is one of `PLANES`, and so needs an arm here"),
        };
        assert_eq!(
            values.len(),
            channels * frame.picture.pixels.len(),
            "`{name}` covers the picture"
        );
        values
    }
}

fn planar(pixels: &[[f32; 3]]) -> Vec<f32> {
    (0..3).flat_map(|channel| pixels.iter().map(move |pixel| pixel[channel])).collect()
}
