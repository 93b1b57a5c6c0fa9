//! File parameters, and the sampler `point-set`.

use crate::fixtures::SMALL;
use crate::support::{Finished, Scratch};

/// A (0, 2)-net whose coordinates are exact at every width.
const NET: [[f64; 2]; 4] = [[0.125, 0.375], [0.625, 0.875], [0.375, 0.625], [0.875, 0.125]];

fn list(scratch: &Scratch, content: impl AsRef<[u8]>, rest: &str) -> Finished {
    scratch.write("p", content);
    scratch.aalab(&format!("points --json point-set:file=p{rest}"))
}

#[track_caller]
fn points(scratch: &Scratch, content: impl AsRef<[u8]>, rest: &str) -> Vec<[f64; 2]> {
    serde_json::from_value(list(scratch, content, rest).exits(0).json()).unwrap()
}

fn rows(row: impl Fn(usize, f64, f64) -> String) -> String {
    NET.iter().enumerate().map(|(index, &[x, y])| row(index, x, y)).collect()
}

fn plain() -> String {
    rows(|_, x, y| format!("{x} {y}\n"))
}

fn npy(kind: &str, is_fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    start.concat().into_iter().chain(data).collect()
}

#[test]
fn every_way_to_save_the_points_gives_the_same() {
    let (scratch, flat) = (Scratch::new(), NET.as_flattened());
    let commas = |text: String| text.replace('.', ",");
    let utf16 = format!("\u{feff}x\ty\r\n{}", commas(rows(|_, x, y| format!("{x}\t{y}\r\n"))));
    let by_column = [0, 1].map(|axis| NET.map(|point| point[axis] as f32));
    let halves = [0x3000_u16, 0x3600, 0x3900, 0x3b00, 0x3600, 0x3900, 0x3b00, 0x3000];
    let files: [Vec<u8>; _] = [
        format!("# made by v1.2\n{}#\n", plain()).into(),
        rows(|_, x, y| format!("{x:.18e} {y:.18e} # a note\n\n# more\n")).into(),
        format!("\u{feff}2024 run\rx,y\r{}", rows(|_, x, y| format!("{x}, {y},\r"))).into(),
        format!("sep=;\nx;y\n{};\n", commas(rows(|_, x, y| format!("{x};{y}\n")))).into(),
        commas(rows(|_, x, y| format!("\"{x}\",\"{y}\"\n"))).into(),
        format!(",0,1\n{}", rows(|index, x, y| format!("{index},{x},{y}\n"))).into(),
        format!("4\n{}", plain()).into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        npy("<f8", false, "4, 2", flat.iter().flat_map(|value| value.to_le_bytes())),
        npy(
            ">f4",
            true,
            "1, 4, 2",
            by_column.as_flattened().iter().flat_map(|it| it.to_be_bytes()),
        ),
        npy("<f2", false, "4, 2", halves.into_iter().flat_map(u16::to_le_bytes)),
    ];
    for file in files {
        let found = points(&scratch, &file, ":decorrelate=none");
        assert_eq!(found, NET, "{}", String::from_utf8_lossy(&file));
    }
    let corners = points(&scratch, "0,0\n0.5,1\n", ":decorrelate=none --spp 2");
    assert!(corners[0] == [0.0; 2] && (0.9999..1.0).contains(&corners[1][1]), "{corners:?}");
}

#[test]
fn a_bad_row_is_named() {
    let scratch = Scratch::new();
    let doubles = |values: [f64; 4]| values.into_iter().flat_map(f64::to_le_bytes);
    let cases: [(Vec<u8>, &str); _] = [
        ("x y\n0.1 0.2\n\n0.3 O.4\n".into(), "p: line 4: `O.4` is not a number"),
        ("O.1 0.2\n0.3 0.4\n".into(), "line 1: `O.1` is not a number"),
        ("0.1 0.2\r\n0.3\r\n".into(), "line 2 has 1 number, but line 1 has 2"),
        ("0.1 0.2\n0.3 1.5\n".into(), "line 2: 1.5 is not from 0 to 1"),
        ("0.1,0.2\n#N/A,0.4\n".into(), "line 2: `#N/A` is not a number"),
        ("nan 0.2\n".into(), "line 1: NaN is not a finite number"),
        ("x,y\n".into(), "it holds no points"),
        (npy("<f8", false, "2, 2", doubles([0.1, 0.2, -0.5, 0.3])), "row [1]: -0.5 is not"),
        (npy("<f8", false, "99999999999, 2", doubles([0.0; 4])), "it is cut short"),
        (npy("<i8", false, "2, 2", doubles([0.0; 4])), "it holds the type <i8"),
    ];
    for (file, message) in cases {
        list(&scratch, file, "").exits(1).says(message);
    }
    scratch.aalab("points point-set:file=absent").exits(2).says("cannot read absent");
    list(&scratch, plain(), " --spp 5").exits(2).says("4 points of 2 dimensions, too few for 5");
    scratch.aalab("points point-set").exits(2).says("it needs a file");
}

