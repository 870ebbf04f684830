//! Fields that wait for layout. Each ends as bytes or as a relocation.

use crate::Product;
use crate::assembler::{Assembler, Outcome};
use crate::directives::to_bytes;
use crate::expression::{Anchor, Node, NodeId, Term, Value, as_register};
use crate::finish::Table;
use crate::report::Site;
use crate::strings::show;
use crate::symbols::State;
use gfxasm_object::relocation::{Base, Kind, Relocation};
use gfxasm_object::{constants as elf, kernel_code};
use gfxasm_syntax::{Error, FixupKind};
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Field {
    Instruction(FixupKind),
    /// Of this many bytes.
    Data(u8),
    KernelCode(&'static kernel_code::Field),
    /// `.reloc`, which says where it is.
    Requested {
        kind: Kind,
        place: NodeId,
    },
}

#[derive(Clone, Copy)]
pub struct Fixup {
    field: Field,
    section: u32,
    offset: u64,
    node: NodeId,
    site: Site,
}

impl Assembler<'_> {
    /// Has a field that starts `ahead` bytes from here filled in later.
    #[inline]
    pub fn add_fixup(&mut self, field: Field, ahead: u64, node: NodeId, span: Range<usize>) {
        let ((section, offset), site) = (self.sections.here(), self.site(span));
        self.fixups.push(Fixup { field, section, offset: offset + ahead, node, site });
    }

    pub fn node_for_here(&mut self) -> NodeId {
        let (section, offset) = self.sections.here();
        self.trees.add(Node::Place(section, offset))
    }

    pub fn resolve_fixups(&mut self, table: &mut Table) {
        for fixup in std::mem::take(&mut self.fixups) {
            if let Err(error) = self.resolve(fixup, table) {
                self.report_at(fixup.site.position, error);
            }
        }
    }

    fn resolve(&mut self, mut fixup: Fixup, table: &mut Table) -> Outcome {
        let span = fixup.site.span();
        let fail = |message: &str| Error::new(span.clone(), message);
        let mut value = self.evaluate(fixup.node).map_err(|fault| self.explain(fault, span.clone()))?;
        let size = match fixup.field {
            Field::Data(size) => size.into(),
            Field::Instruction(FixupKind::Branch) => 2,
            Field::Instruction(FixupKind::Literal32) => 4,
            Field::Instruction(FixupKind::Literal64) => 8,
            Field::KernelCode(field) => {
                let number =
                    self.number_of(Term::Tree(fixup.node)).map_err(|fault| self.explain(fault, span.clone()))?;
                let target = self.target;
                return field.store(&target, number, self.bytes_at(&fixup)).map_err(|cause| fail(&cause));
            }
            Field::Requested { kind, place } => {
                let place = self.evaluate(place).map_err(|fault| self.explain(fault, span.clone()))?;
                if let Some(Anchor::Section(section)) = place.plus {
                    fixup.section = section;
                }
                let offset = place.offset_in(fixup.section).and_then(|offset| u64::try_from(offset).ok());
                fixup.offset =
                    offset.filter(|_| value.minus.is_none()).ok_or_else(|| fail("this is not a place and a symbol"))?;
                return self.relocate(&fixup, kind, value, table);
            }
        };
        if self.bytes_at(&fixup).len() < size {
            // A section of zeros has already refused the statement.
            return Ok(());
        }
        let is_branch = matches!(fixup.field, Field::Instruction(FixupKind::Branch));

        if value.plus.is_none() && value.minus.is_none() {
            match value.specifier {
                Some(kind) if kind.base() != Base::Absolute => return self.relocate(&fixup, kind, value, table),
                Some(kind) if kind.size() <= size => {
                    return kind.write(value.number, self.bytes_at(&fixup)).map_err(|cause| fail(&cause));
                }
                _ if is_branch && value.from_labels => {
                    return Err(fail("a branch takes a label, and this is a distance"));
                }
                _ => {
                    self.bytes_at(&fixup)[..size].copy_from_slice(&to_bytes(value.number, size, span)?[..size]);
                    return Ok(());
                }
            }
        }

        let mut relative = matches!(fixup.field, Field::Instruction(_)) && self.trees.counts_from_field(fixup.node);
        match value.minus {
            None => {}
            Some(Anchor::External(id)) => return Err(self.undefined_error(id, span)),
            Some(Anchor::Section(section))
                if section == fixup.section && value.plus.is_some() && !relative && !is_branch =>
            {
                value.number = value.number.wrapping_add(fixup.offset as i64);
                relative = true;
            }
            Some(_) => {
                return Err(fail(
                    "an address can be subtracted only from one in its own section, or within that section",
                ));
            }
        }
        // The loaders of PAL and Mesa fill in these two with the scratch buffer's descriptor.
        let is_scratch = |(id, _)| matches!(self.symbols.name(id), b"SCRATCH_RSRC_DWORD0" | b"SCRATCH_RSRC_DWORD1");
        let kind = match (value.specifier, size) {
            (_, 4) if value.symbol.is_some_and(is_scratch) => Kind::Abs32Lo,
            (None, _) if is_branch => Kind::Rel16,
            (Some(kind), _) if kind.size() <= size => kind,
            (Some(kind), _) => return Err(fail(&format!("{} needs a field of {} bytes", kind.name(), kind.size()))),
            (None, 4) => {
                if relative {
                    Kind::Rel32
                } else {
                    Kind::Abs32
                }
            }
            (None, 8) => {
                if relative {
                    Kind::Rel64
                } else {
                    Kind::Abs64
                }
            }
            (None, _) => match value.plus {
                Some(Anchor::External(id)) => return Err(self.undefined_error(id, span)),
                _ => return Err(fail("an address needs a field of 4 or 8 bytes")),
            },
        };

        let is_near = value.plus == Some(Anchor::Section(fixup.section)) && kind.base() == Base::Place;
        let is_final = self.options.product == Product::BareCode
            || value.specifier.is_none() && value.symbol.is_none_or(|(id, _)| self.is_local(id));
        if is_near && is_final {
            return kind
                .write(value.number.wrapping_sub(fixup.offset as i64), self.bytes_at(&fixup))
                .map_err(|cause| fail(&cause));
        }
        if let Some(Anchor::External(id)) = value.plus {
            let is_register = matches!(fixup.field, Field::Instruction(_))
                && !self.symbols[id].declared
                && value.specifier.is_none()
                && str::from_utf8(self.symbols.name(id)).ok().and_then(as_register).is_some();
            if is_register || is_branch && !self.symbols[id].declared {
                return Err(self.undefined_error(id, span));
            }
        }
        self.relocate(&fixup, kind, value, table)
    }

    fn bytes_at(&mut self, fixup: &Fixup) -> &mut [u8] {
        self.sections.all[fixup.section as usize].data.get_mut(fixup.offset as usize..).unwrap_or_default()
    }

    fn relocate(&mut self, fixup: &Fixup, kind: Kind, value: Value, table: &mut Table) -> Outcome {
        let span = fixup.site.span();
        let is_bare = self.options.product == Product::BareCode
            && self.sections.all[fixup.section as usize].has(elf::SHF_EXECINSTR);
        let (symbol, addend) = match (value.plus, value.symbol) {
            (Some(Anchor::External(id)), _)
                if self.symbols[id].state == State::Undefined
                    && (is_bare || self.symbols.is_temporary(id) && !self.symbols[id].declared) =>
            {
                return Err(self.undefined_error(id, span));
            }
            _ if is_bare => {
                let name = value.symbol.map_or("this".into(), |(id, _)| show(self.symbols.name(id)));
                let error = Error::new(span, format!("bare code cannot refer to {name}, as that takes a linker"));
                return Err(
                    error.with_help("make a code object, or refer to a label in the same section with @rel32@lo")
                );
            }
            (Some(Anchor::External(id)), _) => {
                let is_wanted = self.options.product == Product::LinkerInput || self.options.source_map;
                if is_wanted
                    && self.symbols[id].state == State::Undefined
                    && !self.symbols[id].declared
                    && table.first_use(id)
                {
                    // Another input may well define it, and if not the linker looks for a similar name.
                    let error = if self.options.source_map {
                        self.undefined_error(id, span)
                    } else {
                        self.bare_undefined_error(id, span)
                    };
                    let diagnostic = self.diagnostic_at(fixup.site.position, error);
                    self.out.undeclared.push((self.symbols.name(id).to_vec(), diagnostic));
                }
                (Some(self.table_index(id, table)), value.number)
            }
            (Some(Anchor::Section(section)), Some((id, own)))
                if self.needs_own_symbol(id, section, value.number != own, fixup.field) =>
            {
                (Some(self.table_index(id, table)), value.number.wrapping_sub(own))
            }
            (Some(Anchor::Section(section)), _) => (Some(table.section_symbol(section)), value.number),
            (None, _) => (None, value.number),
        };
        let in_field = if self.header().has_addends() { 0 } else { addend };
        // Until it is linked, a branch leads to itself.
        if in_field != 0 || matches!(fixup.field, Field::Instruction(FixupKind::Branch)) {
            let stored_as = match kind.size() {
                4 => Kind::Abs32,
                _ => kind,
            };
            stored_as.write(in_field, self.bytes_at(fixup)).map_err(|cause| Error::new(fixup.site.span(), cause))?;
        }
        self.sections.all[fixup.section as usize].relocations.push(Relocation {
            offset: fixup.offset,
            kind,
            symbol,
            addend,
        });
        Ok(())
    }

    /// Whether a relocation must name a symbol, where its section and an offset would usually do.
    fn needs_own_symbol(&self, id: u32, section: u32, has_addend: bool, field: Field) -> bool {
        let section = &self.sections.all[section as usize];
        !self.is_local(id)
            || section.has(elf::SHF_MERGE) && has_addend
            || section.has(elf::SHF_TLS)
            || matches!(field, Field::Requested { .. }) && !self.symbols.is_temporary(id)
    }
}
