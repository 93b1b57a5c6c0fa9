//! Runs a submitted program on one config, as the course does, in a scratch folder.
//!
//! A worker starts it, so that it and all that it starts end with the worker, however aalab ends.

use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use aalab_grade::course::{CourseCase, read_image};
use aalab_grade::{Cause, Finding};
use aalab_store::{MEGABYTE, stays_inside};
use aalab_worker::{CappedLog, Job, Limits, Worker, WorkerErrorKind, platform};
use anyhow::{Context, Result};
use image::RgbImage;
use serde::{Deserialize, Serialize};

const CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// Weighing a program reads a file for every process of the machine.
const MEMORY_INTERVAL: Duration = Duration::from_millis(75);
/// How long to wait for the end of a log that the program may have handed to a child.
const LOG_PATIENCE: Duration = Duration::from_millis(200);

/// What a program finds in its folder: the config, the scene and its assets. The staff's images
/// are left out, and the rest are copies, so that no accident can harm the course's folder.
pub struct ProgramFiles {
    config: (PathBuf, String),
    /// Each file's place in the scratch folder, and its original.
    files: Vec<(PathBuf, PathBuf)>,
    output: PathBuf,
}

/// What came of one run.
pub struct ProgramRun {
    pub image: Result<RgbImage, Finding>,
    /// How it ended, if that was not with status 0.
    pub remark: String,
    pub log: String,
}

impl ProgramFiles {
    pub fn new(course: &Path, case: &CourseCase) -> Result<Self> {
        let config = &case.config;
        let mut text = aalab_scene::read_text(&config.file)?;
        let is_inside = |path: &&PathBuf| stays_inside(&tidy(path).to_string_lossy());
        let output = config.output.as_ref().filter(is_inside).cloned().unwrap_or_else(|| {
            text = with_io_value(&text, "output", "output.png");
            "output.png".into()
        });
        let scene = std::path::absolute(case.scene_path(course)?)?;
        let mut files = Vec::new();
        if is_inside(&&config.scene) {
            let (scene, depth) = (tidy(&scene), tidy(&config.scene).components().count());
            let root = scene.ancestors().nth(depth).unwrap_or(&scene);
            for file in case.scene_files(course)? {
                let place = tidy(&std::path::absolute(&file)?);
                files.extend(place.strip_prefix(root).ok().map(|place| (place.to_owned(), file)));
            }
        } else {
            text = with_io_value(&text, "scene", &scene.to_string_lossy());
        }
        let place = config.file.strip_prefix(course).map(tidy).ok();
        let place = place.filter(|place| is_inside(&place)).unwrap_or("config.ini".into());
        Ok(Self { config: (place, text), files, output })
    }

    /// `size` is that of a right image.
    pub fn run(
        &self,
        program: &Path,
        size: (u32, u32),
        worker: &mut Worker,
        limits: Limits,
    ) -> Result<ProgramRun> {
        let scratch = tempfile::Builder::new().prefix("aalab-grade-").tempdir();
        let scratch = scratch.context("cannot make a scratch folder")?;
        self.lay_out(scratch.path())
            .with_context(|| format!("cannot fill {}", scratch.path().display()))?;
        let job = RunProgram {
            program: std::path::absolute(program)?,
            config: self.config.0.clone(),
            folder: scratch.path().to_owned(),
            time: limits.time,
            memory: limits.memory,
        };
        let ended = worker.run(&job, Limits::NONE);
        worker.restart();
        let (finding, log) = match ended {
            Ok(ended) => ended,
            Err(failure) if failure.kind == WorkerErrorKind::NotStarted => {
                return Err(failure.into());
            }
            Err(failure) => (Some(Finding::new(Cause::Crashed, failure.reason)), failure.log),
        };
        let file = scratch.path().join(&self.output);
        let image = file.is_file().then(|| read_image(&file, Some(size)));
        let remark = finding.as_ref().map(|finding| format!("the program {}", finding.message));
        let image = match (image, finding) {
            // A crash on the way out leaves a whole image, which is judged.
            (Some(Ok(image)), Some(finding)) if finding.causes[0] == Cause::Crashed => Ok(image),
            (_, Some(finding)) => {
                let message = remark.clone().unwrap_or_default();
                Err(Finding { message, ..finding.also(Cause::Missing) })
            }
            (Some(image), None) => image,
            (None, None) => Err(Finding::new(
                Cause::Missing,
                format!("the program exited with status 0 and wrote no {}", self.output.display()),
            )),
        };
        let remark = remark.filter(|_| image.is_ok()).unwrap_or_default();
        Ok(ProgramRun { image, remark, log })
    }

