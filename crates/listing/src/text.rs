//! Appending to a buffer of text without `core::fmt`.

pub(crate) use gfxasm_syntax::hex_digits;

use bytemuck::cast;
use gfxasm_syntax::append_first;
use std::fmt::NumBuffer;
use wide::{i8x16, u8x16, u16x8};

/// The upper-case hex digits of four words.
#[inline(always)]
pub(crate) fn upper_hex_words(words: [u32; 4]) -> [[u8; 8]; 4] {
    let bytes: u16x8 = cast(words.map(u32::to_be_bytes));
    let [high, low] = [bytes >> 4, bytes].map(|bytes: u16x8| cast::<_, u8x16>(bytes) & u8x16::splat(15));
    cast([u8x16::interleave_low(high, low), u8x16::interleave_high(high, low)].map(|nibbles| {
        let nibbles: i8x16 = cast(nibbles);
        nibbles + i8x16::splat(b'0' as i8) + (nibbles.simd_gt(i8x16::splat(9)) & i8x16::splat((b'A' - b'9' - 1) as i8))
    }))
}

/// Something that can be appended to text.
pub(crate) trait Put {
    fn put(&self, out: &mut Vec<u8>);
}

/// Appends each of its arguments to the first.
macro_rules! put {
    ($out:expr, $($part:expr),+ $(,)?) => {{
        let out: &mut Vec<u8> = $out;
        $($crate::text::Put::put(&$part, out);)+
    }};
}
pub(crate) use put;

impl<T: Put + ?Sized> Put for &T {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }
}

impl Put for str {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

impl Put for [u8] {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}

macro_rules! in_decimal {
    ($($number:ty),+) => {$(
        impl Put for $number {
            fn put(&self, out: &mut Vec<u8>) {
                self.format_into(&mut NumBuffer::new()).put(out);
            }
        }
    )+};
}
in_decimal!(u8, u32, u64, usize, i64);

/// A number in hex without a prefix, with at least this many digits.
pub(crate) struct Digits<const UPPER: bool>(pub u64, pub usize);

impl<const UPPER: bool> Put for Digits<UPPER> {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let count = (self.0.bit_width().div_ceil(4) as usize).max(self.1);
        let aligned = self.0 << (64 - 4 * count);
        append_first(out, &hex_digits((aligned >> 32) as u32, UPPER), count.min(8));
        if count > 8 {
            append_first(out, &hex_digits(aligned as u32, UPPER), count - 8);
        }
    }
}

#[inline]
pub(crate) fn lower(value: u64, width: usize) -> Digits<false> {
    Digits(value, width)
}

#[inline]
pub(crate) fn upper(value: u64, width: usize) -> Digits<true> {
    Digits(value, width)
}

/// A number with `0x`.
pub(crate) struct Hex(pub u64);

impl Put for Hex {
    fn put(&self, out: &mut Vec<u8>) {
        put!(out, "0x", lower(self.0, 1));
    }
}

/// A term such as `+0x10` or `-4`; nothing for 0.
pub(crate) struct Addend(pub i64);

impl Put for Addend {
    fn put(&self, out: &mut Vec<u8>) {
        if self.0 != 0 {
            let (sign, size) = (if self.0 < 0 { "-" } else { "+" }, self.0.unsigned_abs());
            put!(out, sign, if size > 9 { "0x" } else { "" }, lower(size, 1));
        }
    }
}

#[inline(always)]
pub(crate) fn is_printable(byte: u8) -> bool {
    byte.wrapping_sub(b' ') <= b'~' - b' '
}

/// How many of the first bytes pass a test. Whole blocks without an early exit become vector instructions.
#[inline(always)]
pub(crate) fn count_while(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    let passes = |block: &&[u8; 16]| block.iter().fold(0, |failures, &byte| failures | u8::from(!test(byte))) == 0;
    let in_blocks = 16 * bytes.as_chunks().0.iter().take_while(passes).count();
    in_blocks + bytes[in_blocks..].iter().take_while(|&&byte| test(byte)).count()
}

/// Any bytes as a string of printable ASCII.
pub(crate) struct Quoted<'a>(pub &'a [u8]);

impl Put for Quoted<'_> {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(b'"');
        let mut rest = self.0;
        loop {
            let plain = count_while(rest, |byte| is_printable(byte) & (byte != b'"') & (byte != b'\\'));
            put!(out, rest[..plain]);
            match rest.get(plain) {
                Some(&byte @ (b'"' | b'\\')) => out.extend([b'\\', byte]),
                Some(b'\n') => out.extend(b"\\n"),
                Some(byte) => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
                None => break,
            }
            rest = &rest[plain + 1..];
        }
        out.push(b'"');
    }
}

/// A name that cannot end its line or steer a terminal.
pub(crate) struct OneLine<'a>(pub &'a [u8]);

impl Put for OneLine<'_> {
    fn put(&self, out: &mut Vec<u8>) {
        if count_while(self.0, is_printable) == self.0.len() {
            return self.0.put(out);
        }
        let text = String::from_utf8_lossy(self.0);
        text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "\u{fffd}").as_str().put(out);
    }
}

/// Machine code as upper-case words, each after a blank, then any bytes left over.
pub(crate) struct Words<'a>(pub &'a [u8]);

impl Put for Words<'_> {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let (words, bytes) = self.0.as_chunks();
        for word in words {
            put!(out, " ", hex_digits(u32::from_le_bytes(*word), true)[..]);
        }
        for &byte in bytes {
            put!(out, " ", upper(byte.into(), 2));
        }
    }
}

/// Adds blanks until the text from `start` on is `width` long.
#[inline]
pub(crate) fn pad(out: &mut Vec<u8>, start: usize, width: usize) {
    let end = out.len().max(start + width);
    while out.len() < end {
        out.extend_from_slice(&[b' '; 64]);
    }
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_names() {
        let mut out = Vec::new();
        put!(&mut out, Hex(0), " ", Hex(0xfedc_ba98_7654_3210), Addend(i64::MIN), " ", upper(0xa9, 4));
        put!(&mut out, Words(&[1, 0, 0x80, 0xbf, 0xe]), " ", Quoted(b"a\"\\\n\xff"), OneLine(b"b\n\x1b"));
        let expected =
            "0x0 0xfedcba9876543210-0x8000000000000000 00A9 BF800001 0E \"a\\\"\\\\\\n\\377\"b\u{fffd}\u{fffd}";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
