//! Appends text and numbers to a buffer, without `core::fmt`.

use gfxasm_isa::{Name, Word};
use std::fmt::NumBuffer;

pub(crate) trait Text {
    fn text(&mut self, text: &str);
    fn name(&mut self, name: Name);
    #[inline(always)]
    fn word(&mut self, word: Word) {
        self.name(word.name());
    }
    fn decimal(&mut self, value: i64);
    /// Appends up to eight characters, without the zeros that pad them.
    fn padded_text<const SIZE: usize>(&mut self, text: &[u8; SIZE]);
    fn hex(&mut self, value: u64);
    fn signed_hex(&mut self, value: i64);
    /// Appends `a,b,c` for the `count` runs of `width` bits in `value`, the lowest first. Each is one digit.
    fn elements(&mut self, value: u32, width: u32, count: u32);
}

/// The digits of each small number, and in the last byte their count.
const SMALL_NUMBERS: [[u8; 4]; 256] = {
    let (mut table, mut number) = ([[0; 4]; 256], 0);
    while number < 256 {
        let [hundreds, tens, ones] =
            [b'0' + number as u8 / 100, b'0' + number as u8 / 10 % 10, b'0' + number as u8 % 10];
        table[number] = match number {
            ..10 => [ones, 0, 0, 1],
            10..100 => [tens, ones, 0, 2],
            _ => [hundreds, tens, ones, 3],
        };
        number += 1;
    }
    table
};

/// The eight hex digits of a word.
#[inline]
pub fn hex_digits(word: u32, upper: bool) -> [u8; 8] {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let mut nibbles = u64::from(word);
    nibbles = (nibbles | nibbles << 16) & 0x0000_ffff_0000_ffff;
    nibbles = (nibbles | nibbles << 8) & 0x00ff_00ff_00ff_00ff;
    nibbles = (nibbles | nibbles << 4) & (0x0f * EACH);
    let letters = (nibbles + 6 * EACH) >> 4 & EACH;
    let letter_gap = u64::from(if upper { b'A' } else { b'a' } - b'0' - 10);
    (nibbles + u64::from(b'0') * EACH + letters * letter_gap).to_be_bytes()
}

/// Appends the first `length` bytes. Copying a fixed size and cutting it back needs neither a call nor a branch.
#[inline]
pub fn append_first<const SIZE: usize>(out: &mut Vec<u8>, padded: &[u8; SIZE], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(padded);
    out.truncate(end);
}

#[cold]
fn long_name(out: &mut Vec<u8>, name: Name) {
    out.extend_from_slice(name.bytes());
}

impl Text for Vec<u8> {
    #[inline]
    fn text(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn name(&mut self, name: Name) {
        match name.padded() {
            Some((letters, count)) => append_first(self, letters, count),
            None => long_name(self, name),
        }
    }

    #[inline]
    fn decimal(&mut self, value: i64) {
        match SMALL_NUMBERS.get(value as usize) {
            Some(digits) => append_first(self, digits, digits[3].into()),
            None => self.text(value.format_into(&mut NumBuffer::new())),
        }
    }

    #[inline(always)]
    fn padded_text<const SIZE: usize>(&mut self, text: &[u8; SIZE]) {
        let mut bytes = [0; 8];
        bytes[..SIZE].copy_from_slice(text);
        append_first(self, text, 8 - u64::from_le_bytes(bytes).leading_zeros() as usize / 8);
    }

    #[inline]
    fn hex(&mut self, value: u64) {
        self.text("0x");
        let count = (value | 1).ilog2() / 4 + 1;
        let [high, low] = [32, 0].map(|shift| hex_digits((value << (64 - 4 * count) >> shift) as u32, false));
        self.extend_from_slice(&high);
        let end = self.len() - 8 + count as usize;
        self.extend_from_slice(&low);
        self.truncate(end);
    }

    #[inline]
    fn signed_hex(&mut self, value: i64) {
        if value < 0 {
            self.push(b'-');
        }
        self.hex(value.unsigned_abs());
    }

    fn elements(&mut self, value: u32, width: u32, count: u32) {
        for index in 0..count {
            self.extend_from_slice(&[b'0' + (value >> (index * width) & ((1 << width) - 1)) as u8, b',']);
        }
        self.truncate(self.len() - usize::from(count != 0));
    }
}
