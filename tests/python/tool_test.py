"""The halogen program with the package: new projects, files of sums, and missing libraries."""

import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from heat import Heat
from sample_job import levels, read_png

import halogen as hg
from halogen._libraries import missing_for


def halogen(*arguments, status=0):
    """Through the command that pip installs."""
    line = [sys.executable, "-c", "from halogen._command import main; main()", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("name, dims", [("numpy", 2), ("none", 3)])
def test_a_new_project_runs(python, name, dims):
    assert "python3 model.py" in halogen("new", "--python", name, "--dims", dims)
    size = "x".join("8" * dims)
    python.end(python.start([sys.executable, f"{name}/model.py", "--size", size, "--steps", "1"]))
    # The first cell of the cold half gets its share of one hot neighbour.
    assert hg.open("out").temperature[-1].values.T[(4,) * dims] == {2: 20, 3: 10}[dims]
    assert "exists already" in halogen("new", "--python", name, status=2)


def drawn(*flags):
    said = halogen("render", *flags, "--colormap", "gray", "-o", "a.png")
    return read_png(Path("a.png"))[..., 0], said


def test_averages_and_spectra():
    sim = hg.Simulator(Heat(alpha=[0.1, 0.2]), (12, 9), spacing=2, members=2, backend="cpu")
    sim.write("temperature", np.random.default_rng(0).random((9, 12)))
    box = (3, 2), (10, 8)
    sim.every(1, averages := hg.Averages("means.hdf", box=box))
    sim.every(1, spectra := hg.Spectra("spectra.hdf", [0.1, 1 / 3], box=box))
    sim.run_to(20)
    variance, spectrum = averages.variance("temperature")[1], spectra.values("temperature")[1, 1]

    def stats(*flags):
        return json.loads(halogen("stats", *flags, "-m", 1, "--json"))

    report = stats("means.hdf", "-f", "temperature_variance")
    (row,), (y, x) = report["fields"], np.unravel_index(variance.argmax(), variance.shape)
    assert (row["max"], row["max_at"], report["time"]) == (variance.max(), [3 + x, 2 + y], 20)
    report = stats("spectra.hdf", "--frequency", 0.333333)
    assert {row["name"]: row["min"] for row in report["fields"]} == {
        "temperature_real": spectrum.real.min(),
        "temperature_imag": spectrum.imag.min(),
    }

    picture, said = drawn("means.hdf", "-m", 1, "-f", "temperature_variance")
    assert np.array_equal(picture, levels(variance)) and "to 20" in said
    for flags, values in [((), abs(spectrum)), (("-f", "temperature_imag"), spectrum.imag)]:
        picture, said = drawn("spectra.hdf", "-m", 1, "--frequency", 0.333333, *flags)
        assert np.array_equal(picture, levels(values)) and "frequency 0.333333" in said

    for flags, words in [
        ("spectra.hdf -m 0", "has the frequencies 0.1, 0.333333"),
        ("spectra.hdf -m 0 --frequency 0.2", "has the frequencies"),
        ("means.hdf -m 0 --frequency 0.1", "holds no spectra"),
        ("means.hdf", "has 2 members"),
    ]:
        assert words in halogen("stats", *flags.split(), status=2)

    # Version 0.1 did not record where the box lies.
    with h5py.File("means.hdf", "r+") as file:
        for name in ("first", "grid_size", "spacing", "origin"):
            del file["halogen"].attrs[name]
    assert stats("means.hdf", "-f", "temperature_variance")["fields"][0]["max_at"] == [x, y]


def test_a_missing_library_is_named_with_its_package():
    Path("empty.c").write_text("int main() {}")
    for flags in (
        "-shared -o libhdf5_openmpi.so.1",
        "-o program -Wl,--no-as-needed -L. -l:libhdf5_openmpi.so.1",
    ):
        subprocess.run(["cc", "empty.c", *flags.split()], check=True)
    os.remove("libhdf5_openmpi.so.1")
    assert "lacks libhdf5_openmpi.so.1 (libhdf5-openmpi-dev on Debian" in missing_for(
        Path("program").absolute()
    )
    assert missing_for(Path(sys.executable)) == ""
