//! Leads from an instruction back to its source line.

use super::unit::{self, Unit};
use gfxasm_analysis::{METADATA, Rule};
use gfxasm_asm::{Assembly, DefinitionKind, Diagnostic, Emitted, Options, Origin, Position, SourceMap};
use gfxasm_container::{CodeObject, Location};
use gfxasm_isa::Feature;
use memchr::memmem;
use std::collections::HashMap;

/// Starts the list of rules that a comment allows on its line.
const ALLOW: &[u8] = b"gfxasm: allow";

/// Marks the cause in a finding's chain.
pub(super) const EARLIER: &str = "the earlier instruction";

pub(super) struct Source<'a> {
    pub map: &'a SourceMap,
    /// The place in the ELF file of each of `map.instructions`, with its index there, in order of place.
    by_place: Vec<(Location, u32)>,
    /// The `.amdhsa_kernel` block of each kernel.
    blocks: HashMap<&'a [u8], Position>,
    has_allowances: bool,
}

/// Assembles with a source map, and fails if there are errors.
pub(super) fn assemble(name: &str, text: &[u8], options: &Options) -> Result<Assembly, Vec<Diagnostic>> {
    let assembly = gfxasm_asm::assemble(name, text, &Options { source_map: true, ..options.clone() });
    if assembly.has_errors() { Err(assembly.diagnostics) } else { Ok(assembly) }
}

/// Reads an assembly as any other code object is read, and adds what only the source knows.
pub(super) fn with_units<T>(
    assembly: &Assembly,
    work: impl FnOnce(&Source<'_>, &[Unit<'_>]) -> T,
) -> Result<T, Box<Diagnostic>> {
    let map = &assembly.map;
    let numbers: Vec<_> = (0..assembly.object.sections.len() as u32)
        .map(|index| assembly.object.elf_section_number(index) as usize)
        .collect();
    let place = |emitted: &Emitted| Location { section: numbers[emitted.section as usize], offset: emitted.offset };
    let mut by_place: Vec<_> = map.instructions.iter().map(place).zip(0..).collect();
    by_place.sort();
    let has_allowances = map.files.iter().any(|file| memmem::find(&file.text, ALLOW).is_some());
    let mut source = Source { map, by_place, blocks: HashMap::new(), has_allowances };
    let Some(target) = assembly.target else { return Ok(work(&source, &[])) };

    let elf = assembly.object.to_elf();
    let object = CodeObject::parse(&elf).map_err(|error| Diagnostic::error(error.to_string()))?;
    let mut units = unit::units(&object, target);
    let mut declared = HashMap::new();
    for definition in &map.definitions {
        if let DefinitionKind::Kernel { next_free_vgpr, next_free_sgpr } = definition.kind {
            source.blocks.insert(&definition.name, definition.position);
            declared.insert(&definition.name[..], (next_free_vgpr, next_free_sgpr));
        }
    }
    for unit in &mut units {
        if let (Some(allocation), Some(&(vgprs, sgprs))) = (&mut unit.allocation, declared.get(unit.name)) {
            allocation.declared_vector_registers = vgprs.try_into().ok();
            allocation.declared_scalar_registers = sgprs.try_into().ok();
        }
        let first = source.from(unit.start).first().filter(|first| first.0 < unit.location(unit.code.len() as i64));
        if let Some(&(_, first)) = first.filter(|_| target.has(Feature::Wave32) && unit.allocation.is_none()) {
            unit.target = unit.target.with_wave64(map.instructions[first as usize].wave64);
        }
    }
    Ok(work(&source, &units))
}

impl Source<'_> {
    /// The instructions from a place on.
    pub fn from(&self, at: Location) -> &[(Location, u32)] {
        &self.by_place[self.by_place.partition_point(|known| known.0 < at)..]
    }

    /// The place of each instruction in the map.
    pub fn places(&self) -> Vec<Location> {
        let mut places = vec![Location { section: 0, offset: 0 }; self.by_place.len()];
        self.by_place.iter().for_each(|&(place, index)| places[index as usize] = place);
        places
    }

    /// The index in the map of the instruction that starts here.
    pub fn index_at(&self, at: Location) -> Option<usize> {
        self.from(at).first().filter(|found| found.0 == at).map(|found| found.1 as usize)
    }

    /// The line of the instruction at `offset`. Bytes that a directive wrote get that of the instruction before them.
    fn position(&self, unit: &Unit<'_>, offset: u32) -> Option<Position> {
        let at = unit.location(offset);
        let after = self.by_place.partition_point(|known| known.0 <= at);
        let nearest = [after.wrapping_sub(1), after].into_iter().filter_map(|index| self.by_place.get(index));
        nearest
            .into_iter()
            .find(|known| known.0.section == at.section && known.0 >= unit.start)
            .map(|known| self.map.instructions[known.1 as usize].position)
    }

    /// A line, then the macro calls and includes that led to it.
    pub fn outwards(&self, position: Position) -> impl Iterator<Item = Position> {
        [position].into_iter().chain(self.map.calls_to(position).map(|call| call.position))
    }

    fn subject(&self, unit: &Unit<'_>, rule: &Rule, offset: u32) -> Option<Position> {
        self.blocks.get(unit.name).copied().filter(|_| *rule == METADATA).or_else(|| self.position(unit, offset))
    }

    /// Whether a comment on the instruction's line, or on a macro call that led to it, allows the rule.
    pub fn allows(&self, unit: &Unit<'_>, offset: u32, rule: &Rule) -> bool {
        let names_rule = |position| {
            let line = self.map.line(position);
            let list = memmem::find(line, ALLOW).map_or(&[][..], |at| &line[at + ALLOW.len()..]);
            list.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'-').any(|word| word == rule.id.as_bytes())
        };
        self.has_allowances
            && self.subject(unit, rule, offset).is_some_and(|position| self.outwards(position).any(names_rule))
    }

    /// Gives a finding its places, and returns the line of its cause.
    pub fn locate(
        &self,
        unit: &Unit<'_>,
        rule: &Rule,
        offset: u32,
        cause: Option<u32>,
        diagnostic: &mut Diagnostic,
    ) -> Option<u32> {
        let position = self.subject(unit, rule, offset)?;
        diagnostic.place = Some(self.map.place(position));
        diagnostic.chain = self.map.chain(position);
        if *rule != METADATA && self.index_at(unit.location(offset)).is_none() {
            diagnostic.message += " (in bytes that a directive beside this line wrote)";
        }
        let cause = self.position(unit, cause?)?;
        diagnostic.chain.push(Origin { message: EARLIER.to_owned(), place: self.map.place(cause) });
        if cause.call != position.call {
            diagnostic.chain.extend(self.map.chain(cause));
        }
        Some(cause.line)
    }
}
