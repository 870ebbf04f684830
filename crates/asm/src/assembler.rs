//! One pass: statements in, section contents out.

use crate::directives::{self, Conditions, Directive, Includes, Kernels, RegisterCounts};
use crate::dwarf::Debug;
use crate::expression::{Programs, Trees};
use crate::fixups::Fixup;
use crate::macros::Macros;
use crate::passes::{Assumptions, Guess};
use crate::reader::{Reader, Scanner, Start, Statement};
use crate::repeats::{LONG, Repeats, SHORT};
use crate::sections::Sections;
use crate::symbols::{State, SymbolId, Symbols};
use crate::{Assembly, Call, CallKind, Definition, DefinitionKind, Options, Position, Product};
use crate::{Severity, SourceFile, SourceMap, limits, strings};
use foldhash::HashMap;
use gfxasm_isa::{Processor, Target};
use gfxasm_syntax::{Cursor, Error, Memo, Sheet, is_name_start};
use std::{ops::Range, sync::Arc};

pub type Outcome = Result<(), Error>;

pub struct Assembler<'a> {
    pub options: &'a Options,
    pub assumed: &'a Assumptions,
    pub main_text: &'a [u8],
    /// A placeholder while `assumed` has none.
    pub target: Target,
    pub out: Assembly,
    pub map: SourceMap,
    pub listing: Sheet,
    pub write_listing: &'a mut dyn FnMut(&[u8]),

    pub symbols: Symbols,
    /// How many labels each number has had.
    pub numeric_labels: HashMap<Box<[u8]>, u32>,
    pub trees: Trees,
    pub programs: Programs,
    pub sections: Sections,
    pub fixups: Vec<Fixup>,
    pub guesses: Vec<Guess>,
    pub macros: Macros,
    pub conditions: Conditions,
    pub includes: Includes,
    pub kernels: Kernels,
    pub counts: RegisterCounts,
    pub extras: directives::Extras,
    pub debug: Debug,
    /// Taken out while an instruction is read, because the assembler is then its scope.
    pub memo: Option<Box<Memo>>,
    /// Only lines that change no count of registers are kept.
    pub repeats: (Repeats<SHORT>, Repeats<LONG>),

    pub position: Position,
    pub depth: usize,
    /// The calls before this one may be referred to by a kept position.
    pub calls_kept: usize,
    /// Leave the innermost macro or repeat.
    pub exiting: bool,
    /// `.end` was read.
    pub ended: bool,
    /// Give up.
    pub stopped: bool,
    /// Give up, and start again with these.
    pub restart: Option<Assumptions>,
    pub finishing: bool,

    pub errors: usize,
    pub nested_messages: usize,
    pub searches: u32,
    /// The size of the files that have been opened.
    pub bytes_read: usize,
    pub work: u64,
    pub next_check: u64,
    pub other_memory: usize,
}

impl<'a> Assembler<'a> {
    pub fn new(
        name: &str,
        main_text: &'a [u8],
        options: &'a Options,
        assumed: &'a Assumptions,
        write_listing: &'a mut dyn FnMut(&[u8]),
    ) -> Self {
        let placeholder = || Target::new(Processor::all().next().expect("the description has processors"));
        let mut assembler = Self {
            options,
            assumed,
            main_text,
            memo: None,
            repeats: Default::default(),
            target: assumed.target.unwrap_or_else(placeholder),
            out: Assembly { target: assumed.target, ..Assembly::default() },
            map: SourceMap { files: vec![SourceFile::new(name.into(), Arc::default())], ..SourceMap::default() },
            listing: Sheet::default(),
            write_listing,
            symbols: Symbols::default(),
            numeric_labels: HashMap::default(),
            trees: Trees::default(),
            programs: Programs::default(),
            sections: Sections::new(),
            fixups: Vec::new(),
            guesses: Vec::new(),
            macros: Macros::default(),
            conditions: Conditions::default(),
            includes: Includes::default(),
            kernels: Kernels::default(),
            counts: RegisterCounts::default(),
            extras: directives::Extras::default(),
            debug: Debug::new(options),
            position: Position::default(),
            depth: 0,
            calls_kept: 0,
            exiting: false,
            ended: false,
            stopped: false,
            restart: None,
            finishing: false,
            errors: 0,
            nested_messages: 0,
            searches: 0,
            bytes_read: 0,
            work: 0,
            next_check: 0,
            other_memory: 0,
        };
        if assembler.is_listed() {
            // Growing from nothing would touch each page twice, and in small pages.
            assembler.sections.current.data.reserve((main_text.len() / 8).min(1 << 20));
            assembler.listing = Sheet::for_stream(2 * main_text.len());
        }
        assembler.predefine_symbols();
        assembler.name_section(0);
        assembler
    }

