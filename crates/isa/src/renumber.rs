//! Which numbers in an instruction's text can change without changing how it is encoded.

use crate::{
    FreeBits, Instruction, Modifier, Operand, Processor, Register, RegisterFile, inline_code, rules, scalar_alignment,
};
use gfxasm_form::{Access, Classes, Field, Kind, Range, Rule, Slot, Style, ValueType};

/// The integers that are one run of inline constants, and so differ only in the low bits of their code.
const SMALL: u32 = 0x3f;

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

    /// Whether its registers' numbers can break a rule of the hardware.
    #[inline]
    pub fn has_register_rules(&self) -> bool {
        rules::concern_registers(self.form())
    }

    /// Whether it obeys the hardware's rules about its operands together, the constant bus aside.
    #[inline]
    pub fn obeys_rules(&self) -> bool {
        rules::check(self, self.form()).is_ok()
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
}

fn positive_bits(field: &Field, range: Range) -> u32 {
    range.limits(field.width()).1 as u32
}
