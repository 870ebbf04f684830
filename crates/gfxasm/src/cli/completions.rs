//! `gfxasm completions`.

use super::{Arguments, Outcome, files};
use crate::Processor;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, Command};
use clap_complete::Shell;

/// Print the script that completes gfxasm's commands in a shell
#[derive(Args)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // Only here are the names a closed list: on the command line they take suffixes such as :xnack-.
        let offer = |flag: Arg| match flag.get_id().as_str() {
            "mcpu" => flag.value_parser(PossibleValuesParser::new(Processor::all().map(Processor::name))),
            _ => flag,
        };
        let mut command = Arguments::whole_command().mut_subcommands(|each: Command| each.mut_args(offer));
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "gfxasm", &mut script);
        files::write("-".as_ref(), &script)
    }
}
