//! Parameters that several filters share.

use aalab_plugin_api::{Arguments, Edges, Parameter, Precision, Prefilter, Result, Texture};

use crate::Atlas;

/// The prefilter, with a filter's own default.
pub const fn kernel(default: &'static str) -> Parameter {
    Parameter::kernel("kernel", "The kernel that filters each level from the original", default)
}

/// The bound on a filter's work, with its own default.
pub const fn max_anisotropy(default: i32) -> Parameter {
    let summary = "Footprints longer than this many times their width are widened";
    Parameter::integer("max-anisotropy", summary, default, [1, 128])
}

pub const KERNEL: Parameter = kernel("box");
pub const EDGES: Parameter = Parameter::choice(
    "edges",
    "Whether that kernel wraps at the texture's edges or drops the taps beyond them",
    &["wrap", "drop"],
);
pub const PRECISION: Parameter = Parameter::choice(
    "precision",
    "Whether levels are filtered in floats or truncated to bytes after each pass",
    &["float", "bytes"],
);
pub const BIAS: Parameter =
    Parameter::number("bias", "Added to the level; positive blurs", 0.0, [-16.0, 16.0]);
pub const OFFSET: Parameter = Parameter::number(
    "offset",
    "Where a texel's centre lies within it; 0 drops the half-texel offset",
    0.5,
    [0.0, 1.0],
);

/// The values of [`KERNEL`], [`EDGES`] and [`PRECISION`].
#[derive(Clone, Debug)]
pub struct MipSettings {
    kernel: String,
    edges: Edges,
    precision: Precision,
}

impl MipSettings {
    pub fn new(arguments: &Arguments) -> Self {
        Self {
            kernel: arguments.text("kernel").to_owned(),
            edges: if arguments.text("edges") == "drop" { Edges::Drop } else { Edges::Wrap },
            precision: match arguments.text("precision") {
                "bytes" => Precision::TruncatedBytes,
                _ => Precision::Float,
            },
        }
    }

    /// How the host is to make each level.
    pub fn prefilter(&self) -> Prefilter<'_> {
        Prefilter { kernel: &self.kernel, edges: self.edges, precision: self.precision }
    }

    /// Every mip level, packed by [`Atlas::of`].
    pub fn atlas(&self, texture: &Texture, radius: u16) -> Result<Atlas> {
        Atlas::of(texture, texture.coarser_levels(&self.prefilter())?, radius)
    }
}
