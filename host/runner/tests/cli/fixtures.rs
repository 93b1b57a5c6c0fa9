//! A small scene with everything that a scene can name, and ways to look at what comes of it.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{ImageFormat, Rgb, RgbImage};
use serde_json::Value;

use crate::support::Scratch;

/// Flags that keep a run short.
pub const SMALL: &str = "--size 16x12 --no-analysis";

pub const SCENE: &str = r#"{
  "globalData": {"ambientCoeff": 0.5, "diffuseCoeff": 0.5, "specularCoeff": 0.5},
  "cameraData": {"position": [0, 1, 3], "focus": [0, 0, 0], "up": [0, 1, 0], "heightAngle": 45},
  "groups": [
    {"translate": [0, 3, 2], "lights": [{"type": "spot", "color": [1, 1, 1], "angle": 40,
      "penumbra": 10, "direction": [0, -1, -0.6], "attenuationCoeff": [1, 0, 0]}]},
    {"translate": [0, -1, 0], "scale": [8, 1, 8], "primitives": [{"type": "cube", "blend": 1,
      "textureFile": "maps/tiles.png", "textureU": 6, "textureV": 6}]},
    {"translate": [0.6, 0, 0], "primitives": [{"type": "sphere", "diffuse": [1, 0, 0],
      "ambient": [0.3, 0, 0], "reflective": [1, 1, 1]}]},
    {"translate": [-0.6, 0, 0], "primitives": [{"type": "mesh", "meshFile": "meshes/sail.obj"}]}
  ]
}
"#;

pub const MESH: &str = "v -0.5 -0.5 0\nv 0.5 -0.5 0\nv 0 0.75 -0.25\nf 1 2 3\n";

pub const CONFIG: &str = "\
[IO]
    scene = scenes/room.json
    output = outputs/new/room.png
[Canvas]
    width = 40
    height = 30
[Feature]
    shadows = true
    reflect = true
    texture = true
    texture-filter = bilinear
    super-sample = true
[Settings]
    samples-per-pixel = 4
    super-sampler-pattern = grid
    maximum-recursive-depth = 4
";

/// Black, white and the six pure hues, which every format holds exactly.
pub fn tiles(format: ImageFormat) -> Vec<u8> {
    let colour = |x: u32, y: u32| [1, 2, 4].map(|bit| if (x + 3 * y) & bit == 0 { 0 } else { 255 });
    let image = image::DynamicImage::from(RgbImage::from_fn(8, 6, |x, y| Rgb(colour(x, y))));
    let image = if format == ImageFormat::OpenExr { image.into_rgb32f().into() } else { image };
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A folder laid out as the course's: `room.ini`, `scenes/room.json` and its assets.
pub fn room() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("room.ini", CONFIG);
    scratch.write("scenes/room.json", SCENE);
    scratch.write("meshes/sail.obj", MESH);
    scratch.write("maps/tiles.png", tiles(ImageFormat::Png));
    scratch
}

/// Starts a sampler in C, in a folder of its name, and gives a function that builds it there.
#[cfg(unix)]
pub fn c_sampler<'a>(scratch: &'a Scratch, id: &'a str) -> impl Fn(&str) + 'a {
    scratch.aalab(&format!("new-plugin {id} --kind sampler --lang c")).exits(0);
    move |more| {
        let mut compiler = std::process::Command::new("cc");
        compiler.args(format!("-shared -fPIC {id}.c {more} -o {id}.so -lm").split_whitespace());
        crate::support::Finished::of(compiler.current_dir(scratch.path(id))).exits(0);
    }
}

/// `text` with `old`, which must be there, replaced.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no `{old}` to replace");
    text.replace(old, new)
}

pub fn picture(scratch: &Scratch, relative: &str) -> RgbImage {
    image::open(scratch.path(relative)).unwrap().into_rgb8()
}

/// Runs a `render` line, and gives its picture.
#[track_caller]
pub fn rendered(scratch: &Scratch, line: &str) -> RgbImage {
    scratch.aalab(&format!("render {line} --out rendered.png")).exits(0);
    picture(scratch, "rendered.png")
}

/// Every file under a folder with its content, but for aalab's own bookkeeping.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != ".aalab").flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let read =
        |path: &Path| (path.strip_prefix(folder).unwrap().into(), std::fs::read(path).unwrap());
    files.map(|file| read(file.path())).collect()
}

/// A folder's `results.json` without what depends on the clock.
pub fn untimed_results(scratch: &Scratch, folder: &str) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                let timed = ["started", "render_s", "time", "cost", "equal_time"];
                fields.retain(|key, _| !timed.contains(&&**key));
                // Times choose one of the pairs that are split, and a merge splits none.
                if fields.get("id").is_some_and(|id| id == "pairs") {
                    let entries = fields["entries"].as_array_mut().unwrap();
                    for entry in entries {
                        *entry = Value::from([entry["name"].take(), entry["places"].take()]);
                    }
                }
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    let mut results = scratch.json(&format!("{folder}/results.json"));
    strip(&mut results);
    results
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if has_happened() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("waited in vain until {what}");
}

/// A process that ends with the test, even a failing one.
pub struct Background(pub std::process::Child);

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
