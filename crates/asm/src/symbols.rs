//! The symbol table.

use crate::expression::{NodeId, Term};
use crate::report::Site;
use foldhash::fast::RandomState;
use gfxasm_object::Bytes;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hasher};

pub type SymbolId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Undefined,
    Constant(i64),
    /// Set to an expression that involves labels or symbols defined later.
    Variable(NodeId),
    Label {
        section: u32,
        offset: u64,
    },
    /// Room that the linker, or for LDS the loader, provides. The size is in [`Details`].
    Common {
        alignment: u32,
        lds: bool,
    },
}

#[derive(Default)]
pub struct Symbol {
    name_start: usize,
    name_length: u32,
    ends: Ends,
    pub state: State,
    /// One of [`Symbols::details`], plus one.
    details: u32,
    /// `STB_*`, if a directive gave one.
    pub binding: Option<u8>,
    /// `STT_*`.
    pub kind: u8,
    /// `STV_*`.
    pub visibility: u8,
    /// It belongs in the object's table, unless its name makes it temporary.
    pub listed: bool,
    /// An expression used it while it had no definition.
    pub used_early: bool,
    /// A directive says that it may be defined elsewhere.
    pub declared: bool,
    /// `.equiv` forbids setting it again.
    pub fixed: bool,
}

/// What few symbols have.
#[derive(Default)]
pub struct Details {
    /// What the uses before its first assignment stand for, or else the start of the section with its name.
    pub first_value: Option<NodeId>,
    pub size: Option<(Term, Site)>,
    /// Where it was last set to an expression that is not a number yet.
    pub assigned_at: Site,
    /// `.gfxasm_symbol`: `st_info`, `st_other`, and perhaps another name.
    pub verbatim: Option<(u8, u8, Option<Bytes>)>,
    /// It is an alias by `.weakref`, and stays out of the table.
    pub weak_alias: bool,
}

#[derive(Default)]
pub struct Symbols {
    index: HashTable<(u32, SymbolId)>,
    hasher: RandomState,
    /// All names, end to end. They move to `frozen_names` when the object starts to share them.
    names: Vec<u8>,
    frozen_names: Bytes,
    pub all: Vec<Symbol>,
    details: Vec<Details>,
    /// Counts the definitions that can change the value of an earlier expression.
    pub epoch: u32,
    /// A symbol that had a value has been given another, and the memo of instructions has not been told.
    pub has_changed: bool,
}

/// The table keeps 32 bits of each hash, so that it grows without reading the names again.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The first and last bytes of a name. With its length, they are all of one of up to 16 bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Ends(u64, u64);

impl Ends {
    #[inline(always)]
    fn of(name: &[u8]) -> Self {
        if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
            Self(u64::from_le_bytes(first), u64::from_le_bytes(last))
        } else if let (Some(&first), Some(&last)) = (name.first_chunk(), name.last_chunk()) {
            Self(u32::from_le_bytes(first).into(), u32::from_le_bytes(last).into())
        } else {
            Self(name.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), 0)
        }
    }
}

impl Symbols {
    #[inline(always)]
    fn search(&self, name: &[u8]) -> Result<SymbolId, u32> {
        let (ends, mut hasher) = (Ends::of(name), self.hasher.build_hasher());
        let is_short = name.len() <= size_of::<Ends>();
        if is_short {
            hasher.write_u64(ends.0);
            hasher.write_u64(ends.1);
        } else {
            hasher.write(name);
        }
        let hash = hasher.finish() as u32;
        for &(own, id) in self.index.iter_hash(widen(hash)) {
            let is_like = |symbol: &Symbol| symbol.ends == ends && symbol.name_length as usize == name.len();
            if own == hash && is_like(&self[id]) && (is_short || self.name(id) == name) {
                return Ok(id);
            }
        }
        Err(hash)
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.search(name).ok()
    }

    #[inline(always)]
    pub fn intern_inline(&mut self, name: &[u8]) -> SymbolId {
        self.search(name).unwrap_or_else(|hash| self.insert(name, hash))
    }

    pub fn intern(&mut self, name: &[u8]) -> SymbolId {
        self.intern_inline(name)
    }

    #[inline(never)]
    fn insert(&mut self, name: &[u8], hash: u32) -> SymbolId {
        let (id, name_start, name_length) = (self.all.len() as SymbolId, self.names.len(), name.len() as u32);
        self.all.push(Symbol { name_start, name_length, ends: Ends::of(name), ..Symbol::default() });
        self.names.extend_from_slice(name);
        self.index.insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
        id
    }

    /// No symbol can be added, or found by its name, afterwards.
    pub fn freeze(&mut self) {
        self.index = HashTable::new();
        self.frozen_names = std::mem::take(&mut self.names).into();
    }

    #[inline]
    pub fn name(&self, id: SymbolId) -> &[u8] {
        let names = if self.names.is_empty() { &self.frozen_names[..] } else { &self.names };
        &names[self[id].name_start..][..self[id].name_length as usize]
    }

    /// A name that outlives the table, once that is frozen.
    pub fn shared_name(&self, id: SymbolId) -> Bytes {
        self.frozen_names.slice_ref(self.name(id))
    }

    /// Whether its name keeps it out of the object's table.
    pub fn is_temporary(&self, id: SymbolId) -> bool {
        self.name(id).starts_with(b".L")
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.find(name).is_some_and(|id| self[id].state != State::Undefined)
    }

    pub fn define(&mut self, id: SymbolId, state: State) {
        self.epoch += u32::from(self[id].used_early && self[id].state == State::Undefined);
        self.has_changed |= self[id].state != State::Undefined;
        self[id].state = state;
        self[id].listed = true;
    }

    /// Changes a symbol that the assembler keeps up to date, without listing it.
    #[inline]
    pub fn set_count(&mut self, id: SymbolId, count: i64) {
        if self[id].state != State::Constant(count) {
            self[id].state = State::Constant(count);
            self.has_changed = true;
        }
    }

    /// A section's name stands for its start only until a symbol takes that name.
    #[inline]
    pub fn forget_section(&mut self, id: SymbolId) {
        if self[id].details != 0 {
            self.details_mut(id).first_value = None;
        }
    }

    #[inline]
    pub fn details(&self, id: SymbolId) -> Option<&Details> {
        self.details.get((self[id].details as usize).wrapping_sub(1))
    }

    pub fn details_mut(&mut self, id: SymbolId) -> &mut Details {
        if self[id].details == 0 {
            self.details.push(Details::default());
            self[id].details = self.details.len() as u32;
        }
        let index = self[id].details as usize - 1;
        &mut self.details[index]
    }

    /// The names that have a definition.
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        let ids = (0..self.all.len() as SymbolId).filter(|&id| self[id].state != State::Undefined);
        ids.filter_map(|id| str::from_utf8(self.name(id)).ok())
    }

    /// Roughly the bytes in use, with those of the object's copy.
    pub fn memory(&self) -> usize {
        2 * self.names.len() + 128 * self.all.len() + size_of::<Details>() * self.details.len()
    }
}

impl std::ops::Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.all[id as usize]
    }
}

impl std::ops::IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id as usize]
    }
}
