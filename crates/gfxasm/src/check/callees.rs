//! A function runs in the registers of the kernel that calls it.

use super::for_each_unit;
use super::unit::Unit;
use gfxasm_analysis::{Allocation, Entry};
use gfxasm_container::Location;
use std::collections::HashMap;

/// Gives each function that kernels call the allocation of the one with the fewest vector registers.
pub(super) fn share_allocations(units: &mut [Unit<'_>]) {
    let is_callee = |(_, unit): &(usize, &Unit<'_>)| unit.entry == Entry::Symbol;
    let callees: HashMap<Location, usize> =
        units.iter().enumerate().filter(is_callee).map(|(index, unit)| (unit.start, index)).collect();
    let mut kernels: Vec<(usize, Allocation)> =
        units.iter().enumerate().filter_map(|(index, unit)| Some((index, unit.allocation?))).collect();
    if callees.is_empty() || kernels.is_empty() {
        return;
    }
    let calls = for_each_unit(units, |analyser, unit| {
        let places = analyser.calls(&unit.function()).into_iter().filter_map(|call| match call.target {
            Some(offset) => Some(unit.location(offset)),
            None => unit.symbol_used(call.first..=call.last),
        });
        places.filter_map(|place| callees.get(&place).copied()).collect::<Vec<_>>()
    });
    kernels.sort_by_key(|(_, allocation)| allocation.vector_registers);
    for (kernel, allocation) in kernels {
        let shared = Allocation { declared_vector_registers: None, declared_scalar_registers: None, ..allocation };
        let mut waiting = vec![kernel];
        while let Some(caller) = waiting.pop() {
            for &callee in &calls[caller] {
                if units[callee].allocation.is_none() {
                    units[callee].allocation = Some(shared);
                    waiting.push(callee);
                }
            }
        }
    }
}
