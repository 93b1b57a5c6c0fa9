//! The tests of properties, on the bundled plugins' claims and on plugins with one flaw each.

mod contracts;

use std::path::Path;

use aalab_builder::{checkout, native};
use aalab_loader::{Interface, Library, Plugins, Spec};
use aalab_plugin_api::Property;
use aalab_results::Verdict;
use aalab_testbench::{PluginUnderTest, contract, property};

use crate::plugins::{PLUGINS, spec};

/// Builds the C file of this name with a flaw, and gives `test` its plugin.
fn with_flaw<T>(file: &str, flaw: &str, test: impl FnOnce(PluginUnderTest) -> T) -> T {
    let source = checkout().join(format!("host/testbench/tests/bundled/claims/{file}.c"));
    let job = native::Job {
        sources: &[source],
        include: &checkout().join("plugin-api/include"),
        flags: &[&format!("-DFLAW={flaw}")],
        scratch: &Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("flawed/{file}-{flaw}")),
        target: None,
    };
    let library = native::build_library(&job).unwrap_or_else(|log| panic!("{log}"));
    let mut plugins = Plugins::default();
    plugins.add(Library::load(&library).unwrap());
    let infos = plugins.infos();
    let spec = Spec::parse("flawed", infos[0].kind(), &infos).unwrap();
    test(PluginUnderTest::new(&plugins, &spec))
}

/// Each case is a flaw and all that must then fail. Every other property of the kind must pass.
fn assert_failures(file: &str, cases: &[(&str, &str)]) {
    for (flaw, expected) in cases {
        with_flaw(file, flaw, |plugin| {
            let claimable = property::names(plugin.info.interface)
                .map(|name| (name.to_owned(), property::judge(plugin, name)));
            let unclaimed = property::test_all(plugin).into_iter();
            let mut judged: Vec<_> =
                claimable.chain(unclaimed.map(|test| (test.name, test.judgement))).collect();
            judged.retain(|(_, judgement)| judgement.verdict != Verdict::Pass);
            let failed: Vec<_> = judged.iter().map(|(name, _)| name.as_str()).collect();
            assert_eq!(failed.join(" "), *expected, "{file} with {flaw}: {judged:#?}");
            assert!(judged.iter().all(|(_, judgement)| judgement.verdict == Verdict::Fail));
        });
    }
}

/// No scrambled net keeps its points apart, and a net has strata of every kind, which make it even.
#[test]
fn a_point_sampler_fails_only_what_its_flaw_breaks() {
    assert_failures(
        "sampler",
        &[
            ("none", "spacing"),
            ("latin", "strata net spacing"),
            ("jittered", "n-rooks net spacing"),
            ("multi_jittered", "net spacing"),
            ("random", "strata n-rooks net evenness spacing"),
            ("sorted", "progressive spacing"),
            ("fixed", "uniformity spacing"),
            ("white", "spacing blue-noise"),
            ("same_pairs", "spacing independent-pairs"),
            ("same_order", "spacing independent-pairs"),
            ("same_bounces", "spacing independent-pairs"),
            ("shifted_pairs", "spacing independent-pairs"),
        ],
    );
    for (flaw, spacing) in [("grid", Verdict::Pass), ("jittered_grid", Verdict::Fail)] {
        let verdicts = with_flaw("sampler", flaw, |plugin| {
            ["strata", "spacing"].map(|name| property::judge(plugin, name).verdict)
        });
        assert_eq!(verdicts, [Verdict::Pass, spacing], "{flaw}");
    }
}

#[test]
fn a_filter_fails_only_what_its_flaw_breaks() {
    assert_failures(
        "filter",
        &[
            ("none", ""),
            ("blocky", "interpolation"),
            ("unfiltered", "prefiltering"),
            ("upright", "anisotropy"),
            ("isotropic", "anisotropy axial-anisotropy"),
            ("soft", "sharp-cutoff"),
            ("stepped", "seamless"),
            ("overshoot", "no-overshoot"),
        ],
    );
}

#[test]
fn the_other_kinds_fail_only_what_their_flaws_break() {
    assert_failures("region", &[("none", ""), ("selfish", "sharing"), ("blind", "adaptivity")]);
    assert_failures(
        "post",
        &[
            ("none", "depth-of-field motion-blur"),
            ("unguided", "denoising depth-of-field motion-blur"),
            ("jagged", "edge-smoothing depth-of-field motion-blur"),
        ],
    );
    assert_failures(
        "blur",
        &[
            ("none", "denoising edge-smoothing"),
            ("diameter", "denoising edge-smoothing depth-of-field"),
            ("trailing", "denoising edge-smoothing motion-blur"),
            ("even", "denoising edge-smoothing depth-of-field motion-blur"),
        ],
    );
    assert_failures(
        "temporal",
        &[
            ("none", ""),
            ("steady", "accumulation reprojection"),
            ("unmoved", "reprojection"),
            ("trusting", "no-ghosting"),
        ],
    );
    assert_failures(
        "kernel",
        &[
            ("none", ""),
            ("wide", "interpolation"),
            ("cubic", "no-overshoot"),
            ("pointed", "partition-of-unity"),
        ],
    );
}

#[test]
fn writing_to_the_inputs_breaks_the_contract() {
    let basic = contract::names(Interface::PointSampler).next().unwrap();
    let fault = with_flaw("sampler", "scribbles", |plugin| contract::run(plugin, basic));
    assert!(fault.unwrap_err().message.contains("`sample` wrote to its inputs"));
}

#[test]
fn the_bundled_plugins_keep_their_promises() {
    for info in PLUGINS.infos().iter().filter(|info| !info.properties.is_empty()) {
        let spec = spec(&info.id, info.kind());
        for test in property::test_all(PluginUnderTest::new(&PLUGINS, &spec)) {
            assert_eq!(test.judgement.verdict, Verdict::Pass, "{}: {test:?}", info.id);
        }
    }
}

#[test]
fn every_property_has_a_test_and_stands_in_the_header_and_the_manual() {
    use Interface::*;
    let read = |path| std::fs::read_to_string(checkout().join(path)).unwrap();
    let (header, manual) = (read("plugin-api/include/aalab.h"), read("docs/properties.md"));
    let tested: Vec<_> = [PointSampler, RegionSampler, Filter, Kernel, Post, Temporal]
        .into_iter()
        .flat_map(property::names)
        .collect();
    for name in Property::ALL.iter().map(|property| property.name()) {
        assert!(tested.contains(&name), "{name}");
        assert!(header.contains(&format!("  {name}  ")), "{name}");
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
    }
}
