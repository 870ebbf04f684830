//! Which definition each name has, and the table of the linked file.

use super::sections::Placement;
use super::{Linker, show};
use crate::constants as elf;
use crate::descriptor::{self, Descriptor};
use crate::elf::image::SymbolTable;
use crate::{Bytes, Home, Symbol};
use foldhash::HashMap;

/// A name that all inputs share.
pub struct Global<'a> {
    /// Its definition, or else its first mention.
    pub symbol: &'a Symbol,
    pub input: usize,
    strength: Strength,
    /// The narrowest that any input gives.
    visibility: u8,
    /// Some input names it without making it weak.
    pub required: bool,
    /// Some input says that it may come from outside.
    pub declared: bool,
    /// For a common symbol: its size and alignment, and later its output section and offset.
    pub common: (u64, u64),
    pub common_place: (usize, u64),
    /// Its number in `.dynsym`, or 0.
    pub dynamic_number: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Undefined,
    Weak,
    Common,
    Strong,
}

#[derive(Default)]
pub struct Table<'a> {
    pub globals: Vec<Global<'a>>,
    /// For each symbol of each input, its global.
    pub global_of: Vec<Vec<Option<u32>>>,
}

/// Where a symbol ends up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Undefined,
    /// In a section that is not linked.
    Dropped,
    Absolute(u64),
    /// An output section and an offset.
    At(usize, u64),
}

impl Global<'_> {
    pub fn is_defined(&self) -> bool {
        self.strength != Strength::Undefined
    }

    pub fn is_exported(&self) -> bool {
        matches!(self.visibility, elf::STV_DEFAULT | elf::STV_PROTECTED)
    }

    /// Whether the loader decides its address.
    pub fn is_preemptible(&self) -> bool {
        self.visibility == elf::STV_DEFAULT
    }
}

