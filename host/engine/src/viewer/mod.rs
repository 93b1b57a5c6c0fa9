//! The live view: all of it but the window, which hands in an [`Input`] and shows a [`Screen`].
//!
//! Each side of the divider has a worker that renders the whole picture, so a side's cost is the
//! method's own, and moving the divider renders nothing.

mod flight;
mod input;
mod job;
mod layout;
mod lineup;
mod navigation;
mod overlay;
mod pace;
mod reload;
mod renderer;
mod scene_file;
mod screen;
mod side;
mod viewpoint;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use aalab_render::Settings;
use aalab_scene::limits;
use aalab_worker::{Pool, platform};
use anyhow::Result;
use flight::Flight;
pub use input::{Command, Drag, Input};
use job::Sight;
pub(crate) use job::{RenderStep, Survey};
use layout::Layout;
use lineup::{Lineup, NONE};
use navigation::Navigator;
use overlay::Overlay;
pub use pace::Pace;
use scene_file::SceneFile;
pub use screen::Screen;
use side::{Side, Stage};
use viewpoint::Viewpoint;

use crate::catalogue::Catalogue;
use crate::{Overrides, failure, scene_input};

const DEFAULT_SIZE: (u32, u32) = (800, 600);
/// A shorter pause is part of a move, as between two steps of the mouse.
const STILLNESS: Duration = Duration::from_millis(200);
const MESSAGE_TIME: Duration = Duration::from_secs(6);
/// In seconds. After a longer gap, as when the process was stopped, the camera must not leap.
const LONGEST_TICK: f64 = 0.25;

/// What a live view is asked to show. An empty list leaves the choice to a config or the default.
pub struct ViewerSpec {
    /// A scene file, a model, a config, or the name of a bundled scene.
    pub input: PathBuf,
    pub samplers: Vec<String>,
    pub filters: Vec<String>,
    pub temporals: Vec<String>,
    pub posts: Vec<String>,
    /// While the picture moves, and once it has been still for long.
    pub spp: u32,
    pub still_spp: u32,
    pub size: Option<(u32, u32)>,
    pub playback: Playback,
    /// The folder for saved scenes.
    pub out: PathBuf,
    /// The lines that list the keys.
    pub help: Vec<String>,
    pub overrides: Overrides,
    pub plugin_folders: Vec<PathBuf>,
    pub pool: Pool,
}

/// How the scene's own animation goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Playback {
    Paused,
    RealTime,
    /// One frame of the sequence after another, so that every machine renders the same ones.
    EveryFrame,
}

pub struct Viewer {
    spec: ViewerSpec,
    stage: Stage,
    lineup: Lineup,
    catalogues: Receiver<Result<Catalogue>>,
    /// Or why the scene cannot be saved.
    scene_file: Result<SceneFile>,
    has_animated_groups: bool,
    /// The scene's own camera, and how far ahead it orbits.
    start: (Viewpoint, f64),
    navigator: Navigator,
    flight: Flight,
    sight: Sight,
    /// When the sight last changed, and when the last input came.
    moved: Instant,
    updated: Instant,
    refines: bool,
    /// From left to right.
    sides: Vec<Side>,
    layout: Layout,
    overlay: Overlay,
    message: Option<(String, Instant)>,
    pace: Pace,
    screen: Screen,
}

