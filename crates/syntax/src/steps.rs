//! Takes the steps that print a form.

use crate::Sheet;
use gfxasm_isa::{FormText, Item, Name, Phrase, Phrasebook, Processor, Step, inline_code, phrase};
use std::hint::select_unpredictable;

/// Few lines are longer.
const USUAL_LINE: usize = 256;

/// An instruction's first bytes, and the phrases that they choose from.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub phrases: Phrasebook,
    pub code: &'a [u8; 16],
}

/// Copies a phrase with its padding, and gives its length.
#[inline(always)]
fn copy([length, text @ ..]: &Phrase, room: &mut [u8; phrase::LONG]) -> usize {
    *room = *text;
    usize::from(*length)
}

impl Reading<'_> {
    /// Appends the head, with its tab if `IS_LINE`, and the phrases after it. Returns the steps that are then left.
    #[inline(always)]
    pub fn start<const IS_LINE: bool>(self, text: &FormText, out: &mut Sheet) -> &'static [u16] {
        let mut left = text.steps;
        out.fill(
            #[inline(always)]
            |room: &mut [u8; USUAL_LINE + phrase::LONG]| {
                let head = &text.head[usize::from(!IS_LINE)..];
                room[..head.len()].copy_from_slice(head);
                let mut end = usize::from(text.head_length) - usize::from(!IS_LINE);
                while let &[number, ref later @ ..] = left
                    && let step = FormText::step(number)
                    && let Some(phrase) = self.phrase(step)
                    && let Some(room) =
                        room.get_mut(end..).and_then(<[u8]>::first_chunk_mut).filter(|_| end <= USUAL_LINE)
                {
                    (end, left) = (end + copy(phrase, room) - usize::from(step.trim), later);
                }
                end
            },
        );
        left
    }

    /// The phrase that is all of a step's text.
    #[inline(always)]
    fn phrase(self, step: &Step) -> Option<&'static Phrase> {
        // The step tells sooner than the phrase, which matters where the processor has guessed wrong.
        let found @ [length, ..] = step.has_phrases.then(|| self.phrases.look_up(step, self.code))?;
        (*length < phrase::UNFIT).then_some(found)
    }

    /// Appends the text of a step, untrimmed, if that is a phrase, a plain number or both. `processor` is `None` where
    /// something may stand in place of a literal or around it.
    #[inline(always)]
    pub fn take(self, step: &Step, processor: Option<Processor>, out: &mut Sheet) -> Option<()> {
        let (part, start) = (FormText::part(step), out.end());
        let found @ [mark, ..] = self.phrases.look_up(step, self.code);
        if let Item::Offset { is_hex, always } = part.item {
            let (_, number) = part.read(self.code)?;
            out.fill(|room| copy(found, room));
            if is_hex {
                out.signed_hex(number)
            } else {
                out.decimal(number)
            }
            out.cut(select_unpredictable(always | (number != 0), out.end(), start));
        } else if step.has_phrases && *mark < phrase::UNFIT {
            out.fill(|room| copy(found, room));
        } else if let [phrase::ELSEWHERE, a, b, c, d, ..] = *found {
            out.fill(|room| copy(Phrasebook::at(u32::from_le_bytes([a, b, c, d])), room));
        } else {
            let ((word, number), processor) = (part.read(self.code)?, processor?);
            let is_bare = |kind| *mark == phrase::LITERAL && inline_code(processor, kind, word.into()).is_none();
            part.literal.is_none_or(is_bare).then_some(())?;
            out.signed_hex(number);
            out.text(Name::SEPARATOR);
        }
        Some(())
    }
}
