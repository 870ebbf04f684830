//! The sections that the loader reads: symbols, hash tables, relocations and the global offset table.

use super::relocate::Referent;
use super::symbols::Location;
use super::{BuildId, Linker};
use crate::constants as elf;
use crate::elf::image::{RELOCATION_SIZE, RawSection, SYMBOL_SIZE, SymbolTable, put};
use crate::relocation::Kind;
use crate::write_note;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

const SLOT_SIZE: u64 = 8;
const BLOOM_SHIFT: u32 = 26;
const BLOOM_BITS_PER_SYMBOL: usize = 12;
const BUILD_ID_OFFSET: usize = 16;

/// Whose address a slot of the global offset table holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Global(u32),
    Local(usize, Option<u32>),
}

/// A field that the loader fills in.
pub struct Dynamic {
    pub place: (usize, u64),
    pub kind: Kind,
    /// The global that the loader looks up, if it does not just add the load address.
    pub preemptible: Option<u32>,
    pub target: Referent,
}

#[derive(Default)]
pub struct Tables {
    pub relocations: Vec<Dynamic>,
    /// Each slot's preemptible global if it has one, and what it refers to.
    pub slots: BTreeMap<Slot, (Option<u32>, Referent)>,
    slot_places: BTreeMap<Slot, (usize, u64)>,
    /// The globals of `.dynsym` in order, each with its name's offset.
    exported: Vec<(usize, u32)>,
    // The numbers of output sections.
    pub entries: usize,
    symbols: usize,
    names: usize,
    gnu_hash: usize,
    hash: usize,
    relocation_table: Option<usize>,
    build_id: Option<usize>,
}

impl Tables {
    pub fn slot_location(&self, slot: Slot) -> Location {
        self.slot_places.get(&slot).map_or(Location::Undefined, |&(output, offset)| Location::At(output, offset))
    }
}