impl Viewer {
    /// Reads the scene and finds the plugins.
    pub fn open(spec: ViewerSpec) -> Result<Self> {
        let ViewerSpec { input, overrides, pool, .. } = &spec;
        let config = scene_input::config(input)?;
        let config = config.as_ref();
        let catalogues = reload::catalogues(spec.plugin_folders.clone(), *pool);
        let mut worker = Stage::worker(pool);
        let (source, settings, facts) =
            scene_input::open(input, config, overrides, (spec.size, DEFAULT_SIZE), &mut worker)?;
        let surveyed =
            failure::without_plugins(&mut worker, &Survey(source.clone()), "the renderer")?;
        let lists =
            [&spec.samplers, &spec.filters, &spec.temporals, &spec.posts].map(Vec::as_slice);
        let lineup =
            Lineup::new(catalogues.recv()??, lists, overrides.kernel(), config, facts.is_textured)?;

        let stage = Stage { source, facts, pool: *pool, spp: spec.spp };
        let choices = lineup.first_choices().into_iter().zip([worker, Stage::worker(pool)]);
        let sides: Vec<_> =
            choices.map(|(choice, worker)| Side::new(choice, worker, &lineup, &stage)).collect();
        let config_file = config.map(|config| config.file.as_path());
        Ok(Self {
            scene_file: SceneFile::read(&stage.facts.files, surveyed.staging, config_file),
            has_animated_groups: surveyed.has_animated_groups,
            start: (surveyed.viewpoint, surveyed.orbit_distance),
            navigator: Navigator::new(surveyed.viewpoint, surveyed.orbit_distance),
            flight: Flight::new(stage.facts.frame_rate),
            sight: Sight { settings, viewpoint: None, seconds: None },
            moved: Instant::now(),
            updated: Instant::now(),
            refines: true,
            layout: Layout::new(sides.len() > 1),
            overlay: Overlay { active: sides.len() - 1, ..Overlay::default() },
            message: None,
            pace: Pace::default(),
            screen: Screen::default(),
            spec,
            stage,
            lineup,
            catalogues,
            sides,
        })
    }

