//! The functions of `aalab.h`, each of which passes its call on to Python.
//!
//! Only this crate's adapters call them, so every pointer is valid and every array has the length
//! that the header says. That is what each `unsafe` here rests on. A state is a [`State`].

use std::ffi::c_void;
use std::slice;

use aalab_plugin_api::abi::{self, Message, Status};
use serde_json::{Value, json};

use super::class::{Class, Object, Refusal};
use super::interpreter::Reply;

pub(super) fn table(interface: &str) -> *const c_void {
    macro_rules! table {
        ($type:ident { $($field:ident: $function:ident),* }) => {
            std::ptr::from_ref::<abi::$type>(&const {
                abi::$type { size: abi::size::<abi::$type>(), $($field: Some($function)),* }
            })
            .cast()
        };
    }
    match interface {
        abi::SAMPLER_INTERFACE => {
            table!(SamplerFunctions { create: create_sampler, destroy: free, sample: sample })
        }
        abi::REGION_SAMPLER_INTERFACE => table!(RegionSamplerFunctions {
            create: create_sampler,
            destroy: free,
            begin: begin,
            request: request,
            deliver: deliver,
            weights: weights,
            end: free
        }),
        abi::FILTER_INTERFACE => table!(FilterFunctions {
            create: create_filter,
            destroy: free,
            prepare: prepare,
            release: free,
            lookup: lookup
        }),
        abi::KERNEL_INTERFACE => {
            table!(KernelFunctions { create: create_kernel, destroy: free, evaluate: evaluate })
        }
        abi::POST_INTERFACE => {
            table!(PostFunctions { create: create_post, destroy: free, apply: apply })
        }
        abi::TEMPORAL_INTERFACE => table!(TemporalFunctions {
            create: create_temporal,
            destroy: free,
            jitter: jitter,
            resolve: resolve
        }),
        _ => std::ptr::null(),
    }
}

struct State {
    object: Object,
    /// The answer to the call that made it, into which an instance's texts point.
    reply: Reply,
    /// The id of the process that made it. A copy of that process must not free it.
    owner: u32,
}

impl State {
    /// For the object that a call on `maker` made. It is leaked until [`free`].
    fn made(maker: Object, reply: Reply) -> &'static mut Self {
        let object = maker.made_by(&reply);
        Box::leak(Box::new(Self { object, reply, owner: std::process::id() }))
    }

    fn pointer(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }
}

/// Declares a function whose last parameter is the message, from a body that gives a `Result`.
macro_rules! functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {$(
        unsafe extern "C" fn $name($($parameter: $type,)* message: *mut Message) -> Status {
            // SAFETY: see the module's comment.
            let call = || -> Result<(), Refusal> { unsafe { $body } };
            call().map_or_else(
                |Refusal(status, reason)| {
                    // SAFETY: see the module's comment.
                    unsafe { Message::set(message, &reason) };
                    status
                },
                |()| abi::OK,
            )
        }
    )*};
}

