//! `.amdhsa_kernel` and `.amd_kernel_code_t`.

use super::whole;
use crate::assembler::{Assembler, Outcome, expect_end};
use crate::expression::{Node, Operator, Term};
use crate::fixups::Field;
use crate::reader::Reader;
use crate::report::Site;
use crate::strings::show;
use crate::symbols::{State, SymbolId};
use crate::{Definition, DefinitionKind, Position, Severity};
use gfxasm_isa::{Feature, Target};
use gfxasm_object::descriptor::{self, Descriptor, ENTRY_OFFSET, FIELDS, Values};
use gfxasm_object::{Os, constants as elf, kernel_code, nearest, relocation::Kind};
use gfxasm_syntax::{Cursor, Error};
use std::ops::Range;

/// An `.amdhsa_kernel` block.
struct Block {
    symbol: SymbolId,
    position: Position,
    place: (u32, u64),
    target: Target,
    /// Rows of the descriptor's table, with their values.
    fields: Vec<(usize, Term, Site)>,
    given_rows: u64,
    entry: Option<Term>,
    odd_bits: Descriptor,
    errors_before: usize,
}

#[derive(Default)]
pub struct Kernels {
    open: Option<Block>,
    /// Blocks with values that refer ahead.
    waiting: Vec<Block>,
    any_wave32: bool,
    any_wave64: bool,
    pub wave_size_stated: bool,
    /// The fewest VGPRs, and AGPRs where they share a file, that a kernel has.
    pub fewest_registers: Option<(u32, u32)>,
}

impl Kernels {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Whether kernels have waves of 32 and of 64 lanes, if they are to decide that.
    pub fn wave_sizes(&self, target: &Target) -> Option<(bool, bool)> {
        let has_choice = target.has(Feature::Wave32) && target.has(Feature::Wave64) && !self.wave_size_stated;
        (has_choice && (self.any_wave32 || self.any_wave64)).then_some((self.any_wave32, self.any_wave64))
    }
}

