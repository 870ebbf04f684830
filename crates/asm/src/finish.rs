//! The end of the last pass: from sections and symbols to an object.

use crate::assembler::Assembler;
use crate::expression::{Anchor, Fault, NodeId, Value};
use crate::symbols::{State, SymbolId};
use crate::{Assembly, Diagnostic, SourceMap};
use foldhash::{HashMap, HashSet};
use gfxasm_object::{Group, Home, Object, Symbol, constants as elf};
use gfxasm_syntax::Error;

/// The object's symbols, as they are gathered.
#[derive(Default)]
pub struct Table {
    symbols: Vec<Symbol>,
    /// By the assembler's number for the symbol.
    indices: Vec<Option<u32>>,
    section_symbols: HashMap<u32, u32>,
    used_undeclared: HashSet<SymbolId>,
}

impl Table {
    fn add(&mut self, symbol: Symbol) -> u32 {
        self.symbols.push(symbol);
        self.symbols.len() as u32 - 1
    }

    pub fn section_symbol(&mut self, section: u32) -> u32 {
        if let Some(&index) = self.section_symbols.get(&section) {
            return index;
        }
        let index = self.add(Symbol { home: Home::Section(section), kind: elf::STT_SECTION, ..Symbol::default() });
        self.section_symbols.insert(section, index);
        index
    }

    pub fn first_use(&mut self, id: SymbolId) -> bool {
        self.used_undeclared.insert(id)
    }
}

