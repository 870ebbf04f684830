//! Finds the form that bytes have.

use crate::tables::{BRANCHES, FORMAT_NUMBERS, FORMATS, LEAVES, ROOTS};
use crate::{FormId, Instruction, Target};
use core::hint::select_unpredictable;
use gfxasm_form::{Bits, Form, Format, Sources, code};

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
    let found = locate(target, &bits, code.len());
    let (form, words) = found.ok_or(if code.len() < 4 { DecodeError::Truncated } else { DecodeError::Unknown })?;
    if code.len() < usize::from(words) * 4 {
        return Err(DecodeError::Truncated);
    }
    let instruction = Instruction::new(*target, form, bits.truncated(words), words);
    if instruction.has_operands() { Ok(instruction) } else { Err(DecodeError::Unknown) }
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
    locate(target, &bits, code.len()).map_or_else(|| unknown_length(target, &bits), |(_, words)| words)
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

/// The forms that bits may have, in the order in which they are tried.
#[inline(always)]
fn candidates(target: &Target, head: u64) -> impl Iterator<Item = FormId> {
    let mut branch = &ROOTS[usize::from(target.processor.record().model)];
    while branch.width != 0 {
        let choice = (head >> (branch.shift % 64)) as usize & ((1 << (branch.width % 32)) - 1);
        branch = &BRANCHES[branch.start as usize + choice];
    }
    let skipped = select_unpredictable(Sources::ANNOUNCERS.doubtful(head) == 0, branch.extended, 0);
    let [start, end] = [skipped, branch.forms].map(|count| branch.start as usize + usize::from(count));
    LEAVES[start..end].iter().map(|&number| FormId(number))
}

/// The form, and its length in words with its literal.
#[inline(always)]
fn locate(target: &Target, bits: &Bits, available: usize) -> Option<(FormId, u8)> {
    let low = bits.low();
    let id = candidates(target, low as u64).find(|id| (low ^ id.record().value) & id.record().mask == 0);
    id.filter(|_| available >= 4).map(|id| (id, id.record().words + id.fields().literal_words(low as u64)))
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
        let mut rivals = candidates(self.target(), low as u64).take_while(|rival| *rival != self.id());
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
        0xe9 | 0xea | 0xf9 | 0xfa | code::LITERAL => 1,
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
