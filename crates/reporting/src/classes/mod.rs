//! What each class looks like: its prototypes as curves, and as a stick figure where there is a body.

mod atoms;
mod channels;
mod cycle;

use std::ops::Range;

use ndarray::{ArrayView2, s};
use nnksc_commands::Prototypes;
use nnksc_core::{Kind, count_of};
use nnksc_model::Prototype;
use nnksc_report::{Block, Body, Curve, Figure, Lane, Panel, Pen, Plot, Table};
use nnksc_segment::{Method, Pose, Preparation};
use nnksc_study::CutRecordings;

use crate::clock::{Clock, channel_axis};
use crate::grounds::channel_shares;
use crate::run::{Answer, Run};
use atoms::ClassAtoms;
use channels::{COMMON_CHANNELS, MAX_CHANNELS};

/// This bounds the page's size where there are many classes.
const MAX_CLASSES: usize = 120;
/// So many of a class's prototypes are drawn in colour, and named.
const NAMED_PROTOTYPES: usize = 3;
/// The classes share one axis of time unless the longest is so many times the shortest.
const MAX_LENGTH_RATIO: f64 = 4.0;

const INTRODUCTION: &str = "The model describes every recording as a mix of a few prototypes. A \
    prototype is the average of some training recordings of one class, after their timing has been \
    matched. These are the most used ones of the first split, each with the recordings that it is made of.";

/// The part of a prototype that is drawn.
struct Excerpt<'a> {
    atom: usize,
    prototype: &'a Prototype,
    frames: Range<usize>,
    /// Its position among all the prototypes that were made.
    position: usize,
}

struct DrawnClass<'a> {
    atoms: &'a ClassAtoms,
    /// There is at least one, and the most used comes first.
    excerpts: Vec<Excerpt<'a>>,
    shows_one_cycle: bool,
}

impl<'a> Excerpt<'a> {
    fn values(&self) -> ArrayView2<'a, f64> {
        self.prototype.values.slice(s![self.frames.clone(), ..])
    }

    /// How many frames of a recording it stands for.
    fn length(&self) -> f64 {
        self.frames.len() as f64 * self.prototype.stride
    }
}

impl DrawnClass<'_> {
    fn longest(&self) -> f64 {
        self.excerpts.iter().map(Excerpt::length).fold(0.0, f64::max)
    }
}

pub(crate) fn answer(run: &Run) -> Answer {
    let mut classes = atoms::by_class(run);
    let mut blocks = vec![Block::text(INTRODUCTION)];
    if classes.len() > MAX_CLASSES {
        blocks.push(Block::Text(format!(
            "Of {} classes, the first {MAX_CLASSES} are shown.",
            classes.len()
        )));
        classes.truncate(MAX_CLASSES);
    }
    match run.study.samples.cut_recordings() {
        Some(cut) => blocks.extend(cards(run, cut, &classes)),
        None => blocks.extend([
            Block::text(
                "The study has distances but no recordings, so there are no motions to draw.",
            ),
            Block::Table(members(run, &classes)),
        ]),
    }
    Answer { summary: Vec::new(), blocks }
}

fn composition(run: &Run, atom: usize) -> String {
    let first = &run.detailed[0];
    atoms::composition(
        run.study,
        first.trial.fold,
        &first.selected().learned.dictionary.atoms[atom],
    )
}

fn members(run: &Run, classes: &[ClassAtoms]) -> Table {
    let rows = classes.iter().flat_map(|class| {
        let named = class.shown.iter().take(NAMED_PROTOTYPES);
        named.map(|&atom| vec![class.name.clone(), (atom + 1).to_string(), composition(run, atom)])
    });
    Table::new(&["class", "prototype", "made of"], rows.collect(), 3)
}

