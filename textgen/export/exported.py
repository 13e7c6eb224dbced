"""What is exported, and the description that every format carries."""

import json
from dataclasses import dataclass

from textgen.bloom import Filter
from textgen.checkpoint.manifest import Manifest
from textgen.generation.settings import Settings
from textgen.vocabulary import END_ID, START_ID, UNKNOWN_ID
from textgen.weights import Weights

DESCRIPTION_NAME = "textgen.json"

# How every description begins, and so how an export is recognised.
SIGNATURE = b'{"textgen_export": '


@dataclass(frozen=True)
class Exported:
    name: str
    manifest: Manifest
    weights: Weights
    filter: Filter | None
    settings: Settings

    @property
    def description(self) -> str:
        manifest, settings = self.manifest, self.settings
        vocabulary, shape = manifest.vocabulary, manifest.shape
        description = {
            "textgen_export": 1,
            "name": self.name,
            "mode": manifest.mode,
            "vocabulary": [""] * vocabulary.first_character_id + [*vocabulary.characters],
            "special_ids": {"unknown": UNKNOWN_ID, "start": START_ID, "end": END_ID},
            "first_character_id": vocabulary.first_character_id,
            "labels": vocabulary.labels,
            "label_ids": [*vocabulary.label_ids.values()],
            "label_counts": manifest.label_counts,
            "state_size": shape.layers * shape.units,
            "settings": {
                "length": settings.length_for(manifest),
                "temperature": settings.temperature,
                "top_k": settings.top_k,
                "top_p": settings.top_p,
                "min_p": settings.min_p,
            },
        }
        return json.dumps(description)