    fn lay_out(&self, folder: &Path) -> std::io::Result<()> {
        let make_room = |place: &Path| {
            let path = folder.join(place);
            fs::create_dir_all(path.parent().unwrap_or(folder)).map(|()| path)
        };
        for (place, original) in &self.files {
            fs::copy(original, make_room(place)?)?;
        }
        make_room(&self.output)?;
        fs::write(make_room(&self.config.0)?, &self.config.1)
    }
}

/// A path without its `.` and `..` parts, as far as they cancel.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// A config's text with another value for a key of `[IO]`.
fn with_io_value(text: &str, key: &str, value: &str) -> String {
    let mut changed = String::new();
    for line in text.lines() {
        if !line.split('=').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(key)) {
            changed += &format!("{line}\n");
        }
        if line.trim().to_lowercase().starts_with("[io]") {
            changed += &format!("    {key} = {value}\n");
        }
    }
    changed
}

#[derive(Serialize, Deserialize)]
pub struct RunProgram {
    program: PathBuf,
    config: PathBuf,
    folder: PathBuf,
    time: Duration,
    memory: u64,
}

impl Job for RunProgram {
    /// What went wrong, as the rest of a sentence about the program, and what it printed.
    type Output = (Option<Finding>, String);

    fn run(self) -> Self::Output {
        let log = Arc::new(Mutex::new(CappedLog::default()));
        let finding = self.watch(log.clone()).unwrap_or_else(|error| {
            Some(Finding::new(Cause::Crashed, format!("cannot be run: {error}")))
        });
        let log = std::mem::take(&mut *log.lock().expect("logging does not panic"));
        (finding, log.into_text())
    }
}

impl RunProgram {
    fn watch(&self, log: Arc<Mutex<CappedLog>>) -> std::io::Result<Option<Finding>> {
        let (mut printed, pipe) = std::io::pipe()?;
        let mut child = Command::new(&self.program)
            .arg(&self.config)
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(pipe.try_clone()?)
            .stderr(pipe)
            .spawn()?;
        let (reading, log_ended) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            let (_reading, mut buffer) = (reading, [0; 16384]);
            while let Ok(length @ 1..) = printed.read(&mut buffer) {
                log.lock().expect("logging does not panic").push(&buffer[..length]);
            }
        });
        let (started, mut weighed) = (Instant::now(), Instant::now());
        let finding = loop {
            if let Some(status) = child.try_wait()? {
                let crash = Finding::new(Cause::Crashed, platform::describe_exit(status));
                break Some(crash).filter(|_| !status.success());
            }
            if started.elapsed() > self.time {
                let message = format!("did not finish in {:.1} s", self.time.as_secs_f64());
                break Some(Finding::new(Cause::Timeout, message));
            }
            if weighed.elapsed() > MEMORY_INTERVAL {
                if platform::offspring_bytes() > self.memory {
                    let message = format!("took more than {} MB of memory", self.memory / MEGABYTE);
                    break Some(Finding::new(Cause::Memory, message));
                }
                weighed = Instant::now();
            }
            std::thread::sleep(CHECK_INTERVAL);
        };
        let _ = child.kill();
        child.wait()?;
        let _ = log_ended.recv_timeout(LOG_PATIENCE);
        Ok(finding)
    }
}