fn cards(run: &Run, cut: &CutRecordings, classes: &[ClassAtoms]) -> [Block; 2] {
    let first = &run.detailed[0];
    let atoms: Vec<_> = classes.iter().flat_map(|class| class.shown.clone()).collect();
    let dictionary = &first.selected().learned.dictionary;
    let prototypes = Prototypes::new(cut, first.trial.fold, dictionary, &atoms);
    let classes = excerpts(cut, classes, &prototypes);
    let bodies = may_be_body(cut).then(|| prototypes.figures().ok()).flatten();

    let channels = cut.recordings().channels();
    let curves = classes.iter().map(|class| class.excerpts.iter().map(Excerpt::values).collect());
    let curves: Vec<Vec<_>> = curves.collect();
    let columns =
        channels::of_each_class(&curves, channels, &prototypes.scales, &channel_shares(run));
    // A channel has one scale in all the classes that are drawn in it.
    let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; channels.len()];
    for (curves, columns) in curves.iter().zip(&columns) {
        for &column in columns {
            let [low, high] = &mut ranges[column];
            for &value in curves.iter().flat_map(|values| values.column(column)) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
    }
    let longest = classes.iter().map(DrawnClass::longest).fold(0.0, f64::max);
    let shares_time = classes.iter().all(|class| MAX_LENGTH_RATIO * class.longest() >= longest);

    let clock = Clock::of(cut);
    let card = |(class, columns): (&DrawnClass, &Vec<usize>)| {
        let lane = |&column: &usize| {
            let curves = class.excerpts.iter().enumerate();
            let curves = curves.map(|(rank, excerpt)| curve(run, clock, excerpt, rank, column));
            Lane::new(channel_axis(&channels[column]).covering(ranges[column]), curves.collect())
        };
        let across = clock.axis(if shares_time { longest } else { class.longest() });
        let leading = &class.excerpts[0];
        let body = bodies.as_ref().map(|bodies| body(&bodies[leading.position], leading, clock));
        let plot = Plot { across, lanes: columns.iter().map(lane).collect() };
        let panels = body.map(Panel::Body).into_iter().chain([Panel::Plot(plot)]).collect();
        Figure {
            title: class.atoms.name.clone(),
            caption: caption(run, cut, class),
            panels,
            columns: 1,
        }
    };
    let note = reading_note(channels.len(), shares_time, bodies.is_some());
    [Block::Text(note), Block::Cards(classes.iter().zip(&columns).map(card).collect())]
}

/// `prototypes` are those of the classes' shown atoms, in their order.
fn excerpts<'a>(
    cut: &CutRecordings,
    classes: &'a [ClassAtoms],
    prototypes: &'a Prototypes,
) -> Vec<DrawnClass<'a>> {
    let cutting = cut.marked.manifest.input.segmenting.cutting.as_ref();
    let are_cycles = cutting.is_some_and(|cutting| cutting.method == Method::Cycles);
    let mut made = prototypes.by_atom.iter().enumerate();
    let class = |atoms: &'a ClassAtoms| {
        let whole = |(position, (atom, prototype)): (usize, &'a (usize, Prototype))| Excerpt {
            atom: *atom,
            prototype,
            frames: 0..prototype.values.nrows(),
            position,
        };
        let mut excerpts: Vec<_> = made.by_ref().take(atoms.shown.len()).map(whole).collect();
        let wholes: Vec<_> = excerpts.iter().map(|excerpt| excerpt.prototype).collect();
        let (channels, rate) = (cut.recordings().channels(), Clock::of(cut).rate);
        let cycles = (!are_cycles)
            .then(|| cycle::one_of_each(&wholes, channels, &prototypes.scales, rate))
            .flatten();
        let shows_one_cycle = cycles.is_some();
        if let Some(cycles) = cycles {
            let cut_down = |(excerpt, cycle): (Excerpt<'a>, Option<_>)| {
                Some(Excerpt { frames: cycle?, ..excerpt })
            };
            excerpts = excerpts.into_iter().zip(cycles).filter_map(cut_down).collect();
        }
        DrawnClass { atoms, excerpts, shows_one_cycle }
    };
    classes.iter().map(class).collect()
}

fn curve(run: &Run, clock: Clock, excerpt: &Excerpt, rank: usize, column: usize) -> Curve {
    let time = |frame: usize| clock.at(frame as f64 * excerpt.prototype.stride);
    let values = excerpt.values();
    let points =
        values.column(column).into_iter().enumerate().map(|(frame, &value)| (time(frame), value));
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

fn caption(run: &Run, cut: &CutRecordings, class: &DrawnClass) -> String {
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
    sentences.join(" ")
}

fn reading_note(channels: usize, shares_time: bool, has_bodies: bool) -> String {
    let mut note = String::new();
    if channels > MAX_CHANNELS {
        note += &format!(
            "Each class is drawn in {MAX_CHANNELS} of the {channels} channels. The first \
             {COMMON_CHANNELS} are the same for all, and the others are those in which that class \
             moves or stands out most. "
        );
    }
    note += "A channel has one scale wherever it is drawn, ";
    note +=
        if shares_time { "and so has time." } else { "but each class has its own scale of time." };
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
