//! What the listing calls each symbol. A name from a file is never trusted to be a plain word.

use super::Plan;
use crate::text::{Put, Quoted, put};
use gfxasm_container::{Place, Symbol, elf};
use gfxasm_syntax::{is_name_part, is_name_start};
use rustc_hash::FxHashSet;

/// What the names that the listing makes up start with.
pub(crate) const LABEL_PREFIX: &str = ".L_";

#[derive(Clone, Copy)]
pub(crate) struct Spelling<'a> {
    name: &'a [u8],
    index: usize,
    quoted: bool,
    /// Its own name is taken or reserved, so the listing uses another.
    pub renamed: bool,
}

impl<'a> Spelling<'a> {
    pub fn of(name: &'a [u8]) -> Self {
        Self { name, index: 0, quoted: needs_quotes(name), renamed: false }
    }

    /// For text that is never assembled, where only what is not a word needs quotes.
    pub fn for_display(name: &'a [u8]) -> Self {
        Self { quoted: !name.iter().all(|&byte| is_name_part(byte)), ..Self::of(name) }
    }
}

impl Put for Spelling<'_> {
    fn put(&self, out: &mut Vec<u8>) {
        match *self {
            Self { renamed: true, index, .. } => put!(out, "gfxasm.symbol.", index),
            Self { quoted: true, name, .. } => put!(out, Quoted(name)),
            Self { name, .. } => put!(out, name),
        }
    }
}

/// Words that an operand would read as something other than a symbol.
const KEYWORDS: &[&str] = &[
    "a", "abs", "acc", "execz", "inf", "lit", "lit64", "m0", "nan", "neg", "null", "off", "pc", "s", "scc", "sext",
    "ttmp", "v", "vccz",
];
const KEYWORD_STARTS: &[&str] =
    &["exec", "flat_scratch", "lds_direct", "pops_", "private_", "shared_", "src_", "tba", "tma", "vcc", "xnack_mask"];

fn needs_quotes(name: &[u8]) -> bool {
    let is_part = |byte: u8| is_name_part(byte) & !matches!(byte, b'@' | b'?');
    if !name.first().is_some_and(|&first| is_name_start(first)) || !name.iter().fold(true, |all, &b| all & is_part(b)) {
        return true;
    }
    match name {
        [b'_', ..] => return false,
        [b'.', second, ..] => return second.is_ascii_digit(),
        _ => {}
    }
    let stem = &name[..name.iter().position(u8::is_ascii_digit).unwrap_or(name.len())];
    let starts = |start: &&str| name.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()));
    let is = |word: &&str| [name, stem].iter().any(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    KEYWORDS.iter().any(is) || KEYWORD_STARTS.iter().any(starts)
}

fn is_reserved(name: &[u8]) -> bool {
    let starts = [LABEL_PREFIX, "gfxasm.symbol.", ".amdgcn.", ".option.", ".kernel."];
    matches!(name, b"" | b"." | b".text") || starts.iter().any(|start| name.starts_with(start.as_bytes()))
}

impl Plan<'_> {
    pub(super) fn spell_symbols(&mut self) {
        let object = self.object;
        let mut taken = FxHashSet::with_capacity_and_hasher(object.symbols.len(), Default::default());
        taken.extend(object.sections.iter().map(|section| section.name));
        self.spellings = vec![None; object.symbols.len()];
        // Global symbols come last in a table, and have the first claim to a name.
        for (index, symbol) in object.symbols.iter().enumerate().skip(1).rev() {
            if self.is_wanted(symbol) {
                let renamed = is_reserved(symbol.name) || !taken.insert(symbol.name);
                self.spellings[index] = Some(Spelling { index, renamed, ..Spelling::of(symbol.name) });
            }
        }
    }

    fn is_wanted(&self, symbol: &Symbol<'_>) -> bool {
        match symbol.place {
            _ if matches!(symbol.kind, elf::STT_SECTION | elf::STT_FILE) => false,
            Place::In(at) => self.is_listed(at.section),
            _ => true,
        }
    }
}
