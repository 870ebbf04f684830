//! A position in one statement, with the tokens that instructions and directives share.

use crate::Error;
use std::{hint::cold_path, ops::Range};
use wide::i8x16;

const NAME_START: u8 = 1;
const NAME_PART: u8 = 2;
const BLANK: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'$' => NAME_START | NAME_PART,
            b'0'..=b'9' | b'?' => NAME_PART,
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c => BLANK,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// For a test of several bytes that takes one branch.
pub(crate) const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [member, rest @ ..] = members {
        (set[*member as usize], members) = (true, rest);
    }
    set
}

/// Whether a name can start with this byte.
#[inline]
pub fn is_name_start(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME_START != 0
}

/// Whether a name can go on with this byte.
#[inline]
pub fn is_name_part(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME_PART != 0
}

/// Whether this byte is white space within a line.
#[inline]
pub const fn is_blank(byte: u8) -> bool {
    CLASSES[byte as usize] & BLANK != 0
}

/// Where a name that goes on at `at` ends, or else an earlier place: it passes only letters, digits and `_`, up to 16.
#[inline(always)]
fn skip_usual_parts(text: &[u8], at: usize) -> usize {
    let Some(last_block) = text.len().checked_sub(16) else { return at };
    // Near the end, the block starts early and its first bits are dropped.
    let from = at.min(last_block);
    let bytes = i8x16::from_array(text[from..].first_chunk::<16>().copied().unwrap_or_default().map(u8::cast_signed));
    let within = |bytes: i8x16, least: u8, most: u8| {
        (bytes + i8x16::splat((0x7f - most) as i8)).simd_gt(i8x16::splat((0x7e - (most - least)) as i8))
    };
    let parts = within(bytes | i8x16::splat(0x20), b'a', b'z')
        | within(bytes, b'0', b'9')
        | bytes.simd_eq(i8x16::splat(b'_' as i8));
    at + (parts.to_bitmask() >> (at - from)).trailing_ones() as usize
}

/// Where a name that goes on at `at` ends.
#[inline(always)]
fn name_end(text: &[u8], at: usize) -> usize {
    #[inline(always)]
    fn goes_on(text: &[u8], at: usize) -> bool {
        text.get(at).is_some_and(|&byte| is_name_part(byte))
    }
    #[cold]
    fn long_name_end(text: &[u8], mut at: usize) -> usize {
        while goes_on(text, at) {
            at = skip_usual_parts(text, at + 1);
        }
        at
    }
    let end = skip_usual_parts(text, at);
    if goes_on(text, end) { long_name_end(text, end) } else { end }
}

/// A position in one statement, which has no comments and no line end. Spans count from the start of `text`.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    /// The statement.
    pub text: &'a [u8],
    /// The next byte to read.
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// Starts at the first byte.
    #[inline]
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// The byte `ahead` places on, or 0 past the end.
    #[inline]
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    /// The next eight bytes, the first one lowest, with zeros past the end.
    #[inline(always)]
    pub(crate) fn window(&self) -> u64 {
        #[cold]
        fn of_short_text(rest: &[u8]) -> u64 {
            rest.iter().rfold(0, |window, &byte| window << 8 | u64::from(byte))
        }
        let Some(last) = self.text.len().checked_sub(8) else { return of_short_text(self.rest()) };
        // Near the end, it starts early and its first bytes are dropped.
        let from = self.at.min(last);
        let bytes = self.text[from..].first_chunk().copied().map_or(0, u64::from_le_bytes);
        bytes.unbounded_shr(8 * (self.at - from) as u32)
    }

    /// Skips blanks and returns the next byte, or 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        if let Some(&byte @ b'!'..) = self.text.get(self.at) {
            return byte;
        }
        cold_path();
        while is_blank(self.byte(0)) {
            self.at += 1;
        }
        self.byte(0)
    }

    /// The same, where one blank is likely.
    #[inline(always)]
    pub fn peek_after_blank(&mut self) -> u8 {
        self.at += usize::from(is_blank(self.byte(0)));
        self.peek()
    }

    /// Whether only blanks are left.
    #[inline]
    pub fn at_end(&mut self) -> bool {
        self.peek();
        self.at >= self.text.len()
    }

    /// What has not been read.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// Skips blanks, and `byte` if it is next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    /// Like [`Cursor::eat`], where anything else is an error.
    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<(), Error> {
        if self.eat(byte) { Ok(()) } else { Err(self.unexpected(&format!("'{}'", byte as char))) }
    }

    /// Skips blanks and reads a name. It is empty if none is next.
    #[inline(always)]
    pub fn name(&mut self) -> &'a [u8] {
        if is_name_start(self.peek()) { self.word_after(1) } else { &[] }
    }

    /// The same, where a name is known to start at the very next byte, and is often longer than 16.
    #[inline(always)]
    pub fn long_name(&mut self) -> &'a [u8] {
        let start = self.at;
        self.at = name_end(self.text, skip_usual_parts(self.text, start + 1));
        &self.text[start..self.at]
    }

    /// Like [`Cursor::name`], but gives its place.
    #[inline(always)]
    pub fn name_span(&mut self) -> Range<usize> {
        let length = self.name().len();
        self.at - length..self.at
    }

    /// Reads the bytes that pass [`is_name_part`], of which the first `known` are known to.
    #[inline(always)]
    pub fn word_after(&mut self, known: usize) -> &'a [u8] {
        let start = self.at;
        self.at = name_end(self.text, start + known);
        &self.text[start..self.at]
    }

    /// At a line's end: the name that starts the next, if it is laid out as usual. It takes no branch on its length.
    #[inline(always)]
    pub(crate) fn likely_next_name(&self) -> &'a [u8] {
        let Some(text @ [_line_end, first, ..]) = self.rest().first_chunk::<34>() else { return &[] };
        let text = &text[1 + usize::from(*first <= b' ')..];
        let ends = |block: usize| {
            let bytes = i8x16::from_array(text.as_chunks::<16>().0[block].map(u8::cast_signed));
            i8x16::splat(b'!' as i8).simd_gt(bytes).to_bitmask()
        };
        &text[..(ends(0) | ends(1) << 16).trailing_zeros() as usize]
    }

    /// Reads bytes while they pass a test.
    #[inline]
    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// An error at the next token, saying what should have been there.
    #[cold]
    pub fn unexpected(&mut self, wanted: &str) -> Error {
        if self.at_end() {
            return Error::new(self.at..self.at, format!("expected {wanted} before the end of the line"));
        }
        let length = self.rest().iter().take(40).take_while(|&&byte| is_name_part(byte)).count().max(1);
        let found = self.rest()[..length].escape_ascii();
        Error::new(self.at..self.at + length, format!("expected {wanted}, found '{found}'"))
    }
}
