//! The lines before the first section and after the last, and the facts that all the lines share.

use super::Printer;
use super::symbol::{Block, MOVED};
use crate::plan::{Content, Naming, Plan, Role};
use crate::text::{Hex, put};
use gfxasm_container::{CodeObject, elf};
use gfxasm_isa::Feature;
use gfxasm_object::{Header, Os};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub(super) struct Group {
    pub signature: usize,
    pub is_comdat: bool,
}

pub(super) struct Outline {
    /// The code object version that the assembler is asked for.
    pub version: u8,
    pub mixes_wave_sizes: bool,
    /// Why nothing may move, as a quoted string.
    pub reason: Option<Vec<u8>>,
    pub first_debug_section: Option<usize>,
    /// By symbol.
    pub blocks: Vec<Block>,
    /// By section.
    pub groups: Vec<Option<Group>>,
    /// By section.
    pub repeats_name: Vec<bool>,
}

impl Outline {
    pub fn new(plan: &Plan<'_>) -> Self {
        let object = plan.object;
        let mut blocks = vec![Block::None; object.symbols.len()];
        for span in &plan.spans {
            if let Content::Descriptor(kernel) = span.content {
                let kernel = &plan.kernels[kernel];
                blocks[kernel.descriptor_symbol] = Block::Descriptor;
                kernel.symbol.inspect(|&symbol| blocks[symbol] = Block::Kernel(kernel.descriptor_symbol));
            }
        }
        let mut groups = vec![None; object.sections.len()];
        for section in object.sections.iter().filter(|section| section.kind == elf::SHT_GROUP) {
            let mut words = section.data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
            let is_comdat = words.next() == Some(elf::GRP_COMDAT);
            let group = Group { signature: section.info as usize, is_comdat };
            for member in words.filter(|&member| (member as usize) < object.sections.len()) {
                groups[member as usize] = (group.signature < object.symbols.len()).then_some(group);
            }
        }
        let mut names = FxHashSet::default();
        let sections = object.sections.iter().zip(&groups);
        let repeats_name = sections.map(|(section, group)| !names.insert((section.name, group.map(|g| g.signature))));
        let reason = plan.unresolved.map(|at| {
            let (mut text, address) = (Vec::new(), object.sections[at.section].address.wrapping_add(at.offset));
            put!(&mut text, "\"nothing may move: the instruction that was at ", Hex(address));
            put!(&mut text, " computes an address from its own in a way that has no symbolic form\"");
            text
        });
        Self {
            version: object.header.version().map_or(6, |version| version.clamp(4, 6)),
            mixes_wave_sizes: has_wave_choice(plan) && plan.kernels.iter().any(|k| k.wave32 != plan.kernels[0].wave32),
            reason,
            first_debug_section: plan.roles.iter().position(|role| *role == Role::Debug),
            blocks,
            repeats_name: repeats_name.collect(),
            groups,
        }
    }
}

fn has_wave_choice(plan: &Plan<'_>) -> bool {
    plan.target.has(Feature::Wave32) && plan.target.has(Feature::Wave64)
}

impl Printer<'_> {
    pub(super) fn prologue(&mut self) {
        let (plan, header) = (self.plan, self.plan.object.header);
        let system = if plan.raw { Os::Hsa } else { header.system() };
        if header.version().is_some() {
            put!(self.out, "\t.amdhsa_code_object_version ", self.outline.version, "\n");
        }
        put!(self.out, "\t.amdgcn_target \"amdgcn-amd-", system.name(), "--", plan.target.to_string().as_str(), "\"\n");
        if !plan.raw && Header::new(&plan.target, system, self.outline.version) != header.fields() {
            put!(
                self.out,
                "\t.gfxasm_header ",
                header.os_abi,
                ", ",
                header.abi_version,
                ", ",
                Hex(header.flags.into()),
                "\n"
            );
        }
        if plan.object.relocations.iter().any(|relocation| relocation.kind.is_none()) {
            put!(
                self.out,
                "\t.error \"this code object has relocations of an unknown type, listed as R_AMDGPU_NONE\"\n"
            );
        }
        let first = CodeObject::target_of(plan.target, plan.kernels.first());
        if has_wave_choice(plan) && !first.wave32 {
            self.wave_size(true);
        }
        if self.outline.first_debug_section.is_some() && self.outline.reason.is_none() {
            put!(self.out, "\t.set ", MOVED, ", 0 ; debug information is kept while this stays 0\n");
        }
    }

    pub(super) fn wave_size(&mut self, wave64: bool) {
        put!(self.out, "\t.gfxasm_wavefront_size ", if wave64 { "64\n" } else { "32\n" });
    }

    pub(super) fn after_sections(&mut self) {
        let plan = self.plan;
        if self.outline.first_debug_section.is_some() && self.outline.reason.is_none() {
            put!(self.out, "\t.endif\n");
        }
        for fixed in &plan.fixed_distances {
            let distance = fixed.to.offset.wrapping_sub(fixed.from.start) as i64;
            let (to, from) = (plan.label(fixed.to), plan.origin_label(fixed.to.section, fixed.from));
            put!(self.out, "\t.gfxasm_assert ", to, "-", from, " == ", distance, ", \"the code at ", from);
            put!(self.out, " holds its distance to ", to, " as an inline constant, so neither may move alone\"\n");
        }
    }

    pub(super) fn epilogue(&mut self) {
        let plan = self.plan;
        for (section, _) in
            plan.object.sections.iter().zip(&plan.roles).filter(|(_, role)| **role == Role::AddressTable)
        {
            put!(self.out, "\t.addrsig\n");
            for number in section.data.split_inclusive(|byte| byte & 0x80 == 0) {
                let index = number.iter().rev().fold(0, |index: usize, byte| index << 7 | usize::from(byte & 0x7f));
                if plan.namings.get(index).is_some_and(|naming| *naming != Naming::Omitted) {
                    put!(self.out, "\t.addrsig_sym ", plan.spelling(index), "\n");
                }
            }
        }
    }
}
