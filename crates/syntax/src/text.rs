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
        fn digits(out: &mut Vec<u8>, value: u64) {
            if value > 9 {
                digits(out, value / 10);
            }
            out.push(b'0' + (value % 10) as u8);
        }
        if value < 0 {
            self.push(b'-');
        }
        digits(self, value.unsigned_abs());
    }

    #[inline]
    fn hex(&mut self, value: u64) {
        self.text("0x");
        self.extend((0..=(value | 1).ilog2() / 4).rev().map(|at| b"0123456789abcdef"[(value >> (at * 4) & 15) as usize]));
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
