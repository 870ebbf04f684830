//! Takes the steps that print a form.

use crate::Sheet;
use gfxasm_isa::{FormText, Item, Name, Phrasebook, Step, phrase};
use std::ops::Range;

/// For a run of phrases, the last of which is copied with what follows it.
type Room = [u8; phrase::LONGEST_RUN + phrase::LONGEST_HEAD];

/// What the steps need from their caller.
pub(crate) trait Speller {
    /// Prints the item of a step that no phrase serves. `is_literal` says that it is a bare literal of 32 bits.
    fn spell(&mut self, step: &Step, is_literal: bool, out: &mut Sheet<'_>);

    /// Whether it wants to print a step's item even so.
    #[inline(always)]
    fn claims(&self, _: &Step) -> bool {
        false
    }

    /// Learns where the text of an operand or modifier lies, by [`Step::place`].
    #[inline(always)]
    fn note(&mut self, _place: u8, _span: Range<usize>) {}
}

/// Appends the text of the instruction that starts with `code`.
#[inline(always)]
pub(crate) fn take_steps(
    text: FormText,
    phrases: Phrasebook,
    code: &[u8; 16],
    speller: &mut impl Speller,
    out: &mut Sheet<'_>,
) {
    let mut run = Run { phrases, code, steps: text.steps, start: out.end(), mark: 0 };
    out.fill(
        #[inline(always)]
        |room: &mut Room| {
            room[..phrase::LONGEST_HEAD].copy_from_slice(text.head);
            run.copy(room, text.head_length, speller)
        },
    );
    while let Some(step) = run.steps.split_off_first() {
        let start = out.end();
        speller.spell(step, run.mark == phrase::LITERAL, out);
        speller.note(step.place, span(step, start, out.end()));
        run.start = out.end() - usize::from(step.trim);
        out.cut(run.start);
        out.fill(
            #[inline(always)]
            |room| run.copy(room, 0, speller),
        );
    }
}

/// Steps whose phrases are copied one after another.
struct Run<'a> {
    phrases: Phrasebook,
    code: &'a [u8; 16],
    /// Those that are left.
    steps: &'static [Step],
    /// Where its room lies on the sheet.
    start: usize,
    /// What the first of them had in place of a length.
    mark: u8,
}

impl Run<'_> {
    /// Writes from `end` until no phrase serves, and gives the new end.
    #[inline(always)]
    fn copy(&mut self, room: &mut Room, mut end: u8, speller: &mut impl Speller) -> usize {
        let head = u128::from_le_bytes(*self.code) as u64;
        while let [step, rest @ ..] = self.steps {
            if head & step.guard != 0 || speller.claims(step) {
                self.mark = phrase::UNFIT;
                break;
            }
            let &[length, ref text @ ..] = self.phrases.look_up(step, self.code);
            if length >= phrase::UNFIT {
                self.mark = length;
                break;
            }
            let at = usize::from(end);
            room[at..at + text.len()].copy_from_slice(text);
            speller.note(step.place, span(step, self.start + at, self.start + at + usize::from(length)));
            (end, self.steps) = (end + length - step.trim, rest);
        }
        end.into()
    }
}

/// An operand's span leaves out its separator.
#[inline(always)]
fn span(step: &Step, start: usize, end: usize) -> Range<usize> {
    let is_operand = matches!(step.item, Item::Value(_) | Item::Immediate(_));
    start..end - usize::from(is_operand) * Name::SEPARATOR.len()
}
