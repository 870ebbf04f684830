//! Numbers that have a syntax of their own. Each file reads and prints one kind.

mod buffer_format;
mod hardware_register;
mod message;
mod named;
mod parts;
mod swizzle;

pub(crate) use buffer_format::print_format;
pub(crate) use swizzle::print_swizzle;

use crate::Sheet;
use crate::parse::Parser;
use crate::{Error, Extent, explain};
use gfxasm_isa::{Given, Kind, Processor, Table, Word};

impl Parser<'_, '_> {
    /// Reads an operand of such a kind. Most also take a plain number.
    #[inline(never)]
    pub fn symbolic(&mut self, kind: Kind) -> Result<Given, Error> {
        let value = match kind {
            Kind::Label => {
                return self.register()?.map_or_else(|| self.number(Extent::Whole), |r| Ok(Given::Register(r)));
            }
            Kind::Waitcnt | Kind::Depctr | Kind::Delay if self.is_call() => self.parts(kind)?,
            Kind::Hwreg if self.cursor.peek() == b'{' => self.hardware_register_fields()?,
            Kind::Hwreg if self.eat_call("hwreg") => self.hardware_register()?,
            Kind::Sendmsg if self.eat_call("sendmsg") => self.message()?,
            Kind::GprIdx if self.eat_call("gpr_idx") => self.index_modes()?,
            Kind::GprIdx => self.integer_in(0..=15, "an index mode")?,
            Kind::Version if self.cursor.rest().windows(11).any(|text| text == b"UC_VERSION_") => self.version()?,
            Kind::Attribute => self.attribute()?,
            Kind::Parameter => self.name_in(Table::Parameter, "the parameter")?,
            Kind::Export => self.export_target()?,
            _ => return self.integer().map(Given::Integer),
        };
        Ok(Given::Integer(value.into()))
    }

    fn is_call(&self) -> bool {
        let mut cursor = self.cursor;
        !cursor.name().is_empty() && cursor.peek() == b'('
    }

    /// Reads a name from a table. `what` is its subject, for the error.
    fn name_in(&mut self, table: Table, what: &str) -> Result<u32, Error> {
        self.cursor.peek();
        let start = self.cursor.at;
        let value = Word::find(self.cursor.name()).and_then(|word| word.value(table, self.target.processor, None));
        value.ok_or_else(|| explain::unknown_name(self, start, table, what))
    }

    /// Reads a name from a table or else an expression, and says whether it was a name.
    fn name_or_number(&mut self, table: Table, greatest: u32, what: &str) -> Result<(u32, bool), Error> {
        let name = self.cursor.clone().name();
        let is_listed =
            || Word::find(name).is_some_and(|word| word.entries(table, self.target.processor).next().is_some());
        if name.is_empty() || self.is_defined(name) && !is_listed() {
            return Ok((self.integer_in(0..=greatest, what)?, false));
        }
        Ok((self.name_in(table, what)?, true))
    }
}

/// Appends a value's name in a table, or its number if it has none.
fn print_name(processor: Processor, table: Table, value: u32, out: &mut Sheet) {
    match table.word_for(processor, value) {
        Some((word, index)) => {
            out.word(word);
            index.into_iter().for_each(|index| out.decimal(index.into()));
        }
        None => out.decimal(value.into()),
    }
}

pub(crate) fn print(processor: Processor, kind: Kind, value: u32, out: &mut Sheet) {
    match kind {
        Kind::Waitcnt | Kind::Depctr => parts::print_counters(processor, kind, value, out),
        Kind::Delay => parts::print_delay(processor, value, out),
        Kind::Hwreg => hardware_register::print(processor, value, out),
        Kind::Sendmsg => message::print(processor, value, out),
        Kind::GprIdx => named::print_index_modes(processor, value, out),
        Kind::Version => named::print_version(processor, value, out),
        Kind::Attribute => named::print_attribute(value, out),
        Kind::Parameter => print_name(processor, Table::Parameter, value, out),
        Kind::Export => print_name(processor, Table::Export, value, out),
        _ => out.decimal(value.into()),
    }
}
