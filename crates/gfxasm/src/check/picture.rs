//! A function's control flow and register pressure as an SVG.
//!
//! Blocks stand in one column, in the order of the code. Forward branches run down the right and backward ones up the
//! left, so a picture of any size reads like the listing.

use gfxasm_analysis::{FlowBlock, Live};
use std::fmt::{self, Write};

const ROW: usize = 16;
const GAP: usize = 22;
const LANE: usize = 10;
const MARGIN: usize = 16;
const HEADER: usize = 64;
/// Branches beyond this many side by side share lanes.
const MOST_LANES: usize = 40;
/// The width of a character, in tenths of a pixel.
const CHARACTER: usize = 73;
const LONGEST_TEXT: usize = 110;
const COUNT_WIDTH: usize = 34;
const BAR_WIDTH: usize = 100;

const STYLE: &str = "text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1f2328;white-space:pre}\
.title{font-size:15px;font-weight:bold}.label{font-weight:bold}.dim{fill:#6e7781}.count{text-anchor:end;fill:#57606a}\
.block{fill:#fff;stroke:#8c959f}.head{fill:#eaeef2}.loop{fill:#ffe9c7}.lost{fill:#ffd8d3}.dead{opacity:.45}\
.vector{fill:#54aeff}.accumulator{fill:#c297ff}path{fill:none;stroke-width:1.3}\
.next{stroke:#57606a}.forward{stroke:#1a7f37}.backward{stroke:#bc4c00}";

/// Text from an input, safe between tags.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.0.chars().take(LONGEST_TEXT) {
            match character {
                '<' => f.write_str("&lt;")?,
                '>' => f.write_str("&gt;")?,
                '&' => f.write_str("&amp;")?,
                '\u{fffe}' | '\u{ffff}' => f.write_char('\u{fffd}')?,
                _ => f.write_char(if character.is_control() { '\u{fffd}' } else { character })?,
            }
        }
        if self.0.chars().nth(LONGEST_TEXT).is_some() { f.write_char('…') } else { Ok(()) }
    }
}

/// A block with its words.
pub(super) struct Drawn {
    pub flow: FlowBlock,
    pub label: String,
    /// One for each instruction.
    pub lines: Vec<String>,
}

struct Edge {
    from: usize,
    to: usize,
    lane: usize,
}

/// The branches in one direction. Shorter ones get the inner lanes, so nested ones do not cross.
fn edges(blocks: &[Drawn], backward: bool) -> Vec<Edge> {
    let all = blocks
        .iter()
        .enumerate()
        .flat_map(|(from, block)| block.flow.branches_to.iter().map(move |&to| Edge { from, to, lane: 0 }));
    let mut edges: Vec<Edge> = all.filter(|edge| (edge.to <= edge.from) == backward).collect();
    edges.sort_by_key(|edge| edge.from.abs_diff(edge.to));
    let mut lanes = vec![std::collections::BTreeMap::<usize, usize>::new(); MOST_LANES];
    for edge in &mut edges {
        // A block's top is at twice its index, and its bottom one further.
        let (top, bottom) = ((2 * edge.from + 1).min(2 * edge.to), (2 * edge.from + 1).max(2 * edge.to));
        let is_free = |lane: &std::collections::BTreeMap<_, _>| {
            lane.range(..=bottom).next_back().is_none_or(|(_, &end)| end < top)
        };
        edge.lane = lanes.iter().position(is_free).unwrap_or(MOST_LANES - 1);
        lanes[edge.lane].insert(top, bottom);
    }
    edges
}

struct Layout {
    left: usize,
    width: usize,
    /// Where the counts start, from the left of a block.
    counts: usize,
    peak: Live,
    /// The most vector registers of both kinds that are live at once.
    scale: usize,
}

pub(super) fn draw(title: &str, blocks: &[Drawn]) -> String {
    let mut out = String::new();
    write_picture(&mut out, title, blocks).expect("writing to a string cannot fail");
    out
}

