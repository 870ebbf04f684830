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
}

impl CodeTest {
    /// For a code below 256.
    pub fn new(Sources { all, long }: Sources, code: u16) -> Self {
        let (ones, ninths) = (all >> 7, long << 1);
        let flipped = (ones * u64::from(!code as u8)) | ninths;
        Self { fields: (ones * 0xff) | ninths, flipped, ones, carries: (all & !long | ninths) << 1 }
    }

    /// Adding one to a field of ones carries out of it.
    #[inline(always)]
    fn holds(&self, head: u64) -> bool {
        let fields = (head ^ self.flipped) & self.fields;
        (fields.wrapping_add(self.ones) ^ fields ^ self.ones) & self.carries != 0
    }
}

/// What asks for a literal in a form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Literals {
    /// The words of an operand that is always a literal.
    pub constant_words: u8,
    /// For one of 32 bits.
    pub short: CodeTest,
    /// For one of 64 bits.
    pub wide: CodeTest,
}

impl Literals {
    /// The words of the literal of an instruction with these first 64 bits.
    #[inline(always)]
    pub fn words(&self, head: u64) -> u8 {
        if self.wide.fields != 0 && self.wide.holds(head) {
            core::hint::cold_path();
            return 2;
        }
        self.constant_words.max(self.short.holds(head).into())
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
