//! The raw C types. `include/aalab.h` states the contract of each.
//!
//! Every struct but [`Text`] starts with its size in bytes, only grows at the end, and travels by
//! pointer. Zero in a new field means the old behaviour.
#![allow(missing_docs, reason = "the header documents each field, once")]

use std::ffi::c_void;

/// Changes only if [`Library`] itself can no longer be read. Interfaces carry their own revisions.
pub const ABI_VERSION: u32 = 1;
pub const ENTRY_SYMBOL: &str = "aalab_entry";
pub type Entry = unsafe extern "C" fn() -> *const Library;

pub const SAMPLER_INTERFACE: &str = "sampler/1";
pub const REGION_SAMPLER_INTERFACE: &str = "region-sampler/1";
pub const FILTER_INTERFACE: &str = "filter/1";
pub const KERNEL_INTERFACE: &str = "kernel/1";
pub const POST_INTERFACE: &str = "post/1";
pub const TEMPORAL_INTERFACE: &str = "temporal/1";

pub type Status = u32;
pub const OK: Status = 0;
pub const UNSUPPORTED: Status = 1;
pub const FAILED: Status = 2;

pub const PARAMETER_INTEGER: u32 = 0;
pub const PARAMETER_NUMBER: u32 = 1;
pub const PARAMETER_CHOICE: u32 = 2;
pub const PARAMETER_KERNEL: u32 = 3;
pub const PARAMETER_FILE: u32 = 4;

pub const PAIR_FILM: u32 = 0;
pub const PAIR_LENS: u32 = 1;
/// Time and wavelength.
pub const PAIR_TIME: u32 = 2;
/// From here each bounce takes [`PAIRS_PER_BOUNCE`]: texture, light, scattering, then distance and roulette.
pub const PAIR_FIRST_BOUNCE: u32 = 3;
pub const PAIRS_PER_BOUNCE: u32 = 4;
pub const ALL_PAIRS: u32 = u32::MAX;
pub const SAMPLER_SHADES_PER_PRIMITIVE: u64 = 1;

pub const FORMAT_RGBA_F32: u32 = 0;
pub const WRAP_REPEAT: u32 = 0;
pub const WRAP_CLAMP: u32 = 1;
pub const WRAP_MIRROR: u32 = 2;
pub const EDGES_WRAP: u32 = 0;
pub const EDGES_DROP: u32 = 1;
pub const PRECISION_FLOAT: u32 = 0;
pub const PRECISION_TRUNCATED_BYTES: u32 = 1;

pub const FILTER_IGNORES_FOOTPRINT: u32 = 1;
pub const FILTER_WANTS_RANDOM: u32 = 2;
pub const FILTER_READS_ROWS: u32 = 4;

pub const STAGE_RADIANCE: u32 = 0;
pub const STAGE_DISPLAY: u32 = 1;
pub const STANDS_IN_FOR_DEPTH_OF_FIELD: u32 = 1;
pub const STANDS_IN_FOR_MOTION_BLUR: u32 = 2;
pub const COLOUR_LINEAR: u32 = 1;
pub const COLOUR_ENCODED: u32 = 2;

/// What [`is_id`] accepts, for messages.
pub const ID_RULE: &str =
    "1 to 64 lower-case ASCII letters, digits and hyphens, with no hyphen first";

/// Whether a name is safe as a file name and on a command line.
pub fn is_id(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=64).contains(&name.len()) && !name.starts_with('-') && name.bytes().all(allowed)
}

/// UTF-8 with no terminator. The one struct that is frozen, and so is held by value.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub data: *const u8,
    pub length: u64,
}

impl Text {
    /// Points at `text`, which must outlive every use of the result.
    pub const fn new(text: &str) -> Self {
        Self { data: text.as_ptr(), length: text.len() as u64 }
    }

    /// The bytes pointed at.
    ///
    /// # Safety
    /// `data` is null, or points at `length` bytes that live for `'a`.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        if self.data.is_null() {
            return &[];
        }
        // SAFETY: the caller vouches for the pointer and the length.
        unsafe { std::slice::from_raw_parts(self.data, self.length as usize) }
    }
}

