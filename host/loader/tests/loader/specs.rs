//! Reading `id[:key=value]...`.

use aalab_loader::{Domain, Interface, ParameterInfo, PluginInfo, PluginKind, Spec};

fn infos() -> Vec<PluginInfo> {
    let parameter = |name: &str, default: &str, domain| ParameterInfo {
        name: name.into(),
        summary: String::new(),
        default: default.into(),
        domain,
    };
    let plugin = |id: &str, interface, parameters| PluginInfo {
        id: id.into(),
        interface,
        summary: String::new(),
        technique: None,
        properties: Vec::new(),
        source: None,
        weakness: None,
        parameters,
    };
    let number = || Domain::Number { minimum: -1.0, maximum: 1.0 };
    let parameters = vec![
        parameter("probes", "8", Domain::Integer { minimum: 1.0, maximum: 16.0 }),
        parameter("bias", "0", number()),
        parameter("edges", "wrap", Domain::Choice(vec!["wrap".into(), "drop".into()])),
        parameter("kernel", "box", Domain::Kernel),
    ];
    vec![
        plugin("sharp", Interface::Filter, parameters),
        plugin("soft", Interface::Filter, Vec::new()),
        plugin("box", Interface::Kernel, Vec::new()),
        plugin("cubic", Interface::Kernel, vec![parameter("b", "0.5", number())]),
    ]
}

fn parse(text: &str) -> Result<Spec, String> {
    Spec::parse(text, PluginKind::Filter, &infos()).map_err(|error| error.to_string())
}

#[test]
fn equal_settings_have_one_spelling() {
    for (text, canonical) in [
        ("sharp:probes=8.0:bias=-0:edges=wrap:kernel=box", "sharp"),
        (" Sharp : Edges = DROP :bias=+.250", "sharp:bias=0.25:edges=drop"),
        ("sharp:kernel.b=0:kernel=cubic", "sharp:kernel=cubic:kernel.b=0"),
        ("sharp:kernel=cubic:kernel.b=5e-1", "sharp:kernel=cubic"),
    ] {
        assert_eq!(parse(text).unwrap().to_string(), canonical);
        assert_eq!(parse(text), parse(canonical));
        assert_eq!(parse(text).unwrap().is_default(), canonical == "sharp");
    }
}

#[test]
fn a_spec_depends_on_its_kernel_even_by_default() {
    assert!(parse("sharp").unwrap().plugin_ids().eq(["sharp", "box"]));
    assert!(parse("sharp:kernel=cubic").unwrap().plugin_ids().eq(["sharp", "cubic"]));
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("shrap", "there is no filter plugin `shrap`; did you mean `sharp`?"),
        ("", "there is no filter plugin ``"),
        ("box", "`box` is a kernel plugin, not a filter plugin"),
        ("sharp:probe=2", "`sharp` has no parameter `probe`; did you mean `probes`?"),
        ("sharp:bias.b=0", "`sharp` has no parameter `bias.b`"),
        ("soft:bias=0", "`soft` has no parameter `bias`"),
        ("sharp:probes", "expected key=value, not `probes`"),
        ("sharp:probes=2:probes=3", "`probes` is set twice"),
        ("sharp:probes=2.5", "must be a whole number from 1 to 16, not `2.5`"),
        ("sharp:probes=17", "must be a whole number from 1 to 16, not `17`"),
        ("sharp:bias=nan", "must be a number from -1 to 1, not `nan`"),
        ("sharp:edges=clamp", "must be one of wrap, drop, not `clamp`"),
        ("sharp:kernel=soft", "`kernel` of `sharp`: `soft` is a filter plugin"),
        ("sharp:kernel.b=0", "`kernel` of `sharp`: `box` has no parameter `b`"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.contains(expected), "{text}: {error}");
    }
}
