//! Inserts what the checks find missing, until nothing more can be cured.

use super::edit::{self, Gap};
use super::source::{self, Source};
use super::unit::Unit;
use super::{Checks, Insertion, Kind, Report, analyse, check_assembly, check_object, for_each_unit};
use crate::Target;
use crate::assemble::{Assembler, Output};
use gfxasm_asm::{Assembly, Diagnostic, Options, Position};
use gfxasm_container::{CodeObject, Location};
use gfxasm_listing::Lister;
use std::collections::{BTreeMap, BTreeSet};

/// A cure can uncover another finding, but real code settles in three or four rounds.
const MOST_ROUNDS: usize = 24;

/// The result of [`fix_source`] or [`fix_object`].
#[derive(Clone, Debug)]
pub struct Fixed {
    /// The text or code object, with instructions added and nothing else changed.
    pub bytes: Vec<u8>,
    /// How many were added. One in a macro counts once.
    pub inserted: usize,
    /// What is still wrong with it.
    pub left: Report,
}

/// A distance in the code, by the indexes of instructions in the source map.
struct Distance {
    first: usize,
    last: usize,
    /// The instruction that it leads to, if it leads to one.
    target: Option<usize>,
    /// The places of `first`, `last` and the target.
    places: [Location; 3],
}

/// Whose cures a survey collects.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    All,
    /// Those of the findings on this line of the main file.
    Line(u32),
    Nothing,
}

/// What one look at an assembly finds.
#[derive(Default)]
struct Survey {
    additions: BTreeMap<Gap, Vec<String>>,
    distances: Vec<Distance>,
    /// For each instruction in the map, its place.
    places: Vec<Location>,
}

/// Adds the waits and nops that source text lacks. A line in a macro gets what all its expansions need. Other files
/// are not changed, and nothing is added where it would make a branch or address that is written as a number wrong.
/// `allowed` names rules to leave out.
pub fn fix_source(name: &str, text: &[u8], options: &Options, allowed: &[&str]) -> Result<Fixed, Vec<Diagnostic>> {
    let checks = Checks { needless: false, allowed };
    let (bytes, inserted, assembly) = cure(name, text, options, checks)?;
    Ok(Fixed { bytes, inserted, left: explained(check_assembly(&assembly, checks).map_err(|error| vec![*error])?) })
}

/// The main file of an assembly with only what one of its lines lacks, under the same conditions: its waits, or else
/// its nops. The assembly needs its source map, and `options` are those that made it.
pub fn fix_line(
    assembly: &Assembly,
    options: &Options,
    allowed: &[&str],
    line: u32,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let Some(main) = assembly.map.files.first() else { return Err(vec![Diagnostic::error("there is no source map")]) };
    let (checks, closed) = (Checks { needless: false, allowed }, BTreeSet::new());
    let before = survey(assembly, checks, &closed, Wanted::Line(line))?;
    let (text, added) = edit::insert(&main.text, &before.additions);
    let new_assembly = source::assemble(&main.name, &text, options)?;
    let after = survey(&new_assembly, checks, &closed, Wanted::Nothing)?;
    Ok(if harmful_gaps(&before, &after, &new_assembly, &added).is_empty() { text } else { main.text.to_vec() })
}

/// Does what [`fix_source`] does for one code object, by way of its listing. One that needs nothing stays as it is.
pub fn fix_object(bytes: &[u8], target: Target, allowed: &[&str]) -> Result<Fixed, Vec<Diagnostic>> {
    let checks = Checks { needless: false, allowed };
    let refuse = |error: &dyn std::fmt::Display| vec![Diagnostic::error(error.to_string())];
    let object = CodeObject::parse(bytes).map_err(|error| refuse(&error))?;
    let unchanged =
        Fixed { bytes: bytes.to_vec(), inserted: 0, left: explained(check_object(&object, target, checks)) };
    if unchanged.left.findings.iter().all(|finding| finding.cure.is_empty()) {
        return Ok(unchanged);
    }
    let mut listing = Vec::new();
    Lister::default()
        .list(&object, object.target.unwrap_or(target), &Default::default(), &mut listing)
        .map_err(|error| refuse(&error))?;
    let (listing, inserted, _) = cure("<listing>", &listing, &Options::default(), checks)?;
    if inserted == 0 {
        return Ok(unchanged);
    }
    let output = if object.header.linked { Output::Loadable } else { Output::Relocatable };
    let bytes = Assembler::default().assemble(listing, output).map_err(|errors| errors.diagnostics)?.bytes;
    let left = check_object(&CodeObject::parse(&bytes).map_err(|error| refuse(&error))?, target, checks);
    Ok(Fixed { bytes, inserted, left: explained(left) })
}

