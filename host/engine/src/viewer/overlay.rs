//! The words and the divider that lie over the pictures.

use super::layout::Layout;
use super::screen::{Corner, Screen, WHITE};
use super::side::Side;

const YELLOW: u32 = 0xff_dd_55;
const RED: u32 = 0xff_99_88;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    /// For each side, its names and its state.
    pub captions: Vec<Vec<String>>,
    /// The side that the keys change.
    pub active: usize,
    pub footer: Vec<String>,
    /// Empty unless it was asked for.
    pub help: Vec<String>,
}

/// What a side's picture is, and what it cost.
pub fn state_of(side: &Side) -> String {
    let state = match &side.shown {
        _ if side.failure().is_some() => return "failed".into(),
        Some(shown) if side.is_current() => match shown.drawn.cost {
            Some((_, seconds)) if shown.shot.sight.settings.is_light_2d() => {
                format!("{} paths/64 pixels, {:.1} ms of CPU", shown.drawn.real_spp, 1e3 * seconds)
            }
            Some((rays, seconds)) => {
                format!("{} spp, {:.1} ms of CPU", (rays * 10.0).round() / 10.0, 1e3 * seconds)
            }
            None => "mip levels".into(),
        },
        _ => "loading".into(),
    };
    match side.busy_seconds() {
        0 => state,
        seconds => format!("{state}; busy for {seconds} s"),
    }
}

impl Overlay {
    /// Draws the whole window.
    pub fn draw(&self, sides: &[Side], layout: &Layout, screen: &mut Screen) {
        let (all, columns) = (0..screen.width, layout.columns(screen.width));
        for (index, (side, columns)) in sides.iter().zip(&columns).enumerate() {
            let image = side.shown.as_ref().map(|shown| &shown.drawn.image);
            screen.paste(image, columns.clone(), layout.magnifier);
            let colour = if sides.len() > 1 && index == self.active { YELLOW } else { WHITE };
            let corner = [Corner::TopLeft, Corner::TopRight][index];
            screen.panel(&self.captions[index], colour, columns.clone(), corner);
            if let Some(reason) = side.failure() {
                let lines = reason.lines().chain(["", "It is tried again when it changes"]);
                let lines: Vec<_> = lines.map(str::to_owned).collect();
                screen.panel(&lines, RED, columns.clone(), Corner::Middle);
            }
        }
        if let [_, right] = &columns[..] {
            let (middle, height) = (screen.height / 2, screen.height);
            let mut bar = |half_width: usize, top, height, colour| {
                let left = right.start.saturating_sub(half_width);
                screen.paint([left, top], [2 * half_width, height], |_| colour);
            };
            bar(1, 0, height, WHITE);
            bar(5, middle.saturating_sub(17), 34, 0);
            bar(4, middle.saturating_sub(16), 32, WHITE);
        }
        let shown = sides.iter().filter_map(|side| side.shown.as_ref());
        let legend = shown.map(|shown| shown.drawn.image.legend_rows()).max().unwrap_or(0);
        screen.panel(&self.footer, WHITE, all.clone(), Corner::BottomLeft(legend));
        if !self.help.is_empty() {
            screen.panel(&self.help, WHITE, all, Corner::Middle);
        }
    }
}
