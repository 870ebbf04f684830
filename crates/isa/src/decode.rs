//! Turns bytes into an instruction, or tells its length.

use crate::tables::{FORMAT_NUMBERS, FORMATS};
use crate::{Decoder, Instruction, Target};
use gfxasm_form::{Bits, EXTENSION_CODES, Form, Format, code};

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The bytes end inside the instruction.
    Truncated,
    /// No instruction of the target has these bits.
    Unknown,
}

/// Decodes the instruction at the start of `code`. Bits that its form does not use may hold anything.
///
/// ```
/// let target = gfxasm_isa::Target::from_id("gfx942").unwrap();
/// let instruction = gfxasm_isa::decode(&target, &0xbf810000_u32.to_le_bytes()).unwrap();
/// assert_eq!(instruction.mnemonic(), "s_endpgm");
/// ```
#[inline]
pub fn decode(target: &Target, code: &[u8]) -> Result<Instruction, DecodeError> {
    let bits = load(code);
    let found = Decoder::new(target).locate(&bits.0).filter(|_| code.len() >= 4);
    let found = found.ok_or(if code.len() < 4 { DecodeError::Truncated } else { DecodeError::Unknown })?;
    if code.len() < found.length(&bits.0) {
        return Err(DecodeError::Truncated);
    }
    let instruction = found.instruction(target, &bits.0);
    let exists = found.suits_wave(target) && instruction.id().slots().all(|slot| instruction.exists(slot));
    if exists { Ok(instruction) } else { Err(DecodeError::Unknown) }
}

/// The length of the encoding that starts `code`, even if its opcode is unknown. At least 4; may exceed `code`.
#[inline]
pub fn encoded_length(target: &Target, code: &[u8]) -> usize {
    let head = code.first_chunk().map_or_else(|| load(code).low() as u64, |head| u64::from_le_bytes(*head));
    let (words, format) = format(target, head);
    4 * usize::from(if format.sources.doubtful(head) | u64::from(format.by_opcode) == 0 {
        words
    } else {
        form_length(target, code)
    })
}

/// The formats of a target, by [`Format::number`].
pub fn formats(target: &Target) -> [Format; Format::COUNT] {
    core::array::from_fn(|number| *format(target, (number as u64) << 23).1)
}

/// With its usual words.
#[inline]
fn format(target: &Target, head: u64) -> (u8, &'static Format) {
    let model = usize::from(target.processor.record().model);
    let [words, number] = FORMAT_NUMBERS[model * Format::COUNT + Format::number(head)];
    (words, &FORMATS[usize::from(number)])
}

fn form_length(target: &Target, code: &[u8]) -> u8 {
    let bits = load(code);
    let found = Decoder::new(target).locate(&bits.0).filter(|_| code.len() >= 4);
    found.map_or_else(|| unknown_length(target, &bits), |found| found.length(&bits.0) as u8 / 4)
}

#[inline]
fn load(code: &[u8]) -> Bits {
    #[cold]
    fn padded(code: &[u8]) -> Bits {
        let mut bits = Bits::default();
        bits.0[..code.len()].copy_from_slice(code);
        bits
    }
    code.first_chunk().copied().map_or_else(|| padded(code), Bits)
}

impl Instruction {
    /// Whether any 16 bytes with its values in these bits have its form, unless a source asks for an extension word.
    pub fn is_decided_by(&self, mask: u128) -> bool {
        let low = self.bits().low();
        let sources = format(self.target(), low as u64).1.sources;
        let is_ruled_out = |rival: &Form| {
            let extensions = sources.doubtful((rival.value & rival.mask) as u64) & !sources.doubtful(low as u64);
            (low ^ rival.value) & rival.mask & mask != 0 || extensions != 0
        };
        let mut rivals = Decoder::new(self.target()).candidates(low as u64).take_while(|rival| *rival != self.id());
        rivals.all(|rival| is_ruled_out(rival.record()))
    }
}

/// Takes the format's length from its neighbours: a known opcode with the same operands has the same literal.
#[cold]
fn unknown_length(target: &Target, bits: &Bits) -> u8 {
    let word = bits.word(0);
    let (words, _) = format(target, word.into());
    let source = |word: u32, at: u32, width: u32| (word >> at & ((1 << width) - 1)) as u16;
    let extra = |code: u16| match code {
        _ if code == code::LITERAL || EXTENSION_CODES.contains(&code) => 1,
        code::LITERAL64 if target.has(crate::Feature::Gfx125) => 2,
        _ => 0,
    };
    let is_long_vector =
        target.has(crate::Feature::Gfx10) && [0b110101, 0b110011].contains(&(word >> 26)) && words == 2;
    words
        + match word >> 23 {
            0..0x100 => extra(source(word, 0, 9)),
            0x17d => extra(source(word, 0, 8)),
            0x100..0x160 | 0x17e => extra(source(word, 0, 8)).max(extra(source(word, 8, 8))),
            _ if is_long_vector => {
                [0, 9, 18].map(|at| extra(source(bits.word(1), at, 9))).into_iter().fold(0, u8::max).min(1)
            }
            _ => 0,
        }
}

impl core::fmt::Display for DecodeError {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match self {
            Self::Truncated => "the bytes end inside an instruction",
            Self::Unknown => "no instruction of this processor has these bits",
        })
    }
}

impl core::error::Error for DecodeError {}
