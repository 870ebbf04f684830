//! An instruction while it is encoded. Every value reaches its bits through [`Draft::write`], which loses nothing.

use crate::{Cause, FormId, Instruction, Target};
use core::hint::cold_path;
use gfxasm_form::{Bits, Field, Piece, Range};

pub(crate) struct Draft {
    pub instruction: Instruction,
    /// The bits that are fixed or have been given a value.
    written: Bits,
}

#[cold]
#[inline]
fn bits_in_range(field: &Field, range: Range, value: i64) -> Result<u32, Cause> {
    let (least, greatest) = range.limits(field.width());
    (least..=greatest).contains(&value).ok_or(Cause::Range(least, greatest))?;
    Ok(value as u32 & ((1u64 << field.width()) - 1) as u32)
}

impl Draft {
    #[inline(always)]
    pub fn new(target: &Target, id: FormId) -> Self {
        let form = id.pattern();
        let value = form.value >> 64 << 64 | u128::from(id.outline().value);
        let instruction = Instruction::new(*target, id, Bits::from_low(value), [form.words; 2]);
        Self { instruction, written: Bits::from_low(form.mask) }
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
        self.write_piece(&field.pieces[0], stored)?;
        if field.count > 1 {
            cold_path();
            self.write_later_pieces(field, stored, used).ok_or(Cause::Conflict)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn write_later_pieces(&mut self, field: &Field, stored: u32, used: u32) -> bool {
        let pieces = &field.pieces[1..usize::from(field.count).min(field.pieces.len())];
        pieces.iter().all(|piece| used & piece.mask == 0 || self.write_piece(piece, stored).is_ok())
    }

    /// Stores a number that must lie in the field's range.
    #[inline(always)]
    pub fn write_number(&mut self, field: &Field, range: Range, value: i64) -> Result<(), Cause> {
        let is_plain = range != Range::Signed && value as u64 <= field.covered.into();
        self.write(field, if is_plain { value as u32 } else { bits_in_range(field, range, value)? })
            .map_err(|cause| if cause == Cause::Class { Cause::ModifierValue } else { cause })
    }

    #[inline(always)]
    pub fn write_bit(&mut self, at: u8, value: bool) -> Result<(), Cause> {
        self.write_masked((at / 32).into(), 1 << (at % 32), u32::from(value) << (at % 32))
    }

    #[inline(always)]
    pub fn write_word(&mut self, index: u8, value: u32) -> Result<(), Cause> {
        self.write_masked(index.into(), u32::MAX, value)
    }

    #[inline(always)]
    fn write_piece(&mut self, piece: &Piece, value: u32) -> Result<(), Cause> {
        let [mask, value] = [piece.mask, value].map(|bits| bits.rotate_left(piece.rotation.into()));
        self.write_masked(piece.word(), mask, value)
    }

    #[inline(always)]
    fn write_masked(&mut self, index: usize, mask: u32, value: u32) -> Result<(), Cause> {
        let (old, written) = (self.instruction.bits.word(index), self.written.word(index));
        let changed = (old ^ value) & mask;
        if changed & written != 0 {
            return Err(Cause::Conflict);
        }
        self.instruction.bits.set_word(index, old ^ changed);
        self.written.set_word(index, written | mask);
        Ok(())
    }
}