functions! {
    fn create_sampler(settings: *const abi::SamplerSettings, instance: *mut abi::SamplerInstance) {
        let abi::SamplerSettings { spp, width, height, seed, frame, arguments, .. } =
            abi::read(settings);
        let settings =
            json!({"spp": spp, "width": width, "height": height, "seed": seed, "frame": frame});
        let state = create(arguments, settings)?;
        abi::update(instance, |instance| {
            instance.spp = state.reply.integer("spp") as u32;
            instance.pairs = state.reply.integer("pairs") as u32;
            instance.flags = state.reply.integer("flags");
            instance.state = state.pointer();
        });
        Ok(())
    }

    fn sample(state: *const c_void, batch: *const abi::SampleBatch) {
        let abi::SampleBatch { count, pair, pixel_x, pixel_y, index, x, y, .. } = *batch;
        let ids = [pixel_x, pixel_y, index.cast()].map(|array| bytes(array, count));
        let reply = object(state).call("sample", json!({"pair": pair}), &ids)?;
        scatter(&reply, [x, y].map(|array| (array, count as usize)))
    }

    fn begin(state: *const c_void, region: *const abi::Region, progress: *mut *mut c_void) {
        let abi::Region { x, y, width, height, .. } = *region;
        let reply = object(state).call("begin", json!({"region": [x, y, width, height]}), &[])?;
        *progress = State::made(object(state), reply).pointer();
        Ok(())
    }

    fn request(progress: *mut c_void, batch: *mut abi::PositionBatch) {
        let abi::PositionBatch { capacity, x, y, .. } = *batch;
        let reply = object(progress).call("request", json!({"capacity": capacity}), &[])?;
        let count = reply.integer("count").min(capacity.into());
        (*batch).count = count as u32;
        scatter(&reply, [x, y].map(|array| (array, count as usize)))
    }

    fn deliver(progress: *mut c_void, batch: *const abi::ColourBatch) {
        let abi::ColourBatch { count, red, green, blue, .. } = *batch;
        let colours = [red, green, blue].map(|array| bytes(array, count));
        object(progress).call("deliver", json!({}), &colours).map(drop)
    }

    fn weights(progress: *mut c_void, batch: *mut abi::WeightBatch) {
        let abi::WeightBatch { capacity, sample, pixel, weight, .. } = *batch;
        let reply = object(progress).call("weights", json!({"capacity": capacity}), &[])?;
        let count = reply.integer("count").min(capacity.into());
        (*batch).count = count as u32;
        scatter(&reply, [sample.cast(), pixel.cast(), weight].map(|array| (array, count as usize)))
    }

    fn create_filter(arguments: *const abi::Arguments, instance: *mut abi::FilterInstance) {
        let state = create(arguments, Value::Null)?;
        (*instance).flags = state.reply.integer("flags") as u32;
        (*instance).state = state.pointer();
        Ok(())
    }

    fn prepare(
        state: *const c_void,
        texture: *const abi::Texture,
        prepared: *mut abi::PreparedTexture
    ) {
        let abi::Texture { width, height, wrap_u, wrap_v, texels, .. } = *texture;
        let request = json!({"width": width, "height": height, "wrap_u": wrap_u, "wrap_v": wrap_v});
        // The adapter's rows have no padding.
        let texels = bytes(texels, 4 * u64::from(width) * u64::from(height));
        let resample = |wanted: &Value| resampled(&*texture, wanted);
        let reply = object(state).converse("prepare", request, &[texels], resample)?;
        (*prepared).memory_bytes = reply.integer("memory_bytes");
        (*prepared).state = State::made(object(state), reply).pointer();
        Ok(())
    }

    fn lookup(_state: *const c_void, prepared: *const c_void, batch: *const abi::LookupBatch) {
        let abi::LookupBatch { count, u, v, du_dx, dv_dx, du_dy, dv_dy, .. } = *batch;
        let abi::LookupBatch { random_x, random_y, red, green, blue, .. } = *batch;
        let arrays = [u, v, du_dx, dv_dx, du_dy, dv_dy, random_x, random_y];
        let given = arrays.into_iter().filter(|array| !array.is_null());
        let arrays: Vec<_> = given.map(|array| bytes(array, count)).collect();
        let reply = object(prepared).call("lookup", json!({"arrays": arrays.len()}), &arrays)?;
        scatter(&reply, [red, green, blue].map(|array| (array, count as usize)))
    }

    fn create_kernel(arguments: *const abi::Arguments, instance: *mut abi::KernelInstance) {
        let state = create(arguments, Value::Null)?;
        (*instance).radius = state.reply.float("radius");
        (*instance).state = state.pointer();
        Ok(())
    }

    fn evaluate(state: *const c_void, batch: *const abi::KernelBatch) {
        let abi::KernelBatch { count, x, weight, .. } = *batch;
        let reply = object(state).call("evaluate", json!({}), &[bytes(x, count)])?;
        scatter(&reply, [(weight, count as usize)])
    }

    fn create_post(arguments: *const abi::Arguments, instance: *mut abi::PostInstance) {
        let state = create(arguments, Value::Null)?;
        abi::update(instance, |instance| {
            instance.stage = state.reply.integer("stage") as u32;
            instance.planes = abi::Text::new(state.reply.text("planes"));
            instance.stands_in = state.reply.integer("flags") as u32;
            instance.state = state.pointer();
        });
        Ok(())
    }

    fn apply(state: *const c_void, frame: *const abi::PostFrame) {
        let frame = abi::read(frame);
        let (request, planes, pixels) = frame_request(&frame);
        let reply = object(state).call("apply", request, &planes)?;
        scatter(&reply, [(frame.output, 3 * pixels)])
    }

    fn create_temporal(arguments: *const abi::Arguments, instance: *mut abi::TemporalInstance) {
        let (state, instance) = (create(arguments, Value::Null)?, &mut *instance);
        instance.stage = state.reply.integer("stage") as u32;
        instance.planes = abi::Text::new(state.reply.text("planes"));
        instance.history_channels = state.reply.integer("history_channels") as u32;
        instance.mip_bias = state.reply.float("mip_bias");
        instance.state = state.pointer();
        Ok(())
    }

    fn jitter(state: *const c_void, jitter: *mut abi::Jitter) {
        let reply = object(state).call("jitter", json!({"number": (*jitter).frame}), &[])?;
        scatter(&reply, [(&raw mut (*jitter).x, 1), (&raw mut (*jitter).y, 1)])
    }

    fn resolve(state: *const c_void, frame: *const abi::TemporalFrame) {
        let abi::TemporalFrame { number, age, jitter_x, jitter_y, .. } = *frame;
        let abi::TemporalFrame { current, history, next_history, .. } = *frame;
        let channels = (*state.cast::<State>()).reply.integer("history_channels") as usize;
        let (mut request, mut planes, pixels) = frame_request(&*current);
        request["moment"] = json!([number, age, jitter_x, jitter_y, channels]);
        if !history.is_null() {
            planes.push(bytes(history, (channels * pixels) as u64));
        }
        let reply = object(state).call("resolve", request, &planes)?;
        scatter(&reply, [((*current).output, 3 * pixels), (next_history, channels * pixels)])
    }
}

