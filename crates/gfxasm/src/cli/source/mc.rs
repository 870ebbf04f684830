//! The stand-in for llvm-mc.

use super::flags::{Argument, Flags};
use super::job::{Job, refuse_to_overwrite};
use super::{SourceOptions, definition, hex, prefix_map, triple, version};
use crate::assemble::{Assembler, Options, Os, Output};
use crate::cli::report::{Reporter, Style};
use crate::cli::{Failure, Outcome, TargetOptions, files};
use gfxasm_asm::Product;
use std::io::{self, Write};
use std::{ffi::OsString, path::PathBuf};

const HELP: &str = "\
Stands in for llvm-mc on amdgcn. Flags take one dash or two.

Usage: gfxasm mc [FLAGS] [FILE]

  -triple TRIPLE, -arch amdgcn      amdgcn-amd-amdhsa, amdgcn--amdpal, amdgcn-mesa-mesa3d or amdgcn
  -mcpu NAME, -mattr LIST           the processor and its modes
  -amdhsa-code-object-version N     4, 5 or 6
  -filetype asm|obj|null            a listing (the default), an object, or nothing
  -show-encoding                    add each instruction's bytes to the listing
  -disassemble [-hex]               read byte values, or bare hex digits, and list their instructions
  -o FILE, -I DIR, -defsym NAME=N   the output, a folder for includes, a symbol's value
  -g, -dwarf-version N              describe the source's lines in DWARF
  -fdebug-compilation-dir DIR, -fdebug-prefix-map OLD=NEW, -main-file-name NAME
";

#[derive(Default)]
struct Request {
    target: TargetOptions,
    source: SourceOptions,
    options: Options,
    input: Option<PathBuf>,
    output: Option<PathBuf>,
    filetype: String,
    show_encoding: bool,
    disassemble: bool,
    bare_hex: bool,
}

/// Runs llvm-mc's command line.
pub fn run(arguments: Vec<OsString>) -> Outcome {
    let (mut flags, mut request) = (Flags::new(arguments)?, Request::default());
    while let Some(argument) = flags.next() {
        match argument {
            Argument::Input(_) if request.input.is_some() => return Err(Failure::usage("mc takes one input")),
            Argument::Input(path) => request.input = Some(path.into()),
            Argument::Flag(name) if name == "help" || name == "h" => {
                return Ok(io::stdout().write_all(HELP.as_bytes())?);
            }
            Argument::Flag(name) if name == "version" => return super::print_version("llvm-mc"),
            Argument::Flag(name) => request.read_flag(&name, &mut flags)?,
        }
    }
    request.run()
}

impl Request {
    fn read_flag(&mut self, name: &str, flags: &mut Flags) -> Outcome {
        let options = &mut self.options;
        match name {
            "triple" => options.os = Some(triple(&flags.text()?)?),
            "arch" => options.os = triple(&flags.text()?).map(|_| options.os.or(Some(Os::Unknown)))?,
            "mcpu" => self.target.mcpu = Some(flags.text()?),
            "mattr" => self.target.mattr.push(flags.text()?),
            "amdhsa-code-object-version" => {
                options.code_object_version = Some(version(&flags.text()?, "code object", 4..=6)?)
            }
            "filetype" => self.filetype = flags.text()?,
            "show-encoding" => self.show_encoding = flags.switch(),
            "assemble" | "disassemble" => self.disassemble = name == "disassemble",
            "hex" => self.bare_hex = flags.switch(),
            "o" => self.output = Some(flags.value()?.into()),
            "I" => self.source.include.push(flags.value()?.into()),
            "defsym" => self.source.defsym.push(definition(&flags.text()?).map_err(Failure::usage)?),
            "g" => options.debug_lines = flags.switch(),
            "dwarf-version" => options.dwarf.version = Some(version(&flags.text()?, "DWARF", 2..=5)?),
            "fdebug-compilation-dir" => options.dwarf.directory = Some(flags.text()?),
            "fdebug-prefix-map" => options.dwarf.prefixes.push(prefix_map(&flags.text()?)?),
            "main-file-name" => options.dwarf.main_file = Some(flags.text()?),
            // GPU code is always position-independent.
            "position-independent" => {}
            _ if name.starts_with('I') => self.source.include.push(flags.after("I").into()),
            _ => return Err(flags.unsupported()),
        }
        Ok(())
    }

    fn run(self) -> Outcome {
        let [input, output] = [self.input, self.output].map(|path| path.unwrap_or_else(|| "-".into()));
        let Options { target, attributes, include_directories, symbols, .. } = self.source.options(&self.target)?;
        let mut options = Options { target, attributes, include_directories, symbols, like_llvm: true, ..self.options };
        match &*self.filetype {
            "obj" if !self.disassemble => {
                let assembler = Assembler { options, ..Assembler::default() };
                let (inputs, output) = (vec![input], Some(output));
                return Job {
                    assembler,
                    inputs,
                    kind: Output::Relocatable,
                    output,
                    dependencies: None,
                    style: Style::Plain,
                }
                .run();
            }
            "" | "asm" | "obj" => options.product = Product::Listing { encodings: self.show_encoding },
            "null" => {}
            other => return Err(Failure::usage(format_args!("the file type '{other}' is not asm, obj or null"))),
        }
        refuse_to_overwrite([&input], &output)?;
        let (text, name) = (files::read(&input)?, files::name(&input));
        let (mut output, reporter) = (files::Output::create(&output)?, &mut Reporter::new(Style::Plain));
        if self.disassemble {
            let messages = hex::Messages::new(name.into(), hex::Tokens::new(&text, self.bare_hex), reporter);
            hex::Disassembler::run(self.target.as_llvm()?, self.show_encoding, messages, &mut output)?;
            return output.finish();
        }
        let mut written = Ok(());
        let assembly = gfxasm_asm::assemble_and_list(&name, &text, &options, &mut |piece| {
            if written.is_ok() {
                written = output.write_all(piece);
            }
        });
        assembly.diagnostics.iter().for_each(|diagnostic| reporter.emit(diagnostic));
        written?;
        output.flush()?;
        io::stdout().write_all(&assembly.printed)?;
        if assembly.has_errors() { Err(Failure::Reported) } else { output.finish() }
    }
}
