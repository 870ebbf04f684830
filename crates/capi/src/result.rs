//! Results, laid out for C with the memory that they point to.

use gfxasm::assemble::{Assembled, Diagnostic, Errors, Severity};
use gfxasm::check::Finding;
use std::any::Any;
use std::ffi::{CString, c_char};
use std::ptr;

/// `gfxasm_status`
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    BadInput,
    BadCall,
    SmallBuffer,
    InternalError,
    Stopped,
}

/// `gfxasm_severity`
#[repr(C)]
enum Level {
    Note,
    Warning,
    Error,
}

/// `gfxasm_diagnostic`
#[repr(C)]
pub struct Message {
    text: *const c_char,
    pub message: *const c_char,
    help: *const c_char,
    file: *const c_char,
    kind: *const c_char,
    rule: *const c_char,
    address: u64,
    line: u32,
    column: u32,
    length: u32,
    severity: Level,
}

/// `gfxasm_result`
#[repr(C)]
pub struct View {
    data: *const u8,
    size: usize,
    pub diagnostics: *const Message,
    diagnostic_count: usize,
    pub error_count: usize,
    pub status: Status,
}

/// C sees only its first member.
#[repr(C)]
pub struct Owner {
    pub view: View,
    data: Vec<u8>,
    messages: Vec<Message>,
    strings: Vec<Vec<u8>>,
}

pub struct Failure(Status, Vec<Diagnostic>);

impl Failure {
    pub fn bad_call(message: &str) -> Self {
        Self(Status::BadCall, vec![Diagnostic::error(message)])
    }

    pub fn stopped() -> Self {
        Self(Status::Stopped, vec![Diagnostic::error("the writer stopped the listing")])
    }

    pub fn internal(panic: &(dyn Any + Send)) -> Self {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Self(
            Status::InternalError,
            vec![Diagnostic::error(format!("a fault in gfxasm: {}", cause.unwrap_or("unknown")))],
        )
    }
}

impl From<Errors> for Failure {
    fn from(errors: Errors) -> Self {
        Self(Status::BadInput, errors.diagnostics)
    }
}

impl Owner {
    fn new(status: Status, data: Vec<u8>, size: usize) -> Self {
        let view =
            View { data: ptr::null(), size, diagnostics: ptr::null(), diagnostic_count: 0, error_count: 0, status };
        Self { view, data, messages: Vec::new(), strings: Vec::new() }
    }

    pub fn failed(Failure(status, diagnostics): Failure) -> Self {
        let mut owner = Self::new(status, Vec::new(), 0);
        diagnostics.iter().for_each(|diagnostic| owner.add(diagnostic, None));
        owner
    }

    pub fn assembled(Assembled { bytes, warnings, printed, .. }: Assembled) -> Self {
        let size = bytes.len();
        let mut owner = Self::new(Status::Ok, bytes, size);
        warnings.iter().for_each(|warning| owner.add(warning, None));
        String::from_utf8_lossy(&printed)
            .lines()
            .for_each(|line| owner.add(&Diagnostic::new(Severity::Note, line), None));
        owner
    }

    pub fn text(text: String) -> Self {
        let size = text.len();
        Self::new(Status::Ok, (text + "\0").into_bytes(), size)
    }

    pub fn findings(findings: &[(Option<usize>, Finding)]) -> Self {
        let mut owner = Self::new(Status::Ok, Vec::new(), 0);
        findings.iter().for_each(|(_, finding)| owner.add(&finding.diagnostic, Some(finding)));
        owner
    }

    pub fn into_raw(self) -> *mut Self {
        let mut owner = Box::new(self);
        owner.view.data = if owner.view.status == Status::Ok { owner.data.as_ptr() } else { ptr::null() };
        (owner.view.diagnostics, owner.view.diagnostic_count) = (owner.messages.as_ptr(), owner.messages.len());
        Box::into_raw(owner)
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        let bytes = CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default().into_bytes_with_nul();
        let start = bytes.as_ptr().cast();
        self.strings.push(bytes);
        start
    }

    fn add(&mut self, diagnostic: &Diagnostic, finding: Option<&Finding>) {
        let place = diagnostic.place.as_ref();
        let mut text = finding.map_or_else(|| diagnostic.to_string(), Finding::to_string);
        text.extend(diagnostic.chain.iter().map(|origin| format!("\n{}: note: {}", origin.place, origin.message)));
        self.view.error_count += usize::from(diagnostic.severity == Severity::Error);
        let message = Message {
            text: self.keep(&text),
            message: self.keep(&diagnostic.message),
            help: self.keep(diagnostic.help.as_deref().unwrap_or("")),
            file: self.keep(place.map_or("", |place| &place.file)),
            kind: self.keep(finding.map_or("", |finding| finding.rule.kind.name())),
            rule: self.keep(finding.map_or("", |finding| finding.rule.id)),
            address: finding.map_or(0, |finding| finding.site.address),
            line: place.map_or(0, |place| place.line),
            column: place.map_or(0, |place| place.column() as u32),
            length: place.map_or(0, |place| place.span.len() as u32),
            severity: match diagnostic.severity {
                Severity::Note => Level::Note,
                Severity::Warning => Level::Warning,
                Severity::Error => Level::Error,
            },
        };
        self.messages.push(message);
    }
}
