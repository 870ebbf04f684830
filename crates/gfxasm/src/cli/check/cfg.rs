//! `gfxasm cfg`

use super::each_object;
use crate::check::{FlowError, draw_object, draw_source};
use crate::cli::report::{Reporter, Style};
use crate::cli::source::SourceOptions;
use crate::cli::{Failure, Outcome, TargetOptions, files};
use crate::disassemble::{Chosen, container};
use clap::Args;

use std::path::PathBuf;

/// Draw a kernel's control flow and register pressure
#[derive(Args)]
pub struct Cfg {
    /// A source, a code object, or a library or bundle that holds one
    file: PathBuf,
    /// The kernel or function, if there are several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Where to write the SVG
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    source: SourceOptions,
}

impl Cfg {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.file)?;
        let picture = if container::is_binary(&bytes) { self.of_binary(&bytes) } else { self.of_source(&bytes) };
        files::write(&self.output, picture?.as_bytes())
    }

    fn refuse(&self, error: &FlowError) -> Failure {
        match (&self.kernel, error) {
            (_, FlowError::Source(diagnostics)) => {
                let mut reporter = Reporter::new(Style::Rich);
                diagnostics.iter().for_each(|diagnostic| reporter.emit(diagnostic));
                Failure::Reported
            }
            (Some(name), FlowError::Choose(_)) => {
                Failure::in_file(&self.file, format_args!("no function is named '{name}'; {error}"))
            }
            (None, FlowError::Choose(names)) if !names.is_empty() => {
                Failure::in_file(&self.file, format_args!("with --kernel, {error}"))
            }
            _ => Failure::in_file(&self.file, error),
        }
    }

    fn of_source(&self, text: &[u8]) -> Outcome<String> {
        let (options, name) = (self.source.options(&self.target)?, self.kernel.as_deref().map(str::as_bytes));
        draw_source(&files::name(&self.file), text, &options, name).map_err(|error| self.refuse(&error))
    }

    fn of_binary(&self, bytes: &[u8]) -> Outcome<String> {
        let mut first: Option<(String, _)> = None;
        let mut draw = |chosen: &Chosen<'_>, target| {
            if let Some((_, earlier)) = first.as_ref().filter(|first| first.1 != target || self.kernel.is_none()) {
                let advice = "choose one with --mcpu and --kernel";
                return Err(Failure::in_file(
                    &self.file,
                    format_args!("code objects for {earlier} and {target} both match; {advice}"),
                ));
            }
            let name = match chosen.named_kernels.as_deref() {
                Some([kernel]) => Some(kernel.name),
                _ => self.kernel.as_deref().map(str::as_bytes),
            };
            first.get_or_insert((
                draw_object(&chosen.object, target, name).map_err(|error| self.refuse(&error))?,
                target,
            ));
            Ok(())
        };
        // A selection knows kernels by their C++ names too, but no other functions.
        let is_function = container::CodeObject::parse(bytes).is_ok_and(|object| {
            object.symbols.iter().any(|symbol| Some(symbol.name) == self.kernel.as_deref().map(str::as_bytes))
        });
        each_object(&self.file, bytes, &self.target, self.kernel.clone().filter(|_| !is_function), &mut draw)?;
        first.map(|first| first.0).ok_or_else(|| Failure::in_file(&self.file, "it holds no code"))
    }
}
