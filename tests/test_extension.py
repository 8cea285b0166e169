import shutil
import subprocess
import sys
from pathlib import Path

import octcollide as oc


def test_an_unbuilt_clone_says_how_to_build_it(tmp_path):
    built = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(Path(oc.__file__).parent, tmp_path / "octcollide", ignore=built)
    # Without site packages, an editable install cannot supply the core.
    command = [sys.executable, "-E", "-S", "-c", "import octcollide"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    last_line = run.stderr.splitlines()[-1]
    assert last_line.startswith("ImportError: octcollide was imported from")
    assert tmp_path.name in last_line
    assert "pip install -e ." in last_line
