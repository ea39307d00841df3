//! Writes a figure as BVH text, with y up.

use std::io::{self, Write};

use nnksc_segment::{Bone, Figure};

pub(super) fn write(file: &mut impl Write, figure: &Figure, frame_seconds: f64) -> io::Result<()> {
    let frames = figure.points.nrows();
    let mut moving_bones = Vec::new();
    writeln!(file, "HIERARCHY")?;
    write_joint(file, &figure.bones, 0, 0, &mut moving_bones)?;
    writeln!(file, "MOTION\nFrames: {frames}\nFrame Time: {frame_seconds:.7}")?;
    for frame in 0..frames {
        let angles = figure.angles(frame);
        let mut values = vec![vector_text(figure.points[[frame, 0]])];
        values.extend(moving_bones.iter().map(|&bone| vector_text(angles[bone])));
        writeln!(file, "{}", values.join(" "))?;
    }
    Ok(())
}

/// Writes a bone and all below it, and adds those that have channels to `moving_bones`.
fn write_joint(
    file: &mut impl Write,
    bones: &[Bone],
    bone: usize,
    depth: usize,
    moving_bones: &mut Vec<usize>,
) -> io::Result<()> {
    let Bone { name, parent, offset, tip } = &bones[bone];
    let indent = "\t".repeat(depth);
    let offset = parent.map_or([0.0; 3], |parent| {
        std::array::from_fn(|axis| bones[parent].tip[axis] + offset[axis])
    });
    let children: Vec<_> =
        (0..bones.len()).filter(|&child| bones[child].parent == Some(bone)).collect();
    if children.is_empty() && *tip == [0.0; 3] && name.ends_with("_end") && parent.is_some() {
        return write_end(file, &indent, offset);
    }

    // A space or a brace in a name would end it.
    let name = name.replace(|letter: char| letter.is_whitespace() || "{}".contains(letter), "_");
    let (keyword, channels) = match parent {
        None => ("ROOT", "6 Xposition Yposition Zposition"),
        Some(_) => ("JOINT", "3"),
    };
    writeln!(file, "{indent}{keyword} {name}\n{indent}{{")?;
    writeln!(file, "{indent}\tOFFSET {}", vector_text(offset))?;
    writeln!(file, "{indent}\tCHANNELS {channels} Zrotation Xrotation Yrotation")?;
    moving_bones.push(bone);
    if children.is_empty() {
        write_end(file, &format!("{indent}\t"), *tip)?;
    }
    for child in children {
        write_joint(file, bones, child, depth + 1, moving_bones)?;
    }
    writeln!(file, "{indent}}}")
}

fn write_end(file: &mut impl Write, indent: &str, offset: [f64; 3]) -> io::Result<()> {
    let offset = vector_text(offset);
    writeln!(file, "{indent}End Site\n{indent}{{\n{indent}\tOFFSET {offset}\n{indent}}}")
}

fn vector_text([x, y, z]: [f64; 3]) -> String {
    format!("{x:.6} {y:.6} {z:.6}")
}
