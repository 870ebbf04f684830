//! Finds what a word means: a mnemonic, a register, a modifier or a named value.

use crate::tables::{
    BUCKETS, CANDIDATES, ENTRIES_BY_VALUE, LETTERS, MEANINGS, MNEMONICS, RENAMES, TABLE_ENTRIES, TABLE_SPANS, WORDS,
};
use crate::{FormId, Modifier, Processor, Table};
use gfxasm_form::{Letters, Meaning, Sample};

/// The letters of a word or of registers.
#[derive(Clone, Copy, Debug)]
pub struct Name(pub(crate) Letters);

impl Name {
    /// As text.
    #[inline]
    pub fn text(self) -> &'static str {
        &LETTERS[self.0.range()]
    }

    /// As bytes.
    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        &LETTERS.as_bytes()[self.0.range()]
    }

    /// What follows them in [`Self::padded`].
    pub const SEPARATOR: &str = Letters::SEPARATOR;

    /// With those that follow them in the table, for a copy of fixed size, and their own count. Few names are longer.
    #[inline(always)]
    pub fn padded(self) -> Option<(&'static [u8; Letters::PADDED], usize)> {
        let start = self.0.range().start;
        let block = LETTERS.as_bytes().get(start..start + Letters::PADDED)?.as_array()?;
        (self.0.count() <= Letters::PADDED - Self::SEPARATOR.len()).then_some((block, self.0.count()))
    }
}

/// A word that means something on some processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(pub(crate) u16);

impl Word {
    /// Finds a word by its exact letters.
    #[inline(always)]
    pub fn find(text: &[u8]) -> Option<Self> {
        let sample = Sample::of(text);
        let mut bucket = sample.hash();
        loop {
            let word = Self(BUCKETS[bucket % BUCKETS.len()]);
            WORDS.get(usize::from(word.0)).filter(|_| word.0 != 0)?;
            if word.is(text, sample) {
                return Some(word);
            }
            core::hint::cold_path();
            bucket += 1;
        }
    }

    /// The start of some text, if that is its letters.
    #[inline(always)]
    pub fn at_start_of(self, text: &[u8]) -> Option<&[u8]> {
        text.get(..self.name().0.count()).filter(|start| self.is(start, Sample::of(start)))
    }

    #[inline(always)]
    fn is(self, text: &[u8], sample: Sample) -> bool {
        let record = &WORDS[usize::from(self.0)];
        let is_alike = record.sample.0.iter().zip(sample.0).all(|(own, other)| *own == other);
        is_alike && record.letters.count() == text.len() && (text.len() <= Sample::SPAN || self.is_spelled(text))
    }

    #[cold]
    fn is_spelled(self, text: &[u8]) -> bool {
        self.bytes() == text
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
    #[inline(always)]
    pub fn name(self) -> Name {
        Name(WORDS[usize::from(self.0)].letters)
    }

    /// Its letters, as text.
    #[inline]
    pub fn text(self) -> &'static str {
        self.name().text()
    }

    /// Its letters, as bytes.
    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        self.name().bytes()
    }

    /// All that it means, in any table and on any processor.
    #[inline]
    pub fn meanings(self) -> &'static [Meaning] {
        let record = &WORDS[usize::from(self.0)];
        &MEANINGS[record.meanings.into()..usize::from(record.meanings) + usize::from(record.count)]
    }

    /// The modifier that it starts.
    #[inline(always)]
    pub fn modifier(self) -> Option<Modifier> {
        Modifier::ALL.get(usize::from(WORDS[usize::from(self.0)].modifier)).copied()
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
    #[inline(always)]
    pub fn word_for(self, processor: Processor, value: u32) -> Option<(Word, Option<u32>)> {
        let [start, end] = ENTRIES_BY_VALUE[self as usize][usize::from(value as u8)].map(usize::from);
        TABLE_ENTRIES[start..end].iter().filter(|meaning| is_printed(meaning, processor)).find_map(|meaning| {
            let step = value.checked_sub(meaning.value).filter(|&step| step < meaning.count.max(1).into())?;
            Some((Word::of(meaning), (meaning.count > 0).then_some(u32::from(meaning.first) + step)))
        })
    }
}

/// A mnemonic on one processor, with or without a suffix such as `_e64`.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic {
    first: FormId,
    /// Where its forms start among the candidates, after their count.
    start: u16,
}

impl Mnemonic {
    /// Finds a mnemonic, in lower case.
    #[inline]
    pub fn find(processor: Processor, text: &[u8]) -> Option<Self> {
        Self::of(processor, Word::find(text)?)
    }

    /// The mnemonic that a word is on a processor.
    #[inline]
    pub fn of(processor: Processor, word: Word) -> Option<Self> {
        let [start, first] = *Self::entry(processor, word);
        (start != 0).then_some(Self { first: FormId(first), start })
    }

    #[inline(always)]
    fn entry(processor: Processor, word: Word) -> &'static [u16; 2] {
        &MNEMONICS[usize::from(processor.record().model) * WORDS.len() + usize::from(word.0)]
    }

    /// Its preferred form.
    #[inline]
    pub fn first_form(self) -> FormId {
        self.first
    }

    /// Its forms, the preferred one first.
    #[inline]
    pub fn forms(self) -> impl Iterator<Item = FormId> + Clone {
        let start = usize::from(self.start);
        let later =
            move |index: u16| (index < CANDIDATES[start - 1]).then(|| FormId(CANDIDATES[start + usize::from(index)]));
        (0..).map_while(move |index| if index == 0 { Some(self.first) } else { later(index) })
    }
}

/// Where [`Mnemonic::find`] starts to look for some text, for a caller that has each table loaded early.
#[derive(Clone, Copy, Debug)]
pub struct LikelyWord(pub &'static u16);

/// What it most likely reads next.
#[derive(Clone, Copy, Debug)]
pub struct LikelyMnemonic {
    /// Its word.
    pub word: Word,
    /// The record of that.
    pub sample: &'static Sample,
    /// Where its forms are.
    pub forms: &'static [u16; 2],
}

impl LikelyWord {
    /// That of some text.
    #[inline(always)]
    pub fn new(text: &[u8]) -> Self {
        Self(&BUCKETS[Sample::of(text).hash() % BUCKETS.len()])
    }

    /// It does not check that the word is the right one.
    #[inline(always)]
    pub fn mnemonic(self, processor: Processor) -> LikelyMnemonic {
        let word = Word(*self.0);
        LikelyMnemonic { word, sample: &WORDS[usize::from(word.0)].sample, forms: Mnemonic::entry(processor, word) }
    }
}

impl LikelyMnemonic {
    /// Some form, which is likely to be its preferred one.
    #[inline(always)]
    pub fn first_form(self) -> FormId {
        FormId(self.forms[1])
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
