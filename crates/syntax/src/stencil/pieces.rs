//! The text of operands, in a table for each kind of operand.

use super::LineBuffer;
use crate::records::mix;
use foldhash::HashMap;
use gfxasm_isa::{FreeBits, ModifierSlot, Slot};

pub(super) const LONGEST_PIECE: usize = 14;
/// The cost of a piece that has not been learnt, which no stencil allows.
pub(super) const UNKNOWN_COST: u8 = u8::MAX;
/// A hole with a larger mask is wide.
pub(super) const LARGEST_MASK: u32 = 0x1ff;
/// Their numbers have 16 bits, and a lesson adds a few.
const MOST_PIECES: usize = 65_000;
const MOST_ENTRIES: usize = 1 << 20;
/// The first pieces are an empty one, two places for wide ones and the unknown one.
const UNKNOWN_NUMBER: u16 = 3;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Piece([u8; LONGEST_PIECE + 2]);

impl Piece {
    const UNKNOWN: Self = Self([UNKNOWN_COST; _]);

    /// `cost` is the places that it takes on the constant bus.
    pub fn new(text: &[u8], cost: u8) -> Option<Self> {
        let mut bytes = [0; LONGEST_PIECE + 2];
        bytes[..LONGEST_PIECE].get_mut(..text.len())?.copy_from_slice(text);
        [bytes[LONGEST_PIECE], bytes[LONGEST_PIECE + 1]] = [text.len() as u8, cost];
        Some(Self(bytes))
    }
}

/// All that the text of a piece depends on, but for the value in its hole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Operand {
        /// Without its place, and without what does not matter.
        slot: Slot,
        /// The hole's mask, and the field's other bits.
        bits: [u32; 2],
        width: u8,
        /// The text before it.
        lead: [u8; 2],
    },
    Modifier(ModifierSlot),
}

/// A place in a stencil for a piece. The default is for one that is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Hole {
    table: u32,
    pub bits: FreeBits,
}

impl Hole {
    /// For the piece that [`Pieces::fetch_wide`] has put in a place.
    pub fn wide(place: usize) -> Self {
        Self { table: 1 + place as u32, ..Self::default() }
    }
}

pub(super) struct Pieces {
    all: Vec<Piece>,
    /// The number of a piece for each value of each kind.
    entries: Vec<u16>,
    tables: HashMap<Kind, u32>,
    fixed: HashMap<[u8; LONGEST_PIECE + 2], u32>,
    /// By a hash of their kind and number. A new one replaces the one that it collides with.
    wide: Box<[(u64, [u8; LONGEST_PIECE + 2])]>,
}

impl Pieces {
    /// With room for this many wide ones, a power of two.
    pub fn new(wide: usize) -> Self {
        // No kind is 0.
        let (wide, (tables, fixed)) = (vec![(0, [0; _]); wide].into(), Default::default());
        let all = vec![Piece([0; _]), Piece::UNKNOWN, Piece::UNKNOWN, Piece::UNKNOWN];
        Self { all, entries: (0..UNKNOWN_NUMBER).collect(), tables, fixed, wide }
    }

    pub fn is_full(&self) -> bool {
        self.all.len() > MOST_PIECES || self.entries.len() > MOST_ENTRIES
    }

    /// Writes the piece for a hole at `end`.
    #[inline(always)]
    pub fn copy(&self, hole: Hole, code: &[u8; 16], line: &mut LineBuffer, end: &mut u8, cost: &mut u32) {
        let Piece(piece) = &self.all[usize::from(self.entries[(hole.table + hole.bits.read(code)) as usize])];
        line[usize::from(*end)..][..piece.len()].copy_from_slice(piece);
        *end = end.wrapping_add(piece[LONGEST_PIECE]);
        *cost += u32::from(piece[LONGEST_PIECE + 1]);
    }

    #[inline(always)]
    fn wide_key(&self, kind: u32, number: u32) -> (u64, usize) {
        let key = u64::from(kind) << 32 | u64::from(number);
        (key, mix(key, 0) as usize & (self.wide.len() - 1))
    }

    #[inline(always)]
    pub fn fetch_wide(&mut self, place: usize, kind: u32, number: u32) {
        let (key, index) = self.wide_key(kind, number);
        self.all[1 + place] = if self.wide[index].0 == key { Piece(self.wide[index].1) } else { Piece::UNKNOWN };
    }

    /// The number of a kind of wide piece.
    pub fn wide_kind(&mut self, kind: Kind) -> u32 {
        self.hole(kind, FreeBits::default()).table
    }

    pub fn set_wide(&mut self, kind: u32, number: u32, piece: Piece) {
        let (key, index) = self.wide_key(kind, number);
        self.wide[index] = (key, piece.0);
    }

    pub fn hole(&mut self, kind: Kind, bits: FreeBits) -> Hole {
        let table = *self.tables.entry(kind).or_insert_with(|| {
            let table = self.entries.len();
            self.entries.resize(table + bits.mask as usize + 1, UNKNOWN_NUMBER);
            table as u32
        });
        Hole { table, bits }
    }

    pub fn set(&mut self, hole: Hole, code: &[u8; 16], piece: Piece) {
        let entry = &mut self.entries[(hole.table + hole.bits.read(code)) as usize];
        if *entry == UNKNOWN_NUMBER {
            *entry = self.all.len() as u16;
            self.all.push(piece);
        }
    }

    /// A hole that always has the same piece.
    pub fn fixed_hole(&mut self, piece: Piece) -> Hole {
        let table = *self.fixed.entry(piece.0).or_insert_with(|| {
            self.entries.push(self.all.len() as u16);
            self.all.push(piece);
            self.entries.len() as u32 - 1
        });
        Hole { table, ..Hole::default() }
    }
}
