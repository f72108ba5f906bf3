"""Output folders, as a script or a notebook uses them."""

import json
import os
from pathlib import Path

import h5py
import pytest
from heat import Heat

import halogen as hg


def plate():
    return hg.Simulator(Heat, (12, 6), backend="cpu")


def steps_in(folder):
    return sorted(int(path.stem[-8:]) for path in Path(folder).glob("snapshot_*.hdf"))


def probed(folder):
    with h5py.File(f"{folder}/probes.hdf") as file:
        return list(file["step"])


def test_a_snapshot_by_hand_reads_none_of_the_earlier_ones():
    with plate() as sim:
        for step in range(4):
            sim.run_to(step)
            for folder in "ab":
                hg.Snapshots(folder).record(sim)
                # A file that was read again would drop out of the series.
                os.truncate(f"{folder}/snapshot_{step:08}.hdf", 0)
    for folder in "ab":
        listed = json.loads(Path(folder, "snapshot.hdf.series").read_text())["files"]
        assert [entry["time"] for entry in listed] == [0, 1, 2, 3]


def test_a_simulator_that_goes_back_keeps_what_it_had_written():
    def record(sim, steps):
        probes = sim.every(1, hg.Probes("out", [(4, 5)]))
        for step in steps:
            sim.run_to(step)
            hg.Snapshots("out").record(sim)
        probes.remove()

    with plate() as sim:
        record(sim, [1, 2])
        saved = sim.save()
        record(sim, [3, 5])
        sim.restore(saved)
        record(sim, [4])
        assert (steps_in("out"), probed("out")) == ([1, 2, 4], [0, 1, 2, 3, 4])
        assert (steps_in("out/earlier_1"), probed("out/earlier_1")) == ([3, 5], list(range(6)))
        sim.reset()
        sim.run_to(2)
        record(sim, [3])
        assert (steps_in("out"), probed("out")) == ([3], [3])
        assert (steps_in("out/earlier_2"), probed("out/earlier_2")) == ([1, 2, 4], list(range(5)))


def test_a_file_that_was_loaded_is_not_moved():
    with plate() as sim:
        hg.Snapshots("out").record(sim)
    with plate() as sim:
        sim.load("temperature", "out/snapshot_00000000.hdf")
        with pytest.raises(hg.InputError, match="is an input of this run"):
            hg.Snapshots("out").record(sim)
    assert not Path("out/earlier_1").exists()
