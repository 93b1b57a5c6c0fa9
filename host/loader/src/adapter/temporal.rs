//! `temporal/1`.

use aalab_plugin_api::abi;
use aalab_render::methods::Fault;
use aalab_render::{Frame, MotionPlanes, Picture};

use super::call::{Callee, State, blank, with_arguments};
use super::output::{Bounds, UNWRITTEN};
use super::planes::{Output, Request};
use crate::Spec;

const MOST_HISTORY_CHANNELS: u32 = 64;
const LARGEST_MIP_BIAS: f32 = 8.0;
const JITTERS: Bounds = Bounds { low: -0.5, high: 0.5_f32.next_up() };

/// All that a temporal method carries from one frame to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    /// The frames that went into it.
    pub age: u32,
    /// One channel after another.
    pub values: Vec<f32>,
}

/// An instance of a `temporal/1` plugin.
pub struct Temporal {
    functions: abi::TemporalFunctions,
    callee: Callee,
    state: State,
    request: Request,
    history_channels: usize,
    mip_bias: f32,
}

impl Temporal {
    pub(crate) fn new(functions: abi::TemporalFunctions, spec: &Spec) -> Result<Self, Fault> {
        let callee = Callee(spec.id.clone());
        // SAFETY: it is an ABI struct.
        let mut raw: abi::TemporalInstance = unsafe { blank() };
        with_arguments(spec, |arguments| {
            // SAFETY: all three pointers are valid for the call.
            callee.call("create", functions.create, |create, message| unsafe {
                create(arguments, &mut raw, message)
            })
        })?;
        let state = State { pointer: raw.state, destroy: functions.destroy };
        // SAFETY: the instance is live.
        let request = unsafe { Request::read(&callee, raw.stage, raw.planes) }?;
        let abi::TemporalInstance { history_channels, mip_bias, .. } = raw;
        if history_channels > MOST_HISTORY_CHANNELS {
            return Err(callee.invalid(format!(
                "`create` set history_channels to {history_channels}; \
                 it must be from 0 to {MOST_HISTORY_CHANNELS}"
            )));
        }
        if !(-LARGEST_MIP_BIAS..=LARGEST_MIP_BIAS).contains(&mip_bias) {
            return Err(callee.invalid(format!(
                "`create` set mip_bias to {mip_bias}; \
                 it must be from -{LARGEST_MIP_BIAS} to {LARGEST_MIP_BIAS}"
            )));
        }
        let history_channels = history_channels as usize;
        Ok(Self { functions, callee, state, request, history_channels, mip_bias })
    }

    /// Whether frames must be rendered with [`aalab_render::Extras::guides`].
    pub fn needs_guides(&self) -> bool {
        self.request.needs_guides()
    }

    pub fn needs_motion_planes(&self) -> bool {
        self.request.needs_motion_planes()
    }

    /// Texture footprints are to be scaled by 2 to this power.
    pub fn mip_bias(&self) -> f32 {
        self.mip_bias
    }

    /// How far the pixel grid is to be moved in a frame, in pixels, right and down.
    pub fn jitter(&self, frame: u32) -> Result<[f32; 2], Fault> {
        let size = abi::size::<abi::Jitter>();
        let mut raw = abi::Jitter { size, frame, x: UNWRITTEN, y: UNWRITTEN };
        // SAFETY: the state is this plugin's, and the struct is valid for the call.
        self.callee.call("jitter", self.functions.jitter, |jitter, message| unsafe {
            jitter(self.state.pointer, &mut raw, message)
        })?;
        let offset = [raw.x, raw.y];
        JITTERS.check("offset", &offset).map_err(|offence| {
            let (axis, value) = (["x", "y"][offence.index], offset[offence.index]);
            self.callee.invalid(match value.to_bits() == UNWRITTEN.to_bits() {
                true => format!("`jitter` left {axis} unwritten, in frame {frame}"),
                false => format!(
                    "`jitter` set {axis} to {value} in frame {frame}; it must be from -0.5 to 0.5"
                ),
            })
        })?;
        Ok(offset)
    }

    /// The picture of a frame that was rendered with its [`Temporal::jitter`], and the history for
    /// the next. There is no history at the start or after a cut.
    pub fn resolve(
        &self,
        number: u32,
        frame: &Frame,
        motion: Option<&MotionPlanes>,
        history: Option<&History>,
    ) -> Result<(Picture, History), Fault> {
        let length = self.history_channels * frame.picture.pixels.len();
        let history = history.filter(|history| history.age > 0);
        assert!(
            history.is_none_or(|history| history.values.len() == length),
            "the history covers the picture"
        );
        let age = history.map_or(0, |history| history.age);
        let [jitter_x, jitter_y] = self.jitter(number)?;
        let mut next = Output::new(self.history_channels, &frame.picture);
        let picture = self.request.lend((&self.callee, "resolve"), frame, motion, |current| {
            let raw = abi::TemporalFrame {
                size: abi::size::<abi::TemporalFrame>(),
                number,
                jitter_x,
                jitter_y,
                age,
                current: &current,
                history: (history.filter(|_| length > 0))
                    .map_or(std::ptr::null(), |history| history.values.as_ptr()),
                next_history: next.pointer(),
            };
            // SAFETY: the state is this plugin's, and each plane holds its channels for every pixel.
            self.callee.call("resolve", self.functions.resolve, |resolve, message| unsafe {
                resolve(self.state.pointer, &raw, message)
            })
        })?;
        let values = next.checked(&self.callee, "resolve", "next_history")?;
        Ok((picture, History { age: age.saturating_add(1), values }))
    }
}