/// The cured text, the number of its new lines, and what it assembles to.
fn cure(
    name: &str,
    text: &[u8],
    options: &Options,
    checks: Checks<'_>,
) -> Result<(Vec<u8>, usize, Assembly), Vec<Diagnostic>> {
    let (mut text, mut inserted) = (text.to_vec(), 0);
    let mut assembly = source::assemble(name, &text, options)?;
    let mut closed = BTreeSet::new();
    let mut before = survey(&assembly, checks, &closed, Wanted::All)?;
    for _ in 0..MOST_ROUNDS {
        if before.additions.is_empty() {
            break;
        }
        let (new_text, added) = edit::insert(&text, &before.additions);
        let new_assembly = source::assemble(name, &new_text, options)?;
        let after = survey(&new_assembly, checks, &moved(&closed, &added), Wanted::All)?;
        let harmful = harmful_gaps(&before, &after, &new_assembly, &added);
        if harmful.is_empty() {
            closed = moved(&closed, &added);
            (text, assembly, before, inserted) = (new_text, new_assembly, after, inserted + added.len());
        } else {
            closed.extend(harmful);
            before = survey(&assembly, checks, &closed, Wanted::All)?;
        }
    }
    Ok((text, inserted, assembly))
}

/// Where gaps are once lines have been added.
fn moved(gaps: &BTreeSet<Gap>, added: &BTreeMap<u32, Gap>) -> BTreeSet<Gap> {
    let filled: Vec<Gap> = added.values().copied().collect();
    gaps.iter()
        .map(|&(line, after)| (line + filled.partition_point(|&gap| gap <= (line, false)) as u32, after))
        .collect()
}

/// Says why the findings that have a cure still stand.
fn explained(mut left: Report) -> Report {
    for help in left.findings.iter_mut().filter_map(|finding| finding.diagnostic.help.as_mut()) {
        *help += "; fix does not change included files or data, nor move what a written offset counts on";
    }
    left
}

fn survey(
    assembly: &Assembly,
    checks: Checks<'_>,
    closed: &BTreeSet<Gap>,
    wanted: Wanted,
) -> Result<Survey, Vec<Diagnostic>> {
    let look = |source: &Source<'_>, units: &[Unit<'_>]| {
        let found = for_each_unit(units, |analyser, unit| {
            let findings = (wanted != Wanted::Nothing).then(|| analyse(analyser, unit, Some(source), checks, true));
            (findings.unwrap_or_default(), analyser.references(&unit.function()))
        });
        let mut survey = Survey { places: source.places(), ..Survey::default() };
        // Waits come first, as each is also a wait state and may leave no need for a nop.
        let mut cures: [BTreeMap<Gap, Insertion>; 2] = Default::default();
        for (unit, (findings, references)) in units.iter().zip(found) {
            let index = |offset: i64| source.index_at(unit.location(offset));
            for (finding, cure) in findings.iter().filter_map(|finding| Some((finding, finding.cure.as_ref()?))) {
                let gap = index(cure.offset.into()).and_then(|index| gap(source, index, cure.after));
                let line = || Some(in_main_file(source, index(finding.offset.into())?)?.line);
                let is_wanted = wanted == Wanted::All || line().map(Wanted::Line) == Some(wanted);
                if let Some(gap) = gap.filter(|gap| is_wanted && !closed.contains(gap)) {
                    cures[usize::from(finding.rule.kind != Kind::Wait)].entry(gap).or_default().merge(&cure.insertion);
                }
            }
            survey.distances.extend(references.iter().filter_map(|reference| {
                let (first, last) = (i64::from(reference.first), i64::from(reference.last));
                let places = [first, last, reference.target.unwrap_or(last)].map(|offset| unit.location(offset));
                Some(Distance {
                    first: index(first)?,
                    last: index(last)?,
                    target: reference.target.and_then(index),
                    places,
                })
            }));
        }
        if let (Some(cures), Some(unit)) = (cures.iter().find(|cures| !cures.is_empty()), units.first()) {
            survey.additions = cures.iter().map(|(&gap, insertion)| (gap, insertion.lines(&unit.target))).collect();
        }
        survey
    };
    source::with_units(assembly, look).map_err(|error| vec![*error])
}

