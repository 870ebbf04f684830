//! Finds what a word means: a mnemonic, a register, a modifier or a named value.

use crate::tables::{
    BUCKETS, CANDIDATES, ENTRIES_BY_VALUE, LETTERS, MEANINGS, RENAMES, TABLE_ENTRIES, TABLE_SPANS, WORDS,
};
use crate::{FormId, Processor, Table};
use gfxasm_form::{Meaning, Span, hash_word, word_ends, word_middle};

/// A word that means something on some processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(pub(crate) u16);

impl Word {
    /// Finds a word by its exact letters.
    #[inline]
    pub fn find(text: &[u8]) -> Option<Self> {
        let (mut bucket, ends) = (hash_word(text) as usize, word_ends(text));
        loop {
            let word = Self(BUCKETS[bucket % BUCKETS.len()]);
            let record = WORDS.get(usize::from(word.0)).filter(|_| word.0 != 0)?;
            let has_same_ends = record.ends == ends && usize::from(record.text.length) == text.len();
            if has_same_ends && (text.len() <= 16 || word_middle(word.bytes()).iter().eq(word_middle(text))) {
                return Some(word);
            }
            bucket += 1;
        }
    }

    /// Every word, in alphabetical order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (1..WORDS.len() as u16).map(Self)
    }

    /// The word of a table's entry.
    #[inline]
    pub fn of(meaning: &Meaning) -> Self {
        Self(meaning.word)
    }

    /// Its letters.
    #[inline]
    pub fn text(self) -> &'static str {
        let Span { start, length } = WORDS[usize::from(self.0)].text;
        &LETTERS[start as usize..][..length.into()]
    }

    /// Its letters, as bytes.
    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        WORDS[usize::from(self.0)].text.of(LETTERS.as_bytes())
    }

    /// Its letters and those that follow them in the table, for a copy of fixed size. Few words are longer.
    #[inline]
    pub fn padded(self) -> Option<&'static [u8; 32]> {
        let Span { start, length } = WORDS[usize::from(self.0)].text;
        LETTERS.as_bytes().get(start as usize..)?.first_chunk().filter(|_| length <= 32)
    }

    /// All that it means, in any table and on any processor.
    #[inline]
    pub fn meanings(self) -> &'static [Meaning] {
        WORDS[usize::from(self.0)].meanings.of(&MEANINGS)
    }

    /// Its entries in one table on one processor. There are several where ranges of indexes differ.
    #[inline]
    pub fn entries(self, table: Table, processor: Processor) -> impl Iterator<Item = &'static Meaning> {
        self.meanings().iter().filter(move |meaning| meaning.table == table as u8 && processor.is_in(meaning.models))
    }

    /// The number that it stands for, with the index that follows it if it takes one.
    #[inline]
    pub fn value(self, table: Table, processor: Processor, index: Option<i64>) -> Option<u32> {
        self.entries(table, processor).find_map(|meaning| match index {
            None => (meaning.count == 0).then_some(meaning.value),
            Some(index) => {
                let step = u16::try_from(index.checked_sub(meaning.first.into())?).ok()?;
                (step < meaning.count).then_some(meaning.value + u32::from(step))
            }
        })
    }

    /// The other mnemonics of the instructions that it names.
    pub fn other_spellings(self) -> impl Iterator<Item = Self> {
        let start = RENAMES.partition_point(|pair| pair[0] < self.0);
        RENAMES[start..].iter().take_while(move |pair| pair[0] == self.0).map(|pair| Self(pair[1]))
    }
}

#[inline]
fn is_printed(meaning: &Meaning, processor: Processor) -> bool {
    !meaning.alias && processor.is_in(meaning.models)
}

impl Table {
    /// The entries that a processor prints, in order.
    #[inline]
    pub fn entries(self, processor: Processor) -> impl Iterator<Item = &'static Meaning> + Clone {
        let entries = TABLE_SPANS[self as usize].of(&TABLE_ENTRIES).iter();
        entries.filter(move |meaning| is_printed(meaning, processor))
    }

    /// The word for a number, and its index if it takes one.
    #[inline]
    pub fn word_for(self, processor: Processor, value: u32) -> Option<(Word, Option<u32>)> {
        let [start, end] = ENTRIES_BY_VALUE[self as usize][usize::from(value as u8)].map(usize::from);
        let entries = TABLE_SPANS[self as usize].of(&TABLE_ENTRIES)[start..end].iter();
        entries.filter(|meaning| is_printed(meaning, processor)).find_map(|meaning| {
            let step = value.checked_sub(meaning.value).filter(|&step| step < meaning.count.max(1).into())?;
            Some((Word::of(meaning), (meaning.count > 0).then_some(u32::from(meaning.first) + step)))
        })
    }
}

/// A mnemonic on one processor, with or without a suffix such as `_e64`.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic(&'static [u16]);

impl Mnemonic {
    /// Finds a mnemonic, in lower case.
    #[inline]
    pub fn find(processor: Processor, text: &[u8]) -> Option<Self> {
        Self::of(processor, Word::find(text)?)
    }

    /// The mnemonic that a word is on a processor.
    #[inline]
    pub fn of(processor: Processor, word: Word) -> Option<Self> {
        let meaning = word.entries(Table::Mnemonic, processor).next()?;
        Some(Self(Span { start: meaning.value, length: meaning.count }.of(&CANDIDATES)))
    }

    /// Its forms, the preferred one first.
    #[inline]
    pub fn forms(self) -> impl Iterator<Item = FormId> + Clone {
        self.0.iter().map(|&number| FormId(number))
    }
}

/// The bits of `value` under `mask`, packed together: one part of an immediate such as that of `s_waitcnt`.
#[inline]
pub fn extract_bits(value: u32, mask: u32) -> u32 {
    runs(mask).fold(0, |part, (run, shift)| part | (value & run) >> shift)
}

/// The inverse of [`extract_bits`].
#[inline]
pub fn deposit_bits(part: u32, mask: u32) -> u32 {
    runs(mask).fold(0, |value, (run, shift)| value | part << shift & run)
}

/// Each run of ones in `mask`, and how many zeros lie below it.
#[inline]
fn runs(mask: u32) -> impl Iterator<Item = (u32, u32)> {
    let (mut rest, mut used) = (mask, 0);
    core::iter::from_fn(move || {
        let at = (rest != 0).then(|| rest.trailing_zeros())?;
        let run = rest & !rest.wrapping_add(1 << at);
        let shift = at - used;
        (rest, used) = (rest ^ run, used + (run >> at).trailing_ones());
        Some((run, shift))
    })
}
