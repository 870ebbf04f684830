//! Prints an operand that is no register.

use crate::{print::Printer, symbolic, text::Text};
use gfxasm_isa::{Classes, Feature, Forced, Kind, Operand, Range, Role, Slot, ValueType, code, inline_code};

const FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

impl Printer<'_> {
    #[inline(never)]
    pub fn number(&mut self, slot: &Slot) {
        match self.instruction.operand(slot) {
            Operand::Constant(_) => self.constant(slot.code(self.instruction.bits()), slot.value_type),
            Operand::Literal(value) => self.literal(slot, value),
            Operand::Immediate(value) => self.immediate(slot, value),
            _ => self.out.text("off"),
        }
    }

    #[inline(always)]
    fn immediate(&mut self, slot: &Slot, value: i64) {
        match (slot.kind, self.names.branch) {
            (Kind::Label, Some(name)) => self.out.extend_from_slice(name),
            (Kind::Label | Kind::Number, _)
                if slot.range == Range::Either && self.instruction.spelling().is_negative =>
            {
                self.out.decimal((value as i16).into())
            }
            (Kind::Number, _) if value <= 64 => self.out.decimal(value),
            (Kind::Version, _) if self.instruction.spelling().is_written => self.out.signed_hex(value),
            (Kind::Hex | Kind::Number, _) => self.out.signed_hex(value),
            _ => symbolic::print(self.target.processor, slot.kind, value as u32, self.out),
        }
    }

    #[inline]
    fn constant(&mut self, code: u16, value_type: ValueType) {
        match code {
            // As a float it would be read as a literal that fills one half.
            code::HALF.. if value_type == ValueType::SplatF16 && self.is_explicit => {
                self.out.hex(gfxasm_isa::inline_value(value_type, code));
            }
            code::INVERSE_TAU if value_type.bits() == 64 => self.out.text("0.15915494309189532"),
            code::HALF.. => self.out.text(FLOATS[usize::from(code - code::HALF) % FLOATS.len()]),
            _ => self.out.decimal(gfxasm_isa::inline_value(ValueType::B64, code) as i64),
        }
    }

    #[inline(never)]
    fn literal(&mut self, slot: &Slot, value: u64) {
        if let Some(name) = self.names.literal {
            return self.out.extend_from_slice(name);
        }
        let is_wide = self.instruction.literal_length() == 8;
        let (value_type, processor) = (slot.value_type, self.target.processor);
        let is_short_double = value_type == ValueType::F64 && is_wide && value as u32 == 0;
        let shown = match value_type {
            _ if is_short_double
                && value != 0
                && self.forced.is_none()
                && self.instruction.id().slots().any(|slot| slot.kind == Kind::Literal) =>
            {
                return self.out.hex(value >> 32);
            }
            _ if value_type.bits() == 16 && slot.kind == Kind::Value => value & 0xffff,
            ValueType::B64 if self.instruction.spelling().is_negative && !is_wide && processor.has(Feature::Gfx125) => {
                i64::from(value as i32) as u64
            }
            _ => value,
        };
        let meant = if value_type == ValueType::F64 && !is_wide { value << 32 } else { value };
        let as_inline = inline_code(processor, value_type, meant)
            .or_else(|| if meant == value { None } else { inline_code(processor, value_type, value) });
        let is_never_inline = slot.kind == Kind::Value && !slot.classes.meets(Classes::CONSTANT);
        let as_inline = as_inline.filter(|&code| !is_never_inline || code < code::HALF);
        if let Some(code) =
            as_inline.filter(|_| (slot.role == Role::Immediate || is_never_inline) && self.forced.is_none())
        {
            return self.constant(code, value_type);
        }
        // Without its wrapper, the number would be encoded another way.
        let needed = match is_wide {
            true => (as_inline.is_some()
                || is_short_double
                || value <= u64::from(u32::MAX) >> u8::from(self.instruction.spelling().is_written))
            .then_some(Forced::Literal64),
            false => as_inline.and(Some(Forced::Literal)).filter(|_| slot.kind == Kind::Value),
        };
        let wrapper = self.forced.filter(|_| slot.kind == Kind::Value || as_inline.is_none()).or(needed).map(
            |forced| match forced {
                Forced::Literal => "lit(",
                Forced::Literal32 => "lit32(",
                Forced::Literal64 => "lit64(",
            },
        );
        self.out.text(wrapper.unwrap_or(""));
        self.out.hex(shown);
        self.out.text(wrapper.map_or("", |_| ")"));
    }
}
