//! The functions of a code object, each with what its descriptor and metadata say.

use crate::Target;
use gfxasm_analysis::{Allocation, Entry, Finding, Function, METADATA, Severity};
use gfxasm_container::{CodeObject, Kernel, Location};
use gfxasm_isa::Feature;
use gfxasm_object::{descriptor::Descriptor, metadata::Node};
use std::collections::HashMap;

/// Offsets within a function have 32 bits, so longer code is cut into pieces.
const LONGEST: usize = 1 << 31;
/// Where `amd_kernel_code_t` keeps the two resource words that a descriptor keeps in the same place.
const LEGACY_RESOURCES: std::ops::Range<usize> = 48..56;

pub(super) struct Unit<'a> {
    pub name: &'a [u8],
    pub target: Target,
    /// Where its first instruction is.
    pub start: Location,
    pub address: u64,
    pub code: &'a [u8],
    pub entry: Entry,
    relocations: Vec<u32>,
    /// For each of those, where its symbol is.
    symbols: Vec<Option<Location>>,
    pub allocation: Option<Allocation>,
    /// Between its descriptor and its metadata.
    pub disagreements: Vec<Finding>,
}

impl<'a> Unit<'a> {
    pub fn bare(code: &'a [u8], target: Target) -> Self {
        let (start, entry) = (Location { section: 0, offset: 0 }, Entry::Snippet);
        let code = &code[..code.len().min(LONGEST)];
        Self {
            name: b"",
            target,
            start,
            address: 0,
            code,
            entry,
            relocations: Vec::new(),
            symbols: Vec::new(),
            allocation: None,
            disagreements: Vec::new(),
        }
    }

    pub fn function(&self) -> Function<'_> {
        Function { code: self.code, entry: self.entry, relocations: &self.relocations, allocation: self.allocation }
    }

    pub fn location(&self, offset: impl Into<i64>) -> Location {
        Location { offset: self.start.offset.wrapping_add_signed(offset.into()), ..self.start }
    }

    /// Where the first symbol is that a linker fills in for the instructions at these offsets.
    pub fn symbol_used(&self, offsets: std::ops::RangeInclusive<u32>) -> Option<Location> {
        let index = self.relocations.partition_point(|at| at < offsets.start());
        self.relocations.get(index).filter(|&&at| at < offsets.end() + 8).and_then(|_| self.symbols[index])
    }

    /// The instruction at `offset`, with a name for its branch target.
    pub fn text_at(&self, offset: u32, branch: Option<&[u8]>) -> String {
        let code = self.code.get(offset as usize..).unwrap_or_default();
        let Ok(instruction) = gfxasm_isa::decode(&self.target, code) else {
            return code
                .first_chunk()
                .map_or(String::new(), |word| format!(".long {:#010x}", u32::from_le_bytes(*word)));
        };
        let mut text = Vec::new();
        gfxasm_syntax::print(
            &self.target,
            &instruction,
            gfxasm_syntax::Names { branch, ..Default::default() },
            &mut text,
        );
        String::from_utf8_lossy_owned(text)
    }
}

