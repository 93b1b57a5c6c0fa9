//! What a temporal method or a post-process is told of depth and motion.

pub use aalab_plugin_api::Lens;

/// Finite values from each pixel's sample nearest its centre, and so never a mix of two surfaces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MotionPlanes {
    /// The distance along the camera's axis; zero on a miss.
    pub view_depth: Vec<f32>,
    /// The view depth that the same point had a frame ago; zero on a miss.
    pub previous_depth: Vec<f32>,
    /// Where the point was a frame ago, less where it is, in pixels and without jitter.
    pub motion: Vec<[f32; 2]>,
    /// Where it is when the shutter closes, less where it is when it opens, in pixels.
    pub shutter_motion: Vec<[f32; 2]>,
    /// That of the real camera, even if the frame is seen through a pinhole.
    pub lens: Lens,
}
