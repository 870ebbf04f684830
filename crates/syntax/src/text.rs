//! Appends text and numbers to a buffer, without `core::fmt`.

use gfxasm_isa::Word;

pub(crate) trait Text {
    fn text(&mut self, text: &str);
    fn word(&mut self, word: Word);
    fn decimal(&mut self, value: i64);
    fn hex(&mut self, value: u64);
    fn signed_hex(&mut self, value: i64);
    /// Appends `a,b,c` for the `count` runs of `width` bits in `value`, the lowest first.
    fn elements(&mut self, value: u32, width: u32, count: u32);
}

/// The digits of each number that a register can have, and in the last byte their count.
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

/// Copying a fixed size and cutting it back needs neither a call nor a branch on the length.
#[inline]
fn short<const SIZE: usize>(out: &mut Vec<u8>, padded: &[u8; SIZE], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(padded);
    out.truncate(end);
}

impl Text for Vec<u8> {
    #[inline]
    fn text(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn word(&mut self, word: Word) {
        self.extend_from_slice(word.bytes());
    }

    #[inline]
    fn decimal(&mut self, value: i64) {
        match SMALL_NUMBERS.get(value as usize) {
            Some(digits) => short(self, digits, digits[3].into()),
            None => self.text(itoa::Buffer::new().format(value)),
        }
    }

    #[inline]
    fn hex(&mut self, value: u64) {
        self.text("0x");
        self.extend(
            (0..=(value | 1).ilog2() / 4).rev().map(|at| b"0123456789abcdef"[(value >> (at * 4) & 15) as usize]),
        );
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
            self.text(if index == 0 { "" } else { "," });
            self.decimal((value >> (index * width) & ((1 << width) - 1)).into());
        }
    }
}
