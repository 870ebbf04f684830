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

/// The values of the bytes that start a text, if they are all in the usual spelling.
#[inline(always)]
fn usual_bytes(text: &[u8; (BLOCK + 3) * USUAL_LENGTH]) -> Option<[u8; BLOCK]> {
    let row = |at: usize| u8x16::from_array(*text[at * USUAL_LENGTH..].first_chunk().unwrap_or(&[0; _]));
    let mut rows: [u8x16; BLOCK] = std::array::from_fn(row);
    // Four such rounds turn rows into columns.
    for _ in 0..4 {
        let last = rows;
        for at in 0..BLOCK / 2 {
            let (upper, lower) = (last[at], last[at + BLOCK / 2]);
            (rows[2 * at], rows[2 * at + 1]) = (upper.interleave_low(lower), upper.interleave_high(lower));
        }
    }
    let ([zeros, marks, high, low, ends, ..], all) = (rows, u8x16::splat);
    let mut faults = zeros ^ b'0' | marks ^ b'x' | (ends ^ b',').min(ends ^ b'\n').min(ends ^ b' ');
    let mut value = |digits: u8x16| {
        let (digit, letter) = (digits - all(b'0'), (digits | all(0x20)) - all(b'a'));
        faults |= digit.saturating_sub(all(9)).min(letter.saturating_sub(all(5)));
        cast::<_, u16x8>(digit.min(letter + all(10)))
    };
    let values = value(high) << 4 | value(low);
    (faults == u8x16::ZERO).then(|| cast(values))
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
        let (mut rest, start) = (&self.text[self.at..], bytes.len());
        for _ in 0..most {
            read_ahead(rest, BLOCK * USUAL_LENGTH);
            let Some(values) = rest.first_chunk().and_then(usual_bytes) else { break };
            bytes.extend_from_slice(&values);
            rest = &rest[BLOCK * USUAL_LENGTH..];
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
