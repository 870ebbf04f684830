//! Remembers what the parser made of each modifier's text. Lines that all differ still share most of those.

use crate::parse::Parser;
use crate::records::{Records, Vacancy, mix};
use crate::{Error, Patience, mask_first};
use bytemuck::cast;
use gfxasm_isa::{ModifierArgument, ModifierValue};
use wide::u8x16;

/// A term that is kept is shorter than this.
const BLOCKS_LENGTH: usize = 32;
const PLACES: usize = 1 << 12;
/// There are too many other numbers for one to come again.
const COMMON_NUMBERS: std::ops::Range<i64> = 0..512;

/// How the first bytes of a term differ from blanks, padded with zeros.
type Letters = [u8x16; 2];

/// A run without blanks that nothing continues: it ends its statement, or a blank and a small letter follow it.
struct Term {
    letters: Letters,
    length: usize,
}

impl Term {
    /// The one at a place in a statement of `end` bytes that starts `padded`.
    #[inline(always)]
    fn at(padded: &[u8], at: usize, end: usize) -> Option<Self> {
        let bytes: &[u8; BLOCKS_LENGTH + 2] = padded.get(at..)?.first_chunk()?;
        let letters = [0, 1].map(|block| u8x16::from_array(bytes.as_chunks().0[block]) ^ b' ');
        let [low, high] = letters.map(|block| block.simd_eq(0).to_bitmask());
        let length = ((high << 16 | low).trailing_zeros() as usize).min(end - at);
        let next = std::hint::select_unpredictable(at + length == end, &b'a', &bytes[length + 1]);
        let kept = mask_first::<BLOCKS_LENGTH>(length as u8).as_chunks().0;
        let letters = [0, 1].map(|block| letters[block] & u8x16::from_array(kept[block]));
        next.is_ascii_lowercase().then_some(Self { letters, length })
    }

    #[inline(always)]
    fn find<'a>(&self, entries: &'a Entries) -> Result<&'a ModifierArgument, Vacancy> {
        let [first, second] = self.letters;
        let [low, high]: [u64; 2] = cast(first + second);
        let found = entries.find(mix(low, high), |(own, _)| (own[0].simd_eq(first) & own[1].simd_eq(second)).all());
        found.map(|(_, (_, modifier))| modifier)
    }
}

fn is_rare((_, value): &ModifierArgument) -> bool {
    matches!(value, ModifierValue::Number(number) if !COMMON_NUMBERS.contains(number))
}

type Entries = Records<(Letters, ModifierArgument)>;

/// For one target.
pub(crate) struct Glossary {
    entries: Option<Entries>,
    pub patience: Patience,
}

impl Glossary {
    pub fn new() -> Self {
        Self { entries: None, patience: Patience::KERNELS }
    }

    pub fn forget(&mut self) {
        self.entries = None;
        self.patience.count_loss();
    }

    /// Reads one item or more, as [`Parser::item`] does where no operand is due. `padded` is the parser's text and what
    /// follows that.
    #[inline(never)]
    pub fn read(&mut self, parser: &mut Parser<'_, '_>, padded: &[u8]) -> Result<(), Error> {
        let (start, end) = (parser.cursor.at, parser.cursor.text.trim_ascii_end().len());
        if let Some(entries) = self.entries.as_ref().filter(|_| !self.patience.is_paused()) {
            let (mut at, before) = (start, parser.modifiers.len());
            while at < end
                && !parser.modifiers.is_full()
                && let Some(term) = Term::at(padded, at, end)
                && let Ok(&modifier) = term.find(entries)
            {
                parser.add_modifier(modifier, at..at + term.length);
                at += term.length + 1;
            }
            if at != start {
                parser.cursor.at = at - 1;
                self.patience.count_hits(parser.modifiers.len() - before);
                return Ok(());
            }
        }
        parser.item()?;
        if !parser.modifiers.last().is_none_or(is_rare) && self.patience.count_miss() {
            self.learn(parser, padded, start..end);
        }
        Ok(())
    }

    /// Notes the modifier that the parser has just read from the rest of a statement.
    #[cold]
    fn learn(&mut self, parser: &Parser<'_, '_>, padded: &[u8], rest: std::ops::Range<usize>) -> Option<()> {
        let has_expression = parser.expressions.last().is_some_and(|at| rest.contains(at));
        let is_alone = !(has_expression || parser.is_singular.get() || parser.depends_on_place);
        let term = Term::at(padded, rest.start, rest.end).filter(|term| is_alone && term.length < BLOCKS_LENGTH)?;
        parser.modifier_spans.last().filter(|own| parser.spans(own, &(rest.start..rest.start + term.length)))?;
        let entries = self.entries.get_or_insert_with(|| Records::new(PLACES));
        let vacancy = term.find(entries).err().filter(|_| !entries.is_full())?;
        entries.add(vacancy, (term.letters, *parser.modifiers.last()?));
        Some(())
    }
}
