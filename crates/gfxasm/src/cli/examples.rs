//! The examples that end each command's help.

pub const ALL: &str = "Examples:
  gfxasm as kernel.s -o kernel.hsaco    source to a loadable code object
  gfxasm dis kernel.hsaco -o kernel.s   and back
  gfxasm check kernel.s                 hazards and missing waits
  gfxasm help as                        a command's flags, with more examples";

pub const AS: &str = "Examples:
  gfxasm as kernel.s -o kernel.hsaco                          a source that has .amdgcn_target
  gfxasm as --mcpu gfx942 -D TILE=64 a.s b.o -o all.hsaco     a source and an object, linked
  gfxasm as --mcpu gfx1100 --raw snippet.s -o snippet.bin     bare code";

pub const DIS: &str = "Examples:
  gfxasm dis kernel.hsaco -o kernel.s                   a listing to edit and assemble
  gfxasm dis librocrand.so --mcpu gfx90a -o listings/   each code object for one processor
  gfxasm dis kernels.hsaco --kernel gemm --addresses    one kernel
  gfxasm dis --raw --mcpu gfx1100 snippet.bin           bare code";

pub const CHECK: &str = "Examples:
  gfxasm check kernel.s --mcpu gfx942          a source
  gfxasm check librocrand.so --format json     every kernel in a library
  gfxasm check kernel.s --allow trans-valu     without one rule";

pub const FIX: &str = "Examples:
  gfxasm fix kernel.s -o kernel.s              a source, in place
  gfxasm fix kernel.hsaco -o fixed.hsaco       a code object";

pub const CFG: &str = "Examples:
  gfxasm cfg kernels.hsaco --kernel gemm -o gemm.svg";

pub const INFO: &str = "Examples:
  gfxasm info librocrand.so --mcpu gfx90a                the kernels for one processor
  gfxasm info kernels.hsaco --kernel gemm --format json  one kernel, for a script";

pub const EXTRACT: &str = "Examples:
  gfxasm extract librocrand.so --mcpu gfx90a -o objects";

pub const LSP: &str = "Examples:
  gfxasm lsp                            for files that have .amdgcn_target
  gfxasm lsp --mcpu gfx942 -I include   also for files that do not";

pub const COMPLETIONS: &str = "Examples:
  gfxasm completions bash > ~/.local/share/bash-completion/completions/gfxasm
  gfxasm completions zsh > ~/.zfunc/_gfxasm
  gfxasm completions fish > ~/.config/fish/completions/gfxasm.fish";

#[cfg(test)]
mod tests {
    use crate::cli::Arguments;
    use clap::error::ErrorKind;

    #[test]
    fn every_command_has_examples_that_it_takes() {
        let all = Arguments::whole_command();
        for command in all.get_subcommands().filter(|command| !command.is_disable_help_flag_set()).chain([&all]) {
            let examples = command.get_after_help().unwrap_or_else(|| panic!("{command} has none")).to_string();
            for line in examples.lines().skip(1) {
                let words = line.trim().split("  ").next().unwrap().split(' ').take_while(|&word| word != ">");
                let refusal = all.clone().try_get_matches_from(words).err();
                assert!(refusal.is_none_or(|error| error.kind() == ErrorKind::DisplayHelp), "{line}");
            }
        }
    }
}
