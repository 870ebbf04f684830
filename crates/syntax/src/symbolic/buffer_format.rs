//! A typed buffer's format: a data and a number format before gfx10, and one unified format since.

use super::print_name;
use crate::Error;
use crate::Sheet;
use crate::parse::Parser;
use gfxasm_isa::{Feature, Modifier, ModifierValue, Processor, Table, Word};

const DEFAULT_DATA: u32 = 1;
const NUMBER_AT: u32 = 4;

impl Parser<'_, '_> {
    /// Reads what follows `format:`.
    pub fn format(&mut self) -> Result<i64, Error> {
        if self.cursor.peek() != b'[' {
            return self.integer();
        }
        let start = self.cursor.at;
        let (mut unified, mut data, mut number) = (None, None, None);
        self.each_in_brackets(|parser| {
            let (start, name) = (parser.cursor.at, parser.cursor.clone().name());
            let is_taken = unified.is_some();
            let (part, table) = match name {
                _ if name.starts_with(b"BUF_NUM") => (&mut number, Table::NumberFormat),
                _ if name.starts_with(b"BUF_DATA") || !parser.target.has(Feature::Gfx10) => {
                    (&mut data, Table::DataFormat)
                }
                _ => (&mut unified, Table::Format),
            };
            let earlier = part.replace(parser.name_in(table, "the format")?);
            if earlier.is_some() || is_taken { Err(parser.error(start, "the format is written twice")) } else { Ok(()) }
        })?;
        let processor = self.target.processor;
        let format = match (unified, data.unwrap_or(DEFAULT_DATA), number.unwrap_or(0)) {
            (Some(unified), ..) => data.or(number).is_none().then_some(unified),
            (None, data, number) if processor.has(Feature::Gfx10) => unify(processor, data, number),
            (None, data, number) => Some(data | number << NUMBER_AT),
        };
        format
            .map(i64::from)
            .ok_or_else(|| self.error(start, format!("{processor} has no format that joins these two")))
    }

    /// Reads what follows `dfmt:` or `nfmt:`, and joins it with the other if that came just before.
    pub fn split_format(&mut self, name: &[u8], start: usize) -> Result<(), Error> {
        self.depends_on_place = true;
        let (shift, greatest) = if name == b"dfmt" { (0, 15) } else { (NUMBER_AT, 7) };
        let value = self.integer_in(0..=greatest, "this part of the format")?;
        let is_other = |span: &std::ops::Range<usize>| {
            let earlier = &self.cursor.text[span.clone()];
            !earlier.starts_with(b"format") && !earlier.windows(name.len()).any(|window| window == name)
        };
        let (base, start) = match (self.modifiers.last(), self.modifier_spans.last()) {
            (Some(&(Modifier::Format, ModifierValue::Number(other))), Some(span)) if is_other(span) => {
                let start = span.start;
                self.modifiers.pop();
                self.modifier_spans.pop();
                (other as u32, start)
            }
            _ => (DEFAULT_DATA, start),
        };
        let format = base & !(greatest << shift) | value << shift;
        self.push_modifier((Modifier::Format, ModifierValue::Number(format.into())), start)
    }
}

/// `BUF_DATA_FORMAT_32` and `BUF_NUM_FORMAT_FLOAT` are `BUF_FMT_32_FLOAT`.
fn unify(processor: Processor, data: u32, number: u32) -> Option<u32> {
    let part = |table: Table, value| Some(table.word_for(processor, value)?.0.text().split_once("FORMAT")?.1);
    let name = format!("BUF_FMT{}{}", part(Table::DataFormat, data)?, part(Table::NumberFormat, number)?);
    let name = if (data, number) == (0, 0) { "BUF_FMT_INVALID" } else { &name };
    Word::find(name.as_bytes())?.value(Table::Format, processor, None)
}

pub(crate) fn print_format(processor: Processor, value: u32, out: &mut Sheet) {
    let parts = match processor.has(Feature::Gfx10) {
        true if Table::Format.word_for(processor, value).is_none() => return out.decimal(value.into()),
        true => [Some((Table::Format, value)), None],
        false => [
            Some((Table::DataFormat, value & 15)).filter(|(_, data)| *data != DEFAULT_DATA),
            Some((Table::NumberFormat, value >> NUMBER_AT)).filter(|(_, number)| *number != 0),
        ],
    };
    for (index, (table, value)) in parts.into_iter().flatten().enumerate() {
        out.push(if index == 0 { b'[' } else { b',' });
        print_name(processor, table, value, out);
    }
    out.push(b']');
}