    pub fn read_main_file(&mut self) {
        self.read_text(self.main_text);
        if !self.stopped {
            self.close_conditions();
            self.close_kernel_at_end();
        }
    }

    pub fn read_text(&mut self, text: &[u8]) {
        self.expect_bytes(text.len());
        // Read as one line, such a file would vanish into its first comment.
        let first_line = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
        if memchr::memchr(b'\r', first_line.trim_ascii_end()).is_some() {
            let error = Error::new(0..0, "this file ends its lines with CR alone").with_help("save it with LF or CRLF");
            self.report_at(Position { line: 1, ..self.position }, error);
            self.stopped = true;
            return;
        }
        let mut reader = Reader::Text(Scanner::new(text));
        self.read(&mut reader);
        if let Reader::Text(Scanner { open_comment: Some(line), .. }) = reader {
            self.report_at(Position { line, ..self.position }, Error::new(0..0, "this comment has no closing */"));
        }
    }

    /// Assembles statements until there are no more, or something says to leave.
    pub fn read(&mut self, reader: &mut Reader<'_>) {
        let mut scratch = self.macros.spare_buffers.pop().unwrap_or_default();
        while !(self.exiting | self.ended | self.stopped)
            && let Some(statement) = reader.next(&mut scratch, self.conditions.skipping)
        {
            self.position.line = statement.line;
            let outcome = self.charge(statement.text.len()).and_then(|()| self.statement(statement, reader));
            if let Err(error) = outcome {
                self.report(Severity::Error, error, statement.text);
            }
        }
        self.macros.spare_buffers.push(scratch);
    }

    /// Runs `read` on the lines that the current statement brings in from a file.
    #[inline]
    pub fn nested(
        &mut self,
        kind: CallKind,
        name: Option<Arc<str>>,
        file: u32,
        span: Range<usize>,
        read: impl FnOnce(&mut Self),
    ) -> Outcome {
        if self.depth >= limits::NESTING {
            return Err(
                self.fatal(span, format!("macros, repeats and includes nest more than {} deep", limits::NESTING))
            );
        }
        let (position, call, conditions) = (self.position, self.map.calls.len(), self.conditions.depth());
        self.map.calls.push(Call { kind, name, position });
        self.position = Position { file, line: 0, call: Some(call as u32) };
        self.depth += 1;
        read(self);
        self.depth -= 1;
        if kind != CallKind::Include && std::mem::take(&mut self.exiting) {
            self.conditions.unwind(conditions);
        }
        self.map.calls.truncate(call.max(self.calls_kept));
        self.position = position;
        Ok(())
    }

    /// Whether the statement in hand comes from a macro or a repeat.
    pub fn in_body(&self) -> bool {
        self.map.calls_to(self.position).next().is_some_and(|call| call.kind != CallKind::Include)
    }

    #[inline(always)]
    fn statement(&mut self, Statement { text, padded, start, .. }: Statement<'_>, reader: &mut Reader<'_>) -> Outcome {
        if let Some(outcome) = self.recalled_instruction(text, start.indent as usize, padded) {
            return outcome;
        }
        match self.foreseen_mnemonic(text) {
            Some((span, mnemonic)) => self.instruction(padded, text.len(), span, Some(mnemonic)),
            None => self.new_statement(text, start, padded, reader),
        }
    }

    #[inline(never)]
    fn new_statement(&mut self, text: &[u8], known: Start, padded: &[u8], reader: &mut Reader<'_>) -> Outcome {
        let mut cursor = known.cursor(text);
        if self.conditions.skipping {
            return self.skipped_statement(&mut { cursor }, known);
        }
        loop {
            let first = cursor.peek_after_blank();
            if !is_name_start(first) {
                if cursor.at >= text.len() || first == b'#' {
                    return Ok(());
                }
                cursor.at = self.unusual_start(cursor)?;
                continue;
            }
            let (start, name) = (cursor.at, known.name(&mut cursor).unwrap_or_else(|| cursor.long_name()));
            let span = start..cursor.at;
            match cursor.peek_after_blank() {
                b':' => {
                    cursor.at += 1;
                    self.label(name, span, text);
                    continue;
                }
                b'=' if cursor.byte(1) != b'=' && !(first == b'.' && directives::is_conditional(name)) => {
                    return self.assignment(name, span, &mut Cursor { text, at: cursor.at + 1 });
                }
                _ => {}
            }
            return match self.macros.find(name) {
                Some(definition) => self.call_macro(&definition, span, &mut { cursor }),
                None if first == b'.' => self.directive(name, span, &mut { cursor }, reader),
                None => self.instruction(padded, text.len(), span, None),
            };
        }
    }

    /// The cursor is after the `=`.
    #[inline(never)]
    fn assignment(&mut self, name: &[u8], span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        self.echo(&cursor.text[span.start..]);
        self.assign(name, span, cursor).and_then(|_| expect_end(cursor))
    }

