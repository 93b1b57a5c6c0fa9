//! A texture filter to start from: one bilinear look-up in the mip level that fits the footprint.

use aalab_plugin_api::{
    Arguments, Description, Image, Lookup, Lookups, Parameter, Prefilter, Result, Texture,
    TextureFilter, export,
};

const ID: &str = "PLUGIN-ID";

struct NearestLevel {
    bias: f32,
    kernel: String,
}

impl TextureFilter for NearestLevel {
    const DESCRIPTION: Description = Description {
        // Name a bundled technique here, such as "trilinear", to be graded against it.
        technique: "",
        // List what it promises, such as `aalab_plugin_api::Property::Prefiltering`, to be tested on that.
        properties: &[],
        weakness: "It blurs at grazing angles, and shows seams where the level changes.",
        parameters: &[
            Parameter::number("bias", "Added to the mip level", 0.0, [-4.0, 4.0]),
            Parameter::kernel("kernel", "The prefilter that makes the levels", "triangle"),
        ],
        ..Description::new(ID, "Bilinear in the nearest mip level")
    };

    /// The mip levels, from the texture itself down to 1x1.
    type Prepared = Vec<Image>;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { bias: arguments.number("bias"), kernel: arguments.text("kernel").to_owned() })
    }

    fn prepare(&self, texture: Texture) -> Result<Vec<Image>> {
        texture.into_pyramid(&Prefilter::new(&self.kernel))
    }

    fn memory_bytes(levels: &Vec<Image>) -> usize {
        levels.iter().map(Image::memory_bytes).sum()
    }

    fn lookup(&self, levels: &Vec<Image>, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        lookups.fill(rgb, |lookup| self.colour(levels, lookup));
    }
}

impl NearestLevel {
    fn colour(&self, levels: &[Image], lookup: Lookup) -> [f32; 3] {
        let (width, height) = (levels[0].width as f32, levels[0].height as f32);
        let in_texels = |[du, dv]: [f32; 2]| (du * width).hypot(dv * height);
        let extent = in_texels(lookup.duv_dx).max(in_texels(lookup.duv_dy));
        // A footprint may be zero or huge, so the level may be infinite before it is clamped.
        let level = (extent.log2() + self.bias).round().clamp(0.0, (levels.len() - 1) as f32);
        levels[level as usize].bilinear(lookup.uv)
    }
}

export!(filter: NearestLevel);
