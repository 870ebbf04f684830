//! What the listing calls each symbol. A name from a file is never trusted to be a plain word.

use super::Plan;
use crate::text::{Put, Quoted, put};
use crate::{Lister, workers::SYMBOLS_IN_JOB};
use gfxasm_container::{CodeObject, Place, Symbol, elf};
use gfxasm_object::is_word;
use gfxasm_syntax::is_name_start;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::{hash::BuildHasher, ops::Range};

/// What the names that the listing makes up start with.
pub(crate) const LABEL_PREFIX: &str = ".L_";
const NUMBERED_PREFIX: &str = "gfxasm.symbol.";

/// What becomes of a symbol's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    Own {
        needs_quotes: bool,
    },
    /// Its own name is taken or reserved, so the listing uses another.
    Renamed,
    Omitted,
}

impl Naming {
    pub fn is_own(self) -> bool {
        matches!(self, Self::Own { .. })
    }
}

/// A name as it is written.
#[derive(Clone, Copy)]
pub(crate) enum Spelling<'a> {
    Bare(&'a [u8]),
    Quoted(&'a [u8]),
    Numbered(usize),
}

impl<'a> Spelling<'a> {
    pub fn of(name: &'a [u8]) -> Self {
        if needs_quotes(name) { Self::Quoted(name) } else { Self::Bare(name) }
    }

    /// For text that is never assembled, where only what is not a word needs quotes.
    pub fn for_display(name: &'a [u8]) -> Self {
        if is_word(name) { Self::Bare(name) } else { Self::Quoted(name) }
    }
}

impl Put for Spelling<'_> {
    fn put(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Bare(name) => put!(out, name),
            Self::Quoted(name) => put!(out, Quoted(name)),
            Self::Numbered(index) => put!(out, NUMBERED_PREFIX, index),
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
    if !name.first().is_some_and(|&first| is_name_start(first)) || !is_word(name) {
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
    let starts = [LABEL_PREFIX, NUMBERED_PREFIX, ".amdgcn.", ".option.", ".kernel."];
    matches!(name, b"" | b"." | b".text") || starts.iter().any(|start| name.starts_with(start.as_bytes()))
}

/// A test that every hash passes which occurs twice, and few others. Unlike a set of them all, it stays in the cache.
fn may_repeat(lists: [&[u64]; 2]) -> impl Fn(u64) -> bool + use<> {
    let words = ((lists[0].len() + lists[1].len()) / 4).next_power_of_two();
    let place = move |hash: u64| ((hash >> 6) as usize & (words - 1), 1_u64 << (hash % 64));
    let mut bits = vec![[0; 2]; words];
    for (word, bit) in lists.into_iter().flatten().copied().map(place) {
        let [once, twice] = bits[word];
        bits[word] = [once | bit, twice | once & bit];
    }
    move |hash| bits[place(hash).0][1] & place(hash).1 != 0
}

impl<'a> Plan<'a> {
    /// Also gives the result of `aside`, which runs meanwhile.
    pub(super) fn name_symbols<A>(&self, lister: &mut Lister, aside: impl FnOnce() -> A) -> (Vec<Naming>, A) {
        let (object, count) = (self.object, self.object.symbols.len());
        // Names are compared by their hashes, since renaming one for no reason does no harm.
        let hash = |name: &[u8]| FxBuildHasher.hash_one(name);
        let (mut namings, mut hashes) = (vec![Naming::Omitted; count], vec![0; count]);
        let name_alone = |(job, (namings, hashes)): (usize, (&mut [Naming], &mut [u64]))| {
            let first = job * SYMBOLS_IN_JOB;
            for (index, Symbol { name, .. }) in Self::symbols_in_order(object, first..first + namings.len()) {
                hashes[index - first] = hash(name);
                namings[index - first] = match name {
                    _ if !self.is_wanted(index) => Naming::Omitted,
                    name if is_reserved(name) => Naming::Renamed,
                    name => Naming::Own { needs_quotes: needs_quotes(name) },
                };
            }
        };
        let jobs = namings.chunks_mut(SYMBOLS_IN_JOB).zip(hashes.chunks_mut(SYMBOLS_IN_JOB)).enumerate();
        let (_, aside) = lister.map(jobs, name_alone, aside);

        let sections = Vec::from_iter(object.sections.iter().map(|section| hash(section.name)));
        let (may_repeat, mut taken) = (may_repeat([&hashes, &sections]), FxHashSet::from_iter(sections));
        // Global symbols come last in a table, and have the first claim to a name.
        for (naming, &hash) in namings.iter_mut().zip(&hashes).rev() {
            if may_repeat(hash) && naming.is_own() && !taken.insert(hash) {
                *naming = Naming::Renamed;
            }
        }
        (namings, aside)
    }

    /// The symbols with their indices. Names lie in any order in their table, so each is fetched ahead.
    pub fn symbols_in_order<'o>(
        object: &'o CodeObject<'a>,
        range: Range<usize>,
    ) -> impl Iterator<Item = (usize, &'o Symbol<'a>)> {
        range.clone().zip(&object.symbols[range]).inspect(|(index, _)| {
            let name = object.symbols.get(index + 16).map_or(&[][..], |later| later.name);
            [name.first(), name.last()].into_iter().for_each(gfxasm_object::prefetch);
        })
    }

    pub fn spelling(&self, symbol: usize) -> Spelling<'a> {
        match self.namings[symbol] {
            Naming::Renamed => Spelling::Numbered(symbol),
            Naming::Own { needs_quotes: false } => Spelling::Bare(self.object.symbols[symbol].name),
            Naming::Own { .. } | Naming::Omitted => Spelling::of(self.object.symbols[symbol].name),
        }
    }

    /// Whether a listing of the whole object names a symbol.
    pub(super) fn is_wanted(&self, index: usize) -> bool {
        let symbol = &self.object.symbols[index];
        match symbol.place {
            _ if index == 0 || matches!(symbol.kind, elf::STT_SECTION | elf::STT_FILE) => false,
            Place::In(at) => self.is_listed(at.section),
            _ => true,
        }
    }
}
