"""From files to prototypes. Run it from the repository's root."""

import nnksc
import numpy as np

train = nnksc.read("data/BasicMotions/BasicMotions_TRAIN.ts")
test = nnksc.read("data/BasicMotions/BasicMotions_TEST.ts")

labels = [recording.label or "" for recording in train]
model = nnksc.NNKSCClassifier(atoms_per_class=2).fit(train, labels)
print(f"accuracy: {model.score(test, [recording.label for recording in test]):.1%}")

for atom, prototype in enumerate(model.prototypes_):
    heaviest = model.references_[model.atoms_[atom].argmax()]
    print(f"atom {atom}: {model.atom_classes_[atom]}, {prototype.shape}, most like {heaviest}")

why = model.explain(test[:1])
channel = model.channels_[np.argmax(why.channels[0])]
print(f"{test[0].id} is like atom {why.leading_atoms[0]}, and differs most in {channel}")
