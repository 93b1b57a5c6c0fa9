//! What the host offers to a filter during `prepare`: rows of level 0, and cached resampling.

use std::any::Any;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use aalab_plugin_api::{Precision, Wrap, abi};
use aalab_render::cpu_time::thread_seconds;
use aalab_render::methods::Fault;
use aalab_scene::Rows;

use super::Kernel;
use crate::resample::{self, Options};
use crate::{float_mode, read};

/// Enters every cache key. Raise it when [`resample`] changes its results.
const RESAMPLER_REVISION: u32 = 3;
const MOST_TEXELS: u64 = 1 << 28;
/// A larger level is about as quick to make as to read, and storing it would take a second copy.
const MOST_CACHED_BYTES: usize = 32 << 20;

/// A store of bytes by content key. It may forget anything, but must not return damaged bytes.
pub trait LevelCache: Sync {
    fn get(&self, key: &blake3::Hash) -> Option<Vec<u8>>;
    fn put(&self, key: &blake3::Hash, bytes: &[u8]);
}

/// Where the resampled levels of one texture are kept.
#[derive(Clone, Copy)]
pub struct TextureCache<'a> {
    pub store: &'a dyn LevelCache,
    /// Anything that differs whenever the texels do, such as the file's hash with the colour space.
    pub texture_key: &'a [u8],
}

pub(super) struct Service<'a> {
    rows: &'a Rows<'a>,
    wrap: [Wrap; 2],
    kernels: &'a [Kernel],
    cache: Option<TextureCache<'a>>,
    /// What the same requests would have cost with no cache, less what they did cost.
    pub seconds_saved: f64,
    /// Kept so that the kernel takes the blame, and not the filter that passes the error on.
    pub kernel_fault: Option<Fault>,
    /// A panic cannot unwind through the plugin's frames, so it waits here until `prepare` returns.
    pub panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Service<'a> {
    pub fn new(
        rows: &'a Rows<'a>,
        wrap: [Wrap; 2],
        kernels: &'a [Kernel],
        cache: Option<TextureCache<'a>>,
    ) -> Self {
        Self { rows, wrap, kernels, cache, seconds_saved: 0.0, kernel_fault: None, panic: None }
    }

    unsafe fn serve(&mut self, request: *const abi::Resampling) -> Result<(), String> {
        // SAFETY: the plugin passes a request whose pointers are null or valid.
        let (request, name) = unsafe {
            let request = read::sized(request, "resampling request")?;
            let name = read::text(request.kernel)?;
            (request, name)
        };
        let Some(kernel) = self.kernels.iter().find(|kernel| kernel.name == name) else {
            return Err(format!("the kernel `{name}` is not the value of a kernel parameter"));
        };
        let (width, height, stride) = (request.width, request.height, request.row_stride as usize);
        if !(1..=MOST_TEXELS).contains(&(u64::from(width) * u64::from(height))) {
            return Err(format!("cannot resample to {width}x{height} texels"));
        }
        let row_length = 4 * width as usize;
        if request.texels.is_null() || stride < row_length {
            return Err("the buffer to resample into is null, or its stride is too small".into());
        }
        let wrap = match request.edges {
            abi::EDGES_WRAP => self.wrap.map(Some),
            abi::EDGES_DROP => [None; 2],
            edges => return Err(format!("unknown edge rule {edges}")),
        };
        let precision = match request.precision {
            abi::PRECISION_FLOAT => Precision::Float,
            abi::PRECISION_TRUNCATED_BYTES => Precision::TruncatedBytes,
            precision => return Err(format!("unknown precision {precision}")),
        };
        let copy_out = |y: usize, row: &[u8]| {
            // SAFETY: the plugin's buffer holds `height` rows of `row_length` floats, `stride` apart.
            unsafe {
                let target = request.texels.add(y * stride).cast::<u8>();
                target.copy_from_nonoverlapping(row.as_ptr(), row.len());
            }
        };
        self.level(kernel, Options { width, height, wrap, precision }, copy_out)
            .map_err(|fault| self.kernel_fault.insert(fault).to_string())
    }

    /// A cache entry is the seconds that the level took to make, then its texels. `deliver` gets each
    /// row with its number.
    fn level(
        &mut self,
        kernel: &Kernel,
        options: Options,
        deliver: impl Fn(usize, &[u8]),
    ) -> Result<(), Fault> {
        let start = thread_seconds();
        let row_bytes = size_of::<[f32; 4]>() * options.width as usize;
        let length = row_bytes * options.height as usize;
        let slot = self.cache.filter(|_| length <= MOST_CACHED_BYTES).map(
            |TextureCache { store, texture_key }| {
                let recipe =
                    format!("{RESAMPLER_REVISION} {} {} {options:?}", kernel.library, kernel.name);
                (store, blake3::keyed_hash(blake3::hash(texture_key).as_bytes(), recipe.as_bytes()))
            },
        );
        if let Some(entry) = slot.and_then(|(store, key)| store.get(&key))
            && let Some((seconds, texels)) = entry.split_first_chunk()
            && texels.len() == length
        {
            self.seconds_saved += f64::from_le_bytes(*seconds) - (thread_seconds() - start);
            texels.chunks_exact(row_bytes).enumerate().for_each(|(y, row)| deliver(y, row));
            return Ok(());
        }
        let mut entry = vec![0; slot.map_or(0, |_| size_of::<f64>() + length)];
        resample::resample_rows(self.rows, kernel, &options, |y, row| {
            let row = bytemuck::cast_slice(row);
            deliver(y, row);
            if slot.is_some() {
                entry[size_of::<f64>() + y * row_bytes..][..row_bytes].copy_from_slice(row);
            }
        })?;
        if let Some((store, key)) = slot {
            let made = thread_seconds();
            entry[..size_of::<f64>()].copy_from_slice(&(made - start).to_le_bytes());
            store.put(&key, &entry);
            self.seconds_saved -= thread_seconds() - made;
        }
        Ok(())
    }
}

