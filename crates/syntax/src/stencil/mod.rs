//! Remembers what the printer made of earlier instructions. Most differ from one of those only in registers, offsets
//! and constants, and their text is that one's with a few pieces exchanged.
//!
//! Nothing here decodes an operand or spells one. Each piece is text that the printer gave for the same value in an
//! operand of the same kind.

mod learn;
mod pieces;
mod recent;

use crate::Patience;
use crate::records::{Records, mix};
use gfxasm_isa::{FormId, Format, FreeBits, Instruction, Target, decode};
use pieces::{Hole, Pieces};
use recent::Recent;

/// Longer instructions are rare.
const MOST_WORDS: usize = 3;
const MOST_HOLES: usize = 10;
/// Every stencil has at least this many, so that their number seldom needs a branch.
const LEAST_HOLES: usize = 4;
const HEAD: usize = 32;
/// How many stencils an instruction is compared with.
const MOST_TRIES: usize = 3;
/// About how many bytes an instruction has.
const USUAL_LENGTH: usize = 6;
const SHEET: usize = 1 << 13;

/// Room for a line. The instruction's text, with a tab before it, ends within the first 256 bytes.
pub type LineBuffer = [u8; 384];

#[repr(C, align(64))]
struct Stencil {
    hash: u64,
    /// The bits that are in no hole, and their values.
    mask: [u64; 2],
    value: [u64; 2],
    length: u8,
    head_length: u8,
    holes_used: u8,
    /// What the pieces may cost together.
    allowance: u8,
    /// It has wide holes, rules to check or another length than its format's.
    is_unusual: bool,
    has_rules: bool,
    form: FormId,
    /// The tab and the mnemonic.
    head: [u8; HEAD],
    holes: [Hole; MOST_HOLES],
    /// The kind and the place of up to two numbers that are too wide for a table.
    wide_holes: [Option<(u32, FreeBits)>; 2],
    parts: Box<[learn::Part]>,
}

/// Bytes that start with an instruction.
#[derive(Clone, Copy)]
struct Code<'a>(&'a [u8; 16]);

impl Code<'_> {
    #[inline(always)]
    fn half(self, index: usize) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[index])
    }

    #[inline(always)]
    fn masked(self, mask: [u64; 2]) -> [u64; 2] {
        [self.half(0) & mask[0], self.half(1) & mask[1]]
    }
}

impl Stencil {
    #[inline(always)]
    fn fits(&self, code: Code<'_>) -> bool {
        let [low, high] = code.masked(self.mask);
        (low ^ self.value[0]) | (high ^ self.value[1]) == 0
    }

    /// Where to look next for an instruction that it does not serve.
    #[inline(always)]
    fn next_hash(&self, code: Code<'_>) -> u64 {
        let [low, high] = code.masked(self.mask);
        mix(self.hash ^ high, low)
    }
}

struct Tables {
    /// Each format, with those of its first 64 bits that no stencil has had in a hole.
    formats: [(Format, u64); Format::COUNT],
    stencils: Records<Stencil>,
    pieces: Pieces,
    recent: Recent,
    /// Lines on their way to the output, which cannot be written in before it is filled.
    sheet: [u8; SHEET + size_of::<LineBuffer>()],
    scratch: Vec<u8>,
}

/// [`crate::print`] for one target, with a memory of its results.
pub struct Stencils {
    target: Target,
    is_exact: bool,
    tables: Option<Box<Tables>>,
    patience: Patience,
}

impl Tables {
    #[inline(never)]
    fn new(target: &Target, places: usize) -> Box<Self> {
        let formats = gfxasm_isa::formats(target);
        Box::new(Self {
            formats: formats.map(|format| (format, if format.words > 1 { u64::MAX } else { u32::MAX.into() })),
            stencils: Records::new(places),
            pieces: Pieces::new(places / 8),
            recent: Recent::new(&formats, 4 * places),
            sheet: [0; _],
            scratch: Vec::new(),
        })
    }

    /// Literals and extension words make another hash, so that they find their own stencils at once.
    #[inline(always)]
    fn first_hash(formats: &[(Format, u64); Format::COUNT], code: Code<'_>) -> u64 {
        let (format, kept) = formats[Format::number(code.half(0))];
        mix(code.half(0) & (kept | ((format.sources.doubtful(code.half(0)) >> 7) * 0xff)), 0)
    }
}

