//! A zlib stream (RFC 1950 and 1951) of the rows of an RGB PNG, which looks only for whole pixels.
//!
//! Renders repeat single colours. The fast general compressors miss matches that short, and those
//! that find them search at every byte. This searches once a pixel.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const WINDOW: usize = 32_768;
const LONGEST_MATCH: usize = 258;
const LONGEST_CODE: u8 = 15;
const HASH_BITS: u32 = 14;
/// A block, with codes of its own, ends at the first row after this many tokens.
const BLOCK_TOKENS: usize = 16_384;
const END_OF_BLOCK: usize = 256;
const LITERALS_AND_LENGTHS: usize = 286;
const DISTANCES: usize = 30;

/// `rows` holds rows of `stride` bytes: a filter's number, and then pixels.
pub fn compress(rows: &[u8], stride: usize) -> Vec<u8> {
    let mut output = Bits { bytes: vec![0x78, 0x01], length: 2, pending: 0, count: 0 };
    let mut matcher = Matcher::new(rows);
    let mut block = Block::new();
    for start in (0..rows.len()).step_by(stride) {
        matcher.add_row(start, start + stride, &mut block);
        let is_last = start + stride == rows.len();
        if is_last || block.tokens.len() >= BLOCK_TOKENS {
            block.write(is_last, &mut output);
        }
    }
    let mut bytes = output.finish();
    bytes.extend(simd_adler32::adler32(&rows).to_be_bytes());
    bytes
}

/// Roughly the bits that [`compress`] would take.
pub fn estimate(rows: &[u8], stride: usize) -> f64 {
    let (mut matcher, mut block) = (Matcher::new(rows), Block::new());
    for start in (0..rows.len()).step_by(stride) {
        matcher.add_row(start, start + stride, &mut block);
    }
    let entropy = |counts: &[u32]| {
        let total = f64::from(counts.iter().sum::<u32>());
        let used = counts.iter().filter(|count| **count > 0).map(|count| f64::from(*count));
        used.map(|count| count * (total / count).log2()).sum::<f64>()
    };
    let extra = block.distances.iter().zip(0_u32..).map(|(count, at)| count * (at.max(2) / 2 - 1));
    entropy(&block.symbols) + entropy(&block.distances) + extra.map(f64::from).sum::<f64>()
}

struct Matcher {
    /// The rows, with room to load a word anywhere in them.
    bytes: Vec<u8>,
    /// Where a pixel, and a pair of pixels, was last seen, by its hash.
    last: [Box<[u32; 1 << HASH_BITS]>; 2],
}

impl Matcher {
    fn new(rows: &[u8]) -> Self {
        let table = || vec![0; 1 << HASH_BITS].try_into().expect("it has that length");
        Self { bytes: [rows, &[0; 8]].concat(), last: [table(), table()] }
    }

