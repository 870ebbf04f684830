//! Reads the instruction description, proves it unambiguous and writes the tables that `gfxasm-isa` includes.

mod dual;
mod effects;
mod emit;
mod fields;
mod forms;
mod gather;
mod image;
mod index;
mod instruction;
mod layout;
mod model;
mod modifiers;
mod names;
mod operand;
mod phrases;
mod pool;
mod processors;
mod proof;
mod recipe;
mod registers;
mod shape;
mod source;
mod steps;
mod tables;
mod vector;
mod wording;
mod words;

pub use source::{Error, Line, read_folder};

use instruction::Instruction;
use modifiers::Modifiers;
use processors::Processors;
use source::{expand_braces, statements};
use std::collections::BTreeSet;

/// The description, sorted by kind of statement.
struct Description<'a> {
    processors: Processors,
    names: Vec<names::Name>,
    tables: Vec<String>,
    modifiers: Modifiers,
    effects: effects::Effects,
    layouts: Vec<&'a Line>,
    /// The names of the fields of all layouts.
    fields: BTreeSet<String>,
    /// Shapes and groups.
    shapes: Vec<&'a Line>,
    promotions: Vec<&'a Line>,
    preferences: Vec<String>,
    instructions: Vec<Instruction<'a>>,
}

impl<'a> Description<'a> {
    fn read(lines: &[&'a Line]) -> Result<Self, Error> {
        let processors = Processors::read(lines)?;
        let conditional = |keyword| {
            let found = statements(lines, keyword, 3)?;
            found.iter().try_for_each(|line| processors.check_condition(&line.words[2], line)).map(|()| found)
        };
        let names = names::read(&conditional("names")?, &processors.models())?;
        let mut tables: Vec<String> = names.iter().map(|name| name.table.clone()).collect();
        tables.dedup();
        tables.extend(["mnemonic", "modifier"].map(str::to_owned));
        let layouts = conditional("layout")?;
        let field_names = |word: &String| expand_braces(word.split('=').next().unwrap_or_default());
        let mut instructions = Vec::new();
        // Every mnemonic but one has an underscore, and no keyword has.
        for line in lines.iter().filter(|line| line.words[0].contains('_') || line.words[0] == "exp") {
            instructions.extend(Instruction::read(line, &processors)?);
        }
        Ok(Self {
            modifiers: Modifiers::read(&statements(lines, "modifier", 3)?, &tables)?,
            effects: effects::Effects::read(lines, &processors)?,
            fields: layouts.iter().flat_map(|line| &line.words[3..]).flat_map(field_names).collect(),
            shapes: [conditional("shape")?, conditional("group")?].concat(),
            promotions: statements(lines, "promote", 3)?,
            preferences: statements(lines, "prefer", 2)?.iter().flat_map(|line| line.words[1..].to_vec()).collect(),
            processors,
            names,
            tables,
            layouts,
            instructions,
        })
    }
}

/// Turns the description into Rust source. The order of `lines` has no effect on it.
pub fn generate(lines: &[Line]) -> Result<String, Error> {
    let mut lines: Vec<&Line> = lines.iter().collect();
    lines.sort_by_key(|line| &line.words);
    let description = Description::read(&lines)?;
    let models = description.processors.models();
    if models.len() > gfxasm_form::Models::BITS as usize {
        return Err(Error("there are more distinct sets of features than `Models` has bits".to_owned()));
    }
    Ok(emit::source(&description, &models, &tables::Tables::new(&description, &models)?))
}