    /// The size that the window should open at.
    pub fn size(&self) -> (u32, u32) {
        (self.sight.settings.width, self.sight.settings.height)
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    pub fn pace(&self) -> &Pace {
        &self.pace
    }

    /// Why a side has no picture, if one has failed.
    pub fn failure(&self) -> Option<&String> {
        self.sides.iter().find_map(Side::failure)
    }

    pub fn is_on_divider(&self, input: &Input) -> bool {
        self.layout.is_on_divider(input)
    }

    /// The scene and each side's plugins.
    pub fn title(&self) -> String {
        let method = |side: &Side| {
            let names = side.choice.iter().filter(|name| *name != NONE).map(String::as_str);
            names.collect::<Vec<_>>().join(", ") + side.failure().map_or("", |_| " (failed)")
        };
        let methods: Vec<_> = self.sides.iter().map(method).collect();
        format!("{}: {} - aalab", self.name(), methods.join(" | "))
    }

    fn name(&self) -> String {
        self.spec.input.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Follows the user and the workers, and says whether the screen has changed. It never waits.
    /// The thread that opened the viewer is unparked when there is a new picture to call it for.
    pub fn update(&mut self, input: &Input) -> bool {
        let seconds = std::mem::replace(&mut self.updated, Instant::now()).elapsed().as_secs_f64();
        let (sight, divider) = (self.sight, self.layout.divider);
        self.reload();
        input.commands.iter().for_each(|command| self.obey(*command, input));
        self.steer(input, seconds.min(LONGEST_TICK));
        if self.sight != sight {
            self.moved = self.updated;
        }
        let has_new_picture = self.exchange();
        let overlay = self.describe();
        let is_changed = has_new_picture
            || !input.commands.is_empty()
            || overlay != self.overlay
            || divider != self.layout.divider
            || self.size() != (self.screen.width as u32, self.screen.height as u32);
        if is_changed {
            self.screen.resize(self.size());
            overlay.draw(&self.sides, &self.layout, &mut self.screen);
            self.overlay = overlay;
        }
        is_changed
    }

    fn say(&mut self, message: String) {
        self.message = Some((message, Instant::now()));
    }

    fn announce(&mut self, outcome: Result<String>) {
        match &outcome {
            Ok(message) => log::info!("{message}"),
            Err(error) => log::warn!("{error:#}"),
        }
        self.say(outcome.unwrap_or_else(|error| format!("{error:#}")));
    }

    fn reload(&mut self) {
        match self.catalogues.try_iter().last() {
            None => {}
            Some(Err(error)) => self.announce(Err(error)),
            Some(Ok(catalogue)) => {
                self.lineup.catalogue = catalogue;
                let take = |side: &mut Side| side.take_plugins(&self.lineup, &self.stage);
                if Vec::from_iter(self.sides.iter_mut().map(take)).contains(&true) {
                    self.announce(Ok("Swapped in the changed plugins".into()));
                }
            }
        }
    }

    fn obey(&mut self, command: Command, input: &Input) {
        let side = &mut self.sides[self.overlay.active];
        match command {
            Command::Step(kind, places) => {
                self.lineup.step(&mut side.choice, kind, places);
                side.take_plugins(&self.lineup, &self.stage);
            }
            Command::MipLevels if self.sight.settings.is_light_2d() => {
                self.say("light-2d reads no texture, so it has no mip levels".into());
            }
            Command::MipLevels => side.shows_mip_levels ^= true,
            Command::Divide => self.divide(),
            Command::OtherSide => self.overlay.active = self.sides.len() - 1 - self.overlay.active,
            Command::Magnify(doublings) => self.layout.magnify(doublings, input),
            Command::Speed(doublings) => {
                self.navigator.double_pace(doublings);
                self.say(format!("Speed x{}", self.navigator.pace));
            }
            Command::Refine => self.refines ^= true,
            Command::Play if self.spec.playback == Playback::Paused => {
                self.spec.playback = Playback::RealTime;
                // Unless groups move, the camera is all that there is to play.
                self.sight.viewpoint.take_if(|_| !self.has_animated_groups);
            }
            Command::Play => self.spec.playback = Playback::Paused,
            Command::Reset => {
                self.navigator = Navigator::new(self.start.0, self.start.1);
                (self.sight.viewpoint, self.sight.seconds) = (None, None);
            }
            Command::Retry => self.sides.iter_mut().for_each(Side::retry),
            Command::SaveCamera => {
                self.announce(self.save("camera", &[(0.0, self.navigator.viewpoint)], &[]));
            }
            Command::SaveFlight => {
                let flags = ["--frames".into(), self.flight.frames().to_string()];
                let outcome = self.save("flight", &self.flight.keyframes(), &flags);
                if outcome.is_ok() {
                    self.flight.clear();
                }
                self.announce(outcome);
            }
            Command::Help if self.overlay.help.is_empty() => {
                self.overlay.help = self.spec.help.clone()
            }
            Command::Help => self.overlay.help.clear(),
        }
    }

    /// Adds a copy of the only side, or keeps only the active one.
    fn divide(&mut self) {
        if let [only] = &self.sides[..] {
            let worker = Stage::worker(&self.stage.pool);
            self.sides.push(Side::new(only.choice.clone(), worker, &self.lineup, &self.stage));
        } else {
            self.sides.remove(1 - self.overlay.active);
        }
        self.overlay.active = self.sides.len() - 1;
        self.layout.divider = Layout::new(self.sides.len() > 1).divider;
    }

    fn save(&self, what: &str, keyframes: &[(f64, Viewpoint)], flags: &[String]) -> Result<String> {
        let refuse = |error: &anyhow::Error| anyhow::anyhow!("cannot save the {what}: {error:#}");
        let (file, stem) =
            (self.scene_file.as_ref().map_err(refuse)?, format!("{}-{what}", self.name()));
        let path = file.save(keyframes, &self.spec.out, &stem).map_err(|error| refuse(&error))?;
        let words = ["render".to_owned(), path.to_string_lossy().into()];
        Ok(format!("Saved the {what}: {}", platform::command_line(words.iter().chain(flags))))
    }

    /// Brings the sight up to date with the window's size, the user's moves and the animation.
    fn steer(&mut self, input: &Input, seconds: f64) {
        let (width, height) = input.size;
        // A window may have no size while it is hidden.
        if limits::check_image_size(width, height).is_ok() {
            self.sight.settings = Settings { width, height, ..self.sight.settings };
        }
        let before = self.navigator.viewpoint;
        if let Some((drag, by)) = self.layout.follow_pointer(input) {
            self.navigator.drag(drag, by);
        }
        self.navigator.fly(input, seconds / self.layout.magnifier.factor as f64);
        if self.navigator.viewpoint != before {
            // A flight starts where the user takes the camera over.
            if self.sight.viewpoint.replace(self.navigator.viewpoint).is_none() {
                self.flight.clear();
            }
            if !self.has_animated_groups {
                self.spec.playback = Playback::Paused;
            }
        }
        self.flight.add(before, self.navigator.viewpoint, seconds);
        if self.spec.playback == Playback::RealTime {
            *self.sight.seconds.get_or_insert(0.0) += seconds;
        }
    }

    /// Takes the workers' pictures, and asks for the next. Says whether any is new.
    fn exchange(&mut self) -> bool {
        let still_spp = if self.refines { self.spec.still_spp } else { self.spec.spp };
        for side in &mut self.sides {
            side.collect(side.shot(self.sight, still_spp).as_ref(), &self.stage);
        }
        let is_counting = self.spec.playback == Playback::EveryFrame;
        let waits = |side: &Side| side.is_awaited() || is_counting && side.is_busy();
        if self.sides.iter().any(waits) {
            return false;
        }
        let steps: Vec<_> = self.sides.iter_mut().filter_map(Side::present).collect();
        let shown = || self.sides.iter().filter_map(|side| side.shown.as_ref());
        if steps.iter().any(|step| step.number == 0) {
            let cpu_seconds = shown().filter_map(|shown| shown.drawn.cost).map(|cost| cost.1).sum();
            self.pace.add_frame(Instant::now(), cpu_seconds);
            // The user takes the camera over where the animation has brought it.
            if self.sight.viewpoint.is_none()
                && let Some(shown) = shown().find(|shown| shown.shot.sight.viewpoint.is_none())
            {
                self.navigator.viewpoint = shown.drawn.viewpoint;
            }
        }
        if is_counting {
            self.sight.seconds = Some(f64::from(self.pace.frames()) / self.stage.facts.frame_rate);
        }
        let is_loading =
            self.sides.iter().any(|side| side.failure().is_none() && !side.is_current());
        let is_still = self.moved.elapsed() > STILLNESS;
        for side in &mut self.sides {
            if let Some(shot) = side.shot(self.sight, still_spp)
                && side.advance(shot, is_still, &self.stage).is_some_and(|step| step.number == 0)
            {
                self.pace.begin_frame(Instant::now());
            }
        }
        if is_loading {
            self.pace.forget();
        }
        !steps.is_empty()
    }

    fn describe(&self) -> Overlay {
        let caption =
            |side: &Side| [self.lineup.describe(&side.choice), vec![overlay::state_of(side)]];
        let frame_time = (self.pace.frame_seconds())
            .map(|seconds| format!("{:.1} ms/frame ({:.0} fps)", 1e3 * seconds, seconds.recip()));
        let factor = self.layout.magnifier.factor;
        let states = [
            frame_time,
            self.sight.seconds.map(|seconds| format!("at {seconds:.1} s")),
            (factor > 1).then(|| format!("magnified x{factor}")),
            (!self.refines).then(|| "not refining".into()),
            Some("H: keys".into()),
        ];
        let message = self.message.iter().filter(|(_, since)| since.elapsed() < MESSAGE_TIME);
        let states = states.into_iter().flatten().collect::<Vec<_>>().join("   ");
        Overlay {
            captions: self.sides.iter().map(|side| caption(side).concat()).collect(),
            active: self.overlay.active,
            footer: message.map(|(text, _)| text.clone()).chain([states]).collect(),
            help: self.overlay.help.clone(),
        }
    }
}