/// The value of a struct's `size` field.
pub const fn size<T>() -> u32 {
    size_of::<T>() as u32
}

/// The bytes of a struct that both sides of the ABI know.
unsafe fn shared_size<T>(pointer: *const T) -> usize {
    // SAFETY: the caller vouches that the struct starts with its size.
    size_of::<T>().min(unsafe { pointer.cast::<u32>().read_unaligned() } as usize)
}

/// Copies a struct that the other side allocated. Fields that it is too old to have are zero.
///
/// # Safety
/// `T` is a struct of this module that starts with its size, and `pointer` leads to that many bytes.
#[inline]
pub unsafe fn read<T>(pointer: *const T) -> T {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    // SAFETY: both sides hold the bytes that are copied, and zero is valid in every field.
    unsafe {
        let bytes = value.as_mut_ptr().cast::<u8>();
        bytes.copy_from_nonoverlapping(pointer.cast(), shared_size(pointer));
        value.assume_init()
    }
}

/// Edits a struct that the other side allocated. Fields that it is too old to have are not written.
///
/// # Safety
/// As for [`read`], and the bytes may be written.
#[inline]
pub unsafe fn update<T, R>(pointer: *mut T, edit: impl FnOnce(&mut T) -> R) -> R {
    // SAFETY: the caller vouches for the pointer, and both sides hold the bytes that are copied.
    unsafe {
        let (mut value, length) = (read(pointer), shared_size(pointer));
        let result = edit(&mut value);
        pointer.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), length);
        result
    }
}

impl Message {
    /// Gives the reason for a failure, cut to the room that there is.
    ///
    /// # Safety
    /// `message` is null, or a message whose `data` is null or holds `capacity` bytes.
    pub unsafe fn set(message: *mut Self, reason: &str) {
        if message.is_null() {
            return;
        }
        // SAFETY: the caller vouches for the message and its buffer.
        unsafe {
            update(message, |message| {
                if !message.data.is_null() {
                    let length = reason.floor_char_boundary(message.capacity as usize);
                    message.data.copy_from_nonoverlapping(reason.as_ptr(), length);
                    message.length = length as u32;
                }
            });
        }
    }
}

/// A host buffer for the reason behind a status other than [`OK`].
#[repr(C)]
pub struct Message {
    pub size: u32,
    pub capacity: u32,
    pub data: *mut u8,
    pub length: u32,
}

#[repr(C)]
pub struct Library {
    pub size: u32,
    pub abi_version: u32,
    pub plugin_count: u32,
    pub plugins: *const *const Plugin,
}

#[repr(C)]
pub struct Plugin {
    pub size: u32,
    pub id: Text,
    pub summary: Text,
    pub technique: Text,
    pub source: Text,
    pub weakness: Text,
    pub parameter_count: u32,
    pub parameters: *const *const Parameter,
    pub interface_count: u32,
    pub interfaces: *const *const Interface,
    /// Names, separated by commas.
    pub properties: Text,
}

#[repr(C)]
pub struct Interface {
    pub size: u32,
    pub name: Text,
    pub functions: *const c_void,
}

#[repr(C)]
pub struct Parameter {
    pub size: u32,
    pub kind: u32,
    pub name: Text,
    pub summary: Text,
    /// For integers and numbers.
    pub default_number: f64,
    pub minimum: f64,
    pub maximum: f64,
    /// For choices and kernels.
    pub default_text: Text,
    /// Separated by commas.
    pub choices: Text,
}

/// A checked value. For a choice, `number` is its index.
#[repr(C)]
pub struct Argument {
    pub size: u32,
    pub number: f64,
    pub text: Text,
    /// A file's content, or null.
    pub data: *const u8,
    pub length: u64,
}

/// One argument for each declared parameter, in their order.
#[repr(C)]
pub struct Arguments {
    pub size: u32,
    pub count: u32,
    pub values: *const *const Argument,
}

pub type Destroy = unsafe extern "C" fn(object: *mut c_void);

#[repr(C)]
pub struct SamplerSettings {
    pub size: u32,
    pub spp: u32,
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    pub arguments: *const Arguments,
    pub frame: u32,
}

