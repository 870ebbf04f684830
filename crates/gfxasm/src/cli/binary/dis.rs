//! `gfxasm dis`

use super::{Choice, failure, library::Library};
use crate::cli::report::Format;
use crate::cli::{Failure, Outcome, files};
use crate::disassemble::{Chosen, Disassembler, Lister, Style, container};
use anstream::{AutoStream, ColorChoice};
use clap::Args;
use serde_json::json;
use std::io::{self, IsTerminal, Write};
use std::path::{PathBuf, is_separator};

/// List a binary as source that `as` rebuilds
#[derive(Args)]
pub struct Dis {
    #[command(flatten)]
    choice: Choice,
    /// Where to write the listing; in a folder, each code object gets its own file
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// The file is bare machine code
    #[arg(long, conflicts_with_all = ["kernel", "object"])]
    raw: bool,
    /// Show each line's address in a comment
    #[arg(long)]
    addresses: bool,
    /// Show each instruction's words in a comment
    #[arg(long)]
    words: bool,
    /// Leave out debug information
    #[arg(long)]
    strip_debug: bool,
    /// How to print the lines
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Dis {
    pub fn run(self) -> Outcome {
        let on_stdout = files::is_standard(&self.output);
        let colour = on_stdout && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let style = Style { addresses: self.addresses, words: self.words, colour, json: self.format == Format::Json };
        let prepare = |lister| Disassembler { style, strip_debug: self.strip_debug, lister };
        if self.raw {
            let (target, code) = (self.choice.target.required()?, files::read(&self.choice.file)?);
            let mut output = files::Output::create(&self.output)?;
            prepare(Lister::default()).write_raw(&code, target, &mut output)?;
            return output.finish();
        }
        let list = |disassembler: &mut Disassembler, chosen: Chosen<'_>, output: &mut (dyn Write + Send)| {
            disassembler.write(&chosen, output).map_err(|error| failure(&self.choice.file, error))
        };
        if !on_stdout && (self.output.is_dir() || self.output.to_string_lossy().ends_with(is_separator)) {
            let (extension, disassembler) = (if style.json { "jsonl" } else { "s" }, &mut prepare(Lister::default()));
            return self.choice.write_each(
                &self.output,
                |_| extension,
                |chosen, output| list(disassembler, chosen, output),
            );
        }
        let file = files::read(&self.choice.file)?;
        if !container::is_binary(&file) {
            let advice = "this is not an ELF or PE file, a bundle or an archive; for bare code, use --raw and --mcpu";
            return Err(Failure::in_file(&self.choice.file, format_args!("at offset 0x0: {advice}")));
        }
        let (mut output, busy_terminal) =
            (files::Output::create(&self.output)?, on_stdout && io::stdout().is_terminal());
        let library =
            Library { path: &self.choice.file, file: &file, selection: self.choice.selection()?, busy_terminal };
        library.list(&mut output, prepare, |disassembler, chosen, count, output| {
            if chosen.found.bytes().len() != file.len() {
                output.write_all(title(&chosen, count, style.json).as_bytes())?;
            }
            list(disassembler, chosen, output)
        })?;
        output.finish()
    }
}

/// What comes before the listing of a code object from a larger file.
fn title(chosen: &Chosen<'_>, count: usize, json: bool) -> String {
    let index = chosen.found.origin.index;
    let several =
        "this lists several code objects; list one with --mcpu, --kernel or --object, or each with -o FOLDER/";
    match count {
        _ if json => {
            format!("{}\n", json!({"kind": "object", "index": index, "target": chosen.target.map(|t| t.to_string())}))
        }
        1 => format!("; code object {index}\n"),
        _ => format!("\n\t.error \"{several}\"\n\t.end\n; code object {index}\n"),
    }
}
