//! Showing errors, warnings and notes.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clap::ValueEnum;
use gfxasm_asm::{Diagnostic, Place, Severity};
use serde_json::{Map, Value, json};
use std::io::{self, BufWriter, Write};

/// The value of `--format`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// JSON Lines
    Json,
}

/// How messages look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A title above an annotated excerpt, on standard error.
    Rich,
    /// `file:line:column: error:`, then the line and a marker, on standard error.
    Plain,
    /// One object a line, on standard output.
    Json,
}

impl From<Format> for Style {
    fn from(format: Format) -> Self {
        match format {
            Format::Text => Self::Rich,
            Format::Json => Self::Json,
        }
    }
}

/// Past this many messages nobody reads excerpts, and the plain style is many times quicker.
const RICH_MESSAGES: usize = 200;

/// Writes messages. They are buffered until it is dropped.
pub struct Reporter {
    style: Style,
    out: BufWriter<Box<dyn Write>>,
    colour: bool,
    shown: usize,
}

impl Reporter {
    /// A reporter on the style's usual stream.
    pub fn new(style: impl Into<Style>) -> Self {
        let style = style.into();
        if style == Style::Json { Self::on_stdout(style) } else { Self::on_stderr(style) }
    }

    /// A reporter for messages that are a command's result.
    pub fn on_stdout(style: Style) -> Self {
        let choice = anstream::AutoStream::choice(&io::stdout());
        Self::on(style, Box::new(io::stdout()), choice)
    }

    /// A reporter that keeps clear of standard output.
    pub fn on_stderr(style: Style) -> Self {
        let choice = anstream::AutoStream::choice(&io::stderr());
        Self::on(style, Box::new(io::stderr()), choice)
    }

    fn on(style: Style, out: Box<dyn Write>, choice: anstream::ColorChoice) -> Self {
        Self { style, out: BufWriter::new(out), colour: choice != anstream::ColorChoice::Never, shown: 0 }
    }

    /// Shows a message.
    pub fn emit(&mut self, diagnostic: &Diagnostic) {
        self.emit_with(diagnostic, []);
    }

    /// Shows a message, with more keys for its JSON object.
    pub fn emit_with(&mut self, diagnostic: &Diagnostic, keys: impl IntoIterator<Item = (&'static str, Value)>) {
        self.shown += 1;
        // There is nowhere to report that reporting failed.
        let _ = match self.style {
            Style::Json => self.json(diagnostic, keys),
            Style::Rich if self.shown <= RICH_MESSAGES => self.rich(diagnostic),
            Style::Rich | Style::Plain => self.plain(diagnostic),
        };
    }

    fn json(
        &mut self,
        diagnostic: &Diagnostic,
        keys: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> io::Result<()> {
        let describe = |object: &mut Map<String, Value>, message: &str, place: Option<&Place>| {
            object.insert("message".into(), message.into());
            if let Some(place) = place {
                object.insert("file".into(), json!(*place.file));
                object.insert("line".into(), place.line.into());
                object.insert("column".into(), place.column().into());
                object.insert("length".into(), place.span.len().into());
                object.insert("text".into(), json!(place.text));
            }
        };
        let mut object: Map<_, _> = keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        object.insert("severity".into(), diagnostic.severity.name().into());
        describe(&mut object, &diagnostic.message, diagnostic.place.as_ref());
        for (key, text) in [("help", &diagnostic.help), ("replacement", &diagnostic.replacement)] {
            object.extend(text.iter().map(|text| (key.to_owned(), json!(text))));
        }
        if !diagnostic.chain.is_empty() {
            let chain = diagnostic.chain.iter().map(|origin| {
                let mut object = Map::new();
                describe(&mut object, &origin.message, Some(&origin.place));
                object
            });
            object.insert("chain".into(), chain.collect());
        }
        serde_json::to_writer(&mut self.out, &object)?;
        self.out.write_all(b"\n")
    }

    fn rich(&mut self, diagnostic: &Diagnostic) -> io::Result<()> {
        fn excerpt<'a>(place: &'a Place) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
            let marker = AnnotationKind::Primary.span(place.span.clone());
            Snippet::source(&place.text).path(&*place.file).line_start(place.line as usize).annotation(marker)
        }
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let main = Group::with_title(level.primary_title(&diagnostic.message))
            .elements(diagnostic.place.iter().map(excerpt))
            .elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))));
        let chain = diagnostic
            .chain
            .iter()
            .map(|origin| Level::NOTE.secondary_title(printable(&origin.message)).element(excerpt(&origin.place)));
        let groups: Vec<_> = [main].into_iter().chain(chain).collect();
        let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
        writeln!(self.out, "{}\n", renderer.render(&groups))
    }

    fn plain(&mut self, diagnostic: &Diagnostic) -> io::Result<()> {
        let message = match &diagnostic.help {
            Some(help) => &format!("{}; {help}", diagnostic.message),
            None => &diagnostic.message,
        };
        self.plain_entry(diagnostic.severity, message, diagnostic.place.as_ref())?;
        let mut chain = diagnostic.chain.iter();
        chain.try_for_each(|origin| self.plain_entry(Severity::Note, &origin.message, Some(&origin.place)))
    }

    fn plain_entry(&mut self, severity: Severity, message: &str, place: Option<&Place>) -> io::Result<()> {
        let (start, end) = match severity {
            _ if !self.colour => ("", ""),
            Severity::Error => ("\x1b[1;31m", "\x1b[0m"),
            Severity::Warning => ("\x1b[1;33m", "\x1b[0m"),
            Severity::Note => ("\x1b[1;36m", "\x1b[0m"),
        };
        let (severity, message) = (severity.name(), printable(message));
        let Some(place) = place else { return writeln!(self.out, "{start}{severity}:{end} {message}") };
        let indent: String = place.text[..place.span.start].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let tail = "~".repeat(place.text[place.span.clone()].chars().count().saturating_sub(1));
        let (file, text) = (printable(&place.file), printable(&place.text));
        writeln!(self.out, "{file}:{}:{}: {start}{severity}:{end} {message}", place.line, place.column())?;
        writeln!(self.out, "{text}\n{indent}{start}^{tail}{end}")
    }
}

/// Text from an input, without the control characters that would steer a terminal.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}
