//! What each class looks like: its prototypes as curves, and as a stick figure where there is a body.

mod atoms;
mod channels;
mod cycle;
mod excerpts;
mod scales;

use ndarray::s;
use nnksc_commands::{Prototypes, channel_axis};
use nnksc_core::{Kind, count_of};
use nnksc_report::{Block, Body, Curve, Figure, Lane, Panel, Pen, Plot, Table};
use nnksc_segment::{Pose, Preparation};
use nnksc_study::CutRecordings;

use crate::clock::Clock;
use crate::grounds::channel_shares;
use crate::run::{Answer, Run};
use atoms::{ClassAtoms, composition};
use channels::{COMMON_CHANNELS, MAX_CHANNELS};
use excerpts::{DrawnClass, Excerpt};
use scales::Scales;

/// This bounds the page's size where there are many classes.
const MAX_CLASSES: usize = 120;
/// So many of a class's prototypes are drawn in colour, and named.
const NAMED_PROTOTYPES: usize = 3;

const INTRODUCTION: &str = "The model describes every recording as a mix of a few prototypes. A \
    prototype is the average of some training recordings of one class, after their timing has been \
    matched. These are the most used ones of the first split, each with the recording that counts most in it.";

/// Also gives the names of the classes whose movement repeats.
pub(crate) fn answer(run: &Run) -> (Answer, Vec<String>) {
    let mut classes = atoms::by_class(run);
    let mut blocks = vec![Block::text(INTRODUCTION)];
    if classes.len() > MAX_CLASSES {
        blocks.push(Block::Text(format!(
            "Of {} classes, the first {MAX_CLASSES} are shown.",
            classes.len()
        )));
        classes.truncate(MAX_CLASSES);
    }
    let Some(cut) = run.study.samples.cut_recordings() else {
        blocks.extend([
            Block::text(
                "The study has distances but no recordings, so there are no motions to draw.",
            ),
            Block::Table(members(run, &classes)),
        ]);
        return (Answer { summary: Vec::new(), blocks }, Vec::new());
    };
    let first = &run.detailed[0];
    let atoms: Vec<_> = classes.iter().flat_map(|class| class.shown.clone()).collect();
    let prototypes =
        Prototypes::new(cut, first.trial.fold, &first.selected().learned.dictionary, &atoms);
    let classes = DrawnClass::all(cut, &classes, &prototypes);
    blocks.extend(cards(run, cut, &classes, &prototypes));
    let repeated = classes.iter().filter(|class| class.shows_one_cycle);
    (
        Answer { summary: Vec::new(), blocks },
        repeated.map(|class| class.atoms.name.clone()).collect(),
    )
}

fn members(run: &Run, classes: &[ClassAtoms]) -> Table {
    let rows = classes.iter().flat_map(|class| {
        let named = class.shown.iter().take(NAMED_PROTOTYPES);
        named.map(|&atom| vec![class.name.clone(), (atom + 1).to_string(), composition(run, atom)])
    });
    Table::new(&["class", "prototype", "made of"], rows.collect(), 3)
}

fn cards(
    run: &Run,
    cut: &CutRecordings,
    classes: &[DrawnClass],
    prototypes: &Prototypes,
) -> [Block; 2] {
    let bodies = may_be_body(cut).then(|| prototypes.figures().ok()).flatten();

    let channels = cut.recordings().channels();
    let columns =
        channels::of_each_class(classes, channels, &prototypes.scales, &channel_shares(run));
    let scales = scales::of_each_class(classes, &columns);
    let clock = Clock::of(cut);
    let card = |((class, columns), scales): ((&DrawnClass, &Vec<usize>), &Scales)| {
        let lane = |(lane, &column): (usize, &usize)| {
            let range =
                scales.shared_ranges.as_ref().map_or(class.range(column), |shared| shared[lane]);
            let curves = class.excerpts.iter().enumerate();
            let curves = curves.map(|(rank, excerpt)| curve(run, clock, excerpt, rank, column));
            Lane::new(
                channel_axis(&channels[column]).covering(<[f64; 2]>::from(range)),
                curves.collect(),
            )
        };
        let leading = &class.excerpts[0];
        let body = bodies.as_ref().map(|bodies| body(&bodies[leading.position], leading, clock));
        let lanes = columns.iter().enumerate().map(lane).collect();
        let plot = Panel::Plot(Plot { across: clock.axis(scales.frames), lanes });
        Figure {
            title: class.atoms.name.clone(),
            caption: caption(run, cut, class, scales),
            panels: body.map(Panel::Body).into_iter().chain([plot]).collect(),
            columns: 1,
        }
    };
    let cards = classes.iter().zip(&columns).zip(&scales).map(card).collect();
    [Block::Text(reading_note(channels.len(), bodies.is_some())), Block::Cards(cards)]
}

