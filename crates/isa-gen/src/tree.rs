//! The decoding tree, which leads from an instruction's bits to the few forms that can match them.

use crate::fields::{self, add_sources};
use crate::model::Entry;
use crate::pool::Pool;
use crate::processors::Processor;
use crate::proof;
use crate::source::Error;
use gfxasm_form::{Branch, Form, Format, Sources};

/// The bits at the top of the first word that choose a format.
const FORMAT_BITS: u8 = 9;
const WIDEST_BRANCH: u8 = 10;

#[derive(Default)]
pub struct Trees {
    /// Runs of sibling nodes. Models share the runs that are equal.
    pub branches: Pool<Branch>,
    pub leaves: Pool<u16>,
    pub formats: Pool<Format>,
    /// For each model and each value of the format bits, its usual words and the number of its format.
    /// A scan of code then waits for only one load between instructions.
    pub format_numbers: Vec<[u8; 2]>,
}

type Numbered<'a, 'b> = (u16, &'a Entry<'b>);

impl Trees {
    /// Adds a model's tree, proving each leaf unambiguous, and returns its root.
    pub fn add(&mut self, forms: &[Numbered<'_, '_>], processor: &Processor) -> Result<Branch, Error> {
        let formats = split(forms, 32 - FORMAT_BITS, FORMAT_BITS);
        let usual_length = |forms: &Vec<Numbered<'_, '_>>| forms.iter().map(|(_, entry)| entry.built.form.words).min();
        // A format's top six bits tell its length even where no opcode starts with the next three.
        for family in formats.chunks(8) {
            let family_length = family.iter().filter_map(usual_length).min().unwrap_or(1);
            for forms in family {
                let words = usual_length(forms).unwrap_or(family_length);
                let mut format = Format { words, by_opcode: forms.is_empty(), ..Format::default() };
                forms.iter().for_each(|(_, entry)| add_doubts(&mut format, entry));
                self.format_numbers.push([words, self.formats.number(&format).try_into().expect("formats are few")]);
            }
        }
        self.branch(&formats, 32 - FORMAT_BITS, processor)
    }

    fn branch(&mut self, groups: &[Vec<Numbered<'_, '_>>], shift: u8, processor: &Processor) -> Result<Branch, Error> {
        let children = groups.iter().map(|forms| self.node(forms, processor)).collect::<Result<Vec<_>, _>>()?;
        Ok(Branch {
            start: self.branches.add(&children).start,
            shift,
            width: groups.len().ilog2() as u8,
            ..Branch::default()
        })
    }

    fn node(&mut self, forms: &[Numbered<'_, '_>], processor: &Processor) -> Result<Branch, Error> {
        let fixed = forms.iter().fold(u64::MAX, |fixed, (_, entry)| fixed & entry.built.form.mask as u64);
        let value = |(_, entry): &Numbered<'_, '_>| entry.built.form.value as u64;
        let telling = forms.iter().fold(0, |telling, form| telling | value(form) ^ value(&forms[0])) & fixed;
        if forms.len() > 1 && telling != 0 {
            let ones = |width: u8| (1u64 << width) - 1;
            let runs = (0..64).flat_map(|shift| (1..=WIDEST_BRANCH.min(64 - shift)).map(move |width| (shift, width)));
            let usable = runs.filter(|&(shift, width)| fixed >> shift & ones(width) == ones(width));
            let worth = |&(shift, width): &(u8, u8)| ((telling >> shift & ones(width)).count_ones(), u8::MAX - width);
            let (shift, width) = usable.max_by_key(worth).unwrap_or_default();
            return self.branch(&split(forms, shift, width), shift, processor);
        }
        let mut forms = forms.to_vec();
        forms.sort_by_key(|(number, entry)| (entry.built.form.mask.count_zeros(), *number));
        proof::check_bits(&forms.iter().map(|(_, entry)| *entry).collect::<Vec<_>>(), processor)?;
        let start = self.leaves.add(&forms.iter().map(|(number, _)| *number).collect::<Vec<_>>()).start;
        let extended = forms.iter().take_while(|(_, entry)| announcer(&entry.built.form).is_some()).count() as u8;
        Ok(Branch { start, forms: forms.len() as u8, extended, ..Branch::default() })
    }
}

/// Notes when a form can be longer than the usual length of its format.
fn add_doubts(format: &mut Format, entry: &Entry<'_>) {
    let (form, fields) = (&entry.built.form, fields::of(&entry.built));
    add_sources(&mut format.sources, fields.literals);
    format.by_opcode |= fields.constant_words != 0;
    if form.words != format.words {
        match announcer(form) {
            Some(all) => add_sources(&mut format.sources, Sources { all, long: all }),
            None => format.by_opcode = true,
        }
    }
}

/// The one of [`Sources::ANNOUNCERS`] that a form fixes to a doubtful code.
fn announcer(form: &Form) -> Option<u64> {
    let doubtful = Sources::ANNOUNCERS.doubtful(form.value as u64);
    [0, 32].into_iter().find(|at| form.mask >> at & 0x1ff == 0x1ff && doubtful >> at & 0x80 != 0).map(|at| 0x80 << at)
}

/// For each value of a run of bits, the forms that can have it.
fn split<'a, 'b>(forms: &[Numbered<'a, 'b>], shift: u8, width: u8) -> Vec<Vec<Numbered<'a, 'b>>> {
    let mut groups = vec![Vec::new(); 1 << width];
    let ones = groups.len() - 1;
    for numbered in forms {
        let form = &numbered.1.built.form;
        let (fixed, free) = ((form.value & form.mask) >> shift, (!form.mask >> shift) as usize & ones);
        let subsets = std::iter::successors(Some(free), |subset| subset.checked_sub(1).map(|less| less & free));
        subsets.for_each(|subset| groups[fixed as usize & ones | subset].push(*numbered));
    }
    groups
}
