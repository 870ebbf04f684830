//! Writes the tables as Rust source.

use crate::Description;
use crate::operand::summarised;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::registers::Registers;
use crate::source::camel_case;
use crate::tables::Tables;
use crate::words::{self, Alphabet, Numbers};
use gfxasm_form::{Encoding, Form, ModifierSlot, Presence, Rule, Slot};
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
];

pub fn table<T: Debug>(name: &str, element: &str, entries: &[T]) -> String {
    let mut rows: String = entries.iter().map(|entry| format!("{entry:?},\n")).collect();
    if let "Slot" | "ModifierSlot" | "Form" = element {
        for (field, ty) in ENUM_FIELDS {
            rows = rows.replace(&format!(" {field}: "), &format!(" {field}: {ty}::"));
        }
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
    let alphabet = &mut Alphabet::default();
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
        forms(tables, &numbers),
        words::source(description, tables, &numbers, alphabet),
        registers(description, models, alphabet),
        alphabet.source(),
        renames(description, &numbers),
        table("CANDIDATES", "u16", &tables.candidates.entries),
        table("ROOTS", "Branch", &tables.roots),
        table("BRANCHES", "Branch", &tables.trees.branches.entries),
        table("LEAVES", "u16", &tables.trees.leaves.entries),
        table("FORMATS", "Format", &tables.trees.formats.entries),
        table("FORMAT_NUMBERS", "[u8; 2]", &tables.trees.format_numbers),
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
        let [sgprs, ttmps] = ["s", "ttmp"].map(|prefix| Registers::new(&description.names, model).numbered(prefix));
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

fn registers(description: &Description<'_>, models: &[&Processor], alphabet: &mut Alphabet) -> String {
    let mut pages = Pool::default();
    let directory = |(model, processor): (usize, &&Processor)| {
        Registers::new(&description.names, model).directory(processor, &mut pages, alphabet)
    };
    let of_models = Vec::from_iter(models.iter().enumerate().map(directory));
    let directories = description.processors.all.iter().map(|processor| of_models[model_of(processor, models)]);
    let names = pages.entries.chunks(256).map(|page| Vec::from_iter(page.iter().map(|letters| letters.0)));
    table("REGISTER_PAGES", "[[u16; 4]; MOST_REGISTERS + 1]", &Vec::from_iter(directories))
        + &table("REGISTER_NAMES", "[u32; 256]", &Vec::from_iter(names))
}

fn forms(tables: &Tables, numbers: &Numbers<'_>) -> String {
    let (mut slots, mut modifiers) = (Pool::<Slot>::default(), Pool::<ModifierSlot>::default());
    let mut lists = Pool::<u16>::default();
    let (mut forms, mut fields) = (Vec::new(), Pool::default());
    for built in &tables.forms.entries {
        let unwritten = gfxasm_form::Bits::from_low(built.form.value);
        let is_default = |slot: &ModifierSlot| slot.range.read(&slot.field, &unwritten) == slot.default.into();
        let defaults_hold =
            built.form.required != 0 || built.modifiers.iter().all(|slot| slot.always || is_default(slot));
        assert!(defaults_hold, "the bits of {} lack a modifier's default", built.spelling);
        let of_sources = built.slots.iter().flat_map(|slot| [slot.neg, slot.abs, slot.sext]).filter(|&at| at != 0);
        let positions = built.modifiers.iter().flat_map(|slot| slot.field.positions()).chain(of_sources);
        let is_grouped = matches!(built.form.encoding, Encoding::Image | Encoding::Export | Encoding::Vopd)
            || built.slots.iter().any(|slot| slot.presence == Presence::Quiet);
        forms.push(Form {
            rules: built.form.rules | u32::from(is_grouped) << Rule::Grouped as u32,
            modifier_bits: positions.fold(0, |bits, at| bits | 1 << at),
            slots: lists.add(&built.slots.iter().map(|slot| slots.number(&summarised(slot))).collect::<Vec<_>>()),
            modifiers: lists.add(&built.modifiers.iter().map(|slot| modifiers.number(slot)).collect::<Vec<_>>()),
            fields: fields.number(&crate::fields::of(built)),
            name: numbers[&built.name[..]],
            spelling: numbers[&built.spelling[..]],
            second: numbers[&built.second[..]],
            ..built.form
        });
    }
    table("FORMS", "Form", &forms)
        + &format!("/// How many forms there are.\npub const FORM_COUNT: usize = {};\n", forms.len())
        + &table("FIELDS", "Fields", &fields.entries)
        + &table("SLOTS", "Slot", &slots.entries)
        + &table("MODIFIER_SLOTS", "ModifierSlot", &modifiers.entries)
        + &table("SLOT_LISTS", "u16", &lists.entries)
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
