//! Writes the tables as Rust source.

use crate::Description;
use crate::processors::Processor;
use crate::registers::{self, Registers, Spelled};
use crate::source::camel_case;
use crate::steps::Planner;
use crate::tables::Tables;
use crate::wording::Wording;
use crate::words::{self, Alphabet, Numbers};
use crate::{forms, phrases};
use gfxasm_form::{Letters, ModifierSlot};
use std::collections::BTreeSet;
use std::fmt::Debug;

/// The fields that hold enums, whose variants `Debug` prints without their type.
const ENUM_FIELDS: &[(&str, &str)] = &[
    ("role", "Role"),
    ("access", "Access"),
    ("kind", "Kind"),
    ("value_type", "ValueType"),
    ("range", "Range"),
    ("presence", "Presence"),
    ("off", "Off"),
    ("style", "Style"),
    ("encoding", "Encoding"),
    ("extension", "Extension"),
    ("item", "Item"),
];

pub fn table<T: Debug>(name: &str, element: &str, entries: &[T]) -> String {
    let mut rows: String = entries.iter().map(|entry| format!("{entry:?},\n")).collect();
    if let "Slot" | "ModifierSlot" | "Form" | "Pattern" | "Step" | "Part" = element {
        for (field, ty) in ENUM_FIELDS {
            rows = rows.replace(&format!(" {field}: "), &format!(" {field}: {ty}::"));
        }
        rows = rows.replace(" literal: Some(", " literal: Some(ValueType::");
        rows = rows.replace(" word: W", " word: WordNumber::W");
        rows = rows.replace("], width: ", "], width: Width::");
    }
    format!("pub(crate) static {name}: [{element}; {}] = [\n{rows}];\n", entries.len())
}

fn enumeration<'a>(name: &str, about: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    let variants: String = names.clone().map(|name| format!("/// `{name}`.\n{},\n", camel_case(name))).collect();
    let all: String = names.clone().map(|variant| format!("Self::{},", camel_case(variant))).collect();
    let texts: Vec<&str> = names.collect();
    format!(
        "/// {about}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum {name} {{\n{variants}}}\n\
         impl {name} {{\n/// Every one, in the order of their numbers.\npub const ALL: &[Self] = &[{all}];\n\
         /// Its name in the description.\npub fn name(self) -> &'static str {{ const NAMES: &[&str] = &{texts:?}; NAMES[self as usize] }}\n}}\n"
    )
}

pub fn source(description: &Description<'_>, models: &[&Processor], tables: &Tables) -> String {
    let seconds = tables.forms.entries.iter().map(|built| &built.second[..]);
    let modifiers = description.modifiers.by_name.keys().map(|name| &name[..]);
    let texts: BTreeSet<&str> =
        tables.names.iter().map(|name| &name.text[..]).chain([""]).chain(seconds).chain(modifiers.clone()).collect();
    let numbers: Numbers<'_> = texts.into_iter().zip(0..).collect();
    let declared: Vec<ModifierSlot> = description.modifiers.by_name.values().copied().collect();
    let (alphabet, mut planner) = (&mut Alphabet::default(), Planner::new(Wording::new(description)));
    let forms = forms::source(tables, &numbers, declared.len(), &mut planner);
    let words = words::source(description, tables, &numbers, alphabet);
    let constants = registers::constant_names(alphabet);
    let registers = Spelled::new(&description.names, models, alphabet);
    [
        processors(description, models),
        enumeration(
            "Modifier",
            "A setting that follows the operands.",
            description.modifiers.by_name.keys().map(|n| &n[..]),
        ),
        enumeration("Table", "A set of words that stand for numbers.", description.tables.iter().map(|n| &n[..])),
        table("DECLARED_MODIFIERS", "ModifierSlot", &declared),
        table("MODIFIER_WORDS", "u16", &Vec::from_iter(modifiers.map(|name| numbers[name]))),
        forms,
        words,
        table("CONSTANT_NAMES", "u32", &constants),
        register_tables(description, models, &registers),
        phrases::source(&planner.wording, &registers, &planner.contents),
        registers.alphabet.source(),
        renames(description, &numbers),
        table("CANDIDATES", "u16", &tables.candidates.entries),
        table("INDEXES", "Index", &tables.indexes.of_formats),
        table("ROWS", "Rows", &tables.indexes.rows.entries),
        table("CHOICES", "Choice", &tables.indexes.choices.entries),
        table("CHOICE_LISTS", "u16", &tables.indexes.lists.entries),
        table("FORMATS", "Format", &tables.indexes.formats.entries),
        table("FORMAT_NUMBERS", "[u8; 2]", &tables.indexes.format_numbers),
    ]
    .concat()
}

