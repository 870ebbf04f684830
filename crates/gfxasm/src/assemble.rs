//! Source text to machine code, a relocatable object or a loadable code object.
//!
//! ```
//! use gfxasm::assemble::{Assembler, Output};
//!
//! let assembler = Assembler::for_target("gfx942")?.define("lanes", 64);
//! let code = assembler.assemble("s_movk_i32 s0, lanes - 1\ns_endpgm", Output::Raw)?;
//! assert_eq!(code.bytes, [0x3f, 0x00, 0x00, 0xb0, 0x00, 0x00, 0x81, 0xbf]);
//!
//! let errors = assembler.assemble("s_nop 0\ns_branch nowhere", Output::Raw).unwrap_err();
//! let place = errors.diagnostics[0].place.as_ref().unwrap();
//! assert_eq!((place.line, &place.text[place.span.clone()]), (2, "nowhere"));
//! # Ok::<(), gfxasm::assemble::Errors>(())
//! ```

pub use gfxasm_asm::{Diagnostic, DwarfOptions, Options, Origin, Place, Severity, limits};
pub use gfxasm_object::Os;
pub use gfxasm_object::link::{BuildId, Options as LinkOptions};

use crate::Target;
use gfxasm_asm::{Assembly, Product};
use gfxasm_object::link::{self, Linked};
use gfxasm_object::{Header, Object, constants::SHF_EXECINSTR};
use rayon::prelude::*;
use std::{collections::HashMap, fmt, path::PathBuf};

/// What to make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// The bytes of the one section that holds code.
    Raw,
    /// An ELF object, for a later link.
    Relocatable,
    /// The shared object that the HSA loader takes.
    #[default]
    Loadable,
}

/// Source text in any encoding that extends ASCII, or a relocatable ELF object.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// Its contents.
    pub bytes: &'a [u8],
}

/// A result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembled {
    /// The code, or the file.
    pub bytes: Vec<u8>,
    /// What is probably a mistake.
    pub warnings: Vec<Diagnostic>,
    /// The output of `.print`.
    pub printed: Vec<u8>,
    /// The files that were included.
    pub dependencies: Vec<PathBuf>,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors {
    /// Every error, with any warnings among them.
    pub diagnostics: Vec<Diagnostic>,
}

/// One line for each.
impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.diagnostics.iter().enumerate();
        lines.try_for_each(|(index, diagnostic)| write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" }))
    }
}

impl std::error::Error for Errors {}

/// Settings for any number of runs. The default takes its target from each source's `.amdgcn_target`.
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    /// For sources. The product follows from each run's [`Output`].
    pub options: Options,
    /// For [`Output::Loadable`].
    pub link: LinkOptions,
}

/// A file that is ready to be written.
pub(crate) enum Artifact {
    Raw(Vec<u8>),
    Relocatable(Object),
    Loadable(Linked),
}

/// All that comes of a run. It has an artifact unless it has errors.
#[derive(Default)]
pub(crate) struct Run {
    pub artifact: Option<Artifact>,
    pub diagnostics: Vec<Diagnostic>,
    pub printed: Vec<u8>,
    pub dependencies: Vec<PathBuf>,
}

impl Artifact {
    #[cfg(feature = "cli")]
    pub fn write(self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        match self {
            Self::Raw(code) => out.write_all(&code),
            Self::Relocatable(object) => object.write_elf(out),
            Self::Loadable(linked) => linked.write(out),
        }
    }

    fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Raw(code) => code,
            Self::Relocatable(object) => object.to_elf(),
            Self::Loadable(linked) => linked.into_bytes(),
        }
    }
}

impl Assembler {
    /// An assembler for a target.
    pub fn new(target: Target) -> Self {
        Self { options: Options { target: Some(target), ..Options::default() }, ..Self::default() }
    }

    /// An assembler for a name such as `gfx942` or `gfx90a:xnack-`.
    pub fn for_target(id: &str) -> Result<Self, Errors> {
        Target::from_id(id)
            .map(Self::new)
            .map_err(|error| Errors { diagnostics: vec![Diagnostic::error(error.to_string())] })
    }

