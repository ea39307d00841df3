use std::fs;

use nnksc_core::{Block, Distance, DistanceMatrix};

use crate::{
    About, Digest, Flaw, Frames, Hasher, Member, Name, Numbering, Portable, Recipe, SharedMatrix,
    Store, record,
};

fn recipe() -> Recipe {
    Recipe::new("gram", 1).setting("sigma", 2)
}

#[test]
fn an_artifact_reads_back_bit_for_bit_once_it_is_committed() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::for_use(&folder.path().join("cache"));
    for values in [vec![], (0..200_000).map(|i| f64::from(i).sqrt()).collect()] {
        let recipe = recipe().setting("count", values.len());
        let draft = store.draft(&recipe, &(0.1 + 0.2), values.clone());
        let digest = draft.digest();
        assert_eq!(store.load::<f64>(&recipe).err().unwrap().flaw, Flaw::Missing);
        draft.commit().unwrap();
        let artifact = store.load::<f64>(&recipe).unwrap();
        assert_eq!(
            (artifact.content, artifact.values, artifact.digest),
            (0.1 + 0.2, values, digest)
        );
    }
}

#[test]
fn every_flipped_bit_and_every_cut_is_seen_as_damage() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::for_use(folder.path());
    store.draft(&recipe(), &"content", vec![1.5, 2.5, 3.5]).commit().unwrap();
    let path = record::list(&folder.path().join("gram")).remove(0);
    let intact = fs::read(&path).unwrap();

    let cut = (0..intact.len()).map(|length| intact[..length].to_vec());
    let flipped = (0..8 * intact.len()).map(|bit| {
        let mut bytes = intact.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for bytes in cut.chain(flipped) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(store.load::<String>(&recipe()).err().unwrap().flaw, Flaw::Damaged);
    }
}

#[test]
fn a_tile_serves_the_pairs_that_another_list_shares_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let tiles = Store::for_use(folder.path()).tiles(recipe());
    let contents = [b"a", b"b", b"c", b"d"].map(|name| Digest::of_bytes(name));
    let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(Distance).to_vec();
    tiles.save(&contents, Block::Triangle(vec![0, 1, 2, 3]), values, None).unwrap();

    let later = Numbering::from_iter([
        (contents[3], 0),
        (contents[1], 1),
        (Digest::of_bytes(b"new"), 2),
        (contents[0], 3),
    ]);
    let (found, damaged) = tiles.scan(&later);
    assert!(damaged.is_empty());
    assert_eq!(found[0].wanted.pairs().collect::<Vec<_>>(), [(1, 3), (0, 3), (0, 1)]);
    assert_eq!(found[0].read(&later).unwrap(), [1.0, 4.0, 5.0].map(Distance));

    let other_settings = Store::for_use(folder.path()).tiles(recipe().setting("sigma", 3));
    let (found, _) = other_settings.scan(&later);
    assert!(found.is_empty());
}

#[test]
fn fields_do_not_run_together() {
    assert_ne!(Digest::of_texts(["ab", "c"]), Digest::of_texts(["a", "bc"]));
    let numbers =
        |last| Hasher::default().numbers(&[[0.0; 300].as_slice(), &[last]].concat()).finish();
    assert_ne!(numbers(1.0), numbers(2.0));
}

#[test]
fn a_shared_matrix_reads_back_and_no_flipped_bit_changes_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shared.parquet");
    let member = |id: &str| Member {
        id: id.into(),
        label: (id != "b").then(|| "walk".into()),
        content: Some(Digest::of_bytes(id.as_bytes())),
        ..Member::default()
    };
    let matrix = SharedMatrix {
        about: About { dtw: Some(recipe()), ..About::default() },
        members: ["a", "b", "c"].map(member).to_vec(),
        distances: vec![DistanceMatrix::from_fn(3, |a, b| Distance((a + b) as f64 / 7.0))],
        recordings: Vec::new(),
    };
    let rows_of = |_, rows: &[usize]| matrix.distances[0].select(rows, &[0, 1, 2]);
    SharedMatrix::write(
        fs::File::create(&path).unwrap(),
        &matrix.about,
        &matrix.members,
        &[],
        rows_of,
    )
    .unwrap();
    assert_eq!(SharedMatrix::read(&path).unwrap().as_ref(), Some(&matrix));

    let intact = fs::read(&path).unwrap();
    for bit in 0..8 * intact.len() {
        let mut bytes = intact.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        fs::write(&path, bytes).unwrap();
        assert!(
            SharedMatrix::read(&path).ok().flatten().is_none_or(|read| read == matrix),
            "bit {bit}"
        );
    }
}

