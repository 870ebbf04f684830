//! The commands that read source text.

pub mod assemble;
pub mod cc;
mod flags;
mod hex;
mod job;
pub mod mc;

use super::{Failure, Outcome, TargetOptions};
use clap::Args;
use gfxasm_asm::Options;
use gfxasm_object::link::BuildId;
use gfxasm_syntax::{Cursor, Extent, NoSymbols, Scope, Value};
use std::path::PathBuf;

/// The flags of every command that reads source text.
#[derive(Args, Clone, Debug, Default)]
pub struct SourceOptions {
    /// Search this folder for .include and .incbin
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Set a symbol to an integer before the first line
    #[arg(long, short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    pub defsym: Vec<(String, i64)>,
}

impl SourceOptions {
    /// What the assembler needs.
    pub fn options(&self, target: &TargetOptions) -> Outcome<Options> {
        let (include_directories, symbols) = (self.include.clone(), self.defsym.clone());
        Ok(Options {
            target: target.target()?,
            attributes: target.mattr.join(","),
            include_directories,
            symbols,
            ..Options::default()
        })
    }
}

/// Reads `NAME=VALUE`.
fn definition(text: &str) -> Result<(String, i64), String> {
    let wrong = || format!("'{text}' is not NAME=INTEGER");
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or_else(wrong)?;
    let mut cursor = Cursor::new(value.as_bytes());
    match NoSymbols.expression(&mut cursor, Extent::Whole) {
        Ok(Value::Absolute(value)) if cursor.at_end() => Ok((name.into(), value)),
        _ => Err(wrong()),
    }
}

/// Reads the style of `--build-id`. The names of hashes only choose a length.
fn build_id(style: &str) -> Result<Option<BuildId>, String> {
    let hex = |digits: &str| {
        (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok()).collect()
    };
    match style {
        "none" => Ok(None),
        "fast" => Ok(Some(BuildId::Hash(8))),
        "md5" | "uuid" => Ok(Some(BuildId::Hash(16))),
        "sha1" | "tree" => Ok(Some(BuildId::Hash(20))),
        _ => match style.strip_prefix("0x").and_then(hex) {
            Some(bytes) => Ok(Some(BuildId::Given(bytes))),
            None => {
                Err(format!("'{style}' is not a style of build ID: none, fast, md5, sha1, uuid, or 0x and hex digits"))
            }
        },
    }
}

/// Reads a number within a range, for a stand-in's flag.
fn version(text: &str, what: &str, range: std::ops::RangeInclusive<u8>) -> Outcome<u8> {
    let wrong = || {
        Failure::usage(format_args!("the {what} version is '{text}', and must be {} to {}", range.start(), range.end()))
    };
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(wrong)
}

/// Reads a stand-in's triple.
fn triple(text: &str) -> Outcome<gfxasm_object::Os> {
    gfxasm_object::Os::from_triple(text)
        .ok_or_else(|| Failure::error(format_args!("the target '{text}' is not amdgcn")))
}

/// Reads `OLD=NEW`.
fn prefix_map(text: &str) -> Outcome<(String, String)> {
    let (old, new) = text.split_once('=').ok_or_else(|| Failure::usage(format_args!("'{text}' is not OLD=NEW")))?;
    Ok((old.into(), new.into()))
}

/// Build systems look for the words "LLVM" and "amdgcn" here.
fn print_version(tool: &str) -> Outcome {
    let text =
        format!("gfxasm {}, standing in for {tool} of LLVM 22\nTarget: amdgcn-amd-amdhsa\n", env!("CARGO_PKG_VERSION"));
    Ok(std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes())?)
}
