//! The bytes that recent lines have given. More than half of the lines that a compiler writes repeat one exactly.

use gfxasm_syntax::{mask_first, mix};

/// The words of a line whose entry fills one cache line, and two.
pub const SHORT: usize = 6;
pub const LONG: usize = 14;
const LONGEST_CODE: usize = 12;
const FEWEST_ENTRIES: usize = 1 << 8;
const MOST_ENTRIES: usize = 1 << 13;
/// A source has room for one entry in this many bytes.
const BYTES_FOR_AN_ENTRY: usize = 1 << 10;
/// A hit saves what this many misses cost.
const HIT: u32 = 8;
/// When misses have cost this much more than hits have saved, the next lines are not looked for.
const MOST_DEBT: u32 = 1 << 12;
const PAUSE: u32 = 16 * MOST_DEBT;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Entry<const WORDS: usize> {
    text: [u64; WORDS],
    code: [u8; LONGEST_CODE],
    code_length: u8,
    text_length: u8,
    era: u16,
}

impl<const WORDS: usize> Entry<WORDS> {
    const EMPTY: Self = Self { text: [0; _], code: [0; _], code_length: 0, text_length: 0, era: 0 };
}

/// A line, padded with zeros, and where its entry would be.
pub struct Key<const WORDS: usize> {
    text: [u64; WORDS],
    length: u8,
    place: usize,
    tag: u8,
}

/// For lines of up to `WORDS` times 8 bytes. A new line replaces the one that it collides with.
#[derive(Default)]
pub struct Repeats<const WORDS: usize> {
    entries: Vec<Entry<WORDS>>,
    /// More of each entry's hash. Whether a line is there cannot be predicted, and these are near enough to tell soon.
    tags: Vec<u8>,
    /// Entries of earlier ones are void.
    era: u16,
    /// This era has entries.
    is_used: bool,
    debt: u32,
    pause: u32,
}

impl<const WORDS: usize> Repeats<WORDS> {
    /// Starts again with more room, if a source of this many bytes is worth that.
    #[inline]
    pub fn expect(&mut self, length: usize) {
        let count = (length / BYTES_FOR_AN_ENTRY).next_power_of_two().clamp(FEWEST_ENTRIES, MOST_ENTRIES);
        let count = if WORDS == SHORT { count } else { count / 4 };
        if count > self.entries.len() {
            (self.entries, self.tags) = (vec![Entry::EMPTY; count], vec![0; count]);
        }
    }

    pub fn forget(&mut self) {
        self.era = self.era.wrapping_add(std::mem::take(&mut self.is_used).into());
        if self.era == u16::MAX {
            self.entries.fill(Entry::EMPTY);
            self.era = 0;
        }
    }

    /// For the line of `length` bytes that starts `padded`, if it is one that can be kept.
    #[inline(always)]
    pub fn key(&mut self, padded: &[u8], length: usize) -> Option<Key<WORDS>> {
        if self.pause != 0 {
            self.pause -= 1;
            return None;
        }
        let bytes = padded.as_chunks().0.first_chunk::<WORDS>().filter(|_| length <= 8 * WORDS)?;
        let ones = mask_first::<{ 8 * LONG }>(length as u8).as_chunks().0;
        let (mut text, mut halves) = ([0; WORDS], [0u64; 2]);
        for index in 0..WORDS {
            text[index] = u64::from_le_bytes(bytes[index]) & u64::from_le_bytes(ones[index]);
            halves[index % 2] = halves[index % 2].rotate_left(21) ^ text[index];
        }
        let hash = mix(halves[0], halves[1]);
        let place = hash as usize & self.entries.len().wrapping_sub(1);
        Some(Key { text, length: length as u8, place, tag: (hash >> 56) as u8 })
    }

    /// A line's bytes and their length, if it has them.
    #[inline(always)]
    pub fn get(&mut self, key: &Key<WORDS>) -> Option<([u8; LONGEST_CODE], usize)> {
        self.tags.get(key.place).filter(|&&tag| tag == key.tag)?;
        let entry = self.entries.get(key.place)?;
        let others = u64::from(entry.text_length ^ key.length) | u64::from(entry.era ^ self.era);
        let differences = entry.text.iter().zip(key.text).fold(others, |all, (own, word)| all | own ^ word);
        (differences == 0).then(|| {
            self.debt = self.debt.saturating_sub(HIT);
            (entry.code, entry.code_length.into())
        })
    }

    /// `code` starts with the line's `length` bytes.
    #[inline(always)]
    pub fn insert(&mut self, key: &Key<WORDS>, code: &[u8], length: usize) {
        if let (Some(entry), Some(&code), ..=LONGEST_CODE) =
            (self.entries.get_mut(key.place), code.first_chunk(), length)
        {
            *entry = Entry { text: key.text, code, code_length: length as u8, text_length: key.length, era: self.era };
            (self.tags[key.place], self.is_used) = (key.tag, true);
            (self.debt, self.pause) = if self.debt < MOST_DEBT { (self.debt + 1, 0) } else { (0, PAUSE) };
        }
    }
}
