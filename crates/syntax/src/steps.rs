//! Takes the steps that print a form.

use crate::Sheet;
use gfxasm_isa::{FormText, Name, Phrasebook, Processor, Step, inline_code, phrase};
use std::ops::Range;

/// For a run of phrases, the last of which is copied with what follows it.
type Room = [u8; phrase::LONGEST_RUN + phrase::LONGEST_HEAD];

/// What works out the text that no phrase gives.
pub(crate) trait Speller {
    /// Prints the item of a step.
    fn spell(&mut self, step: &Step, out: &mut Sheet);

    /// The processor, unless something stands in place of a literal or around it.
    fn shows_bare_numbers(&self) -> Option<Processor>;

    /// Whether it wants to print a step's item even where a phrase serves.
    #[inline(always)]
    fn claims(&self, _: &Step) -> bool {
        false
    }

    /// Learns where the text of a step lies, before it is trimmed.
    #[inline(always)]
    fn note(&mut self, _: &Step, _: Range<usize>) {}
}

/// The steps of an instruction. With `IS_LINE`, a tab goes before its text and a line end after it.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a, const IS_LINE: bool> {
    pub phrases: Phrasebook,
    /// Its first bytes.
    pub code: &'a [u8; 16],
}

impl<const IS_LINE: bool> Steps<'_, IS_LINE> {
    /// Appends the head and what phrases give after it. Returns the steps from the first that has none.
    #[inline(always)]
    pub fn start(self, text: &FormText, speller: &mut impl Speller, out: &mut Sheet) -> Option<&'static [Step]> {
        let (start, mut left) = (out.end(), None);
        out.fill(
            #[inline(always)]
            |room: &mut Room| {
                let head = &text.head[usize::from(!IS_LINE)..];
                room[..head.len()].copy_from_slice(head);
                let end = text.head_length - u8::from(!IS_LINE);
                self.copy((text.steps, &mut left), room, (start, end), speller)
            },
        );
        left
    }

    /// Takes the steps that [`Self::start`] has left.
    #[inline(always)]
    pub fn finish(self, left: &'static [Step], speller: &mut impl Speller, out: &mut Sheet) {
        let mut left = Some(left);
        while let Some([step, later @ ..]) = left.take() {
            let start = out.end();
            match self.bare_number(step, speller) {
                Some(number) => {
                    out.hex(number.into());
                    out.text(Name::SEPARATOR);
                }
                None => speller.spell(step, out),
            }
            speller.note(step, start..out.end());
            let start = out.end() - usize::from(step.trim);
            out.cut(start);
            out.fill(
                #[inline(always)]
                |room| self.copy((later, &mut left), room, (start, 0), speller),
            );
        }
    }

    #[inline(always)]
    fn is_guarded(self, step: &Step, speller: &impl Speller) -> bool {
        u128::from_le_bytes(*self.code) as u64 & step.guard != 0 || speller.claims(step)
    }

    /// The number whose hex digits are all of a step's item.
    #[inline(always)]
    fn bare_number(self, step: &Step, speller: &impl Speller) -> Option<u32> {
        let (word, shown, literal_type) = FormText::number(step, self.code)?;
        let processor = speller.shows_bare_numbers().filter(|_| !self.is_guarded(step, speller))?;
        let is_bare = literal_type.is_none_or(|value_type| {
            let [[.., mark], _] = self.phrases.look_up(step, self.code);
            *mark == phrase::LITERAL && inline_code(processor, value_type, word.into()).is_none()
        });
        is_bare.then_some(shown)
    }

    /// Writes from `end` in a room that lies at `start`, until no phrase serves, and notes the steps that are then left.
    /// Gives the new end.
    #[inline(always)]
    fn copy(
        self,
        (steps, left): (&'static [Step], &mut Option<&'static [Step]>),
        room: &mut Room,
        (start, mut end): (usize, u8),
        speller: &mut impl Speller,
    ) -> usize {
        let mut later = steps.iter();
        while let Some(step) = later.as_slice().first() {
            let Some(next) = self.take(step, room, (start, end), speller) else {
                *left = Some(later.as_slice());
                return end.into();
            };
            end = next;
            later.next();
        }
        room[usize::from(end)] = b'\n';
        usize::from(end) + usize::from(IS_LINE)
    }

    /// Writes a step's phrase in the same way, if that serves. Gives the new end.
    #[inline(always)]
    fn take(self, step: &Step, room: &mut Room, (start, end): (usize, u8), speller: &mut impl Speller) -> Option<u8> {
        if self.is_guarded(step, speller) {
            return None;
        }
        let (at, [first @ [.., mark], second]) = (usize::from(end), self.phrases.look_up(step, self.code));
        room[at..at + first.len()].copy_from_slice(first);
        let mut length = *mark;
        if length >= phrase::LONG {
            std::hint::cold_path();
            room[at + phrase::SHORT..at + phrase::COPIED].copy_from_slice(second);
            length = (length < phrase::UNFIT).then(|| length - phrase::LONG)?;
        }
        speller.note(step, start + at..start + at + usize::from(length));
        Some(end + (length - step.trim))
    }
}
