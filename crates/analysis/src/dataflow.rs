//! Forward data flow to a fixed point, shared by the hazard and counter passes.

use crate::graph::{Block, Graph};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(crate) trait Pass {
    type State: Clone + Default;
    type Found;

    /// Moves `state` from the start of `block` to its end.
    fn run(&mut self, block: &Block, state: &mut Self::State, found: &mut Vec<Self::Found>);

    /// Makes `state` also cover `other`, and says whether it changed.
    fn join(&mut self, state: &mut Self::State, other: &Self::State) -> bool;
}

/// Returns what each block's last visit found. Code without loops is visited once.
pub(crate) fn solve<P: Pass>(pass: &mut P, graph: &Graph, entry: P::State) -> Vec<P::Found> {
    let count = graph.blocks.len();
    let mut states: Vec<Option<P::State>> = vec![None; count];
    let mut found: Vec<Vec<P::Found>> = std::iter::repeat_with(Vec::new).take(count).collect();
    let mut queued = vec![true; count];
    // Sweeps go down and up in turn, so that a chain of backward branches takes one sweep and not one for each.
    let (mut downward, mut upward): (BinaryHeap<_>, _) = ((0..count).map(Reverse).collect(), BinaryHeap::new());
    let mut going_down = true;
    if let Some(first) = states.first_mut() {
        *first = Some(entry);
    }
    loop {
        going_down = if going_down { !downward.is_empty() } else { upward.is_empty() };
        let Some(index) = (if going_down { downward.pop().map(|index| index.0) } else { upward.pop() }) else { break };
        let block = &graph.blocks[index];
        queued[index] = false;
        let kept = &mut states[index];
        // A block with one way in gets a whole new state for each visit.
        let remembers = block.starts_loop || block.joins && index >= graph.first_loop;
        let mut state = if remembers { kept.get_or_insert_default().clone() } else { kept.take().unwrap_or_default() };
        found[index].clear();
        pass.run(block, &mut state, &mut found[index]);
        let mut successors = block.successors().peekable();
        while let Some(next) = successors.next() {
            let changed = match &mut states[next] {
                Some(known) => pass.join(known, &state),
                unknown => {
                    *unknown =
                        Some(if successors.peek().is_some() { state.clone() } else { std::mem::take(&mut state) });
                    true
                }
            };
            if changed && !std::mem::replace(&mut queued[next], true) {
                if next > index { downward.push(Reverse(next)) } else { upward.push(next) }
            }
        }
    }
    found.into_iter().flatten().collect()
}

/// Adds to `kept` the entries of `other` that none of its own covers, and drops those that they cover.
/// Only entries with the same key are compared, which keeps long lists cheap.
pub(crate) fn merge<T: Copy + PartialEq, K: Ord>(
    kept: &mut Vec<T>,
    other: &[T],
    key: impl Fn(&T) -> K,
    covers: impl Fn(&T, &T) -> bool,
) -> bool {
    if other.is_empty() || kept == other {
        return false;
    }
    kept.sort_by_key(&key);
    let mut changed = false;
    let mut start = 0;
    for entry in other {
        let wanted = key(entry);
        if start > 0 && kept.get(start - 1).is_none_or(|known| key(known) >= wanted) {
            start = kept.partition_point(|known| key(known) < wanted);
        }
        start += kept[start..].iter().take_while(|known| key(known) < wanted).count();
        let end = start + kept[start..].iter().take_while(|known| key(known) == wanted).count();
        if !kept[start..end].iter().any(|known| covers(known, entry)) {
            kept.extract_if(start..end, |known| covers(entry, known)).for_each(drop);
            kept.insert(start, *entry);
            changed = true;
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_merge_keeps_the_nearest_entry_of_each_key() {
        let merge =
            |kept: &mut Vec<(u8, u8)>, other: &[(u8, u8)]| super::merge(kept, other, |e| e.0, |a, b| a.1 <= b.1);
        let mut kept = vec![(5, 2), (1, 3)];
        assert!(!merge(&mut kept, &[(5, 4), (1, 3)]));
        assert!(merge(&mut kept, &[(7, 0), (5, 1), (0, 9)]));
        assert_eq!(kept, [(0, 9), (1, 3), (5, 1), (7, 0)]);
    }
}
