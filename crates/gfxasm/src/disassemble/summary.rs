//! What each kernel needs and takes.

use super::Chosen;
use super::occupancy::{self, Demand};
use gfxasm_container::{CodeObject, Kernel};
use gfxasm_object::{descriptor::Descriptor, metadata::Node};
use std::collections::HashMap;

/// One argument of a kernel, from its metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its type in the source.
    pub type_name: Option<String>,
    /// Such as `global_buffer`, `by_value`, or a `hidden_` kind that the runtime fills in.
    pub kind: String,
    /// Its place among the bytes of the arguments.
    pub offset: u32,
    /// Its bytes.
    pub size: u32,
}

/// A kernel's resources. Register counts come from its metadata, or else are what its descriptor allocates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelSummary {
    /// Its symbol.
    pub name: String,
    /// Where its first instruction is: an offset in its section until it is linked.
    pub address: Option<u64>,
    /// Lanes in a wave.
    pub wave_size: u32,
    /// VGPRs, with the AGPRs where those share the register file.
    pub vgprs: u32,
    /// AGPRs.
    pub agprs: u32,
    /// SGPRs.
    pub sgprs: u32,
    /// Fixed bytes of LDS for each work-group.
    pub lds: u32,
    /// Fixed bytes of scratch memory for each work-item.
    pub scratch: u32,
    /// Bytes of arguments.
    pub kernarg_size: u32,
    /// The most work-items in a work-group.
    pub workgroup_size: Option<u32>,
    /// The most waves that fit on one SIMD, going by the descriptor and the largest work-group.
    pub occupancy: Option<u32>,
    /// Its arguments.
    pub arguments: Vec<Argument>,
}

fn number(node: &Node<'_>, key: &str) -> Option<u32> {
    node.get(key)?.as_u64()?.try_into().ok()
}

fn text(node: &Node<'_>, key: &str) -> Option<String> {
    node.get(key)?.as_str().map(str::to_owned)
}

fn argument(node: &Node<'_>) -> Argument {
    Argument {
        name: text(node, ".name"),
        type_name: text(node, ".type_name"),
        kind: text(node, ".value_kind").unwrap_or_default(),
        offset: number(node, ".offset").unwrap_or(0),
        size: number(node, ".size").unwrap_or(0),
    }
}

impl Chosen<'_> {
    /// Describes the kernels that the selection names, or else all.
    pub fn summaries(&self) -> Vec<KernelSummary> {
        let roots = Vec::from_iter(self.object.metadata().filter_map(|bytes| Node::from_msgpack(bytes).ok()));
        let entries = roots.iter().filter_map(|root| root.get("amdhsa.kernels")).flat_map(Node::items);
        let by_name: HashMap<_, _> =
            entries.filter_map(|entry| Some((entry.get(".symbol")?.as_str()?.as_bytes(), entry))).collect();
        let summary = |kernel: &Kernel<'_>| {
            self.summary(kernel, by_name.get(self.object.symbols[kernel.descriptor_symbol].name).copied())
        };
        match &self.named_kernels {
            Some(kernels) => kernels.iter().map(summary).collect(),
            None => self.object.kernels().iter().map(summary).collect(),
        }
    }

    fn summary(&self, kernel: &Kernel<'_>, metadata: Option<&Node<'_>>) -> KernelSummary {
        let target = self.target.map(|target| CodeObject::target_of(target, Some(kernel)));
        let field = |bytes: &[u8], at: usize, size: usize| {
            bytes[at..at + size].iter().rev().fold(0, |v, &b| v << 8 | u32::from(b))
        };
        let [lds, scratch, kernarg_size, vgprs, sgprs] = match (kernel.descriptor, kernel.legacy_header) {
            (Some(bytes), _) => {
                let descriptor = Descriptor(*bytes);
                let (vgprs, sgprs) =
                    target.map_or((0, 0), |target| (descriptor.vgprs(&target), descriptor.sgprs(&target)));
                [field(bytes, 0, 4), field(bytes, 4, 4), field(bytes, 8, 4), vgprs, sgprs]
            }
            (_, Some(bytes)) => [(64, 4), (60, 4), (72, 4), (86, 2), (84, 2)].map(|(at, size)| field(bytes, at, size)),
            (None, None) => [0; 5],
        };
        let stated = |key| number(metadata?, key);
        let workgroup = stated(".max_flat_workgroup_size");
        let stated_sgprs = stated(".sgpr_count").unwrap_or(sgprs);
        let demand = Demand { vgprs, sgprs: stated_sgprs.clamp(sgprs.saturating_sub(7), sgprs), lds, workgroup };
        KernelSummary {
            name: String::from_utf8_lossy(kernel.name).into_owned(),
            address: kernel.entry.map(|at| self.object.sections[at.section].address.wrapping_add(at.offset)),
            wave_size: if target.map_or(kernel.wave32, |target| target.wave32) { 32 } else { 64 },
            vgprs: stated(".vgpr_count").unwrap_or(vgprs),
            agprs: stated(".agpr_count").unwrap_or(0),
            sgprs: stated_sgprs,
            lds,
            scratch,
            kernarg_size,
            workgroup_size: workgroup,
            occupancy: target.map(|target| occupancy::waves(&target, &demand)),
            arguments: metadata
                .and_then(|entry| entry.get(".args"))
                .into_iter()
                .flat_map(Node::items)
                .map(argument)
                .collect(),
        }
    }
}