fn curve(run: &Run, clock: Clock, excerpt: &Excerpt, rank: usize, column: usize) -> Curve {
    let time = |frame: usize| clock.at(frame as f64 * excerpt.stride);
    let values = excerpt.values.column(column).into_iter().enumerate();
    let points = values.map(|(frame, &value)| (time(frame), value));
    if rank >= NAMED_PROTOTYPES {
        return Curve::new("less used prototypes", Pen::Faint, points);
    }
    let (length, members) = (clock.length(excerpt.length()), composition(run, excerpt.atom));
    Curve::new(
        format!("Prototype {} ({length}): {members}", excerpt.atom + 1),
        Pen::Series(rank),
        points,
    )
}

fn caption(run: &Run, cut: &CutRecordings, class: &DrawnClass, scales: &Scales) -> String {
    let clock = Clock::of(cut);
    let mut sentences = Vec::new();
    if let Some(labels) = run.study.labels() {
        let members =
            (0..cut.samples.len()).filter(|&sample| labels.name_of(sample) == class.atoms.name);
        let mut lengths: Vec<_> = members.map(|sample| cut.values_of(sample).nrows()).collect();
        lengths.sort_unstable();
        sentences.push(format!(
            "The class has {} of {}, and {}.",
            count_of(lengths.len(), run.noun()),
            clock.range(lengths[0] as f64, lengths[lengths.len() - 1] as f64),
            count_of(class.atoms.count, "prototype")
        ));
    }
    if class.shows_one_cycle {
        sentences.push("The movement repeats, so one cycle is drawn.".to_owned());
    }
    if scales.shared_ranges.is_none() {
        sentences.push("It moves far less than other classes, and is drawn larger.".to_owned());
    }
    sentences.join(" ")
}

fn reading_note(channels: usize, has_bodies: bool) -> String {
    let mut note = String::new();
    if channels > MAX_CHANNELS {
        note += &format!(
            "Each class is drawn in {MAX_CHANNELS} of the {channels} channels. The first \
             {COMMON_CHANNELS} are the same for all, and the others are those in which that class \
             moves or stands out most. "
        );
    }
    note += "A channel has one scale in all classes, but the scales of time can differ.";
    if has_bodies {
        note += " The stick figures show the first prototype.";
    }
    note
}

/// Whether it is worth reading the files again to look for a body in them.
fn may_be_body(cut: &CutRecordings) -> bool {
    let recordings = cut.recordings();
    recordings.report.standard.body.pose == Pose::Positions
        || recordings.channels().iter().any(|channel| channel.kind != Kind::Plain)
        || cut.marked.manifest.input.preparation != Preparation::default()
}

fn body(figure: &nnksc_segment::Figure, excerpt: &Excerpt, clock: Clock) -> Body {
    let bones = figure.bones.iter().enumerate();
    Body {
        points: figure.points.slice(s![excerpt.frames.clone(), ..]).to_owned(),
        bones: bones.filter_map(|(point, bone)| Some((bone.parent?, point))).collect(),
        seconds: clock.rate.map(|rate| excerpt.length() / rate),
    }
}
