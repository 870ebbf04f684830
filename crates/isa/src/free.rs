//! The bits of an instruction's numbers that can change while all else about it stays.

use crate::rules::Bus;
use crate::{Instruction, Modifier, Operand, Processor, Register, RegisterFile, inline_code, rules, scalar_alignment};
use gfxasm_form::{
    Access, Classes, Encoding, Field, Kind, ModifierSlot, Off, Piece, Presence, Range, Role, Rule, Slot, Sources,
    Style, ValueType,
};

/// The integers that are one run of inline constants, and so differ only in the low bits of their code.
const SMALL: u32 = 0x3f;

/// Some bits of a number, and where an instruction holds them. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed(2))]
pub struct FreeBits {
    /// Which bits of the number they are.
    pub mask: u32,
    word: u8,
    rotation: u8,
}

impl FreeBits {
    /// The value that they have in an instruction's first 16 bytes.
    #[inline(always)]
    pub fn read(self, code: &[u8; 16]) -> u32 {
        u32::from_le_bytes(code.as_chunks().0[usize::from(self.word % 4)]).rotate_right(self.rotation.into())
            & self.mask
    }

    /// Their places among an instruction's first 128 bits.
    pub fn in_instruction(self) -> u128 {
        u128::from(self.mask.rotate_left(self.rotation.into())).unbounded_shl(32 * u32::from(self.word))
    }
}

/// Integers that are encoded alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerClass {
    /// From 0 to 63.
    Small,
    /// It has 32 bits, and no operand of 32 or 64 bits has an inline constant for it.
    Ordinary,
}

impl IntegerClass {
    /// The class of an integer, if it has one.
    pub fn of(processor: Processor, value: i64) -> Option<Self> {
        let value = u64::from(u32::try_from(value).ok()?);
        let is_inline = |&value_type: &ValueType| match value_type.bits() {
            16 => false,
            32 => inline_code(processor, value_type, value).is_some(),
            _ => inline_code(processor, value_type, value << 32).is_some(),
        };
        match value <= SMALL.into() {
            true => Some(Self::Small),
            false => (!ValueType::ALL.iter().any(is_inline)).then_some(Self::Ordinary),
        }
    }
}

impl Instruction {
    /// The free bits of an operand that was written as a numbered register, or as an integer with an [`IntegerClass`].
    ///
    /// With other values there, and the same class or width, the text encodes to what [`Self::flip`] gives, provided
    /// that this [`Self::obeys_rules`]. That does not hold for a [`crate::Spelling::is_fallback`].
    pub fn free_bits(&self, slot: &Slot) -> FreeBits {
        let wanted = match self.operand(slot) {
            Operand::Register(register) if register.file != RegisterFile::Scalar => {
                (if slot.half_in_code { 0x7f } else { 0xff }) & !u32::from(register.count >= slot.aligned_from)
            }
            Operand::Register(register) if !self.shares_bus_place(slot, register) => {
                0x80 - u32::from(scalar_alignment(register.count))
            }
            Operand::Constant(_) => SMALL,
            Operand::Literal(_) if self.has_ordinary_literal(slot) => return self.literal_bits(),
            Operand::Immediate(_) => positive_bits(&slot.field, slot.range),
            _ => 0,
        };
        self.unshared(&slot.field, wanted)
    }

    /// Like [`Self::free_bits`], for a modifier that was written with a number from 0 up.
    pub fn free_modifier_bits(&self, modifier: Modifier) -> FreeBits {
        let slot = self.id().modifier(modifier).filter(|slot| slot.style == Style::Decimal && modifier.is_offset());
        slot.map_or_else(FreeBits::default, |slot| self.unshared(&slot.field, positive_bits(&slot.field, slot.range)))
    }

    /// Whether an operand holds a register or a constant, and any other there would leave the rest of the instruction
    /// decoded as it is. A memory instruction's scalar sources choose between forms and widths.
    pub fn is_exchangeable(&self, slot: &Slot) -> bool {
        let is_memory = self.form().encoding == Encoding::Smem || self.form().encoding >= Encoding::Ds;
        slot.kind == Kind::Value
            && matches!(self.operand(slot), Operand::Register(_) | Operand::Constant(_))
            && !Sources::is_doubtful(slot.code(self.bits()))
            && !matches!(slot.off, Off::Code(_) | Off::VccBit(_))
            && (!is_memory || slot.role == Role::Dst || !slot.classes.meets(Classes::SCALAR))
    }

