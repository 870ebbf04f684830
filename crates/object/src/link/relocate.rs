//! Deciding what each relocation needs, and filling in its field.

use super::dynamic::{Dynamic, Slot};
use super::symbols::Location;
use super::{Error, Linker, show};
use crate::constants as elf;
use crate::relocation::{Base, Kind, Relocation};
use crate::{Section, Symbol};
use foldhash::HashSet;

/// Each search for a similar name reads every name, so only the first errors get one.
const SEARCHES: usize = 25;

/// What a relocation refers to.
#[derive(Clone, Copy)]
pub struct Referent {
    pub location: Location,
    pub global: Option<u32>,
    /// What is left to add to the location.
    pub addend: i64,
}

impl<'a> Linker<'a> {
    pub fn target_of(&self, input: usize, symbol: Option<u32>, addend: i64) -> Referent {
        let Some(index) = symbol else { return Referent { location: Location::Absolute(0), global: None, addend } };
        let (symbol, global) =
            (&self.inputs[input].object.symbols[index as usize], self.symbols.global_of[input][index as usize]);
        match global {
            Some(index) => {
                Referent { location: self.locate_global(&self.symbols.globals[index as usize]), global, addend }
            }
            // Here the addend picks the piece of a merged section.
            None if symbol.kind == elf::STT_SECTION => Referent {
                location: self.locate(input, symbol, symbol.value.wrapping_add_signed(addend)),
                global,
                addend: 0,
            },
            None => Referent { location: self.locate(input, symbol, symbol.value), global, addend },
        }
    }

    /// Visits each relocation of the linked sections, with its input, its section, and the place of its field.
    fn each_relocation(&mut self, mut visit: impl FnMut(&mut Self, usize, &'a Section, &'a Relocation, (usize, u64))) {
        for (input, file) in self.inputs.iter().enumerate() {
            for (index, section) in file.object.sections.iter().enumerate() {
                for relocation in section.relocations.iter().filter(|relocation| relocation.kind != Kind::None) {
                    if let Some(place) = self.placements[input][index].of(relocation.offset) {
                        visit(self, input, section, relocation, place);
                    }
                }
            }
        }
    }

    #[cold]
    fn fail_at(&mut self, input: usize, section: &Section, relocation: &Relocation, cause: &str, help: Option<&str>) {
        let file = &self.inputs[input];
        let symbol = relocation.symbol.map(|symbol| &file.object.symbols[symbol as usize]);
        let name = match symbol {
            Some(&Symbol { home: crate::Home::Section(home), kind: elf::STT_SECTION, .. }) => {
                &file.object.sections[home as usize].name[..]
            }
            _ => symbol.map_or(&b"a number"[..], |symbol| &symbol.name),
        };
        let place = format!("{}+{:#x}", String::from_utf8_lossy(&section.name), relocation.offset);
        self.fail(format!("{}: the reference to {} at {place} cannot be linked: {cause}", file.name, show(name)), help);
    }

