//! Directives that choose sections.

use super::whole;
use crate::assembler::{Assembler, Outcome};
use crate::expression::Node;
use crate::passes::Guess;
use crate::sections::{Key, implied_by};
use crate::strings::{self, show};
use crate::symbols::State;
use gfxasm_object::{Pin, constants as elf};
use gfxasm_syntax::{Cursor, Error, is_blank};

/// Each flag's letter, and its name after `#`.
const FLAGS: &[(u8, &str, u32)] = &[
    (b'a', "alloc", elf::SHF_ALLOC),
    (b'w', "write", elf::SHF_WRITE),
    (b'x', "execinstr", elf::SHF_EXECINSTR),
    (b'T', "tls", elf::SHF_TLS),
    (b'e', "exclude", elf::SHF_EXCLUDE),
    (b'M', "merge", elf::SHF_MERGE),
    (b'S', "strings", elf::SHF_STRINGS),
    (b'G', "group", elf::SHF_GROUP),
    (b'o', "link_order", elf::SHF_LINK_ORDER),
    (b'R', "retain", elf::SHF_GNU_RETAIN),
];

const TYPES: &[(&str, u32)] = &[
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
    ("unwind", 0x7000_0001),
    ("llvm_odrtab", 0x6fff_4c00),
    ("llvm_linker_options", 0x6fff_4c01),
    ("llvm_dependent_libraries", 0x6fff_4c04),
    ("llvm_sympart", 0x6fff_4c05),
    ("llvm_call_graph_profile", elf::SHT_LLVM_CALL_GRAPH_PROFILE),
    ("llvm_bb_addr_map", 0x6fff_4c0a),
    ("llvm_offloading", 0x6fff_4c0b),
    ("llvm_lto", 0x6fff_4c0c),
    ("llvm_jt_sizes", 0x6fff_4c0d),
    ("llvm_cfi_jump_table", 0x6fff_4c0e),
    ("llvm_call_graph", 0x6fff_4c0f),
];

/// What follows a section's name.
#[derive(Default)]
struct Attributes {
    flags: u64,
    kind: Option<u32>,
    entry_size: u64,
    comdat: bool,
}

