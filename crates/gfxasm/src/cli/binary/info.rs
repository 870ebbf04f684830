//! `gfxasm info`

use super::Choice;
use crate::cli::report::{Format, printable};
use crate::cli::{Outcome, files};
use crate::disassemble::{Argument, Chosen, KernelSummary, demangle};
use clap::Args;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Write};

/// Show the targets and kernels that a binary holds
#[derive(Args)]
pub struct Info {
    #[command(flatten)]
    choice: Choice,
    /// List each kernel's arguments [default: with --kernel, or for a code object with one kernel]
    #[arg(long)]
    arguments: bool,
    /// Show C++ names instead of symbols
    #[arg(short = 'C', long)]
    demangle: bool,
    /// How to print the tables
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Code objects, kernels and bytes.
type Totals = [usize; 3];

fn target_name(chosen: &Chosen<'_>) -> String {
    chosen
        .target
        .map_or_else(|| format!("unknown({:#x})", chosen.object.header.flags & 0xff), |found| found.to_string())
}

impl Info {
    pub fn run(self) -> Outcome {
        let file = files::read(&self.choice.file)?;
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let mut totals = BTreeMap::<String, Totals>::new();
        self.choice.visit(&file, io::stdout().is_terminal(), |chosen| {
            let kernels = chosen.summaries();
            if !totals.is_empty() && self.format == Format::Text {
                writeln!(out)?;
            }
            let total = totals.entry(target_name(&chosen)).or_default();
            *total = [total[0] + 1, total[1] + kernels.len(), total[2] + chosen.found.bytes().len()];
            Ok(match self.format {
                Format::Text => self.table(&chosen, &kernels, &mut out),
                Format::Json => self.json(&chosen, &kernels, &mut out),
            }?)
        })?;
        if self.format == Format::Text && totals.values().map(|total| total[0]).sum::<usize>() > 1 {
            writeln!(out, "\n{:<26} {:>8} {:>8} {:>12}", "Target", "Objects", "Kernels", "Bytes")?;
            for (target, [objects, kernels, bytes]) in totals {
                writeln!(out, "{target:<26} {objects:>8} {kernels:>8} {bytes:>12}")?;
            }
        }
        Ok(out.flush()?)
    }

    fn table(&self, chosen: &Chosen<'_>, kernels: &[KernelSummary], out: &mut impl Write) -> io::Result<()> {
        let (origin, header) = (&chosen.found.origin, chosen.object.header);
        write!(out, "Code object {}: {}, ", origin.index, target_name(chosen))?;
        match header.version() {
            Some(version) => write!(out, "version {version}")?,
            None => write!(out, "{}", header.system().name())?,
        }
        let stage = if header.linked { "linked" } else { "relocatable" };
        let place = if origin.compressed { "in the compressed bundle at" } else { "at" };
        write!(out, ", {stage}, {} bytes {place} {:#x}", chosen.found.bytes().len(), origin.offset)?;
        origin.member.iter().try_for_each(|member| write!(out, ", in {}", printable(member)))?;
        if kernels.is_empty() {
            return writeln!(out, ", no kernels");
        }
        writeln!(out, "\n  VGPRs AGPRs SGPRs    LDS Scratch Wave Occupancy Arguments Kernarg  Kernel")?;
        for kernel in kernels {
            let KernelSummary { vgprs, agprs, sgprs, lds, scratch, wave_size, kernarg_size, .. } = kernel;
            let occupancy = kernel.occupancy.map_or("?".to_owned(), |waves| waves.to_string());
            let arguments = kernel.arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_")).count();
            let demangled = self.demangle.then(|| demangle(kernel.name.as_bytes())).flatten();
            let name = printable(demangled.as_ref().unwrap_or(&kernel.name));
            write!(out, "  {vgprs:5} {agprs:5} {sgprs:5} {lds:6} {scratch:7} {wave_size:4} {occupancy:>9} ")?;
            writeln!(out, "{arguments:9} {kernarg_size:7}  {name}")?;
            if self.arguments || self.choice.kernel.is_some() || kernels.len() == 1 {
                kernel.arguments.iter().try_for_each(|argument| argument_row(argument, out))?;
            }
        }
        Ok(())
    }

    fn json(&self, chosen: &Chosen<'_>, kernels: &[KernelSummary], out: &mut impl Write) -> io::Result<()> {
        let (origin, header, target) = (&chosen.found.origin, chosen.object.header, target_name(chosen));
        let mut line = |value: Value| {
            serde_json::to_writer(&mut *out, &value)?;
            writeln!(out)
        };
        line(json!({
            "kind": "object", "index": origin.index, "target": target, "system": header.system().name(),
            "version": header.version(), "linked": header.linked, "offset": origin.offset,
            "size": chosen.found.bytes().len(), "compressed": origin.compressed, "member": origin.member,
            "bundle_id": origin.bundle_id, "kernels": kernels.len(),
        }))?;
        for kernel in kernels {
            let mut record = json!({
                "kind": "kernel", "object": origin.index, "target": target, "name": kernel.name,
                "address": kernel.address, "wave_size": kernel.wave_size, "vgprs": kernel.vgprs, "agprs": kernel.agprs,
                "sgprs": kernel.sgprs, "lds": kernel.lds, "scratch": kernel.scratch, "occupancy": kernel.occupancy,
                "workgroup_size": kernel.workgroup_size, "kernarg_size": kernel.kernarg_size,
            });
            let argument = |Argument { name, type_name, kind, offset, size }: &Argument| json!({"name": name, "type": type_name, "kind": kind, "offset": offset, "size": size});
            record["arguments"] = kernel.arguments.iter().map(argument).collect();
            if self.demangle {
                record["demangled"] = demangle(kernel.name.as_bytes()).into();
            }
            line(record)?;
        }
        Ok(())
    }
}

fn argument_row(Argument { name, type_name, kind, offset, size }: &Argument, out: &mut impl Write) -> io::Result<()> {
    let declaration = Vec::from_iter([type_name, name].into_iter().flatten().map(String::as_str)).join(" ");
    let row = format!("        offset {offset:4}, {size:3} bytes  {kind:<26} {declaration}");
    writeln!(out, "{}", printable(row.trim_end()))
}