pub(super) fn units<'a>(object: &CodeObject<'a>, target: Target) -> Vec<Unit<'a>> {
    let kernels = object.kernels();
    let documents: Vec<Node<'_>> = object.metadata().filter_map(|note| Node::from_msgpack(note).ok()).collect();
    let records = documents.iter().filter_map(|document| document.get("amdhsa.kernels")).flat_map(Node::items);
    let records: HashMap<_, _> =
        records.filter_map(|record| Some((record.get(".symbol")?.as_bytes()?.strip_suffix(b".kd")?, record))).collect();
    let splits = |kernel| descriptor(kernel).field(&target, "tg_split") == Some(1);
    let target = Target { tgsplit: target.tgsplit || !kernels.is_empty() && kernels.iter().all(splits), ..target };
    let mut units = Vec::new();
    for function in object.functions(target, &kernels) {
        let section = &object.sections[function.section];
        let start = Location { section: function.section, offset: function.entry as u64 };
        let mut unit =
            Unit::bare(section.data.get(function.entry..function.range.end).unwrap_or_default(), function.target);
        let fields = object.relocations_from(start).iter().map(|relocation| relocation.at.offset - start.offset);
        unit.relocations =
            fields.take_while(|&offset| offset < unit.code.len() as u64).map(|offset| offset as u32).collect();
        let relocations = object.relocations_from(start).iter().take(unit.relocations.len());
        unit.symbols = relocations.map(|relocation| object.symbols[relocation.symbol].location()).collect();
        (unit.name, unit.start, unit.address) = (function.name, start, section.address.wrapping_add(start.offset));
        if let Some(kernel) = function.kernel.map(|index| &kernels[index]) {
            let (descriptor, record) = (descriptor(kernel), records.get(kernel.name).copied());
            unit.entry = Entry::Kernel;
            unit.allocation = Some(allocation(&unit.target, &descriptor, record));
            unit.disagreements.extend(
                record
                    .filter(|_| kernel.descriptor.is_some())
                    .and_then(|record| compare(&unit.target, &descriptor, record)),
            );
        } else if function.symbol.is_some() {
            unit.entry = Entry::Symbol;
        }
        units.push(unit);
    }
    super::callees::share_allocations(&mut units);
    units
}

fn descriptor(kernel: &Kernel<'_>) -> Descriptor {
    let mut bytes = kernel.descriptor.copied().unwrap_or([0; 64]);
    if let Some(header) = kernel.legacy_header {
        bytes[LEGACY_RESOURCES].copy_from_slice(&header[LEGACY_RESOURCES]);
        bytes[57] = header[57];
    }
    Descriptor(bytes)
}

fn allocation(target: &Target, descriptor: &Descriptor, record: Option<&Node<'_>>) -> Allocation {
    let declared = |key| record?.get(key)?.as_u64()?.try_into().ok();
    let shared = descriptor.field(target, "shared_vgpr_count").unwrap_or(0) * 8;
    Allocation {
        vector_registers: (descriptor.vgprs(target) + shared) as u16,
        accumulator_offset: descriptor.field(target, "accum_offset").map(|offset| offset as u16),
        scalar_registers: (!target.has(Feature::Gfx10)).then(|| descriptor.sgprs(target) as u16),
        declared_vector_registers: declared(".vgpr_count").filter(|_| shared == 0),
        declared_scalar_registers: declared(".sgpr_count"),
        memory_ordered: descriptor.field(target, "memory_ordered") != Some(0),
    }
}

fn compare(target: &Target, descriptor: &Descriptor, record: &Node<'_>) -> Option<Finding> {
    let field = |name| descriptor.field(target, name);
    // The key, the descriptor's value, and whether the metadata may have less.
    let pairs = [
        (".wavefront_size", Some(if descriptor.wave32(target) { 32 } else { 64 }), false),
        (".group_segment_fixed_size", field("group_segment_fixed_size"), false),
        (".private_segment_fixed_size", field("private_segment_fixed_size"), false),
        (".kernarg_segment_size", field("kernarg_size").filter(|&size| size != 0), false),
        (".vgpr_count", Some(descriptor.vgprs(target)), true),
        (".sgpr_count", (!target.has(Feature::Gfx10)).then(|| descriptor.sgprs(target)), true),
    ];
    let differing = pairs.into_iter().filter_map(|(key, own, is_limit)| {
        let (stated, own) = (record.get(key)?.as_u64()?, u64::from(own?));
        (stated > own || stated < own && !is_limit).then_some((key, stated, own))
    });
    let differing: Vec<_> = differing.collect();
    let severity = if differing.first()?.0 == ".wavefront_size" { Severity::Error } else { Severity::Warning };
    let parts: Vec<_> = differing
        .iter()
        .map(|(key, stated, own)| format!("{key} is {stated} in the metadata and {own} in the descriptor"))
        .collect();
    Some(Finding { rule: &METADATA, severity, offset: 0, cause: None, message: parts.join("; "), cure: None })
}