fn model_of(processor: &Processor, models: &[&Processor]) -> usize {
    models.iter().position(|model| model.features == processor.features).unwrap_or_default()
}

fn processors(description: &Description<'_>, models: &[&Processor]) -> String {
    let features = description.processors.feature_names();
    let record = |p: &Processor| {
        let mask: u128 = features.iter().enumerate().map(|(bit, f)| u128::from(p.features.contains(*f)) << bit).sum();
        let model = model_of(p, models);
        let [sgprs, ttmps] = Registers::new(&description.names, model).numbered();
        format!(
            "ProcessorRecord {{ name: {:?}, older_names: &{:?}, generation: {:?}, version: {:?}, elf_machine: {}, \
             features: {mask}, model: {model}, sgprs: {sgprs:?}, ttmps: {ttmps:?} }},\n",
            p.name, p.older_names, p.ancestry[0], p.version, p.elf_machine
        )
    };
    let records: String = description.processors.all.iter().map(record).collect();
    let count = description.processors.all.len();
    let about = "Something that a processor has. Each generation is a feature of its descendants.";
    let numbers: String = (0..count).map(|number| format!("P{number},")).collect();
    enumeration("Feature", about, features.iter().copied())
        + "#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]\n"
        + &format!("pub(crate) enum ProcessorNumber {{ {numbers} }}\n")
        + &format!(
            "pub(crate) static PROCESSOR_NUMBERS: [ProcessorNumber; {count}] = {{ use ProcessorNumber::*; [{numbers}] }};\n"
        )
        + &format!("pub(crate) static PROCESSORS: [ProcessorRecord; {count}] = [\n{records}];\n")
}

fn register_tables(description: &Description<'_>, models: &[&Processor], registers: &Spelled<'_>) -> String {
    let all = description.processors.all.iter();
    let directories = all.map(|processor| registers.directories[model_of(processor, models)]);
    let names = registers.pages.chunks(256).map(|page| Vec::from_iter(page.iter().map(|letters| letters.0)));
    let set = |names: &[Letters]| names.iter().rfold(0, |set, name| set << 1 | u32::from(*name != Letters::default()));
    let sets = registers.pages.chunks(256).map(|page| Vec::from_iter(page.chunks(32).map(set)));
    table("REGISTER_PAGES", "[[u16; 4]; MOST_REGISTERS + 1]", &Vec::from_iter(directories))
        + &table("REGISTER_NAMES", "[u32; 256]", &Vec::from_iter(names))
        + &table("REGISTER_SETS", "[u32; 8]", &Vec::from_iter(sets))
}

/// Pairs of words that name one instruction on different processors.
fn renames(description: &Description<'_>, numbers: &Numbers<'_>) -> String {
    let mut pairs = BTreeSet::new();
    for instruction in &description.instructions {
        let words: Vec<u16> = instruction.names().filter_map(|name| numbers.get(name).copied()).collect();
        pairs.extend(words.iter().flat_map(|&a| words.iter().filter(move |&&b| a != b).map(move |&b| [a, b])));
    }
    table("RENAMES", "[u16; 2]", &Vec::from_iter(pairs))
}
