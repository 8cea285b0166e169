"""Run notebooks, and store them with still pictures and no widgets, so that they read anywhere.

Usage: python notebooks/refresh.py [NOTEBOOK...]
"""

import base64
import io
import sys
from pathlib import Path

import nbclient
import nbformat
from PIL import Image


def shrunk(encoded: str) -> str:
    """Reduce a PNG, in base64, to 256 colours."""
    picture = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")
    smaller = io.BytesIO()
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(smaller, "PNG", optimize=True)
    return base64.b64encode(smaller.getvalue()).decode()


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(
        notebook,
        cwd=path.parent,
        store_widget_state=False,
        record_timing=False,
        coalesce_streams=True,
    )
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            data.pop("application/vnd.jupyter.widget-view+json", None)
            if "image/png" in data:
                data["image/png"] = shrunk(data["image/png"])
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb")):
        refresh(Path(name))
