//! Appends text and numbers to a buffer, without `core::fmt`.

use crate::text::{decimal_digits, hex_digits};
use gfxasm_isa::{Name, Word};
use std::{fmt::NumBuffer, ops::Range};

/// What is cleared beyond the need of the moment, so that one line seldom needs that twice.
const SLACK: usize = 384;

/// Text with room after it that can be written in blocks of a fixed size. Copying such a block and keeping a part
/// needs neither a call nor a branch.
#[derive(Default)]
pub struct Sheet {
    bytes: Vec<u8>,
    end: usize,
}

impl Sheet {
    /// A file system takes half the time over such long writes, at multiples of 256 KiB, that it does over short ones.
    /// With room for the lines after it, a block fits half a huge page.
    pub const BLOCK: usize = 768 << 10;

    /// An empty one for about this much text, which is [handed over](Self::hand_over) as it comes.
    pub fn for_stream(length: usize) -> Self {
        Self { bytes: vec![0; length.min(Self::BLOCK + Self::BLOCK / 8)], end: 0 }
    }

    /// Has `write` go on from a buffer's end.
    #[inline(always)]
    pub fn append_to<T>(buffer: &mut Vec<u8>, write: impl FnOnce(&mut Self) -> T) -> T {
        let mut sheet = Self { end: buffer.len(), bytes: std::mem::take(buffer) };
        sheet.bytes.resize(sheet.end + SLACK, 0);
        let result = write(&mut sheet);
        sheet.bytes.truncate(sheet.end);
        *buffer = sheet.bytes;
        result
    }

    /// The length of its text.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end
    }

    /// Takes back what lies past an earlier end.
    #[inline(always)]
    pub fn cut(&mut self, end: usize) {
        self.end = end;
    }

    /// Gives `take` its first whole blocks of text, if it has any, and forgets those.
    #[inline(always)]
    pub fn hand_over<T>(&mut self, take: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let whole = Some(self.end - self.end % Self::BLOCK).filter(|&whole| whole != 0)?;
        let result = take(&self.bytes[..whole]);
        self.bytes.copy_within(whole..self.end, 0);
        self.end -= whole;
        Some(result)
    }

    /// Its text.
    #[inline]
    pub fn written(&self) -> &[u8] {
        &self.bytes[..self.end]
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, size: usize) -> &mut [u8] {
        self.bytes.resize(self.end + size + SLACK, 0);
        &mut self.bytes[self.end..]
    }

    /// Has `fill` write in a block, and keeps as many bytes as it says.
    #[inline(always)]
    pub fn fill<const SIZE: usize>(&mut self, fill: impl FnOnce(&mut [u8; SIZE]) -> usize) {
        // No buffer is that long, and so the sum needs no check.
        let end = self.end & isize::MAX as usize;
        let room = match self.bytes.get_mut(end..end + SIZE).and_then(<[u8]>::as_mut_array) {
            Some(room) => room,
            None => self.grow(SIZE).first_chunk_mut().expect("it has grown by as much"),
        };
        self.end = end + fill(room);
    }

    /// Puts other text in place of a part.
    #[cold]
    pub fn replace(&mut self, part: Range<usize>, text: &str) {
        self.end = self.end + text.len() - part.len();
        self.bytes.splice(part, text.bytes());
    }

    /// Appends the first `length` bytes.
    #[inline(always)]
    pub(crate) fn first<const SIZE: usize>(&mut self, padded: &[u8; SIZE], length: usize) {
        self.fill(|room| {
            *room = *padded;
            length
        });
    }

    /// Appends a byte.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.first(&[byte], 1);
    }

    /// Appends bytes.
    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        loop {
            let end = self.end & isize::MAX as usize;
            if let Some(room) = self.bytes.get_mut(end..end + bytes.len()) {
                room.copy_from_slice(bytes);
                return self.end = end + bytes.len();
            }
            self.grow(bytes.len());
        }
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    #[inline(always)]
    pub(crate) fn name(&mut self, name: Name) {
        #[cold]
        fn long(sheet: &mut Sheet, name: Name) {
            sheet.bytes(name.bytes());
        }
        match name.padded() {
            Some((letters, count)) => self.first(letters, count),
            None => long(self, name),
        }
    }

    #[inline(always)]
    pub(crate) fn word(&mut self, word: Word) {
        self.name(word.name());
    }

    #[inline]
    pub(crate) fn decimal(&mut self, value: i64) {
        let Some((digits, count)) = decimal_digits(value.unsigned_abs()) else {
            std::hint::cold_path();
            return self.text(value.format_into(&mut NumBuffer::new()));
        };
        self.first(b"-", (value < 0).into());
        self.first(&digits, count);
    }

    #[inline(always)]
    pub(crate) fn hex(&mut self, value: u64) {
        match u32::try_from(value) {
            Ok(word) => self.hex_word(word),
            Err(_) => self.long_hex(value),
        }
    }

    #[inline(always)]
    fn hex_word(&mut self, word: u32) {
        let zeros = (word | 1).leading_zeros() / 4;
        self.fill(
            #[inline(always)]
            |room: &mut [u8; 10]| {
                room[..2].copy_from_slice(b"0x");
                room[2..].copy_from_slice(&hex_digits(word << (4 * zeros), false));
                10 - zeros as usize
            },
        );
    }

    #[cold]
    fn long_hex(&mut self, value: u64) {
        self.hex_word((value >> 32) as u32);
        self.bytes(&hex_digits(value as u32, false));
    }

    #[inline(always)]
    pub(crate) fn signed_hex(&mut self, value: i64) {
        self.first(b"-", (value < 0).into());
        self.hex(value.unsigned_abs());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_handed_over_in_whole_blocks() {
        let (mut out, mut taken) = (Sheet::default(), Vec::new());
        let text = Vec::from_iter((0..5 * Sheet::BLOCK).map(|at| (at % 251) as u8));
        for part in text.chunks(Sheet::BLOCK / 3).take(7).chain([&text[7 * (Sheet::BLOCK / 3)..text.len() - 1]]) {
            out.bytes(part);
            out.hand_over(|blocks| taken.extend_from_slice(blocks));
            assert!(taken.len() % Sheet::BLOCK == 0 && out.end() < Sheet::BLOCK);
        }
        assert!([&taken, out.written()].concat() == text[..text.len() - 1]);
    }

    #[test]
    fn decimal_numbers_are_those_of_std() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = (0..19).map(|power| 10_i64.pow(power)).flat_map(|ten| [ten - 1, ten, -ten, 1 - ten]);
        let others = Vec::from_iter((0..100_000).map(|_| random.i64(..) >> random.u32(..64)));
        for value in (-11_000..11_000).chain(edges).chain(others).chain([i64::MIN, i64::MAX]) {
            let mut out = Sheet::default();
            out.decimal(value);
            assert_eq!(out.written(), value.to_string().as_bytes());
        }
    }
}
