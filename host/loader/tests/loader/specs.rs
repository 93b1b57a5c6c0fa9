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
        plugin(
            "table",
            Interface::Filter,
            vec![parameter("file", "", Domain::File), parameter("b", "0", number())],
        ),
        plugin("drawn", Interface::Kernel, vec![parameter("file", "", Domain::File)]),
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

#[test]
fn any_path_can_be_typed_and_its_name_reads_back() {
    for (text, path) in [
        ("table:file=My Points/a b.DAT:b=1", "My Points/a b.DAT"),
        (r"table:file=C:\sets\n=16.dat:b=1", r"C:\sets\n=16.dat"),
        (r#"table:b=1:file="C:\a.dat""#, r"C:\a.dat"),
        ("table:file=../10:30:00.csv", "../10:30:00.csv"),
        ("table:file=a%2cb%3Ab=1", "a,b:b=1"),
        ("table:file=100%/é%20%252C", "100%/é%20%2C"),
        ("sharp:kernel=drawn:kernel.file=D:/k.txt:bias=1", "D:/k.txt"),
    ] {
        let spec = parse(text).unwrap();
        assert_eq!(spec.files().map(|file| &*file.text).collect::<Vec<_>>(), [path]);
        assert!(!spec.to_string().contains(','));
        assert_eq!(parse(&spec.to_string()).unwrap(), spec);
    }
    assert_eq!(parse("table").unwrap().files().count(), 0);
    assert!(parse("table:file=a:bb=1").unwrap_err().contains("no parameter `bb`"));
    assert!(parse("table:b=1:x").unwrap_err().contains("expected key=value"));
}
