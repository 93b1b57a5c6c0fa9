//! `filter/1` over [`TextureFilter`].

use std::ffi::c_void;

use super::{destroy, guard, input, into_state, library, output, read_arguments};
use crate::{
    Edges, Error, Image, Lookups, Precision, Prefilter, Result, Texture, TextureFilter, Wrap, abi,
};

pub fn filter<P: TextureFilter>() -> *const abi::Plugin {
    let functions = abi::FilterFunctions {
        size: abi::size::<abi::FilterFunctions>(),
        create: Some(create::<P>),
        destroy: Some(destroy::<P>),
        prepare: Some(prepare::<P>),
        release: Some(destroy::<P::Prepared>),
        lookup: Some(lookup::<P>),
    };
    library::plugin(&P::DESCRIPTION, abi::FILTER_INTERFACE, functions)
}

unsafe extern "C" fn create<P: TextureFilter>(
    arguments: *const abi::Arguments,
    instance: *mut abi::FilterInstance,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the host's pointers are valid for this call.
    unsafe {
        guard(message, || {
            let filter = P::new(&read_arguments(&P::DESCRIPTION, arguments))?;
            let needs = filter.needs();
            abi::update(instance, |instance| {
                instance.flags = (u32::from(!needs.footprint) * abi::FILTER_IGNORES_FOOTPRINT)
                    | (u32::from(needs.random) * abi::FILTER_WANTS_RANDOM)
                    | abi::FILTER_READS_ROWS;
                instance.state = into_state(filter);
            });
            Ok(())
        })
    }
}

fn read_wrap(wrap: u32) -> Result<Wrap> {
    match wrap {
        abi::WRAP_REPEAT => Ok(Wrap::Repeat),
        abi::WRAP_CLAMP => Ok(Wrap::Clamp),
        abi::WRAP_MIRROR => Ok(Wrap::Mirror),
        _ => Err(Error::Unsupported(format!("wrap mode {wrap} is newer than this plugin"))),
    }
}

/// Level 0 without its texels.
fn outline(raw: &abi::Texture) -> Result<Image> {
    if raw.format != abi::FORMAT_RGBA_F32 {
        let reason = format!("texel format {} is newer than this plugin", raw.format);
        return Err(Error::Unsupported(reason));
    }
    let wrap = [read_wrap(raw.wrap_u)?, read_wrap(raw.wrap_v)?];
    Ok(Image { width: raw.width, height: raw.height, wrap, texels: Vec::new() })
}

unsafe fn read_rows(raw: &abi::Texture, first: u32, texels: &mut [[f32; 4]]) -> Result<()> {
    let width = raw.width as usize;
    if let Some(service) = raw.read_rows {
        let (count, texels) = ((texels.len() / width) as u32, texels.as_mut_ptr().cast());
        // SAFETY: `prepare` is still running, and the buffer holds `count` rows.
        return ask_host(|message| unsafe { service(raw.host, first, count, texels, message) });
    }
    for (y, row) in (first as usize..).zip(texels.chunks_exact_mut(width)) {
        // SAFETY: a host without that service passes `height` rows of `width` texels, `row_stride`
        // floats apart, and `Texture` asks for no others.
        row.copy_from_slice(unsafe {
            input(raw.texels.add(y * raw.row_stride as usize).cast(), width)
        });
    }
    Ok(())
}

unsafe fn resample(raw: &abi::Texture, prefilter: &Prefilter, image: &mut Image) -> Result<()> {
    let absent = || Error::Unsupported("the host offers no resampling".into());
    let service = raw.resample.ok_or_else(absent)?;
    let request = abi::Resampling {
        size: abi::size::<abi::Resampling>(),
        width: image.width,
        height: image.height,
        edges: match prefilter.edges {
            Edges::Wrap => abi::EDGES_WRAP,
            Edges::Drop => abi::EDGES_DROP,
        },
        precision: match prefilter.precision {
            Precision::Float => abi::PRECISION_FLOAT,
            Precision::TruncatedBytes => abi::PRECISION_TRUNCATED_BYTES,
        },
        kernel: abi::Text::new(prefilter.kernel),
        row_stride: 4 * u64::from(image.width),
        texels: image.texels.as_mut_ptr().cast(),
    };
    // SAFETY: `prepare` is still running, and `Texture::resample` sized the image's buffer.
    ask_host(|message| unsafe { service(raw.host, &request, message) })
}

fn ask_host(call: impl FnOnce(*mut abi::Message) -> abi::Status) -> Result<()> {
    let mut buffer = [0; 512];
    let mut message = abi::Message {
        size: abi::size::<abi::Message>(),
        capacity: buffer.len() as u32,
        data: buffer.as_mut_ptr(),
        length: 0,
    };
    let status = call(&mut message);
    let reason = || String::from_utf8_lossy(&buffer[..message.length as usize]).into_owned();
    match status {
        abi::OK => Ok(()),
        abi::UNSUPPORTED => Err(Error::Unsupported(reason())),
        _ => Err(Error::Failed(reason())),
    }
}

unsafe extern "C" fn prepare<P: TextureFilter>(
    state: *const c_void,
    texture: *const abi::Texture,
    result: *mut abi::PreparedTexture,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the state came from `create`, and the texture is valid for this call.
    unsafe {
        guard(message, || {
            let raw = &abi::read(texture);
            let resampler =
                |prefilter: &Prefilter, image: &mut Image| resample(raw, prefilter, image);
            let reader = |first, texels: &mut [[f32; 4]]| read_rows(raw, first, texels);
            let texture = Texture::unread(outline(raw)?, &resampler, &reader);
            let texture = if P::READS_ROWS { texture } else { texture.read()? };
            let prepared = (*state.cast::<P>()).prepare(texture)?;
            abi::update(result, |result| {
                result.memory_bytes = P::memory_bytes(&prepared) as u64;
                result.state = into_state(prepared);
            });
            Ok(())
        })
    }
}

unsafe extern "C" fn lookup<P: TextureFilter>(
    state: *const c_void,
    prepared: *const c_void,
    batch: *const abi::LookupBatch,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the states came from `create` and `prepare`; each array holds `count` elements.
    unsafe {
        guard(message, || {
            let batch = abi::read(batch);
            let count = batch.count as usize;
            let lookups = Lookups {
                u: input(batch.u, count),
                v: input(batch.v, count),
                du_dx: input(batch.du_dx, count),
                dv_dx: input(batch.dv_dx, count),
                du_dy: input(batch.du_dy, count),
                dv_dy: input(batch.dv_dy, count),
                random: (!batch.random_x.is_null())
                    .then(|| [input(batch.random_x, count), input(batch.random_y, count)]),
            };
            let rgb = [batch.red, batch.green, batch.blue].map(|channel| output(channel, count));
            (*state.cast::<P>()).lookup(&*prepared.cast(), &lookups, rgb);
            Ok(())
        })
    }
}
