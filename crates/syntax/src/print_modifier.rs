//! Prints a modifier for which its step has no phrase.

use crate::symbolic::{print_format, print_swizzle};
use crate::{Sheet, print::Printer};
use gfxasm_isa::{Encoding, FormId, Halves, Modifier, ModifierSlot, Style, Table};

impl Printer<'_> {
    /// `number` is that of its slot.
    #[inline(never)]
    pub fn modifier(&self, number: u16, out: &mut Sheet) {
        let slot = FormId::modifier_slot(number);
        let value = slot.range.read(&slot.field, self.instruction.bits());
        let is_hidden = (slot.with_halves || slot.style == Style::List) && self.halves_hide(slot);
        if is_hidden || !slot.always && value == slot.default.into() {
            return;
        }
        let (processor, bits) = (self.target.processor, value as u32);
        let bypasses =
            slot.id == Modifier::Th as u8 && bits == 3 && self.instruction.modifier(Modifier::Scope) == Some(3);
        let bypass = if bypasses { Table::of(slot).word_for(processor, bits | 8) } else { None };
        if slot.has_phrases() && bypass.is_none() {
            return self.phrases().modifier(number, bits).into_iter().for_each(|part| out.bytes(part));
        }
        out.push(b' ');
        out.word(Modifier::of(slot).word());
        out.push(b':');
        match slot.style {
            _ if let Some((word, _)) = bypass => out.word(word),
            Style::Format => print_format(processor, bits, out),
            Style::Swizzle if !self.is_explicit => print_swizzle(processor, bits, out),
            Style::Hex => out.signed_hex(value),
            _ => out.decimal(value),
        }
    }

    /// Whether the halves of its registers stand for a modifier, or it exists only with them and they are not shown.
    #[inline]
    fn halves_hide(&self, slot: &ModifierSlot) -> bool {
        let spelling = self.instruction.spelling();
        match self.target.halves {
            Halves::Plain => slot.with_halves,
            _ => {
                self.instruction.form().encoding == Encoding::Vinterp
                    && slot.style == Style::List
                    && spelling.is_written
                    && !spelling.has_op_sel
            }
        }
    }
}
