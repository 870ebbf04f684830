//! Remembers what the parser made of earlier lines. Most lines differ from one of those only in register numbers,
//! offsets and constants, and their instruction is that line's with a few bits flipped.
//!
//! Nothing here reads an operand or encodes one. The lexicon holds what the parser found in each token, and a pattern
//! holds what the encoder made of one line.

mod learn;
mod lexicon;
mod meaning;
mod patterns;
mod split;

pub use split::PADDING;

use crate::glossary::Glossary;
use crate::mnemonic::find_mnemonic;
use crate::parse::Parser;
use crate::{Cursor, Error, Parsed, Patience, Scope, is_blank, outlook};
use gfxasm_isa::{FormId, Mnemonic, Target, Word};
use lexicon::Lexicon;
use patterns::{Line, Patterns};
use split::Tokens;
use std::ops::Range;

/// The epoch that never ends, for what names no symbol.
const FOREVER: u32 = u32::MAX;
/// Lines since a symbol changed before any that names one is learnt. Macros assign too often to gain.
const QUIET_LINES: u32 = 20;

struct Tables {
    lexicon: Lexicon,
    patterns: Patterns,
    /// The line in hand.
    line: Line,
}

/// [`crate::parse`] for one target, with a memory of its results.
pub struct Memo {
    target: Target,
    tables: Option<Tables>,
    /// For the lines that are parsed all the same.
    glossary: Glossary,
    /// The latest result.
    parsed: Parsed,
    /// What the line after it likely has.
    next_word: Option<Word>,
    next_form: FormId,
    patience: Patience,
    /// It ends when a symbol changes.
    epoch: u32,
    /// Lines parsed in this epoch.
    quiet: u32,
}

impl Memo {
    /// One that remembers nothing.
    pub fn new(target: Target, patience: Patience) -> Self {
        let (glossary, parsed) = (Glossary::new(), Parsed::placeholder(&target));
        Self {
            target,
            tables: None,
            glossary,
            next_word: None,
            next_form: parsed.instruction.id(),
            parsed,
            patience,
            epoch: 0,
            quiet: 0,
        }
    }

    /// Notes that there are about this many instructions in all, or more, which makes it worth learning from the first.
    #[inline]
    pub fn expect(&mut self, instructions: usize) {
        self.patience.expect(instructions);
        self.glossary.patience.expect(instructions);
    }

    /// Forgets all that it has learnt, and goes on for this target.
    pub fn forget(&mut self, target: Target) {
        if target != self.target {
            self.glossary.forget();
        }
        (self.target, self.tables, self.epoch) = (target, None, 0);
        self.patience.count_loss();
    }

    /// Must be called when a symbol that has a value gets another.
    #[inline]
    pub fn symbol_changed(&mut self) {
        if std::mem::take(&mut self.quiet) >= QUIET_LINES {
            self.epoch += 1;
            if self.epoch == FOREVER {
                self.forget(self.target);
            }
        }
    }

    /// Whether [`Self::recall`] would look at a line.
    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.tables.is_some() && !self.patience.is_paused()
    }

    /// What parsing would give for the `length` bytes that start `text`, if they are like an earlier line.
    /// [`PADDING`] must follow them.
    #[inline(never)]
    pub fn recall(&mut self, text: &[u8], length: usize) -> Option<&Parsed> {
        let Tables { lexicon, patterns, line } = self.tables.as_mut().filter(|_| !self.patience.is_paused())?;
        let (tokens, epoch, recalled) = (Tokens::of(text, length)?, self.epoch, &mut self.parsed);
        if tokens.0.head::<1>()[0] as u8 == b'.' {
            return None;
        }
        line.read(
            tokens,
            #[inline(always)]
            |token, _| lexicon.get(token, epoch),
        )?;
        let pattern = patterns.find(line, |pattern| {
            (recalled.instruction, recalled.ends, recalled.fixup) = (pattern.example, pattern.ends, None);
            pattern.fits(line, |hole, token, difference| {
                recalled.instruction.flip(hole.free, difference);
                let end = &mut recalled.ends[usize::from(hole.registers.0 % 4)];
                *end = (token.0 as u16).wrapping_add(hole.registers.1.into()).max(*end);
            })
        })?;
        if pattern.until < epoch || pattern.has_register_rules && !recalled.instruction.obeys_rules() {
            return None;
        }
        self.patience.count_hits(1);
        Some(recalled)
    }

    /// Gives what [`crate::parse`] gives, and learns from it. The cursor is past the mnemonic. `padded` is its text
    /// and what follows that.
    #[inline(always)]
    pub fn parse(
        &mut self,
        cursor: Cursor<'_>,
        mnemonic: Range<usize>,
        padded: &[u8],
        scope: &mut dyn Scope,
    ) -> Result<&Parsed, Error> {
        self.parse_foreseen(cursor, (mnemonic, None), padded, scope)
    }

    /// The mnemonic that it saw coming after the last line, if a text starts with its letters after at most one blank.
    #[inline(always)]
    pub fn foreseen(&mut self, text: &[u8]) -> Option<(Range<usize>, Mnemonic)> {
        let (word, start) = (self.next_word.take()?, usize::from(is_blank(*text.first()?)));
        let length = word.at_start_of(&text[start..])?.len();
        Some((start..start + length, Mnemonic::of(self.target.processor, word)?))
    }

    /// Like [`Self::parse`], with what [`Self::foreseen`] gave for the mnemonic.
    #[inline(always)]
    pub fn parse_foreseen(
        &mut self,
        cursor: Cursor<'_>,
        (span, foreseen): (Range<usize>, Option<Mnemonic>),
        padded: &[u8],
        scope: &mut dyn Scope,
    ) -> Result<&Parsed, Error> {
        let (target, next) = (self.target, outlook::word(padded, cursor.text.len()));
        let mnemonic = match foreseen {
            Some(mnemonic) => mnemonic,
            None => find_mnemonic(&target, cursor.text, span.clone())?.1,
        };
        let mut parser = Parser::after_mnemonic(&target, cursor, scope, mnemonic, span, mnemonic.first_form());
        parser.items(Some((&mut self.glossary, padded)))?;
        let next = outlook::mnemonic(target.processor, next);
        parser.finish(&mut self.parsed)?;
        (self.next_word, self.next_form) = (Some(next.word), outlook::form(next));
        self.quiet = self.quiet.saturating_add(1);
        if self.parsed.fixup.is_none()
            && !(parser.is_singular.get() || self.parsed.instruction.spelling().is_fallback)
            && (parser.expressions.is_empty() || self.quiet >= QUIET_LINES)
            && self.patience.count_miss()
        {
            self.learn(&parser, padded);
        }
        Ok(&self.parsed)
    }

    /// Starts loading what the next line will need. It is best called a while after [`Self::parse`].
    #[inline(always)]
    pub fn look_ahead(&self) {
        outlook::pattern(self.next_form);
    }

    #[cold]
    fn learn(&mut self, parser: &Parser<'_, '_>, padded: &[u8]) {
        let start = parser.mnemonic_span.start;
        let Some(tokens) = Tokens::of(&padded[start..], parser.cursor.text.len() - start) else { return };
        self.tables.take_if(|tables| tables.lexicon.is_full() || tables.patterns.is_full());
        let empty = || {
            let places = self.patience.next_places();
            Tables { lexicon: Lexicon::new(places), patterns: Patterns::new(places), line: Line::default() }
        };
        self.tables.get_or_insert_with(empty).learn(tokens, start, parser, &self.parsed.instruction, self.epoch);
    }
}