impl Linker<'_> {
    fn add_loaded(&mut self, flags: u32, section: RawSection<'static>) -> usize {
        self.add_output(RawSection { flags: (flags | elf::SHF_ALLOC).into(), ..section })
    }

    /// Adds them at their final sizes. What depends on addresses is filled in later.
    pub fn add_dynamic_sections(&mut self) {
        if let Some(build_id) = &self.options.build_id {
            let mut note = Vec::new();
            let contents = match build_id {
                BuildId::Hash(length) => &vec![0; *length],
                BuildId::Given(bytes) => bytes,
            };
            write_note(b"GNU", elf::NT_GNU_BUILD_ID, contents, &mut note);
            self.dynamic.build_id =
                Some(self.add_loaded(0, RawSection::new(".note.gnu.build-id", elf::SHT_NOTE, 4, 0, note)));
        }
        self.add_symbol_sections();
        self.dynamic.entries =
            self.add_loaded(elf::SHF_WRITE, RawSection::new(".dynamic", elf::SHT_DYNAMIC, 8, 16, Vec::new()));
        self.add_offset_table();
        if !self.dynamic.relocations.is_empty() {
            let room = vec![0; self.dynamic.relocations.len() * RELOCATION_SIZE as usize];
            self.dynamic.relocation_table =
                Some(self.add_loaded(0, RawSection::new(".rela.dyn", elf::SHT_RELA, 8, RELOCATION_SIZE, room)));
        }
        self.outputs[self.dynamic.entries].raw.data = self.dynamic_entries().into();
    }

    fn add_symbol_sections(&mut self) {
        let (globals, mut names) = (&mut self.symbols.globals, SymbolTable::new());
        let exported = globals.iter().enumerate().filter(|(_, global)| global.is_exported());
        let mut exported: Vec<_> = exported
            .map(|(index, global)| {
                (index, names.add_name(&global.symbol.name), object::elf::gnu_hash(&global.symbol.name))
            })
            .collect();
        let hashed = exported.iter().filter(|&&(index, ..)| globals[index].is_defined()).count();
        let buckets = (hashed as u32 / 4).max(1);
        exported.sort_by_key(|&(index, _, hash)| globals[index].is_defined().then_some(hash % buckets));
        for (&(index, ..), number) in exported.iter().zip(1..) {
            globals[index].dynamic_number = number;
        }
        let first_hashed = exported.len() - hashed;
        let hashes: Vec<_> = exported[first_hashed..].iter().map(|&(.., hash)| hash).collect();
        let gnu_hash = gnu_hash_table(&hashes, buckets, first_hashed as u32 + 1);
        let hash = hash_table(exported.iter().map(|&(index, ..)| object::elf::hash(&globals[index].symbol.name)));

        let room = vec![0; (exported.len() + 1) * SYMBOL_SIZE as usize];
        self.dynamic.exported = exported.iter().map(|&(index, name, _)| (index, name)).collect();
        self.dynamic.symbols = self
            .add_loaded(0, RawSection { info: 1, ..RawSection::new(".dynsym", elf::SHT_DYNSYM, 8, SYMBOL_SIZE, room) });
        self.dynamic.gnu_hash = self.add_loaded(0, RawSection::new(".gnu.hash", elf::SHT_GNU_HASH, 8, 0, gnu_hash));
        self.dynamic.hash = self.add_loaded(0, RawSection::new(".hash", elf::SHT_HASH, 4, 4, hash));
        self.dynamic.names = self.add_loaded(0, RawSection::new(".dynstr", elf::SHT_STRTAB, 1, 0, names.names));
    }

    fn add_offset_table(&mut self) {
        if self.dynamic.slots.is_empty() {
            return;
        }
        let own = self.find_output(".got").filter(|&own| self.outputs[own].raw.kind == elf::SHT_PROGBITS);
        let table = own.unwrap_or_else(|| {
            self.add_loaded(elf::SHF_WRITE, RawSection::new(".got", elf::SHT_PROGBITS, 8, 0, Vec::new()))
        });
        for (slot, (preemptible, target)) in std::mem::take(&mut self.dynamic.slots) {
            let is_fixed = preemptible.is_none() && !matches!(target.location, Location::At(..));
            let contents = if is_fixed { self.address_of(target.location) } else { 0 };
            let place = (table, self.outputs[table].append(SLOT_SIZE, &contents.to_le_bytes(), 0));
            self.dynamic.slot_places.insert(slot, place);
            self.dynamic.relocations.extend((!is_fixed).then_some(Dynamic {
                place,
                kind: Kind::Abs64,
                preemptible,
                target,
            }));
        }
    }

    fn dynamic_entries(&self) -> Vec<u8> {
        let (tables, mut entries) = (&self.dynamic, Vec::new());
        let (address, size) =
            (|index: usize| self.outputs[index].raw.address, |index: usize| self.outputs[index].size());
        if let Some(table) = tables.relocation_table {
            entries.extend([
                (elf::DT_RELA, address(table)),
                (elf::DT_RELASZ, size(table)),
                (elf::DT_RELAENT, RELOCATION_SIZE),
            ]);
            let relative = tables.relocations.iter().filter(|relocation| relocation.preemptible.is_none()).count();
            entries.extend((relative != 0).then_some((elf::DT_RELACOUNT, relative as u64)));
        }
        entries.extend([
            (elf::DT_SYMTAB, address(tables.symbols)),
            (elf::DT_SYMENT, SYMBOL_SIZE),
            (elf::DT_STRTAB, address(tables.names)),
            (elf::DT_STRSZ, size(tables.names)),
            (elf::DT_GNU_HASH, address(tables.gnu_hash)),
            (elf::DT_HASH, address(tables.hash)),
        ]);
        for (name, start, length) in [
            (".preinit_array", elf::DT_PREINIT_ARRAY, elf::DT_PREINIT_ARRAYSZ),
            (".init_array", elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (".fini_array", elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ] {
            entries.extend(
                self.find_output(name).into_iter().flat_map(|array| [(start, address(array)), (length, size(array))]),
            );
        }
        entries.push((elf::DT_NULL, 0));
        entries.into_iter().flat_map(|(tag, value)| [u64::from(tag), value]).flat_map(u64::to_le_bytes).collect()
    }

    pub fn fill_dynamic_sections(&mut self) {
        let mut table = SymbolTable::new();
        for &(index, name) in &self.dynamic.exported {
            table.add(name, &self.placed_global(&self.symbols.globals[index]));
        }
        let Tables { symbols, names, gnu_hash, hash, entries, relocation_table, .. } = self.dynamic;
        self.outputs[symbols].raw.data = table.entries.into();
        self.outputs[entries].raw.data = self.dynamic_entries().into();
        if let Some(table) = relocation_table {
            self.outputs[table].raw.data = self.relocation_entries().into();
        }
        let links = [(symbols, names), (entries, names), (gnu_hash, symbols), (hash, symbols)];
        for (from, to) in links.into_iter().chain(relocation_table.map(|table| (table, symbols))) {
            self.outputs[from].raw.link = self.outputs[to].number.unwrap_or(0);
        }
        if let (Some(note), Some(&BuildId::Hash(length))) = (self.dynamic.build_id, self.options.build_id.as_ref()) {
            let mut hasher = Xxh3::new();
            self.order.iter().for_each(|&index| hasher.update(&self.outputs[index].raw.data));
            let digest = hasher.digest128().to_le_bytes();
            let bytes = (0..).flat_map(|seed| xxh3_64_with_seed(&digest, seed).to_le_bytes());
            let field = &mut self.outputs[note].raw.data.to_mut()[BUILD_ID_OFFSET..][..length];
            field.iter_mut().zip(bytes).for_each(|(field, byte)| *field = byte);
        }
    }

    /// Those with no symbol come first, and then each symbol's together.
    fn relocation_entries(&self) -> Vec<u8> {
        let entry = |&Dynamic { place, kind, preemptible, target }: &Dynamic| {
            let address = self.address_of(Location::At(place.0, place.1));
            match preemptible {
                Some(global) => (self.symbols.globals[global as usize].dynamic_number, address, kind, target.addend),
                None => (
                    0,
                    address,
                    Kind::Relative64,
                    target.addend.wrapping_add_unsigned(self.address_of(target.location)),
                ),
            }
        };
        let (mut entries, mut bytes): (Vec<_>, _) = (self.dynamic.relocations.iter().map(entry).collect(), Vec::new());
        entries.sort_unstable();
        for (symbol, address, kind, addend) in entries {
            put!(bytes, address, (kind as u32), symbol, addend);
        }
        bytes
    }
}

/// `hashes` are in the order of their buckets, and belong to the symbols from the number `first` on.
fn gnu_hash_table(hashes: &[u32], bucket_count: u32, first: u32) -> Vec<u8> {
    let mut bloom = vec![0u64; (hashes.len() * BLOOM_BITS_PER_SYMBOL / 64 + 1).next_power_of_two()];
    let (mut buckets, mut chain) = (vec![0; bucket_count as usize], Vec::new());
    for (index, &hash) in hashes.iter().enumerate() {
        let (word, bucket) = (hash as usize / 64 % bloom.len(), &mut buckets[(hash % bucket_count) as usize]);
        bloom[word] |= 1 << (hash % 64) | 1 << ((hash >> BLOOM_SHIFT) % 64);
        if *bucket == 0 {
            *bucket = first + index as u32;
        }
        let is_last = hashes.get(index + 1).is_none_or(|next| next % bucket_count != hash % bucket_count);
        chain.push(hash & !1 | u32::from(is_last));
    }
    let mut table = Vec::new();
    put!(table, bucket_count, first, (bloom.len() as u32), BLOOM_SHIFT);
    table.extend(bloom.into_iter().flat_map(u64::to_le_bytes));
    table.extend(buckets.into_iter().chain(chain).flat_map(u32::to_le_bytes));
    table
}

fn hash_table(hashes: impl ExactSizeIterator<Item = u32>) -> Vec<u8> {
    let count = hashes.len() as u32 + 1;
    let (mut buckets, mut chain) = (vec![0; count as usize], vec![0]);
    for (hash, number) in hashes.zip(1..) {
        chain.push(std::mem::replace(&mut buckets[(hash % count) as usize], number));
    }
    [count, count].into_iter().chain(buckets).chain(chain).flat_map(u32::to_le_bytes).collect()
}