/// Writes an instruction's text if one of its stencils serves. Gives the lengths of the instruction and of the text.
#[inline(always)]
fn apply(
    stencils: &Records<Stencil>,
    pieces: &mut Pieces,
    target: &Target,
    (code, mut hash, usual_length): (Code<'_>, u64, usize),
    line: &mut LineBuffer,
) -> Option<(usize, u8)> {
    for _ in 0..MOST_TRIES {
        let (_, stencil) = stencils.find(hash, |stencil| stencil.hash == hash).ok()?;
        // The next instruction need not wait for this one's stencil to arrive, if the processor guesses it usual.
        let length = if stencil.is_unusual { prepare(stencil, pieces, target, code) } else { Some(usual_length) };
        if let Some(length) = length.filter(|_| stencil.fits(code)) {
            line[..HEAD].copy_from_slice(&stencil.head);
            let (mut end, mut cost) = (stencil.head_length, 0);
            let (first, others) = stencil.holes.split_at(LEAST_HOLES);
            let mut fill = |hole: &Hole| pieces.copy(*hole, code.0, line, &mut end, &mut cost);
            first.iter().for_each(&mut fill);
            others.iter().take(usize::from(stencil.holes_used) - LEAST_HOLES).for_each(&mut fill);
            if cost <= stencil.allowance.into() {
                return Some((length, end));
            }
        }
        std::hint::cold_path();
        hash = stencil.next_hash(code);
    }
    None
}

/// Gives the instruction's length, unless it breaks a rule.
#[inline(always)]
fn prepare(stencil: &Stencil, pieces: &mut Pieces, target: &Target, code: Code<'_>) -> Option<usize> {
    #[inline(never)]
    fn obeys_rules(target: &Target, code: &[u8]) -> bool {
        decode(target, code).is_ok_and(|instruction| instruction.obeys_rules())
    }
    for (place, wide) in stencil.wide_holes.iter().enumerate() {
        wide.inspect(|(kind, bits)| pieces.fetch_wide(place, *kind, bits.read(code.0)));
    }
    (!stencil.has_rules || obeys_rules(target, code.0)).then_some(stencil.length.into())
}

impl Stencils {
    /// With `is_exact`, it gives only text that assembles to the same bytes, provided that it learns no other.
    pub fn new(target: Target, is_exact: bool, patience: Patience) -> Self {
        Self { target, is_exact, tables: None, patience }
    }

    /// Notes that there are about this many bytes of code in all, or more, which makes it worth learning from the first.
    #[inline]
    pub fn expect(&mut self, bytes: usize) {
        self.patience.expect(bytes / USUAL_LENGTH);
        self.tables.iter_mut().for_each(|tables| tables.recent.expect(bytes / USUAL_LENGTH));
    }

    /// Appends lines for the instructions of `code` from `at`, for as long as they are like earlier ones and end by
    /// `end`. Returns where it has stopped.
    ///
    /// `finish` gets a line that has a tab and the text so far, its length, 16 bytes that start with the instruction,
    /// their offset and the instruction's length. It returns the whole line's length, or else stops the run.
    #[inline]
    pub fn print_run(
        &mut self,
        code: &[u8],
        (mut at, end): (usize, usize),
        out: &mut Vec<u8>,
        finish: impl Fn(&mut LineBuffer, usize, &[u8; 16], usize, usize) -> Option<usize>,
    ) -> usize {
        let (false, Some(tables)) = (self.patience.is_paused(), &mut self.tables) else { return at };
        let (Tables { formats, stencils, pieces, recent, sheet, .. }, start, mut filled) = (&mut **tables, at, 0);
        let ahead = |recent: &Recent, at: usize| {
            code.get(at..)?.first_chunk().map(|bytes| (bytes, recent.key(Code(bytes).half(0))))
        };
        let mut next = ahead(recent, at);
        while let Some((bytes, key)) = next.filter(|_| at < end) {
            if filled >= SHEET {
                out.extend_from_slice(&sheet[..std::mem::take(&mut filled)]);
            }
            let Some(line) = sheet[filled % SHEET..].first_chunk_mut() else { break };
            // Whether a line is there cannot be predicted. The next one is on its way by the time that is known.
            next = ahead(recent, at + key.length);
            let (length, text) = if let Some(text) = recent.get(key, line) {
                (key.length, text)
            } else {
                let words = formats[Format::number(Code(bytes).half(0))].0.words;
                let instruction = (Code(bytes), Tables::first_hash(formats, Code(bytes)), 4 * usize::from(words));
                let Some((length, text)) = apply(stencils, pieces, &self.target, instruction, line) else { break };
                if length == key.length {
                    recent.set(key, line, text);
                } else {
                    next = ahead(recent, at + length);
                }
                (length, text)
            };
            let Some(whole) = finish(line, text.into(), bytes, at, length).filter(|_| at + length <= end) else {
                break;
            };
            (at, filled) = (at + length, filled + whole);
        }
        out.extend_from_slice(&sheet[..filled]);
        self.patience.count_hits((at - start).div_ceil(USUAL_LENGTH));
        at
    }

    /// Has [`Self::print_run`] give this text, which starts with a tab, for the same bytes for a while.
    pub fn keep(&mut self, instruction: &Instruction, text: &[u8]) {
        self.tables.iter_mut().for_each(|tables| tables.recent.keep(instruction, text));
    }

    /// Learns from an instruction that [`Self::print_run`] has stopped at, and whose text is what [`crate::print`]
    /// gives without names.
    #[inline]
    pub fn learn(&mut self, instruction: &Instruction) {
        if instruction.bytes().len() <= 4 * MOST_WORDS && self.patience.count_miss() {
            self.tables.take_if(|tables| tables.stencils.is_full() || tables.pieces.is_full());
            self.tables
                .get_or_insert_with(|| Tables::new(&self.target, self.patience.next_places()))
                .learn(instruction, self.is_exact);
        }
    }
}
