//! The contract checks that sequences brought, on plugins with one flaw each.

use aalab_testbench::contract;

use super::with_flaw;

/// Each case is a flaw, part of the first check that must fail, and part of its message.
fn assert_caught(file: &str, cases: &[(&str, &str, &str)]) {
    for &(flaw, check, message) in cases {
        let first = with_flaw(file, flaw, |plugin| {
            let mut names = contract::names(plugin.info.interface);
            names.find_map(|name| Some((name, contract::run(plugin, name).err()?.message)))
        });
        let (name, found) = first.unwrap_or_default();
        assert_eq!(name.is_empty(), check.is_empty(), "{flaw}: {name}: {found}");
        assert!(name.contains(check) && found.contains(message), "{flaw}: {name}: {found}");
    }
}

#[test]
fn each_flaw_of_a_temporal_method_is_caught_and_named() {
    assert_caught(
        "temporal",
        &[
            ("none", "", ""),
            ("hoards", "writes every", "set history_channels to 65"),
            ("nan_bias", "writes every", "set mip_bias to NaN"),
            ("no_y", "writes every", "`jitter` left y unwritten"),
            ("short_history", "writes every", "left next_history[740] unwritten"),
            ("overruns", "writes every", "wrote to next_history[741], past its 741 values"),
            ("late_jitter", "keeps its jitter", "in frame 1001; it must be from -0.5 to 0.5"),
            ("counts_jitters", "keeps its jitter", "before"),
            ("dark_border", "flat picture", "at age 1, moving by [1.3, -0.6]"),
            ("divides", "odd frames", "wrote NaN to output[0]"),
            ("scribbles", "last history", "wrote to `history`"),
            ("remembers", "same result", "in a new instance with the same history"),
            ("misses_cuts", "at a cut", "just after a cut"),
        ],
    );
}

#[test]
fn a_plugin_that_would_overrun_the_first_release_is_caught() {
    assert_caught(
        "added_fields",
        &[
            ("none", "", ""),
            ("reads", "0.1.0", "`create` read `frame`"),
            ("writes", "0.1.0", "`create` wrote to `flags`"),
            ("drifts", "any frame", "in frame 1000"),
            ("post", "", ""),
            ("post_reads", "0.1.0", "`apply` read `colour_space`"),
            ("post_writes", "0.1.0", "`create` wrote to `stands_in`"),
        ],
    );
}
