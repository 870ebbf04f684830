//! A position in one statement, with the tokens that instructions and directives share.

use crate::Error;
use std::ops::Range;
use wide::i8x16;

/// A number as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer. Values past `i64::MAX` keep their 64 bits.
    Integer(i64),
    /// A number with a point or an exponent.
    Float(f64),
}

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

/// The value of each hex digit, and 255 for other bytes.
static DIGITS: [u8; 256] = {
    let (mut digits, mut byte) = ([u8::MAX; 256], 0);
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// The value of a hex digit.
#[inline]
pub const fn hex_digit(byte: u8) -> Option<u8> {
    match DIGITS[byte as usize] {
        digit @ ..16 => Some(digit),
        _ => None,
    }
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
    #[inline(never)]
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
        if let Some(&window) = self.text.get(self.at..self.at.wrapping_add(8)).and_then(<[u8]>::as_array) {
            return u64::from_le_bytes(window);
        }
        match self.text.last_chunk() {
            Some(&last) => u64::from_le_bytes(last).unbounded_shr(8 * (self.at + 8 - self.text.len()) as u32),
            None => of_short_text(self.rest()),
        }
    }

    /// Skips blanks and returns the next byte, or 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        while let Some(&byte) = self.text.get(self.at) {
            if byte > b' ' || !is_blank(byte) {
                return byte;
            }
            self.at += 1;
        }
        0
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
        let found = self.text.get(self.at) == Some(&byte) || self.peek() == byte;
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

    /// Skips blanks and reads an unsigned number. It is `None`, with nothing read, if the next token is something
    /// else, such as the label reference `1b`.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Option<Number>, Error> {
        let first = self.peek();
        if !(first.is_ascii_digit() || first == b'.' && self.byte(1).is_ascii_digit()) {
            return Ok(None);
        }
        match self.plain_integer() {
            Some(value) => Ok(Some(Number::Integer(value))),
            None => {
                let mut cursor = *self;
                let number = cursor.number_with_suffix();
                self.at = cursor.at;
                number
            }
        }
    }

    /// Reads an unsigned integer without a suffix, if one starts at the very next byte.
    #[inline(always)]
    pub(crate) fn plain_integer(&mut self) -> Option<i64> {
        let mut cursor = Some(*self).filter(|cursor| cursor.byte(0).is_ascii_digit())?;
        let value = cursor.digits_of_radix().1.filter(|_| !is_name_part(cursor.byte(0)))?;
        self.at = cursor.at;
        Some(value as i64)
    }

    /// Reads a prefix such as `0x`, and digits. Gives the radix, and the value if there is one of 64 bits.
    #[inline(always)]
    fn digits_of_radix(&mut self) -> (u8, Option<u64>) {
        if self.byte(0) != b'0' {
            return (10, self.digits::<10>(0));
        }
        match self.byte(1) | 0x20 {
            b'x' => (16, self.digits::<16>(2)),
            b'b' if self.byte(2).is_ascii_digit() => (2, self.digits::<2>(2)),
            _ => (8, self.digits::<8>(0)),
        }
    }

    #[inline(always)]
    fn digits<const RADIX: u8>(&mut self, prefix: usize) -> Option<u64> {
        let (start, mut value) = (self.at + prefix, 0u64);
        let digit = |&byte: &u8| if RADIX > 10 { DIGITS[usize::from(byte)] } else { byte.wrapping_sub(b'0') };
        let mut at = start;
        while let Some(digit) = self.text.get(at).map(digit).filter(|&digit| digit < RADIX) {
            (value, at) = (value.wrapping_mul(RADIX.into()).wrapping_add(digit.into()), at + 1);
        }
        self.at = at;
        ((1..=16).contains(&(at - start)) || fits_64_bits(&self.text[start..at], RADIX)).then_some(value)
    }

    #[cold]
    fn number_with_suffix(&mut self) -> Result<Option<Number>, Error> {
        let start = self.at;
        let (radix, value) = self.digits_of_radix();
        let digits_end = self.at;
        let suffix = self.take_while(is_name_part);
        let is = |options: &[&str]| options.iter().any(|option| suffix.eq_ignore_ascii_case(option.as_bytes()));
        if let Some(value) = value.filter(|_| is(&["u", "l", "ul", "ll", "ull"])) {
            return Ok(Some(Number::Integer(value as i64)));
        }
        let exponent_mark = if radix == 16 { b'p' } else { b'e' };
        if self.text[self.at - 1] | 0x20 == exponent_mark && matches!(self.byte(0), b'+' | b'-') {
            self.at += 1;
            self.take_while(is_name_part);
        }
        let token = str::from_utf8(&self.text[start..self.at]).unwrap_or_default();
        if token.strip_suffix(['b', 'f']).is_some_and(|label| label.bytes().all(|byte| byte.is_ascii_digit())) {
            self.at = start;
            return Ok(None);
        }
        let suffixed_hex = || u64::from_str_radix(token.strip_suffix(['h', 'H'])?, 16).ok();
        let float = || match radix {
            16 => hex_float(&token[2..]),
            _ => token.parse().ok().filter(|_| token.contains(['.', 'e', 'E'])),
        };
        if let Some(number) = suffixed_hex().map(|v| Number::Integer(v as i64)).or_else(|| float().map(Number::Float)) {
            return Ok(Some(number));
        }
        let message = match radix {
            _ if self.at == digits_end && token.len() > 2 => "this number does not fit in 64 bits".to_owned(),
            8 => format!("'{token}' is not a number: a leading 0 makes it octal"),
            _ => format!("'{token}' is not a number"),
        };
        Err(Error::new(start..self.at, message))
    }
}

#[cold]
fn fits_64_bits(digits: &[u8], radix: u8) -> bool {
    str::from_utf8(digits).is_ok_and(|digits| u64::from_str_radix(digits, radix.into()).is_ok())
}

/// Reads `1.8p3`.
fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = exponent.parse::<i16>().ok().map(|e| i32::from(e) - 4 * fraction.len() as i32)?;
    // Two steps, so that a subnormal result is not lost to an underflow of the scale.
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}