/// An instruction's line, or the nearest line of the main file that led to it.
fn in_main_file(source: &Source<'_>, index: usize) -> Option<Position> {
    source.outwards(source.map.instructions[index].position).find(|position| position.file == 0)
}

/// Where lines go in the main file to land beside an instruction. One from another file can be reached only at the
/// edge of the call or include that brought it in.
fn gap(source: &Source<'_>, index: usize, after: bool) -> Option<Gap> {
    let instructions = &source.map.instructions;
    let own = instructions[index].position;
    let in_main = in_main_file(source, index)?;
    let neighbour = instructions.get(if after { index + 1 } else { index.wrapping_sub(1) });
    let shares_call =
        neighbour.is_some_and(|other| source.outwards(other.position).any(|position| position == in_main));
    (in_main == own || !shares_call).then_some((in_main.line, after))
}

/// The gaps whose new lines changed where a branch or a computed address leads.
fn harmful_gaps(old: &Survey, new: &Survey, assembly: &Assembly, added: &BTreeMap<u32, Gap>) -> BTreeSet<Gap> {
    let gap_of = |position: Position| added.get(&position.line).copied().filter(|_| position.file == 0);
    let gaps: Vec<Option<Gap>> = assembly.map.instructions.iter().map(|emitted| gap_of(emitted.position)).collect();
    let kept: Vec<usize> = (0..gaps.len()).filter(|&index| gaps[index].is_none()).collect();
    if kept.len() != old.places.len() {
        // The source chooses its instructions by their addresses.
        return added.values().copied().collect();
    }
    let mut inserted: BTreeMap<Location, Gap> =
        new.places.iter().zip(&gaps).filter_map(|(&place, gap)| Some((place, (*gap)?))).collect();
    let by_ends: BTreeMap<_, _> =
        new.distances.iter().map(|distance| ((distance.first, distance.last), distance)).collect();
    // Instructions that were added stand for the one that they lead to.
    let landing = |index: usize| kept.get(kept.partition_point(|&other| other < index)).copied();
    let mut harmful = BTreeSet::new();
    for distance in &old.distances {
        let (first, last) = (kept[distance.first], kept[distance.last]);
        let now = by_ends.get(&(first, last));
        let mut places = vec![new.places[first], new.places[last]];
        let is_right = match distance.target.map(|target| kept[target]) {
            Some(target) => {
                places.push(new.places[target]);
                let lands = now.and_then(|now| now.target);
                let skips_cure = |index: usize| index > 0 && gaps[index - 1].is_some_and(|(_, after)| !after);
                lands.is_some_and(|index| landing(index) == Some(target) && !skips_cure(index))
            }
            // It leads to data or to a symbol. The additions must stay where they were, and a distance that spans new
            // lines must have grown.
            None => {
                let reach = |[first, _, target]: [Location; 3]| target.offset.wrapping_sub(first.offset);
                let is_whole = inserted.range(places[0]..places[1].max(places[0])).next().is_none();
                let follows = now.is_some_and(|now| reach(now.places) != reach(distance.places));
                places.extend(now.filter(|_| is_whole).map(|now| now.places[2]));
                is_whole && follows
            }
        };
        if !is_right {
            places.sort();
            let within: Vec<Location> =
                inserted.range(places[0]..places[places.len() - 1]).map(|(&place, _)| place).collect();
            harmful.extend(within.iter().filter_map(|place| inserted.remove(place)));
            // A backward branch written as a number lands past the lines that were added before its target.
            let before_target = distance.target.and_then(|target| gaps[kept[target].checked_sub(1)?]);
            harmful.extend(before_target.filter(|(_, after)| !after));
        }
    }
    harmful
}
