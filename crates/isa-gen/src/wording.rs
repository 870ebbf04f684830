//! The text of a modifier's values.

use crate::Description;
use crate::names::Name;
use gfxasm_form::{Models, ModifierSlot, Style};

/// The name of this cache hint depends on the scope. Its name for the system's stands at the other number.
pub const BYPASS: [u32; 2] = [3, 11];
pub const SYSTEM_SCOPE: u32 = 3;

pub struct Wording<'a> {
    /// By the number of a modifier.
    pub names: Vec<&'a str>,
    /// By the number of a table, the words that are printed.
    tables: Vec<Vec<&'a Name>>,
}

impl<'a> Wording<'a> {
    pub fn new(description: &'a Description<'_>) -> Self {
        let words =
            |table: &String| Vec::from_iter(description.names.iter().filter(|it| it.table == *table && !it.alias));
        Self {
            names: description.modifiers.by_name.keys().map(String::as_str).collect(),
            tables: description.tables.iter().map(words).collect(),
        }
    }

    pub fn name(&self, slot: &ModifierSlot) -> &'a str {
        self.names[usize::from(slot.id)]
    }

    pub fn word(&self, slot: &ModifierSlot, value: u32, models: Models) -> Option<&'a Name> {
        let mut words = self.tables[usize::from(slot.table)].iter().copied();
        words.find(|it| it.models & models != 0 && value.wrapping_sub(it.value) < it.count.max(1).into())
    }

    /// With the blank before it.
    pub fn text(&self, slot: &ModifierSlot, value: u32, models: Models) -> String {
        if !slot.always && value == slot.default.into() {
            return String::new();
        }
        let (name, word) = (self.name(slot), || self.word(slot, value, models));
        match slot.style {
            Style::Flag => format!(" {name}"),
            Style::List => format!(" {name}:[{}]", elements(value, 1, slot.length)),
            Style::Choice if let Some(word) = word() => match (&word.text[..], word.count) {
                (text, 0) => format!(" {text}"),
                (text @ "quad_perm", _) => format!(" {text}:[{}]", elements(value, 2, 4)),
                (text, _) => format!(" {text}:{}", u32::from(word.first) + value - word.value),
            },
            Style::Named | Style::NamedOrNumber if let Some(word) = word() => format!(" {name}:{}", word.text),
            Style::Named | Style::NamedOrNumber | Style::Hex => format!(" {name}:{value:#x}"),
            Style::Small if value > 10 => format!(" {name}:{value:#x}"),
            _ => format!(" {name}:{value}"),
        }
    }

    /// The length of its longest text on any model.
    pub fn longest(&self, slot: &ModifierSlot) -> usize {
        let named = self.tables[usize::from(slot.table)].iter().filter(|_| has_words(slot));
        let named = named.map(|word| self.text(slot, word.value + u32::from(word.count.max(1)) - 1, word.models));
        let plain = (0..=slot.field.covered).map(|value| self.text(slot, value, 0));
        named.chain(plain).map(|text| text.len()).max().unwrap_or(0)
    }
}

/// Whether its text can differ between models.
pub fn has_words(slot: &ModifierSlot) -> bool {
    matches!(slot.style, Style::Named | Style::NamedOrNumber | Style::Choice)
}

/// `a,b,c` for runs of `width` bits in `value`, the lowest first.
pub fn elements(value: u32, width: u8, count: u8) -> String {
    Vec::from_iter((0..count.max(1)).map(|at| (value >> (at * width) & ((1 << width) - 1)).to_string())).join(",")
}
