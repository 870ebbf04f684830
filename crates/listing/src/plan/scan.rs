//! A quick pass over the code for the instructions that depend on where they are.

use super::address::{self, Calculation};
use super::referrer::Referrer;
use super::starts::first_start;
use super::{Content, FixedDistance, Plan, Span};
use crate::Lister;
use crate::workers::{JOB_SIZE, ends_job};
use gfxasm_container::Location;
use gfxasm_isa::{Target, decode, encoded_length, set_bits};
use wide::u8x16;

#[derive(Default)]
pub(super) struct Findings {
    /// Instructions that use their own address in a way that is not understood.
    pub unresolved: Vec<Location>,
    /// Those that are understood, but reach nothing that the listing can name.
    pub unnamed: Vec<Location>,
    pub fixed_distances: Vec<FixedDistance>,
    /// Starts of instructions, about a job apart.
    pub boundaries: Vec<Location>,
}

/// The instructions of one span that reach somewhere.
#[derive(Default)]
pub(super) struct Reaches {
    /// Each branch, and the offset that it goes to.
    pub branches: Vec<(Location, i64)>,
    pub calculations: Vec<Calculation>,
}

/// Whether an instruction is SOPK, SOP1, SOPC or SOPP, as everything that uses the program counter is.
#[inline]
pub(crate) fn may_use_pc(code: &[u8]) -> bool {
    code.first_chunk().is_some_and(|word| u32::from_le_bytes(*word) >> 28 == 0b1011)
}

/// What has been found of the words that may use the program counter, each by a hash.
struct Known {
    /// First words of no interest. Waits and moves repeat a lot.
    dull: [u32; 1024],
    /// The upper halves of branches that are one word, and no call.
    jumps: [u32; 64],
}

impl Plan<'_> {
    /// Gives each span its references.
    pub(super) fn scan(&mut self, lister: &mut Lister) -> Findings {
        let mut spans = std::mem::take(&mut self.spans);
        let size = |span: &Span| if matches!(span.content, Content::Code(_)) { span.size() as usize / 4 } else { 0 };
        let mut all = Findings::default();
        for findings in lister.map(spans.split_inclusive_mut(ends_job(size)), |job| self.scan_job(job), || ()).0 {
            all.unresolved.extend(findings.unresolved);
            all.unnamed.extend(findings.unnamed);
            all.fixed_distances.extend(findings.fixed_distances);
            all.boundaries.extend(findings.boundaries);
        }
        self.spans = spans;
        all
    }

    fn scan_job(&self, spans: &mut [Span]) -> Findings {
        let (mut findings, reaches, mut referrer) = (Findings::default(), &mut Reaches::default(), Referrer::new(self));
        let known = &mut Known { dull: [0; _], jumps: [0; _] };
        for span in spans {
            if let Content::Code(target) = &span.content {
                let (section, findings) = (span.section, &mut findings);
                let code = &self.object.sections[section].data[..span.range.end as usize];
                Scan { target, section, code, known, calculated: None, findings, reaches }
                    .run(span.range.start as usize);
            }
            span.references = referrer.references(span, reaches, &mut findings);
        }
        findings
    }
}

impl Known {
    #[inline(always)]
    fn dull_place(word: u32) -> usize {
        (word.wrapping_mul(0x9e37_79b1) >> 22) as usize
    }

    /// A bit for each of up to 64 words that might be of interest, if an instruction starts with it.
    #[inline]
    fn candidates(&self, words: &[[u8; 4]]) -> u64 {
        // As bytes the tests become vector instructions, and leave few words to look up.
        let mut tests = [0_u8; 64];
        tests.iter_mut().zip(words).for_each(|(test, word)| *test = if may_use_pc(word) { u8::MAX } else { 0 });
        let bits = |&tests: &[u8; 16]| u64::from(u8x16::from_array(tests).to_bitmask() as u16);
        let mut candidates = tests.as_chunks().0.iter().rev().fold(0, |all, tests| all << 16 | bits(tests));
        for index in set_bits(candidates) {
            let word = u32::from_le_bytes(words[index]);
            candidates ^= u64::from(self.dull[Self::dull_place(word)] == word) << index;
        }
        candidates
    }
}

/// A pass over one span.
struct Scan<'a> {
    target: &'a Target,
    section: usize,
    /// To the span's end.
    code: &'a [u8],
    known: &'a mut Known,
    /// The end of the last address calculation, from which a computed jump can be traced.
    calculated: Option<usize>,
    findings: &'a mut Findings,
    reaches: &'a mut Reaches,
}

impl Scan<'_> {
    fn place(&self, offset: usize) -> Location {
        Location { section: self.section, offset: offset as u64 }
    }

    fn run(mut self, start: usize) {
        let (target, code, mut at) = (self.target, self.code, start);
        for (words, block) in code[start..].as_chunks().0.chunks(64).zip((start..).step_by(4 * 64)) {
            if block != start && (block - start).is_multiple_of(JOB_SIZE) {
                at = first_start(target, code, at, block);
                self.findings.boundaries.extend((at < code.len()).then_some(self.place(at)));
            }
            for index in set_bits(self.known.candidates(words)) {
                let here = block + 4 * index;
                at = first_start(target, code, at, here);
                if at == here {
                    at += encoded_length(target, &code[here..]);
                    self.note(u32::from_le_bytes(words[index]), here, at);
                }
            }
        }
    }

    /// For the instruction from `here` to `end`.
    #[inline]
    fn note(&mut self, word: u32, here: usize, end: usize) {
        let (target, code, place, pc) = (self.target, self.code, self.place(here), self.place(end));
        let (Reaches { branches, calculations }, Findings { unresolved, .. }) =
            (&mut *self.reaches, &mut *self.findings);
        let jump = &mut self.known.jumps[(word >> 16) as usize % 64];
        if *jump == word >> 16 {
            return branches.push((place, end as i64 + 4 * i64::from(word as i16)));
        }
        let Ok(instruction) = &decode(target, &code[here..]) else { return };
        let branch = instruction.branch_offset();
        branches.extend(branch.map(|distance| (place, end as i64 + distance)));
        let follow = match instruction.mnemonic() {
            "s_getpc_b64" | "s_get_pc_i64" => address::follow,
            "s_call_b64" | "s_call_i64" if branch == Some(0) => address::follow,
            "s_add_pc_i64" => address::relative_jump,
            "s_setpc_b64" | "s_swappc_b64" | "s_set_pc_i64" | "s_swap_pc_i64" => {
                let between = self.calculated.take().and_then(|end| code.get(end..here));
                let is_computed = between.is_some_and(|between| address::computes(target, between, instruction));
                return unresolved.extend(is_computed.then_some(place));
            }
            name if branch.is_some() => {
                *jump = if end == here + 4 && !name.starts_with("s_call") { word >> 16 } else { 0 };
                return;
            }
            _ => {
                self.known.dull[Known::dull_place(word)] = word;
                return;
            }
        };
        match follow(target, code, pc, instruction) {
            Some(calculation) => {
                self.calculated = Some(calculation.end);
                calculations.push(calculation);
            }
            None if unresolved.is_empty() && address::is_only_prefetched(target, code, end, instruction) => {}
            None => unresolved.push(place),
        }
    }
}
