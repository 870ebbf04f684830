//! Repeating the pass until what it assumed agrees with what it found.

use crate::assembler::Assembler;
use crate::expression::{Anchor, NodeId, Term};
use crate::report::Site;
use crate::{Assembly, Diagnostic, Options, limits};
use gfxasm_isa::{Feature, Halves, Instruction, Target};
use gfxasm_object::Os;

/// The gfx10.1 processors go wrong on a branch with the offset 0x3f.
const FAULTY_BRANCH_DISTANCE: i64 = 4 * 0x3f;

/// What a pass takes as given.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumptions {
    pub target: Option<Target>,
    pub os: Os,
    /// The values of the last pass's [`Guess`]es, in order.
    pub values: Vec<i64>,
}

/// A number that layout needs before it can be known.
#[derive(Clone, Copy)]
pub enum Guess {
    Expression(Term, Site),
    /// A number, or an address in this section.
    Offset(u32, NodeId, Site),
    /// Whether the branch that ends at this place needs an `s_nop` after it to reach this target.
    BranchPadding((u32, u64), NodeId),
    /// Where a subsection starts.
    PartBase(usize),
}

/// Assembles one source. `name` is what messages call it, and its folder is the last place where includes are sought.
pub fn assemble(name: &str, text: &[u8], options: &Options) -> Assembly {
    assemble_and_list(name, text, options, &mut |_| {})
}

/// Like [`assemble`]. For [`crate::Product::Listing`], it gives the statements after macro expansion to `write`, in pieces.
pub fn assemble_and_list(name: &str, text: &[u8], options: &Options, write: &mut dyn FnMut(&[u8])) -> Assembly {
    let failure = |message: String| Assembly { diagnostics: vec![Diagnostic::error(message)], ..Assembly::default() };
    if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
        return failure(format!("{name} is in UTF-16; save it as UTF-8"));
    }
    let target = match options.target.map(|target| options.adjust(target)).transpose() {
        Ok(target) => target,
        Err(message) => return failure(message),
    };
    let mut assumptions = Assumptions { target, os: options.os.unwrap_or_default(), values: Vec::new() };
    // Passes over a huge expansion are few, so that one that never settles is refused as quickly as any runaway.
    let mut work_left = limits::STATEMENTS + (limits::PASSES * text.len()) as u64 * limits::STATEMENTS_PER_BYTE;
    for _ in 0..limits::PASSES {
        let mut assembler = Assembler::new(name, text, options, &assumptions, write);
        assembler.read_main_file();
        match assembler.better_assumptions() {
            Some(_) if assembler.work > work_left => break,
            Some(better) => (work_left, assumptions) = (work_left - assembler.work, better),
            None => return assembler.finish(),
        }
    }
    failure(format!("{name}: sizes that refer ahead do not settle; does one depend on itself?"))
}

impl Options {
    pub(crate) fn adjust(&self, target: Target) -> Result<Target, String> {
        let target = if self.like_llvm { target.with_llvm_defaults() } else { target };
        let target = target.with_attributes(&self.attributes).map_err(|error| error.to_string())?;
        Ok(if self.like_llvm { target } else { Target { halves: Halves::Either, ..target } })
    }

    /// Whether the wave size is left to the kernel descriptors.
    pub(crate) fn wave_size_is_open(&self) -> bool {
        let is_default = |target: Target| target.wave64 == Target::new(target.processor).wave64;
        !self.like_llvm && !self.attributes.contains("wavefrontsize") && self.target.is_none_or(is_default)
    }
}

impl Assembler<'_> {
    /// What the last pass found for this guess, or at first 0.
    pub fn guess(&mut self, guess: Guess) -> i64 {
        self.guesses.push(guess);
        self.assumed.values.get(self.guesses.len() - 1).copied().unwrap_or(0)
    }

    /// A size's value now, or else a guess at it.
    pub fn number_or_guess(&mut self, term: Term, span: std::ops::Range<usize>) -> i64 {
        self.number_of(term).unwrap_or_else(|_| {
            let site = self.site(span);
            self.guess(Guess::Expression(term, site))
        })
    }

    /// Follows the branch just emitted with an `s_nop` if its offset would otherwise be the faulty one.
    pub fn pad_faulty_branch(&mut self, instruction: &Instruction, target: NodeId) {
        let is_affected = self.target.has(Feature::Gfx10)
            && !self.target.has(Feature::Gfx103)
            && !self.is_listed()
            && (instruction.mnemonic() == "s_branch" || instruction.mnemonic().starts_with("s_cbranch"));
        if is_affected && self.guess(Guess::BranchPadding(self.sections.here(), target)) != 0 {
            self.sections.current.data.extend_from_slice(&crate::directives::NOP);
        }
    }

    /// Whether this pass is sure to be the last: llvm-mc's listing does not wait for layout either.
    pub fn is_only_pass(&self) -> bool {
        self.is_listed() && self.options.like_llvm && self.assumed.target.is_some()
    }

    /// Hands over the listing so far, unless another pass might replace it.
    pub fn flush_listing(&mut self) {
        if self.finishing || self.is_only_pass() {
            (self.write_listing)(self.listing.written());
            self.listing.cut(0);
        }
    }

    /// The same, for only as much as makes whole blocks.
    pub fn flush_blocks(&mut self) {
        if self.is_only_pass() {
            self.listing.hand_over(|text| (self.write_listing)(text));
        }
    }

    fn better_assumptions(&mut self) -> Option<Assumptions> {
        if self.restart.is_some() || self.stopped {
            return self.restart.take();
        }
        self.finishing = true;
        if self.is_only_pass() {
            return None;
        }
        let mut found = Assumptions { target: self.assumed.target, os: self.assumed.os, values: Vec::new() };
        if let Some(target) = &mut found.target
            && self.options.wave_size_is_open()
            && let Some((wave32, wave64)) = self.kernels.wave_sizes(target)
        {
            (target.wave32, target.wave64) = (wave32, wave64);
        }
        let bases = if self.guesses.is_empty() { Vec::new() } else { self.sections.layout().0 };
        for (index, guess) in std::mem::take(&mut self.guesses).into_iter().enumerate() {
            found.values.push(match guess {
                Guess::BranchPadding((section, end), node) => {
                    let target = self.evaluate(node).ok().filter(|value| value.plus == Some(Anchor::Section(section)));
                    let is_faulty = target.is_some_and(|target| target.number == end as i64 + FAULTY_BRANCH_DISTANCE);
                    // Padding stays once it is there, or passes could alternate for ever.
                    (is_faulty || self.assumed.values.get(index) == Some(&1)).into()
                }
                Guess::Offset(section, node, site) => {
                    let offset = self.evaluate(node).ok().and_then(|value| value.offset_in(section));
                    offset.or_else(|| self.number_at(Term::Tree(node), site)).unwrap_or(0)
                }
                Guess::PartBase(part) => bases[part] as i64,
                Guess::Expression(term, site) => self.number_at(term, site).unwrap_or(0),
            });
        }
        let assumed = self.assumed.values.iter().chain(std::iter::repeat(&0));
        let agrees = found.target == self.assumed.target && found.values.iter().zip(assumed).all(|(a, b)| a == b);
        (!agrees).then_some(found)
    }

    /// The final value of an expression that must be a number. It reports why if there is none.
    pub fn number_at(&mut self, term: Term, site: Site) -> Option<i64> {
        let number = self.number_of(term);
        if let Err(fault) = number {
            let error = self.explain(fault, site.span());
            self.report_at(site.position, error);
        }
        number.ok()
    }
}
