//! `gfxasm isa`

use super::{Failure, Outcome, TargetOptions};
use crate::{Processor, Target, reference};
use clap::Args;
use std::io::Write;

/// Describe an instruction, machine words or a processor
#[derive(Args)]
#[command(after_help = "Examples:
  gfxasm isa v_add_f32 --mcpu gfx942          its forms, operands, effects and bits
  gfxasm isa D5030000 00020501 --mcpu gfx1100  these words, field by field
  gfxasm isa gfx942                           its instructions
  gfxasm isa gfx942 gfx950                    what is removed (-), added (+) and renamed (=)
  gfxasm isa                                  the processors")]
pub struct Isa {
    /// A mnemonic, 32-bit words in hex, or one or two processors
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    target: TargetOptions,
}

fn hex_word(text: &str) -> Option<u32> {
    let digits = text.strip_prefix("0x").or(Some(text).filter(|text| text.len() == 8))?;
    u32::from_str_radix(digits, 16).ok()
}

fn lines<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().flat_map(|name| [name, "\n"]).collect()
}

impl Isa {
    pub fn run(self) -> Outcome {
        let names: Vec<&str> =
            self.names.iter().flat_map(|name| name.split([' ', ','])).filter(|name| !name.is_empty()).collect();
        let processor = |name| Target::from_id(name).map(|target| target.processor).map_err(Failure::error);
        let is_processor = |name: &str| name.starts_with("gfx") || Processor::from_name(name).is_some();
        let page = match names[..] {
            [] => match self.target.target()? {
                Some(target) => lines(reference::mnemonics(target.processor)),
                None => lines(Processor::all().map(Processor::name)),
            },
            _ if let Some(words) = names.iter().map(|name| hex_word(name)).collect::<Option<Vec<u32>>>() => {
                reference::explain(
                    &self.target.required()?,
                    &words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>(),
                )
            }
            [name] if is_processor(name) => lines(reference::mnemonics(processor(name)?)),
            [from, to] if is_processor(from) => reference::difference(processor(from)?, processor(to)?),
            [name] => {
                let newest = || reference::newest_with(name).or(Processor::all().filter(|p| !p.is_generic()).last());
                let target = self.target.target()?.or_else(|| newest().map(Target::new));
                reference::instruction(&target.map_or_else(|| self.target.required(), Ok)?, name)
                    .map_err(Failure::error)?
            }
            _ => return Err(Failure::usage("give one mnemonic, words of 8 hex digits, or one or two processors")),
        };
        Ok(std::io::stdout().write_all(page.as_bytes())?)
    }
}
