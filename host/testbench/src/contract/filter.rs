//! The checks of `filter/1`.

use aalab_loader::{Filter, Prepared, Wrap};
use aalab_render::methods::{Fault, Lookups, PreparedTexture};
use aalab_scene::Image;

use super::purity::{self, Workload, call_all, expect};
use super::{Check, each_case, noise};
use crate::PluginUnderTest;

pub(super) const CHECKS: &[Check] = &[
    ("writes every colour, finite and in range", usual_lookups),
    ("keeps a constant texture constant", constant_texture),
    ("handles 1x1 and odd textures", odd_textures),
    ("handles zero, tiny, parallel and huge footprints", extreme_footprints),
    ("handles positions far outside the texture", extreme_positions),
    ("handles clamped and mirrored edges", other_wraps),
    ("keeps its own copy of each texture", own_copy),
    ("ignores footprints if it says so", honest_flags),
    (purity::REPEATABLE, purity::repeatable::<Batch>),
    (purity::ANY_SPLIT, purity::any_split::<Batch>),
    (purity::ANY_ORDER, purity::any_order::<Batch>),
    (purity::ANY_THREAD, purity::any_thread::<Batch>),
];

/// Whole bytes, so that a filter which keeps 8 bits can be exact too.
const CONSTANT: [f32; 4] = [51.0 / 255.0, 128.0 / 255.0, 230.0 / 255.0, 1.0];
/// A quarter of an 8-bit level.
const TOLERANCE: f32 = 1e-3;
const REPEAT: [Wrap; 2] = [Wrap::Repeat; 2];

/// u, v, du/dx, dv/dx, du/dy and dv/dy.
type Lookup = [f32; 6];

struct Batch {
    filter: Filter,
    prepared: Prepared,
    image: Image,
    lookups: Vec<Lookup>,
}

impl Batch {
    fn new(
        plugin: PluginUnderTest,
        image: Image,
        wrap: [Wrap; 2],
        lookups: Vec<Lookup>,
    ) -> Result<Self, Fault> {
        let filter = plugin.plugins.filter(plugin.spec)?;
        Ok(Self { prepared: filter.prepare(&image, wrap, None)?, filter, image, lookups })
    }

    fn all(&self) -> Vec<usize> {
        (0..self.len()).collect()
    }
}

impl Workload for Batch {
    const CALL: &str = "lookup";
    const OUTPUTS: &[&str] = &["red", "green", "blue"];

