//! The text of one number.

use crate::{Cursor, Error, is_name_part};

/// A number as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer. Values past `i64::MAX` keep their 64 bits.
    Integer(i64),
    /// A number with a point or an exponent.
    Float(f64),
}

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

impl Cursor<'_> {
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

    /// `None` if there are none, or they pass 64 bits.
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

/// The value of the up to three digits that a window of text starts with, their count, and the byte after them.
#[inline(always)]
pub(crate) fn short_index(window: u64) -> Option<(i64, usize, u8)> {
    let digits = window as u32 ^ 0x3030_3030;
    let others = (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080;
    let bits = (others | 1 << 31).trailing_zeros() & !7;
    // With the last digit in the top byte, one multiplication adds up pairs of them, and another the pairs.
    let pairs = (digits.wrapping_shl(32 - bits).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
    let value = pairs.wrapping_mul(100 << 16 | 1) >> 16;
    (bits != 0).then_some((value.into(), bits as usize / 8, (window >> bits) as u8))
}