/// Zeroed by the host, filled by the plugin. A region sampler leaves `pairs` and `flags` alone.
#[repr(C)]
pub struct SamplerInstance {
    pub size: u32,
    pub spp: u32,
    pub state: *mut c_void,
    /// How many leading pairs are served; 0 and 1 both mean the film alone.
    pub pairs: u32,
    pub flags: u64,
}

#[repr(C)]
pub struct SampleBatch {
    pub size: u32,
    pub count: u32,
    pub pair: u32,
    pub pixel_x: *const i32,
    pub pixel_y: *const i32,
    pub index: *const u32,
    pub x: *mut f32,
    pub y: *mut f32,
}

pub type CreateSampler =
    unsafe extern "C" fn(*const SamplerSettings, *mut SamplerInstance, *mut Message) -> Status;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct SamplerFunctions {
    pub size: u32,
    pub create: Option<CreateSampler>,
    pub destroy: Option<Destroy>,
    pub sample:
        Option<unsafe extern "C" fn(*const c_void, *const SampleBatch, *mut Message) -> Status>,
}

#[repr(C)]
pub struct Region {
    pub size: u32,
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

/// The plugin writes up to `capacity` positions and sets `count`; 0 ends the rounds.
#[repr(C)]
pub struct PositionBatch {
    pub size: u32,
    pub capacity: u32,
    pub count: u32,
    pub x: *mut f32,
    pub y: *mut f32,
}

#[repr(C)]
pub struct ColourBatch {
    pub size: u32,
    pub count: u32,
    pub red: *const f32,
    pub green: *const f32,
    pub blue: *const f32,
}

/// The plugin writes up to `capacity` triples and sets `count`; 0 after the last.
#[repr(C)]
pub struct WeightBatch {
    pub size: u32,
    pub capacity: u32,
    pub count: u32,
    pub sample: *mut u32,
    pub pixel: *mut u32,
    pub weight: *mut f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RegionSamplerFunctions {
    pub size: u32,
    pub create: Option<CreateSampler>,
    pub destroy: Option<Destroy>,
    pub begin: Option<
        unsafe extern "C" fn(
            *const c_void,
            *const Region,
            *mut *mut c_void,
            *mut Message,
        ) -> Status,
    >,
    pub request:
        Option<unsafe extern "C" fn(*mut c_void, *mut PositionBatch, *mut Message) -> Status>,
    pub deliver:
        Option<unsafe extern "C" fn(*mut c_void, *const ColourBatch, *mut Message) -> Status>,
    pub weights:
        Option<unsafe extern "C" fn(*mut c_void, *mut WeightBatch, *mut Message) -> Status>,
    pub end: Option<Destroy>,
}

#[repr(C)]
pub struct FilterInstance {
    pub size: u32,
    pub flags: u32,
    pub state: *mut c_void,
}

/// Level 0 and the resampling service, both valid during `prepare` only. Strides count floats.
#[repr(C)]
pub struct Texture {
    pub size: u32,
    pub format: u32,
    pub width: u32,
    pub height: u32,
    pub row_stride: u64,
    pub texels: *const f32,
    pub wrap_u: u32,
    pub wrap_v: u32,
    pub host: *mut c_void,
    pub resample:
        Option<unsafe extern "C" fn(*mut c_void, *const Resampling, *mut Message) -> Status>,
    pub read_rows:
        Option<unsafe extern "C" fn(*mut c_void, u32, u32, *mut f32, *mut Message) -> Status>,
}

/// Asks for level 0 at another size, written into the plugin's own buffer.
#[repr(C)]
pub struct Resampling {
    pub size: u32,
    pub width: u32,
    pub height: u32,
    pub edges: u32,
    pub precision: u32,
    pub kernel: Text,
    pub row_stride: u64,
    pub texels: *mut f32,
}

#[repr(C)]
pub struct PreparedTexture {
    pub size: u32,
    pub state: *mut c_void,
    pub memory_bytes: u64,
}

/// `random_x` and `random_y` are null unless the filter has [`FILTER_WANTS_RANDOM`].
#[repr(C)]
pub struct LookupBatch {
    pub size: u32,
    pub count: u32,
    pub u: *const f32,
    pub v: *const f32,
    pub du_dx: *const f32,
    pub dv_dx: *const f32,
    pub du_dy: *const f32,
    pub dv_dy: *const f32,
    pub random_x: *const f32,
    pub random_y: *const f32,
    pub red: *mut f32,
    pub green: *mut f32,
    pub blue: *mut f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct FilterFunctions {
    pub size: u32,
    pub create:
        Option<unsafe extern "C" fn(*const Arguments, *mut FilterInstance, *mut Message) -> Status>,
    pub destroy: Option<Destroy>,
    pub prepare: Option<
        unsafe extern "C" fn(
            *const c_void,
            *const Texture,
            *mut PreparedTexture,
            *mut Message,
        ) -> Status,
    >,
    pub release: Option<Destroy>,
    /// Takes the instance's state, then the prepared texture's.
    pub lookup: Option<
        unsafe extern "C" fn(
            *const c_void,
            *const c_void,
            *const LookupBatch,
            *mut Message,
        ) -> Status,
    >,
}

#[repr(C)]
pub struct KernelInstance {
    pub size: u32,
    pub radius: f32,
    pub state: *mut c_void,
}

#[repr(C)]
pub struct KernelBatch {
    pub size: u32,
    pub count: u32,
    pub x: *const f32,
    pub weight: *mut f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct KernelFunctions {
    pub size: u32,
    pub create:
        Option<unsafe extern "C" fn(*const Arguments, *mut KernelInstance, *mut Message) -> Status>,
    pub destroy: Option<Destroy>,
    pub evaluate:
        Option<unsafe extern "C" fn(*const c_void, *const KernelBatch, *mut Message) -> Status>,
}

#[repr(C)]
pub struct PostInstance {
    pub size: u32,
    pub stage: u32,
    pub state: *mut c_void,
    /// The names of the planes wanted, separated by commas. Lives as long as the instance.
    pub planes: Text,
    pub stands_in: u32,
}

/// `channels` arrays of width x height floats, one after another.
#[repr(C)]
pub struct Plane {
    pub size: u32,
    pub channels: u32,
    pub name: Text,
    pub values: *const f32,
}

/// The planes come in the order asked for. `output` is laid out as a three-channel plane.
#[repr(C)]
pub struct PostFrame {
    pub size: u32,
    pub width: u32,
    pub height: u32,
    pub spp: f32,
    pub plane_count: u32,
    pub planes: *const *const Plane,
    pub output: *mut f32,
    pub colour_space: u32,
    pub focal_pixels: f32,
    pub lens_radius: f32,
    pub focus_distance: f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct PostFunctions {
    pub size: u32,
    pub create:
        Option<unsafe extern "C" fn(*const Arguments, *mut PostInstance, *mut Message) -> Status>,
    pub destroy: Option<Destroy>,
    pub apply:
        Option<unsafe extern "C" fn(*const c_void, *const PostFrame, *mut Message) -> Status>,
}

#[repr(C)]
pub struct TemporalInstance {
    pub size: u32,
    pub stage: u32,
    pub state: *mut c_void,
    pub planes: Text,
    pub history_channels: u32,
    pub mip_bias: f32,
}

/// The host sets `frame`, and the plugin `x` and `y`.
#[repr(C)]
pub struct Jitter {
    pub size: u32,
    pub frame: u32,
    pub x: f32,
    pub y: f32,
}

/// `history` is null if `age` is 0. Both histories are laid out as planes.
#[repr(C)]
pub struct TemporalFrame {
    pub size: u32,
    pub number: u32,
    pub jitter_x: f32,
    pub jitter_y: f32,
    pub age: u32,
    pub current: *const PostFrame,
    pub history: *const f32,
    pub next_history: *mut f32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TemporalFunctions {
    pub size: u32,
    pub create: Option<
        unsafe extern "C" fn(*const Arguments, *mut TemporalInstance, *mut Message) -> Status,
    >,
    pub destroy: Option<Destroy>,
    pub jitter: Option<unsafe extern "C" fn(*const c_void, *mut Jitter, *mut Message) -> Status>,
    pub resolve:
        Option<unsafe extern "C" fn(*const c_void, *const TemporalFrame, *mut Message) -> Status>,
}
