//! A figure as BVH text, with y up.

use std::io::{self, Write};

use nnksc_segment::{Bone, Figure};

/// `seconds` are those of a frame.
pub(super) fn write(file: &mut impl Write, figure: &Figure, seconds: f64) -> io::Result<()> {
    let mut order = Vec::new();
    writeln!(file, "HIERARCHY")?;
    write_joint(file, &figure.bones, 0, 0, &mut order)?;
    writeln!(file, "MOTION\nFrames: {}\nFrame Time: {seconds:.7}", figure.points.nrows())?;
    for frame in 0..figure.points.nrows() {
        let angles = figure.angles(frame);
        let values =
            [figure.points[[frame, 0]]].into_iter().chain(order.iter().map(|&bone| angles[bone]));
        writeln!(file, "{}", Vec::from_iter(values.map(numbers)).join(" "))?;
    }
    Ok(())
}

/// Adds the bones that have channels to `order`.
fn write_joint(
    file: &mut impl Write,
    bones: &[Bone],
    own: usize,
    depth: usize,
    order: &mut Vec<usize>,
) -> io::Result<()> {
    let (Bone { name, parent, offset, tip }, indent) = (&bones[own], "\t".repeat(depth));
    let offset = parent.map_or([0.0; 3], |parent| {
        std::array::from_fn(|axis| bones[parent].tip[axis] + offset[axis])
    });
    let children: Vec<_> =
        (0..bones.len()).filter(|&child| bones[child].parent == Some(own)).collect();
    if children.is_empty() && *tip == [0.0; 3] && name.ends_with("_end") && parent.is_some() {
        return write_end(file, &indent, offset);
    }
    // A space or a brace in a name would end it.
    let name = name.replace(|c: char| c.is_whitespace() || "{}".contains(c), "_");
    let (word, channels) =
        if parent.is_none() { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
    writeln!(file, "{indent}{word} {name}\n{indent}{{\n{indent}\tOFFSET {}", numbers(offset))?;
    writeln!(file, "{indent}\tCHANNELS {channels} Zrotation Xrotation Yrotation")?;
    order.push(own);
    if children.is_empty() {
        write_end(file, &format!("{indent}\t"), *tip)?;
    }
    children.into_iter().try_for_each(|child| write_joint(file, bones, child, depth + 1, order))?;
    writeln!(file, "{indent}}}")
}

fn write_end(file: &mut impl Write, indent: &str, offset: [f64; 3]) -> io::Result<()> {
    writeln!(file, "{indent}End Site\n{indent}{{\n{indent}\tOFFSET {}\n{indent}}}", numbers(offset))
}

fn numbers([a, b, c]: [f64; 3]) -> String {
    format!("{a:.6} {b:.6} {c:.6}")
}