#[test]
fn the_segments_of_a_shared_matrix_read_back_unless_they_make_no_sense() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shared.parquet");
    let members = ["a", "b"].map(|id| Member { id: id.into(), ..Member::default() });
    let distances = DistanceMatrix::from_fn(2, |_, _| Distance(1.0));
    let round_trip = |segments| {
        let about = About { segments, ..About::default() };
        let rows_of = |_, rows: &[usize]| distances.select(rows, &[0, 1]);
        SharedMatrix::write(fs::File::create(&path).unwrap(), &about, &members, &[], rows_of)
            .unwrap();
        SharedMatrix::read(&path).map(|matrix| matrix.unwrap().about.segments)
    };
    let frames =
        |start_frame, end_frame| Some(Frames { recording: "take".into(), start_frame, end_frame });

    // Without the list, a file is as it was before there was one.
    assert_eq!(round_trip(None).unwrap(), None);
    assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("segments"));

    for segments in [vec![frames(1, 1), frames(2, 9)], vec![None, frames(3, 4)]] {
        assert_eq!(round_trip(Some(segments.clone())).unwrap(), Some(segments));
    }
    let wrong_lengths = [vec![], vec![None], vec![None; 3]];
    let wrong_frames = [vec![None, frames(0, 4)], vec![frames(5, 4), None]];
    for segments in wrong_lengths.into_iter().chain(wrong_frames) {
        assert!(round_trip(Some(segments)).unwrap_err().to_string().contains("it is damaged"));
    }
}

#[test]
fn a_portable_file_is_read_in_every_version_up_to_the_latest() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.parquet");
    let reader = Portable { kind: "model", version: 3, remedy: "export one" };
    let write = |writer: Portable| {
        writer.write(fs::File::create(&path).unwrap(), &"content", vec![1.5]).unwrap();
    };
    for version in 1..=3 {
        write(Portable { version, ..reader });
        let artifact = reader.read::<String>(&path).unwrap();
        assert_eq!(artifact.content, "content");
        assert_eq!(artifact.values, [1.5]);
    }
    for (writer, problem) in [
        (Portable { version: 4, ..reader }, "version 4, and this nnksc reads up to version 3"),
        (Portable { version: 0, ..reader }, "this model is damaged"),
        (Portable { kind: "map", ..reader }, "this file is not an nnksc model"),
    ] {
        write(writer);
        let error = reader.read::<String>(&path).err().unwrap().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn what_a_store_has_used_is_protected_until_it_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let [used, idle] = [1, 2].map(|number| recipe().setting("number", number));
    for recipe in [&used, &idle] {
        Store::for_use(folder.path()).draft(recipe, &(), Vec::new()).commit().unwrap();
    }
    let protected = || {
        let standstill = Store::for_looking(folder.path()).standstill().unwrap();
        [&used, &idle].map(|recipe| standstill.is_in_use(&Name::of(recipe).to_string()))
    };
    let run = Store::for_use(folder.path());
    run.load::<()>(&used).unwrap();
    assert_eq!(protected(), [true, false]);
    drop(run);
    assert_eq!(protected(), [false, false]);
}

#[test]
fn tiles_are_not_retired_under_another_run() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = [(); 2].map(|()| Store::for_use(folder.path()).tiles(recipe()));
    let contents = [b"a", b"b"].map(|name| Digest::of_bytes(name));
    let old =
        [ours.save(&contents, Block::Triangle(vec![0, 1]), vec![Distance(1.0)], None).unwrap()];
    theirs.scan(&Numbering::default());
    ours.retire(&old, &[]);
    assert!(old[0].path.exists() && !ours.is_free());
    drop(theirs);
    ours.retire(&old, &[]);
    assert!(!old[0].path.exists());
}

#[test]
fn only_our_own_names_are_names() {
    let name = Name::of(&recipe());
    assert_eq!(Name::parse(&name.to_string(), &["gram"]), Some(name.clone()));
    let key = name.key;
    for text in
        [format!("../{key}.parquet"), format!("gram/../{key}.parquet"), "gram/1.parquet".into()]
    {
        assert_eq!(Name::parse(&text, &["gram"]), None);
    }
}
