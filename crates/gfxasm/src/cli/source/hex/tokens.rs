//! The input of `mc -disassemble`: byte values, in brackets or loose.

use gfxasm_syntax::{Cursor, Number, hex_digit};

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

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    const SEPARATORS: u64 = 1 << b',' | 1 << b' ' | 1 << b'\t' | 1 << b'\r' | 1 << b'\n';
    SEPARATORS.unbounded_shr(byte.into()) & 1 != 0
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8], bare_hex: bool) -> Self {
        Self { text, at: 0, bare_hex }
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', &self.text[self.at..]).unwrap_or(self.text.len() - self.at);
    }
}

impl Iterator for Tokens<'_> {
    type Item = (Token, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let pair = |high: u8, low: u8| Some(hex_digit(high)? << 4 | hex_digit(low)?);
        loop {
            let start = self.at;
            let (value, length) = match *self.text.get(start..)? {
                [b'0', b'x', high, low, next, ..]
                    if !self.bare_hex & is_separator(next)
                        && let Some(byte) = pair(high, low) =>
                {
                    (Some(byte), 5)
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
