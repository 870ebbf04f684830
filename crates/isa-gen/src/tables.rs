//! Numbers the forms and words of all models, and proves each model on the way.

use crate::Description;
use crate::index::Indexes;
use crate::model::{Entry, Model};
use crate::names::Name;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::proof;
use crate::recipe::Built;
use crate::source::Error;
use gfxasm_form::{Models, Style};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Tables {
    pub forms: Pool<Built>,
    /// For each form, those that have it.
    pub models: Vec<Models>,
    pub indexes: Indexes,
    pub model_count: usize,
    /// Runs of form numbers, in order of preference, each after its length.
    pub candidates: Pool<u16>,
    /// The description's names, then the mnemonics and modifiers.
    pub names: Vec<Name>,
}

impl Tables {
    pub fn new(description: &Description<'_>, models: &[&Processor]) -> Result<Self, Error> {
        let mut tables = Self { names: description.names.clone(), model_count: models.len(), ..Self::default() };
        let mut mnemonics: BTreeMap<(String, Vec<u16>), Models> = BTreeMap::new();
        for (bit, processor) in models.iter().enumerate() {
            let mut entries = Model::new(description, processor)?.entries()?;
            entries.sort_by_key(|entry| entry.rank);
            proof::check_text(&entries, processor)?;
            let mut numbered: Vec<(u16, &Entry<'_>)> =
                entries.iter().map(|e| (tables.forms.number(&e.built), e)).collect();
            let mut candidates: BTreeMap<&String, Vec<u16>> = BTreeMap::new();
            tables.models.resize(tables.forms.entries.len(), 0);
            for (number, entry) in &numbered {
                tables.models[usize::from(*number)] |= 1 << bit;
                entry.texts.iter().for_each(|text| candidates.entry(text).or_default().push(*number));
            }
            for (text, forms) in candidates {
                *mnemonics.entry((text.clone(), forms)).or_default() |= 1 << bit;
            }
            numbered.retain(|(_, entry)| proof::is_listed(entry));
            tables.indexes.add(&numbered, processor)?;
        }
        for ((text, forms), models) in mnemonics {
            let count = forms.len() as u16;
            let value = tables.candidates.add(&[&[count], &forms[..]].concat()).start + 1;
            tables.names.push(Name { table: "mnemonic".to_owned(), text, value, count, models, ..Name::default() });
        }
        description.effects.check_all_used()?;
        tables.add_modifiers(description);
        Ok(tables)
    }

    /// A modifier is written as its name, or as one of the names of its choices.
    fn add_modifiers(&mut self, description: &Description<'_>) {
        for (name, slot) in &description.modifiers.by_name {
            let choices =
                description.names.iter().filter(|choice| choice.table == description.tables[usize::from(slot.table)]);
            let mut texts: Vec<&String> =
                if slot.style == Style::Choice { choices.map(|c| &c.text).collect() } else { vec![name] };
            texts.sort();
            texts.dedup();
            self.names.extend(texts.into_iter().map(|text| Name {
                table: "modifier".to_owned(),
                text: text.clone(),
                value: slot.id.into(),
                models: Models::MAX,
                ..Name::default()
            }));
        }
    }
}
