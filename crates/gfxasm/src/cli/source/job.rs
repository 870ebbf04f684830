//! From files to files: what `as`, `cc` and `mc` share.

use crate::assemble::{Assembler, Diagnostic, Input, Output, Run, map_in_parallel};
use crate::cli::report::{Reporter, Style};
use crate::cli::{Failure, Outcome, files};
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// How to write a rule for Make.
#[derive(Default)]
pub struct DependencyFile {
    /// Without one, it is the output's with the extension `.d`.
    pub path: Option<PathBuf>,
    /// Without one, it is the output.
    pub target: Option<String>,
}

/// One command's work.
pub struct Job {
    pub assembler: Assembler,
    pub inputs: Vec<PathBuf>,
    pub kind: Output,
    /// For several relocatable objects, their folder. Without one they go in the working directory.
    pub output: Option<PathBuf>,
    pub dependencies: Option<DependencyFile>,
    pub style: Style,
}

impl Job {
    pub fn run(&self) -> Outcome {
        let tasks = self.tasks()?;
        let runs = map_in_parallel(&tasks, |(inputs, output)| self.make(inputs, output));
        let to_stdout = tasks.iter().any(|(_, output)| files::is_standard(output));
        let mut reporter = if to_stdout { Reporter::on_stderr(self.style) } else { Reporter::new(self.style) };
        let mut outcome = Ok(());
        for (run, written) in runs {
            // Standard output may be taken by the result, or by JSON.
            if to_stdout || self.style == Style::Json {
                io::stderr().write_all(&run.printed)
            } else {
                io::stdout().write_all(&run.printed)
            }?;
            run.diagnostics.iter().for_each(|diagnostic| reporter.emit(diagnostic));
            if let Err(Failure::Error(message)) = &written {
                reporter.emit(&Diagnostic::error(message));
                outcome = Err(Failure::Reported);
            } else {
                outcome = outcome.and(written);
            }
        }
        outcome
    }

    /// Each output, with its inputs.
    fn tasks(&self) -> Outcome<Vec<(&[PathBuf], PathBuf)>> {
        let is_folder = |path: &&PathBuf| self.inputs.len() > 1 || path.is_dir();
        if self.kind != Output::Relocatable || self.output.as_ref().is_some_and(|path| !is_folder(&path)) {
            if self.kind == Output::Raw && self.inputs.len() > 1 {
                return Err(Failure::usage("--raw takes one source"));
            }
            return Ok(vec![(&self.inputs, self.output.clone().unwrap_or_else(|| "a.out".into()))]);
        }
        if self.output.as_ref().is_some_and(|folder| !folder.is_dir()) {
            return Err(Failure::usage("with -c and several inputs, -o must name a folder that exists"));
        } else if self.inputs.len() > 1 && self.dependencies.as_ref().is_some_and(|file| file.path.is_some()) {
            return Err(Failure::usage("-MF names one file, and with -c each input needs its own"));
        }
        let (folder, mut taken) = (self.output.clone().unwrap_or_default(), HashSet::new());
        let task = |inputs| {
            let inputs: &[PathBuf] = inputs;
            let output = folder.join(inputs[0].file_name().unwrap_or_default()).with_extension("o");
            match taken.insert(output.clone()) {
                true => Ok((inputs, output)),
                false => Err(Failure::usage(format_args!("two inputs would both be written to {}", output.display()))),
            }
        };
        self.inputs.chunks(1).map(task).collect()
    }

    fn make(&self, paths: &[PathBuf], output: &Path) -> (Run, Outcome) {
        let contents: Outcome<Vec<_>> = map_in_parallel(paths, |path| files::read(path)).into_iter().collect();
        let contents = match contents {
            Ok(contents) => contents,
            Err(failure) => return (Run::default(), Err(failure)),
        };
        let names: Vec<_> = paths.iter().map(|path| files::name(path)).collect();
        let inputs: Vec<_> = names.iter().zip(&contents).map(|(name, bytes)| Input { name, bytes }).collect();
        let mut run = self.assembler.run(&inputs, self.kind);
        // Writing needs memory of its own.
        drop(contents);
        let written = self.write(&mut run, paths, output);
        (run, written)
    }

    fn write(&self, run: &mut Run, inputs: &[PathBuf], path: &Path) -> Outcome {
        let artifact = run.artifact.take().ok_or(Failure::Reported)?;
        refuse_to_overwrite(inputs.iter().chain(&run.dependencies), path)?;
        let mut output = files::Output::create(path)?;
        artifact.write(&mut output)?;
        output.flush()?;
        if let Some(file) = &self.dependencies {
            let rule_path = file.path.clone().unwrap_or_else(|| path.with_extension("d"));
            refuse_to_overwrite(inputs.iter().chain(&run.dependencies), &rule_path)?;
            let target = file.target.clone().unwrap_or_else(|| make_word(path));
            files::write(&rule_path, make_rule(&target, inputs, &run.dependencies).as_bytes())?;
        }
        output.finish()
    }
}

pub fn refuse_to_overwrite<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>, output: &Path) -> Outcome {
    let file = Some(output).filter(|path| !files::is_standard(path));
    let Some(existing) = file.and_then(|path| path.canonicalize().ok()).filter(|path| path.is_file()) else {
        return Ok(());
    };
    // Only a link can lead to the output under another name, and comparing names first saves most system calls.
    let may_be_it = |input: &&PathBuf| input.file_name() == existing.file_name() || input.is_symlink();
    match inputs.into_iter().filter(may_be_it).any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
        true => Err(Failure::usage(format_args!("{} is both an input and an output", output.display()))),
        false => Ok(()),
    }
}

fn make_word(path: &Path) -> String {
    path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

/// Each included file also gets an empty rule, so that removing one does not stop Make.
fn make_rule(target: &str, inputs: &[PathBuf], included: &[PathBuf]) -> String {
    let mut seen = HashSet::new();
    let included: Vec<_> = included.iter().filter(|path| seen.insert(*path)).collect();
    let mut rule = format!("{target}:");
    for path in inputs.iter().filter(|path| !files::is_standard(path)).chain(included.iter().copied()) {
        rule += &format!(" \\\n  {}", make_word(path));
    }
    rule.push('\n');
    rule.extend(included.iter().map(|path| format!("\n{}:\n", make_word(path))));
    rule
}