impl Assembler<'_> {
    pub fn finish(mut self) -> Assembly {
        self.finishing = true;
        self.flush_listing();
        if self.assumed.target.is_none() && !self.stopped {
            self.report_missing_target();
        } else if !self.stopped && !self.is_listed() {
            self.out.object = self.build_object();
        }
        if self.options.source_map {
            self.load_main_text();
        } else {
            self.map = SourceMap::default();
        }
        let (vgprs, agprs) = self.kernels.fewest_registers.unwrap_or((u32::MAX, u32::MAX));
        let may_exceed_registers = u32::from(self.counts.vgprs) > vgprs || u32::from(self.counts.agprs) > agprs;
        Assembly { map: self.map, may_exceed_registers, ..self.out }
    }

    /// Any other error may only follow from this one.
    fn report_missing_target(&mut self) {
        let help = "choose one with --mcpu, or add a line such as .amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"";
        let diagnostic = match self.extras.first_need_of_target {
            Some(position) => self.diagnostic_at(position, Error::new(0..0, "no processor has been named")),
            None => Diagnostic::error(format!("no processor has been named for {}", self.map.files[0].name)),
        };
        self.out.diagnostics = vec![Diagnostic { help: Some(help.into()), ..diagnostic }];
    }

    fn build_object(&mut self) -> Object {
        if let Err(error) = self.finish_pal_registers().and_then(|()| self.write_dwarf()) {
            self.out.diagnostics.push(Diagnostic::error(error.to_string()));
        }
        self.forget_instructions();
        self.trees.forget_values();
        self.symbols.freeze();
        self.sections.join_parts();
        self.finish_kernels();
        for (term, site, message) in std::mem::take(&mut self.extras.assertions) {
            if self.number_at(term, site) == Some(0) {
                self.report_at(site.position, Error::new(site.span(), message));
            }
        }

        let mut table = Table {
            symbols: Vec::with_capacity(self.symbols.all.len()),
            indices: vec![None; self.symbols.all.len()],
            ..Table::default()
        };
        for id in 0..self.symbols.all.len() as SymbolId {
            if self.belongs_in_table(id) {
                self.table_index(id, &mut table);
            }
        }
        self.resolve_fixups(&mut table);
        let groups = self.groups(&mut table);
        let significant = self.extras.significant_addresses.take();
        let significant_addresses =
            significant.map(|ids| ids.iter().filter_map(|&id| table.indices[id as usize]).collect());

        let header = self.header();
        if self.target.processor.is_generic()
            && self.extras.header.is_none()
            && header.version().is_some_and(|version| version < 6)
        {
            self.out
                .diagnostics
                .push(Diagnostic::error(format!("{} needs code object version 6", self.target.processor)));
        }
        Object {
            header,
            sections: std::mem::take(&mut self.sections.all),
            symbols: table.symbols,
            groups,
            significant_addresses,
        }
    }

    fn belongs_in_table(&mut self, id: SymbolId) -> bool {
        let (symbol, details) = (&self.symbols[id], self.symbols.details(id));
        if details.is_some_and(|details| details.verbatim.is_some()) {
            return true;
        }
        if symbol.state == State::Undefined && details.is_some_and(|details| details.first_value.is_some()) {
            return false;
        }
        let hidden =
            self.symbols.is_temporary(id) && self.is_local(id) || details.is_some_and(|details| details.weak_alias);
        let State::Variable(node) = symbol.state else { return symbol.listed && !hidden };
        // An alias of an external symbol is only a way to write that symbol.
        !hidden && !matches!(self.evaluate(node), Ok(Value { plus: Some(Anchor::External(_)), minus: None, .. }))
    }

    pub fn is_local(&self, id: SymbolId) -> bool {
        match self.symbols.details(id).and_then(|details| details.verbatim.as_ref()) {
            Some((info, ..)) => info >> 4 == elf::STB_LOCAL,
            None => self.symbols[id].binding.is_none_or(|binding| binding == elf::STB_LOCAL),
        }
    }

    /// A symbol's place in the object, which it is given now if it has none.
    pub fn table_index(&mut self, id: SymbolId, table: &mut Table) -> u32 {
        if let Some(index) = table.indices[id as usize] {
            return index;
        }
        let index = table.add(self.object_symbol(id));
        table.indices[id as usize] = Some(index);
        index
    }

    fn size_of(&mut self, id: SymbolId) -> Option<u64> {
        let (term, site) = self.symbols.details(id)?.size?;
        self.number_at(term, site).map(|size| size as u64)
    }

    fn object_symbol(&mut self, id: SymbolId) -> Symbol {
        let (size, own) = (self.size_of(id), &self.symbols[id]);
        let mut symbol = Symbol {
            name: self.symbols.shared_name(id),
            size: size.unwrap_or(0),
            kind: own.kind,
            binding: own.binding.unwrap_or(elf::STB_LOCAL),
            other: own.visibility,
            ..Symbol::default()
        };
        (symbol.home, symbol.value) = match own.state {
            State::Constant(number) => (Home::Absolute, number as u64),
            State::Label { section, offset } => (Home::Section(section), offset),
            State::Common { alignment, lds } => (if lds { Home::Lds } else { Home::Common }, alignment.into()),
            State::Undefined => {
                // Only `.weakref` refers to a symbol without listing it.
                symbol.binding = own.binding.unwrap_or(if own.listed { elf::STB_GLOBAL } else { elf::STB_WEAK });
                symbol.undeclared = own.listed && !own.declared;
                (Home::Undefined, 0)
            }
            State::Variable(node) => self.alias_home(id, node, size.is_none(), &mut symbol),
        };
        if let Home::Section(section) = symbol.home
            && self.sections.all[section as usize].has(elf::SHF_TLS)
        {
            symbol.kind = elf::STT_TLS;
        }
        if let Some((info, other, name)) = self.symbols.details(id).and_then(|details| details.verbatim.as_ref()) {
            (symbol.binding, symbol.kind, symbol.other) = (info >> 4, info & 15, *other);
            symbol.name = name.clone().unwrap_or(symbol.name);
        }
        symbol
    }

    /// Where a symbol that is set to an expression lies. It takes the type, and perhaps the size, of the label it names.
    fn alias_home(&mut self, id: SymbolId, node: NodeId, takes_size: bool, symbol: &mut Symbol) -> (Home, u64) {
        let fault = match self.evaluate(node) {
            Ok(Value { plus: None, minus: None, number, .. }) => return (Home::Absolute, number as u64),
            Ok(Value { plus: Some(Anchor::Section(section)), minus: None, number, symbol: base, .. }) => {
                let mut base = base.map(|(base, _)| base);
                for _ in 0..crate::limits::NESTING {
                    let Some(next) = base.filter(|&next| next != id) else { break };
                    symbol.kind = symbol.kind.max(self.symbols[next].kind);
                    if takes_size && symbol.size == 0 {
                        symbol.size = self.size_of(next).unwrap_or(0);
                    }
                    let State::Variable(node) = self.symbols[next].state else { break };
                    base = self.evaluate(node).ok().and_then(|value| value.symbol).map(|(base, _)| base);
                }
                return (Home::Section(section), number as u64);
            }
            Ok(
                Value { minus: Some(Anchor::External(other)), .. } | Value { plus: Some(Anchor::External(other)), .. },
            ) => Fault::Undefined(other),
            Ok(_) => Fault::Arithmetic,
            Err(fault) => fault,
        };
        let site = self.symbols.details_mut(id).assigned_at;
        let error = self.explain(fault, 0..0);
        self.report_at(site.position, error);
        (Home::Absolute, 0)
    }

    fn groups(&mut self, table: &mut Table) -> Vec<Group> {
        let (mut groups, mut by_symbol) = (Vec::<Group>::new(), HashMap::default());
        for (id, comdat, section) in std::mem::take(&mut self.sections.grouped) {
            let group = *by_symbol.entry(id).or_insert(groups.len());
            if group == groups.len() {
                let is_only_a_name = !self.symbols[id].listed && table.indices[id as usize].is_none();
                let signature = self.table_index(id, table);
                if is_only_a_name {
                    let symbol = &mut table.symbols[signature as usize];
                    (symbol.binding, symbol.home) = (elf::STB_LOCAL, Home::Group(group as u32));
                }
                groups.push(Group { signature, comdat, sections: Vec::new() });
            }
            groups[group].sections.push(section);
        }
        groups
    }
}
