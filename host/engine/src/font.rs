//! The lettering of legends and of the viewer.

use font8x8::legacy::BASIC_LEGACY;

/// The width and height of a letter.
pub const GLYPH: usize = 8;

/// The inked pixels of a line, from its top left. A letter outside ASCII is drawn as `?`.
pub fn dots(text: &str) -> impl Iterator<Item = [usize; 2]> {
    text.chars().enumerate().flat_map(|(index, letter)| {
        let rows = BASIC_LEGACY[if letter.is_ascii() { letter } else { '?' } as usize];
        let places = (0..GLYPH * GLYPH).map(|place| [place % GLYPH, place / GLYPH]);
        let inked = places.filter(move |&[column, row]| rows[row] >> column & 1 == 1);
        inked.map(move |[column, row]| [index * GLYPH + column, row])
    })
}
