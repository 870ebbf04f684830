//! Where instructions and names were written.

use crate::{Origin, Place, reader};
use std::sync::{Arc, OnceLock};

/// A line, and how assembly came to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// One of [`SourceMap::files`].
    pub file: u32,
    /// Counted from 1. Within a macro or a repeat, the line of its body.
    pub line: u32,
    /// One of [`SourceMap::calls`], unless the line is reached directly in the main file.
    pub call: Option<u32>,
}

/// The kinds of statement that bring in other lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// A use of a macro.
    Macro,
    /// `.rept`, `.irp` or `.irpc`.
    Repeat,
    /// `.include`.
    Include,
}

/// A statement that brought in other lines.
#[derive(Clone, Debug)]
pub struct Call {
    /// Its kind.
    pub kind: CallKind,
    /// A macro's name.
    pub name: Option<Arc<str>>,
    /// Where it is.
    pub position: Position,
}

/// An instruction in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Emitted {
    /// One of the object's sections.
    pub section: u32,
    /// Its place there.
    pub offset: u64,
    /// Its size in bytes.
    pub length: u8,
    /// It was assembled for waves of 64 lanes only.
    pub wave64: bool,
    /// Its statement.
    pub position: Position,
}

/// What a name was defined as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    /// A label.
    Label {
        /// One of the object's sections.
        section: u32,
        /// Its place there.
        offset: u64,
    },
    /// A symbol set to an expression. Each assignment is a definition.
    Variable {
        /// Its value, if that was a known number at the time.
        value: Option<i64>,
    },
    /// A macro.
    Macro {
        /// Their names.
        parameters: Vec<String>,
    },
    /// An `.amdhsa_kernel` block, under the kernel's name.
    Kernel {
        /// As written, before rounding.
        next_free_vgpr: u32,
        /// As written, before rounding.
        next_free_sgpr: u32,
    },
}

/// The definition of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// The name.
    pub name: Vec<u8>,
    /// Its statement.
    pub position: Position,
    /// What it is.
    pub kind: DefinitionKind,
}

/// The main file or an included one.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// As messages show it.
    pub name: Arc<str>,
    /// Its bytes, exactly.
    pub text: Arc<[u8]>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub(crate) fn new(name: Arc<str>, text: Arc<[u8]>) -> Self {
        Self { name, text, line_starts: OnceLock::new() }
    }

    /// The byte offset of a line, which is counted from 1. The first starts after any byte order mark.
    pub fn line_start(&self, line: u32) -> usize {
        let starts = self.line_starts.get_or_init(|| {
            let first = self.text.len() - reader::without_bom(&self.text).len();
            [first].into_iter().chain(memchr::memchr_iter(b'\n', &self.text).map(|end| end + 1)).collect()
        });
        starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(self.text.len())
    }

    /// A line with its comments and without its end.
    pub fn line(&self, line: u32) -> &[u8] {
        let rest = &self.text[self.line_start(line)..];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        line.trim_suffix(b"\r")
    }
}

/// Where everything was written.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// The main file, then those it includes.
    pub files: Vec<SourceFile>,
    /// What positions refer to.
    pub calls: Vec<Call>,
    /// In the order they were assembled.
    pub instructions: Vec<Emitted>,
    /// In the order they were assembled, but for kernels whose values refer ahead.
    pub definitions: Vec<Definition>,
}

/// The calls that a message shows at each end of a long chain.
const CHAIN_ENDS: usize = 6;

impl SourceMap {
    /// A position's line as it stands in its file, with its comments.
    pub fn line(&self, position: Position) -> &[u8] {
        self.files[position.file as usize].line(position.line)
    }

    /// A position's line, with the statement as the span.
    pub fn place(&self, position: Position) -> Place {
        let line = self.line(position);
        let statement = &line[..reader::comment_start(line).unwrap_or(line.len())];
        let span = statement.len() - statement.trim_ascii_start().len()..statement.trim_ascii_end().len();
        Place::new(self.files[position.file as usize].name.clone(), position.line, line, span)
    }

    /// The calls that led to a position, innermost first.
    pub fn calls_to(&self, position: Position) -> impl Iterator<Item = &Call> {
        let call = |position: Position| position.call.map(|call| &self.calls[call as usize]);
        std::iter::successors(call(position), move |inner| call(inner.position))
    }

    /// [`Self::calls_to`] for a message. The middle of a long chain is left out.
    pub fn chain(&self, position: Position) -> Vec<Origin> {
        let count = self.calls_to(position).count();
        let shown = self.calls_to(position).enumerate().filter(|(at, _)| *at < CHAIN_ENDS || at + CHAIN_ENDS >= count);
        let origin = |(at, call): (usize, &Call)| {
            let mut message = match (call.kind, &call.name) {
                (CallKind::Include, _) => "in the file included here".into(),
                (_, Some(name)) => format!("in this call of the macro '{name}'"),
                (_, None) => "in this repeat".into(),
            };
            if at > CHAIN_ENDS && at + CHAIN_ENDS == count {
                message += &format!(", after {} levels that are not shown", at - CHAIN_ENDS);
            }
            Origin { message, place: self.place(call.position) }
        };
        shown.map(origin).collect()
    }

    /// The line of the main file that led to a position.
    pub fn outermost(&self, position: Position) -> Position {
        self.calls_to(position).last().map_or(position, |call| call.position)
    }
}