impl Assembler<'_> {
    fn enter_part(&mut self, section: u32, number: u32) {
        let (index, is_new) = self.sections.part(section, number);
        self.sections.enter(index);
        if is_new {
            self.name_section(section);
        }
        if is_new && number != 0 {
            self.sections.current.base = self.guess(Guess::PartBase(index)) as u64;
        }
    }

    /// Lets expressions use a section's name for its start.
    pub fn name_section(&mut self, section: u32) {
        let id = self.symbols.intern(&self.sections.all[section as usize].name);
        if self.symbols[id].state == State::Undefined {
            self.symbols.epoch += 1;
            let start = self.trees.add(Node::Place(section, 0));
            self.symbols.details_mut(id).first_value.get_or_insert(start);
        }
    }

    fn switch_to(&mut self, section: u32, number: u32) {
        self.sections.previous = Some(self.sections.current_index);
        self.debug.forget_pending_row();
        self.enter_part(section, number);
    }

    /// Adds to another section, and comes back.
    pub fn in_section<T>(&mut self, section: u32, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.sections.current_index;
        self.debug.forget_pending_row();
        self.enter_part(section, 0);
        let result = add(self);
        self.sections.enter(outer);
        result
    }

    pub(super) fn standard_section(&mut self, name: &[u8], cursor: &mut Cursor<'_>) -> Outcome {
        let section = self.sections.standard(name);
        self.subsection(section, cursor)
    }

    pub(super) fn subsection(&mut self, section: u32, cursor: &mut Cursor<'_>) -> Outcome {
        let number = if cursor.at_end() { 0 } else { self.subsection_number(cursor)? };
        self.switch_to(section, number);
        Ok(())
    }

    fn subsection_number(&mut self, cursor: &mut Cursor<'_>) -> Result<u32, Error> {
        Ok(self.number_in(cursor, "the subsection", 0, i32::MAX.into())? as u32)
    }

    /// `.section name, "flags", @type, ...`, and `.pushsection`, which takes a subsection after the name.
    pub(super) fn section(&mut self, cursor: &mut Cursor<'_>, push: bool) -> Outcome {
        let name = match cursor.peek() {
            b'"' => strings::quoted_name(cursor)?.into_owned(),
            0 | b',' => return Err(cursor.unexpected("a section's name")),
            _ => cursor.take_while(|byte| byte != b',' && byte != 0 && !is_blank(byte)).to_vec(),
        };
        let (mut key, mut attributes, mut number) = (Key { name, ..Key::default() }, Attributes::default(), 0);
        let mut more = cursor.eat(b',');
        if more && push && !matches!(cursor.peek(), b'"' | b'#') {
            number = self.subsection_number(cursor)?;
            more = cursor.eat(b',');
        }
        if more {
            attributes = self.section_attributes(cursor, &mut key)?;
        }
        let (implied_kind, implied_flags) = implied_by(&key.name);
        let (kind, flags) = (attributes.kind.unwrap_or(implied_kind), attributes.flags | implied_flags);
        let index = match self.sections.by_key.get(&key) {
            Some(&index) => {
                let known = &self.sections.all[index as usize];
                let stated = attributes.flags != 0 || attributes.kind.is_some();
                if stated && (known.flags, known.entry_size) != (flags, attributes.entry_size)
                    || attributes.kind.is_some_and(|kind| kind != known.kind)
                {
                    let message = format!(
                        "the section {} was opened before with other flags, type or entry size",
                        show(&key.name)
                    );
                    return Err(Error::new(whole(cursor), message).with_help("repeat them, or give only the name"));
                }
                index
            }
            None if !more => self.sections.standard(&key.name),
            None => {
                let group = key.group;
                let index = self.sections.create(key, kind, flags, attributes.entry_size);
                self.sections.grouped.extend(group.map(|group| (group, attributes.comdat, index)));
                index
            }
        };
        if push {
            self.sections.stack.push((self.sections.current_index, self.sections.previous));
        }
        self.switch_to(index, number);
        Ok(())
    }

    fn section_attributes(&mut self, cursor: &mut Cursor<'_>, key: &mut Key) -> Result<Attributes, Error> {
        let (flags, same_group) = section_flags(cursor)?;
        let has = |flag: u32| flags & u64::from(flag) != 0;
        let mut attributes = Attributes { flags, ..Attributes::default() };
        if cursor.eat(b',') {
            attributes.kind = Some(self.section_type(cursor)?);
        }
        if has(elf::SHF_MERGE) || attributes.kind == Some(0x6fff_4c0e) {
            expect_more(cursor, "the size of an entry")?;
            attributes.entry_size = self.number_in(cursor, "the size of an entry", 0, u32::MAX.into())? as u64;
        }
        if has(elf::SHF_LINK_ORDER) {
            expect_more(cursor, "the symbol that the section follows")?;
            if !cursor.eat(b'0') {
                let (id, span) = self.symbol(cursor)?;
                let State::Label { section, .. } = self.symbols[id].state else {
                    return Err(Error::new(span, "this must be a label that is already defined"));
                };
                key.linked_to = Some(section);
            }
        }
        if has(elf::SHF_GROUP) {
            expect_more(cursor, "the group's name")?;
            key.group = Some(match cursor.peek() {
                b'0'..=b'9' => self.symbols.intern(cursor.take_while(|byte| byte.is_ascii_digit())),
                _ => self.symbol(cursor)?.0,
            });
            attributes.comdat = eat_word(cursor, b"comdat");
        } else if same_group {
            let current = self.sections.current.section;
            let member = self.sections.grouped.binary_search_by_key(&current, |&(.., section)| section).ok();
            if let Some((group, comdat, _)) = member.map(|member| self.sections.grouped[member]) {
                (key.group, attributes.comdat) = (Some(group), comdat);
                attributes.flags |= u64::from(elf::SHF_GROUP);
            }
        }
        if eat_word(cursor, b"unique") {
            cursor.expect(b',')?;
            key.unique = Some(self.number_in(cursor, "the unique number", 0, (u32::MAX - 1).into())? as u32);
        }
        Ok(attributes)
    }

    fn section_type(&mut self, cursor: &mut Cursor<'_>) -> Result<u32, Error> {
        cursor.at += usize::from(matches!(cursor.peek(), b'@' | b'%'));
        let mut start = *cursor;
        if cursor.byte(0).is_ascii_digit() {
            let kind = self.number_in(cursor, "the type", 0, u32::MAX.into())? as u32;
            let is_table =
                [elf::SHT_SYMTAB, elf::SHT_RELA, elf::SHT_REL, elf::SHT_GROUP, elf::SHT_SYMTAB_SHNDX].contains(&kind);
            return if is_table {
                Err(Error::new(start.at..cursor.at, "the assembler makes sections of this type itself"))
            } else {
                Ok(kind)
            };
        }
        let name = strings::name(cursor)?;
        let kind = TYPES.iter().find(|(own, _)| own.as_bytes() == &*name).map(|&(_, kind)| kind);
        kind.ok_or_else(|| start.unexpected("a section type, such as @progbits, @nobits or @note"))
    }

    pub(super) fn pop_section(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (current, previous) =
            self.sections.stack.pop().ok_or_else(|| Error::new(whole(cursor), "this has no .pushsection before it"))?;
        self.sections.enter(current);
        self.sections.previous = previous;
        Ok(())
    }

    pub(super) fn previous_section(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let previous =
            self.sections.previous.ok_or_else(|| Error::new(whole(cursor), "there is no previous section"))?;
        self.sections.previous = Some(self.sections.current_index);
        self.sections.enter(previous);
        Ok(())
    }

    pub(super) fn ident(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let start: &[u8] = if std::mem::replace(&mut self.extras.has_ident, true) { b"" } else { b"\0" };
        let text = [start, strings::raw(cursor)?, b"\0"].concat();
        let comment =
            self.sections.named(b".comment", elf::SHT_PROGBITS, (elf::SHF_MERGE | elf::SHF_STRINGS).into(), 1);
        self.in_section(comment, |assembler| assembler.emit(&text, whole(cursor)))
    }

    /// `.gfxasm_address address, "reason"`
    pub(super) fn pin_section(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let address = self.number_in(cursor, "the address", 0, 1 << 48)? as u64;
        let reason = if cursor.eat(b',') { Some(strings::text(cursor)?) } else { None };
        self.sections.section().pin = Some(Pin { address, reason });
        Ok(())
    }
}

