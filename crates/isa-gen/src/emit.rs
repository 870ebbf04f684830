//! Writes the tables as Rust source.

use crate::Description;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::source::camel_case;
use crate::tables::Tables;
use gfxasm_form::{Form, Meaning, ModifierSlot, Slot, Span, Word, hash_word, word_ends};
use std::collections::{BTreeMap, BTreeSet};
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

fn table<T: Debug>(name: &str, element: &str, entries: &[T]) -> String {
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
    let numbers: BTreeMap<&str, u16> = texts.into_iter().zip(0..).collect();
    let declared: Vec<ModifierSlot> = description.modifiers.by_name.values().copied().collect();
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
        words(description, tables, &numbers),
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

fn processors(description: &Description<'_>, models: &[&Processor]) -> String {
    let features = description.processors.feature_names();
    let record = |p: &Processor| {
        let mask: u128 = features.iter().enumerate().map(|(bit, f)| u128::from(p.features.contains(*f)) << bit).sum();
        let model = models.iter().position(|model| model.features == p.features).unwrap_or_default();
        format!(
            "ProcessorRecord {{ name: {:?}, older_names: &{:?}, generation: {:?}, version: {:?}, elf_machine: {}, \
             features: {mask}, model: {model} }},\n",
            p.name, p.older_names, p.ancestry[0], p.version, p.elf_machine
        )
    };
    let records: String = description.processors.all.iter().map(record).collect();
    let about = "Something that a processor has. Each generation is a feature of its descendants.";
    enumeration("Feature", about, features.iter().copied())
        + &format!("pub(crate) static PROCESSORS: &[ProcessorRecord] = &[\n{records}];\n")
}

fn forms(tables: &Tables, numbers: &BTreeMap<&str, u16>) -> String {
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
        forms.push(Form {
            modifier_bits: positions.fold(0, |bits, at| bits | 1 << at),
            slots: lists.add(&built.slots.iter().map(|slot| slots.number(slot)).collect::<Vec<_>>()),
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

fn words(description: &Description<'_>, tables: &Tables, numbers: &BTreeMap<&str, u16>) -> String {
    let meaning = |name: &crate::names::Name| Meaning {
        models: name.models,
        value: name.value,
        word: numbers[&name.text[..]],
        table: description.tables.iter().position(|table| *table == name.table).unwrap_or_default() as u8,
        first: name.first,
        count: name.count,
        alias: name.alias,
    };
    fn span_of<T, K: Ord>(sorted: &[T], key: K, of: impl Fn(&T) -> K) -> Span {
        let (start, end) =
            (sorted.partition_point(|entry| of(entry) < key), sorted.partition_point(|entry| of(entry) <= key));
        Span { start: start as u32, length: (end - start) as u16 }
    }
    let mut by_word: Vec<Meaning> = tables.names.iter().map(meaning).collect();
    by_word.sort_by_key(|meaning| meaning.word);
    let by_table: Vec<Meaning> = description.names.iter().map(meaning).collect();
    let table_spans: Vec<Span> =
        (0..description.tables.len() as u8).map(|t| span_of(&by_table, t, |m| m.table)).collect();

    let (mut letters, mut words) = (String::new(), Vec::new());
    let mut buckets = vec![0u16; (numbers.len() * 3).next_power_of_two()];
    for (text, &number) in numbers {
        let span = Span { start: letters.len() as u32, length: text.len() as u16 };
        words.push(Word {
            text: span,
            ends: word_ends(text.as_bytes()),
            meanings: span_of(&by_word, number, |meaning| meaning.word),
        });
        letters += text;
        let mut probes = (hash_word(text.as_bytes()) as usize..).map(|probe| probe % buckets.len());
        let free = probes.find(|&bucket| buckets[bucket] == 0).unwrap_or_default();
        buckets[free] = number;
    }
    format!("pub(crate) static LETTERS: &str = {letters:?};\n")
        + &table("WORDS", "Word", &words)
        + &table("BUCKETS", "u16", &buckets)
        + &table("MEANINGS", "Meaning", &by_word)
        + &table("TABLE_ENTRIES", "Meaning", &by_table)
        + &table(
            "ENTRIES_BY_VALUE",
            "[[u8; 2]; 256]",
            &Vec::from_iter(table_spans.iter().map(|span| by_value(span.of(&by_table)))),
        )
        + &table("TABLE_SPANS", "Span", &table_spans)
}

/// For each low byte of a value, the range of a table's entries that may stand for it.
fn by_value(entries: &[Meaning]) -> [[u8; 2]; 256] {
    assert!(entries.len() < 256, "a table of names has outgrown its 8-bit indexes");
    std::array::from_fn(|low| {
        let has_it = |entry: &Meaning| {
            !entry.alias && (low as u8).wrapping_sub(entry.value as u8) as u16 <= entry.count.saturating_sub(1)
        };
        [entries.iter().position(has_it), entries.iter().rposition(has_it).map(|last| last + 1)]
            .map(|at| at.unwrap_or(0) as u8)
    })
}

/// Pairs of words that name one instruction on different processors.
fn renames(description: &Description<'_>, numbers: &BTreeMap<&str, u16>) -> String {
    let mut pairs = BTreeSet::new();
    for instruction in &description.instructions {
        let words: Vec<u16> = instruction.names().filter_map(|name| numbers.get(name).copied()).collect();
        pairs.extend(words.iter().flat_map(|&a| words.iter().filter(move |&&b| a != b).map(move |&b| [a, b])));
    }
    table("RENAMES", "[u16; 2]", &Vec::from_iter(pairs))
}
