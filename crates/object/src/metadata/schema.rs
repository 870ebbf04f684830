//! What the HSA runtime expects of metadata. Keys that are not listed may hold anything.

use super::{Error, Node};
use Type::{Boolean, Integer, Integers, List, Map, OneOf, Text};

enum Type {
    Text,
    Integer,
    Boolean,
    OneOf(&'static [&'static str]),
    Integers(usize),
    List(&'static Type),
    /// What to call it, then its required keys and its optional ones.
    Map(&'static str, Keys, Keys),
}

type Keys = &'static [(&'static str, Type)];

const ACCESS: Type = OneOf(&["read_only", "write_only", "read_write"]);

#[rustfmt::skip]
const VALUE_KINDS: &[&str] = &[
    "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1",
    "hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg", "hidden_dynamic_lds_size",
    "hidden_private_base", "hidden_shared_base", "hidden_queue_ptr",
];

const ARGUMENT: Type = Map(
    "argument",
    &[(".offset", Integer), (".size", Integer), (".value_kind", OneOf(VALUE_KINDS))],
    &[
        (".address_space", OneOf(&["global", "constant", "local", "private", "generic", "region"])),
        (".name", Text),
        (".type_name", Text),
        (".access", ACCESS),
        (".actual_access", ACCESS),
        (".pointee_align", Integer),
        (".is_const", Boolean),
        (".is_restrict", Boolean),
        (".is_volatile", Boolean),
        (".is_pipe", Boolean),
    ],
);

const KERNEL: Type = Map(
    "kernel",
    &[
        (".name", Text),
        (".symbol", Text),
        (".kernarg_segment_size", Integer),
        (".kernarg_segment_align", Integer),
        (".group_segment_fixed_size", Integer),
        (".private_segment_fixed_size", Integer),
        (".wavefront_size", Integer),
        (".sgpr_count", Integer),
        (".vgpr_count", Integer),
        (".max_flat_workgroup_size", Integer),
    ],
    &[
        (".args", List(&ARGUMENT)),
        (".language", OneOf(&["OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler"])),
        (".language_version", Integers(2)),
        (".reqd_workgroup_size", Integers(3)),
        (".workgroup_size_hint", Integers(3)),
        (".cluster_dims", Integers(3)),
        (".vec_type_hint", Text),
        (".device_enqueue_symbol", Text),
        (".uses_dynamic_stack", Boolean),
        (".workgroup_processor_mode", Integer),
        (".sgpr_spill_count", Integer),
        (".vgpr_spill_count", Integer),
        (".uniform_work_group_size", Integer),
    ],
);

const ROOT: Type = Map(
    "metadata",
    &[("amdhsa.version", Integers(2)), ("amdhsa.kernels", List(&KERNEL))],
    &[("amdhsa.printf", List(&Text))],
);

/// Whether a key's value is text even if it looks like a number.
pub fn holds_text(key: &[u8]) -> bool {
    let is_text = |(name, kind): &(&str, Type)| name.as_bytes() == key && matches!(kind, Text);
    let is_in =
        |kind: &Type| matches!(kind, Map(_, required, optional) if required.iter().chain(*optional).any(is_text));
    is_in(&ARGUMENT) || is_in(&KERNEL)
}

/// All that is wrong with a document.
pub fn check(root: &Node<'_>) -> Vec<Error> {
    let mut errors = Vec::new();
    check_value(root, &ROOT, "the metadata", 0, &mut errors);
    errors
}

fn check_value(node: &Node<'_>, kind: &Type, key: &str, offset: usize, errors: &mut Vec<Error>) {
    let is_integer = |node: &Node<'_>| matches!(node, Node::Unsigned(_) | Node::Negative(_));
    let wanted = match (kind, node) {
        (Text, Node::String(_)) | (Boolean, Node::Bool(_)) | (Integer, Node::Unsigned(_) | Node::Negative(_)) => return,
        (OneOf(names), Node::String(text)) if names.iter().any(|name| name.as_bytes() == &**text) => return,
        (Integers(count), Node::Array(items)) if items.len() == *count && items.iter().all(is_integer) => return,
        (List(kind), Node::Array(items)) => {
            return items.iter().for_each(|item| check_value(item, kind, key, offset, errors));
        }
        (Map(noun, required, optional), Node::Map(entries)) => {
            let mut found = 0;
            for entry in entries {
                let mut keys = required.iter().chain(*optional).enumerate();
                if let Some((row, (key, kind))) =
                    keys.find(|(_, (key, _))| Some(key.as_bytes()) == entry.key.as_bytes())
                {
                    found += usize::from(row < required.len());
                    check_value(&entry.value, kind, key, entry.offset, errors);
                }
            }
            if found < required.len() {
                let missing = required.iter().filter(|(key, _)| node.get(key).is_none());
                errors.extend(missing.map(|(key, _)| missing_key(node, noun, key, offset)));
            }
            return;
        }
        (Text, _) => "text".into(),
        (Integer, _) => "an integer".into(),
        (Boolean, _) => "true or false".into(),
        (OneOf(names), _) => match node.as_str().and_then(|text| crate::nearest(text, names.iter().copied())) {
            Some(name) => format!("a known name, such as {name}"),
            None => format!("one of {}", names.join(", ")),
        },
        (Integers(count), _) => format!("a list of {count} integers"),
        (List(_), _) => "a list".into(),
        (Map(noun, ..), _) => format!("the keys and values of the {noun}"),
    };
    errors.push(Error { offset, message: format!("{key} is {}, and must be {wanted}", node.describe()) });
}

fn missing_key(map: &Node<'_>, noun: &str, key: &str, outer_offset: usize) -> Error {
    let first = map.entries().iter().map(|entry| entry.offset).min().unwrap_or(outer_offset);
    let message = format!("this {noun} lacks the key {key}");
    let similar = crate::nearest(key, map.entries().iter().filter_map(|entry| entry.key.as_str()));
    match map.entries().iter().find(|entry| similar.is_some() && entry.key.as_str() == similar) {
        Some(entry) => Error { offset: entry.offset, message: format!("{message}; it has {}", entry.key.describe()) },
        None => Error { offset: first, message },
    }
}
