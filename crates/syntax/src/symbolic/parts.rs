//! Immediates made of named parts: `vmcnt(0) lgkmcnt(1)`, `depctr_va_vdst(0)`, `instid0(VALU_DEP_1)`.

use super::print_name;
use crate::Sheet;
use crate::parse::Parser;
use crate::{Error, explain};
use gfxasm_isa::{Kind, Processor, Table, Word, deposit_bits, extract_bits};

fn table_of(kind: Kind) -> Table {
    match kind {
        Kind::Waitcnt => Table::Waitcnt,
        Kind::Depctr => Table::Depctr,
        _ => Table::Delay,
    }
}

/// The table that names the values of a part of `s_delay_alu`.
fn delay_names(part: Word) -> Table {
    if part.bytes() == b"instskip" { Table::Instskip } else { Table::Instid }
}

fn all_parts(processor: Processor, table: Table) -> u32 {
    table.entries(processor).fold(0, |mask, part| mask | part.value)
}

impl Parser<'_, '_> {
    /// A counter that is left out is not waited for, so it takes its greatest value.
    pub(super) fn parts(&mut self, kind: Kind) -> Result<u32, Error> {
        let (table, processor) = (table_of(kind), self.target.processor);
        let (mut packed, mut seen) = (0, 0);
        loop {
            self.cursor.peek();
            let start = self.cursor.at;
            let written = self.cursor.name();
            let saturating = written.strip_suffix(b"_sat").filter(|_| kind == Kind::Waitcnt);
            let part = Word::find(saturating.unwrap_or(written));
            let Some((part, mask)) = part.and_then(|part| Some((part, part.value(table, processor, None)?))) else {
                return Err(explain::unknown_name(self, start, table, "a part of this operand"));
            };
            if seen & mask != 0 {
                return Err(self.error(start, format!("{} is written twice", part.text())));
            }
            self.cursor.expect(b'(')?;
            let greatest = extract_bits(mask, mask);
            let value = match kind {
                Kind::Delay => self.name_in(delay_names(part), part.text())?,
                _ if saturating.is_some() => (self.integer()? as u64).min(greatest.into()) as u32,
                _ => self.integer_in(0..=greatest, part.text())?,
            };
            self.cursor.expect(b')')?;
            (packed, seen) = (packed | deposit_bits(value, mask), seen | mask);
            let is_joined = if kind == Kind::Delay {
                self.cursor.eat(b'|')
            } else {
                self.cursor.eat(b'&') || self.cursor.eat(b',')
            };
            if !is_joined && !self.is_call() {
                return Ok(if kind == Kind::Delay { packed } else { packed | all_parts(processor, table) & !seen });
            }
        }
    }
}

pub(super) fn print_counters(processor: Processor, kind: Kind, value: u32, out: &mut Sheet) {
    let (table, start) = (table_of(kind), out.end());
    let all = all_parts(processor, table);
    if kind == Kind::Depctr && value & !all != 0 {
        return out.hex(value.into());
    }
    for part in table.entries(processor).filter(|part| value & part.value != part.value || value & all == all) {
        out.text(if out.end() == start { "" } else { " " });
        out.word(Word::of(part));
        out.push(b'(');
        out.decimal(extract_bits(value, part.value).into());
        out.push(b')');
    }
}

pub(super) fn print_delay(processor: Processor, value: u32, out: &mut Sheet) {
    let start = out.end();
    let parts = Table::Delay.entries(processor).map(|part| (Word::of(part), extract_bits(value, part.value)));
    let parts = parts.filter(|(_, value)| *value != 0);
    let is_named = |(part, value)| delay_names(part).word_for(processor, value).is_some();
    if value == 0 || value & !all_parts(processor, Table::Delay) != 0 || !parts.clone().all(is_named) {
        return out.decimal(value.into());
    }
    for (part, value) in parts {
        out.text(if out.end() == start { "" } else { " | " });
        out.word(part);
        out.push(b'(');
        print_name(processor, delay_names(part), value, out);
        out.push(b')');
    }
}
