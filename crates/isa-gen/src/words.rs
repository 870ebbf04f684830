//! The tables that lead from a word's letters to what it means, and from a number back to its word.

use crate::Description;
use crate::emit::table;
use crate::names::Name;
use crate::tables::Tables;
use gfxasm_form::{Letters, Meaning, Run, Sample, Span, Word};
use std::collections::{BTreeMap, HashMap};

/// The number of each word. They are in alphabetical order.
pub type Numbers<'a> = BTreeMap<&'a str, u16>;

/// The letters of all words and registers, each with a separator.
#[derive(Default)]
pub struct Alphabet {
    letters: String,
    texts: HashMap<String, Letters>,
    /// Most models have the same, so they are not spelled again.
    runs: HashMap<Run<'static>, Letters>,
}

impl Alphabet {
    pub fn add(&mut self, text: &str) -> Letters {
        *self.texts.entry(text.to_owned()).or_insert_with(|| {
            let start = self.letters.len();
            self.letters.extend([text, Letters::SEPARATOR]);
            Letters::new(start, text.len())
        })
    }

    pub fn run(&mut self, run: Run<'static>) -> Letters {
        self.runs.get(&run).copied().unwrap_or_else(|| {
            let letters = self.add(&run.to_string());
            *self.runs.entry(run).or_insert(letters)
        })
    }

    pub fn text(&self, letters: Letters) -> &str {
        &self.letters[letters.range()]
    }

    pub fn source(&self) -> String {
        format!("pub(crate) static LETTERS: &str = {:?};\n", self.letters.clone() + &" ".repeat(Letters::PADDED))
    }
}

pub fn source(
    description: &Description<'_>,
    tables: &Tables,
    numbers: &Numbers<'_>,
    alphabet: &mut Alphabet,
) -> String {
    let table_number = |name: &str| description.tables.iter().position(|table| table == name).unwrap_or_default() as u8;
    let meaning = |name: &Name| Meaning {
        models: name.models,
        value: name.value,
        word: numbers[&name.text[..]],
        table: table_number(&name.table),
        first: name.first,
        count: name.count,
        alias: name.alias,
    };
    let mut by_word: Vec<Meaning> = tables.names.iter().map(meaning).collect();
    by_word.sort_by_key(|meaning| meaning.word);
    let by_table: Vec<Meaning> = description.names.iter().map(meaning).collect();
    let table_spans: Vec<Span> =
        (0..description.tables.len() as u8).map(|t| span_of(&by_table, t, |m| m.table)).collect();

    let mut words = Vec::new();
    let mut buckets = vec![0u16; (numbers.len() * 3).next_power_of_two()];
    for (text, &number) in numbers {
        let meanings = span_of(&by_word, number, |meaning| meaning.word);
        let (sample, modifier_table) = (Sample::of(text.as_bytes()), table_number("modifier"));
        let modifier = meanings.of(&by_word).iter().find(|meaning| meaning.table == modifier_table);
        words.push(Word {
            sample,
            letters: alphabet.add(text),
            meanings: narrow(meanings.start),
            count: meanings.length.try_into().expect("a word has few meanings"),
            modifier: modifier.map_or(u8::MAX, |meaning| meaning.value as u8),
        });
        let mut probes = (sample.hash()..).map(|probe| probe % buckets.len());
        let free = probes.find(|&bucket| buckets[bucket] == 0).unwrap_or_default();
        buckets[free] = number;
    }
    let by_value = Vec::from_iter(table_spans.iter().map(|span| by_value(span.of(&by_table), span.start)));
    table("WORDS", "Word", &words)
        + &table("BUCKETS", "u16", &buckets)
        + &table("MEANINGS", "Meaning", &by_word)
        + &table("MNEMONICS", "[u16; 2]", &mnemonics(tables, numbers))
        + &table("TABLE_ENTRIES", "Meaning", &by_table)
        + &table("ENTRIES_BY_VALUE", "[[u16; 2]; 256]", &by_value)
        + &table("TABLE_SPANS", "Span", &table_spans)
}

fn narrow(index: u32) -> u16 {
    index.try_into().expect("a table has outgrown its 16-bit indexes")
}

fn span_of<T, K: Ord>(sorted: &[T], key: K, of: impl Fn(&T) -> K) -> Span {
    let (start, end) =
        (sorted.partition_point(|entry| of(entry) < key), sorted.partition_point(|entry| of(entry) <= key));
    Span { start: start as u32, length: (end - start) as u16 }
}

/// For each model and then each word, where its forms start among the candidates and which is first, or zeros.
fn mnemonics(tables: &Tables, numbers: &Numbers<'_>) -> Vec<[u16; 2]> {
    let mut starts = vec![[0; 2]; tables.model_count * numbers.len()];
    for name in tables.names.iter().filter(|name| name.table == "mnemonic") {
        for model in (0..tables.model_count).filter(|model| name.models >> model & 1 != 0) {
            starts[model * numbers.len() + usize::from(numbers[&name.text[..]])] =
                [narrow(name.value), tables.candidates.entries[name.value as usize]];
        }
    }
    starts
}

/// For each low byte of a value, the range of entries that may stand for it. `start` is the index of the first.
fn by_value(entries: &[Meaning], start: u32) -> [[u16; 2]; 256] {
    std::array::from_fn(|low| {
        let has_it = |entry: &Meaning| {
            !entry.alias && (low as u8).wrapping_sub(entry.value as u8) as u16 <= entry.count.saturating_sub(1)
        };
        [entries.iter().position(has_it), entries.iter().rposition(has_it).map(|last| last + 1)]
            .map(|at| narrow(start + at.unwrap_or(0) as u32))
    })
}
