use std::collections::HashMap;
use std::fs;

use nnksc_core::{Block, Distance};

use crate::{Digest, Hasher, Recipe, Store, record};

fn recipe() -> Recipe {
    Recipe::new("gram", 1).setting("sigma", 2)
}

#[test]
fn an_artifact_reads_back_bit_for_bit_once_it_is_committed() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(&folder.path().join("cache"));
    for values in [vec![], (0..200_000).map(|i| f64::from(i).sqrt()).collect()] {
        let recipe = recipe().setting("count", values.len());
        let draft = store.draft(&recipe, &(0.1 + 0.2), values.clone());
        let digest = draft.digest();
        assert!(store.load::<f64>(&recipe).unwrap().is_none());
        draft.commit().unwrap();
        let artifact = store.load::<f64>(&recipe).unwrap().unwrap();
        assert_eq!(
            (artifact.content, artifact.values, artifact.digest),
            (0.1 + 0.2, values, digest)
        );
    }
}

#[test]
fn no_flipped_bit_or_cut_gives_a_wrong_answer() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    store.draft(&recipe(), &"content", vec![1.5, 2.5, 3.5]).commit().unwrap();
    let path = record::list(&folder.path().join("gram")).remove(0);
    let intact = fs::read(&path).unwrap();

    let cut = (0..intact.len()).map(|length| intact[..length].to_vec());
    let flipped = (0..8 * intact.len()).map(|bit| {
        let mut bytes = intact.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let mut refused = 0;
    for bytes in cut.chain(flipped) {
        fs::write(&path, bytes).unwrap();
        match store.load::<String>(&recipe()) {
            // Some bytes, such as the writer's name, carry nothing.
            Ok(artifact) => {
                let artifact = artifact.unwrap();
                assert_eq!(
                    (artifact.content.as_str(), artifact.values),
                    ("content", vec![1.5, 2.5, 3.5])
                );
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 5 * intact.len());
}

#[test]
fn a_tile_serves_the_pairs_that_another_list_shares_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let tiles = Store::new(folder.path()).tiles(recipe());
    let contents = [b"a", b"b", b"c", b"d"].map(|name| Digest::of_bytes(name));
    let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(Distance).to_vec();
    tiles.save(&contents, Block::Triangle(vec![0, 1, 2, 3]), values).unwrap();

    let later = HashMap::from([
        (contents[3], 0),
        (contents[1], 1),
        (Digest::of_bytes(b"new"), 2),
        (contents[0], 3),
    ]);
    let (found, damaged) = tiles.scan(&later);
    assert!(damaged.is_empty());
    assert_eq!(found[0].wanted.pairs().collect::<Vec<_>>(), [(1, 3), (0, 3), (0, 1)]);
    assert_eq!(found[0].read(&later).unwrap(), [1.0, 4.0, 5.0].map(Distance));

    let other_settings = Store::new(folder.path()).tiles(recipe().setting("sigma", 3));
    assert!(other_settings.scan(&later).0.is_empty());
}

#[test]
fn fields_do_not_run_together() {
    assert_ne!(Digest::of_texts(["ab", "c"]), Digest::of_texts(["a", "bc"]));
    let numbers =
        |last| Hasher::default().numbers(&[[0.0; 300].as_slice(), &[last]].concat()).finish();
    assert_ne!(numbers(1.0), numbers(2.0));
}
