//! The window's pixels, and how pictures and text get there.

use std::ops::Range;

use super::job::Image;
use crate::font::{self, GLYPH};

pub const WHITE: u32 = 0xff_ff_ff;
const BLANK: u32 = 0x30_30_30;
/// In pixels of the font.
const PADDING: usize = 4;
const LINE: usize = GLYPH + 3;

/// Rows from the top, of pixels as `0xRRGGBB`.
#[derive(Default)]
pub struct Screen {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u32>,
}

/// Shows each pixel as a square, and leaves the one at `anchor` where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Magnifier {
    pub factor: usize,
    pub anchor: [usize; 2],
}

impl Magnifier {
    pub const OFF: Self = Self { factor: 1, anchor: [0; 2] };

    /// The picture's column or row that is shown at one of the window's.
    fn source(&self, axis: usize, place: usize) -> usize {
        (place + self.anchor[axis] * (self.factor - 1)) / self.factor
    }
}

/// Where a panel lies within its columns.
#[derive(Clone, Copy)]
pub enum Corner {
    TopLeft,
    TopRight,
    /// Above this many rows.
    BottomLeft(usize),
    Middle,
}

impl Screen {
    pub fn resize(&mut self, (width, height): (u32, u32)) {
        (self.width, self.height) = (width as usize, height as usize);
        self.pixels.resize(self.width * self.height, BLANK);
    }

    /// Fills these columns from the same columns of a picture. Its legend lies over the last rows.
    pub fn paste(&mut self, image: Option<&Image>, columns: Range<usize>, magnifier: Magnifier) {
        let all = image.map_or(&[][..], |image| image.rgb.as_chunks::<3>().0);
        let (width, height) = image.map_or((1, 0), |image| (image.width, image.height));
        let (picture, legend) = all.split_at(width * height);
        let legend_top = self.height.saturating_sub(image.map_or(0, Image::legend_rows));
        let packed = |&[red, green, blue]: &[u8; 3]| u32::from_be_bytes([0, red, green, blue]);
        for (y, row) in self.pixels.chunks_mut(self.width).enumerate() {
            let (source, magnifier) = match y.checked_sub(legend_top) {
                Some(y) => (legend.chunks(width).nth(y), Magnifier::OFF),
                None => (picture.chunks(width).nth(magnifier.source(1, y)), magnifier),
            };
            let (row, source) = (&mut row[columns.clone()], source.unwrap_or_default());
            match source.get(columns.clone()) {
                Some(source) if magnifier.factor == 1 => {
                    row.iter_mut().zip(source).for_each(|(pixel, rgb)| *pixel = packed(rgb));
                }
                _ => {
                    for (pixel, x) in row.iter_mut().zip(columns.clone()) {
                        *pixel = source.get(magnifier.source(0, x)).map_or(BLANK, packed);
                    }
                }
            }
        }
    }

    /// Changes the pixels of a rectangle that are on the screen.
    pub fn paint(
        &mut self,
        [x, y]: [usize; 2],
        [width, height]: [usize; 2],
        paint: impl Fn(u32) -> u32,
    ) {
        for row in self.pixels.chunks_mut(self.width).skip(y).take(height) {
            row.iter_mut().skip(x).take(width).for_each(|pixel| *pixel = paint(*pixel));
        }
    }