unsafe extern "C" fn free(state: *mut c_void) {
    // SAFETY: it came from `State::made`, and is handed back once.
    let state = unsafe { Box::from_raw(state.cast::<State>()) };
    if state.owner == std::process::id() {
        let _ = state.object.call("free", json!({}), &[]);
    }
}

unsafe fn object(state: *const c_void) -> Object {
    // SAFETY: see the module's comment.
    unsafe { (*state.cast::<State>()).object }
}

unsafe fn create(
    arguments: *const abi::Arguments,
    settings: Value,
) -> Result<&'static mut State, Refusal> {
    // SAFETY: see the module's comment.
    unsafe {
        let arguments = slice::from_raw_parts((*arguments).values, (*arguments).count as usize);
        let (class, arguments) = arguments.split_last().expect("the last argument is the class");
        let class = Class::numbered((**class).number as usize).object()?;
        let (mut values, mut files) = (Vec::new(), Vec::new());
        for &argument in arguments {
            let abi::Argument { number, text, data, length, .. } = *argument;
            values.push(json!([number, String::from_utf8_lossy(text.bytes()), length]));
            files.extend((!data.is_null()).then(|| bytes(data, length)));
        }
        let request = json!({"arguments": values, "settings": settings});
        Ok(State::made(class, class.call("create", request, &files)?))
    }
}

/// Has the host's service make what Python asked for.
unsafe fn resampled(texture: &abi::Texture, wanted: &Value) -> Result<Vec<f32>, String> {
    let [width, height, edges, precision] = ["width", "height", "edges", "precision"]
        .map(|field| wanted[field].as_u64().unwrap_or_default() as u32);
    let mut texels = vec![0.0; 4 * width as usize * height as usize];
    let request = abi::Resampling {
        size: abi::size::<abi::Resampling>(),
        width,
        height,
        edges,
        precision,
        kernel: abi::Text::new(wanted["kernel"].as_str().unwrap_or_default()),
        row_stride: 4 * u64::from(width),
        texels: texels.as_mut_ptr(),
    };
    let mut reason = [0; 256];
    let (size, capacity) = (abi::size::<Message>(), reason.len() as u32);
    let mut message = Message { size, capacity, data: reason.as_mut_ptr(), length: 0 };
    let resample = texture.resample.expect("the adapter offers the service");
    // SAFETY: this is the thread of `prepare`, and both buffers have the sizes given.
    match unsafe { resample(texture.host, &request, &mut message) } {
        abi::OK => Ok(texels),
        _ => Err(String::from_utf8_lossy(&reason[..message.length as usize]).into_owned()),
    }
}

/// The header and the block that describe a frame, and its number of pixels.
unsafe fn frame_request(frame: &abi::PostFrame) -> (Value, Vec<&[u8]>, usize) {
    let pixels = u64::from(frame.width) * u64::from(frame.height);
    let (mut names, mut planes) = (Vec::new(), Vec::new());
    // SAFETY: see the module's comment.
    unsafe {
        for &plane in slice::from_raw_parts(frame.planes, frame.plane_count as usize) {
            let abi::Plane { name, channels, values, .. } = *plane;
            names.push(json!([String::from_utf8_lossy(name.bytes()), channels]));
            planes.push(bytes(values, u64::from(channels) * pixels));
        }
    }
    let fields = json!({
        "width": frame.width, "height": frame.height, "spp": frame.spp,
        "is_linear": frame.colour_space == abi::COLOUR_LINEAR, "focal_pixels": frame.focal_pixels,
        "lens_radius": frame.lens_radius, "focus_distance": frame.focus_distance,
    });
    (json!({"frame": fields, "planes": names}), planes, pixels as usize)
}

unsafe fn bytes<'a, T>(array: *const T, count: impl Into<u64>) -> &'a [u8] {
    // SAFETY: see the module's comment. The elements are plain numbers.
    unsafe { slice::from_raw_parts(array.cast(), count.into() as usize * size_of::<T>()) }
}

/// Copies a reply's block to one output after another, each with its count of 4-byte elements.
unsafe fn scatter<const N: usize>(
    reply: &Reply,
    outputs: [(*mut f32, usize); N],
) -> Result<(), Refusal> {
    let mut rest = &reply.block[..];
    for (output, count) in outputs.into_iter().filter(|(_, count)| *count > 0) {
        let part = rest.split_off(..4 * count);
        let part = part.ok_or_else(|| Refusal(abi::FAILED, "its answer is cut short".into()))?;
        // SAFETY: see the module's comment.
        unsafe { output.cast::<u8>().copy_from_nonoverlapping(part.as_ptr(), part.len()) };
    }
    Ok(())
}