    fn each(
        plugin: PluginUnderTest,
        test: &dyn Fn(&Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        each_case([(64, 64), (37, 21)], size_label, |&size| {
            test(&Self::new(plugin, speckled(size), REPEAT, usual())?)
        })
    }

    fn again(&self, plugin: PluginUnderTest) -> Result<Self, Fault> {
        Self::new(plugin, self.image.clone(), REPEAT, self.lookups.clone())
    }

    fn len(&self) -> usize {
        self.lookups.len()
    }

    fn describe(&self, input: usize) -> String {
        let [u, v, du_dx, dv_dx, du_dy, dv_dy] = self.lookups[input];
        format!("uv {:?} with derivatives {:?} and {:?}", (u, v), (du_dx, dv_dx), (du_dy, dv_dy))
    }

    fn call(&self, inputs: &[usize], mut outputs: Vec<&mut [f32]>) -> Result<bool, Fault> {
        let field = |field: usize| -> Vec<f32> {
            let value = |&input: &usize| match field {
                0..6 => self.lookups[input][field],
                _ => [0.0, 1.0_f32.next_down()]
                    .get(input % 16)
                    .copied()
                    .unwrap_or(noise(input, field)),
            };
            inputs.iter().map(value).collect()
        };
        let [red, green, blue] = &mut outputs[..] else {
            unreachable!("there is one for each name")
        };
        purity::leaves_alone(std::array::from_fn(field), |arrays| {
            let [u, v, du_dx, dv_dx, du_dy, dv_dy, random_x, random_y] = arrays;
            let random = Some([&random_x[..], random_y]);
            let lookups = Lookups { u, v, du_dx, dv_dx, du_dy, dv_dy, random };
            self.prepared.lookup(&lookups, [red, green, blue])
        })
    }
}

fn size_label(&(width, height): &(u32, u32)) -> String {
    format!("on a {width}x{height} texture")
}

fn speckled((width, height): (u32, u32)) -> Image {
    let texel = |i| [noise(i, 10), noise(i, 11), noise(i, 12), 1.0];
    Image { width, height, texels: (0..(width * height) as usize).map(texel).collect() }
}

/// Three periods each way, with derivatives of any direction from 1/2000 to 2 periods long.
fn usual() -> Vec<Lookup> {
    let lookup = |i| {
        let derivative = |stream| {
            let length = (12.0 * noise(i, stream) - 11.0).exp2();
            let (sine, cosine) = (std::f32::consts::TAU * noise(i, stream + 1)).sin_cos();
            (length * cosine, length * sine)
        };
        let (across, down) = (derivative(2), derivative(4));
        [3.0 * noise(i, 0) - 1.0, 3.0 * noise(i, 1) - 1.0, across.0, across.1, down.0, down.1]
    };
    (0..509).map(lookup).collect()
}

fn expect_constant(
    plugin: PluginUnderTest,
    (width, height): (u32, u32),
    wrap: [Wrap; 2],
    lookups: &[Lookup],
) -> Result<(), Fault> {
    let image = Image { width, height, texels: vec![CONSTANT; (width * height) as usize] };
    let batch = Batch::new(plugin, image, wrap, lookups.to_vec())?;
    for ((values, name), constant) in
        call_all(plugin, &batch)?.iter().zip(Batch::OUTPUTS).zip(CONSTANT)
    {
        if let Some(index) = values.iter().position(|value| (value - constant).abs() > TOLERANCE) {
            return Err(plugin.broken(format!(
                "`lookup` wrote {} to {name}[{index}] where every texel has {constant}, for {}",
                values[index],
                batch.describe(index)
            )));
        }
    }
    Ok(())
}

/// Demands sound output on a speckled texture of each size, and the constant on a constant one.
fn survive(
    plugin: PluginUnderTest,
    sizes: &[(u32, u32)],
    wrap: [Wrap; 2],
    lookups: &[Lookup],
) -> Result<(), Fault> {
    each_case(sizes.iter().copied(), size_label, |&size| {
        call_all(plugin, &Batch::new(plugin, speckled(size), wrap, lookups.to_vec())?)?;
        expect_constant(plugin, size, wrap, lookups)
    })
}

fn usual_lookups(plugin: PluginUnderTest) -> Result<(), Fault> {
    Batch::each(plugin, &|batch| call_all(plugin, batch).map(drop))
}

fn constant_texture(plugin: PluginUnderTest) -> Result<(), Fault> {
    each_case([(16, 16), (256, 128)], size_label, |&size| {
        expect_constant(plugin, size, REPEAT, &usual())
    })
}

fn odd_textures(plugin: PluginUnderTest) -> Result<(), Fault> {
    let sizes = [(1, 1), (1, 7), (2, 1), (5, 3), (8, 2), (33, 17), (1000, 3)];
    survive(plugin, &sizes, REPEAT, &usual())
}

fn extreme_footprints(plugin: PluginUnderTest) -> Result<(), Fault> {
    let lengths = [0.0, 1e-42, 1e-30, 1e-20, 1e-9, 0.125, 1.0, 1e3, 1e9, 1e20, 1e30, f32::MAX];
    let mut lookups = Vec::new();
    for (a, b) in lengths.into_iter().flat_map(|a| lengths.map(|b| (a, b))) {
        for [du_dx, dv_dx, du_dy, dv_dy] in
            [[a, 0.0, 0.0, b], [a, a, b, b], [-a, b, a, -b], [a, b, -b, a]]
        {
            let [u, v] = [0, 1].map(|stream| noise(lookups.len(), stream));
            lookups.push([u, v, du_dx, dv_dx, du_dy, dv_dy]);
        }
    }
    survive(plugin, &[(64, 64), (5, 3), (1, 1)], REPEAT, &lookups)
}

fn far_positions() -> Vec<Lookup> {
    let sizes = [0.0, 1e-30, 1e-9, 0.5, 1.0_f32.next_down(), 1.0, 1000.25, 3e9, 1e20, f32::MAX];
    let places: Vec<_> = sizes.into_iter().flat_map(|size| [size, -size]).collect();
    let pairs = places.iter().flat_map(|&u| places.iter().map(move |&v| (u, v)));
    pairs.flat_map(|(u, v)| [0.0, 0.1].map(|step| [u, v, step, 0.0, 0.0, step / 4.0])).collect()
}

fn extreme_positions(plugin: PluginUnderTest) -> Result<(), Fault> {
    survive(plugin, &[(64, 64), (5, 3)], REPEAT, &far_positions())
}

fn other_wraps(plugin: PluginUnderTest) -> Result<(), Fault> {
    let wraps = [[Wrap::Clamp; 2], [Wrap::Mirror; 2], [Wrap::Repeat, Wrap::Clamp]];
    each_case(
        wraps,
        |wrap| format!("with wrap {wrap:?}").to_lowercase(),
        |&wrap| {
            survive(plugin, &[(16, 16), (5, 3), (1, 1)], wrap, &[usual(), far_positions()].concat())
        },
    )
}

fn own_copy(plugin: PluginUnderTest) -> Result<(), Fault> {
    let mut batch = Batch::new(plugin, speckled((32, 32)), REPEAT, usual())?;
    let expected = call_all(plugin, &batch)?;
    batch.image.texels.fill(CONSTANT);
    expect(plugin, &batch, &batch.all(), &expected, "once the host had reused the texels' memory")?;
    let _other = batch.filter.prepare(&batch.image, REPEAT, None)?;
    expect(plugin, &batch, &batch.all(), &expected, "once another texture was prepared")
}

fn honest_flags(plugin: PluginUnderTest) -> Result<(), Fault> {
    let mut batch = Batch::new(plugin, speckled((32, 32)), REPEAT, usual())?;
    if batch.filter.needs().footprint {
        return Ok(());
    }
    let expected = call_all(plugin, &batch)?;
    batch.lookups.iter_mut().for_each(|lookup| lookup[2..].fill(0.0));
    expect(plugin, &batch, &batch.all(), &expected, "once the derivatives were zeroed")
}
