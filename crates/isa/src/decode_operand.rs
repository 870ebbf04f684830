//! Reads one operand from its slot.

use crate::constant::inline_value;
use crate::{Half, Halves, Instruction, Name, Operand, Register};
use gfxasm_form::{Classes, Content, Kind, Slot, ValueType, code};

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
        let processor = self.target().processor;
        let is_numbered = |code| processor.sgprs().contains(&code) || processor.ttmps().contains(&code);
        slot.content(&self.bits, self.width(slot), is_numbered)
    }

    #[inline(always)]
    fn value(&self, slot: &Slot, Content { code, count, half }: Content) -> Operand {
        match code {
            Content::OFF => Operand::Off,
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
