//! The stand-in for llvm-mc.

use super::flags::{Argument, Flags};
use super::{encoding, hex};
use crate::cli::report::{Reporter, Style};
use crate::cli::{Failure, Outcome, TargetOptions, files};
use gfxasm_asm::{Diagnostic, Place};
use gfxasm_syntax::{Cursor, NoSymbols};
use std::{ffi::OsString, io::Write, path::PathBuf, sync::Arc};

/// Runs llvm-mc's command line.
pub fn run(arguments: Vec<OsString>) -> Outcome {
    let mut flags = Flags::new(arguments)?;
    let (mut target, mut input, mut output) = (TargetOptions::default(), PathBuf::from("-"), PathBuf::from("-"));
    let (mut show_encoding, mut disassemble, mut bare_hex) = (false, false, false);
    while let Some(argument) = flags.next() {
        match argument {
            Argument::Input(path) => input = path.into(),
            Argument::Flag(name) => match &*name {
                "triple" | "arch" => drop(flags.value()?),
                "mcpu" => target.mcpu = Some(flags.text()?),
                "mattr" => target.mattr.push(flags.text()?),
                "o" => output = flags.value()?.into(),
                "show-encoding" => show_encoding = flags.switch(),
                "disassemble" => disassemble = true,
                "hex" => bare_hex = true,
                _ if !flags.after("I").is_empty() => {}
                _ => return Err(flags.unsupported()),
            },
        }
    }
    let (target, text, name) = (target.as_llvm()?, files::read(&input)?, Arc::<str>::from(files::name(&input)));
    let (mut output, mut reporter) = (files::Output::create(&output)?, Reporter::new(Style::Plain));
    if disassemble {
        hex::Disassembler { target, show_encoding, bare_hex, name, text: &text, reporter: &mut reporter }
            .run(&mut output)?;
        return output.finish();
    }
    let (mut out, mut failed) = (Vec::new(), false);
    for (line, number) in text.split(|&byte| byte == b'\n').zip(1..) {
        let mut cursor = Cursor::new(line);
        if cursor.at_end() {
            continue;
        }
        match gfxasm_syntax::parse(&target, &mut cursor, &mut NoSymbols) {
            Ok(parsed) => encoding::write_line(&target, &parsed.instruction, None, show_encoding, &mut out),
            Err(error) => {
                failed = true;
                let place = Some(Place::new(name.clone(), number, line, error.span.clone()));
                reporter.emit(&Diagnostic { place, help: error.help.clone(), ..Diagnostic::error(&error.message) });
            }
        }
    }
    output.write_all(&out)?;
    if failed { Err(Failure::Reported) } else { output.finish() }
}