impl Assembler<'_> {
    pub(super) fn open_kernel(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.close_kernel_at_end();
        let (symbol, _) = self.symbol(cursor)?;
        self.kernels.open = Some(Block {
            symbol,
            position: self.kept_position(),
            place: self.sections.here(),
            target: self.target,
            fields: Vec::with_capacity(FIELDS.len()),
            given_rows: 0,
            entry: None,
            odd_bits: Descriptor([0; descriptor::SIZE]),
            errors_before: self.errors,
        });
        self.require_os(cursor, Os::Hsa)
    }

    fn open_block(&mut self, cursor: &Cursor<'_>) -> Result<&mut Block, Error> {
        self.kernels.open.as_mut().ok_or_else(|| stray(cursor))
    }

    /// `name` follows `.amdhsa_`.
    pub fn kernel_field(&mut self, name: &[u8], span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        let block = self.open_block(cursor)?;
        let Some(row) = descriptor::Field::find(&block.target, name) else {
            return match name {
                b"kernel" => self.open_kernel(cursor),
                _ if name.iter().any(u8::is_ascii_uppercase) => {
                    self.kernel_field(&name.to_ascii_lowercase(), span, cursor)
                }
                _ => Err(unknown_field(&self.target, name, span)),
            };
        };
        if block.given_rows >> row & 1 != 0 {
            return Err(Error::new(span, "this directive is already in the block"));
        }
        block.given_rows |= 1 << row;
        let (term, span) = self.term(cursor)?;
        let (term, site) = (self.simplified(term), self.site(span));
        self.open_block(cursor)?.fields.push((row, term, site));
        Ok(())
    }

    /// `.gfxasm_entry`
    pub(super) fn kernel_entry(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.open_block(cursor)?.entry = Some(self.term(cursor)?.0);
        Ok(())
    }

    /// `.gfxasm_bits offset, mask`
    pub(super) fn kernel_bits(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let offset = self.number_in(cursor, "the offset", 0, descriptor::SIZE as i64 - 4)?;
        cursor.expect(b',')?;
        let mask = self.number_in(cursor, "the mask", 0, u32::MAX.into())?;
        self.open_block(cursor)?.odd_bits.flip(offset as usize, mask as u32);
        Ok(())
    }

    pub fn close_kernel_at_end(&mut self) {
        if let Some(block) = self.kernels.open.take() {
            self.report_at(block.position, Error::new(0..0, "this has no matching .end_amdhsa_kernel"));
        }
    }

    pub(super) fn close_kernel(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (block, span) = (self.kernels.open.take().ok_or_else(|| stray(cursor))?, whole(cursor));
        if self.sections.here() != block.place {
            return Err(Error::new(span, "an .amdhsa_kernel block cannot hold code, data or a change of section"));
        }
        self.ensure_contents(span.clone())?;
        self.define_descriptor_symbol(&block)?;
        self.note_wave_size(&block, cursor);

        let (bytes, failed) = (block.odd_bits, self.errors > block.errors_before);
        if failed {
            return self.emit(&bytes.0, span);
        } else if block.fields.iter().all(|(_, term, _)| matches!(term, Term::Number(_))) {
            let bytes = self.encode(&block);
            return self.emit(&bytes.0, span);
        }
        self.other_memory += size_of::<Block>() + size_of_val(&*block.fields);
        self.kernels.waiting.push(block);
        self.emit(&bytes.0, span)
    }

    /// Defines `name.kd`, and has the distance to the entry point filled in.
    fn define_descriptor_symbol(&mut self, block: &Block) -> Outcome {
        let kernel = block.symbol;
        let entry = block.entry.unwrap_or_else(|| self.reference(kernel));
        let id = self.symbols.intern(&[self.symbols.name(kernel), b".kd"].concat());
        let closing = std::mem::replace(&mut self.position, block.position);
        let (defined, site) = (self.define_label(id, 0..0), self.site(0..0));

        let (binding, visibility) = (self.symbols[kernel].binding, self.symbols[kernel].visibility);
        let binding = binding.or((self.symbols[kernel].state == State::Undefined).then_some(elf::STB_GLOBAL));
        let symbol = &mut self.symbols[id];
        (symbol.binding, symbol.visibility, symbol.kind) =
            (Some(binding.unwrap_or(elf::STB_LOCAL)), visibility, elf::STT_OBJECT);
        self.symbols.details_mut(id).size = Some((Term::Number(descriptor::SIZE as i64), site));
        // The entry offset is fixed when linking, so no other object may stand in for the kernel.
        if visibility == elf::STV_DEFAULT && block.entry.is_none() {
            self.symbols[kernel].visibility = elf::STV_PROTECTED;
        }

        let entry = self.trees.node_of(entry);
        let entry = Term::Tree(self.trees.add(Node::Specified(entry, Kind::Rel64)));
        let distance = self.trees.apply(Operator::Add, &[entry, Term::Number(ENTRY_OFFSET as i64)]);
        self.add_fixup(Field::Data(8), ENTRY_OFFSET as u64, distance, 0..0);
        self.position = closing;
        defined
    }

    fn note_wave_size(&mut self, block: &Block, cursor: &Cursor<'_>) {
        let written = block.fields.iter().find(|&&(row, ..)| row == descriptor::WAVE32).map(|&(_, term, _)| term);
        let wave32 = written != Some(Term::Number(0));
        self.kernels.any_wave32 |= wave32;
        self.kernels.any_wave64 |= !wave32;
        let disagrees =
            matches!(written, Some(Term::Number(_))) && !if wave32 { self.target.wave32 } else { self.target.wave64 };
        if disagrees && !self.options.like_llvm && !self.options.wave_size_is_open() {
            let warning =
                Error::new(whole(cursor), "this kernel's wave size is not the one that its code is assembled for");
            self.report(Severity::Warning, warning, cursor.text);
        }
    }

    fn encode(&mut self, block: &Block) -> Descriptor {
        let (mut values, mut complete): (Values, _) = ([None; FIELDS.len()], true);
        for &(row, term, site) in &block.fields {
            values[row] = self.number_at(term, site);
            complete &= values[row].is_some();
        }
        let mut descriptor = match Descriptor::encode(&block.target, &values) {
            Ok(descriptor) => descriptor,
            Err(fault) if complete => {
                let site = block.fields.iter().find(|&&(row, ..)| row == fault.row).map(|&(.., site)| site);
                let (position, span) = site.map_or((block.position, 0..0), |site| (site.position, site.span()));
                self.report_at(position, Error::new(span, fault.message));
                return block.odd_bits;
            }
            Err(_) => return block.odd_bits,
        };
        descriptor.0.iter_mut().zip(block.odd_bits.0).for_each(|(byte, odd)| *byte ^= odd);

        let all = descriptor.vgprs(&block.target);
        let (vgprs, agprs) = descriptor
            .field(&block.target, "accum_offset")
            .map_or((all, all), |first| (first, all.saturating_sub(first)));
        let fewest = self.kernels.fewest_registers.get_or_insert((vgprs, agprs));
        *fewest = (fewest.0.min(vgprs), fewest.1.min(agprs));
        if self.options.source_map {
            let [next_free_vgpr, next_free_sgpr] =
                [descriptor::VGPRS, descriptor::SGPRS].map(|row| values[row].unwrap_or(0) as u32);
            let (name, kind) =
                (self.symbols.name(block.symbol).to_vec(), DefinitionKind::Kernel { next_free_vgpr, next_free_sgpr });
            self.map.definitions.push(Definition { name, position: block.position, kind });
        }
        descriptor
    }

    /// Fills in the descriptors whose values referred ahead.
    pub fn finish_kernels(&mut self) {
        for block in std::mem::take(&mut self.kernels.waiting) {
            let (descriptor, (section, offset)) = (self.encode(&block), block.place);
            self.sections.all[section as usize].data[offset as usize..][..descriptor::SIZE]
                .copy_from_slice(&descriptor.0);
        }
    }

    /// `.amd_kernel_code_t`
    pub(super) fn kernel_code(
        &mut self,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
        reader: &mut Reader<'_>,
    ) -> Outcome {
        let allowed =
            self.refuse_under_hsa(cursor, "an .amdhsa_kernel block").and_then(|()| self.ensure_contents(span.clone()));
        self.echo(&cursor.text[span.start..]);
        let (mut scratch, first_line) = (Vec::new(), self.position.line);
        let mut outcome = Err(Error::new(span.clone(), "this has no matching .end_amd_kernel_code_t"));
        while let Some(statement) = reader.next(&mut scratch, false) {
            self.charge(statement.text.len())?;
            self.position.line = statement.line;
            self.echo(statement.text.trim_ascii());
            let mut line = Cursor::new(statement.text);
            if { line }.name().eq_ignore_ascii_case(b".end_amd_kernel_code_t") {
                outcome = Ok(());
                break;
            } else if allowed.is_ok()
                && !line.at_end()
                && line.byte(0) != b'#'
                && let Err(error) = self.kernel_code_field(&mut line)
            {
                self.report(Severity::Error, error, statement.text);
            }
        }
        self.position.line = first_line;
        allowed?;
        self.emit(&kernel_code::defaults(&self.target), span).and(outcome)
    }

    fn kernel_code_field(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let start = cursor.at;
        let name = cursor.name();
        let field = kernel_code::Field::find(name).ok_or_else(|| {
            let error = Error::new(start..cursor.at, format!("amd_kernel_code_t has no field {}", show(name)));
            match nearest(&String::from_utf8_lossy(name), kernel_code::FIELDS.iter().map(|field| field.names[0])) {
                Some(other) => error.with_replacement(other),
                None => error,
            }
        })?;
        cursor.expect(b'=')?;
        let (term, span) = self.term(cursor)?;
        let node = self.trees.node_of(term);
        self.add_fixup(Field::KernelCode(field), 0, node, span);
        expect_end(cursor)
    }
}

