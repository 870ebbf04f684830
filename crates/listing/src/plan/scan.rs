//! A quick pass over the code for the instructions that depend on where they are.

use super::address::{self, Calculation};
use super::{Content, Plan, Span};
use crate::Lister;
use crate::workers::{JOB_SIZE, jobs};
use gfxasm_container::Location;
use gfxasm_isa::{Target, decode, encoded_length};

#[derive(Default)]
pub(super) struct Findings {
    /// Each branch, and the offset that it goes to.
    pub branches: Vec<(Location, i64)>,
    pub calculations: Vec<Calculation>,
    pub unresolved: Vec<Location>,
    /// Starts of instructions, about a job apart.
    pub boundaries: Vec<Location>,
}

/// Whether an instruction is SOPK, SOP1, SOPC or SOPP, as everything that uses the program counter is.
#[inline]
pub(crate) fn may_use_pc(code: &[u8]) -> bool {
    code.get(3).is_some_and(|top| top >> 4 == 0b1011)
}

/// What has been found of the words that may use the program counter, each by a hash.
struct Known {
    /// First words of no interest. Waits and moves repeat a lot.
    dull: [u32; 256],
    /// The upper halves of branches that are one word, and no call.
    jumps: [u32; 64],
}

impl Plan<'_> {
    pub(super) fn scan(&self, lister: &mut Lister) -> Findings {
        let scan_job = |_: &mut _, spans: &&[Span]| {
            let mut findings = Findings::default();
            let mut known = Known { dull: [0; _], jumps: [0; _] };
            for span in *spans {
                if let Content::Code(target) = &span.content {
                    findings.scan(
                        target,
                        &self.object.sections[span.section].data[..span.range.end as usize],
                        span,
                        &mut known,
                    );
                }
            }
            findings
        };
        let mut all = Findings::default();
        let gather = |findings: Findings| {
            all.branches.extend(findings.branches);
            all.calculations.extend(findings.calculations);
            all.unresolved.extend(findings.unresolved);
            all.boundaries.extend(findings.boundaries);
            Ok(())
        };
        let size = |span: &Span| if matches!(span.content, Content::Code(_)) { span.size() as usize / 2 } else { 0 };
        lister.in_order(&jobs(&self.spans, size), scan_job, gather).expect("gathering cannot fail");
        all
    }
}

impl Findings {
    fn scan(&mut self, target: &Target, code: &[u8], span: &Span, known: &mut Known) {
        let place = |offset: usize| Location { section: span.section, offset: offset as u64 };
        let mut at = span.range.start as usize;
        // The end of the last address calculation, from which a computed jump can be traced.
        let mut calculated = None;
        while at + 4 <= code.len() {
            let stop = (at + JOB_SIZE).min(code.len() - 3);
            while at < stop {
                let (here, rest) = (at, &code[at..]);
                at += encoded_length(target, rest);
                let Some(word) = rest.first_chunk().map(|word| u32::from_le_bytes(*word)) else { break };
                let dull = &mut known.dull[(word.wrapping_mul(0x9e37_79b1) >> 24) as usize];
                if !may_use_pc(rest) | (*dull == word) {
                    continue;
                }
                let jump = &mut known.jumps[(word >> 16) as usize % 64];
                if *jump == word >> 16 {
                    self.branches.push((place(here), at as i64 + 4 * i64::from(word as i16)));
                    continue;
                }
                let Ok(instruction) = decode(target, rest) else { continue };
                let branch = instruction.branch_offset();
                self.branches.extend(branch.map(|distance| (place(here), at as i64 + distance)));
                let follow = match instruction.mnemonic() {
                    "s_getpc_b64" | "s_get_pc_i64" => address::follow,
                    "s_call_b64" | "s_call_i64" if branch == Some(0) => address::follow,
                    "s_add_pc_i64" => address::relative_jump,
                    "s_setpc_b64" | "s_swappc_b64" | "s_set_pc_i64" | "s_swap_pc_i64" => {
                        let between = calculated.take().and_then(|end| code.get(end..here));
                        if between.is_some_and(|between| address::computes(target, between, &instruction)) {
                            self.unresolved.push(place(here));
                        }
                        continue;
                    }
                    name if branch.is_some() => {
                        *jump = if at == here + 4 && !name.starts_with("s_call") { word >> 16 } else { 0 };
                        continue;
                    }
                    _ => {
                        *dull = word;
                        continue;
                    }
                };
                match follow(target, code, place(at), &instruction) {
                    Some(calculation) => {
                        calculated = Some(calculation.end);
                        self.calculations.push(calculation);
                    }
                    None if self.unresolved.is_empty()
                        && address::is_only_prefetched(target, code, at, &instruction) => {}
                    None => self.unresolved.push(place(here)),
                }
            }
            if at < code.len() {
                self.boundaries.push(place(at));
            }
        }
    }
}
