//! A course to grade against, and the command that does it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use aalab_grade::Rubric;
use aalab_grade::course::CourseCase;
use aalab_results::Grades;

/// Each case's name, scene, texture filter, and sampler with its count.
type OwnCase = (&'static str, &'static str, &'static str, &'static str, u32);

const SHADING_CASES: [OwnCase; 3] = [
    ("lamps", "lamps", "nearest", "grid", 1),
    ("rods", "edges", "nearest", "grid", 1),
    ("textures", "shapes", "nearest", "grid", 1),
];
const OWN_CASES: [OwnCase; 8] = [
    ("near_bilinear", "near", "bilinear", "grid", 1),
    ("shapes_mipmap_bilinear", "shapes", "bilinear", "grid", 1),
    ("shapes_trilinear", "shapes", "trilinear", "grid", 1),
    ("shapes_4spp_trilinear", "shapes", "trilinear", "grid", 4),
    ("shapes_4spp_strat_trilinear", "shapes", "trilinear", "stratified", 4),
    ("edges_4spp_grid", "edges", "bilinear", "grid", 4),
    ("edges_4spp_rand", "edges", "bilinear", "random", 4),
    ("edges_4spp_strat", "edges", "bilinear", "stratified", 4),
];

pub fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// An empty folder under `target/tmp`, which stays so that a failure's pages can be looked at.
pub fn fresh_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mutations").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn aalab() -> Command {
    static CACHE: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::var_os("AALAB_MUTATIONS_CACHE").map_or_else(|| fresh_folder("cache"), Into::into)
    });
    let release = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let mut command = Command::new(release.join("aalab"));
    command.env("AALAB_CACHE", &*CACHE);
    command
}

/// Runs `aalab grade` with these arguments, and reads its grades from `out`.
pub fn grade(command: &mut Command, out: &Path) -> Grades {
    let output = command.arg("--out").arg(out).output().unwrap();
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    println!("The pages are in {}", out.display());
    serde_json::from_slice(&fs::read(out.join("grades.json")).unwrap()).unwrap()
}

pub struct Course {
    pub name: &'static str,
    pub folder: PathBuf,
    /// Those that have an image.
    pub cases: Vec<CourseCase>,
}

impl Course {
    fn read(name: &'static str, folder: PathBuf) -> Self {
        let mut cases = aalab_grade::course::cases(&folder, &Rubric::antialias()).unwrap();
        cases.retain(|case| case.reference.is_some());
        Self { name, folder, cases }
    }

    /// The CS1230 data, from the folder that `AALAB_COURSE` names.
    pub fn cs1230() -> Self {
        Self::read("cs1230", std::env::var_os("AALAB_COURSE").expect("AALAB_COURSE is set").into())
    }

    /// A small course in the same form, whose images come from aalab and its plugins.
    pub fn own() -> &'static Self {
        static OWN: LazyLock<Course> = LazyLock::new(|| Course::rendered("own", &OWN_CASES));
        &OWN
    }

    /// The same with one ray a pixel and no filtering, for a rubric of geometry and shading.
    pub fn shading() -> Self {
        Self::rendered("shading", &SHADING_CASES)
    }

    fn rendered(course: &'static str, cases: &[OwnCase]) -> Self {
        let folder = fresh_folder(&format!("{course}-course"));
        for part in ["template_inis/antialias", "scenefiles/own"] {
            fs::create_dir_all(folder.join(part)).unwrap();
        }
        for &(name, scene, filter, pattern, spp) in cases {
            let (from, scene) = (
                package().join(format!("tests/mutations/scenes/{scene}.json")),
                format!("scenefiles/own/{scene}.json"),
            );
            fs::copy(from, folder.join(&scene)).unwrap();
            let (has_mips, is_supersampled) = (name.starts_with("shapes"), spp > 1);
            let config = format!("template_inis/antialias/{name}.ini");
            let text = format!(
                "[IO]\nscene = {scene}\noutput = student_outputs/{name}.png\n\
                     [Canvas]\nwidth = 256\nheight = 192\n\
                     [Feature]\nshadows = true\nreflect = true\ntexture = true\n\
                     texture-filter = {filter}\nmipmapping = {has_mips}\nsuper-sample = {is_supersampled}\n\
                     [Settings]\nmaximum-recursive-depth = 2\n\
                     super-sampler-pattern = {pattern}\nsamples-per-pixel = {spp}\n"
            );
            fs::write(folder.join(&config), text).unwrap();
            let image = format!("scenefiles/required_outputs/{name}.png");
            let mut render = aalab();
            let output =
                render.args([&config, "--out", &image]).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        Self::read(course, folder)
    }

    /// `flag` says what kind of thing `submissions` are.
    pub fn grade(&self, flag: &str, submissions: &[PathBuf], out: &Path) -> Grades {
        // One at a time, since each uses every core.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        grade(
            aalab().args(["grade", "--course"]).arg(&self.folder).arg(flag).args(submissions),
            out,
        )
    }

    /// Grades each folder in `class`.
    pub fn grade_images(&self, class: &Path) -> Grades {
        let folders: Vec<_> =
            fs::read_dir(class).unwrap().map(|entry| entry.unwrap().path()).collect();
        self.grade(
            "--images",
            &folders,
            &fresh_folder(&format!("{}-grades", class.file_name().unwrap().display())),
        )
    }
}

pub fn save(image: &image::RgbImage, folder: &Path, case: &str) {
    let png = aalab_results::images::render_png(image.width(), image.height(), image);
    fs::write(folder.join(format!("{case}.png")), png).unwrap();
}
