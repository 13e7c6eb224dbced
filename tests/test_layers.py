"""Imports run one way, and only training pays for TensorFlow."""

import ast
import subprocess
import sys

from .helpers import ROOT

# Each may import those before it.
LAYERS = "errors wording filenames text weights randomness vocabulary bloom backend "
LAYERS += "kernels checkpoint corpus generation training export cli"
# TextModel.export hands the model on, when it is called.
EXCEPTION = ("generation", "textgen.export.exporting")


def test_imports_run_one_way():
    rank = {name: number for number, name in enumerate(LAYERS.split())}
    for file in (ROOT / "textgen").rglob("*.py"):
        layer = file.relative_to(ROOT).parts[1].removesuffix(".py")
        if layer in ("__init__", "__main__"):
            continue
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("textgen."):
                is_lower = rank[node.module.split(".")[1]] <= rank[layer]
                assert is_lower or (layer, node.module) == EXCEPTION, f"{file}: {node.module}"


def test_using_a_model_imports_nothing_heavy(prose_folder):
    program = f"""
import sys, textgen, textgen.cli
model = textgen.load({str(prose_folder)!r})
model.score(model.generate())
print(*{{"tensorflow", "keras", "rich", "prompt_toolkit", "regex"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"
