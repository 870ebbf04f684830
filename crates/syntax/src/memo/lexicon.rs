//! What the parser has made of each token so far.

use super::FOREVER;
use super::meaning::Meaning;
use super::split::Token;
use crate::records::{Records, Vacancy, mix};

/// A token of up to this length is all in its entry.
const SHORT: usize = 24;

struct Entry {
    head: [u64; 3],
    meaning: Meaning,
    /// The last epoch in which the meaning holds.
    until: u32,
    /// The token's length in the low byte, and above that where a long one starts in the lexicon's text.
    place: u32,
}

pub(super) struct Lexicon {
    entries: Records<Entry>,
    long_tokens: Vec<u8>,
}

impl Lexicon {
    pub fn new(places: usize) -> Self {
        Self { entries: Records::new(places), long_tokens: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.entries.is_full()
    }

    #[inline(always)]
    fn find(&self, token: Token<'_>) -> Result<(usize, &Entry), Vacancy> {
        let (head, length) = (token.head::<3>(), token.length());
        let hash = mix(head[0], head[1] ^ head[2].rotate_left(29));
        let is_like = |entry: &Entry| {
            (entry.head[0] ^ head[0])
                | (entry.head[1] ^ head[1])
                | (entry.head[2] ^ head[2])
                | u64::from(entry.place as u8 ^ length as u8)
                == 0
        };
        if length <= SHORT { self.entries.find(hash, is_like) } else { self.find_long(hash, token.text()) }
    }

    #[inline(never)]
    fn find_long(&self, of_head: u64, text: &[u8]) -> Result<(usize, &Entry), Vacancy> {
        fn blocks(text: &[u8]) -> impl Iterator<Item = u128> {
            text.as_chunks::<16>().0.iter().chain(text.last_chunk()).map(|block| u128::from_le_bytes(*block))
        }
        let hash = blocks(text).skip(1).fold(of_head, |hash, block| mix(hash ^ block as u64, (block >> 64) as u64));
        self.entries.find(hash, |entry| {
            usize::from(entry.place as u8) == text.len()
                && self.long_tokens[entry.place as usize >> 8..].starts_with(text)
        })
    }

    #[inline(always)]
    pub fn get(&self, token: Token<'_>, epoch: u32) -> Option<Meaning> {
        let (_, entry) = self.find(token).ok()?;
        (entry.until >= epoch).then_some(entry.meaning)
    }

    /// Notes a token, with the number that it has been read as and the last epoch for that. Returns its meaning.
    pub fn learn(&mut self, token: Token<'_>, number: Option<(Meaning, u32)>) -> Meaning {
        let index = self.find(token).map(|(index, _)| index).unwrap_or_else(|vacancy| {
            let place = (self.long_tokens.len() << 8 | token.length()) as u32;
            self.long_tokens.extend_from_slice(if token.length() > SHORT { token.text() } else { &[] });
            let meaning = Meaning::without_number(self.entries.len() as u32);
            self.entries.add(vacancy, Entry { head: token.head(), meaning, until: FOREVER, place })
        });
        let entry = self.entries.get_mut(index);
        (entry.meaning, entry.until) = number.unwrap_or((entry.meaning, entry.until));
        entry.meaning
    }
}
