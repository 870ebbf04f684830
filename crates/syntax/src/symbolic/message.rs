//! `sendmsg(MESSAGE, OPERATION, STREAM)`.

use super::print_name;
use crate::Error;
use crate::Sheet;
use crate::parse::Parser;
use gfxasm_isa::{Feature, Processor, Table};

const GS: u32 = 2;
const GS_DONE: u32 = 3;
const SYSTEM: u32 = 15;

fn id_mask(processor: Processor) -> u32 {
    if processor.has(Feature::Gfx11) { 0xff } else { 0xf }
}

/// The table of a message's operations, if it has any.
fn operations(processor: Processor, id: u32) -> Option<Table> {
    match id {
        GS | GS_DONE if !processor.has(Feature::Gfx11) => Some(Table::GeometryOperation),
        SYSTEM => Some(Table::SystemOperation),
        _ => None,
    }
}

fn has_stream(processor: Processor, id: u32, operation: u32) -> bool {
    operations(processor, id) == Some(Table::GeometryOperation) && operation != 0
}

fn is_operation(processor: Processor, id: u32, operation: u32) -> bool {
    match operations(processor, id) {
        Some(table) => table.word_for(processor, operation).is_some() && (id, operation) != (GS, 0),
        None => operation == 0,
    }
}

impl Parser<'_, '_> {
    /// A message that is given by name is checked. One given by number only has to fit.
    pub(super) fn message(&mut self) -> Result<u32, Error> {
        let (processor, start) = (self.target.processor, self.cursor.at);
        let (id, is_named) = self.name_or_number(Table::Message, id_mask(processor), "the message")?;
        let table = operations(processor, id);
        let (mut operation, mut stream) = (None, None);
        if self.cursor.eat(b',') {
            operation = Some(self.name_or_number(table.unwrap_or(Table::GeometryOperation), 7, "the operation")?.0);
            stream = if self.cursor.eat(b',') { Some(self.integer_in(0..=3, "the stream")?) } else { None };
        }
        let fault = match operation {
            Some(operation) if id & operation << 4 != 0 => Some("the operation shares its bits with this message"),
            _ if !is_named => None,
            None if table.is_some() => Some("this message needs an operation"),
            Some(_) if table.is_none() => Some("this message takes no operation"),
            Some(operation) if !is_operation(processor, id, operation) => Some("this message has no such operation"),
            Some(operation) if stream.is_some() && !has_stream(processor, id, operation) => {
                Some("this operation takes no stream")
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(self.error(start, fault));
        }
        self.cursor.expect(b')').map(|()| id | operation.unwrap_or(0) << 4 | stream.unwrap_or(0) << 8)
    }
}

pub(super) fn print(processor: Processor, value: u32, out: &mut Sheet) {
    let id = value & id_mask(processor);
    let (operation, stream) = if processor.has(Feature::Gfx11) { (0, 0) } else { (value >> 4 & 7, value >> 8 & 3) };
    let has_stream = has_stream(processor, id, operation);
    let is_valid = is_operation(processor, id, operation) && (has_stream || stream == 0);
    let name = Table::Message.word_for(processor, id).filter(|_| is_valid);
    if name.is_none() && value != id | operation << 4 | stream << 8 {
        return out.decimal(value.into());
    }
    out.text("sendmsg(");
    match name {
        Some((word, _)) => out.word(word),
        None => out.decimal(id.into()),
    }
    match operations(processor, id).filter(|_| name.is_some()) {
        Some(table) => {
            out.text(", ");
            print_name(processor, table, operation, out);
        }
        None if name.is_none() => {
            out.text(", ");
            out.decimal(operation.into());
        }
        None => {}
    }
    if has_stream || name.is_none() {
        out.text(", ");
        out.decimal(stream.into());
    }
    out.push(b')');
}
