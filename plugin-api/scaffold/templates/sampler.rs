//! A sampler to start from: a golden-ratio lattice, shifted at random in each pixel.

use aalab_plugin_api::{
    Arguments, Description, Parameter, PointSampler, Result, SampleId, SampleIds, SamplerSettings,
    export,
};

const ID: &str = "PLUGIN-ID";

struct Lattice {
    spp: u32,
    seed: u64,
    shifts: bool,
}

impl PointSampler for Lattice {
    const DESCRIPTION: Description = Description {
        // Name a bundled technique here, such as "stratified", to be graded against it.
        technique: "",
        // List what it promises, such as `aalab_plugin_api::Property::Evenness`, to be tested on that.
        properties: &[],
        weakness: "All pixels share one pattern, up to a shift.",
        parameters: &[Parameter::choice("shift", "Moves each pixel's lattice", &["on", "off"])],
        ..Description::new(ID, "A golden-ratio lattice")
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        Ok(Self { spp: settings.spp, seed: settings.seed, shifts: arguments.text("shift") == "on" })
    }

    fn spp(&self) -> u32 {
        self.spp
    }

    // Only pair 0, the position in the pixel, is asked for unless you also define `pairs`.
    fn sample(&self, _pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        ids.fill(x, y, |id| self.point(id));
    }
}

impl Lattice {
    /// The same id must always give the same point, so randomness comes from hashing it.
    fn point(&self, id: SampleId) -> [f32; 2] {
        let pixel = (u64::from(id.pixel_x as u32) << 32) | u64::from(id.pixel_y as u32);
        let shift = if self.shifts { hash(pixel ^ hash(self.seed)) } else { 1 << 63 | 1 << 31 };
        // These count in 2^-32ths of a pixel, so they wrap around its edges by themselves.
        let across = ((u64::from(id.index) << 32) / u64::from(self.spp)) as u32;
        let down = id.index.wrapping_mul(0x9e37_79b9);
        [across.wrapping_add((shift >> 32) as u32), down.wrapping_add(shift as u32)].map(to_unit)
    }
}

/// Keeps the 24 bits that an `f32` holds. With more, the result could round up to 1.
fn to_unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// One step of SplitMix64 (Steele, Lea and Flood, 2014).
fn hash(mut bits: u64) -> u64 {
    bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

export!(sampler: Lattice);
