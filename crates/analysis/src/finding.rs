//! What the passes report.

use crate::Insertion;
use std::fmt;

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A counter was not waited for.
    Wait,
    /// Two instructions are too close.
    Hazard,
    /// The code does not fit its descriptor or metadata, or has no end.
    Resource,
    /// The code could not be followed.
    Unchecked,
    /// A wait or nop does more than is needed.
    Needless,
}

impl Kind {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wait => "wait",
            Self::Hazard => "hazard",
            Self::Resource => "resource",
            Self::Unchecked => "unchecked",
            Self::Needless => "needless",
        }
    }
}

/// How sure and how bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The code can give wrong results.
    Error,
    /// The sources disagree, or it depends on something that the code does not show.
    Warning,
    /// For information.
    Note,
}

/// Something that is checked.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Its name, for reports and for comments that allow it.
    pub id: &'static str,
    /// What its findings are about.
    pub kind: Kind,
    /// Where it applies.
    pub processors: Processors,
    /// Where it is known from.
    pub source: Source,
    /// One sentence.
    pub explanation: &'static str,
}

/// Where a rule is known from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// LLVM and AMD's manuals.
    Both,
    /// LLVM; the manuals are silent.
    Llvm,
    /// AMD's manuals; LLVM 22 does not apply it.
    Manuals,
    /// The notes of Mesa's compiler.
    Mesa,
    /// The formats, or this checker's own limits.
    Format,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Both => "LLVM, manuals",
            Self::Llvm => "LLVM",
            Self::Manuals => "manuals",
            Self::Mesa => "Mesa",
            Self::Format => "-",
        })
    }
}

/// A set of generations, by their names in the instruction description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processors(pub(crate) &'static str);

impl Processors {
    pub(crate) const ALL: Self = Self("all");

    /// Whether the rule applies to `target`.
    pub fn contains(self, target: &gfxasm_isa::Target) -> bool {
        let (generations, wave64_only) = self.0.strip_suffix(", wave64").map_or((self.0, false), |rest| (rest, true));
        let listed = self == Self::ALL || generations.split(' ').any(|name| name == target.processor.generation());
        listed && (target.wave64 || !wave64_only)
    }
}

impl fmt::Display for Processors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// One problem in a function. Offsets count bytes from its start.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule that is broken.
    pub rule: &'static Rule,
    /// How sure and how bad it is.
    pub severity: Severity,
    /// The instruction that comes too early, or that the finding is about.
    pub offset: u32,
    /// The earlier instruction that it conflicts with.
    pub cause: Option<u32>,
    /// The registers, what is needed and what is there.
    pub message: String,
    /// What cures it, if inserting instructions can.
    pub cure: Option<Cure>,
}

/// Instructions to add.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cure {
    /// The instruction that they go beside.
    pub offset: u32,
    /// They go after it, not before it.
    pub after: bool,
    /// The instructions.
    pub insertion: Insertion,
}

impl Finding {
    pub(crate) fn new(rule: &'static Rule, severity: Severity, offset: u32, message: String) -> Self {
        Self { rule, severity, offset, cause: None, message, cure: None }
    }

    pub(crate) fn caused_by(self, cause: u32) -> Self {
        Self { cause: Some(cause), ..self }
    }

    pub(crate) fn cured_by(self, insertion: Insertion) -> Self {
        Self { cure: Some(Cure { offset: self.offset, after: false, insertion }), ..self }
    }
}

/// `1 wait state`, `2 wait states`.
pub(crate) fn counted(count: impl Into<u32>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
