//! Numbers such as `.5` and `1.`, which are not JSON but which the course's reader takes.

/// A text with a zero added wherever a number's point lacks a digit on one side.
pub(crate) struct Padded {
    pub text: String,
    /// The offsets of the added zeros in `text`, rising.
    zeros: Vec<usize>,
}

impl Padded {
    pub fn new(original: &str) -> Self {
        let bytes = original.as_bytes();
        let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let (mut text, mut zeros) = (String::with_capacity(original.len()), Vec::new());
        let (mut copied, mut in_string, mut escaped) = (0, false, false);
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = in_string,
                b'"' => in_string = !in_string,
                b'.' if !in_string && is_digit(at.wrapping_sub(1)) != is_digit(at + 1) => {
                    let gap = if is_digit(at + 1) { at } else { at + 1 };
                    text.push_str(&original[copied..gap]);
                    zeros.push(text.len());
                    text.push('0');
                    copied = gap;
                }
                _ => {}
            }
        }
        text.push_str(&original[copied..]);
        Self { text, zeros }
    }

    /// Where an offset in [`Self::text`] lies in the user's file.
    pub fn original_offset(&self, offset: usize) -> usize {
        offset - self.zeros.partition_point(|&zero| zero < offset)
    }
}