fn write_picture(out: &mut String, title: &str, blocks: &[Drawn]) -> fmt::Result {
    let (backward, forward) = (edges(blocks, true), edges(blocks, false));
    let room = |edges: &[Edge]| MARGIN + LANE * edges.iter().map(|edge| edge.lane + 2).max().unwrap_or(0);
    let texts = blocks.iter().flat_map(|block| block.lines.iter().chain([&block.label]));
    let counts =
        16 + texts.map(|text| text.chars().count().min(LONGEST_TEXT + 1)).max().unwrap_or(0).max(48) * CHARACTER / 10;
    let lives = || blocks.iter().flat_map(|block| &block.flow.instructions).map(|(_, live)| live);
    let most = |count: fn(&Live) -> u16| lives().map(count).max().unwrap_or(0);
    let peak = Live {
        scalar: most(|live| live.scalar),
        vector: most(|live| live.vector),
        accumulator: most(|live| live.accumulator),
    };
    let scale = most(|live| live.vector + live.accumulator).max(1).into();
    let layout =
        Layout { left: room(&backward), width: counts + 3 * COUNT_WIDTH + BAR_WIDTH + 16, counts, peak, scale };

    let mut tops = vec![HEADER];
    blocks.iter().for_each(|block| tops.push(tops[tops.len() - 1] + ROW * (block.lines.len() + 1) + 8 + GAP));
    let bottom = |block: usize| tops[block + 1] - GAP;
    let title_width = 2 * MARGIN + title.chars().count().min(LONGEST_TEXT + 1) * 91 / 10;
    let (width, height) = (title_width.max(layout.left + layout.width + room(&forward)), tops[blocks.len()]);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(out, r##"<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>"##)?;
    for (name, colour) in [("next", "#57606a"), ("forward", "#1a7f37"), ("backward", "#bc4c00")] {
        let shape = format!(r#"<polygon points="0,0 6,3 0,6" fill="{colour}"/>"#);
        writeln!(
            out,
            r#"<marker id="{name}" markerWidth="6" markerHeight="6" refX="6" refY="3" orient="auto">{shape}</marker>"#
        )?;
    }
    writeln!(out, r#"<text class="title" x="{MARGIN}" y="26">{}</text>"#, Escaped(title))?;
    let Live { scalar, vector, accumulator } = peak;
    writeln!(
        out,
        r#"<text class="dim" x="{MARGIN}" y="46">most live at once: {scalar} SGPRs, {vector} VGPRs, {accumulator} AGPRs</text>"#
    )?;

    let arrow = |out: &mut String, kind, path: fmt::Arguments<'_>| {
        writeln!(out, r#"<path class="{kind}" marker-end="url(#{kind})" d="{path}"/>"#)
    };
    for (index, block) in blocks.iter().enumerate() {
        write_block(out, &layout, tops[index], block)?;
        if block.flow.falls_to.is_some() {
            arrow(out, "next", format_args!("M{} {}v{GAP}", layout.left + layout.width / 2, bottom(index)))?;
        }
    }
    for (kind, edges, side) in [("backward", &backward, layout.left), ("forward", &forward, layout.left + layout.width)]
    {
        for edge in edges {
            let lane = if side == layout.left { side - LANE * (edge.lane + 2) } else { side + LANE * (edge.lane + 2) };
            arrow(out, kind, format_args!("M{side} {}H{lane}V{}H{side}", bottom(edge.from) - 10, tops[edge.to] + 9))?;
        }
    }
    writeln!(out, "</svg>")
}

fn write_block(out: &mut String, layout: &Layout, top: usize, block: &Drawn) -> fmt::Result {
    let (width, height) = (layout.width, ROW * (block.lines.len() + 1) + 8);
    let faded = if block.flow.reachable { "" } else { r#" class="dead""# };
    let (head, remark) = match &block.flow {
        flow if flow.unfollowed => ("lost", " (not followed from here)"),
        flow if !flow.reachable => ("head", " (not reached)"),
        flow if flow.starts_loop => ("loop", " (loop)"),
        _ => ("head", ""),
    };
    writeln!(
        out,
        r#"<g transform="translate({} {top})"{faded}><rect class="block" width="{width}" height="{height}"/>"#,
        layout.left
    )?;
    writeln!(out, r#"<rect class="{head}" x="1" y="1" width="{}" height="{}"/>"#, width - 2, ROW + 1)?;
    writeln!(out, r#"<text class="label" x="8" y="14">{}{remark}</text>"#, Escaped(&block.label))?;
    let columns = if layout.peak.accumulator > 0 { 3 } else { 2 };
    let counts = |out: &mut String, y: usize, cells: [&dyn fmt::Display; 3]| {
        let mut cells = cells.iter().take(columns).zip(1..);
        cells.try_for_each(|(cell, column)| {
            write!(out, r#"<text class="count" x="{}" y="{y}">{cell}</text>"#, layout.counts + column * COUNT_WIDTH)
        })
    };
    counts(out, 14, [&"s", &"v", &"a"])?;
    for (row, (line, (_, live))) in block.lines.iter().zip(&block.flow.instructions).enumerate() {
        let y = ROW * (row + 2);
        write!(out, r#"<text x="8" y="{y}">{}</text>"#, Escaped(line))?;
        counts(out, y, [&live.scalar, &live.vector, &live.accumulator])?;
        let mut x = layout.counts + 3 * COUNT_WIDTH + 8;
        for (kind, count) in
            [("vector", live.vector), ("accumulator", live.accumulator)].into_iter().filter(|bar| bar.1 > 0)
        {
            let length = (usize::from(count) * BAR_WIDTH).div_ceil(layout.scale);
            write!(out, r#"<rect class="{kind}" x="{x}" y="{}" width="{length}" height="{ROW}"/>"#, y - 12)?;
            x += length;
        }
        writeln!(out)?;
    }
    writeln!(out, "</g>")
}
