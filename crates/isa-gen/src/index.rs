//! The decoding index, which leads from an instruction's bits to the few forms that can match them.

use crate::fields::{self, add_sources};
use crate::gather::subsets;
use crate::model::Entry;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::proof;
use crate::source::Error;
use gfxasm_form::{Choice, EXTENSION_CODES, Form, Format, Index, Rows, Sources};

/// The bits at the top of the first word that choose a format.
const FORMAT_BITS: u8 = 9;
const WIDEST_OPCODE: u8 = 10;
const SOURCE_MASK: u64 = 0x1ff;
const ROW_MASK: u64 = (size_of::<Rows>() / size_of::<u16>() - 1) as u64;

#[derive(Default)]
pub struct Indexes {
    /// For each model and each value of the format bits.
    pub of_formats: Vec<Index>,
    /// Models share the runs that are equal.
    pub choices: Pool<Choice>,
    pub rows: Pool<Rows>,
    /// Runs of form numbers, each after its length.
    pub lists: Pool<u16>,
    pub formats: Pool<Format>,
    /// For each model and each value of the format bits, its usual words and the number of its format.
    /// A scan of code then waits for only one load between instructions.
    pub format_numbers: Vec<[u8; 2]>,
}

type Numbered<'a, 'b> = (u16, &'a Entry<'b>);

impl Indexes {
    /// Adds a model's indexes, proving each choice unambiguous.
    pub fn add(&mut self, forms: &[Numbered<'_, '_>], processor: &Processor) -> Result<(), Error> {
        let mut forms = forms.to_vec();
        forms.sort_by_key(|(number, entry)| (entry.built.form.mask.count_zeros(), *number));
        let formats = split(&forms, 32 - FORMAT_BITS, FORMAT_BITS);
        let usual_length = |forms: &Vec<Numbered<'_, '_>>| forms.iter().map(|(_, entry)| entry.built.form.words).min();
        // A format's top six bits tell its length even where no opcode starts with the next three.
        for (family, first_number) in formats.chunks(8).zip((0..).step_by(8)) {
            let family_length = family.iter().filter_map(usual_length).min().unwrap_or(1);
            for (forms, number) in family.iter().zip(first_number..) {
                let words = usual_length(forms).unwrap_or(family_length);
                let mut format = Format { words, by_opcode: forms.is_empty(), ..Format::default() };
                forms.iter().for_each(|(_, entry)| add_doubts(&mut format, entry));
                self.format_numbers.push([words, self.formats.number(&format).try_into().expect("formats are few")]);
                let stranger = stranger(&formats, number);
                self.add_format(forms, stranger, processor)?;
            }
        }
        Ok(())
    }

    fn add_format(&mut self, forms: &[Numbered<'_, '_>], stranger: u16, processor: &Processor) -> Result<(), Error> {
        let (shift, width) = opcode(forms);
        let source = forms.iter().find_map(|(_, entry)| announcer(&entry.built.form));
        let row_shift = source.unwrap_or_else(|| row_shift(&split(forms, shift, width)));
        let mut tests = Vec::from_iter(forms.iter().map(|(_, entry)| row_test(&entry.built.form, row_shift)));
        tests.sort_unstable();
        tests.dedup();
        // Values that pass the same tests share a row.
        let (mut choices, mut passed) = (Vec::new(), Pool::default());
        let rows: Rows = std::array::from_fn(|bits| {
            passed.number(&Vec::from_iter(tests.iter().filter(|(mask, value)| bits & mask == *value))) << width
        });
        for tests in passed.entries {
            let suits = |(_, entry): &Numbered<'_, '_>| tests.contains(&&row_test(&entry.built.form, row_shift));
            // A row narrows only the guess, so that a list has every rival that a change of operands could bring.
            let is_listed = |form: &Numbered<'_, '_>| suits(form) || announcer(&form.1.built.form) != Some(row_shift);
            for forms in split(&Vec::from_iter(forms.iter().copied().filter(is_listed)), shift, width) {
                proof::check_bits(&Vec::from_iter(forms.iter().map(|(_, entry)| *entry)), processor)?;
                let first = forms.iter().find(|form| suits(form)).filter(|(_, entry)| entry.built.form.mask >> 64 == 0);
                let numbers = [forms.len() as u16].into_iter().chain(forms.iter().map(|(number, _)| *number));
                let all = self.lists.add(&Vec::from_iter(numbers)).start.try_into().expect("the lists fit 16 bits");
                choices.push(Choice { guess: first.map_or(stranger, |(number, _)| *number), all });
            }
        }
        assert!(choices.len() <= u16::MAX.into(), "a format has outgrown its 16-bit rows");
        let (start, rows) = (self.choices.add(&choices).start, self.rows.number(&rows));
        self.of_formats.push(Index { start, mask: (1 << width) - 1, rows, shift, row_shift });
        Ok(())
    }
}

