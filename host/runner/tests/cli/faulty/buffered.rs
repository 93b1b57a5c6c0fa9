//! A filter that paints one colour out of a thread-local buffer, and can panic on grey. The colour
//! is the first texel, as the contract wants of a constant texture, with grey for black or white.

use std::cell::RefCell;

use aalab_plugin_api::{
    Arguments, Description, Lookups, Parameter, Result, Texture, TextureFilter, export,
};

const GREY: f32 = 0.2;

thread_local! {
    /// Its destructor is code of this library that runs when a thread ends.
    static BUFFER: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

struct Buffered {
    panics: bool,
}

impl TextureFilter for Buffered {
    const DESCRIPTION: Description = Description {
        parameters: &[Parameter::choice("panic", "", &["no", "yes"])],
        ..Description::new("buffered", "")
    };
    type Prepared = [f32; 4];

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { panics: arguments.text("panic") == "yes" })
    }

    fn prepare(&self, texture: Texture) -> Result<[f32; 4]> {
        let paint = |value: f32| if value.fract() == 0.0 { GREY } else { value };
        Ok(texture.image.texel(0, 0).map(paint))
    }

    fn memory_bytes(_: &[f32; 4]) -> usize {
        0
    }

    fn lookup(&self, colour: &[f32; 4], lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        assert!(!(self.panics && colour[1] == GREY), "last words");
        BUFFER.with_borrow_mut(|buffer| {
            for (channel, value) in rgb.into_iter().zip(colour) {
                buffer.clear();
                buffer.resize(lookups.u.len(), *value);
                channel.copy_from_slice(buffer);
            }
        });
    }
}

export!(filter: Buffered);
