//! What samplers, filters and kernels have in common: each output is a function of its own input.

use aalab_render::methods::Fault;

use super::noise;
use crate::PluginUnderTest;

/// Spare elements around each output array, in which a stray write shows.
const GUARD: usize = 33;
const UNTOUCHED: f32 = -12_345.0;

/// An instance with a fixed list of inputs, on which it can be called in any order and grouping.
pub(super) trait Workload: Sized + Sync {
    /// The function's name in `aalab.h`, and those of its output arrays.
    const CALL: &str;
    const OUTPUTS: &[&str];

    /// Calls `test` on each of a few workloads.
    fn each(
        plugin: PluginUnderTest,
        test: &dyn Fn(&Self) -> Result<(), Fault>,
    ) -> Result<(), Fault>;
    /// The same inputs, for an instance that is created anew.
    fn again(&self, plugin: PluginUnderTest) -> Result<Self, Fault>;
    fn len(&self) -> usize;
    fn describe(&self, input: usize) -> String;
    /// Makes one call on these inputs, and tells whether it left their arrays as they were.
    fn call(&self, inputs: &[usize], outputs: Vec<&mut [f32]>) -> Result<bool, Fault>;
}

/// One array for each output.
pub(super) type Outputs = Vec<Vec<f32>>;

/// Makes one call, with outputs that are only as aligned as the contract says.
pub(super) fn call<W: Workload>(
    plugin: PluginUnderTest,
    workload: &W,
    inputs: &[usize],
) -> Result<Outputs, Fault> {
    let count = inputs.len();
    let mut buffers = vec![vec![UNTOUCHED; count + 2 * GUARD]; W::OUTPUTS.len()];
    let outputs = buffers.iter_mut().map(|buffer| &mut buffer[GUARD..][..count]).collect();
    if !workload.call(inputs, outputs)? {
        return Err(
            plugin.broken(format!("`{}` wrote to its inputs, which are the host's", W::CALL))
        );
    }
    for (buffer, name) in buffers.iter().zip(W::OUTPUTS) {
        let mut outside = (0..GUARD).chain(GUARD + count..buffer.len());
        if let Some(place) = outside.find(|&place| buffer[place] != UNTOUCHED) {
            let (value, index) = (buffer[place], place as isize - GUARD as isize);
            let what = format!("`{}` wrote {value} to {name}[{index}]", W::CALL);
            return Err(plugin.broken(format!("{what}, outside a batch of {count}")));
        }
    }
    Ok(buffers.iter().map(|buffer| buffer[GUARD..][..count].to_vec()).collect())
}

/// Makes a call on a copy of its input arrays, and tells whether it left them as they were.
pub(super) fn leaves_alone<T: Clone + PartialEq>(
    arrays: T,
    call: impl FnOnce(&T) -> Result<(), Fault>,
) -> Result<bool, Fault> {
    let copy = arrays.clone();
    call(&copy)?;
    // The compiler takes it that nothing writes behind a shared reference.
    Ok(*std::hint::black_box(&copy) == arrays)
}

pub(super) fn call_all<W: Workload>(
    plugin: PluginUnderTest,
    workload: &W,
) -> Result<Outputs, Fault> {
    call(plugin, workload, &in_order(workload))
}

fn in_order(workload: &impl Workload) -> Vec<usize> {
    (0..workload.len()).collect()
}

/// Calls on `inputs`, and demands the bits that one call on all the inputs gave.
pub(super) fn expect<W: Workload>(
    plugin: PluginUnderTest,
    workload: &W,
    inputs: &[usize],
    expected: &Outputs,
    circumstance: &str,
) -> Result<(), Fault> {
    let actual = call(plugin, workload, inputs)?;
    for ((actual, expected), name) in actual.iter().zip(expected).zip(W::OUTPUTS) {
        for (index, (value, &input)) in actual.iter().zip(inputs).enumerate() {
            if *value != expected[input] {
                return Err(plugin.broken(format!(
                    "`{}` wrote {value} to {name}[{index}] {circumstance}, but {} before, for {}",
                    W::CALL,
                    expected[input],
                    workload.describe(input)
                )));
            }
        }
    }
    Ok(())
}

pub(super) fn repeatable<W: Workload>(plugin: PluginUnderTest) -> Result<(), Fault> {
    W::each(plugin, &|workload| {
        let (expected, inputs) = (call_all(plugin, workload)?, in_order(workload));
        expect(plugin, workload, &inputs, &expected, "in a second call")?;
        expect(plugin, &workload.again(plugin)?, &inputs, &expected, "in a second instance")
    })
}

pub(super) fn any_split<W: Workload>(plugin: PluginUnderTest) -> Result<(), Fault> {
    // All the batches would be up to 47,000 calls, and a call to Python costs as much as thousands of
    // a library's. A prime step still meets every place within a pixel's run of samples.
    let step = if plugin.plugins.is_python(plugin.spec) { 11 } else { 1 };
    W::each(plugin, &|workload| {
        let (expected, inputs) = (call_all(plugin, workload)?, in_order(workload));
        for batch in
            [1, 3, 8, 17, 100].into_iter().flat_map(|size| inputs.chunks(size).step_by(step))
        {
            expect(plugin, workload, batch, &expected, &format!("in a batch of {}", batch.len()))?;
        }
        Ok(())
    })
}

pub(super) fn any_order<W: Workload>(plugin: PluginUnderTest) -> Result<(), Fault> {
    W::each(plugin, &|workload| {
        let (expected, mut inputs) = (call_all(plugin, workload)?, in_order(workload));
        inputs.reverse();
        expect(plugin, workload, &inputs, &expected, "in a reversed batch")?;
        expect(plugin, workload, &shuffled(workload, 0), &expected, "in a shuffled batch")
    })
}

pub(super) fn any_thread<W: Workload>(plugin: PluginUnderTest) -> Result<(), Fault> {
    W::each(plugin, &|workload| {
        let expected = call_all(plugin, workload)?;
        on_threads(|thread| {
            let inputs = shuffled(workload, thread);
            let circumstance = "while other threads called it";
            (0..16).try_for_each(|_| expect(plugin, workload, &inputs, &expected, circumstance))
        })
    })
}

fn shuffled(workload: &impl Workload, stream: usize) -> Vec<usize> {
    let mut inputs = in_order(workload);
    inputs.sort_by_key(|&input| noise(input, stream).to_bits());
    inputs
}

/// Runs a test on four threads that start together. Each is given its number.
pub(super) fn on_threads(test: impl Fn(usize) -> Result<(), Fault> + Sync) -> Result<(), Fault> {
    let start = std::sync::Barrier::new(4);
    let run = |number| {
        start.wait();
        test(number)
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|number| scope.spawn(move || run(number)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a check does not panic"))
    })
}

pub(super) const REPEATABLE: &str = "gives the same result each time";
pub(super) const ANY_SPLIT: &str = "does not depend on how batches are split";
pub(super) const ANY_ORDER: &str = "does not depend on the order within a batch";
pub(super) const ANY_THREAD: &str = "gives the same result on several threads at once";