fn stray(cursor: &Cursor<'_>) -> Error {
    Error::new(whole(cursor), "this has no .amdhsa_kernel before it")
}

#[cold]
fn unknown_field(target: &Target, name: &[u8], span: Range<usize>) -> Error {
    let name = &*String::from_utf8_lossy(name);
    let same_name = || FIELDS.iter().filter(|field| field.name == name);
    if same_name().next().is_none() {
        let error = Error::new(
            span,
            format!("unknown directive {} in .amdhsa_kernel", show(format!(".amdhsa_{name}").as_bytes())),
        );
        return match nearest(name, FIELDS.iter().map(|field| field.name)) {
            Some(other) => error.with_replacement(format!(".amdhsa_{other}")),
            None => error,
        };
    }
    let error = Error::new(span, format!("{} does not have .amdhsa_{name}", target.processor));
    match name {
        "enable_private_segment" => error.with_replacement(".amdhsa_system_sgpr_private_segment_wavefront_offset"),
        "system_sgpr_private_segment_wavefront_offset" => error.with_replacement(".amdhsa_enable_private_segment"),
        _ => {
            let has =
                |processor: &gfxasm_isa::Processor| same_name().any(|field| field.exists_on(&Target::new(*processor)));
            let mut generations: Vec<_> =
                gfxasm_isa::Processor::all().filter(|p| !p.is_generic()).filter(has).map(|p| p.generation()).collect();
            generations.sort_by_key(|name| (name.starts_with("gfx1"), *name));
            generations.dedup();
            error.with_help(format!("remove it; it is for {}", generations.join(", ")))
        }
    }
}
