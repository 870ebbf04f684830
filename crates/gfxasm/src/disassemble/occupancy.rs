//! How many waves of a kernel fit on one SIMD.

use gfxasm_isa::{Feature, Target, Version};

/// What a kernel holds while it runs.
pub(super) struct Demand {
    /// With its AGPRs, where those share the register file.
    pub vgprs: u32,
    pub sgprs: u32,
    pub lds: u32,
    /// The most work-items in its work-group, if that is known.
    pub workgroup: Option<u32>,
}

/// The SIMDs that share one LDS: those of a compute unit, or from gfx10 on of a work-group processor.
const SIMDS: u32 = 4;

fn most_waves(target: &Target) -> u32 {
    match target.processor.version() {
        _ if target.has(Feature::Gfx90a) => 8,
        Version { major: ..10, .. } => 10,
        Version { major: 10, minor: 1, .. } => 20,
        _ => 16,
    }
}

/// The VGPRs of a lane that a SIMD has, and the size of the blocks that it hands out.
fn register_file(target: &Target) -> (u32, u32) {
    let Version { major, minor, stepping } = target.processor.version();
    let (registers, block) = match (major, minor, stepping) {
        _ if target.has(Feature::Gfx90a) => return (512, 8),
        (..10, ..) => return (256, 4),
        (10, 1, _) => (1024, 8),
        (11, 0, 0 | 1) | (11, 5, 1) | (12, 0, _) if !target.processor.is_generic() => (1536, 24),
        _ => (1024, 16),
    };
    if target.wave32 { (registers, block) } else { (registers / 2, block / 2) }
}

fn waves_by_sgprs(target: &Target, sgprs: u32) -> u32 {
    match target.processor.version().major {
        ..8 => 512 / sgprs.max(1).next_multiple_of(8),
        8 | 9 => 800 / sgprs.max(1),
        _ => u32::MAX,
    }
}

fn lds_size(target: &Target) -> u32 {
    let kibibytes = [(Feature::Gfx125, 320), (Feature::Gfx10, 128), (Feature::Gfx950, 160)];
    kibibytes.iter().find(|(feature, _)| target.has(*feature)).map_or(64, |&(_, size)| size) << 10
}

pub(super) fn waves(target: &Target, demand: &Demand) -> u32 {
    let (registers, block) = register_file(target);
    let by_vgprs = registers / block / demand.vgprs.div_ceil(block).max(1);
    let group_waves = demand.workgroup.unwrap_or(1024).div_ceil(if target.wave32 { 32 } else { 64 });
    let groups = lds_size(target).checked_div(demand.lds).unwrap_or(u32::MAX);
    let by_lds = groups.saturating_mul(group_waves.max(1)).div_ceil(SIMDS);
    most_waves(target).min(by_vgprs).min(waves_by_sgprs(target, demand.sgprs.min(128))).min(by_lds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_resource_can_be_the_limit() {
        let cases = [
            ("gfx900", 24, 16, 0, 10),
            ("gfx900", 25, 16, 0, 9),
            ("gfx900", 8, 96, 0, 8),
            ("gfx700", 8, 80, 0, 6),
            ("gfx942", 129, 16, 0, 3),
            ("gfx942", 8, 16, 32 << 10, 2),
            ("gfx950", 8, 16, 32 << 10, 5),
            ("gfx1030", 96, 106, 0, 10),
            ("gfx1100", 96, 106, 0, 16),
            ("gfx1102", 96, 106, 0, 10),
        ];
        for (name, vgprs, sgprs, lds, expected) in cases {
            let demand = Demand { vgprs, sgprs, lds, workgroup: Some(256) };
            assert_eq!(waves(&Target::from_id(name).unwrap(), &demand), expected, "{name} {vgprs} {sgprs} {lds}");
        }
    }
}
