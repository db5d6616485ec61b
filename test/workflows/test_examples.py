import os
import shutil
import subprocess
import sys

from conftest import ROOT


def test_the_control_loop_example_reaches_its_target():
    done = subprocess.run(
        [sys.executable, ROOT / "examples/control_loop.py"], capture_output=True, text=True, check=True
    )
    assert "0.300 rad" in done.stdout


def test_a_users_own_law_is_simulated_tuned_compared_flown_and_exported(cli, tmp_path):
    source, site = shutil.copytree(ROOT / "examples/own_law", tmp_path / "source"), tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])}

    def run(*arguments, status=0):
        return cli(*arguments, "--json", status=status, cwd=tmp_path, env=environment).json

    run("design", "paper", "--law", "reaching", "-o", "own.yaml")
    run("train", "own.yaml", "--updates", 400, "-o", "tuned.yaml")
    standings = run("compare", "own.yaml", "tuned.yaml", "neural", "--seeds", 3)["designs"]
    errors = [standings[name]["rms_error"] for name in ("neural", "tuned.yaml", "own.yaml")]
    assert errors == sorted(errors)
    assert abs(run("fly", "tuned.yaml")["rms_error"] - run("simulate", "tuned.yaml")["rms_error"]) < 1e-9
    assert run("certify", "tuned.yaml", status=1)["certified"] is False
    run("export", "tuned.yaml", "-o", "c", "--allow-uncertified")
    assert "tanhf" in (tmp_path / "c/smc_graph.h").read_text()