    /// Finds the slots and the relocations that the loader must fill in.
    pub fn scan_relocations(&mut self) {
        let mut missing = HashSet::default();
        self.each_relocation(|linker, input, section, relocation, place| {
            let (kind, target) = (relocation.kind, linker.target_of(input, relocation.symbol, relocation.addend));
            if relocation.offset.saturating_add(kind.size() as u64) > section.data.len() as u64 {
                return linker.fail_at(input, section, relocation, "its field is outside the section", None);
            }
            let global = target.global.map(|global| &linker.symbols.globals[global as usize]);
            let is_loaded = section.has(elf::SHF_ALLOC);
            if let Some(global) = global.filter(|global| !global.is_defined() && global.required) {
                let is_external = global.declared && global.is_preemptible() && !linker.options.no_undefined;
                let is_reachable = kind.base() != Base::Place || !is_loaded;
                if !(is_external && is_reachable) {
                    if missing.insert(target.global) {
                        linker.fail_undefined(input, global.symbol, is_external);
                    }
                    return;
                }
            }
            if !is_loaded {
                return;
            }
            let preemptible = target.global.filter(|_| global.is_some_and(|global| global.is_preemptible()));
            let fail = |linker: &mut Self, cause, help| linker.fail_at(input, section, relocation, cause, help);
            match (kind.base(), target.location) {
                (_, Location::Dropped) => fail(linker, "its section is not linked", None),
                (_, Location::Undefined) if target.global.is_none() => {
                    fail(linker, "it is local, and not defined", None)
                }
                (Base::PlaceToSlot, _) => {
                    let slot = linker.slot_for(input, relocation);
                    linker.dynamic.slots.insert(slot, (preemptible, linker.target_of(input, relocation.symbol, 0)));
                }
                (Base::Place, Location::At(..)) => {}
                (Base::Place, _) => fail(
                    linker,
                    "a relative field needs an address in this code object",
                    Some("use @abs32@lo for a number"),
                ),
                (Base::Absolute, Location::Absolute(_))
                    if preemptible.is_none() || kind != Kind::Abs64 || !section.has(elf::SHF_WRITE) => {}
                (Base::Absolute, Location::Undefined) if preemptible.is_none() => {}
                // A listing of a linked file keeps the relocations that the file had.
                (Base::Absolute, _)
                    if kind == Kind::Abs64 && section.has(elf::SHF_WRITE)
                        || section.pin.is_some() && (kind == Kind::Abs64 || preemptible.is_some()) =>
                {
                    linker.dynamic.relocations.push(Dynamic { place, kind, preemptible, target });
                }
                (Base::Absolute, _) => {
                    let help =
                        "in code, add @rel32@lo and @rel32@hi to s_getpc_b64; in data, use .quad in a writable section";
                    fail(linker, "its address is not known until the code object is loaded", Some(help));
                }
            }
        });
    }

    fn slot_for(&self, input: usize, relocation: &Relocation) -> Slot {
        match relocation.symbol.and_then(|symbol| self.symbols.global_of[input][symbol as usize]) {
            Some(global) => Slot::Global(global),
            None => Slot::Local(input, relocation.symbol),
        }
    }

    #[cold]
    fn fail_undefined(&mut self, input: usize, symbol: &Symbol, is_external: bool) {
        let name = String::from_utf8_lossy(&symbol.name);
        let defined = self
            .inputs
            .iter()
            .flat_map(|input| &input.object.symbols)
            .filter(|other| other.home != crate::Home::Undefined);
        let searched = || defined.clone().take(if self.errors.len() < SEARCHES { usize::MAX } else { 0 });
        let help = if searched().any(|other| other.name == symbol.name) {
            format!("another input has a local symbol of this name; add .globl {name} there")
        } else if let Some(other) =
            crate::nearest(&name, searched().filter_map(|other| str::from_utf8(&other.name).ok()))
        {
            format!("did you mean '{other}'?")
        } else if is_external {
            "a symbol in another code object is reached through @gotpcrel32@lo and @gotpcrel32@hi".into()
        } else {
            format!("define it, or declare it with .extern {name} if the loader is to find it")
        };
        let message = format!("{}: the symbol {} is not defined", self.inputs[input].name, show(&symbol.name));
        self.errors.push(Error { message, help: Some(help), undefined: Some((input, symbol.name.to_vec())) });
    }

    pub fn apply_relocations(&mut self) {
        let left_to_loader: HashSet<_> = self.dynamic.relocations.iter().map(|relocation| relocation.place).collect();
        self.each_relocation(|linker, input, section, relocation, place| {
            let (kind, target) = (relocation.kind, linker.target_of(input, relocation.symbol, relocation.addend));
            if kind.base() == Base::Absolute && left_to_loader.contains(&place) {
                return;
            }
            let here = linker.address_of(Location::At(place.0, place.1));
            let address = linker.address_of(target.location).wrapping_add_signed(target.addend);
            let value = match kind.base() {
                // In these two lists a pair of zeros would be the end.
                _ if target.location == Location::Dropped => {
                    u64::from(section.name == b".debug_ranges" || section.name == b".debug_loc")
                }
                Base::Absolute => address,
                Base::Place => address.wrapping_sub(here),
                Base::PlaceToSlot => {
                    let slot = linker.dynamic.slot_location(linker.slot_for(input, relocation));
                    linker.address_of(slot).wrapping_add_signed(relocation.addend).wrapping_sub(here)
                }
            };
            let field = linker.outputs[place.0].raw.data.to_mut().get_mut(place.1 as usize..).unwrap_or_default();
            if let Err(cause) = kind.write(value as i64, field) {
                linker.fail_at(input, section, relocation, &cause, None);
            }
        });
    }
}
