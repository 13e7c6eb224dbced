import shutil

from textgen.checkpoint.manifest import FORMAT_VERSION
from textgen.checkpoint.reading import find_model, read_filter, read_model
from textgen.cli import terminal
from textgen.cli.options import Json, Model, Quiet
from textgen.wording import counted, duration, listed


def info(model: Model, json: Json = False, quiet: Quiet = False) -> None:
    """Describe a model, draw its loss, and check its files.

    Example: textgen info checkpoints/book
    """
    # Imported here to keep the other commands' start quick.
    from textgen.checkpoint.metrics import read_metrics
    from textgen.cli.curves import loss_curves

    model = find_model(model)
    manifest, _ = read_model(model)
    tile = found.tile if (found := read_filter(model, manifest)) else 0
    shape, loss = manifest.shape, manifest.val_nats_per_char
    if json:
        terminal.json_result(
            format_version=FORMAT_VERSION,
            mode=manifest.mode,
            units=shape.units,
            layers=shape.layers,
            embedding_dim=shape.embedding_dim,
            parameters=shape.parameters,
            vocabulary_size=shape.vocabulary_size,
            labels=manifest.vocabulary.labels,
            steps=manifest.steps,
            seconds=manifest.seconds,
            val_nats_per_char=loss,
        )
        return
    terminal.table(
        {
            "Model": f"{model} ({manifest.mode}, format {FORMAT_VERSION})",
            "Network": str(shape),
            "Alphabet": counted(len(manifest.vocabulary.characters), "character"),
            **({"Labels": listed(labels)} if (labels := manifest.vocabulary.labels) else {}),
            **({"--novel": f"copies no passage of {2 * tile} characters"} if tile else {}),
            "Trained": f"{counted(manifest.steps, 'step')} in {duration(manifest.seconds)}",
            "Held-out loss": "not measured" if loss is None else f"{loss:.3f} nats a character",
        }
    )
    if curves := loss_curves(read_metrics(model), min(100, shutil.get_terminal_size().columns)):
        terminal.result(f"\n{curves}")
