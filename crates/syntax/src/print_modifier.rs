//! Prints a modifier, in the style that the description declares for it.

use crate::symbolic::{print_format, print_swizzle};
use crate::{print::Printer, text::Text};
use gfxasm_isa::{Encoding, Halves, Modifier, ModifierSlot, Style, Table, Word};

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
        if (slot.with_halves || slot.style == Style::List) && self.halves_hide(slot) {
            return;
        }
        let (processor, bits) = (self.target.processor, value as u32);
        if slot.style == Style::Choice
            && let Some((word, index)) = Table::of(slot).word_for(processor, bits)
        {
            return self.choice(word, index, bits);
        }
        self.label(Modifier::of(slot).word());
        match slot.style {
            Style::Flag => drop(self.out.pop()),
            Style::List => self.out.elements(bits, 1, slot.length.into()),
            Style::Lanes => self.out.elements(bits, 3, 8),
            Style::Named | Style::NamedOrNumber => {
                let bypasses =
                    slot.id == Modifier::Th as u8 && bits == 3 && self.instruction.modifier(Modifier::Scope) == Some(3);
                let bypass = if bypasses { Table::of(slot).word_for(processor, bits | 8) } else { None };
                match if bypass.is_some() { bypass } else { Table::of(slot).word_for(processor, bits) } {
                    Some((word, _)) => self.out.word(word),
                    None => self.out.signed_hex(value),
                }
            }
            Style::Format => print_format(processor, bits, self.out),
            Style::Swizzle if !self.is_explicit => print_swizzle(processor, bits, self.out),
            Style::Small if value > 10 => self.out.signed_hex(value),
            Style::Hex => self.out.signed_hex(value),
            _ => self.out.decimal(value),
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

    #[inline(always)]
    fn label(&mut self, word: Word) {
        self.out.push(b' ');
        self.out.word(word);
        self.out.push(b':');
    }

    #[inline]
    fn choice(&mut self, word: Word, index: Option<u32>, bits: u32) {
        self.label(word);
        match index {
            None => drop(self.out.pop()),
            Some(_) if word.bytes() == b"quad_perm" => self.out.elements(bits, 2, 4),
            Some(index) => self.out.decimal(index.into()),
        }
    }
}
