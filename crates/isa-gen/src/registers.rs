//! The name of every run of registers on every model, in pages that are indexed by the low byte of an operand code,
//! and of every inline constant.

use crate::names::Name;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::words::Alphabet;
use gfxasm_form::{Letters, MOST_REGISTERS, Run, code};
use std::ops::Range;

/// For each count and each high byte of an operand code, the number of a page.
pub type Directory = [[u16; 4]; MOST_REGISTERS + 1];

const BANKS: [&str; 2] = ["s", "ttmp"];
const FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

/// The usual text of an inline constant.
pub fn constant(code: u16) -> String {
    let float = FLOATS.get(usize::from(code.wrapping_sub(code::HALF)));
    float.map_or_else(|| code::integer(code).to_string(), |float| (*float).to_owned())
}

/// The letters of each, from the code of 0.
pub fn constant_names(alphabet: &mut Alphabet) -> Vec<u32> {
    (code::ZERO..code::VGPR).map(|code| alphabet.add(&constant(code)).0).collect()
}

/// The registers of all models.
pub struct Spelled<'a> {
    pub directories: Vec<Directory>,
    /// For each model, as [`Registers::numbered`] gives them.
    pub numbered: Vec<[Range<u16>; 2]>,
    pub pages: Vec<Letters>,
    pub alphabet: &'a Alphabet,
}

impl<'a> Spelled<'a> {
    pub fn new(names: &[Name], models: &[&Processor], alphabet: &'a mut Alphabet) -> Self {
        let mut pages = Pool::default();
        let directory = |(model, processor): (usize, &&Processor)| {
            Registers::new(names, model).directory(processor, &mut pages, alphabet)
        };
        let directories = models.iter().enumerate().map(directory).collect();
        let numbered = (0..models.len()).map(|model| Registers::new(names, model).numbered()).collect();
        Self { directories, numbered, pages: pages.entries, alphabet }
    }

    /// It is empty if the model has no such registers.
    pub fn name(&self, model: usize, code: u16, count: u8) -> &str {
        let page = self.directories[model][usize::from(count)][usize::from(code >> 8)];
        self.alphabet.text(self.pages[usize::from(page) * 256 + usize::from(code % 256)])
    }
}

/// The registers of one model.
pub struct Registers<'a> {
    names: Vec<&'a Name>,
}

impl<'a> Registers<'a> {
    pub fn new(names: &'a [Name], model: usize) -> Self {
        let is_own = |name: &&Name| name.table.starts_with("register") && name.models >> model & 1 != 0 && !name.alias;
        Self { names: names.iter().filter(is_own).collect() }
    }

    /// For each of [`BANKS`], the codes of the registers that are written as it and a number.
    pub fn numbered(&self) -> [Range<u16>; 2] {
        BANKS.map(|prefix| {
            let bank = self.names.iter().find(|name| name.table == "register_bank" && name.text == prefix);
            bank.map_or(0..0, |bank| bank.value as u16..bank.value as u16 + bank.count)
        })
    }

    fn directory(&self, processor: &Processor, pages: &mut Pool<Letters>, alphabet: &mut Alphabet) -> Directory {
        let banks = Vec::from_iter(BANKS.into_iter().zip(self.numbered()));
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
