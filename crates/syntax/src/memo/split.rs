//! Cuts a line into tokens: runs without blanks, each of which also ends after a comma.

use crate::mask_first;
use wide::u8x16;

const WINDOW: usize = 64;
/// The bytes of a token that can be read at once.
pub(super) const HEAD: usize = 32;
/// How many bytes of any kind must follow a line for [`super::Memo`] to look at it.
pub const PADDING: usize = WINDOW + HEAD;

/// A token of at most 64 bytes.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    window: &'a [u8; PADDING],
    first: usize,
    /// One less than its length.
    extent: usize,
}

impl<'a> Token<'a> {
    #[inline(always)]
    pub fn length(self) -> usize {
        self.extent + 1
    }

    #[inline(always)]
    pub fn text(self) -> &'a [u8] {
        &self.window[self.first..][..self.length()]
    }

    /// Its first bytes, padded with zeros.
    #[inline(always)]
    pub fn head<const WORDS: usize>(self) -> [u64; WORDS] {
        let word = |bytes: &[u8], index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let (bytes, ones) = (&self.window[self.first..], mask_first::<HEAD>(self.length() as u8));
        std::array::from_fn(|index| word(bytes, index) & word(ones, index))
    }
}

/// The tokens that end within 64 bytes of a line.
pub(super) struct Window<'a> {
    bytes: &'a [u8; PADDING],
    /// A bit for the first and for the last byte of each token that is left.
    firsts: u64,
    lasts: u64,
}

impl<'a> Window<'a> {
    /// At the start of `text`, of which `length` bytes are the line.
    #[inline(always)]
    fn new(text: &'a [u8], length: usize) -> Option<Self> {
        let bytes: &[u8; PADDING] = text.first_chunk()?;
        let (mut blanks, mut commas) = (0u64, 0u64);
        for (part, &bytes) in bytes[..WINDOW].as_chunks().0.iter().enumerate() {
            let equal = |byte| u8x16::from_array(bytes).simd_eq(u8x16::splat(byte));
            blanks |= u64::from((equal(b' ') | equal(b'\t')).to_bitmask()) << (16 * part);
            commas |= u64::from(equal(b',').to_bitmask()) << (16 * part);
        }
        // A token that touches the window's end may go on.
        let (inside, may_end) = if length < WINDOW { ((1 << length) - 1, u64::MAX) } else { (u64::MAX, u64::MAX >> 1) };
        let solid = inside & !blanks;
        Some(Self {
            bytes,
            firsts: solid & (!(solid << 1) | commas << 1),
            lasts: solid & (!(solid >> 1) | commas) & may_end,
        })
    }
}

impl<'a> Iterator for Window<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        if self.lasts == 0 {
            return None;
        }
        let [first, last] = [self.firsts, self.lasts].map(|bits| bits.trailing_zeros() as usize);
        self.firsts &= self.firsts.wrapping_sub(1);
        self.lasts &= self.lasts - 1;
        Some(Token { window: self.bytes, first: first % WINDOW, extent: last.wrapping_sub(first) % WINDOW })
    }
}

/// A line's tokens after its first.
pub(super) struct Tokens<'a> {
    text: &'a [u8],
    length: usize,
    window: Window<'a>,
}

impl<'a> Tokens<'a> {
    /// The first token and the others, of the line of `length` bytes that starts `text`.
    #[inline(always)]
    pub fn of(text: &'a [u8], length: usize) -> Option<(Token<'a>, Self)> {
        let length = length - usize::from(*text.get(length.wrapping_sub(1))? == b'\r');
        let mut window = Window::new(text, length)?;
        Some((window.next()?, Self { text, length, window }))
    }

    /// Gives `visit` each token and its start, for as long as it succeeds. Fails on a token that is too long.
    #[inline(always)]
    pub fn try_each(self, mut visit: impl FnMut(Token<'a>, usize) -> Option<()>) -> Option<()> {
        let (mut window, mut base) = (self.window, 0);
        loop {
            for token in &mut window {
                visit(token, base + token.first)?;
            }
            if self.length - base < WINDOW {
                return Some(());
            }
            base += Some(window.firsts.trailing_zeros() as usize).filter(|&step| step != 0)?;
            window = Window::new(self.text.get(base..)?, self.length - base)?;
        }
    }
}