    /// Reads a label that is a number or in quotes, or an assignment to a name in quotes. Gives where that ends.
    #[cold]
    fn unusual_start(&mut self, mut cursor: Cursor<'_>) -> Result<usize, Error> {
        let (start, mut ahead) = (cursor.at, cursor);
        let digits = ahead.take_while(|byte| byte.is_ascii_digit());
        if !digits.is_empty() && ahead.eat(b':') {
            let id = self.next_numeric_symbol(digits);
            self.echo_label(digits);
            return self.define_label(id, start..ahead.at).map(|()| ahead.at);
        }
        if cursor.byte(0) != b'"' {
            return Err(cursor.unexpected("an instruction, a directive or a label"));
        }
        let name = strings::name(&mut cursor)?;
        let span = start..cursor.at;
        if cursor.eat(b'=') {
            return self.assignment(&name, span, &mut cursor).map(|()| cursor.at);
        }
        cursor.expect(b':')?;
        self.echo_label(&cursor.text[span.clone()]);
        let id = self.symbols.intern(&name);
        self.define_label(id, span).map(|()| cursor.at)
    }

    /// The rest of the statement is good even if the label is not, so this reports its own error.
    #[inline(never)]
    fn label(&mut self, name: &[u8], span: Range<usize>, statement: &[u8]) {
        let outcome = if name == b"." {
            Err(Error::new(span, "'.' is the current address, and cannot be a label"))
        } else {
            self.echo_label(name);
            let id = self.symbols.intern(name);
            self.define_label(id, span)
        };
        if let Err(error) = outcome {
            self.report(Severity::Error, error, statement);
        }
    }

    pub fn define_label(&mut self, id: SymbolId, span: Range<usize>) -> Outcome {
        if self.symbols[id].state != State::Undefined {
            let error = Error::new(span, format!("{} is already defined", strings::show(self.symbols.name(id))));
            let help = "a label in a macro or repeat needs a new name each time: add \\@, or use a number such as 1:";
            return Err(if self.in_body() { error.with_help(help) } else { error });
        }
        let (section, offset) = self.sections.here();
        self.symbols.forget_section(id);
        self.symbols.define(id, State::Label { section, offset });
        self.record_definition(id, DefinitionKind::Label { section, offset });
        if self.debug.describes_source {
            self.describe_label(id);
        }
        Ok(())
    }

    #[inline]
    pub fn record_definition(&mut self, id: SymbolId, kind: DefinitionKind) {
        if self.options.source_map {
            let position = self.kept_position();
            self.map.definitions.push(Definition { name: self.symbols.name(id).to_vec(), position, kind });
        }
    }

    #[inline(never)]
    fn directive(
        &mut self,
        name: &[u8],
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
        reader: &mut Reader<'_>,
    ) -> Outcome {
        let written = &cursor.text[span.start..];
        if let Some(field) = name.strip_prefix(b".amdhsa_").filter(|_| self.kernels.is_open()) {
            self.echo(written);
            return self.kernel_field(field, span, cursor).and_then(|()| expect_end(cursor));
        }
        match directives::find(name) {
            Some(Directive::Output(run)) => {
                self.echo(written);
                run(self, cursor)?;
            }
            Some(Directive::Control(run)) => run(self, cursor)?,
            Some(Directive::Block(run)) => run(self, span, cursor, reader)?,
            Some(Directive::Conditional(conditional)) => self.conditional(conditional, span, cursor)?,
            None if !name.iter().any(u8::is_ascii_uppercase) => return Err(self.unknown_directive(name, span)),
            None => return self.directive(&name.to_ascii_lowercase(), span, cursor, reader),
        }
        expect_end(cursor)
    }

    /// Refuses contents in a section such as `.bss`.
    pub fn ensure_contents(&mut self, span: Range<usize>) -> Outcome {
        if !self.sections.current.nobits {
            return Ok(());
        }
        let name = strings::show(&self.sections.section().name);
        Err(Error::new(span, format!("the section {name} has no bytes in the file, so it can only hold zeros")))
    }

    #[inline]
    pub fn is_listed(&self) -> bool {
        matches!(self.options.product, Product::Listing { .. })
    }

    /// Copies a statement to the listing, if there is one.
    #[inline]
    pub fn echo(&mut self, text: &[u8]) {
        if self.is_listed() {
            [b"\t", text.trim_ascii_end(), b"\n"].into_iter().for_each(|part| self.listing.bytes(part));
        }
    }

    #[inline]
    fn echo_label(&mut self, name: &[u8]) {
        if self.is_listed() {
            [name, b":\n"].into_iter().for_each(|part| self.listing.bytes(part));
        }
    }
}

#[inline]
pub fn expect_end(cursor: &mut Cursor<'_>) -> Outcome {
    if cursor.at_end() { Ok(()) } else { Err(cursor.unexpected("the end of the line")) }
}
