//! `post/1`.

use aalab_plugin_api::{StandsIn, abi};
use aalab_render::methods::Fault;
use aalab_render::{Frame, MotionPlanes, Picture};

use super::call::{Callee, State, blank, with_arguments};
use super::planes::Request;
use crate::Spec;

/// An instance of a `post/1` plugin.
pub struct Post {
    functions: abi::PostFunctions,
    callee: Callee,
    state: State,
    request: Request,
    stands_in: u32,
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
        // SAFETY: the instance is live.
        let request = unsafe { Request::read(&callee, raw.stage, raw.planes) }?;
        let stands_in = raw.stands_in;
        if stands_in & !(abi::STANDS_IN_FOR_DEPTH_OF_FIELD | abi::STANDS_IN_FOR_MOTION_BLUR) != 0 {
            return Err(callee.lacking(&format!("effects {stands_in} to leave out")));
        }
        Ok(Self { functions, callee, state, request, stands_in })
    }

    /// Whether the frame must be rendered with [`aalab_render::Extras::guides`].
    pub fn needs_guides(&self) -> bool {
        self.request.needs_guides()
    }

    pub fn needs_motion_planes(&self) -> bool {
        self.request.needs_motion_planes()
    }

    /// The effects that the frame must be rendered without.
    pub fn stands_in(&self) -> StandsIn {
        StandsIn {
            depth_of_field: self.stands_in & abi::STANDS_IN_FOR_DEPTH_OF_FIELD != 0,
            motion_blur: self.stands_in & abi::STANDS_IN_FOR_MOTION_BLUR != 0,
        }
    }

    /// [`Post::apply_with`] no motion planes.
    pub fn apply(&self, frame: &Frame) -> Result<Picture, Fault> {
        self.apply_with(frame, None)
    }

    /// The frame's picture after the post-process, in the same colour space.
    pub fn apply_with(
        &self,
        frame: &Frame,
        motion: Option<&MotionPlanes>,
    ) -> Result<Picture, Fault> {
        self.request.lend((&self.callee, "apply"), frame, motion, |raw| {
            // SAFETY: the state is this plugin's, and each plane holds its channels for every pixel.
            self.callee.call("apply", self.functions.apply, |apply, message| unsafe {
                apply(self.state.pointer, &raw, message)
            })
        })
    }
}
