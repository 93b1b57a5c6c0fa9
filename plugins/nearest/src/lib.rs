//! The texel under the look-up, with no filtering: the baseline that shows all the aliasing.

use aalab_texturing::prelude::*;

struct Nearest;

impl Shader for Nearest {
    #[inline(always)]
    fn shade<S: Simd>(&self, atlas: &Atlas, lanes: Lanes<S>) -> Colour<S> {
        let image = atlas.finest(lanes.simd);
        let [texel] = image.run(image.texel_xy(lanes.uv).floor());
        texel
    }
}

impl TextureFilter for Nearest {
    const DESCRIPTION: Description = Description {
        technique: "nearest",
        properties: &[Property::NoOvershoot],
        source: "Heckbert, Survey of Texture Mapping, 1986",
        weakness: "Blocky when magnified; moire and sparkle when minified",
        ..Description::new("nearest", "The one texel under the look-up")
    };
    const READS_ROWS: bool = true;
    type Prepared = Atlas;

    fn new(_: &Arguments) -> Result<Self> {
        Ok(Self)
    }

    fn needs(&self) -> Needs {
        Needs { footprint: false, random: false }
    }

    fn prepare(&self, texture: Texture) -> Result<Atlas> {
        Atlas::of(&texture, Vec::new(), 0)
    }

    fn memory_bytes(atlas: &Atlas) -> usize {
        atlas.memory_bytes()
    }

    fn lookup(&self, atlas: &Atlas, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        atlas.shade(self, lookups, rgb);
    }
}

export!(filter: Nearest);
