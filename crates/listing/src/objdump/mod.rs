//! What llvm-objdump prints, for the scripts that parse it.

mod code;
mod symbols;
mod tables;

use crate::text::{OneLine, put};
use crate::{Lister, demangle};
use gfxasm_container::{CodeObject, Section};
use gfxasm_isa::{DecodeError, Instruction, Target};
use std::io::{self, Write};

/// The parts to print, by llvm-objdump's flags.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-h`
    pub section_headers: bool,
    /// `-t`
    pub symbols: bool,
    /// `-r`
    pub relocations: bool,
    /// `-R`
    pub dynamic_relocations: bool,
    /// `-s`
    pub contents: bool,
    /// `-d`
    pub disassemble: bool,
    /// `-D`
    pub disassemble_all: bool,
    /// `-z`
    pub disassemble_zeros: bool,
    /// `--disassemble-symbols`
    pub only_symbols: Vec<Vec<u8>>,
    /// `-j`
    pub only_sections: Vec<Vec<u8>>,
    /// `--symbolize-operands`
    pub symbolize_operands: bool,
    /// `--no-leading-addr`
    pub no_leading_address: bool,
    /// `-C`
    pub demangle: bool,
}

impl Options {
    fn shows(&self, section: &Section<'_>) -> bool {
        self.only_sections.is_empty() || self.only_sections.iter().any(|name| name == section.name)
    }

    fn name(&self, name: &[u8], out: &mut Vec<u8>) {
        if !self.demangle {
            return put!(out, OneLine(name));
        }
        let (function, suffix) = name.split_at(name.iter().position(|&byte| byte == b'.').unwrap_or(name.len()));
        match demangle(function) {
            Some(text) if suffix.is_empty() => put!(out, OneLine(text.as_bytes())),
            Some(text) => put!(out, OneLine(text.as_bytes()), " (", OneLine(suffix), ")"),
            None => put!(out, OneLine(name)),
        }
    }

    fn selects(&self, name: &[u8]) -> Option<usize> {
        let demangled = self.demangle.then(|| demangle(name)).flatten();
        self.only_symbols.iter().position(|wanted| wanted == demangled.as_ref().map_or(name, String::as_bytes))
    }
}

/// The instruction, if LLVM takes it for one.
#[inline]
fn as_llvm(decoded: &Result<Instruction, DecodeError>) -> Option<&Instruction> {
    decoded.as_ref().ok().filter(|instruction| !instruction.sets_reserved_bits())
}

impl Lister {
    /// Prints one file's parts under its title. Nothing is disassembled without a target.
    /// Returns the indices of the [`Options::only_symbols`] that it has.
    pub fn objdump(
        &mut self,
        object: &CodeObject<'_>,
        title: &str,
        target: Option<Target>,
        options: &Options,
        out: &mut (dyn Write + Send),
    ) -> io::Result<Vec<usize>> {
        let mut text = Vec::new();
        put!(&mut text, "\n", OneLine(title.as_bytes()), ":\tfile format elf64-amdgpu\n");
        if options.section_headers {
            tables::section_headers(object, options, &mut text);
        }
        if options.symbols {
            tables::symbols(object, options, &mut text);
        }
        if options.relocations && !options.disassemble {
            tables::relocations(object, options, &mut text);
        }
        if options.dynamic_relocations {
            tables::dynamic_relocations(object, options, &mut text);
        }
        out.write_all(&text)?;
        if options.contents {
            self.contents(object, options, out)?;
        }
        match target.filter(|_| options.disassemble) {
            Some(target) => self.disassembly(object, &target, options, out),
            None => Ok(Vec::new()),
        }
    }
}
