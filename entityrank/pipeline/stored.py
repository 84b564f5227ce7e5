"""A `Featurizer` as members of a stored file."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from entityrank.errors import InputError
from entityrank.pipeline.catalogue import COMPONENTS, TEMPLATES
from entityrank.pipeline.feature_set import FeatureSet
from entityrank.pipeline.featurizer import Featurizer
from entityrank.pipeline.seen import Seen
from entityrank.storage.archive import Members

_RENAMED = {"cues": "features"}  # arrays that format version 1 names otherwise


def featurizer_members(featurizer: Featurizer) -> dict[str, Any]:
    description = {
        "feature_set": featurizer.feature_set.to_record(),
        "pipeline": featurizer.pipeline,
        "pipeline_id": featurizer.pipeline_id,
        "stemmer": version("PyStemmer"),
        "statistics": {name: len(parts) for name, parts in featurizer.components.items()},
    }
    arrays = {
        f"{name}/{number}/{field}.npy": array
        for name, parts in featurizer.components.items()
        for number, part in enumerate(parts)
        for field, array in part.arrays().items()
    }
    seen = {f"fitted_{name}.npy": hashes for name, hashes in featurizer.seen._asdict().items()}
    return {"features.json": description, **seen, **arrays}


def featurizer_from(members: Members) -> Featurizer:
    description = members["features.json"]
    built_in = {entry["name"] for entry in description["feature_set"]["templates"] if entry["built_in"]}
    if unknown := (built_in - TEMPLATES.keys()) | (description["statistics"].keys() - COMPONENTS.keys()):
        raise InputError(
            f"the stored feature set uses {sorted(unknown)}, which this release lacks; upgrade entityrank"
        )

    def arrays_in(folder: str) -> dict[str, np.ndarray]:
        arrays = {Path(name).stem: array for name, array in members.items() if name.startswith(folder)}
        return {_RENAMED.get(name, name): array for name, array in arrays.items()}

    components = {
        name: [COMPONENTS[name](**arrays_in(f"{name}/{number}/")) for number in range(count)]
        for name, count in description["statistics"].items()
    }
    feature_set = FeatureSet.from_record(description["feature_set"])
    return Featurizer(
        feature_set,
        description["pipeline"],
        description["pipeline_id"],
        components,
        Seen(members["fitted_groups.npy"], members.get("fitted_passages.npy", Seen().passages)),
    )
