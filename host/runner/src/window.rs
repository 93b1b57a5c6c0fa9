//! The viewer's window and its keys. Only this file knows the windowing crate.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use aalab_engine::viewer::{Command, Drag, Input, Viewer};
use aalab_loader::PluginKind;
use anyhow::{Result, anyhow, ensure};
use minifb::{CursorStyle, InputCallback, Key, MouseButton, MouseMode, ScaleMode, WindowOptions};

pub const KEYS: &str = "\
W A S D, Q E   Fly; sink and rise. Shift hurries
Arrows         Look around
Drag           Left orbits, right looks, middle pans
Wheel          Go nearer or farther
O I            Halve or double the speed
Space          Play or pause the scene's animation
Home           Back to the scene's camera and start
N F T P        Next sampler, filter, temporal method,
               post-process. Shift goes back
V              Add or remove the divider; drag it
Tab            Change the other side
Z              Magnify at the pointer. Shift goes back
M              Show mip levels
R              Refine a still picture, or don't
Enter          Run a crashed plugin again
C              Save the camera as a scene
K              Save the flight as keyframes
H              Show or hide these keys
Esc            Close the window";

const REMEDY: &str = "`aalab render SCENE --frames N` writes a moving picture without one";
/// How often the keys and the mouse are read while no picture arrives.
const POLL: Duration = Duration::from_millis(8);
/// The crate does not tell when a window has been uncovered, so it is drawn again this often.
const REPAINT: Duration = Duration::from_millis(250);

/// Refuses before a large scene is read in vain.
pub fn require_display() -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") {
        return Ok(());
    }
    ensure!(!is_set("WAYLAND_DISPLAY"), "the window needs XWayland, and DISPLAY is not set");
    Err(anyhow!(
        "there is no display to open a window on, since DISPLAY is not set. Over SSH, connect with \
         `ssh -X`; {REMEDY}"
    ))
}

/// Passes on each change of a key. Asking for their state would miss a press between two looks.
struct KeyEvents(Sender<(Key, bool)>);

impl InputCallback for KeyEvents {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        let _ = self.0.send((key, is_down));
    }
}

pub struct Window {
    window: minifb::Window,
    key_events: Receiver<(Key, bool)>,
    held: Vec<Key>,
    had_focus: bool,
    title: String,
    painted: Instant,
}

impl Window {
    pub fn open(viewer: &Viewer) -> Result<Self> {
        let ((width, height), title) = (viewer.size(), viewer.title());
        // Scaling would add aliasing of its own.
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..Default::default() };
        let mut window = minifb::Window::new(&title, width as usize, height as usize, options)
            .map_err(|error| {
                let display =
                    std::env::var("DISPLAY").map(|name| format!(" on the display {name}"));
                anyhow!("cannot open a window{} ({error}); {REMEDY}", display.unwrap_or_default())
            })?;
        let (sender, key_events) = mpsc::channel();
        window.set_input_callback(Box::new(KeyEvents(sender)));
        window.set_target_fps(0);
        let painted = Instant::now();
        Ok(Self { window, key_events, held: Vec::new(), had_focus: false, title, painted })
    }

    /// Passes input to the viewer, and its screen to the window. Says whether that is still open.
    pub fn serve(&mut self, viewer: &mut Viewer) -> Result<bool> {
        let Some(input) = self.input() else { return Ok(false) };
        if viewer.update(&input) || self.painted.elapsed() > REPAINT {
            let screen = viewer.screen();
            self.window.update_with_buffer(&screen.pixels, screen.width, screen.height)?;
            self.painted = Instant::now();
        } else {
            std::thread::park_timeout(POLL);
            self.window.update();
        }
        self.window.set_cursor_style(match viewer.is_on_divider(&input) {
            true => CursorStyle::ResizeLeftRight,
            false => CursorStyle::Arrow,
        });
        let title = viewer.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(self.window.is_open())
    }

    /// Gives nothing once the user has asked to close the window.
    fn input(&mut self) -> Option<Input> {
        let mut commands = Vec::new();
        for (key, is_down) in self.key_events.try_iter() {
            match (key, is_down) {
                (Key::Escape, true) => return None,
                (_, false) => self.held.retain(|held| *held != key),
                // A held key repeats.
                (_, true) if self.held.contains(&key) => {}
                (_, true) => {
                    commands.extend(command(key, &self.held));
                    self.held.push(key);
                }
            }
        }
        // Another window gets the release of a key that is down now.
        let has_focus = self.window.is_active();
        if std::mem::replace(&mut self.had_focus, has_focus) && !has_focus {
            self.held.clear();
        }
        let axis = |less, more| {
            f64::from(self.held.contains(&more)) - f64::from(self.held.contains(&less))
        };
        let buttons = [
            (MouseButton::Left, Drag::Orbit),
            (MouseButton::Right, Drag::Look),
            (MouseButton::Middle, Drag::Pan),
        ];
        let pressed = buttons.into_iter().find(|(button, _)| self.window.get_mouse_down(*button));
        let (width, height) = self.window.get_size();
        let (x, y) = self.window.get_mouse_pos(MouseMode::Pass).unwrap_or_default();
        Some(Input {
            size: (width as u32, height as u32),
            commands,
            travel: [axis(Key::A, Key::D), axis(Key::Q, Key::E), axis(Key::S, Key::W)],
            turn: [axis(Key::Left, Key::Right), axis(Key::Up, Key::Down)],
            hurries: has_shift(&self.held),
            pointer: [x.into(), y.into()],
            drag: pressed.map(|(_, drag)| drag),
            // Each system has its own unit for a notch.
            wheel: self.window.get_scroll_wheel().map_or(0.0, |(_, y)| y.clamp(-1.0, 1.0).into()),
        })
    }
}

fn has_shift(held: &[Key]) -> bool {
    held.contains(&Key::LeftShift) || held.contains(&Key::RightShift)
}

fn command(key: Key, held: &[Key]) -> Option<Command> {
    use Key::{LeftAlt, LeftCtrl, LeftSuper, RightAlt, RightCtrl, RightSuper};
    let is_of_desktop = |key: &Key| {
        matches!(key, LeftAlt | RightAlt | LeftCtrl | RightCtrl | LeftSuper | RightSuper)
    };
    let way: i8 = if has_shift(held) { -1 } else { 1 };
    Some(match key {
        _ if held.iter().any(is_of_desktop) => return None,
        Key::N => Command::Step(PluginKind::Sampler, way.into()),
        Key::F => Command::Step(PluginKind::Filter, way.into()),
        Key::T => Command::Step(PluginKind::Temporal, way.into()),
        Key::P => Command::Step(PluginKind::Post, way.into()),
        Key::Z => Command::Magnify(way.into()),
        Key::O => Command::Speed(-1),
        Key::I => Command::Speed(1),
        Key::V => Command::Divide,
        Key::Tab => Command::OtherSide,
        Key::M => Command::MipLevels,
        Key::R => Command::Refine,
        Key::Space => Command::Play,
        Key::Home | Key::Backspace => Command::Reset,
        Key::Enter => Command::Retry,
        Key::C => Command::SaveCamera,
        Key::K => Command::SaveFlight,
        Key::H | Key::F1 => Command::Help,
        _ => return None,
    })
}