/// The fixed bits of a form among those that choose a row, and their values.
fn row_test(form: &Form, row_shift: u8) -> (usize, usize) {
    let [mask, value] = [form.mask, form.value & form.mask].map(|bits| (bits as u64 >> row_shift & ROW_MASK) as usize);
    (mask, value)
}

/// The lowest of the nine bits that rule out the first form of an opcode for most of the others.
fn row_shift(opcodes: &[Vec<Numbered<'_, '_>>]) -> u8 {
    let telling = |first: &Form, other: &Form| (first.mask & (!other.mask | first.value ^ other.value)) as u64;
    let pairs = opcodes.iter().flat_map(|forms| {
        forms.iter().enumerate().flat_map(|(at, other)| forms[..at].iter().map(move |first| (first, other)))
    });
    let all = Vec::from_iter(pairs.map(|((_, first), (_, other))| telling(&first.built.form, &other.built.form)));
    let worth = |shift: &u8| {
        let seen = all.iter().map(|bits| (bits >> shift & ROW_MASK, *bits));
        (
            seen.clone().filter(|(part, _)| *part != 0).count(),
            seen.filter(|(part, bits)| part << shift == *bits).count(),
        )
    };
    (0..64).rev().max_by_key(worth).unwrap_or(0)
}

/// A form that no instruction with these format bits matches.
fn stranger(formats: &[Vec<Numbered<'_, '_>>], number: u32) -> u16 {
    let differs =
        |form: &Form| (form.value as u32 ^ number << (32 - FORMAT_BITS)) & form.mask as u32 >= 1 << (32 - FORMAT_BITS);
    formats.iter().flatten().find(|(_, entry)| differs(&entry.built.form)).expect("a model has several formats").0
}

/// The lowest bit and the width of the run of fixed bits that best tells forms apart.
fn opcode(forms: &[Numbered<'_, '_>]) -> (u8, u8) {
    let fixed = forms.iter().fold(u64::MAX, |fixed, (_, entry)| fixed & entry.built.form.mask as u64);
    let value = |(_, entry): &Numbered<'_, '_>| entry.built.form.value as u64;
    let telling = forms.iter().fold(0, |telling, form| telling | value(form) ^ value(&forms[0])) & fixed;
    let ones = |width: u8| (1u64 << width) - 1;
    let shifts = (0..64).filter(|shift| telling >> shift & 1 != 0);
    let runs = shifts.flat_map(|shift| (1..=WIDEST_OPCODE.min(64 - shift)).map(move |width| (shift, width)));
    let usable = runs.filter(|&(shift, width)| fixed >> shift & ones(width) == ones(width));
    let worth = |&(shift, width): &(u8, u8)| ((telling >> shift & ones(width)).count_ones(), u8::MAX - width);
    usable.max_by_key(worth).unwrap_or_default()
}

/// Notes when a form can be longer than the usual length of its format.
fn add_doubts(format: &mut Format, entry: &Entry<'_>) {
    let form = &entry.built.form;
    add_sources(&mut format.sources, fields::literal_sources(&entry.built, gfxasm_form::Classes::LITERAL));
    format.by_opcode |= fields::constant_words(&entry.built) != 0;
    if form.words != format.words {
        match announcer(form) {
            Some(at) => add_sources(&mut format.sources, Sources { all: 0x80 << at, long: 0x80 << at }),
            None => format.by_opcode = true,
        }
    }
}

/// The lowest bit of the source that a form fixes to the code of an extension word.
fn announcer(form: &Form) -> Option<u8> {
    let source = |bits: u128, at: u8| (bits >> at) as u16 & SOURCE_MASK as u16;
    let announces = |at: u8| EXTENSION_CODES.contains(&source(form.value, at));
    [0, 32].into_iter().find(|&at| u64::from(source(form.mask, at)) == SOURCE_MASK && announces(at))
}

/// For each value of a run of bits, the forms that can have it.
fn split<'a, 'b>(forms: &[Numbered<'a, 'b>], shift: u8, width: u8) -> Vec<Vec<Numbered<'a, 'b>>> {
    let mut groups = vec![Vec::new(); 1 << width];
    let ones = groups.len() - 1;
    for numbered in forms {
        let form = &numbered.1.built.form;
        let (fixed, free) = ((form.value & form.mask) >> shift, (!form.mask >> shift) as usize & ones);
        subsets(free as u64).for_each(|subset| groups[fixed as usize & ones | subset as usize].push(*numbered));
    }
    groups
}
