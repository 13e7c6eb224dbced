"""A SavedModel that needs TensorFlow alone. Every input holds one value a row, for Serving."""

from pathlib import Path
from typing import Any

from textgen.backend import Tensor, quietly, tf
from textgen.errors import TextgenError
from textgen.export.destination import EXTRA_ASSETS
from textgen.export.exported import DESCRIPTION_NAME, Exported
from textgen.export.formats import FLOAT32_TOLERANCE
from textgen.export.graph.drawing import fresh_seeds
from textgen.export.graph.network import GraphNetwork
from textgen.export.graph.writer import GraphWriter
from textgen.export.probe import Runner, stepping

TOLERANCE = FLOAT32_TOLERANCE


def write(exported: Exported, path: Path) -> None:
    with quietly(), tf.device("CPU"):
        variables = {
            name: tf.Variable(array.T if "recurrent" in name else array, name=name)
            for name, array in exported.weights.items()
        }
        network = GraphNetwork(exported.manifest.shape, variables, transposed=True)
        writer = GraphWriter(network, exported.manifest, exported.settings)
        try:
            tf.saved_model.save(writer, str(path), _signatures(writer, network, exported))
        except tf.errors.OpError as error:
            raise TextgenError(
                f"Cannot write the export: {error.message.splitlines()[0]}"
            ) from None
    (path / EXTRA_ASSETS).mkdir()
    (path / EXTRA_ASSETS / DESCRIPTION_NAME).write_text(exported.description, encoding="utf-8")


def _signatures(writer: GraphWriter, network: GraphNetwork, exported: Exported) -> dict[str, Any]:
    def serving_default(prompt: Tensor) -> dict[str, Tensor]:
        rows, settings = tf.shape(prompt), exported.settings
        length = tf.fill(rows, settings.length_for(exported.manifest))
        temperature = tf.fill(rows, float(settings.temperature))
        # Serving runs XLA on a CPU only behind a flag, so the default signature does without.
        text, _ = writer._generate(
            prompt, tf.fill(rows, ""), length, fresh_seeds(rows), temperature, with_xla=False
        )
        return {"text": text}

    def generate(
        prompt: Tensor, label: Tensor, length: Tensor, seed: Tensor, temperature: Tensor
    ) -> dict[str, Tensor]:
        text, finish_reason = writer._generate(
            prompt, label, length, seed, temperature, with_xla=True
        )
        return {"text": text, "finish_reason": finish_reason}

    def score(text: Tensor, label: Tensor) -> dict[str, Tensor]:
        return {"nats_per_char": writer._score(text, label)}

    def step(ids: Tensor, states: Tensor) -> dict[str, Tensor]:
        logits, states = network.step(ids, states)
        return {"logits": logits, "states": states}

    def metadata() -> dict[str, Tensor]:
        return {"json": tf.constant(exported.description)}

    texts, integers, floats = (
        tf.TensorSpec([None], kind) for kind in (tf.string, tf.int32, tf.float32)
    )
    inputs: dict[Any, list[Any]] = {
        serving_default: [texts],
        generate: [texts, texts, integers, integers, floats],
        score: [texts, texts],
        step: [integers, tf.TensorSpec([None, network.state_size])],
        metadata: [],
    }
    return {
        function.__name__: tf.function(function, specs, autograph=False)
        for function, specs in inputs.items()
    }


def runner(path: Path) -> Runner:
    with quietly(), tf.device("CPU"):
        loaded = tf.saved_model.load(str(path))

    def step(ids: Any, states: Any) -> tuple[Any, Any]:
        with tf.device("CPU"):
            result = loaded.signatures["step"](ids=ids, states=states)
        return result["logits"], result["states"]

    return stepping(step, loaded.signatures["step"].structured_outputs["states"].shape[1])


def usage(path: Path) -> str:
    return f"""import tensorflow as tf
model = tf.saved_model.load({str(path)!r})
result = model.signatures["serving_default"](prompt=tf.constant([""]))
print(result["text"][0].numpy().decode())"""
