//! Linear interpolation between the four nearest texels of the full-size texture.

use aalab_texturing::prelude::*;

struct Bilinear {
    offset: f32,
}

impl Prober for Bilinear {
    #[inline(always)]
    fn probe<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>, probes: &mut Probes<S>) {
        let image = atlas.finest(lanes.simd);
        // Texel centres lie at half-integers, and `add_at` wants them at whole numbers.
        let position = image.probe_xy(lanes.uv) - self.offset;
        probes.add_at(image, position, S::f32s::splat(lanes.simd, 1.0));
    }
}

impl TextureFilter for Bilinear {
    const DESCRIPTION: Description = Description {
        technique: "bilinear",
        properties: &[Property::Interpolation, Property::NoOvershoot],
        source: "Heckbert, Survey of Texture Mapping, 1986",
        weakness: "Ignores the footprint, so it aliases once a pixel covers more than two texels",
        parameters: &[parameters::OFFSET],
        ..Description::new("bilinear", "Interpolates between the four nearest texels")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { offset: arguments.number("offset") })
    }

    fn needs(&self) -> Needs {
        Needs { footprint: false, random: false }
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        Atlas::of(&texture, Vec::new(), 1)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.probe(self, lookups, rgb);
    }
}

export!(filter: Bilinear);
