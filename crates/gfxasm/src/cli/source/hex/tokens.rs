//! The input of `mc -disassemble`: byte values, in brackets or loose.

use bytemuck::cast;
use gfxasm_object::read_ahead;
use gfxasm_syntax::{Cursor, Number, hex_digit};
use wide::{u8x16, u16x8};

/// The length of `0x00,`.
const USUAL_LENGTH: usize = 5;
/// So many bytes in that spelling are read at once in vectors.
const BLOCK: usize = 16;

pub enum Token {
    Byte(u8),
    Open,
    Close,
    /// The rest of its line is passed over.
    Other,
}

/// Gives each token with its position.
#[derive(Clone)]
pub struct Tokens<'a> {
    pub text: &'a [u8],
    at: usize,
    /// No block is tried before this position.
    next_block: usize,
    /// Bytes are bare pairs of hex digits.
    bare_hex: bool,
}

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    (byte == b',') | (byte == b'\n') | (byte == b' ') | (byte == b'\t') | (byte == b'\r')
}

fn pair(high: u8, low: u8) -> Option<u8> {
    Some(hex_digit(high)? << 4 | hex_digit(low)?)
}

/// The values of bytes that are all in the usual spelling.
#[inline(always)]
fn usual_bytes(text: &[u8; BLOCK * USUAL_LENGTH]) -> Option<[u8; BLOCK]> {
    const SHAPES: [[[u8; USUAL_LENGTH]; BLOCK]; 4] =
        [[*b"0x\0\0,"; _], [*b"0x\0\0\n"; _], [*b"0x\0\0 "; _], [[!0, !0, 0, 0, !0]; _]];
    let (vector, all) = (|bytes: &[u8], at: usize| u8x16::from_array(bytes.as_chunks().0[at]), u8x16::splat);
    let mut faults = u8x16::ZERO;
    for at in 0..USUAL_LENGTH {
        let [comma, line_end, blank, fixed] = SHAPES.each_ref().map(|shape| vector(shape.as_flattened(), at));
        let bytes = vector(text, at);
        faults |= (bytes ^ comma).min(bytes ^ line_end).min(bytes ^ blank) & fixed;
    }
    let [first, second] = [0, BLOCK / 2].map(|start| {
        let pair = |at: usize| u16::from_le_bytes([2, 3].map(|digit| text[(start + at) * USUAL_LENGTH + digit]));
        let digits: u8x16 = cast(u16x8::from_array(std::array::from_fn(pair)));
        let (digit, letter) = (digits - all(b'0'), (digits | all(0x20)) - all(b'a'));
        faults |= digit.saturating_sub(all(9)).min(letter.saturating_sub(all(5)));
        let pairs: u16x8 = cast(digit.min(letter + all(10)));
        cast((pairs << 4 | pairs >> 8) & u16x8::splat(0xff))
    });
    (faults == u8x16::ZERO).then(|| u8x16::narrow_i16x8(first, second).to_array())
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8], bare_hex: bool) -> Self {
        Self { text, at: 0, next_block: if bare_hex { usize::MAX } else { 0 }, bare_hex }
    }

    /// Appends the blocks that follow in the usual spelling, up to `most` bytes.
    #[inline(always)]
    pub fn read_usual(&mut self, most: usize, bytes: &mut Vec<u8>) {
        if self.at >= self.next_block {
            self.read_blocks(most / BLOCK, bytes);
        }
    }

    #[inline(never)]
    fn read_blocks(&mut self, most: usize, bytes: &mut Vec<u8>) {
        let (blocks, start) = (self.text[self.at..].as_chunks().0, bytes.len());
        for (block, number) in blocks.iter().zip(0..most) {
            read_ahead(blocks[number..].as_flattened(), block.len());
            let Some(values) = usual_bytes(block) else { break };
            bytes.extend_from_slice(&values);
        }
        self.at += (bytes.len() - start) * USUAL_LENGTH;
        self.next_block = self.at + if bytes.len() - start < most * BLOCK { BLOCK * USUAL_LENGTH } else { 0 };
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', &self.text[self.at..]).unwrap_or(self.text.len() - self.at);
    }
}

impl Iterator for Tokens<'_> {
    type Item = (Token, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let start = self.at;
            let (value, length) = match *self.text.get(start..)? {
                [b'0', b'x', high, low, next, ..]
                    if !self.bare_hex
                        && is_separator(next)
                        && let Some(byte) = pair(high, low) =>
                {
                    (Some(byte), USUAL_LENGTH)
                }
                [] => return None,
                [byte, ..] if is_separator(byte) => {
                    self.at += 1;
                    continue;
                }
                [b'#', ..] => {
                    self.skip_line();
                    continue;
                }
                [bracket @ (b'[' | b']'), ..] => {
                    self.at += 1;
                    return Some((if bracket == b'[' { Token::Open } else { Token::Close }, start));
                }
                [high, low, ..] if self.bare_hex => (pair(high, low), 2),
                _ if self.bare_hex => (None, 1),
                ref rest => read_number(rest),
            };
            self.at += length;
            let Some(value) = value else {
                self.skip_line();
                return Some((Token::Other, start));
            };
            return Some((Token::Byte(value), start));
        }
    }
}

/// llvm-mc takes any integer below 256. Gives the token's length too.
#[inline(never)]
fn read_number(text: &[u8]) -> (Option<u8>, usize) {
    let mut cursor = Cursor::new(text);
    let value = if let Ok(Some(Number::Integer(value))) = cursor.number() { u8::try_from(value).ok() } else { None };
    (value, cursor.at.max(1))
}
