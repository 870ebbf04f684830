//! The stand-in for clang's assemble and link steps.

use super::flags::{Argument, Flags};
use super::job::{DependencyFile, Job};
use super::{SourceOptions, build_id, definition, prefix_map, triple, version};
use crate::assemble::{Assembler, DwarfOptions, LinkOptions, Options, Output};
use crate::cli::report::Style;
use crate::cli::{Failure, Outcome, TargetOptions};
use std::io::{self, Write};
use std::{ffi::OsString, path::PathBuf};

const HELP: &str = "\
Stands in for clang when it assembles and links for amdgcn.

Usage: gfxasm cc [FLAGS] FILE... [@RESPONSE_FILE]

  -x assembler, -target TRIPLE, -c, -o FILE, -I DIR
  -mcpu=NAME, --offload-arch=NAME, -mcode-object-version=N
  -m[no-]wavefrontsize64, -m[no-]cumode, -m[no-]tgsplit, -m[no-]xnack, -m[no-]sram-ecc
  -Wa,FLAG and -Xassembler FLAG     -defsym NAME=N, -I DIR, -mcpu=NAME, -mattr=LIST, -g, and the -m flags
  -Xclangas and -Xclang             -target-feature FEATURE
  -Wl,FLAG and -Xlinker FLAG        --build-id[=STYLE], -shared, --no-undefined, -z defs, -z undefs
  -g, -g0, -gdwarf-N, -fdebug-compilation-dir=DIR, -fdebug-prefix-map=OLD=NEW, -ffile-prefix-map=OLD=NEW
  -MD, -MMD, -MF FILE, -MT TARGET, -MP

As for clang, these have no effect on assembly: -O, -W, -w, -D, -U, -v, -shared, -fPIC, -pipe, -nogpulib, -nostdlib.
";

/// Flags that switch a mode, each with LLVM's name for it.
const MODES: &[(&str, &str)] = &[
    ("wavefrontsize64", "wavefrontsize64"),
    ("cumode", "cumode"),
    ("tgsplit", "tgsplit"),
    ("xnack", "xnack"),
    ("sram-ecc", "sramecc"),
];

#[derive(Default)]
struct Request {
    target: TargetOptions,
    source: SourceOptions,
    options: Options,
    link: LinkOptions,
    inputs: Vec<PathBuf>,
    output: Option<PathBuf>,
    relocatable: bool,
    /// `-x assembler` is in force.
    is_assembly: bool,
    wants_rule: bool,
    rule: DependencyFile,
    for_assembler: Vec<OsString>,
    for_linker: Vec<OsString>,
}

/// Runs clang's command line.
pub fn run(arguments: Vec<OsString>) -> Outcome {
    let options = Options { dwarf: DwarfOptions { version: Some(5), ..DwarfOptions::default() }, ..Options::default() };
    let mut request =
        Request { options, link: LinkOptions { build_id: None, no_undefined: true }, ..Request::default() };
    let mut flags = Flags::new(arguments)?;
    while let Some(argument) = flags.next() {
        match argument {
            Argument::Input(path) => request.add_input(path.into())?,
            Argument::Flag(name) if name == "help" => return Ok(io::stdout().write_all(HELP.as_bytes())?),
            Argument::Flag(name) if name == "version" => return super::print_version("clang"),
            Argument::Flag(name) => request.driver_flag(&name, &mut flags)?,
        }
    }
    let passed_on = [std::mem::take(&mut request.for_assembler), std::mem::take(&mut request.for_linker)];
    for (arguments, read) in passed_on.into_iter().zip([Request::assembler_flag, Request::linker_flag]) {
        let mut flags = Flags::new(arguments)?;
        while let Some(argument) = flags.next() {
            let Argument::Flag(name) = argument else { return Err(flags.unsupported()) };
            read(&mut request, &name, &mut flags)?;
        }
    }
    request.into_job()?.run()
}

impl Request {
    fn add_input(&mut self, path: PathBuf) -> Outcome {
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if !self.is_assembly && matches!(extension, "S" | "c" | "cl" | "cpp" | "cc" | "cu" | "hip" | "ll" | "bc" | "a")
        {
            let cause = "this needs a compiler or preprocessor; if it is plain assembly, put -x assembler before it";
            return Err(Failure::in_file(&path, cause));
        }
        self.inputs.push(path);
        Ok(())
    }

