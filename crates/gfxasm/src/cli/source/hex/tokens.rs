//! The input of `mc -disassemble`: byte values, in brackets or loose.

use gfxasm_syntax::{Cursor, Number, hex_digit};

/// The length of `0x00,`.
pub const USUAL_LENGTH: usize = 5;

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
    /// Bytes are bare pairs of hex digits.
    bare_hex: bool,
}

const SEPARATOR: u8 = 0x10;
const OTHER: u8 = 0x20;

/// The value of each hex digit, and the kind of each other byte.
static KINDS: [u8; 256] = {
    let (mut kinds, mut byte) = ([OTHER; 256], 0);
    while byte < 256 {
        kinds[byte] = match (byte as u8, hex_digit(byte as u8)) {
            (_, Some(digit)) => digit,
            (b',' | b' ' | b'\t' | b'\r' | b'\n', _) => SEPARATOR,
            _ => OTHER,
        };
        byte += 1;
    }
    kinds
};

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    KINDS[usize::from(byte)] == SEPARATOR
}

fn pair(high: u8, low: u8) -> Option<u8> {
    Some(hex_digit(high)? << 4 | hex_digit(low)?)
}

/// The values of bytes that are all in the usual spelling.
#[inline(always)]
fn usual_bytes<const COUNT: usize>(tokens: &[[u8; USUAL_LENGTH]; COUNT]) -> Option<[u8; COUNT]> {
    let (mut prefixes, mut digits, mut separators) = (0, 0, SEPARATOR);
    let values = tokens.each_ref().map(|&[zero, x, high, low, next]| {
        let [high, low, next] = [high, low, next].map(|byte| KINDS[usize::from(byte)]);
        prefixes |= u16::from_le_bytes([zero, x]) ^ u16::from_le_bytes(*b"0x");
        (digits, separators) = (digits | high | low, separators & next);
        high << 4 | low
    });
    (prefixes == 0 && digits < 16 && separators != 0).then_some(values)
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8], bare_hex: bool) -> Self {
        Self { text, at: 0, bare_hex }
    }

    /// Appends the words that follow in the usual spelling, up to `most` bytes.
    #[inline]
    pub fn read_usual(&mut self, most: usize, bytes: &mut Vec<u8>) {
        let tokens = self.text.get(self.at..).filter(|_| !self.bare_hex).unwrap_or_default().as_chunks().0;
        for word in tokens[..most.min(tokens.len())].as_chunks::<4>().0.iter().map_while(usual_bytes) {
            bytes.extend_from_slice(&word);
            self.at += word.len() * USUAL_LENGTH;
        }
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
                ref rest
                    if !self.bare_hex
                        && let Some([byte]) = rest.first_chunk().and_then(|&token| usual_bytes(&[token])) =>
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
