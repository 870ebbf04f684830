//! Fields whose value depends on where something is.

use super::{Mark, Part};
use gfxasm_container::{CodeObject, Location};
use gfxasm_object::relocation::Kind;

/// What is referred to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Label(Location),
    Symbol(usize),
    /// A place in the code, by way of a symbol that the relocation must name.
    Through(usize, Location),
    /// The addend alone.
    Number,
}

/// What a distance counts from: the end of the instruction that reads the program counter, or with no size, a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub start: u64,
    pub size: u8,
}

impl Origin {
    pub fn end(self) -> u64 {
        self.start + u64::from(self.size)
    }

    pub fn mark(self, section: usize) -> (Location, Mark) {
        (Location { section, offset: self.start }, if self.size == 0 { Mark::Label } else { Mark::PcLabel })
    }
}

/// How a field holds its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Branch,
    /// As a relocation computes it. `pc` is what the code adds it to, where that is known.
    Relocated {
        kind: Kind,
        pc: Option<Origin>,
        rest: Rest,
    },
    /// As the distance from a place in the same section.
    Distance {
        from: Origin,
        part: Part,
        negated: bool,
    },
}

/// What is in a relocated field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    /// Zeros, as an assembler leaves it, unless the listing finds otherwise.
    Zeros,
    /// What the expression gives.
    Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    /// The field.
    pub at: Location,
    pub form: Form,
    pub goal: Goal,
    pub addend: i64,
}

impl Reference {
    /// Whether a relocation that is still to be applied fills the field.
    pub fn is_pending(&self) -> bool {
        matches!(self.form, Form::Relocated { rest: Rest::Zeros, .. })
    }

    /// Gives `visit` the made-up labels that it needs: for its goal, and for what it counts from.
    #[inline]
    pub fn each_label(&self, object: &CodeObject<'_>, mut visit: impl FnMut((Location, Mark))) {
        if let Goal::Label(at) | Goal::Through(_, at) = self.goal {
            visit((at, Mark::Label));
        }
        if let Goal::Through(symbol, _) = self.goal {
            object.symbols[symbol].location().inspect(|&at| visit((at, Mark::Label)));
        }
        if let Form::Relocated { pc: Some(from), .. } | Form::Distance { from, .. } = self.form {
            visit(from.mark(self.at.section));
        }
    }
}
