//! Prints an operand that is no register, or a modifier that has no phrase.

use crate::{Sheet, print::Printer, symbolic};
use gfxasm_isa::{
    Classes, Feature, Forced, Kind, Modifier, ModifierSlot, Name, Operand, Range, Role, Slot, Style, Table, ValueType,
    code, inline_code,
};

impl Printer<'_> {
    #[inline(never)]
    pub fn number(&self, slot: &Slot, out: &mut Sheet) {
        match self.instruction.operand(slot) {
            Operand::Constant(_) => self.constant(slot.code(self.instruction.bits()), slot.value_type, out),
            Operand::Literal(value) => self.literal(slot, value, out),
            Operand::Immediate(value) => self.immediate(slot, value, out),
            _ => out.text("off"),
        }
    }

    /// Appends the number in a slot's field, and [`Name::SEPARATOR`].
    #[inline(never)]
    pub fn immediate_operand(&self, slot: &Slot, out: &mut Sheet) {
        self.immediate(slot, slot.range.read(&slot.field, self.instruction.bits()), out);
        out.text(Name::SEPARATOR);
    }

    #[inline(never)]
    fn immediate(&self, slot: &Slot, value: i64, out: &mut Sheet) {
        match (slot.kind, self.names.branch) {
            (Kind::Label, Some(name)) => out.bytes(name),
            (Kind::Label | Kind::Number, _)
                if slot.range == Range::Either && self.instruction.spelling().is_negative =>
            {
                out.decimal((value as i16).into())
            }
            (Kind::Number, _) if value <= 64 => out.decimal(value),
            (Kind::Version, _) if self.instruction.spelling().is_written => out.signed_hex(value),
            (Kind::Number | Kind::Hex, _) => out.signed_hex(value),
            _ => symbolic::print(self.target.processor, slot.kind, value as u32, out),
        }
    }

    #[inline(never)]
    pub fn symbolic_modifier(&self, slot: &ModifierSlot, out: &mut Sheet) {
        let (value, processor) = (slot.field.read(self.instruction.bits()), self.target.processor);
        if !slot.always && value == slot.default.into() {
            return;
        }
        out.push(b' ');
        out.word(Modifier::of(slot).word());
        out.push(b':');
        match slot.style {
            Style::Format => symbolic::print_format(processor, value, out),
            Style::Swizzle if self.is_explicit => out.decimal(value.into()),
            Style::Swizzle => symbolic::print_swizzle(processor, value, out),
            _ if let Some((word, _)) = Table::of(slot).word_for(processor, value) => out.word(word),
            _ => out.hex(value.into()),
        }
    }

    #[inline]
    fn constant(&self, code: u16, value_type: ValueType, out: &mut Sheet) {
        match code {
            // As a float it would be read as a literal that fills one half.
            code::HALF.. if value_type == ValueType::SplatF16 && self.is_explicit => {
                out.hex(gfxasm_isa::inline_value(value_type, code));
            }
            code::INVERSE_TAU if value_type.bits() == 64 => out.text("0.15915494309189532"),
            _ => out.name(Name::of_constant(code)),
        }
    }

    #[inline(never)]
    fn literal(&self, slot: &Slot, value: u64, out: &mut Sheet) {
        let shown = if slot.value_type.bits() == 16 && slot.kind == Kind::Value { value & 0xffff } else { value };
        let as_inline = inline_code(self.target.processor, slot.value_type, value);
        if let Some(name) = self.names.literal {
            return out.bytes(name);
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
                return out.hex(value >> 32);
            }
            ValueType::B64 if self.instruction.spelling().is_negative && !is_wide && processor.has(Feature::Gfx125) => {
                i64::from(value as i32) as u64
            }
            _ => shown,
        };
        let is_high_half = value_type == ValueType::F64 && !is_wide;
        let as_inline = is_high_half.then(|| inline_code(processor, value_type, value << 32)).flatten().or(as_inline);
        let is_never_inline = slot.kind == Kind::Value && !slot.classes.meets(Classes::CONSTANT);
        let as_inline = as_inline.filter(|&code| !is_never_inline || code < code::HALF);
        if let Some(code) =
            as_inline.filter(|_| (slot.role == Role::Immediate || is_never_inline) && self.forced.is_none())
        {
            return self.constant(code, value_type, out);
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
        wrapper.inspect(|wrapper| out.text(wrapper));
        out.hex(shown);
        wrapper.inspect(|_| out.push(b')'));
    }
}
