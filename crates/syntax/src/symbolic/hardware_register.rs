//! `hwreg(ID, OFFSET, SIZE)`: a run of bits in a hardware register.

use super::print_name;
use crate::Error;
use crate::Sheet;
use crate::parse::Parser;
use gfxasm_isa::{Processor, Table};

const OFFSET_AT: u32 = 6;
const SIZE_AT: u32 = 11;

fn pack([id, offset, size]: [u32; 3]) -> u32 {
    id | offset << OFFSET_AT | (size - 1) << SIZE_AT
}

impl Parser<'_, '_> {
    fn hardware_register_part(&mut self, index: usize) -> Result<u32, Error> {
        match index {
            0 => Ok(self.name_or_number(Table::Hwreg, 63, "the hardware register")?.0),
            1 => self.integer_in(0..=31, "the offset"),
            _ => self.integer_in(1..=32, "the size"),
        }
    }

    pub(super) fn hardware_register(&mut self) -> Result<u32, Error> {
        let mut parts = [self.hardware_register_part(0)?, 0, 32];
        if self.cursor.eat(b',') {
            parts[1] = self.hardware_register_part(1)?;
            self.cursor.expect(b',')?;
            parts[2] = self.hardware_register_part(2)?;
        }
        self.cursor.expect(b')').map(|()| pack(parts))
    }

    /// Reads `{id: 1, offset: 0, size: 4}`.
    pub(super) fn hardware_register_fields(&mut self) -> Result<u32, Error> {
        self.cursor.expect(b'{')?;
        let mut parts = [None; 3];
        while if parts == [None; 3] { self.cursor.peek() != b'}' } else { self.cursor.eat(b',') } {
            let (name_start, name) = (self.cursor.at, self.cursor.name());
            let index = [&b"id"[..], b"offset", b"size"].iter().position(|known| *known == name);
            let index = index.filter(|&index| parts[index].is_none());
            let index =
                index.ok_or_else(|| self.error(name_start, "expected id, offset or size, each at most once"))?;
            self.cursor.expect(b':')?;
            parts[index] = Some(self.hardware_register_part(index)?);
        }
        self.cursor.expect(b'}')?;
        Ok(pack([parts[0].unwrap_or(0), parts[1].unwrap_or(0), parts[2].unwrap_or(32)]))
    }
}

pub(super) fn print(processor: Processor, value: u32, out: &mut Sheet) {
    let (offset, size) = (value >> OFFSET_AT & 31, (value >> SIZE_AT) + 1);
    out.text("hwreg(");
    print_name(processor, Table::Hwreg, value & 63, out);
    for part in [offset, size].into_iter().filter(|_| (offset, size) != (0, 32)) {
        out.text(", ");
        out.decimal(part.into());
    }
    out.push(b')');
}
