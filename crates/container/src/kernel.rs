//! The kernels and functions of a code object.

use crate::elf;
use crate::{CodeObject, Location, Symbol};
use gfxasm_isa::{Feature, Target};
use gfxasm_object::descriptor::ENTRY_OFFSET;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The symbol type of a kernel that starts with a 256-byte `amd_kernel_code_t`, as in version 2.
pub const LEGACY_KERNEL: u8 = elf::STT_AMDGPU_HSA_KERNEL;

const LEGACY_HEADER_SIZE: usize = 256;

/// A function that the host can launch.
#[derive(Clone, Debug)]
pub struct Kernel<'a> {
    /// Its name, without `.kd`.
    pub name: &'a [u8],
    /// The index of its descriptor's symbol, or of its own for a legacy kernel.
    pub descriptor_symbol: usize,
    /// The index of the symbol with its name.
    pub symbol: Option<usize>,
    /// Its descriptor, from version 3 on.
    pub descriptor: Option<&'a [u8; 64]>,
    /// Its `amd_kernel_code_t`, before version 3.
    pub legacy_header: Option<&'a [u8; LEGACY_HEADER_SIZE]>,
    /// Its first instruction, if that is in this object.
    pub entry: Option<Location>,
    /// Whether it asks for 32 lanes a wave.
    pub wave32: bool,
}

/// A stretch of a code section, from one function's start to the next one's.
#[derive(Clone, Debug)]
pub struct Function<'a> {
    /// Its name; empty for code before the first function symbol.
    pub name: &'a [u8],
    /// The index of its symbol.
    pub symbol: Option<usize>,
    /// Its index in [`CodeObject::kernels`], if it is a kernel.
    pub kernel: Option<usize>,
    /// The index of its section.
    pub section: usize,
    /// Its bytes in the section, with any header before its code and padding after it.
    pub range: Range<usize>,
    /// The offset in the section of its first instruction.
    pub entry: usize,
    /// The target, with this function's wave size.
    pub target: Target,
}

impl<'a> CodeObject<'a> {
    /// Its kernels, in the order of their descriptors.
    pub fn kernels(&self) -> Vec<Kernel<'a>> {
        let mut kernels = Vec::from_iter((0..self.symbols.len()).filter_map(|index| self.kernel(index)));
        kernels.sort_by_key(|kernel| self.symbols[kernel.descriptor_symbol].location());
        if kernels.iter().any(|kernel| kernel.symbol.is_none()) {
            let by_name: FxHashMap<_, _> = kernels.iter().enumerate().map(|(i, kernel)| (kernel.name, i)).collect();
            for (index, symbol) in self.symbols.iter().enumerate() {
                if let Some(kernel) = by_name.get(symbol.name).map(|&kernel| &mut kernels[kernel])
                    && (kernel.symbol.is_none() || symbol.location() == kernel.entry)
                {
                    kernel.symbol = Some(index);
                }
            }
        }
        kernels
    }

    fn bytes_at<const N: usize>(&self, at: Location) -> Option<&'a [u8; N]> {
        self.sections[at.section].data.get(usize::try_from(at.offset).ok()?..)?.first_chunk()
    }

    fn kernel(&self, index: usize) -> Option<Kernel<'a>> {
        let symbol = &self.symbols[index];
        let at = symbol.location()?;
        let (name, descriptor, legacy_header) = match symbol.kind {
            LEGACY_KERNEL => (symbol.name, None, Some(self.bytes_at::<LEGACY_HEADER_SIZE>(at)?)),
            elf::STT_OBJECT => (symbol.name.strip_suffix(b".kd")?, Some(self.bytes_at::<64>(at)?), None),
            _ => return None,
        };
        // Both layouts keep the entry offset and the wave size in the same place.
        let head = self.bytes_at::<64>(at)?;
        let field = Location { offset: at.offset + ENTRY_OFFSET as u64, ..at };
        let distance = u64::from_le_bytes(*self.bytes_at(field)?);
        let entry = match self.relocations_from(field).first().filter(|relocation| relocation.at == field) {
            Some(relocation) if !self.header.linked => self.symbols[relocation.symbol].location().map(|base| {
                let addend = relocation.addend.map_or(distance, |addend| addend as u64);
                Location { offset: base.offset.wrapping_add(addend).wrapping_sub(ENTRY_OFFSET as u64), ..base }
            }),
            _ if self.header.linked => self.locate(symbol.value.wrapping_add(distance)),
            _ => Some(Location { offset: at.offset.wrapping_add(distance), ..at }),
        };
        let entry = entry.filter(|entry| self.is_in_code(*entry));
        let symbol = legacy_header.map(|_| index);
        let wave32 = head[57] & 4 != 0;
        Some(Kernel { name, descriptor_symbol: index, symbol, descriptor, legacy_header, entry, wave32 })
    }

    fn is_in_code(&self, at: Location) -> bool {
        let section = &self.sections[at.section];
        section.is_code() && at.offset < section.size
    }

    /// A target with the wave size that a kernel asks for.
    pub fn target_of(target: Target, kernel: Option<&Kernel<'_>>) -> Target {
        match kernel {
            Some(kernel) if target.has(Feature::Wave32) && target.has(Feature::Wave64) => {
                target.with_wave64(!kernel.wave32)
            }
            _ => target,
        }
    }

    /// Cuts every code section into functions, in order. `target` is [`CodeObject::target`] or a stand-in for it.
    /// A function that is not a kernel gets the wave size of the first kernel, if there is one.
    pub fn functions(&self, target: Target, kernels: &[Kernel<'a>]) -> Vec<Function<'a>> {
        let start_of = |kernel: &Kernel<'_>| match kernel.legacy_header {
            Some(_) => self.symbols[kernel.descriptor_symbol].location(),
            None => kernel.entry,
        };
        let is_function = |(_, symbol): &(usize, &Symbol<'_>)| symbol.kind == elf::STT_FUNC;
        let of_kernels = kernels.iter().enumerate().map(|(i, kernel)| (start_of(kernel), kernel.symbol, Some(i)));
        let of_symbols =
            self.symbols.iter().enumerate().filter(is_function).map(|(i, s)| (s.location(), Some(i), None));
        let of_sections = (0..self.sections.len()).map(|section| (Some(Location { section, offset: 0 }), None, None));
        let mut starts: Vec<_> = (of_kernels.chain(of_symbols).chain(of_sections))
            .filter_map(|(at, symbol, kernel)| Some((at.filter(|at| self.is_in_code(*at))?, symbol, kernel)))
            .collect();
        starts.sort_by_key(|start| start.0);
        starts.dedup_by_key(|start| start.0);

        let function = |(index, &(at, symbol, kernel)): (usize, &(Location, Option<usize>, Option<usize>))| {
            let next = starts.get(index + 1).map(|next| next.0).filter(|next| next.section == at.section);
            let range = at.offset as usize..next.map_or(self.sections[at.section].size, |next| next.offset) as usize;
            let record = kernel.map(|kernel| &kernels[kernel]);
            let header = record.and_then(|kernel| kernel.legacy_header).map_or(0, |header| header.len());
            let name = record.map(|kernel| kernel.name).or(symbol.map(|i| self.symbols[i].name)).unwrap_or_default();
            let entry = (range.start + header).min(range.end);
            let target = Self::target_of(target, record.or(kernels.first()));
            Function { name, symbol, kernel, section: at.section, range, entry, target }
        };
        starts.iter().enumerate().map(function).collect()
    }
}
