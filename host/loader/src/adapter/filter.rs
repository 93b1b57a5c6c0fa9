//! `filter/1`.

use std::sync::Arc;

use aalab_plugin_api::{Wrap, abi};
use aalab_render::cpu_time::thread_seconds;
use aalab_render::methods::{Fault, Lookups, Needs, PreparedTexture};
use aalab_scene::Rows;

use super::call::{Callee, State, blank, common_length, with_arguments};
use super::output::{Bounds, UNWRITTEN};
use super::service::{self, Service};
use super::{Kernel, TextureCache};
use crate::Spec;

/// Negative lobes overshoot, but never by this multiple of the texture's largest value.
const OVERSHOOT: f32 = 16.0;

/// An instance of a `filter/1` plugin.
pub struct Filter {
    instance: Arc<Instance>,
    kernels: Vec<Kernel>,
}

struct Instance {
    functions: abi::FilterFunctions,
    callee: Callee,
    state: State,
    needs: Needs,
    reads_rows: bool,
}

/// One texture, made ready by one filter.
pub struct Prepared {
    /// Comes first, so that it is released before the instance is destroyed.
    state: State,
    instance: Arc<Instance>,
    bounds: Bounds,
    /// The CPU time that preparing takes with nothing cached, whether or not something was.
    pub seconds: f64,
    /// As the plugin reports it.
    pub memory_bytes: u64,
}

impl Filter {
    pub(crate) fn new(
        functions: abi::FilterFunctions,
        spec: &Spec,
        kernels: Vec<Kernel>,
    ) -> Result<Self, Fault> {
        let callee = Callee(spec.id.clone());
        // SAFETY: it is an ABI struct.
        let mut raw: abi::FilterInstance = unsafe { blank() };
        with_arguments(spec, |arguments| {
            // SAFETY: all three pointers are valid for the call.
            callee.call("create", functions.create, |create, message| unsafe {
                create(arguments, &mut raw, message)
            })
        })?;
        let state = State { pointer: raw.state, destroy: functions.destroy };
        let needs = Needs {
            footprint: raw.flags & abi::FILTER_IGNORES_FOOTPRINT == 0,
            random: raw.flags & abi::FILTER_WANTS_RANDOM != 0,
        };
        let reads_rows = raw.flags & abi::FILTER_READS_ROWS != 0;
        let instance = Arc::new(Instance { functions, callee, state, needs, reads_rows });
        Ok(Self { instance, kernels })
    }

    pub fn needs(&self) -> Needs {
        self.instance.needs
    }

