//! What is left of an instruction without the numbers that cannot make it invalid.

use crate::{Instruction, Operand, RegisterFile, inline_code, rules};
use gfxasm_form::{Access, Field, Kind, Rule, ValueType};

/// Stands for every literal that no inline constant has.
const ORDINARY_LITERAL: u128 = 0x1234_5678;

/// The instruction's bits that hold these bits of a field's value.
#[inline]
fn bits_of(field: &Field, of_value: u32) -> u128 {
    field.pieces().fold(0, |bits, piece| bits | piece.place(of_value))
}

impl Instruction {
    /// Its bits, without its branch offset, an ordinary literal, and its register numbers beyond their alignment.
    ///
    /// If the text of one instruction assembles to its bytes, so does that of every other with the same target and
    /// skeleton. One that breaks a rule about its registers, or is longer than 16 bytes, has none.
    pub fn skeleton(&self) -> Option<u128> {
        let (form, processor) = (self.form(), self.target().processor);
        let (mut free, mut on_bus, mut bus_reads) = (0, 0, 0);
        let mut literal_is_ordinary = self.literal_length() == 4;
        for slot in self.id().slots() {
            match self.operand(slot) {
                Operand::Register(register) if register.file != RegisterFile::Scalar => {
                    free |= bits_of(&slot.field, if slot.half != 0 { 0x7e } else { 0xfe });
                }
                Operand::Register(register) if register.end() <= processor.sgprs().end => {
                    // Whether two SGPRs are the same decides whether the constant bus can carry them.
                    let uses_bus = form.has(Rule::ConstantBus) && slot.access == Access::Read;
                    *(if uses_bus { &mut on_bus } else { &mut free }) |= bits_of(&slot.field, 0x7c);
                    bus_reads += u32::from(uses_bus);
                }
                Operand::Literal(value) => {
                    literal_is_ordinary &= matches!(slot.value_type, ValueType::B32 | ValueType::F32)
                        && inline_code(processor, slot.value_type, value).is_none();
                }
                _ if slot.kind == Kind::Label => free |= bits_of(&slot.field, u32::MAX),
                _ => {}
            }
        }
        if self.bytes().len() > 16 || rules::check(self, self.form()).is_err() {
            return None;
        }
        let skeleton = self.bits().low() & !free & !(if bus_reads == 1 { on_bus } else { 0 });
        let literal_at = u32::from(form.words) * 32;
        Some(if literal_is_ordinary {
            skeleton & !(u128::MAX << literal_at) | ORDINARY_LITERAL << literal_at
        } else {
            skeleton
        })
    }
}
