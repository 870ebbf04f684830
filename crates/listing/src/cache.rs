//! The lines printed so far, by machine code. Real code repeats about nine instructions in ten.

use gfxasm_isa::Target;

/// What a line depends on besides its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Context {
    pub target: Target,
    pub exact: bool,
}

/// Longer instructions are rare.
const KEY_BYTES: usize = 12;
const PLACE_BITS: u32 = 24;
const MOST_SLOTS: usize = 1 << 18;
/// Copying a fixed size and cutting it back is quicker than copying a size that varies.
const COPIED: usize = 96;

#[derive(Clone, Copy, Default)]
struct Slot {
    head: u64,
    tail: u32,
    /// The line's length above its offset in the text, or 0.
    line: u32,
}

/// A table in which a new line replaces the one that it collides with.
pub(crate) struct LineCache {
    slots: Vec<Slot>,
    text: Vec<u8>,
    stored: usize,
}

/// The bytes of an instruction. Its first words decide its length, so padding them with zeros loses nothing.
#[derive(Clone, Copy)]
pub(crate) struct Key {
    head: u64,
    tail: u32,
}

impl Key {
    /// The key of the instruction of `length` bytes that starts `code`, if it can have one.
    #[inline]
    pub fn new(code: &[u8], length: usize) -> Option<Self> {
        let bytes: &[u8; KEY_BYTES] = code.first_chunk().filter(|_| length <= KEY_BYTES)?;
        let (head, tail) = (u64::from_le_bytes(*bytes.first_chunk()?), u32::from_le_bytes(*bytes.last_chunk()?));
        let head_mask = if length > 4 { u64::MAX } else { u32::MAX.into() };
        Some(Self { head: head & head_mask, tail: if length > 8 { tail } else { 0 } })
    }

    #[inline]
    fn slot(self, slots: usize) -> usize {
        let mixed = (self.head ^ self.head >> 29 ^ u64::from(self.tail) << 17).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 40) as usize & (slots - 1)
    }
}

impl LineCache {
    fn new() -> Self {
        Self { slots: vec![Slot::default(); 1 << 10], text: vec![0; COPIED], stored: 0 }
    }

    /// Appends the line, if it is known.
    #[inline]
    pub fn recall(&self, key: Key, out: &mut Vec<u8>) -> bool {
        let slot = self.slots[key.slot(self.slots.len())];
        let known = slot.head == key.head && slot.tail == key.tail && slot.line != 0;
        if known {
            let (line, length) = (&self.text[slot.line as usize % (1 << PLACE_BITS)..], slot.line >> PLACE_BITS);
            let end = out.len() + length as usize;
            out.extend_from_slice(&line[..COPIED]);
            if length as usize > COPIED {
                out.extend_from_slice(&line[COPIED..length as usize]);
            }
            out.truncate(end);
        }
        known
    }

    pub fn store(&mut self, key: Key, line: &[u8]) {
        let Ok(length) = u8::try_from(line.len()) else { return };
        if self.text.len() >> PLACE_BITS != 0 {
            self.slots.fill(Slot::default());
            self.text.truncate(COPIED);
        }
        self.stored += 1;
        if self.stored * 2 > self.slots.len() && self.slots.len() < MOST_SLOTS {
            self.grow();
        }
        // The text always ends in spare bytes for the fixed-size copy.
        let place = self.text.len() - COPIED;
        self.text.truncate(place);
        self.text.extend_from_slice(line);
        self.text.extend_from_slice(&[0; COPIED]);
        let index = key.slot(self.slots.len());
        self.slots[index] =
            Slot { head: key.head, tail: key.tail, line: u32::from(length) << PLACE_BITS | place as u32 };
    }

    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); self.slots.len() * 4];
        for slot in self.slots.iter().filter(|slot| slot.line != 0) {
            let index = Key { head: slot.head, tail: slot.tail }.slot(slots.len());
            slots[index] = *slot;
        }
        self.slots = slots;
    }
}

/// One cache for each of the contexts met most lately. A library alternates between its targets.
#[derive(Default)]
pub(crate) struct LineCaches(Vec<(Context, LineCache)>);

impl LineCaches {
    pub fn of(&mut self, context: Context) -> &mut LineCache {
        match self.0.iter().position(|(known, _)| *known == context) {
            Some(index) => self.0[..=index].rotate_right(1),
            None => {
                self.0.truncate(15);
                self.0.insert(0, (context, LineCache::new()));
            }
        }
        &mut self.0[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recalled_line_is_the_stored_one_through_growth_and_reuse() {
        let (mut cache, mut recalled) = (LineCache::new(), 0);
        let key = |number: u32| Key::new([7, 7, number].map(u32::to_le_bytes).as_flattened(), 12).unwrap();
        let line = |number: u32| number.to_string().repeat(number as usize % 30 + 1).into_bytes();
        for number in 0..300_000 {
            cache.store(key(number), &line(number));
            let (earlier, mut out) = (number - number / 100, Vec::new());
            if cache.recall(key(earlier), &mut out) {
                assert_eq!(out, line(earlier));
                recalled += 1;
            }
        }
        assert!(recalled > 250_000, "{recalled}");
    }
}
