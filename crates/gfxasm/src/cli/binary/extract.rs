//! `gfxasm extract`

use super::Choice;
use crate::cli::Outcome;
use crate::disassemble::Chosen;
use clap::Args;
use std::{io::Write, path::PathBuf};

/// Write the code objects of a binary as files
#[derive(Args)]
pub struct Extract {
    #[command(flatten)]
    choice: Choice,
    /// The folder to write FILE.INDEX.TARGET.co in
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
}

impl Extract {
    pub fn run(self) -> Outcome {
        let extension = |chosen: &Chosen<'_>| if chosen.object.header.linked { "co" } else { "o" };
        self.choice.write_each(&self.output, extension, |chosen, out| Ok(out.write_all(chosen.found.bytes())?))
    }
}
