//! Takes the steps that print a form.

use crate::Sheet;
use gfxasm_isa::{FormText, Phrasebook, Step, phrase};
use std::ops::Range;

/// For a run of phrases, the last of which is copied with what follows it.
type Room = [u8; phrase::LONGEST_RUN + phrase::LONGEST_HEAD];

/// What works out the text that no phrase gives.
pub(crate) trait Speller {
    /// Prints the item of a step. `is_literal` says that it is a bare literal of 32 bits.
    fn spell(&mut self, step: &Step, is_literal: bool, out: &mut Sheet);

    /// Whether it wants to print a step's item even where a phrase serves.
    #[inline(always)]
    fn claims(&self, _: &Step) -> bool {
        false
    }

    /// Learns where the text of a step lies, before it is trimmed.
    #[inline(always)]
    fn note(&mut self, _: &Step, _: Range<usize>) {}
}

/// The steps that are left of an instruction. With `IS_LINE`, a tab goes before its text and a line end after it.
pub(crate) struct Steps<'a, const IS_LINE: bool> {
    pub phrases: Phrasebook,
    /// Its first bytes.
    pub code: &'a [u8; 16],
    pub left: std::slice::Iter<'static, Step>,
}

impl<const IS_LINE: bool> Steps<'_, IS_LINE> {
    /// Appends the head and all the rest.
    #[inline(always)]
    pub fn take(&mut self, text: &FormText, speller: &mut impl Speller, out: &mut Sheet) {
        let (start, mut gap) = (out.end(), None);
        out.fill(
            #[inline(always)]
            |room: &mut Room| {
                room[0] = b'\t';
                room[IS_LINE.into()..][..phrase::LONGEST_HEAD].copy_from_slice(text.head);
                self.copy(room, (start, text.head_length + u8::from(IS_LINE)), &mut gap, speller)
            },
        );
        while let Some(mark) = gap.take()
            && let Some(step) = self.left.next()
        {
            let start = out.end();
            speller.spell(step, mark == phrase::LITERAL, out);
            speller.note(step, start..out.end());
            let start = out.end() - usize::from(step.trim);
            out.cut(start);
            out.fill(
                #[inline(always)]
                |room| self.copy(room, (start, 0), &mut gap, speller),
            );
        }
    }

    /// Writes from `end` in a room that lies at `start`, until no phrase serves. Gives the new end, and in `gap`
    /// what the next step has in place of a length.
    #[inline(always)]
    fn copy(
        &mut self,
        room: &mut Room,
        (start, mut end): (usize, u8),
        gap: &mut Option<u8>,
        speller: &mut impl Speller,
    ) -> usize {
        let head = u128::from_le_bytes(*self.code) as u64;
        while let Some(step) = self.left.as_slice().first() {
            if head & step.guard != 0 || speller.claims(step) {
                *gap = Some(phrase::UNFIT);
                return end.into();
            }
            let [first @ [.., mark], second] = self.phrases.look_up(step, self.code);
            let (at, mark, mut length) = (usize::from(end), *mark, *mark);
            room[at..at + first.len()].copy_from_slice(first);
            if mark >= phrase::LONG {
                if mark >= phrase::UNFIT {
                    *gap = Some(mark);
                    return at;
                }
                room[at + phrase::SHORT..][..second.len()].copy_from_slice(second);
                length -= phrase::LONG;
            }
            speller.note(step, start + at..start + at + usize::from(length));
            end += length - step.trim;
            self.left.next();
        }
        room[usize::from(end)] = b'\n';
        usize::from(end) + usize::from(IS_LINE)
    }
}
