//! Prints a modifier, in the style that the description declares for it.

use crate::symbolic::{print_format, print_swizzle};
use crate::{print::Printer, text::Text};
use gfxasm_isa::{Encoding, Halves, Modifier, ModifierSlot, Style, Table};

impl Printer<'_> {
    #[inline(always)]
    pub fn modifier(&mut self, slot: &ModifierSlot) {
        let value = slot.range.read(&slot.field, self.instruction.bits());
        if slot.always || value != slot.default.into() {
            self.modifier_with_value(slot, value);
        }
    }

    #[inline(never)]
    fn modifier_with_value(&mut self, slot: &ModifierSlot, value: i64) {
        let (out, processor, bits) = (&mut *self.out, self.target.processor, value as u32);
        let is_shown_by_halves = self.instruction.form().encoding == Encoding::Vinterp
            && slot.style == Style::List
            && self.instruction.spelling().is_written
            && !self.instruction.spelling().has_op_sel;
        if self.target.halves == Halves::Plain && slot.with_halves
            || self.target.halves != Halves::Plain && is_shown_by_halves
        {
            return;
        }
        out.push(b' ');
        let choice = if slot.style == Style::Choice { Table::of(slot).word_for(processor, bits) } else { None };
        out.word(choice.map_or_else(|| Modifier::of(slot).word(), |(word, _)| word));
        if slot.style == Style::Flag || matches!(choice, Some((_, None))) {
            return;
        }
        out.push(b':');
        let mut list = |width, count| {
            out.push(b'[');
            out.elements(bits, width, count);
            out.push(b']');
        };
        match (slot.style, choice) {
            (Style::List, _) => list(1, slot.length.into()),
            (Style::Lanes, _) => list(3, 8),
            (_, Some((word, _))) if word.bytes() == b"quad_perm" => list(2, 4),
            (_, Some((_, Some(index)))) => out.decimal(index.into()),
            (Style::Named | Style::NamedOrNumber, _) => {
                let bypasses = bits == 3 && self.instruction.modifier(Modifier::Scope) == Some(3);
                let bypass = Table::of(slot).word_for(processor, bits | 8).filter(|_| bypasses);
                match bypass.or_else(|| Table::of(slot).word_for(processor, bits)) {
                    Some((word, _)) => out.word(word),
                    None => out.signed_hex(value),
                }
            }
            (Style::Format, _) => print_format(processor, bits, out),
            (Style::Swizzle, _) if !self.is_explicit => print_swizzle(processor, bits, out),
            (Style::Small, _) if value > 10 => out.signed_hex(value),
            (Style::Hex, _) => out.signed_hex(value),
            _ => out.decimal(value),
        }
    }
}
