//! Completion, with only what the file's processor has.

use super::names::summary;
use super::text::{Point, range, word_at};
use super::workspace::View;
use crate::{Target, reference};
use gfxasm_asm::{DefinitionKind, directive_names};
use gfxasm_isa::{FormId, Kind, Mnemonic, Modifier, ModifierSlot, Style, Table, Word};
use gfxasm_object::descriptor::FIELDS;
use gfxasm_syntax::describe_modifier;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// With more matches, the editor is told to ask again as the word grows.
const MOST_ITEMS: usize = 300;

/// The protocol's numbers for kinds of item.
#[derive(Clone, Copy)]
enum Item {
    Macro = 3,
    Symbol = 6,
    Modifier = 10,
    Instruction = 14,
    Label = 18,
    Value = 20,
    Directive = 24,
}

struct Items<'a> {
    /// What has been typed.
    start: &'a str,
    found: BTreeMap<String, (Item, String)>,
    is_cut: bool,
}

impl Items<'_> {
    fn add(&mut self, label: &str, item: Item, detail: impl FnOnce() -> String) {
        let matches = label.get(..self.start.len()).is_some_and(|start| start.eq_ignore_ascii_case(self.start));
        if matches && !self.found.contains_key(label) {
            self.is_cut |= self.found.len() == MOST_ITEMS;
            if !self.is_cut {
                self.found.insert(label.into(), (item, detail()));
            }
        }
    }

    fn add_table(&mut self, target: &Target, table: Table) {
        table.entries(target.processor).for_each(|entry| self.add(Word::of(entry).text(), Item::Value, String::new));
    }

    fn add_definitions(&mut self, view: &View<'_>, wants_macros: bool) {
        for definition in view.analysis.assembly.map.definitions.iter().rev() {
            let item = match definition.kind {
                DefinitionKind::Macro { .. } if wants_macros => Item::Macro,
                DefinitionKind::Label { .. } if !wants_macros => Item::Label,
                DefinitionKind::Variable { .. } if !wants_macros => Item::Symbol,
                _ => continue,
            };
            // Numbered labels have names that cannot be typed.
            if definition.name.iter().all(|&byte| gfxasm_syntax::is_name_part(byte)) {
                self.add(&String::from_utf8_lossy(&definition.name), item, || summary(definition));
            }
        }
    }

    fn add_statements(&mut self, view: &View<'_>) {
        self.add_definitions(view, true);
        if self.start.starts_with('.') {
            directive_names().for_each(|name| self.add(name, Item::Directive, String::new));
        }
        let Some(target) = view.target() else { return };
        if self.start.starts_with('.') {
            for field in FIELDS.iter().filter(|field| field.exists_on(&target)) {
                self.add(&format!(".amdhsa_{}", field.name), Item::Directive, || "in .amdhsa_kernel".into());
            }
        } else {
            reference::mnemonics(target.processor)
                .iter()
                .for_each(|name| self.add(name, Item::Instruction, String::new));
        }
    }

    fn add_modifier(&mut self, target: &Target, slot: &ModifierSlot) {
        let detail = || describe_modifier(target.processor, slot);
        match slot.style {
            Style::Choice => self.add_table(target, Table::of(slot)),
            _ => self.add(Modifier::of(slot).name(), Item::Modifier, detail),
        }
    }

    /// `before` is the statement from after its first word up to the word in hand.
    fn add_operands(&mut self, view: &View<'_>, first_word: &str, before: &str) {
        let mnemonic = |target: Target| Mnemonic::find(target.processor, first_word.to_ascii_lowercase().as_bytes());
        if let Some((target, mnemonic)) = view.target().and_then(|target| Some((target, mnemonic(target)?))) {
            let modifiers = || mnemonic.forms().flat_map(FormId::modifiers);
            let named = before.strip_suffix(':').map(|before| &before[word_at(before, before.len())]);
            let takes_names = |slot: &&ModifierSlot| matches!(slot.style, Style::Named | Style::NamedOrNumber);
            if let Some(slot) = modifiers().filter(takes_names).find(|slot| named == Some(Modifier::of(slot).name())) {
                return self.add_table(&target, Table::of(slot));
            }
            if named.is_none() {
                let kinds = mnemonic.forms().take(1).flat_map(FormId::slots).map(|slot| slot.kind);
                kinds.flat_map(tables).for_each(|&table| self.add_table(&target, table));
                modifiers().for_each(|slot| self.add_modifier(&target, slot));
            }
        }
        self.add_definitions(view, false);
    }
}

/// The tables with the words of an operand.
fn tables(kind: Kind) -> &'static [Table] {
    match kind {
        Kind::Value | Kind::Vcc => &[Table::Register, Table::RegisterPair, Table::RegisterAny],
        Kind::Waitcnt => &[Table::Waitcnt],
        Kind::Depctr => &[Table::Depctr],
        Kind::Delay => &[Table::Delay],
        Kind::Hwreg => &[Table::Hwreg],
        Kind::Sendmsg => &[Table::Message],
        _ => &[],
    }
}

/// The end of a line, past its labels and the first half of a dual issue.
fn last_statement(line: &str) -> &str {
    let mut rest = line.rsplit("::").next().unwrap_or(line).trim_start();
    while let Some(after) = rest[word_at(rest, 0).end..].strip_prefix(':') {
        rest = after.trim_start();
    }
    rest
}

pub fn complete(view: &View<'_>, point: Point) -> Value {
    let line = view.document.text.line(point.line);
    let span = word_at(line, point.byte).start..point.byte;
    let mut items = Items { start: &line[span.clone()], found: BTreeMap::new(), is_cut: false };
    let before = line[..span.start].rsplit("*/").next().unwrap_or_default();
    match last_statement(before) {
        _ if [";", "//", "/*"].iter().any(|mark| before.contains(mark)) => {}
        // The colon of a label asks for nothing.
        "" if before.ends_with(':') && span.is_empty() => {}
        "" => items.add_statements(view),
        statement => {
            let (first_word, rest) = statement.split_at(word_at(statement, 0).end);
            items.add_operands(view, first_word, rest);
        }
    }
    let range = range(point.line, line, span);
    let item = |(label, (kind, detail)): (String, (Item, String))| {
        let detail = Some(detail).filter(|detail| !detail.is_empty());
        json!({ "label": label, "kind": kind as u8, "detail": detail, "textEdit": { "range": range, "newText": label } })
    };
    json!({ "isIncomplete": items.is_cut, "items": Value::from_iter(items.found.into_iter().map(item)) })
}