    /// The bits on which only one operand's text depends: those of its code if it [`Self::is_exchangeable`], or else of
    /// its literal or its plain number.
    pub fn exchangeable_bits(&self, slot: &Slot) -> FreeBits {
        match self.operand(slot) {
            _ if self.is_exchangeable(slot) => self.unshared(&slot.field, 0x1ff),
            Operand::Literal(_) if self.literal_length() == 4 => self.literal_bits(),
            Operand::Immediate(_) if slot.kind < Kind::Label && slot.presence != Presence::Quiet => {
                self.whole(&slot.field)
            }
            _ => FreeBits::default(),
        }
    }

    /// Like [`Self::exchangeable_bits`], for a modifier.
    pub fn exchangeable_modifier_bits(&self, slot: &ModifierSlot) -> FreeBits {
        let is_number = slot.style == Style::Decimal || slot.style == Style::Hex;
        if is_number && Modifier::of(slot).is_offset() { self.whole(&slot.field) } else { FreeBits::default() }
    }

    /// The places that are left on the constant bus without some of its operands, by bit. `None` if it has no bus.
    pub fn bus_room_without(&self, operands: u32) -> Option<u8> {
        let mut bus = Bus::default();
        for ((slot, operand), _) in self.slots().zip(0..).filter(|(_, index)| operands >> index & 1 == 0) {
            match operand {
                Operand::Register(register) if register.file == RegisterFile::Scalar && slot.access == Access::Read => {
                    bus.read(self.form(), slot, register);
                }
                Operand::Literal(_) => bus.read_literal(slot),
                _ => {}
            }
        }
        self.form().has(Rule::ConstantBus).then(|| bus.check(self.target(), self.form()).unwrap_or(0))
    }

    fn literal_bits(&self) -> FreeBits {
        FreeBits { mask: u32::MAX, word: self.form().words, rotation: 0 }
    }

    /// All of a field, or else nothing.
    fn whole(&self, field: &Field) -> FreeBits {
        Some(self.unshared(field, u32::MAX)).filter(|bits| bits.mask == field.covered).unwrap_or_default()
    }

    /// Changes the bits of a number that `difference` has, which must be among the free ones.
    #[inline(always)]
    pub fn flip(&mut self, free: FreeBits, difference: u32) {
        let index = usize::from(free.word);
        self.bits.set_word(index, self.bits.word(index) ^ difference.rotate_left(free.rotation.into()));
    }

    /// Whether its registers' numbers can break a rule of the hardware.
    #[inline]
    pub fn has_register_rules(&self) -> bool {
        rules::concern_registers(self.form())
    }

    /// Whether it obeys the hardware's rules about its operands together, the constant bus aside.
    #[inline]
    pub fn obeys_rules(&self) -> bool {
        rules::check(self).is_ok()
    }

    /// Equal SGPRs take one place on the constant bus, and might not fit if they differed.
    fn shares_bus_place(&self, slot: &Slot, register: Register) -> bool {
        let is_same = |other: &Slot| other.access == Access::Read && other.code(self.bits()) == register.first;
        self.form().has(Rule::ConstantBus)
            && slot.access == Access::Read
            && self.id().slots().filter(|other| is_same(other)).count() > 1
    }

    fn has_ordinary_literal(&self, slot: &Slot) -> bool {
        let is_double = slot.value_type == ValueType::F64 && !slot.classes.meets(Classes::LITERAL64);
        (slot.value_type.bits() == 32 || is_double)
            && self.literal_length() == 4
            && (slot.kind == Kind::Literal || slot.classes.meets(Classes::CONSTANT))
            && self.operands().filter(|operand| matches!(operand, Operand::Literal(_))).count() == 1
    }

    /// Those of the wanted bits that lie in a field's widest run, and belong to nothing else.
    fn unshared(&self, field: &Field, wanted: u32) -> FreeBits {
        let Some(piece) = field.pieces().max_by_key(|piece| piece.width) else { return FreeBits::default() };
        let (word, rotation) = (piece.word(), piece.at.wrapping_sub(piece.to) % 32);
        let shared = self.id().fields().shared.unbounded_shr(32 * word as u32) as u32;
        let of_value = |piece: Piece| piece.ones() << (piece.to % 32);
        let elsewhere = field.pieces().filter(|other| *other != piece).fold(0, |bits, other| bits | of_value(other));
        let mask = wanted & of_value(piece) & !elsewhere & !shared.rotate_right(rotation.into());
        FreeBits { mask, word: word as u8, rotation }
    }
}

impl Modifier {
    /// Whether it is a number that is added to an address, on which nothing else depends.
    pub fn is_offset(self) -> bool {
        matches!(self, Self::Offset | Self::Offset0 | Self::Offset1)
    }
}

fn positive_bits(field: &Field, range: Range) -> u32 {
    range.limits(field.width()).1 as u32
}
