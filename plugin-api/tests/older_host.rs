//! A host that is older than the SDK allocates shorter structs. Here they lack their last fields.

use std::ptr::{null, null_mut};

use aalab_plugin_api::*;

struct Centre;

impl PointSampler for Centre {
    const DESCRIPTION: Description = Description::new("centre", "Serves seven pairs");

    fn new(_: &SamplerSettings, _: &Arguments) -> Result<Self> {
        Ok(Self)
    }

    fn spp(&self) -> u32 {
        1
    }

    fn pairs(&self) -> u32 {
        7
    }

    fn sample(&self, _: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        ids.fill(x, y, |_| [0.5; 2]);
    }
}

struct Halver;

impl TextureFilter for Halver {
    const DESCRIPTION: Description = Description::new("halver", "Asks the host to resample");
    type Prepared = Image;

    fn new(_: &Arguments) -> Result<Self> {
        Ok(Self)
    }

    fn prepare(&self, texture: Texture) -> Result<Image> {
        texture.resample(1, 1, &Prefilter::new("box"))
    }

    fn memory_bytes(_: &Image) -> usize {
        16
    }

    fn lookup(&self, image: &Image, lookups: &Lookups, rgb: [&mut [f32]; 3]) {
        lookups.fill(rgb, |_| [image.texels[0][0]; 3]);
    }
}

const NO_ARGUMENTS: abi::Arguments =
    abi::Arguments { size: abi::size::<abi::Arguments>(), count: 0, values: null() };

fn functions<T: Copy>(plugin: *const abi::Plugin) -> T {
    // SAFETY: the SDK made the descriptor, with one interface whose table is a `T`.
    unsafe { *(**(*plugin).interfaces).functions.cast() }
}

#[test]
fn a_field_past_the_hosts_size_is_not_written() {
    let create = functions::<abi::SamplerFunctions>(shim::sampler::<Centre>()).create.unwrap();
    let size = abi::size::<abi::SamplerSettings>();
    let settings = abi::SamplerSettings {
        size,
        spp: 1,
        width: 1,
        height: 1,
        seed: 0,
        arguments: &NO_ARGUMENTS,
        frame: 0,
    };
    let short = std::mem::offset_of!(abi::SamplerInstance, pairs) as u32;
    for (size, pairs) in [(abi::size::<abi::SamplerInstance>(), 7), (short, 99)] {
        let mut instance =
            abi::SamplerInstance { size, spp: 0, state: null_mut(), pairs: 99, flags: 0 };
        // SAFETY: both structs are valid, and the message may be null.
        assert_eq!(unsafe { create(&settings, &mut instance, null_mut()) }, abi::OK);
        assert_eq!((instance.size, instance.spp, instance.pairs), (size, 1, pairs));
    }
}

#[test]
fn a_field_past_the_hosts_size_reads_as_zero() {
    extern "C" fn resample(
        _: *mut std::ffi::c_void,
        _: *const abi::Resampling,
        _: *mut abi::Message,
    ) -> abi::Status {
        abi::OK
    }
    let prepare = functions::<abi::FilterFunctions>(shim::filter::<Halver>()).prepare.unwrap();
    let (texels, short) = ([0.5; 4], std::mem::offset_of!(abi::Texture, host) as u32);
    for (size, status) in [(abi::size::<abi::Texture>(), abi::OK), (short, abi::UNSUPPORTED)] {
        let texture = abi::Texture {
            size,
            format: abi::FORMAT_RGBA_F32,
            width: 1,
            height: 1,
            row_stride: 4,
            texels: texels.as_ptr(),
            wrap_u: abi::WRAP_REPEAT,
            wrap_v: abi::WRAP_REPEAT,
            host: null_mut(),
            resample: Some(resample),
            read_rows: None,
        };
        let size = abi::size::<abi::PreparedTexture>();
        let mut prepared = abi::PreparedTexture { size, state: null_mut(), memory_bytes: 0 };
        let state = std::ptr::from_ref(&Halver).cast();
        // SAFETY: the state is a `Halver`, both structs are valid, and the message may be null.
        assert_eq!(unsafe { prepare(state, &texture, &mut prepared, null_mut()) }, status);
    }
}

struct LastRow;

impl TextureFilter for LastRow {
    const DESCRIPTION: Description = Description::new("last-row", "Reads the second of two rows");
    const READS_ROWS: bool = true;
    type Prepared = ();

    fn new(_: &Arguments) -> Result<Self> {
        Ok(Self)
    }

    fn prepare(&self, texture: Texture) -> Result<()> {
        let mut row = [[0.0; 4]];
        texture.read_rows(1, &mut row)?;
        assert_eq!(row, [[6.0, 7.0, 8.0, 9.0]]);
        Ok(())
    }

    fn memory_bytes(_: &()) -> usize {
        0
    }

    fn lookup(&self, _: &(), _: &Lookups, _: [&mut [f32]; 3]) {}
}

#[test]
fn rows_come_from_the_texels_of_a_host_that_serves_none() {
    extern "C" fn beyond_the_struct(
        _: *mut std::ffi::c_void,
        _: u32,
        _: u32,
        _: *mut f32,
        _: *mut abi::Message,
    ) -> abi::Status {
        abi::FAILED
    }
    let prepare = functions::<abi::FilterFunctions>(shim::filter::<LastRow>()).prepare.unwrap();
    let texels: [f32; 10] = std::array::from_fn(|index| index as f32);
    let texture = abi::Texture {
        size: std::mem::offset_of!(abi::Texture, read_rows) as u32,
        format: abi::FORMAT_RGBA_F32,
        width: 1,
        height: 2,
        row_stride: 6,
        texels: texels.as_ptr(),
        wrap_u: abi::WRAP_REPEAT,
        wrap_v: abi::WRAP_REPEAT,
        host: null_mut(),
        resample: None,
        read_rows: Some(beyond_the_struct),
    };
    let size = abi::size::<abi::PreparedTexture>();
    let mut prepared = abi::PreparedTexture { size, state: null_mut(), memory_bytes: 0 };
    let state = std::ptr::from_ref(&LastRow).cast();
    // SAFETY: the state is a `LastRow`, both structs are valid, and the message may be null.
    assert_eq!(unsafe { prepare(state, &texture, &mut prepared, null_mut()) }, abi::OK);
}