    /// Writes lines on a darkened ground. They are wrapped to stay within `columns`.
    pub fn panel(&mut self, lines: &[String], colour: u32, columns: Range<usize>, corner: Corner) {
        let zoom = 1 + self.height / 1000;
        let letters = (columns.len() / zoom).saturating_sub(2 * PADDING) / GLYPH;
        let most_lines = (self.height / zoom).saturating_sub(2 * PADDING) / LINE;
        if letters < 8 || most_lines == 0 {
            return;
        }
        let mut lines: Vec<_> = lines.iter().flat_map(|line| wrapped(line, letters)).collect();
        // A traceback says most at its end, and a reason at its start.
        if lines.len() > most_lines {
            let kept = most_lines / 2;
            lines.splice(kept..=kept + lines.len() - most_lines, ["...".to_owned()]);
        }
        let longest = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let size = [longest * GLYPH, lines.len() * LINE].map(|side| (side + 2 * PADDING) * zoom);
        let spare = [columns.len() - size[0], self.height - size[1]];
        let [x, y] = match corner {
            Corner::TopLeft => [0, 0],
            Corner::TopRight => [spare[0], 0],
            Corner::BottomLeft(rows) => [0, spare[1].saturating_sub(rows)],
            Corner::Middle => spare.map(|spare| spare / 2),
        };
        self.paint([columns.start + x, y], size, |pixel| pixel >> 3 & 0x1f_1f_1f);
        for (index, line) in lines.iter().enumerate() {
            for [right, down] in font::dots(line) {
                let [right, down] =
                    [right, down + index * LINE + 2].map(|own| (own + PADDING) * zoom);
                self.paint([columns.start + x + right, y + down], [zoom; 2], |_| colour);
            }
        }
    }
}

/// Breaks at a space where there is one.
fn wrapped(line: &str, letters: usize) -> Vec<String> {
    let all: Vec<char> = line.chars().collect();
    let (mut rest, mut lines) = (&all[..], Vec::new());
    while rest.len() > letters {
        let space = rest[..=letters].iter().rposition(|letter| *letter == ' ').filter(|at| *at > 0);
        lines.push(rest[..space.unwrap_or(letters)].iter().collect());
        rest = &rest[space.map_or(letters, |at| at + 1)..];
    }
    lines.push(rest.iter().collect());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen(size: (u32, u32)) -> Screen {
        let mut screen = Screen::default();
        screen.resize(size);
        screen
    }

    /// Each pixel's blue is `first` plus its index.
    fn image(width: u8, height: usize, rows: u8, first: u8) -> Image {
        let rgb = Vec::from_iter((0..width * rows).flat_map(|index| [0, 0, first + index]));
        Image { width: width.into(), height, rgb: rgb.into() }
    }

    #[test]
    fn two_sides_make_one_picture_and_magnify_about_one_point() {
        let mut screen = screen((4, 2));
        let mut paste = |magnifier| {
            screen.paste(Some(&image(4, 2, 2, 0)), 0..1, magnifier);
            screen.paste(Some(&image(4, 2, 2, 10)), 1..4, magnifier);
            screen.pixels.clone()
        };
        assert_eq!(paste(Magnifier::OFF), [0, 11, 12, 13, 4, 15, 16, 17]);
        assert_eq!(paste(Magnifier { factor: 2, anchor: [2, 0] }), [1, 11, 12, 12, 1, 11, 12, 12]);
    }

    #[test]
    fn a_picture_from_before_a_resize_is_padded_and_its_legend_stays_below() {
        let mut screen = screen((3, 3));
        screen.paste(Some(&image(2, 1, 2, 0)), 0..3, Magnifier::OFF);
        assert_eq!(screen.pixels, [0, 1, BLANK, BLANK, BLANK, BLANK, 2, 3, BLANK]);
    }

    #[test]
    fn any_text_stays_within_its_columns() {
        assert_eq!(wrapped("one two three", 7), ["one two", "three"]);
        assert_eq!(wrapped("unbreakable", 7), ["unbreak", "able"]);
        let lines = vec!["caf\u{e9} \u{1b}[0m ".repeat(40); 50];
        for height in [1, 19, 30, 200] {
            let mut screen = screen((300, height));
            screen.panel(&lines, WHITE, 100..200, Corner::Middle);
            let changed = screen.pixels.iter().enumerate().filter(|(_, pixel)| **pixel != BLANK);
            let columns: Vec<_> = changed.map(|(index, _)| index % 300).collect();
            assert_eq!(columns.is_empty(), height == 1);
            assert!(columns.iter().all(|column| (100..200).contains(column)));
        }
    }
}
