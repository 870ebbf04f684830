//! Which of an instruction's bits can change without changing more than one operand's text.

use crate::rules::Bus;
use crate::{FreeBits, Instruction, Modifier, Operand, RegisterFile};
use gfxasm_form::{
    Access, Classes, Encoding, Field, Kind, ModifierSlot, Off, Presence, Role, Rule, Slot, Sources, Style,
};

impl Instruction {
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

    /// All of a field, or else nothing.
    fn whole(&self, field: &Field) -> FreeBits {
        Some(self.unshared(field, u32::MAX)).filter(|bits| bits.mask == field.covered).unwrap_or_default()
    }
}