    /// Hands level 0 to the plugin, and serves its requests for other sizes. Runs on this thread.
    pub fn prepare<'a>(
        &self,
        level: impl Into<Rows<'a>>,
        wrap: [Wrap; 2],
        cache: Option<TextureCache>,
    ) -> Result<Prepared, Fault> {
        let rows = level.into();
        if self.instance.reads_rows {
            return self.prepare_from(&rows, None, wrap, cache);
        }
        let image = rows.into_image();
        self.prepare_from(&Rows::from(&*image), Some(&image.texels), wrap, cache)
    }

    /// `texels` are those of `rows`, for a plugin that wants them all at once.
    fn prepare_from(
        &self,
        rows: &Rows,
        texels: Option<&[[f32; 4]]>,
        wrap: [Wrap; 2],
        cache: Option<TextureCache>,
    ) -> Result<Prepared, Fault> {
        let Instance { functions, callee, state, .. } = &*self.instance;
        let Rows { width, height, .. } = *rows;
        assert!(width > 0 && height > 0);
        let mut service = Service::new(rows, wrap, &self.kernels, cache);
        let [wrap_u, wrap_v] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => abi::WRAP_REPEAT,
            Wrap::Clamp => abi::WRAP_CLAMP,
            Wrap::Mirror => abi::WRAP_MIRROR,
        });
        let texture = abi::Texture {
            size: abi::size::<abi::Texture>(),
            format: abi::FORMAT_RGBA_F32,
            width,
            height,
            row_stride: 4 * u64::from(width),
            texels: texels.map_or(std::ptr::null(), |texels| texels.as_ptr().cast()),
            wrap_u,
            wrap_v,
            host: (&raw mut service).cast(),
            resample: Some(service::resample),
            read_rows: Some(service::read_rows),
        };
        // SAFETY: it is an ABI struct.
        let mut raw: abi::PreparedTexture = unsafe { blank() };
        let hash_of_texels = || {
            std::hint::black_box(texels).map(|texels| blake3::hash(bytemuck::cast_slice(texels)))
        };
        let given = hash_of_texels();
        let start = thread_seconds();
        // SAFETY: the state is this plugin's; the image and the service outlive the call.
        let outcome = callee.call("prepare", functions.prepare, |prepare, message| unsafe {
            prepare(state.pointer, &texture, &mut raw, message)
        });
        let seconds = (thread_seconds() - start + service.seconds_saved).max(0.0);
        let state = outcome.map(|()| State { pointer: raw.state, destroy: functions.release });
        if let Some(panic) = service.panic {
            std::panic::resume_unwind(panic);
        }
        if let Some(fault) = service.kernel_fault {
            return Err(fault);
        }
        if hash_of_texels() != given {
            return Err(
                callee.invalid("`prepare` wrote to the texels, which are the host's".into())
            );
        }
        let limit = (OVERSHOOT * rows.peak()).min(f32::MAX);
        Ok(Prepared {
            state: state?,
            instance: Arc::clone(&self.instance),
            bounds: Bounds { low: -limit, high: limit },
            seconds,
            memory_bytes: raw.memory_bytes,
        })
    }
}

impl PreparedTexture for Prepared {
    fn lookup(&self, lookups: &Lookups, [red, green, blue]: [&mut [f32]; 3]) -> Result<(), Fault> {
        let Instance { functions, callee, state, needs, .. } = &*self.instance;
        let Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random } = *lookups;
        let random = needs.random.then(|| random.expect("the filter needs random numbers"));
        let [random_x, random_y] = random.unwrap_or([u, u]);
        let arrays = [u, v, du_dx, dv_dx, du_dy, dv_dy, random_x, random_y, red, green, blue];
        let count = common_length(arrays.map(<[f32]>::len));
        if count == 0 {
            return Ok(());
        }
        red.fill(UNWRITTEN);
        green.fill(UNWRITTEN);
        blue.fill(UNWRITTEN);
        let [random_x, random_y] =
            random.map_or([std::ptr::null(); 2], |arrays| arrays.map(<[f32]>::as_ptr));
        let batch = abi::LookupBatch {
            size: abi::size::<abi::LookupBatch>(),
            count,
            u: u.as_ptr(),
            v: v.as_ptr(),
            du_dx: du_dx.as_ptr(),
            dv_dx: dv_dx.as_ptr(),
            du_dy: du_dy.as_ptr(),
            dv_dy: dv_dy.as_ptr(),
            random_x,
            random_y,
            red: red.as_mut_ptr(),
            green: green.as_mut_ptr(),
            blue: blue.as_mut_ptr(),
        };
        // SAFETY: both states are this plugin's, and each array holds `count` elements.
        callee.call("lookup", functions.lookup, |lookup, message| unsafe {
            lookup(state.pointer, self.state.pointer, &batch, message)
        })?;
        let checked = (self.bounds.check("red", red))
            .and(self.bounds.check("green", green))
            .and(self.bounds.check("blue", blue));
        checked.map_err(|offence| {
            let i = offence.index;
            callee.invalid(format!(
                "`lookup` {offence}, for uv {:?} with derivatives {:?} and {:?}",
                (u[i], v[i]),
                (du_dx[i], dv_dx[i]),
                (du_dy[i], dv_dy[i])
            ))
        })
    }
}
