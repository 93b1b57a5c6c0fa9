//! What the user does, in terms that no window system has a part in.

use aalab_loader::PluginKind;

/// The state of the keys and the mouse at one moment, and what has happened since the last.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// Of the window, in pixels.
    pub size: (u32, u32),
    pub commands: Vec<Command>,
    /// To the right, up and ahead, each from -1 to 1.
    pub travel: [f64; 3],
    /// To the right and down, each from -1 to 1.
    pub turn: [f64; 2],
    pub hurries: bool,
    /// In pixels from the window's top left.
    pub pointer: [f64; 2],
    pub drag: Option<Drag>,
    /// Notches away from the user.
    pub wheel: f64,
}

/// What a held mouse button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drag {
    /// Or else it moves the divider, if it was pressed there.
    Orbit,
    Look,
    Pan,
}

/// What one press of a key asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Goes this many places along the plugins of a kind.
    Step(PluginKind, isize),
    /// Doubles the magnification this many times.
    Magnify(i32),
    /// Doubles the camera's speed this many times.
    Speed(i32),
    Divide,
    OtherSide,
    MipLevels,
    Refine,
    Play,
    Reset,
    Retry,
    SaveCamera,
    SaveFlight,
    Help,
}
