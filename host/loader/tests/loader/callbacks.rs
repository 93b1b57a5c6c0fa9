//! The host's `read_rows`, and its `resample` when a plugin has changed the rounding mode.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use aalab_loader::{LevelCache, Library, PluginKind, Prepared, TextureCache, Wrap};
use aalab_scene::Image;

use crate::{bundled, compile, spec};

/// Notes how a sum rounds whenever the host consults it, which it does inside the callback.
#[derive(Default)]
struct Witness {
    sums: Mutex<Vec<f32>>,
    panics: bool,
}

impl LevelCache for Witness {
    fn get(&self, _: &blake3::Hash) -> Option<Vec<u8>> {
        assert!(!self.panics, "the cache broke");
        self.sums.lock().unwrap().push(black_box(1.0_f32) + black_box(1e-10));
        None
    }

    fn put(&self, _: &blake3::Hash, _: &[u8]) {}
}

fn prepare(name: &str, store: &Witness) -> Prepared {
    let root = aalab_builder::checkout();
    let source = root.join("host/loader/tests/loader/rounds_up.c");
    let library = compile(name, source, &root.join("plugin-api/include"), &[]);
    let mut plugins = bundled(&["kernels"]);
    plugins.add(Library::load(&library).unwrap());
    let filter = plugins.filter(&spec(&plugins, PluginKind::Filter, "rounds-up")).unwrap();
    let image = Image { width: 2, height: 2, texels: vec![[0.5; 4]; 4] };
    let cache = TextureCache { store, texture_key: b"grey" };
    filter.prepare(&image, [Wrap::Repeat; 2], Some(cache)).unwrap()
}

#[test]
fn the_host_rounds_to_nearest_and_gives_the_plugin_its_mode_back() {
    let witness = Witness::default();
    prepare("rounding", &witness);
    assert_eq!(*witness.sums.lock().unwrap(), [1.0]);
}

#[test]
fn a_panic_in_the_host_is_resumed_once_the_plugin_has_returned() {
    let witness = Witness { panics: true, ..Witness::default() };
    let panic = catch_unwind(AssertUnwindSafe(|| prepare("panicking", &witness))).err().unwrap();
    assert_eq!(panic.downcast_ref(), Some(&"the cache broke"));
}

#[test]
fn a_filter_gets_the_rows_that_it_asks_for_and_none_beyond_the_texture() {
    let root = aalab_builder::checkout();
    let source = root.join("host/loader/tests/loader/reads_rows.c");
    let library = compile("reads-rows", source, &root.join("plugin-api/include"), &[]);
    let mut plugins = bundled(&[]);
    plugins.add(Library::load(&library).unwrap());
    let filter = plugins.filter(&spec(&plugins, PluginKind::Filter, "reads-rows")).unwrap();
    let texels = (0..6).map(|red| [red as f32, 0.0, 0.0, 1.0]).collect();
    filter.prepare(&Image { width: 2, height: 3, texels }, [Wrap::Repeat; 2], None).unwrap();
}
