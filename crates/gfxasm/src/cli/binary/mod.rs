//! The commands that read binaries.

pub mod dis;
pub mod extract;
pub mod info;
mod library;
pub mod objdump;

use super::{Failure, Outcome, TargetOptions, files};
use crate::disassemble::{Chosen, Error, Selection};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

/// Smaller files are done before a progress bar could be read.
const PROGRESS_FROM: usize = 32 << 20;

/// A binary, and the flags that choose among its code objects.
#[derive(Args)]
pub struct Choice {
    /// A code object, offload bundle, host program or library, or archive
    pub file: PathBuf,
    #[command(flatten)]
    pub target: TargetOptions,
    /// Only this kernel, by its symbol or C++ name
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// Only this code object, as `info` numbers them
    #[arg(long, value_name = "INDEX")]
    pub object: Option<usize>,
}

/// Why a visit to a file's code objects stops.
enum Stop {
    Input(Error),
    Other(Failure),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

fn failure(path: &Path, error: Error) -> Failure {
    match error {
        Error::Output(error) => error.into(),
        error => Failure::in_file(path, error),
    }
}

/// What shows how far a file has been read. `busy_terminal` says that the output already shows that.
fn progress(file: &[u8], busy_terminal: bool) -> impl Fn(&Chosen<'_>) + Sync {
    let bar = (file.len() >= PROGRESS_FROM && !busy_terminal && io::stderr().is_terminal()).then(|| {
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left");
        let bar = ProgressBar::new(file.len() as u64).with_finish(ProgressFinish::AndClear);
        bar.with_style(style.expect("the template is valid"))
    });
    move |chosen| bar.iter().for_each(|bar| bar.set_position(chosen.found.origin.offset))
}

impl Choice {
    fn selection(&self) -> Outcome<Selection> {
        self.target.selection(self.kernel.clone(), self.object)
    }

    /// Calls `each` on each chosen code object.
    fn visit(&self, file: &[u8], busy_terminal: bool, mut each: impl FnMut(Chosen<'_>) -> Outcome) -> Outcome {
        let (selection, progress) = (self.selection()?, progress(file, busy_terminal));
        let step = |chosen: Chosen<'_>| {
            progress(&chosen);
            each(chosen).map_err(Stop::Other)
        };
        selection.visit(file, step).map_err(|stop| match stop {
            Stop::Input(error) => failure(&self.file, error),
            Stop::Other(failure) => failure,
        })
    }

    /// Writes a file for each chosen code object and prints its path. Nothing is written if one is damaged.
    fn write_each(
        &self,
        folder: &Path,
        extension: impl Fn(&Chosen<'_>) -> &'static str,
        mut write: impl FnMut(Chosen<'_>, &mut files::Output) -> Outcome,
    ) -> Outcome {
        let file = files::read(&self.file)?;
        self.visit(&file, true, |_| Ok(()))?;
        std::fs::create_dir_all(folder).map_err(|error| Failure::in_file(folder, error))?;
        // No part of a name comes from inside the file.
        let stem = self.file.file_name().filter(|_| !files::is_standard(&self.file)).unwrap_or("stdin".as_ref());
        let mut paths = String::new();
        self.visit(&file, false, |chosen| {
            let target = chosen.target.map_or("unknown".to_owned(), |target| target.to_string().replace(':', "_"));
            let mut name = stem.to_owned();
            name.push(format!(".{}.{target}.{}", chosen.found.origin.index, extension(&chosen)));
            let path = folder.join(name);
            let mut output = files::Output::create(&path)?;
            write(chosen, &mut output)?;
            paths += &format!("{}\n", path.display());
            output.finish()
        })?;
        files::write("-".as_ref(), paths.as_bytes())
    }
}