fn expect_more(cursor: &mut Cursor<'_>, what: &str) -> Outcome {
    if cursor.eat(b',') { Ok(()) } else { Err(cursor.unexpected(&format!("a type and then {what}"))) }
}

/// Skips a comma and a word, if they are next.
fn eat_word(cursor: &mut Cursor<'_>, word: &[u8]) -> bool {
    let mut ahead = *cursor;
    let found = ahead.eat(b',') && ahead.name() == word;
    if found {
        *cursor = ahead;
    }
    found
}

/// Reads `"ax"`, `"6"` or `#alloc, #write`, and tells whether `?` asks for the current section's group.
fn section_flags(cursor: &mut Cursor<'_>) -> Result<(u64, bool), Error> {
    let mut flags = 0;
    while cursor.eat(b'#') {
        let (mut start, name) = (*cursor, cursor.name());
        flags |= FLAGS
            .iter()
            .find(|row| row.1.as_bytes() == name)
            .ok_or_else(|| start.unexpected("a flag, such as alloc"))?
            .2;
        let mut ahead = *cursor;
        if !(ahead.eat(b',') && ahead.peek() == b'#') {
            return Ok((flags.into(), false));
        }
        *cursor = ahead;
    }
    let letters = strings::raw(cursor)?;
    if let Ok(Some(gfxasm_syntax::Number::Integer(number))) = Cursor::new(letters).number() {
        return Ok((number as u64, false));
    }
    for (&letter, at) in letters.iter().zip(cursor.at - 1 - letters.len()..).filter(|(letter, _)| **letter != b'?') {
        let unknown = || {
            Error::new(at..at + 1, "unknown section flag").with_help("the flags are a, w, x, e, o, M, S, G, T, R and ?")
        };
        flags |= FLAGS.iter().find(|row| row.0 == letter).ok_or_else(unknown)?.2;
    }
    Ok((flags.into(), letters.contains(&b'?')))
}
