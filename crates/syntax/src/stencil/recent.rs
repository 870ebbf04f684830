//! Whole lines that have been printed lately. More than half of all instructions repeat one of those exactly.

use super::LineBuffer;
use gfxasm_isa::{Format, Instruction};
use std::hint::select_unpredictable;

const LONGEST_TEXT: usize = 55;
const INSTRUCTIONS_FOR_A_LINE: usize = 32;
const FEWEST_LINES: usize = 1 << 8;
const MOST_LINES: usize = 1 << 13;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line {
    /// Its last byte is its length.
    text: [u8; LONGEST_TEXT + 1],
    words: u64,
}

/// A guess at an instruction. A line is kept only where the guess was right, so a wrong one merely finds nothing.
#[derive(Clone, Copy)]
pub(super) struct Key {
    words: u64,
    pub length: usize,
    place: usize,
}

/// A new line replaces the one that it collides with.
pub(super) struct Recent {
    lines: Box<[Line]>,
    /// By format: a mask, and what a first word has under it if a second is likely to follow.
    long: [[u32; 2]; Format::COUNT],
}

impl Recent {
    pub fn new(formats: &[Format; Format::COUNT], instructions: usize) -> Self {
        let mut recent = Self { lines: Box::default(), long: formats.map(Format::sign_of_second_word) };
        recent.expect(instructions);
        recent
    }

    /// Starts again with more room, if so many instructions are worth that.
    #[inline]
    pub fn expect(&mut self, instructions: usize) {
        let count = (instructions / INSTRUCTIONS_FOR_A_LINE).next_power_of_two().clamp(FEWEST_LINES, MOST_LINES);
        if count > self.lines.len() {
            self.lines = vec![Line { text: [0; _], words: 0 }; count].into();
            // An empty place must hold words that never lead to it. Zeros lead to the first.
            self.lines[0].words = 1;
        }
    }

    /// For the instruction with these first 64 bits. It starts to fetch the line.
    #[inline(always)]
    pub fn key(&self, head: u64) -> Key {
        let [mask, value] = self.long[Format::number(head)];
        let (words, length) = select_unpredictable(head as u32 & mask == value, (head, 8), (head & 0xffff_ffff, 4));
        let place = (words.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 50) as usize & self.lines.len().wrapping_sub(1);
        self.lines.get(place).inspect(|line| crate::records::prefetch(*line));
        Key { words, length, place }
    }

    /// Writes the text, and gives its length.
    #[inline(always)]
    pub fn get(&self, key: Key, line: &mut LineBuffer) -> Option<u8> {
        let known = self.lines.get(key.place).filter(|known| known.words == key.words)?;
        line[..=LONGEST_TEXT].copy_from_slice(&known.text);
        Some(known.text[LONGEST_TEXT])
    }

    pub fn keep(&mut self, instruction: &Instruction, text: &[u8]) {
        let (key, mut line) = (self.key(instruction.bits().low() as u64), [0; _]);
        if key.length == instruction.bytes().len() && text.len() <= LONGEST_TEXT {
            line[..text.len()].copy_from_slice(text);
            self.set(key, &line, text.len() as u8);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, key: Key, line: &LineBuffer, length: u8) {
        if let Some(known) = self.lines.get_mut(key.place).filter(|_| usize::from(length) <= LONGEST_TEXT) {
            known.text.copy_from_slice(&line[..=LONGEST_TEXT]);
            (known.text[LONGEST_TEXT], known.words) = (length, key.words);
        }
    }
}