/// The `read_rows` of an [`abi::Texture`], whose `host` is a [`Service`].
pub(super) unsafe extern "C" fn read_rows(
    host: *mut c_void,
    first: u32,
    count: u32,
    texels: *mut f32,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the plugin calls this on the thread of `prepare`, with the `host` that it was given.
    let rows = unsafe { (*host.cast::<Service>()).rows };
    let reason = if texels.is_null() || !texels.is_aligned() {
        "the buffer to read rows into is null or misaligned".to_owned()
    } else if first.checked_add(count).is_none_or(|end| end > rows.height) {
        format!("cannot read {count} rows from row {first}: the texture has {}", rows.height)
    } else {
        let length = count as usize * rows.width as usize;
        // SAFETY: the plugin's buffer holds `count` rows, and they are only written.
        rows.read(first as usize, unsafe { std::slice::from_raw_parts_mut(texels.cast(), length) });
        return abi::OK;
    };
    // SAFETY: the plugin passes a message that is null or holds `capacity` bytes.
    unsafe { abi::Message::set(message, &reason) };
    abi::FAILED
}

/// The `resample` of an [`abi::Texture`], whose `host` is a [`Service`].
pub(super) unsafe extern "C" fn resample(
    host: *mut c_void,
    request: *const abi::Resampling,
    message: *mut abi::Message,
) -> abi::Status {
    // SAFETY: the plugin calls this on the thread of `prepare`, with the `host` that it was given.
    let service = unsafe { &mut *host.cast::<Service>() };
    // SAFETY: the plugin passes a request whose pointers are null or valid.
    let serve = AssertUnwindSafe(|| unsafe { service.serve(request) });
    let reason = match float_mode::in_default_mode(|| catch_unwind(serve)) {
        Ok(Ok(())) => return abi::OK,
        Ok(Err(reason)) => reason,
        Err(panic) => {
            service.panic = Some(panic);
            "aalab failed while resampling".to_owned()
        }
    };
    // SAFETY: the plugin passes a message that is null or holds `capacity` bytes.
    unsafe { abi::Message::set(message, &reason) };
    abi::FAILED
}