    fn add_row(&mut self, start: usize, end: usize, block: &mut Block) {
        let (bytes, [singles, pairs]) = (&self.bytes[..], &mut self.last);
        let word = |at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().expect("8 bytes"));
        let hash =
            |key: u64| (key.wrapping_mul(0x9e37_79b1_85eb_ca87) >> (64 - HASH_BITS)) as usize;
        block.add_filter(bytes[start]);
        // What a filter leaves of one pixel mostly takes fewer bits than a match does.
        let reach = if bytes[start] == 0 { WINDOW } else { 0 };
        let mut at = start + 1;
        while at < end {
            let here = word(at);
            let single = std::mem::replace(&mut singles[hash(here << 40)], at as u32) as usize;
            let pair = std::mem::replace(&mut pairs[hash(here << 16)], at as u32) as usize;
            let has_pair = (at - pair <= WINDOW) & ((word(pair) ^ here) << 16 == 0);
            let has_single = (at - single <= reach) & ((word(single) ^ here) << 40 == 0);
            if has_pair & (at + 6 <= end) {
                let most = LONGEST_MATCH.min(end - at);
                let mut length = 6;
                while length < most {
                    let equal = (word(pair + length) ^ word(at + length)).trailing_zeros() / 8;
                    length += equal as usize;
                    if equal < 8 {
                        break;
                    }
                }
                let length = length.min(most) / 3 * 3;
                block.add_match(length, at - pair);
                at += length;
                let last = word(at - 3);
                singles[hash(last << 40)] = at as u32 - 3;
                pairs[hash(last << 16)] = at as u32 - 3;
            } else {
                if has_single {
                    block.add_match(3, at - single);
                } else {
                    block.add_pixel([here as u8, (here >> 8) as u8, (here >> 16) as u8]);
                }
                at += 3;
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Token {
    Filter(u8),
    Pixel([u8; 3]),
    /// The length less 3, and the distance less 1.
    Match(u8, u16),
}

/// Tokens, and how often each symbol of the two alphabets is in them.
struct Block {
    tokens: Vec<Token>,
    symbols: [u32; LITERALS_AND_LENGTHS],
    distances: [u32; DISTANCES],
}

impl Block {
    fn new() -> Self {
        Self { tokens: Vec::new(), symbols: [0; _], distances: [0; _] }
    }

    fn add_filter(&mut self, filter: u8) {
        self.symbols[usize::from(filter)] += 1;
        self.tokens.push(Token::Filter(filter));
    }

    #[inline(always)]
    fn add_pixel(&mut self, pixel: [u8; 3]) {
        pixel.iter().for_each(|byte| self.symbols[usize::from(*byte)] += 1);
        self.tokens.push(Token::Pixel(pixel));
    }

    #[inline(always)]
    fn add_match(&mut self, length: usize, distance: usize) {
        let (length, distance) = ((length - 3) as u8, (distance - 1) as u16);
        self.symbols[usize::from(LENGTH_SYMBOLS[usize::from(length)].0)] += 1;
        self.distances[usize::from(symbol_of(distance, 1).0)] += 1;
        self.tokens.push(Token::Match(length, distance));
    }

    /// Writes the block with dynamic codes (section 3.2.7), and empties it.
    fn write(&mut self, is_last: bool, output: &mut Bits) {
        self.symbols[END_OF_BLOCK] = 1;
        // A code must be complete, which takes two symbols.
        self.distances[..2].iter_mut().for_each(|count| *count = 1.max(*count));
        let (symbols, distances) = (codes(&self.symbols), codes(&self.distances));
        output.reserve(256 + 6 * self.tokens.len());
        output.put((u64::from(is_last) | 2 << 1, 3));
        output.put((
            (LITERALS_AND_LENGTHS as u64 - 257) | (DISTANCES as u64 - 1) << 5 | 15 << 10,
            14,
        ));
        // The codes' lengths take four bits each: the three symbols for runs are not used.
        (0..19).for_each(|symbol| output.put((if symbol < 3 { 0 } else { 4 }, 3)));
        for (_, length) in symbols.iter().chain(&distances) {
            output.put((u64::from(length.reverse_bits() >> 28), 4));
        }
        let with_extra = |codes: &[Code], value: u16, (symbol, extra): (u16, u32)| {
            join(codes[usize::from(symbol)], (u64::from(value) & ((1 << extra) - 1), extra))
        };
        let lengths: [Code; 256] =
            std::array::from_fn(|at| with_extra(&symbols, at as u16, LENGTH_SYMBOLS[at]));
        let literal = |byte: u8| symbols[usize::from(byte)];
        for token in self.tokens.drain(..) {
            output.put(match token {
                Token::Filter(filter) => literal(filter),
                Token::Pixel([red, green, blue]) => {
                    join(join(literal(red), literal(green)), literal(blue))
                }
                Token::Match(length, distance) => join(
                    lengths[usize::from(length)],
                    with_extra(&distances, distance, symbol_of(distance, 1)),
                ),
            });
        }
        output.put(symbols[END_OF_BLOCK]);
        (self.symbols, self.distances) = ([0; _], [0; _]);
    }
}

/// The symbol of a length or a distance, counted from the least, and its number of extra bits
/// (section 3.2.5). A symbol stands for the leading bit of `value` and the `kept` bits after it.
#[inline(always)]
const fn symbol_of(value: u16, kept: u32) -> (u16, u32) {
    let extra = (value | 1 << kept).ilog2() - kept;
    (((extra as u16) << kept) + (value >> extra), extra)
}

const LENGTH_SYMBOLS: [(u16, u32); 256] = {
    let mut table = [(285, 0); 256];
    let mut length = 0;
    while length < 255 {
        let (symbol, extra) = symbol_of(length as u16, 2);
        table[length] = (257 + symbol, extra);
        length += 1;
    }
    table
};

/// Bits, with the first in the lowest place, and their number.
type Code = (u64, u32);

#[inline(always)]
fn join(first: Code, second: Code) -> Code {
    (first.0 | second.0 << first.1, first.1 + second.1)
}

/// The canonical Huffman code for these counts (section 3.2.2).
fn codes<const COUNT: usize>(counts: &[u32; COUNT]) -> [Code; COUNT] {
    // Raising the rare symbols' counts makes the tree shallower.
    let mut floors = (0..).map(|power| code_lengths(counts, 1 << power));
    let lengths = floors.find(|lengths| lengths.iter().all(|length| *length <= LONGEST_CODE));
    let lengths = lengths.expect("equal counts give a shallow tree");
    let mut next = [0_u32; LONGEST_CODE as usize + 2];
    for length in 1..=usize::from(LONGEST_CODE) {
        let count = lengths.iter().filter(|each| usize::from(**each) == length).count();
        next[length + 1] = (next[length] + count as u32) << 1;
    }
    lengths.map(|length| {
        let code = next[usize::from(length)];
        next[usize::from(length)] += 1;
        (u64::from(code.reverse_bits()) >> (32 - length), length.into())
    })
}

fn code_lengths<const COUNT: usize>(counts: &[u32; COUNT], floor: u32) -> [u8; COUNT] {
    let used = counts.iter().enumerate().filter(|(_, count)| **count > 0);
    let mut roots: BinaryHeap<_> =
        used.map(|(at, count)| Reverse((floor.max(*count), at))).collect();
    let mut parents = vec![None; COUNT];
    while let (Some(Reverse(first)), Some(Reverse(second))) = (roots.pop(), roots.pop()) {
        let parent = parents.len();
        (parents[first.1], parents[second.1]) = (Some(parent), Some(parent));
        parents.push(None);
        roots.push(Reverse((first.0 + second.0, parent)));
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len()).rev() {
        depths[node] = parents[node].map_or(0, |parent| depths[parent] + 1);
    }
    std::array::from_fn(|symbol| depths[symbol])
}

struct Bits {
    /// The first `length` are written.
    bytes: Vec<u8>,
    length: usize,
    pending: u64,
    count: u32,
}

impl Bits {
    fn reserve(&mut self, bytes: usize) {
        self.bytes.resize(self.length + bytes + 8, 0);
    }

    /// Takes up to 56 bits.
    #[inline(always)]
    fn put(&mut self, code: Code) {
        let (pending, count) = join((self.pending, self.count), code);
        self.bytes[self.length..][..8].copy_from_slice(&pending.to_le_bytes());
        self.length += count as usize / 8;
        (self.pending, self.count) = (pending >> (count & !7), count & 7);
    }

    fn finish(mut self) -> Vec<u8> {
        self.put((0, 7));
        self.bytes.truncate(self.length);
        self.bytes
    }
}
