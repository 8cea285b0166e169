import re
import subprocess
import sys

import pytest

import octcollide as oc
from octcollide import cli, demo


def test_the_module_runs_as_the_command_and_prints_its_version():
    command = [sys.executable, "-m", "octcollide", "--version"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output == f"octcollide {oc.info()['version']}\n"


@pytest.mark.parametrize("arguments", [[], ["dance"], ["demo", "--fast"]])
def test_a_wrong_command_line_gets_the_usage(arguments, capsys):
    with pytest.raises(SystemExit) as stopped:
        cli.main(arguments)
    assert stopped.value.code == 2
    assert capsys.readouterr().err.startswith("usage: octcollide")


def test_the_demo_prints_collisions_rates_and_the_instruction_set(capsys):
    assert cli.main(["demo"]) == 0
    output = capsys.readouterr().out
    assert output.isascii()
    assert f"instruction set: {oc.info()['simd']}" in output
    assert re.search(r"[\d,]+ of 10,001 poses collide, at x = -0\.\d\d to \+0\.\d\d", output)
    assert re.search(r"[\d,]+ poses per second.*[\d,]+ spheres per second", output, re.DOTALL)
    assert ", 0 fall through" in output


def test_ctrl_c_ends_the_command_without_a_traceback(monkeypatch, capsys):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(demo, "run", interrupted)
    assert cli.main(["demo"]) == 130
    assert capsys.readouterr().err == "Interrupted.\n"
