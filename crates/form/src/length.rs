//! What an instruction's first bits say about its length.

/// The bits that all doubtful operand codes have.
const DOUBTFUL: u64 = 0b1110_1000;

/// Fields whose value can ask for a literal or an extension word, among an instruction's first 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sources {
    /// The eighth bit of each.
    pub all: u64,
    /// Those of them whose field has a ninth bit, for VGPRs.
    pub long: u64,
}

impl Sources {
    /// The two places of a code that announces an extension word.
    pub const ANNOUNCERS: Self = Self { all: 0x80 << 32 | 0x80, long: 0x80 << 32 | 0x80 };

    /// Whether an operand code may ask for more words. Those that do are `0xe9`, `0xea`, `0xf9`, `0xfa` and literals.
    #[inline]
    pub fn is_doubtful(code: u16) -> bool {
        Self { all: 0x80, long: 0x80 }.doubtful(code.into()) != 0
    }

    /// Those that hold a code of the pattern `0b0_111x_1xxx`.
    #[inline(always)]
    pub fn doubtful(&self, head: u64) -> u64 {
        head & head << 1 & head << 2 & head << 4 & self.all & !(head >> 1 & self.long)
    }
}

/// What the fields of a form say together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields {
    /// The bits that are fixed, reserved or in several fields.
    pub shared: u128,
    /// The sources that take a literal.
    pub literals: Sources,
    /// Those of them that also take one of 64 bits.
    pub wide_literals: u64,
    /// The words of an operand that is always a literal.
    pub constant_words: u8,
}

impl Fields {
    /// The words of the literal of an instruction with these first 64 bits.
    #[inline(always)]
    pub fn literal_words(&self, head: u64) -> u8 {
        let (any, is_short) = (self.literals.doubtful(head) & head << 3 & head << 5 & head << 6, head << 7);
        let wide = any & !is_short & self.wide_literals;
        self.constant_words.max(u8::from(any & is_short != 0)).max(2 * u8::from(wide != 0))
    }
}

/// What the top nine bits of an instruction's first word tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Format {
    /// The fields that can lengthen it.
    pub sources: Sources,
    /// Its usual length in words.
    pub words: u8,
    /// Only the whole opcode settles its length.
    pub by_opcode: bool,
}

impl Format {
    /// How many there are.
    pub const COUNT: usize = 1 << 9;

    /// The number of the format that an instruction's first 64 bits have.
    #[inline(always)]
    pub fn number(head: u64) -> usize {
        head as u32 as usize >> 23
    }

    /// A mask, and what the first word has under it when a second is likely to follow.
    pub fn sign_of_second_word(self) -> [u32; 2] {
        let Sources { all, long } = self.sources;
        match all.checked_ilog2() {
            _ if self.words > 1 || self.by_opcode => [0, 0],
            Some(last) => [DOUBTFUL | (long >> last & 1) << 8, DOUBTFUL].map(|bits| (bits << (last - 7)) as u32),
            None => [0, 1],
        }
    }
}