    /// Sets a symbol before the first line of each source.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: i64) -> Self {
        self.options.symbols.push((name.into(), value));
        self
    }

    /// Adds a folder for `.include` and `.incbin` to search.
    #[must_use]
    pub fn include_directory(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.include_directories.push(path.into());
        self
    }

    /// Assembles one source, which messages call `<source>`.
    pub fn assemble(&self, text: impl AsRef<[u8]>, output: Output) -> Result<Assembled, Errors> {
        self.build(&[Input { name: "<source>", bytes: text.as_ref() }], output)
    }

    /// Assembles sources in parallel, and links them with any objects. Only a loadable output takes several inputs.
    ///
    /// ```
    /// use gfxasm::assemble::{Assembler, Input, Output};
    ///
    /// let assembler = Assembler::for_target("gfx1100")?;
    /// let library = assembler.assemble(".globl done\ndone: s_endpgm", Output::Relocatable)?;
    /// let inputs = [
    ///     Input { name: "main.s", bytes: b".extern done\ns_branch done" },
    ///     Input { name: "library.o", bytes: &library.bytes },
    /// ];
    /// assert!(assembler.build(&inputs, Output::Loadable)?.bytes.starts_with(b"\x7fELF"));
    /// # Ok::<(), gfxasm::assemble::Errors>(())
    /// ```
    pub fn build(&self, inputs: &[Input<'_>], output: Output) -> Result<Assembled, Errors> {
        match self.run(inputs, output) {
            Run { artifact: Some(artifact), diagnostics: warnings, printed, dependencies } => {
                Ok(Assembled { bytes: artifact.into_bytes(), warnings, printed, dependencies })
            }
            Run { diagnostics, .. } => Err(Errors { diagnostics }),
        }
    }

    pub(crate) fn run(&self, inputs: &[Input<'_>], output: Output) -> Run {
        if output != Output::Loadable && inputs.len() != 1 {
            let error = Diagnostic::error("bare code and relocatable objects are made from one input each");
            return Run { diagnostics: vec![error], ..Run::default() };
        }
        let product = match output {
            Output::Raw => Product::BareCode,
            Output::Relocatable => Product::Object,
            Output::Loadable => Product::LinkerInput,
        };
        let options = Options { product, ..self.options.clone() };
        let mut assemblies = map_in_parallel(inputs, |input| read_input(input, &options));

        let mut run = Run::default();
        for assembly in &mut assemblies {
            run.diagnostics.append(&mut assembly.diagnostics);
            run.printed.append(&mut assembly.printed);
            run.dependencies.append(&mut assembly.dependencies);
        }
        if run.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return run;
        }
        run.artifact = match output {
            Output::Loadable => self.link(inputs, assemblies, &mut run.diagnostics).map(Artifact::Loadable),
            Output::Relocatable => assemblies.pop().map(|assembly| Artifact::Relocatable(assembly.object)),
            Output::Raw => {
                let code = assemblies.pop().map(|assembly| only_code(assembly.object)).transpose();
                code.map_err(|error| run.diagnostics.push(Diagnostic::error(error))).ok().flatten().map(Artifact::Raw)
            }
        };
        run
    }

    fn link(
        &self,
        inputs: &[Input<'_>],
        assemblies: Vec<Assembly>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Linked> {
        let (mut objects, mut first_uses) = (Vec::new(), HashMap::new());
        for (index, (input, assembly)) in inputs.iter().zip(assemblies).enumerate() {
            first_uses.extend(assembly.undeclared.into_iter().map(|(name, first_use)| ((index, name), first_use)));
            objects.push(link::Input { name: input.name.into(), object: assembly.object });
        }
        match link::link(&objects, &self.link) {
            Ok(linked) => {
                diagnostics.extend(linked.warnings.iter().map(|warning| Diagnostic::new(Severity::Warning, warning)));
                Some(linked)
            }
            Err(errors) => {
                diagnostics.extend(errors.into_iter().map(|error| {
                    let first_use = error.undefined.and_then(|symbol| first_uses.remove(&symbol));
                    let diagnostic = first_use.unwrap_or_else(|| Diagnostic::error(error.message));
                    Diagnostic { help: diagnostic.help.or(error.help), ..diagnostic }
                }));
                None
            }
        }
    }
}

/// One item needs no threads, which would take longer to start than a small kernel takes to assemble.
pub(crate) fn map_in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if items.len() > 1 { items.par_iter().map(work).collect() } else { items.iter().map(work).collect() }
}

fn read_input(input: &Input<'_>, options: &Options) -> Assembly {
    if !Object::is_elf(input.bytes) {
        let mut assembly = gfxasm_asm::assemble(input.name, input.bytes, options);
        if assembly.may_exceed_registers && !assembly.has_errors() {
            assembly.diagnostics.extend(crate::check::overruns(input.name, input.bytes, options));
        }
        return assembly;
    }
    let failure = |cause: String| Assembly {
        diagnostics: vec![Diagnostic::error(format!("{}: {cause}", input.name))],
        ..Assembly::default()
    };
    let object = match Object::from_elf(input.bytes) {
        Ok(_) if options.product == Product::BareCode => {
            return failure("bare code is made from source, and this is an object".into());
        }
        Ok(object) => object,
        Err(error) => return failure(error.to_string()),
    };
    let fits = |target: &Target| match object.header.version() {
        Some(version @ 4..) => {
            let wanted = Header::new(target, Os::Hsa, version);
            // The high bits hold a generic target's version, which a target's name does not.
            object
                .header
                .combine(Header { flags: wanted.flags & 0xffff | object.header.flags & !0xffff, ..wanted })
                .is_some()
        }
        _ => object.header.target().is_some_and(|own| own.processor == target.processor),
    };
    match options.target.filter(|target| !fits(target)) {
        Some(target) => failure(format!("this object is for {}, not {target}", object.header)),
        None => Assembly { object, ..Assembly::default() },
    }
}

fn only_code(object: Object) -> Result<Vec<u8>, String> {
    let mut code = object.sections.into_iter().filter(|section| section.has(SHF_EXECINSTR) && section.size() != 0);
    match (code.next(), code.next()) {
        (Some(first), Some(second)) => {
            let [first, second] = [first, second].map(|section| String::from_utf8_lossy(&section.name).into_owned());
            Err(format!("bare code is one section, and there is code in both {first} and {second}"))
        }
        (first, _) => Ok(first.map(|section| section.data).unwrap_or_default()),
    }
}
