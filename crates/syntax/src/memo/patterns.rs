//! Lines without their numbers, each with the instruction that one such line gave.

use super::meaning::Meaning;
use super::split::{HEAD, Token, Tokens};
use crate::records::{Records, mix};
use gfxasm_isa::{FreeBits, Instruction};

/// After the mnemonic. A dual issue has ten.
pub(super) const MOST_TOKENS: usize = 11;
/// How many patterns a line is compared with.
const MOST_TRIES: usize = 3;

/// The tokens of a line.
#[derive(Default)]
pub(super) struct Line {
    /// Its letters and zeros, then its length.
    pub mnemonic: [u64; 4],
    tokens: [Meaning; MOST_TOKENS],
    count: usize,
    /// Of the mnemonic and the classes.
    hash: u64,
}

impl Line {
    /// Makes this the line that starts with a mnemonic, with the meaning that `meaning_of` gives each later token.
    #[inline(always)]
    pub fn read<'a>(
        &mut self,
        (mnemonic, tokens): (Token<'a>, Tokens<'a>),
        mut meaning_of: impl FnMut(Token<'a>, usize) -> Option<Meaning>,
    ) -> Option<()> {
        let mut words = (mnemonic.length() < HEAD).then_some(mnemonic.head::<4>())?;
        words[3] |= (mnemonic.length() as u64) << 56;
        self.mnemonic = words;
        let (mut hash, mut count) = (mix(words[0] ^ words[2].rotate_left(23), words[1] ^ words[3]), 0);
        tokens.try_each(
            #[inline(always)]
            |token, start| {
                let meaning = meaning_of(token, start)?;
                *self.tokens.get_mut(count)? = meaning;
                (hash, count) = (hash.rotate_left(11).wrapping_add(meaning.class().into()), count + 1);
                Some(())
            },
        )?;
        (self.hash, self.count) = (mix(hash, 0), count);
        Some(())
    }
}

/// What may stand for one token.
#[derive(Clone, Copy, Default)]
pub(super) struct Hole {
    pub example: Meaning,
    pub free: FreeBits,
    /// [`Meaning::registers`].
    pub registers: (u8, u8),
}

impl Hole {
    /// What a token has that the hole does not let change.
    #[inline(always)]
    fn fixed(&self, token: u64) -> u64 {
        token & !u64::from(self.free.mask)
    }
}

#[repr(C, align(64))]
pub(super) struct Pattern {
    /// Set when it is stored.
    pub hash: u64,
    pub mnemonic: [u64; 4],
    pub example: Instruction,
    /// The last epoch in which it holds.
    pub until: u32,
    pub has_register_rules: bool,
    /// [`crate::Parsed::ends`], for the registers that are in no hole.
    pub ends: [u16; 4],
    pub count: u8,
    pub holes: [Hole; MOST_TOKENS],
}

impl Pattern {
    #[inline(always)]
    fn is_like(&self, line: &Line) -> bool {
        let differences = (0..4).fold(0, |all, index| all | self.mnemonic[index] ^ line.mnemonic[index]);
        differences | (usize::from(self.count) ^ line.count) as u64 == 0
    }

    /// Whether the line fits. `visit` gets each token, and how it differs from the example.
    #[inline(always)]
    pub fn fits(&self, line: &Line, mut visit: impl FnMut(&Hole, Meaning, u32)) -> bool {
        let mut misfit = 0;
        for (hole, &token) in self.holes.iter().zip(&line.tokens).take(line.count) {
            let difference = token.0 ^ hole.example.0;
            misfit |= hole.fixed(difference);
            visit(hole, token, difference as u32);
        }
        misfit == 0 && self.is_like(line)
    }

    /// Where to look next for a line that does not fit: lines that one pattern would serve agree in this.
    #[cold]
    fn next_hash(&self, line: &Line) -> u64 {
        self.holes
            .iter()
            .zip(&line.tokens)
            .take(line.count)
            .fold(mix(self.hash, 0), |hash, (hole, token)| mix(hash, hole.fixed(token.0)))
    }
}

pub(super) struct Patterns(Records<Pattern>);

impl Patterns {
    pub fn new(places: usize) -> Self {
        Self(Records::new(places))
    }

    pub fn is_full(&self) -> bool {
        self.0.is_full()
    }

    /// The first of a line's patterns that passes a test.
    #[inline(always)]
    pub fn find(&self, line: &Line, mut test: impl FnMut(&Pattern) -> bool) -> Option<&Pattern> {
        let mut hash = line.hash;
        for _ in 0..MOST_TRIES {
            let (_, pattern) = self.0.find(hash, |pattern| pattern.hash == hash).ok()?;
            if test(pattern) {
                return Some(pattern);
            }
            hash = pattern.next_hash(line);
        }
        None
    }

    /// Adds a line's pattern, in place of any that the line fits.
    pub fn insert(&mut self, line: &Line, pattern: Pattern) {
        let mut hash = line.hash;
        for _ in 0..MOST_TRIES {
            match self.0.find(hash, |pattern| pattern.hash == hash) {
                Ok((_, other)) if !other.fits(line, |_, _, _| {}) => hash = other.next_hash(line),
                Ok((number, _)) => return *self.0.get_mut(number) = Pattern { hash, ..pattern },
                Err(vacancy) => {
                    self.0.add(vacancy, Pattern { hash, ..pattern });
                    return;
                }
            }
        }
    }
}
