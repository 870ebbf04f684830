//! An instruction while it is encoded. Every value reaches its bits through [`Draft::write`], which loses nothing.

use crate::Cause;
use gfxasm_form::{Bits, Field, Form, Piece, Range};

pub(crate) struct Draft {
    pub bits: Bits,
    /// The bits that are fixed or have been given a value.
    written: Bits,
}

impl Draft {
    #[inline(always)]
    pub fn new(form: &Form) -> Self {
        Self { bits: Bits::from_low(form.value), written: Bits::from_low(form.mask) }
    }

    /// Stores a value, unless a bit of it has no place or a place has another value already.
    #[inline(always)]
    pub fn write(&mut self, field: &Field, value: u32) -> Result<(), Cause> {
        self.write_covered(field, value, u32::MAX)
    }

    /// Like [`Draft::write`], but leaves the places of bits outside `used` to others.
    #[inline(always)]
    pub fn write_covered(&mut self, field: &Field, value: u32, used: u32) -> Result<(), Cause> {
        let stored = value ^ u32::from(field.xor);
        if stored & !field.covered != 0 {
            return Err(Cause::Class);
        }
        let [first, rest @ ..] = &field.pieces;
        self.write_piece(*first, stored >> (first.to % 32))?;
        if field.count < 2 {
            return Ok(());
        }
        let mut rest = rest.iter().filter(|piece| piece.width != 0 && used >> (piece.to % 32) & 1 != 0);
        rest.try_for_each(|piece| self.write_piece(*piece, stored >> (piece.to % 32)))
    }

    /// Stores a number that must lie in the field's range.
    #[inline(always)]
    pub fn write_number(&mut self, field: &Field, range: Range, value: i64) -> Result<(), Cause> {
        let (least, greatest) = range.limits(field.width());
        if !(least..=greatest).contains(&value) {
            return Err(Cause::Range(least, greatest));
        }
        let ones = ((1u64 << field.width()) - 1) as u32;
        self.write(field, value as u32 & ones)
            .map_err(|cause| if cause == Cause::Class { Cause::ModifierValue } else { cause })
    }

    #[inline(always)]
    pub fn write_bit(&mut self, at: u8, value: bool) -> Result<(), Cause> {
        self.write_piece(Piece::bit(at), value.into())
    }

    #[inline(always)]
    pub fn write_word(&mut self, index: u8, value: u32) -> Result<(), Cause> {
        self.write_piece(Piece { at: index * 32, width: 32, to: 0 }, value)
    }

    #[inline(always)]
    fn write_piece(&mut self, piece: Piece, value: u32) -> Result<(), Cause> {
        let (index, shift) = (piece.word(), piece.at % 32);
        let (mask, old, written) = (piece.ones() << shift, self.bits.word(index), self.written.word(index));
        let changed = (old ^ value << shift) & mask;
        if changed & written != 0 {
            return Err(Cause::Conflict);
        }
        self.bits.set_word(index, old ^ changed);
        self.written.set_word(index, written | mask);
        Ok(())
    }
}
