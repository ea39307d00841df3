//! Writes events in the ELAN Annotation Format (EAF), version 2.8.

use std::collections::HashSet;
use std::ops::Range;

use nnksc_core::Timing;

use crate::event::Event;

/// The second line of our documents.
const ROOT_LINE: &str = r#"<ANNOTATION_DOCUMENT AUTHOR="nnksc" FORMAT="2.8" VERSION="2.8""#;
/// The date stands on a line of its own that starts so.
const DATE_LINE: &str = "    DATE=\"";
/// The tiers' one linguistic type: annotations that have times, and depend on no other tier.
const TIER_TYPE: &str = "movement";

/// One take's events, in milliseconds from its first frame.
pub struct Tier<'a> {
    name: &'a str,
    annotations: Vec<Annotation<'a>>,
}

struct Annotation<'a> {
    milliseconds: Range<u64>,
    label: &'a str,
}

impl<'a> Tier<'a> {
    /// There is none for a take without a rate. The events are in order, and without overlap.
    pub fn new(name: &'a str, timing: &Timing, events: &'a [Event]) -> Option<Self> {
        let zero = timing.time_of(0)?;
        let time_of = |frame| Some((1000.0 * (timing.time_of(frame)? - zero)).round() as u64);
        let mut annotations = Vec::new();
        let mut free_from = 0;
        for Event { frames, label } in events {
            // Above 1,000 Hz an event can be shorter than the format's unit.
            let start = time_of(frames.start)?.max(free_from);
            free_from = time_of(frames.end)?.max(start + 1);
            annotations.push(Annotation { milliseconds: start..free_from, label });
        }
        Some(Self { name, annotations })
    }
}

/// The text of a file that names no media. The `date` is in the form of RFC 3339.
pub fn document(tiers: &[Tier], date: &str) -> String {
    let annotations = || tiers.iter().flat_map(|tier| &tier.annotations);
    let count = annotations().count();
    // Each annotation has two slots of its own, so that moving one moves no other.
    let bounds = annotations()
        .flat_map(|Annotation { milliseconds, .. }| [milliseconds.start, milliseconds.end]);
    let mut slots: Vec<(u64, usize)> = bounds.zip(1..).collect();
    slots.sort_unstable();
    let slots = String::from_iter(slots.iter().map(|(time, slot)| {
        format!("        <TIME_SLOT TIME_SLOT_ID=\"ts{slot}\" TIME_VALUE=\"{time}\"/>\n")
    }));
    let tiers = tier_elements(tiers);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
{ROOT_LINE}
{DATE_LINE}{date}"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv2.8.xsd">
    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
        <PROPERTY NAME="lastUsedAnnotationId">{count}</PROPERTY>
    </HEADER>
    <TIME_ORDER>
{slots}    </TIME_ORDER>
{tiers}    <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{TIER_TYPE}" TIME_ALIGNABLE="true" GRAPHIC_REFERENCES="false"/>
</ANNOTATION_DOCUMENT>
"#
    )
}

pub fn is_ours(text: &str) -> bool {
    text.lines().nth(1) == Some(ROOT_LINE)
}

/// Whether two of our documents differ in nothing but their dates.
pub fn are_alike(a: &str, b: &str) -> bool {
    let is_kept = |line: &&str| !line.starts_with(DATE_LINE);
    a.lines().filter(is_kept).eq(b.lines().filter(is_kept))
}

fn tier_elements(tiers: &[Tier]) -> String {
    let mut text = String::new();
    let mut names = HashSet::new();
    let mut number = 0;
    for tier in tiers {
        // The schema makes a tier's name its key.
        let mut name = escaped(tier.name);
        while !names.insert(name.clone()) {
            name.push('_');
        }
        text += &format!("    <TIER TIER_ID=\"{name}\" LINGUISTIC_TYPE_REF=\"{TIER_TYPE}\">\n");
        for annotation in &tier.annotations {
            number += 1;
            let (start, end, label) = (2 * number - 1, 2 * number, escaped(annotation.label));
            text += &format!(
                r#"        <ANNOTATION>
            <ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" TIME_SLOT_REF1="ts{start}" TIME_SLOT_REF2="ts{end}">
                <ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>
            </ALIGNABLE_ANNOTATION>
        </ANNOTATION>
"#
            );
        }
        text += "    </TIER>\n";
    }
    text
}

/// Keeps a user's text as text, in an element or an attribute.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '"' => "&quot;".to_owned(),
        // A parser would turn these into spaces or into each other.
        '\t' | '\n' | '\r' => format!("&#{};", u32::from(character)),
        // XML 1.0 has no way to write these.
        ..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.to_string(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
