//! What a thread remembers of the instructions that it has printed.

use crate::exact::ExactPrinter;
use gfxasm_isa::{Instruction, Target};
use gfxasm_syntax::{Patience, Stencils};
use rustc_hash::FxHashMap;

/// What a line depends on besides its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Context {
    pub target: Target,
    pub exact: bool,
}

pub(crate) struct LineCache {
    pub stencils: Stencils,
    pub exact: ExactPrinter,
    /// Room for an operand that is an expression.
    pub expression: Vec<u8>,
    /// By whether it is a branch, and by its word without the offset or the word before a literal that is relocated.
    pub line_starts: FxHashMap<(bool, [u8; 4]), LineStart>,
}

/// An instruction, and its line up to the expression that ends it.
pub(crate) struct LineStart(pub Instruction, pub Box<[u8]>);

/// One cache for each of the contexts met most lately. A library alternates between its targets.
#[derive(Default)]
pub(crate) struct LineCaches(Vec<(Context, LineCache)>);

impl LineCaches {
    /// For listing a section of this many bytes.
    #[inline]
    pub fn of(&mut self, context: Context, bytes: usize) -> &mut LineCache {
        if self.0.first().is_none_or(|(first, _)| *first != context) {
            self.bring_forward(context);
        }
        self.0[0].1.stencils.expect(bytes);
        &mut self.0[0].1
    }

    fn bring_forward(&mut self, context: Context) {
        match self.0.iter().position(|(known, _)| *known == context) {
            Some(index) => self.0[..=index].rotate_right(1),
            None => {
                let stencils = Stencils::new(context.target, context.exact, Patience::KERNELS);
                self.0.truncate(15);
                let (exact, expression, line_starts) = Default::default();
                self.0.insert(0, (context, LineCache { stencils, exact, expression, line_starts }));
            }
        }
    }
}
