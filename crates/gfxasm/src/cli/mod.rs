//! The command line.

mod binary;
mod blocks;
mod check;
mod completions;
mod examples;
pub mod files;
mod isa;
mod lsp;
pub mod report;
#[cfg(target_os = "linux")]
mod reserving;
mod source;

use crate::Target;
use crate::disassemble::Selection;
use clap::{Args, CommandFactory, Parser, Subcommand};
use gfxasm_asm::Diagnostic;
use report::{Reporter, Style};
use std::{ffi::OsString, fmt::Display, path::Path};

/// Assembler, linker, disassembler and checker for AMD GPU kernels.
#[derive(Parser)]
#[command(name = "gfxasm", bin_name = "gfxasm", version, after_help = examples::ALL)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

impl Arguments {
    /// With the flags and descriptions of every subcommand. Parsing makes only those of the one that it meets, which
    /// saves a tenth of a short run.
    fn whole_command() -> clap::Command {
        Self::command().mut_subcommands(|mut each| {
            each.build();
            each
        })
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(after_help = examples::AS)]
    As(source::assemble::As),
    #[command(after_help = examples::DIS)]
    Dis(binary::dis::Dis),
    #[command(after_help = examples::CHECK)]
    Check(check::Check),
    #[command(after_help = examples::FIX)]
    Fix(check::fix::Fix),
    #[command(after_help = examples::CFG)]
    Cfg(check::cfg::Cfg),
    #[command(after_help = examples::INFO)]
    Info(binary::info::Info),
    #[command(after_help = examples::EXTRACT)]
    Extract(binary::extract::Extract),
    Isa(isa::Isa),
    #[command(after_help = examples::LSP)]
    Lsp(lsp::Lsp),
    #[command(after_help = examples::COMPLETIONS)]
    Completions(completions::Completions),
    /// Stand in for llvm-objdump, with its flags and output
    #[command(disable_help_flag = true)]
    Objdump,
    /// Stand in for llvm-mc, with its flags and output
    #[command(disable_help_flag = true)]
    Mc,
    /// Stand in for clang's assemble and link steps, with its flags
    #[command(disable_help_flag = true)]
    Cc,
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::As(command) => command.run(),
            Self::Dis(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Fix(command) => command.run(),
            Self::Cfg(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Extract(command) => command.run(),
            Self::Objdump | Self::Mc | Self::Cc => Err(Failure::usage("a stand-in's name must be the first argument")),
            Self::Isa(command) => command.run(),
            Self::Lsp(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

/// Commands that read their own flags: the subcommand, the LLVM tool whose name also selects it, and its entry.
type StandIn = (&'static str, &'static str, fn(Vec<OsString>) -> Outcome);
const STAND_INS: &[StandIn] = &[
    ("objdump", "llvm-objdump", binary::objdump::run),
    ("mc", "llvm-mc", source::mc::run),
    ("cc", "clang", source::cc::run),
];

/// Why a command stops.
#[derive(Debug)]
pub enum Failure {
    /// The input has errors, which have been shown. Exit status 1.
    Reported,
    /// The input has this error. Exit status 1.
    Error(String),
    /// The command line is wrong. Exit status 2.
    Usage(String),
    /// Whoever read standard output has gone, as `head` does. Exit status 0.
    ClosedPipe,
}

/// The result of a command.
pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// An error in the input.
    pub fn error(message: impl Display) -> Self {
        Self::Error(message.to_string())
    }

    /// An error in a file.
    pub fn in_file(path: &Path, message: impl Display) -> Self {
        Self::Error(format!("{}: {message}", files::name(path)))
    }

    /// An error in the command line.
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::error(error) }
    }
}

impl From<lexopt::Error> for Failure {
    fn from(error: lexopt::Error) -> Self {
        Self::usage(error)
    }
}

/// The flags that choose a target.
#[derive(Args, Clone, Debug, Default)]
pub struct TargetOptions {
    /// The processor, such as gfx942 or gfx90a:xnack- [default: what the input names]
    #[arg(long, value_name = "NAME")]
    pub mcpu: Option<String>,
    /// Its modes, such as +wavefrontsize64,-xnack
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub mattr: Vec<String>,
}

impl TargetOptions {
    /// The target that the flags choose, if they name a processor.
    pub fn target(&self) -> Outcome<Option<Target>> {
        self.mcpu.as_ref().map(|id| self.adjust(Target::from_id(id).map_err(Failure::error)?)).transpose()
    }

    /// Like [`Self::target`], for input that cannot name its own processor.
    pub fn required(&self) -> Outcome<Target> {
        self.target()?.ok_or_else(|| Failure::usage("name the processor with --mcpu, such as --mcpu gfx942"))
    }

    /// Like [`Self::required`], with LLVM's defaults, for the stand-ins.
    pub fn as_llvm(&self) -> Outcome<Target> {
        self.adjust(Self { mattr: Vec::new(), ..self.clone() }.required()?.with_llvm_defaults())
    }

    /// The code objects that the flags choose, narrowed to those with a kernel or at an index.
    pub fn selection(&self, kernel: Option<String>, index: Option<usize>) -> Outcome<Selection> {
        Ok(Selection { target: self.target()?, attributes: self.mattr.join(","), kernel, index })
    }

    /// Applies `--mattr` to a target that came from the input.
    pub fn adjust(&self, target: Target) -> Outcome<Target> {
        target.with_attributes(&self.mattr.join(",")).map_err(Failure::error)
    }
}

/// Runs one command line and returns its exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let show = |message| Reporter::new(Style::Plain).emit(&Diagnostic::error(message));
    match dispatch(arguments) {
        Ok(()) | Err(Failure::ClosedPipe) => 0,
        Err(Failure::Reported) => 1,
        Err(Failure::Error(message)) => {
            show(message);
            1
        }
        Err(Failure::Usage(message)) => {
            if !message.is_empty() {
                show(message);
            }
            2
        }
    }
}

fn dispatch(mut arguments: Vec<OsString>) -> Outcome {
    let program = arguments.first().and_then(|path| Path::new(path).file_stem()?.to_str()).unwrap_or_default();
    // Installed tools carry their version: llvm-mc-22.
    let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    if let Some((.., run)) = STAND_INS.iter().find(|(_, tool, _)| *tool == program) {
        return run(arguments.split_off(1));
    }
    if let Some((.., run)) = STAND_INS.iter().find(|(name, ..)| arguments.get(1).is_some_and(|first| first == name)) {
        return run(arguments.split_off(2));
    }
    if arguments.get(1).is_some_and(|command| command == "as") {
        arguments = source::assemble::prepare_arguments(arguments)?;
    }
    match Arguments::try_parse_from(&arguments) {
        Ok(arguments) => arguments.command.run(),
        Err(error) => {
            Arguments::whole_command().try_get_matches_from(arguments).err().as_ref().unwrap_or(&error).print()?;
            if error.use_stderr() { Err(Failure::Usage(String::new())) } else { Ok(()) }
        }
    }
}
