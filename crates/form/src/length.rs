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

/// Tells whether any of some sources holds one operand code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CodeTest {
    /// All bits of the fields.
    pub fields: u64,
    /// What turns the code into all ones in each.
    pub flipped: u64,
    /// The lowest bit of each.
    pub ones: u64,
    /// The bit above each.
    pub carries: u64,
    /// What those bits are if nothing carries.
    pub unset: u64,
}

impl CodeTest {
    /// For a code below 256.
    pub fn new(Sources { all, long }: Sources, code: u16) -> Self {
        let (ones, ninths) = (all >> 7, long << 1);
        let flipped = (ones * u64::from(!code as u8)) | ninths;
        let carries = (all & !long | ninths) << 1;
        Self { fields: (ones * 0xff) | ninths, flipped, ones, carries, unset: ones & carries }
    }

    /// One that holds whatever the bits are.
    pub const ALWAYS: Self = Self { fields: 0, flipped: 0, ones: 0, carries: 0, unset: 1 };

    /// Given an instruction's first 64 bits. Adding one to a field of ones carries out of it.
    #[inline(always)]
    pub fn holds(&self, head: u64) -> bool {
        let fields = (head ^ self.flipped) & self.fields;
        (fields.wrapping_add(self.ones) ^ fields) & self.carries != self.unset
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