#[test]
fn decorrelation_keeps_what_it_should() {
    let scratch = Scratch::new();
    let at = |way, pixel| points(&scratch, plain(), &format!(":decorrelate={way} --pixel {pixel}"));
    let shifted = at("shift", "1,2");
    for (point, axis) in (1..4).flat_map(|point| [(point, 0), (point, 1)]) {
        let step = |set: &[[f64; 2]]| (set[point][axis] - set[0][axis]).rem_euclid(1.0);
        assert!((step(&shifted) - step(&NET)).abs() < 1e-6);
    }
    for way in ["xor", "owen"] {
        let net = at(way, "1,2");
        for [columns, rows] in [[4.0, 1.0], [2.0, 2.0], [1.0, 4.0]] {
            let cell =
                |&[x, y]: &[f64; 2]| 1 << ((x * columns) as u32 * rows as u32 + (y * rows) as u32);
            assert_eq!(net.iter().map(cell).sum::<u32>(), 15, "{way}");
        }
    }
    for way in ["shift", "xor", "owen"] {
        assert_ne!(at(way, "1,2"), at(way, "2,1"));
    }
}

#[test]
fn a_pixel_takes_all_its_dimensions_from_one_set() {
    let (scratch, mut seen) = (Scratch::new(), [false; 2]);
    let file = "0.25 0.25 0.125 0.125 0.5\n#\n0.75 0.75 0.375 0.375 0.0625\n";
    for column in 0..8 {
        let rest = |pair| format!(":decorrelate=none --spp 1 --pixel {column},0 --pair {pair}");
        let found = [0, 1, 2].map(|pair| points(&scratch, file, &rest(pair))[0][0]);
        let set = [[0.25, 0.125, 0.5], [0.75, 0.375, 0.0625]].iter().position(|it| *it == found);
        seen[set.unwrap()] = true;
    }
    assert_eq!(seen, [true; 2]);
}

#[test]
fn a_sorted_set_is_not_cut_to_a_strip() {
    let scratch = Scratch::new();
    let inverse = |index: u8| f64::from(index.reverse_bits()) / 256.0;
    let row = |index| format!("{} {}\n", f64::from(index) / 32.0, inverse(index));
    let hammersley: String = (0..32).map(row).collect();
    assert_eq!(points(&scratch, &hammersley, "").len(), 32);
    assert_eq!(points(&scratch, &hammersley, ":take=first").len(), 4);
    list(&scratch, &hammersley, " --spp 1").exits(2).says("ask for --spp 32");
    let sequence: String = (0..32).map(|index| format!("{}\n", inverse(index))).collect();
    assert_eq!(points(&scratch, sequence, "").len(), 4);
}

#[test]
fn cells_follow_the_content_and_their_command_works_anywhere() {
    let scratch = Scratch::new();
    let sampler = "point-set:file=my sets/a%2Cb.txt";
    let run = || {
        let line = format!("run thin-edges --filter nearest --boards pairs {SMALL} --out out");
        scratch.run(line.split(' ').chain(["--sampler", sampler])).exits(0)
    };
    scratch.write("my sets/a,b.txt", plain());
    run().says("1 rendered");
    scratch.write("my sets/a,b.txt", plain());
    run().says("0 rendered");
    scratch.write("my sets/a,b.txt", plain().replace("0.125", "0.25"));
    run().says("1 rendered");
    let cell = &scratch.json("out/results.json")["cells"][0];
    assert_eq!(cell["sampler"], sampler);
    let folder = scratch.path("").canonicalize().unwrap();
    let folder = folder.file_name().unwrap().to_str().unwrap();
    assert!(cell["command"].as_str().unwrap().contains(folder), "{cell}");
    scratch.run(["points", "point-set:file=my sets/a"]).exits(2).says("as %2C");
    scratch.run(["check", sampler]).exits(0);

    scratch.aalab(&format!("run thin-edges --filter nearest --boards pairs {SMALL} --out all"));
    let results = scratch.json("all/results.json").to_string();
    assert!(results.contains("sobol") && !results.contains("point-set"));
}
