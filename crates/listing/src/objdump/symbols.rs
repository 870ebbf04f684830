//! The symbols that divide a section's disassembly and name its branch targets.

use crate::plan::may_use_pc;
use gfxasm_container::{CodeObject, elf};
use gfxasm_isa::{Target, decode};
use std::borrow::Cow;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Named<'a> {
    pub address: u64,
    pub name: Cow<'a, [u8]>,
    pub kind: u8,
}

/// The symbols of each section, by address and then name.
pub(super) fn by_section<'a>(object: &CodeObject<'a>) -> Vec<Vec<Named<'a>>> {
    let mut sections = vec![Vec::new(); object.sections.len()];
    let symbols = if object.table_symbols > 1 { &object.symbols[..object.table_symbols] } else { &object.symbols };
    for symbol in symbols.iter().filter(|symbol| !symbol.name.is_empty() && symbol.kind != elf::STT_SECTION) {
        if let Some(at) = symbol.location() {
            let address = object.sections[at.section].address.wrapping_add(at.offset);
            sections[at.section].push(Named { address, name: symbol.name.into(), kind: symbol.kind });
        }
    }
    sections.iter_mut().for_each(|symbols| symbols.sort_unstable());
    sections
}

/// The plain label that a branch to an address shows as its operand.
pub(super) fn label_at<'a>(symbols: &'a [Named<'_>], address: u64) -> Option<&'a [u8]> {
    let here = symbols[symbols.partition_point(|symbol| symbol.address < address)..].iter();
    here.take_while(|symbol| symbol.address == address).find(|symbol| symbol.kind == elf::STT_NOTYPE).map(|s| &*s.name)
}

/// The last symbol at or before an address.
pub(super) fn nearest<'a, 'n>(symbols: &'a [Named<'n>], address: u64) -> Option<&'a Named<'n>> {
    symbols[..symbols.partition_point(|symbol| symbol.address <= address)].last()
}

/// Gives every branch target without a label one: `L0`, `L1` and so on.
pub(super) fn add_labels(symbols: &mut Vec<Named<'_>>, target: &Target, code: &[u8], start: u64) {
    let (mut goals, mut at) = (Vec::new(), 0);
    while at < code.len() {
        let decoded = decode(target, &code[at..]);
        let instruction = super::as_llvm(&decoded);
        let branch = instruction.filter(|_| may_use_pc(&code[at..])).and_then(|found| found.branch_offset());
        at += instruction.map_or(4, |instruction| instruction.bytes().len());
        goals.extend(branch.map(|distance| start.wrapping_add(at as u64).wrapping_add_signed(distance)));
    }
    goals.retain(|&goal| label_at(symbols, goal).is_none());
    goals.sort_unstable();
    goals.dedup();
    let label =
        |(number, address)| Named { address, name: format!("L{number}").into_bytes().into(), kind: elf::STT_NOTYPE };
    symbols.extend(goals.into_iter().enumerate().map(label));
    symbols.sort();
}