impl Linker<'_> {
    pub fn resolve_symbols(&mut self) {
        let count = self
            .inputs
            .iter()
            .map(|input| input.object.symbols.iter().filter(|symbol| !symbol.is_local()).count())
            .sum();
        let mut by_name = HashMap::with_capacity_and_hasher(count, Default::default());
        self.symbols.globals.reserve(count);
        for (input, file) in self.inputs.iter().enumerate() {
            let mut global_of = vec![None; file.object.symbols.len()];
            for (symbol, slot) in
                file.object.symbols.iter().zip(&mut global_of).filter(|(symbol, _)| !symbol.is_local())
            {
                let next = self.symbols.globals.len() as u32;
                let index = *by_name.entry(&*symbol.name).or_insert(next);
                if index == next {
                    let (common, common_place, strength) = ((0, 1), (0, 0), Strength::Undefined);
                    self.symbols.globals.push(Global {
                        symbol,
                        input,
                        strength,
                        visibility: 0,
                        required: false,
                        declared: false,
                        common,
                        common_place,
                        dynamic_number: 0,
                    });
                }
                *slot = Some(index);
                let strength = match symbol.home {
                    Home::Undefined | Home::Group(_) => Strength::Undefined,
                    Home::Section(section)
                        if matches!(self.placements[input][section as usize], Placement::Dropped) =>
                    {
                        Strength::Undefined
                    }
                    Home::Lds => {
                        let message = format!(
                            "{}: the LDS variable {} has no place in a loadable code object",
                            file.name,
                            show(&symbol.name)
                        );
                        self.fail(message, Some("give it a fixed offset with .set, or stop at an object with -c"));
                        continue;
                    }
                    Home::Common => Strength::Common,
                    _ if symbol.binding == elf::STB_WEAK => Strength::Weak,
                    _ => Strength::Strong,
                };
                let global = &mut self.symbols.globals[index as usize];
                global.visibility =
                    [global.visibility, symbol.visibility()].into_iter().filter(|&own| own != 0).min().unwrap_or(0);
                global.required |= symbol.binding != elf::STB_WEAK;
                global.declared |= !symbol.undeclared;
                if strength == Strength::Common {
                    global.common = (global.common.0.max(symbol.size), global.common.1.max(symbol.value));
                }
                let same_number = || {
                    (symbol.home, global.symbol.home, symbol.value)
                        == (Home::Absolute, Home::Absolute, global.symbol.value)
                };
                if strength > global.strength {
                    (global.symbol, global.input, global.strength) = (symbol, input, strength);
                } else if strength == Strength::Strong && !same_number() {
                    let message = format!(
                        "{} is defined in both {} and {}",
                        show(&symbol.name),
                        self.inputs[global.input].name,
                        file.name
                    );
                    self.fail(message, None);
                }
            }
            self.symbols.global_of.push(global_of);
        }
    }

    pub fn locate_global(&self, global: &Global<'_>) -> Location {
        match global.strength {
            Strength::Undefined => Location::Undefined,
            Strength::Common => Location::At(global.common_place.0, global.common_place.1),
            Strength::Weak | Strength::Strong => self.locate(global.input, global.symbol, global.symbol.value),
        }
    }

    /// Where an offset in a symbol's home ends up.
    pub fn locate(&self, input: usize, symbol: &Symbol, offset: u64) -> Location {
        match symbol.home {
            Home::Absolute => Location::Absolute(offset),
            Home::Section(section) => {
                let place = self.placements[input][section as usize].of(offset);
                place.map_or(Location::Dropped, |(output, offset)| Location::At(output, offset))
            }
            Home::Undefined | Home::Common | Home::Lds | Home::Group(_) => Location::Undefined,
        }
    }

    pub fn address_of(&self, location: Location) -> u64 {
        match location {
            Location::Undefined | Location::Dropped => 0,
            Location::Absolute(number) => number,
            Location::At(output, offset) => self.outputs[output].raw.address.wrapping_add(offset),
        }
    }

    /// A symbol as the linked file has it, without its name.
    fn placed(&self, symbol: &Symbol, location: Location) -> Symbol {
        let home = match location {
            Location::Undefined | Location::Dropped => Home::Undefined,
            Location::Absolute(_) => Home::Absolute,
            Location::At(output, _) => {
                self.outputs[output].number.map_or(Home::Absolute, |number| Home::Section(number - 1))
            }
        };
        Symbol { name: Bytes::new(), home, value: self.address_of(location), ..*symbol }
    }

    pub fn placed_global(&self, global: &Global<'_>) -> Symbol {
        let mut symbol = self.placed(global.symbol, self.locate_global(global));
        symbol.other = symbol.other & !3 | global.visibility;
        match global.strength {
            _ if !global.is_exported() => symbol.binding = elf::STB_LOCAL,
            Strength::Undefined if global.required => symbol.binding = elf::STB_GLOBAL,
            _ => {}
        }
        if global.strength == Strength::Common {
            symbol.size = global.common.0;
        }
        symbol
    }

    pub fn symbol_table(&self) -> SymbolTable {
        let mut table = SymbolTable::new();
        let mut add = |name: &[u8], symbol: Symbol| {
            let name = table.add_name(name);
            table.add(name, &symbol);
        };
        for (input, file) in self.inputs.iter().enumerate() {
            for symbol in
                file.object.symbols.iter().filter(|symbol| symbol.is_local() && symbol.kind != elf::STT_SECTION)
            {
                let is_merged =
                    |section: u32| matches!(self.placements[input][section as usize], Placement::Pieces(..));
                match (self.locate(input, symbol, symbol.value), symbol.home) {
                    (Location::Undefined | Location::Dropped, _) => {}
                    (_, Home::Section(section)) if symbol.name.starts_with(b".L") && is_merged(section) => {}
                    (location, _) => add(&symbol.name, self.placed(symbol, location)),
                }
            }
        }
        for global in self.symbols.globals.iter().filter(|global| !global.is_exported()) {
            add(&global.symbol.name, self.placed_global(global));
        }
        let marker = Symbol { other: elf::STV_HIDDEN, ..Symbol::default() };
        add(b"_DYNAMIC", self.placed(&marker, Location::At(self.dynamic.entries, 0)));
        for global in self.symbols.globals.iter().filter(|global| global.is_exported()) {
            add(&global.symbol.name, self.placed_global(global));
        }
        table
    }

    /// The hardware ignores the low bits of a descriptor's address and of its entry point.
    pub fn check_kernels(&mut self) {
        for (input, file) in self.inputs.iter().enumerate() {
            for symbol in file.object.symbols.iter().filter(|symbol| symbol.size == descriptor::SIZE as u64) {
                let (Some(kernel), Location::At(output, offset)) =
                    (symbol.name.strip_suffix(b".kd"), self.locate(input, symbol, symbol.value))
                else {
                    continue;
                };
                let section = &self.outputs[output].raw;
                let Some(&bytes) = section.data.get(offset as usize..).and_then(<[u8]>::first_chunk) else { continue };
                let address = section.address + offset;
                let entry = address.wrapping_add_signed(Descriptor(bytes).entry_offset());
                if !address.is_multiple_of(descriptor::SIZE as u64) {
                    let message = format!(
                        "{}: the descriptor of the kernel {} is not aligned to 64 bytes",
                        file.name,
                        show(kernel)
                    );
                    self.fail(message, Some("put .p2align 6 before its .amdhsa_kernel"));
                }
                if !entry.is_multiple_of(descriptor::ENTRY_ALIGNMENT) {
                    let message = format!("{}: the kernel {} is not aligned to 256 bytes", file.name, show(kernel));
                    self.fail(message, Some("put .p2align 8 before its label"));
                }
            }
        }
    }
}
