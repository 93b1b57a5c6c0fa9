//! What a plugin can promise of its results.

macro_rules! properties {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A promise that a plugin makes of its default settings, and is tested on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Property {
            $($(#[$doc])* $variant,)*
        }

        impl Property {
            /// Every property.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in `aalab.h` and in reports.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

properties! {
    /// A point sampler puts one sample in each cell of a square grid.
    Strata = "strata",
    /// A point sampler puts one sample in each narrow row and column.
    NRooks = "n-rooks",
    /// A point sampler puts one sample in every elementary interval.
    Net = "net",
    /// A point sampler's discrepancy is well below that of random points.
    Evenness = "evenness",
    /// The first samples of a point sampler are even by themselves.
    Progressive = "progressive",
    /// Over many pixels, a point sampler favours no part of the pixel.
    Uniformity = "uniformity",
    /// A point sampler keeps its samples apart, across pixel borders too.
    Spacing = "spacing",
    /// With a point sampler, the errors of neighbouring pixels cancel.
    BlueNoise = "blue-noise",
    /// A region sampler uses a ray in several pixels.
    Sharing = "sharing",
    /// A region sampler spends more rays where the colour varies.
    Adaptivity = "adaptivity",
    /// A magnifying filter, or a kernel, passes through the texels and makes no jump between them.
    Interpolation = "interpolation",
    /// A filter erases detail that is finer than a square footprint, and keeps coarse detail.
    Prefiltering = "prefiltering",
    /// A filter follows a long, thin footprint in any direction.
    Anisotropy = "anisotropy",
    /// A filter follows a long, thin footprint that lies along an axis of the texture.
    AxialAnisotropy = "axial-anisotropy",
    /// A filter keeps what the screen can show, and erases what it cannot, better than a box does.
    SharpCutoff = "sharp-cutoff",
    /// A filter's result makes no jump as the footprint grows.
    Seamless = "seamless",
    /// A filter or a kernel has no negative weight, so it stays within the range of its texels.
    NoOvershoot = "no-overshoot",
    /// A kernel's copies at whole steps add up to a constant.
    PartitionOfUnity = "partition-of-unity",
    /// A post-process lowers noise, and keeps an edge that its guides show.
    Denoising = "denoising",
    /// A post-process brings a jagged edge closer to the true coverage.
    EdgeSmoothing = "edge-smoothing",
    /// A post-process blurs by the lens's figures, and keeps what is in focus.
    DepthOfField = "depth-of-field",
    /// A post-process smears what moves along its path, and keeps what is still.
    MotionBlur = "motion-blur",
    /// A temporal method brings a still edge close to the true coverage.
    Accumulation = "accumulation",
    /// A temporal method brings a moving edge close to the true coverage.
    Reprojection = "reprojection",
    /// With a temporal method, a moving object leaves no trail.
    NoGhosting = "no-ghosting",
}
