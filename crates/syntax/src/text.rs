//! Appends text and numbers to a buffer, without `core::fmt`.

use gfxasm_isa::{Name, Word};
use std::fmt::NumBuffer;

pub(crate) trait Text {
    fn text(&mut self, text: &str);
    fn name(&mut self, name: Name);
    /// Appends a name and [`Name::SEPARATOR`].
    fn name_in_list(&mut self, name: Name);
    #[inline(always)]
    fn word(&mut self, word: Word) {
        self.name(word.name());
    }
    fn decimal(&mut self, value: i64);
    /// Appends up to eight characters, without the zeros that pad them.
    fn padded_text<const SIZE: usize>(&mut self, text: &[u8; SIZE]);
    fn hex(&mut self, value: u64);
    fn signed_hex(&mut self, value: i64);
    /// Appends `[a,b,c]` for up to eight runs of `width` bits in `value`, the lowest first. Each is one digit.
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
#[inline(always)]
pub fn append_first<const SIZE: usize>(out: &mut Vec<u8>, padded: &[u8; SIZE], length: usize) {
    append_with(out, padded, |_| length);
}

/// Like [`append_first`], where `fill` may change the copy and then gives the length.
#[inline(always)]
pub fn append_with<const SIZE: usize>(
    out: &mut Vec<u8>,
    room: &[u8; SIZE],
    fill: impl FnOnce(&mut [u8; SIZE]) -> usize,
) {
    out.extend_from_slice(room);
    if let Some((before, room)) = out.split_last_chunk_mut() {
        let end = before.len() + fill(room);
        out.truncate(end);
    }
}

#[cold]
fn long_name(out: &mut Vec<u8>, name: Name, after: &str) {
    out.text(name.text());
    out.text(after);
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
            None => long_name(self, name, ""),
        }
    }

    #[inline(always)]
    fn name_in_list(&mut self, name: Name) {
        match name.padded() {
            Some((letters, count)) => append_first(self, letters, count + Name::SEPARATOR.len()),
            None => long_name(self, name, Name::SEPARATOR),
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
        let count = (value | 1).ilog2() / 4 + 1;
        append_with(self, b"0x0000000000000000", |room| {
            let digits = |shift: u32| hex_digits((value << (64 - 4 * count) >> shift) as u32, false);
            match count {
                1 => room[2] = b"0123456789abcdef"[value as usize % 16],
                ..=8 => room[2..10].copy_from_slice(&digits(32)),
                _ => room[2..].copy_from_slice([32, 0].map(digits).as_flattened()),
            }
            2 + count as usize
        });
    }

    #[inline]
    fn signed_hex(&mut self, value: i64) {
        if value < 0 {
            self.push(b'-');
        }
        self.hex(value.unsigned_abs());
    }

    #[inline]
    fn elements(&mut self, value: u32, width: u32, count: u32) {
        append_with(self, b"[0,0,0,0,0,0,0,0]", |room| {
            let count = count.clamp(1, 8);
            (0..count).for_each(|at| room[1 + 2 * at as usize] += (value >> (at * width) & ((1 << width) - 1)) as u8);
            room[2 * count as usize] = b']';
            2 * count as usize + 1
        });
    }
}
