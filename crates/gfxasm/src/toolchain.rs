//! One entry for each job, whatever the input is.

use crate::Target;
use crate::assemble::{Assembled, Assembler, Diagnostic, Errors, Input, Options, Output, Place};
use crate::check::{self, Checks, Finding, Report};
use crate::disassemble::{self, Disassembler, Selection, Style, container};
use crate::instruction::ParseError;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

/// Assembles, disassembles and checks with one set of settings, and reports every failure as diagnostics. The Python
/// and C interfaces are shells over it, so it also works in a process that has forked.
///
/// ```
/// use gfxasm::Toolchain;
/// use gfxasm::assemble::{Input, Output};
///
/// let mut toolchain = Toolchain::new(Some("gfx1100"), "+wavefrontsize64")?;
/// toolchain.raw = true;
/// let source = Input { name: "load.s", bytes: b"s_load_b32 s2, s[0:1]\nv_mov_b32 v0, s2" };
/// let code = toolchain.assemble(&[source], Output::Raw)?.bytes;
///
/// assert!(toolchain.disassemble(&code, None, None, Default::default())?.contains("v_mov_b32_e32 v0, s2"));
/// let (_, finding) = &toolchain.check("load.bin", &code, Default::default())?[0];
/// assert_eq!((finding.site.address, &*finding.cure[0]), (8, "s_waitcnt lgkmcnt(0)"));
/// # Ok::<(), gfxasm::Errors>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    /// For sources. The target and its attributes also apply to binaries.
    pub options: Options,
    /// What is disassembled or checked is bare machine code.
    pub raw: bool,
}

impl Toolchain {
    /// Takes a name such as `gfx90a:xnack-`, unless each input names its own, and modes such as `+wavefrontsize64`.
    pub fn new(target: Option<&str>, attributes: &str) -> Result<Self, Errors> {
        let target = target.map(|id| Target::from_id(id)?.with_attributes(attributes)).transpose().map_err(refusal)?;
        Ok(Self { options: Options { target, attributes: attributes.into(), ..Options::default() }, raw: false })
    }

    /// The target, for input that cannot name its own.
    pub fn target(&self) -> Result<Target, Errors> {
        let target = self.options.target.ok_or_else(|| refusal("bare code needs a target, such as gfx942"))?;
        target.with_attributes(&self.options.attributes).map_err(refusal)
    }

    /// The code objects for its target, narrowed to those with a kernel or at an index.
    pub fn selection(&self, kernel: Option<String>, index: Option<usize>) -> Selection {
        Selection { target: self.options.target, attributes: self.options.attributes.clone(), kernel, index }
    }

    /// See [`Assembler::build`].
    pub fn assemble(&self, inputs: &[Input<'_>], output: Output) -> Result<Assembled, Errors> {
        let build = || Assembler { options: self.options.clone(), ..Assembler::default() }.build(inputs, output);
        match inputs.len() {
            0 => Err(refusal("there is no input")),
            1 => build(),
            _ => on_own_threads(build)?,
        }
    }

    /// Lists bare code, or the one code object that [`Self::selection`] matches.
    pub fn disassemble(
        &self,
        binary: &[u8],
        kernel: Option<String>,
        index: Option<usize>,
        style: Style,
    ) -> Result<String, Errors> {
        let mut text = Vec::new();
        self.write_listing(binary, kernel, index, style, &mut text)?;
        Ok(disassemble::into_text(text))
    }

    /// Like [`Self::disassemble`], without holding the listing in memory, which is faster for a large one.
    pub fn write_listing(
        &self,
        binary: &[u8],
        kernel: Option<String>,
        index: Option<usize>,
        style: Style,
        out: &mut (dyn Write + Send),
    ) -> Result<(), Errors> {
        let mut disassembler = Disassembler { style, ..Disassembler::default() };
        match self.raw {
            true if kernel.is_some() || index.is_some() => Err(refusal("bare code has no kernels or code objects")),
            true => disassembler.write_raw(binary, self.target()?, out).map_err(refusal),
            false => Ok(disassembler.write_file(binary, &self.selection(kernel, index), out)?),
        }
    }

    /// Checks source, bare code or every code object of a binary. Each finding comes with the index of its code object,
    /// if the file holds more than that object.
    pub fn check(&self, name: &str, input: &[u8], checks: Checks<'_>) -> Result<Vec<(Option<usize>, Finding)>, Errors> {
        for id in checks.allowed {
            check::known_rule(id).map_err(|cause| refusal(format_args!("'{}': {cause}", id.escape_debug())))?;
        }
        let mut findings = Vec::new();
        let keep = |object: Option<(usize, Target)>, report: Report| {
            findings.extend(report.findings.into_iter().map(|finding| (object.map(|(index, _)| index), finding)));
        };
        on_own_threads(|| self.check_each(name, input, checks, keep))??;
        Ok(findings)
    }

    /// Like [`Self::check`], with a report as soon as each code object is done.
    pub(crate) fn check_each(
        &self,
        name: &str,
        input: &[u8],
        checks: Checks<'_>,
        mut visit: impl FnMut(Option<(usize, Target)>, Report),
    ) -> Result<(), Errors> {
        if self.raw {
            visit(None, check::check_code(input, self.target()?, checks));
        } else if container::is_binary(input) {
            let selection = self.selection(None, None);
            let visited = selection.visit(input, |chosen| {
                let target = check::target_of(&chosen, &selection)?;
                let object = (chosen.found.bytes().len() != input.len()).then_some((chosen.found.origin.index, target));
                visit(object, check::check_object(&chosen.object, target, checks));
                Ok::<(), disassemble::Error>(())
            });
            visited.map_err(|error| refusal(format_args!("{name}: {error}")))?;
        } else {
            let report = check::check_source(name, input, &self.options, checks);
            visit(None, report.map_err(|diagnostics| Errors { diagnostics })?);
        }
        Ok(())
    }
}

/// Rayon's global threads do not survive a fork, and work that waited for them would hang. So each process has its own.
fn on_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Errors> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (process, mut kept) = (std::process::id(), POOL.lock().unwrap_or_else(PoisonError::into_inner));
    let pool = match *kept {
        Some((owner, pool)) if owner == process => pool,
        _ => Box::leak(Box::new(ThreadPoolBuilder::new().build().map_err(refusal)?)),
    };
    *kept = Some((process, pool));
    drop(kept);
    Ok(pool.install(work))
}

fn refusal(cause: impl std::fmt::Display) -> Errors {
    Errors { diagnostics: vec![Diagnostic::error(cause.to_string())] }
}

impl From<disassemble::Error> for Errors {
    fn from(error: disassemble::Error) -> Self {
        refusal(error)
    }
}

impl Errors {
    /// The error of [`crate::instruction::parse`] in `text`, as the assembler would give it.
    pub fn in_statement(text: &str, error: ParseError) -> Self {
        let gfxasm_syntax::Details { span, message, help, replacement } = *error.0;
        let place = Some(Place::new("<instruction>".into(), 1, text.as_bytes(), span));
        Self { diagnostics: vec![Diagnostic { place, help, replacement, ..Diagnostic::error(message) }] }
    }
}
