//! Directives about symbols.

use super::{each_item, whole};
use crate::DefinitionKind;
use crate::assembler::{Assembler, Outcome};
use crate::expression::Term;
use crate::fixups::Field;
use crate::strings::{self, show};
use crate::symbols::{State, SymbolId};
use gfxasm_object::{constants as elf, relocation::Kind};
use gfxasm_syntax::{Cursor, Error, is_name_part};
use std::ops::Range;

impl Assembler<'_> {
    /// Reads a symbol's name.
    pub fn symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<(SymbolId, Range<usize>), Error> {
        cursor.peek();
        let start = cursor.at;
        Ok((self.symbols.intern(&strings::name(cursor)?), start..cursor.at))
    }

    /// Like [`Self::symbol`], for a directive that puts it in the object's table.
    pub fn listed_symbol(&mut self, cursor: &mut Cursor<'_>) -> Result<SymbolId, Error> {
        let (id, _) = self.symbol(cursor)?;
        (self.symbols[id].listed, self.symbols[id].declared) = (true, true);
        Ok(id)
    }

    /// `.set name, value`
    pub(super) fn set_symbol(&mut self, cursor: &mut Cursor<'_>, once: bool) -> Outcome {
        cursor.peek();
        let start = cursor.at;
        let name = strings::name(cursor)?;
        let span = start..cursor.at;
        cursor.expect(b',')?;
        if once && self.symbols.is_defined(&name) {
            return Err(Error::new(span, format!("{} is already defined", show(&name))));
        }
        if let Some(id) = self.assign(&name, span, cursor)? {
            self.symbols[id].fixed = once;
        }
        Ok(())
    }

    /// Reads the value for a name, and gives its symbol. `.` has none.
    #[inline]
    pub fn assign(
        &mut self,
        name: &[u8],
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<SymbolId>, Error> {
        if name == b"." {
            return self.origin(cursor).map(|()| None);
        }
        let (term, _) = self.term_or_float(cursor)?;
        let (term, id) = (self.simplified(term), self.symbols.intern(name));
        self.set_value(id, term, span).map(|()| Some(id))
    }

    #[inline]
    fn set_value(&mut self, id: SymbolId, term: Term, span: Range<usize>) -> Outcome {
        let symbol = &self.symbols[id];
        match symbol.state {
            State::Constant(_) | State::Variable(_) if !symbol.fixed => {}
            State::Undefined if symbol.used_early => {
                self.symbols.details_mut(id).first_value = Some(self.trees.node_of(term));
            }
            State::Undefined => self.symbols.forget_section(id),
            _ => {
                return Err(Error::new(
                    span,
                    format!("{} is already defined, and cannot change", show(self.symbols.name(id))),
                ));
            }
        }
        let (state, value) = match term {
            Term::Number(number) => (State::Constant(number), Some(number)),
            Term::Tree(node) => {
                self.symbols.details_mut(id).assigned_at = self.site(span);
                (State::Variable(node), None)
            }
        };
        self.symbols.define(id, state);
        self.record_definition(id, DefinitionKind::Variable { value });
        Ok(())
    }

    pub(super) fn set_binding(&mut self, cursor: &mut Cursor<'_>, binding: u8) -> Outcome {
        each_item(cursor, |cursor| {
            let start = cursor.at;
            let id = self.listed_symbol(cursor)?;
            match self.symbols[id].binding.replace(binding) {
                Some(earlier) if earlier != binding && binding != elf::STB_WEAK => {
                    let earlier = ["local", "global", "weak"].get(usize::from(earlier)).unwrap_or(&"unique");
                    Err(Error::new(start..cursor.at, format!("{} is already {earlier}", show(self.symbols.name(id)))))
                }
                _ => Ok(()),
            }
        })
    }

    pub(super) fn set_visibility(&mut self, cursor: &mut Cursor<'_>, visibility: u8) -> Outcome {
        each_item(cursor, |cursor| self.listed_symbol(cursor).map(|id| self.symbols[id].visibility = visibility))
    }

    pub(super) fn declare_external(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        each_item(cursor, |cursor| self.symbol(cursor).map(|(id, _)| self.symbols[id].declared = true))
    }

    /// `.type name, @function`
    pub(super) fn set_type(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let id = self.listed_symbol(cursor)?;
        cursor.eat(b',');
        cursor.at += usize::from(matches!(cursor.peek(), b'@' | b'%' | b'#'));
        let (mut start, symbol) = (*cursor, &mut self.symbols[id]);
        let kind = match &*strings::name(cursor)? {
            b"function" | b"STT_FUNC" => elf::STT_FUNC,
            b"object" | b"common" | b"STT_OBJECT" | b"STT_COMMON" => elf::STT_OBJECT,
            b"notype" | b"STT_NOTYPE" => elf::STT_NOTYPE,
            b"tls_object" | b"STT_TLS" => elf::STT_TLS,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => elf::STT_GNU_IFUNC,
            b"gnu_unique_object" => {
                symbol.binding = Some(elf::STB_GNU_UNIQUE);
                elf::STT_OBJECT
            }
            _ => return Err(start.unexpected("a type, such as @function or @object")),
        };
        // A more particular type stays.
        symbol.kind = symbol.kind.max(kind);
        Ok(())
    }

    pub(super) fn set_size(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (id, _) = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let (term, span) = self.term(cursor)?;
        self.symbols.details_mut(id).size = Some((term, self.site(span)));
        Ok(())
    }

    /// `.weakref alias, target`
    pub(super) fn weak_reference(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (alias, span) = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let (target, _) = self.symbol(cursor)?;
        let was_listed = self.symbols[target].listed;
        let value = self.reference(target);
        self.symbols[target].listed = was_listed;
        self.symbols.details_mut(alias).weak_alias = true;
        self.set_value(alias, value, span)
    }

    /// `.symver name, name@version`
    pub(super) fn symbol_version(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (original, span) = self.symbol(cursor)?;
        cursor.expect(b',')?;
        cursor.peek();
        let name = cursor.take_while(|byte| is_name_part(byte) || byte == b'@');
        if !name.contains(&b'@') {
            return Err(cursor.unexpected("a name with a version, as in name@version"));
        }
        let (value, alias) = (self.reference(original), self.symbols.intern(name));
        (self.symbols[alias].binding, self.symbols[alias].visibility) =
            (self.symbols[original].binding, self.symbols[original].visibility);
        self.set_value(alias, value, span)
    }

    /// Reads `name, size, alignment`. For all but LDS the alignment is written as a power of two.
    fn reservation(&mut self, cursor: &mut Cursor<'_>, lds: bool) -> Result<(SymbolId, i64, u32), Error> {
        let (id, _) = self.symbol(cursor)?;
        cursor.expect(b',')?;
        let most = if lds { self.largest_lds() } else { crate::limits::RESERVED_BYTES as i64 };
        let size = self.number_in(cursor, "the size", 0, most)?;
        let alignment = match (cursor.eat(b','), lds) {
            (true, true) => self.number_in(cursor, "the alignment", 1, 1 << 30)?,
            (true, false) => 1 << self.number_in(cursor, "the alignment, which is a power of two here,", 0, 30)?,
            (false, true) => 4,
            (false, false) => 1,
        };
        if alignment.count_ones() != 1 {
            return Err(Error::new(whole(cursor), format!("the alignment is {alignment}, and must be a power of two")));
        }
        let site = self.site(whole(cursor));
        let earlier = self.symbols.details_mut(id).size.replace((Term::Number(size), site));
        let symbol = &mut self.symbols[id];
        symbol.kind = elf::STT_OBJECT;
        match symbol.state {
            State::Undefined => {}
            State::Common { alignment: own, .. }
                if i64::from(own) == alignment && earlier.is_some_and(|(own, _)| own == Term::Number(size)) => {}
            _ => return Err(Error::new(whole(cursor), format!("{} is already defined", show(self.symbols.name(id))))),
        }
        Ok((id, size, alignment as u32))
    }

    /// `.comm` and `.lcomm`
    pub(super) fn common(&mut self, cursor: &mut Cursor<'_>, local: bool) -> Outcome {
        let (id, size, alignment) = self.reservation(cursor, false)?;
        let symbol = &mut self.symbols[id];
        if local {
            symbol.binding = Some(elf::STB_LOCAL);
        }
        if *symbol.binding.get_or_insert(elf::STB_GLOBAL) != elf::STB_LOCAL {
            self.symbols.define(id, State::Common { alignment, lds: false });
            return Ok(());
        }
        let bss = self.sections.standard(b".bss");
        self.in_section(bss, |assembler| {
            assembler.align_with_zeros(alignment.into())?;
            assembler.define_label(id, whole(cursor))?;
            assembler.emit_zeros(size as u64, whole(cursor))
        })
    }

    /// `.amdgpu_lds`
    pub(super) fn lds(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (id, _, alignment) = self.reservation(cursor, true)?;
        let listed = self.symbols[id].listed;
        self.symbols[id].binding.get_or_insert(elf::STB_GLOBAL);
        self.symbols.define(id, State::Common { alignment, lds: true });
        // It enters the table only if something else names it.
        self.symbols[id].listed = listed;
        Ok(())
    }

    /// `.addrsig` and `.addrsig_sym`
    pub(super) fn significant_address(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let symbol = if cursor.at_end() { None } else { Some(self.symbol(cursor)?.0) };
        self.extras.significant_addresses.get_or_insert_default().extend(symbol);
        Ok(())
    }

    /// `.cg_profile caller, callee, count`
    pub(super) fn call_graph_edge(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let mut ends = [0; 2];
        for end in &mut ends {
            *end = self.listed_symbol(cursor)?;
            cursor.expect(b',')?;
        }
        let count = self.number(cursor)?;
        let section = self.sections.named(
            b".llvm.call-graph-profile",
            elf::SHT_LLVM_CALL_GRAPH_PROFILE,
            elf::SHF_EXCLUDE.into(),
            8,
        );
        self.in_section(section, |assembler| {
            for end in ends {
                let (value, place) = (assembler.reference(end), assembler.node_for_here());
                let value = assembler.trees.node_of(value);
                assembler.add_fixup(Field::Requested { kind: Kind::None, place }, 0, value, whole(cursor));
            }
            assembler.emit(&count.to_le_bytes(), whole(cursor))
        })
    }

    /// `.gfxasm_symbol name, info, other, "name"`
    pub(super) fn verbatim_symbol(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let id = self.listed_symbol(cursor)?;
        let mut bytes = [0; 2];
        for byte in &mut bytes {
            cursor.expect(b',')?;
            *byte = self.number_in(cursor, "this byte", 0, 255)? as u8;
        }
        let name = if cursor.eat(b',') { Some(strings::quoted_name(cursor)?.into_owned().into()) } else { None };
        self.symbols.details_mut(id).verbatim = Some((bytes[0], bytes[1], name));
        Ok(())
    }
}
