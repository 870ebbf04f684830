//! `gfxasm objdump`, the stand-in for llvm-objdump.

use super::library::Library;
use crate::Target;
use crate::cli::report::{Reporter, Style};
use crate::cli::{Failure, Outcome, TargetOptions, files};
use crate::disassemble::objdump::Options;
use crate::disassemble::{Chosen, Selection};
use gfxasm_asm::{Diagnostic, Severity};
use gfxasm_listing::turns::lock;
use lexopt::{Arg::*, ValueExt};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::{convert::identity, ffi::OsString, sync::Mutex};

const HELP: &str = "\
Prints what llvm-objdump prints for AMD GPU code objects, also for those in bundles, host files and archives.

Usage: gfxasm objdump [FLAGS] FILE...

  -d, --disassemble            Disassemble the code
  -D, --disassemble-all        Disassemble every section
      --disassemble-symbols=A,B  Disassemble only these symbols
  -z, --disassemble-zeroes     Do not skip runs of zeros
  -r, --reloc                  Show relocations
  -R, --dynamic-reloc          Show dynamic relocations
  -t, --syms                   Show the symbol table
  -h, --section-headers        Show the section headers
  -s, --full-contents          Show the bytes of each section
  -j, --section=NAME           Only this section
  -C, --demangle               Show C++ names
      --mcpu=NAME              Decode as this processor; in a bundle, choose its code objects
      --mattr=LIST             Its modes, such as +wavefrontsize64
      --symbolize-operands     Give each branch target a label
      --no-leading-addr        Leave addresses out of symbol and relocation lines
      --no-show-raw-insn       Accepted; as in LLVM, the words stay in the comments
";

#[derive(Default)]
struct Objdump {
    options: Options,
    target: TargetOptions,
}

pub fn run(arguments: Vec<OsString>) -> Outcome {
    let (mut command, mut paths) = (Objdump::default(), Vec::<PathBuf>::new());
    let Objdump { options, target, .. } = &mut command;
    let mut parser = lexopt::Parser::from_args(arguments.into_iter().map(with_two_dashes));
    while let Some(argument) = parser.next()? {
        match argument {
            Short('d') | Long("disassemble") => options.disassemble = true,
            Short('D') | Long("disassemble-all") => (options.disassemble, options.disassemble_all) = (true, true),
            Long("disassemble-symbols") => {
                options.disassemble = true;
                options
                    .only_symbols
                    .extend(parser.value()?.as_encoded_bytes().split(|&byte| byte == b',').map(<[u8]>::to_vec));
            }
            Short('z') | Long("disassemble-zeroes") => options.disassemble_zeros = true,
            Short('r') | Long("reloc") => options.relocations = true,
            Short('R') | Long("dynamic-reloc") => options.dynamic_relocations = true,
            Short('t') | Long("syms") => options.symbols = true,
            Short('h') | Long("section-headers" | "headers") => options.section_headers = true,
            Short('s') | Long("full-contents") => options.contents = true,
            Short('j') | Long("section") => options.only_sections.push(parser.value()?.into_encoded_bytes()),
            Short('C') | Long("demangle") => options.demangle = true,
            Long("mcpu") => target.mcpu = Some(parser.value()?.string()?),
            Long("mattr") => target.mattr.push(parser.value()?.string()?),
            Long("symbolize-operands") => options.symbolize_operands = true,
            Long("no-leading-addr" | "no-addresses") => options.no_leading_address = true,
            Long("triple" | "arch-name" | "arch") => drop(parser.value()?),
            Short('w') | Long("wide" | "no-show-raw-insn" | "print-imm-hex" | "no-print-imm-hex") => {}
            Long("help") => return files::write("-".as_ref(), HELP.as_bytes()),
            Short('v') | Long("version") => {
                return files::write("-".as_ref(), concat!("gfxasm ", env!("CARGO_PKG_VERSION"), "\n").as_bytes());
            }
            Value(path) => paths.push(path.into()),
            Short(letter) => return Err(unsupported(format_args!("-{letter}"))),
            Long(name) => return Err(unsupported(format_args!("--{name}"))),
        }
    }
    let Options { section_headers, symbols, relocations, dynamic_relocations, contents, disassemble, .. } = *options;
    if !(section_headers || symbols || relocations || dynamic_relocations || contents || disassemble)
        || paths.is_empty()
    {
        return Err(Failure::usage("give a file and what to show of it, such as -d; --help lists the flags"));
    }
    paths.iter().try_for_each(|path| command.file(path))
}

fn unsupported(flag: std::fmt::Arguments<'_>) -> Failure {
    Failure::usage(format_args!("the flag {flag} is not supported; --help lists those that are"))
}

/// Older versions of llvm-objdump took long flags after one dash, and scripts still write them so.
fn with_two_dashes(argument: OsString) -> OsString {
    let starts = ["-mcpu", "-mattr", "-triple", "-arch", "-disassemble", "-no-", "-symbolize", "-section"];
    match argument.to_str().filter(|text| starts.iter().any(|start| text.starts_with(start))) {
        Some(text) => format!("-{text}").into(),
        None => argument,
    }
}

impl Objdump {
    fn file(&self, path: &Path) -> Outcome {
        let (file, mut out) = (files::read(path)?, files::Output::create("-".as_ref())?);
        let asked = self.target.mcpu.as_ref().map(|id| Target::from_id(id).map_err(Failure::error)).transpose()?;
        let is_bare = crate::disassemble::container::CodeObject::is_one(&file);
        let selection = Selection { target: asked.filter(|_| !is_bare), ..Selection::default() };
        let missing = Mutex::new(Vec::from_iter(self.options.only_symbols.iter().map(Some)));
        let library = Library { path, file: &file, selection, busy_terminal: std::io::stdout().is_terminal() };
        library.list(&mut out, identity, |lister, chosen, _, out| {
            let target = match asked {
                _ if !self.options.disassemble => None,
                Some(asked) => Some(asked),
                None => {
                    Some(Target::new(chosen.known_target().map_err(|error| Failure::in_file(path, error))?.processor))
                }
            };
            let target = target.map(|target| self.target.adjust(target.with_llvm_defaults())).transpose()?;
            let title = title(path, &chosen, is_bare);
            for found in lister.objdump(&chosen.object, &title, target, &self.options, out)? {
                lock(&missing)[found] = None;
            }
            Ok(())
        })?;
        out.flush()?;
        for name in lock(&missing).iter().flatten() {
            let (file, name) = (files::name(path), String::from_utf8_lossy(name));
            let missing = Diagnostic::error(format!("'{file}': failed to disassemble missing symbol {name}"));
            Reporter::new(Style::Plain).emit(&Diagnostic { severity: Severity::Warning, ..missing });
        }
        out.finish()
    }
}

fn title(path: &Path, chosen: &Chosen<'_>, is_bare: bool) -> String {
    let (file, origin) = (files::name(path), &chosen.found.origin);
    match (&origin.member, &origin.bundle_id) {
        _ if is_bare => file.into_owned(),
        (Some(member), None) => format!("{file}({member})"),
        (Some(member), Some(id)) => format!("{file}({member}).{}.{id}", origin.index),
        (None, id) => format!("{file}.{}.{}", origin.index, id.as_deref().unwrap_or("embedded")),
    }
}
