//! Lines of capital letters, each three dots wide and five high.

const TEXT: &[u8] = b"SPHINX OF BLACK QUARTZ JUDGE MY VOW PACK MY BOX WITH FIVE DOZEN LIQUOR JUGS ";

/// A to Z. Each octal digit is one row of dots, from the top.
#[rustfmt::skip]
const LETTERS: [u16; 26] = [
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152,
    0o55655, 0o44447, 0o57755, 0o65555, 0o25552, 0o65644, 0o25573, 0o65655, 0o34216, 0o72222,
    0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247,
];

/// The height of a line in dots, which is also the width of two letters.
pub(super) const DOTS: i32 = 8;

/// Whether a dot of the page is inked.
#[inline(always)]
pub(super) fn is_inked(column: i32, row: i32) -> bool {
    let (line, down, across) = (row / DOTS, row % DOTS - 1, column % 4);
    let character = TEXT[(column / 4 + 29 * line) as usize % TEXT.len()];
    let letter = LETTERS.get(usize::from(character.wrapping_sub(b'A'))).copied().unwrap_or(0);
    (0..5).contains(&down) && across < 3 && letter >> (14 - 3 * down - across) & 1 == 1
}
