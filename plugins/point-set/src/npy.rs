//! Reads NumPy's format, which `numpy.lib.format` describes.

use crate::points::{Points, Set, fraction};

pub const MAGIC: &[u8] = b"\x93NUMPY";

pub fn read(bytes: &[u8]) -> Result<Points, String> {
    let damaged = || "its .npy header is damaged".to_owned();
    let (header, data) = split(bytes).ok_or_else(damaged)?;
    let header = String::from_utf8_lossy(header).replace('"', "'");
    let field = |name: &str| {
        let (_, rest) = header.split_once(&format!("'{name}'"))?;
        Some(rest.trim_start_matches([':', ' ']))
    };
    let kind = field("descr").ok_or_else(damaged)?;
    let kind = kind.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
    let (is_big_endian, width) = match kind.map(str::as_bytes) {
        Some(&[order, b'f', width @ (b'2' | b'4' | b'8')]) => (order == b'>', width - b'0'),
        _ => {
            let kind = kind.map_or("records".into(), |kind| format!("the type {kind:.20}"));
            return Err(format!(
                "it holds {kind}; save an array of float16, float32 or float64, from 0 to 1"
            ));
        }
    };
    let is_fortran = field("fortran_order").ok_or_else(damaged)?.starts_with("True");
    let shape = field("shape").and_then(shape).ok_or_else(damaged)?;
    let [sets, count, dimensions] = match shape[..] {
        [count] => [1, count, 1],
        [count, dimensions] => [1, count, dimensions],
        [sets, count, dimensions] => [sets, count, dimensions],
        _ => {
            return Err(format!(
                "its shape is {shape:?}; it must be (points, dimensions) or (sets, points, \
                 dimensions)"
            ));
        }
    };
    let width = usize::from(width);
    match [sets, count, dimensions].into_iter().fold(width, usize::saturating_mul) {
        0 => return Err("it holds no points".into()),
        length if length > data.len() => {
            return Err(format!("it is cut short, at {} of {length} bytes of data", data.len()));
        }
        _ => {}
    }

    let mut coordinates = Vec::with_capacity(sets * count * dimensions);
    for (set, row) in (0..sets).flat_map(|set| (0..count).map(move |row| (set, row))) {
        for axis in 0..dimensions {
            let at = match is_fortran {
                true => (axis * count + row) * sets + set,
                false => (set * count + row) * dimensions + axis,
            };
            let value = float(&data[at * width..][..width], is_big_endian);
            coordinates.push(fraction(value).map_err(|why| match shape.len() {
                3 => format!("row [{set}, {row}]: {why}"),
                _ => format!("row [{row}]: {why}"),
            })?);
        }
    }
    let sets = (0..sets).map(|set| Set { first: set * count, count }).collect();
    Ok(Points { dimensions, coordinates, sets })
}

/// The header and the data. From version 2, the header's length takes four bytes.
fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    match *bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => rest.split_at_checked(u16::from_le_bytes([a, b]).into()),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => {
            rest.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
        }
        _ => None,
    }
}

fn shape(text: &str) -> Option<Vec<usize>> {
    let (sides, _) = text.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote an L after a long integer.
    let sides = sides.split(',').map(|side| side.trim().trim_end_matches('L'));
    sides.filter(|side| !side.is_empty()).map(|side| side.parse().ok()).collect()
}

fn float(bytes: &[u8], is_big_endian: bool) -> f64 {
    let append = |bits: u64, byte: &u8| (bits << 8) | u64::from(*byte);
    let bits = match is_big_endian {
        true => bytes.iter().fold(0, append),
        false => bytes.iter().rev().fold(0, append),
    };
    match bytes.len() {
        8 => f64::from_bits(bits),
        4 => f32::from_bits(bits as u32).into(),
        _ => half(bits as u16),
    }
}

fn half(bits: u16) -> f64 {
    let (exponent, digits) = (i32::from((bits >> 10) & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => digits * 2f64.powi(-24),
        31 if digits == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + digits) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 0 { size } else { -size }
}