    fn driver_flag(&mut self, name: &str, flags: &mut Flags) -> Outcome {
        let list = |flags: &Flags, name| flags.after(name).split(',').map(OsString::from).collect::<Vec<_>>();
        let dwarf = &mut self.options.dwarf;
        match name {
            "x" | "xassembler" => {
                let language = if name == "x" { flags.text()? } else { "assembler".into() };
                self.is_assembly = language == "assembler";
                if !self.is_assembly && language != "none" {
                    return Err(Failure::usage(format_args!("-x {language} is not supported: only assembler is")));
                }
            }
            "target" => self.options.os = Some(triple(&flags.text()?)?),
            "offload-arch" => self.target.mcpu = Some(flags.text()?),
            "mcode-object-version" => {
                self.options.code_object_version = Some(version(&flags.text()?, "code object", 4..=6)?)
            }
            "c" => self.relocatable = true,
            "o" | "output" => self.output = Some(flags.value()?.into()),
            "Xassembler" | "Xclangas" | "Xclang" => self.for_assembler.push(flags.value()?),
            "Xlinker" => self.for_linker.push(flags.value()?),
            "g0" => self.options.debug_lines = false,
            "fdebug-compilation-dir" | "ffile-compilation-dir" => dwarf.directory = Some(flags.text()?),
            "fdebug-prefix-map" | "ffile-prefix-map" => dwarf.prefixes.push(prefix_map(&flags.text()?)?),
            "MD" | "MMD" => self.wants_rule = true,
            "MF" => (self.wants_rule, self.rule.path) = (true, Some(flags.value()?.into())),
            "MT" | "MQ" => self.rule.target = Some(flags.text()?),
            "D" | "U" => drop(flags.value()?),
            "MP" | "w" | "v" | "shared" | "fPIC" | "fpic" | "pipe" | "nogpulib" | "nogpuinc" | "nostdlib"
            | "Qunused-arguments" => {}
            _ if name.starts_with("Wa,") => self.for_assembler.extend(list(flags, "Wa,")),
            _ if name.starts_with("Wl,") => self.for_linker.extend(list(flags, "Wl,")),
            _ if name.starts_with(['O', 'W', 'D', 'U']) => {}
            "defsym" | "mattr" | "target-feature" => return Err(flags.unsupported()),
            _ => return self.assembler_flag(name, flags),
        }
        Ok(())
    }

    fn assembler_flag(&mut self, name: &str, flags: &mut Flags) -> Outcome {
        let mode =
            |prefix| MODES.iter().find(|(flag, _)| name.strip_prefix(prefix) == Some(flag)).map(|(_, mode)| mode);
        if let Some(attribute) =
            mode("m").map(|mode| format!("+{mode}")).or(mode("mno-").map(|mode| format!("-{mode}")))
        {
            self.target.mattr.push(attribute);
            return Ok(());
        }
        match name {
            "defsym" => self.source.defsym.push(definition(&flags.text()?).map_err(Failure::usage)?),
            "mcpu" => self.target.mcpu = Some(flags.text()?),
            "mattr" | "target-feature" => self.target.mattr.push(flags.text()?),
            "I" => self.source.include.push(flags.value()?.into()),
            "g" | "g1" | "g2" | "g3" | "ggdb" | "gdwarf" | "gline-tables-only" => self.options.debug_lines = true,
            _ if name.starts_with("gdwarf-") => {
                self.options.dwarf.version = Some(version(flags.after("gdwarf-"), "DWARF", 2..=5)?);
                self.options.debug_lines = true;
            }
            _ if name.starts_with('I') => self.source.include.push(flags.after("I").into()),
            _ => return Err(flags.unsupported()),
        }
        Ok(())
    }

    fn linker_flag(&mut self, name: &str, flags: &mut Flags) -> Outcome {
        match name {
            "build-id" => {
                let style = flags.after("build-id").strip_prefix('=').unwrap_or("sha1");
                self.link.build_id = build_id(style).map_err(Failure::usage)?;
            }
            "no-undefined" => self.link.no_undefined = true,
            "z" => match &*flags.text()? {
                keyword @ ("defs" | "undefs") => self.link.no_undefined = keyword == "defs",
                other => return Err(Failure::usage(format_args!("the linker flag -z {other} is not supported"))),
            },
            "shared" => {}
            _ => return Err(flags.unsupported()),
        }
        Ok(())
    }

    fn into_job(self) -> Outcome<Job> {
        if self.inputs.is_empty() {
            return Err(Failure::usage("no input files"));
        }
        let Options { target, attributes, include_directories, symbols, .. } = self.source.options(&self.target)?;
        let options = Options { target, attributes, include_directories, symbols, like_llvm: true, ..self.options };
        Ok(Job {
            assembler: Assembler { options, link: self.link },
            inputs: self.inputs,
            kind: if self.relocatable { Output::Relocatable } else { Output::Loadable },
            output: self.output,
            dependencies: self.wants_rule.then_some(self.rule),
            style: Style::Plain,
        })
    }
}
