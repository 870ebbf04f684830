//! The name of every run of registers on every model, in pages that are indexed by the low byte of an operand code.

use crate::names::Name;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::words::Alphabet;
use gfxasm_form::{Letters, MOST_REGISTERS, Run, code};
use std::ops::Range;

/// For each count and each high byte of an operand code, the number of a page.
pub type Directory = [[u16; 4]; MOST_REGISTERS + 1];

/// The registers of one model.
pub struct Registers<'a> {
    names: Vec<&'a Name>,
}

impl<'a> Registers<'a> {
    pub fn new(names: &'a [Name], model: usize) -> Self {
        let is_own = |name: &&Name| name.table.starts_with("register") && name.models >> model & 1 != 0 && !name.alias;
        Self { names: names.iter().filter(is_own).collect() }
    }

    /// The codes of the scalar registers that are written as this prefix and a number.
    pub fn numbered(&self, prefix: &str) -> Range<u16> {
        let bank = self.names.iter().find(|name| name.table == "register_bank" && name.text == prefix);
        bank.map_or(0..0, |bank| bank.value as u16..bank.value as u16 + bank.count)
    }

    pub fn directory(&self, processor: &Processor, pages: &mut Pool<Letters>, alphabet: &mut Alphabet) -> Directory {
        let banks = ["s", "ttmp"].map(|prefix| (prefix, self.numbered(prefix)));
        // On gfx125x, which has 1024 VGPRs, only a run's start must be below 256.
        let vector_end = if processor.meets("gfx125") { u16::MAX } else { 256 };
        std::array::from_fn(|count| {
            [0, code::VGPR, 2 * code::VGPR, code::AGPR].map(|base| {
                let count = count as u8;
                let page = (0..256).map(|first| match base {
                    0 => self.scalar(&banks, first, count, alphabet),
                    code::VGPR | code::AGPR if first + u16::from(count) <= vector_end => {
                        alphabet.run(Run { prefix: if base == code::VGPR { "v" } else { "a" }, first, count })
                    }
                    _ => Letters::default(),
                });
                (pages.add(&page.collect::<Vec<_>>()).start / 256) as u16
            })
        })
    }

    /// It has no letters if the model has no such registers.
    fn scalar(&self, banks: &[(&'static str, Range<u16>)], code: u16, count: u8, alphabet: &mut Alphabet) -> Letters {
        let last = code + u16::from(count.max(1)) - 1;
        if let Some((prefix, codes)) = banks.iter().find(|(_, codes)| codes.contains(&code) && codes.contains(&last)) {
            return alphabet.run(Run { prefix, first: code - codes.start, count });
        }
        let suits =
            |table: &str| matches!((table, count), ("register", 1) | ("register_pair", 2) | ("register_any", _));
        let name = self.names.iter().find(|name| name.value == code.into() && suits(&name.table));
        name.map_or_else(Letters::default, |name| alphabet.add(&name.text))
    }
}
