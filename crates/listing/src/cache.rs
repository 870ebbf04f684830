//! The lines printed so far, by machine code. Real code repeats about three instructions in four.

use crate::exact::ExactPrinter;
use gfxasm_isa::{Target, encoded_length};

/// What a line depends on besides its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Context {
    pub target: Target,
    pub exact: bool,
}

/// Longer instructions are rare.
const KEY_BYTES: usize = 12;
const LONGEST_LINE: usize = 115;
const FEWEST_SLOTS: usize = 1 << 6;
const MOST_SLOTS: usize = 1 << 15;
/// How many instructions have their slots fetched from memory at once.
const AHEAD: usize = 32;

#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Slot {
    head: u64,
    tail: u32,
    length: u8,
    text: [u8; LONGEST_LINE],
}

const EMPTY: Slot = Slot { head: 0, tail: 0, length: 0, text: [0; LONGEST_LINE] };

/// An instruction that has not been decoded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Item {
    /// Its bytes, padded with zeros. Its first words decide its length, so that loses nothing.
    head: u64,
    tail: u32,
    pub length: usize,
    hash: u32,
}

impl Item {
    #[inline]
    fn new(target: &Target, code: &[u8]) -> Self {
        let length = encoded_length(target, code);
        let words = |bytes: &[u8; KEY_BYTES]| {
            Some((u64::from_le_bytes(*bytes.first_chunk()?), u32::from_le_bytes(*bytes.last_chunk()?)))
        };
        let (head, tail) = code.first_chunk().map_or_else(|| words(&padded(code)), words).unwrap_or_default();
        let kept = |start: usize| u32::from(length > start).wrapping_neg();
        let (head, tail) = (head & (u64::from(kept(4)) << 32 | 0xffff_ffff), tail & kept(8));
        Self { head, tail, length, hash: hash(head, tail) }
    }
}

#[cold]
fn padded(code: &[u8]) -> [u8; KEY_BYTES] {
    std::array::from_fn(|at| code.get(at).copied().unwrap_or(0))
}

#[inline]
fn hash(head: u64, tail: u32) -> u32 {
    ((head ^ head >> 29 ^ u64::from(tail) << 17).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32
}

/// A table in which a new line replaces the one that it collides with.
pub(crate) struct LineCache {
    target: Target,
    pub exact: ExactPrinter,
    slots: Vec<Slot>,
    stored: usize,
}

impl LineCache {
    #[inline]
    fn index(&self, hash: u32) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// Appends an instruction's line, if it is known.
    #[inline]
    pub fn recall(&self, item: &Item, out: &mut Vec<u8>) -> bool {
        let slot = &self.slots[self.index(item.hash)];
        let known =
            (slot.head == item.head) & (slot.tail == item.tail) & (slot.length != 0) & (item.length <= KEY_BYTES);
        if known {
            // Copying a fixed size and cutting it back is quicker than copying a size that varies.
            let end = out.len() + usize::from(slot.length);
            out.extend_from_slice(&slot.text);
            out.truncate(end);
        }
        known
    }

    #[inline]
    pub fn store(&mut self, item: &Item, line: &[u8]) {
        if line.len() > LONGEST_LINE || item.length > KEY_BYTES {
            return;
        }
        self.stored += 1;
        if self.stored > self.slots.len() && self.slots.len() < MOST_SLOTS {
            self.grow();
        }
        let index = self.index(item.hash);
        let slot = &mut self.slots[index];
        (slot.head, slot.tail, slot.length) = (item.head, item.tail, line.len() as u8);
        slot.text[..line.len()].copy_from_slice(line);
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![EMPTY; self.slots.len() * 8];
        for slot in std::mem::replace(&mut self.slots, larger).iter().filter(|slot| slot.length != 0) {
            let index = self.index(hash(slot.head, slot.tail));
            self.slots[index] = *slot;
        }
    }
}

/// Starts loading a slot without waiting for it. With plain loads instead, `objdump -d` measured 4% slower.
#[inline]
fn prefetch(slot: &Slot) {
    for part in [&slot.length, &slot.text[LONGEST_LINE - 1]] {
        // SAFETY: every x86-64 processor has the instruction, and it changes nothing that a program can see.
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(part).cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        std::hint::black_box(*part);
    }
}

/// Measures instructions some way ahead, so that the waits for their slots overlap.
pub(crate) struct Reader<'a> {
    code: &'a [u8],
    end: usize,
    items: [Item; AHEAD],
    next: usize,
    count: usize,
    offset: usize,
}

impl<'a> Reader<'a> {
    /// For the instructions of `code` that start before `end`.
    pub fn new(code: &'a [u8], end: usize) -> Self {
        Self { code, end, items: [Item::default(); AHEAD], next: 0, count: 0, offset: 0 }
    }

    /// The instruction at an offset, which is quickest to get if it follows the last one.
    #[inline]
    pub fn read(&mut self, offset: usize, cache: &LineCache) -> Item {
        if self.next == self.count || offset != self.offset {
            self.read_ahead(offset, cache);
        }
        let item = self.items[self.next % AHEAD];
        (self.next, self.offset) = (self.next + 1, offset + item.length);
        item
    }

    fn read_ahead(&mut self, mut offset: usize, cache: &LineCache) {
        // Where the lengths keep misleading, as in data, reading ahead is wasted.
        let wanted = if self.next == self.count { AHEAD } else { self.next };
        let mut count = 0;
        while count < wanted && offset < self.end {
            let item = Item::new(&cache.target, &self.code[offset..]);
            prefetch(&cache.slots[cache.index(item.hash)]);
            self.items[count % AHEAD] = item;
            (count, offset) = (count + 1, offset + item.length);
        }
        (self.next, self.count) = (0, count);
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
                self.0.insert(
                    0,
                    (
                        context,
                        LineCache {
                            target: context.target,
                            exact: ExactPrinter::default(),
                            slots: vec![EMPTY; FEWEST_SLOTS],
                            stored: 0,
                        },
                    ),
                );
            }
        }
        &mut self.0[0].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recalled_line_is_the_stored_one_through_growth_and_collisions() {
        let (mut caches, target) = (LineCaches::default(), Target::from_id("gfx1100").unwrap());
        let (cache, mut recalled) = (caches.of(Context { target, exact: true }), 0);
        // v_add_f32_e64 v0, NUMBER, v0
        let item =
            |number: u32| Item::new(&target, [0xd503_0000, 0x0002_00ff, number].map(u32::to_le_bytes).as_flattened());
        let line = |number: u32| number.to_string().repeat(number as usize % 20 + 1).into_bytes();
        for number in 0..100_000 {
            cache.store(&item(number), &line(number));
            let (earlier, mut out) = (number - number / 100, Vec::new());
            if cache.recall(&item(earlier), &mut out) {
                assert_eq!(out, line(earlier));
                recalled += 1;
            }
        }
        assert!(recalled > 80_000, "{recalled}");
    }
}
