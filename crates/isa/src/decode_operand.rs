//! Reads one operand from its slot.

use crate::constant::inline_value;
use crate::{Half, Halves, Instruction, Name, Operand, Register, scalar_alignment};
use gfxasm_form::{Classes, Kind, Off, Slot, ValueType, code};

/// Stands for `off`, and is no operand's code.
const OFF: u16 = 0x200;

/// What a slot for registers holds.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Content {
    code: u16,
    count: u8,
    half: Option<Half>,
}

impl Instruction {
    /// The value in one of its form's slots.
    #[inline(always)]
    pub fn operand(&self, slot: &Slot) -> Operand {
        match slot.kind {
            Kind::Value | Kind::Vcc => self.value(slot, self.content(slot)),
            Kind::Literal => Operand::Literal(self.literal(slot.value_type == ValueType::F64)),
            _ => Operand::Immediate(slot.range.read(&slot.field, &self.bits)),
        }
    }

    /// The name and the half of the registers in one of its form's slots, if it holds any.
    #[inline(always)]
    pub fn register_name(&self, slot: &Slot) -> Option<(Name, Option<Half>)> {
        matches!(slot.kind, Kind::Value | Kind::Vcc).then(|| self.name_of(slot, self.content(slot)))?
    }

    #[inline(always)]
    fn name_of(&self, slot: &Slot, Content { code, count, half }: Content) -> Option<(Name, Option<Half>)> {
        let name = self.target().processor.registers().name_at(code, count)?;
        (code != code::LITERAL64 || !slot.classes.meets(Classes::LITERAL64)).then_some((name, half))
    }

    #[inline(always)]
    fn content(&self, slot: &Slot) -> Content {
        match slot.field.read(&self.bits) {
            value if slot.caveats.contain(value) => self.content_with_caveats(slot),
            value => Content { code: value as u16, count: self.usual_width(slot), half: None },
        }
    }

    #[inline(never)]
    fn content_with_caveats(&self, slot: &Slot) -> Content {
        let (code, count, processor) = (slot.code(&self.bits), self.width(slot), self.target().processor);
        let code = match slot.off {
            Off::Width if count == 0 => OFF,
            Off::Code(off) if code == off.into() => OFF,
            Off::Bit(enable) if !self.bits.bit(enable) => OFF,
            Off::VccBit(other) if !self.bits.bit(other) => code::VCC,
            _ if code >= code::VGPR && slot.half != 0 => {
                let half = Some(if self.bits.bit(slot.half) { Half::High } else { Half::Low });
                return Content { code: if slot.half_in_code { code & !0x80 } else { code }, count: 1, half };
            }
            // The hardware ignores the low bits of a run of SGPRs.
            _ if processor.sgprs().contains(&code) || processor.ttmps().contains(&code) => {
                code & !(scalar_alignment(count) - 1)
            }
            _ => code,
        };
        Content { code, count, half: None }
    }

    #[inline(always)]
    fn value(&self, slot: &Slot, Content { code, count, half }: Content) -> Operand {
        match code {
            OFF => Operand::Off,
            code::LITERAL => Operand::Literal(self.literal(false)),
            code::LITERAL64 if slot.classes.meets(Classes::LITERAL64) => Operand::Literal(self.literal(true)),
            _ if Classes::of(code) == Classes::CONSTANT => Operand::Constant(inline_value(slot.value_type, code)),
            _ => Operand::Register(Register { half, ..Register::from_code(code, count) }),
        }
    }

    /// The 32 or 64 bits that follow its fields.
    #[inline]
    pub fn literal(&self, is_wide: bool) -> u64 {
        let word = |index: u8| u64::from(self.bits.word((self.form_words + index).into()));
        if is_wide { word(1) << 32 | word(0) } else { word(0) }
    }

    /// Whether one of its form's slots names something that exists. Every slot of a decoded or encoded instruction does.
    #[inline(always)]
    pub fn exists(&self, slot: &Slot) -> bool {
        if !slot.can_be_invalid {
            return true;
        }
        let content = self.content(slot);
        match self.name_of(slot, content) {
            Some((_, half)) => half != Some(Half::High) || !slot.half_in_code || self.target().halves != Halves::Plain,
            None => match self.value(slot, content) {
                Operand::Literal(_) => slot.classes.meets(Classes::LITERAL),
                operand => !matches!(operand, Operand::Register(_)),
            },
        }
    }
}
