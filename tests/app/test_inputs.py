"""Config files, station lists and forcing, through whole programs."""

import gzip
import json
import struct
import unittest

import h5py
import numpy as np
from input_files import has_format, has_library, has_modules
from jobs import JobTest, datasets
from programs import main


class ConfigFiles(JobTest):
    def configured(self, text, status=0):
        (self.folder / "run.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.job("heat2d", "--config run.toml --report report.json", status=status)

    def test_strings(self):
        for typed, name in [
            (r'"a\\b\tc"', "a\\b\tc"),
            (r'"caf\u00e9 \U0001F600"', "café \U0001f600"),
            (r'"pipe 2\" #wide"', 'pipe 2" #wide'),
            (r"'runs\new'", "runs\\new"),
            ('"""\none \\\n   line"""', "one line"),
            ("'''it's [a], b'''", "it's [a], b"),
            ('"""two""""', 'two"'),
            ("2024-05-01", "2024-05-01"),
        ]:
            self.configured(f"size = [4, 4]\nsteps = 0\noutput = {typed}\n")
            self.assertEqual(len(list((self.folder / name).glob("snapshot*.hdf"))), 1, typed)

    def test_numbers_and_arrays(self):
        for text in [
            "steps = 1_0\nalpha = 0.12_5\nsize = [\n 0xC, # x\n 8,\n]\nprobe = [\n [1, 2],\n [3.5, 4],\n]",
            'steps = 1e1\nalpha = 0.125\nsize = "12x8"\nmax_time = 01:30:00\nno_guard = true\n'
            'probe = ["1,2", [3.5, 4]]\nseed = "18446744073709551615"',
            gzip.compress(b'steps = 10\nalpha = 0.125\nsize = [12, 8]\n"probe" = ["1,2", "3,4"]'),
        ]:
            self.configured(text)
            found = [self.report()[key] for key in ("steps", "size", "parameters")]
            self.assertEqual(found, [10, [12, 8], {"alpha": 0.125}])
            self.assertEqual(list(datasets(self.folder / "out/probes.hdf")["x"]), [1.5, 3.5])
            (self.folder / "out").rename(self.folder / f"out{len(text)}")

    def test_mistakes(self):
        for text, words in [
            ('steps = 1\noutput = "open\n', "line 2"),
            ("size = [1,\n2\nsteps = 3", "line 3"),
            ("steps = 1\nsteps = 2", "line 2.*steps"),
            ("no_guard = true\nno-guard = true", "'no-guard' is set twice"),
            ("steps = 1\n[grid]\nsize = 3", "line 2: 'grid' is no flag"),
            ("steps = 1\nboundary = periodic", "line 2.*text goes in quotes"),
            ("output = 1.10", "'output' takes text"),
            ("size = {x = 1}", "cannot be read"),
            ("a" + ".a" * 50000 + "=1", "over the limit"),
            ("size = {1" + ".1" * 50000 + "=1}", "over the limit"),
            ("size = " + "[" * 50000, "line 1"),
            ("steps =", "line 1"),
            (r'output = "a\u0000b"', "cannot be read"),
        ]:
            self.assert_one_message(self.configured(text, 2).stderr, "heat2d", words)


class Stations(JobTest):
    def test_names_reach_the_file_and_outlast_a_restart(self):
        text = 'Station;Lat;Lon\n"Zürich ""HB""";1,5;7\n;2;3\nKöln;4;5\n'.encode()
        (self.folder / "list.csv.gz").write_bytes(gzip.compress(text))
        flags = "--size 9x6 --probe 0,0 --probe-file list.csv.gz --checkpoint-every 2"
        self.job("heat2d", f"{flags} --steps 2", ranks=2)
        self.job("heat2d", "--restart out --steps 6")
        with h5py.File(self.folder / "out/probes.hdf") as file:
            self.assertEqual(list(file["name"].asstr()), ["", 'Zürich "HB"', "", "Köln"])
            self.assertEqual(list(file["x"]), [0.5, 7.5, 3.5, 5.5])
            self.assertEqual(len(file["time"]), 7)
        if has_modules("xarray", "netCDF4"):
            import xarray

            with xarray.open_dataset(self.folder / "out/probes.hdf", engine="netcdf4") as probes:
                self.assertEqual(probes.temperature.coords["name"].values[3], "Köln")

    @unittest.skipUnless(has_format("segyio", "segyio"), "needs segyio, and its library")
    def test_a_gather_in_segy(self):
        import segyio

        probes = "--probe 2.25,1 --probe 5,3 --probe 8,4"
        self.job("mixer", f"--steps 6 --dt 0.002 {probes}")
        self.refused("halogen", "extract out -o a.sgy", "choose among kicks, u")
        self.job("halogen", "extract out -f u -o a.sgy")
        recorded = datasets(self.folder / "out/probes.hdf")
        with segyio.open(self.folder / "a.sgy", ignore_geometry=True) as file:
            self.assert_bits(file.trace.raw[:], recorded["u"].T.astype("f4"))
            self.assertEqual(segyio.tools.dt(file), 2000)
            places = [(h[81] / -h[71], h[41] / h[69]) for h in file.header]
            self.assertEqual(places, list(zip(recorded["x"], recorded["y"], strict=True)))
        self.job("mixer", f"--steps 20 {probes}")
        self.refused("halogen", "extract out -f u -o b.sgy", "not evenly spaced")
        self.assertFalse((self.folder / "b.sgy").exists())

    @unittest.skipUnless(has_format("segyio", "segyio"), "needs segyio, and its library")
    def test_a_gather_that_revision_one_cannot_hold(self):
        self.job("heat2d", "--size 4x4 --steps 39999 --dt 0.04 --probe 1,1 --probe 2,2")
        self.job("halogen", "extract out -o a.sgy")
        data = (self.folder / "a.sgy").read_bytes()
        self.assertEqual(struct.unpack_from(">hhh", data, 3216), (0, 0, 0))
        self.assertEqual((data[3500], *struct.unpack_from(">i", data, 3268)), (2, 40000))
        self.assertAlmostEqual(struct.unpack_from(">d", data, 3272)[0], 40000)
        self.job("heat2d", "--init temperature=a.sgy --steps 0 --output back")
        recorded = datasets(self.folder / "out/probes.hdf")["temperature"]
        self.assert_bits(self.temperature(0, "back"), recorded.astype("f4").astype("f8"))

    def test_chosen_columns(self):
        (self.folder / "list.csv").write_text("kstnm,stla,stlo\nA,1.5,-7.5\n")
        flags = "--size 9x6 --steps 0 --probe-file list.csv"
        self.refused("heat2d", flags, "1 'kstnm', 2 'stla', 3 'stlo'.*--probe-columns")
        self.job("heat2d", f"{flags} --probe-columns=-stlo,stla")
        with h5py.File(self.folder / "out/probes.hdf") as file:
            self.assertEqual((file["x"][0], file["y"][0], file["name"][0]), (7.5, 1.5, b"A"))

    @unittest.skipUnless(has_library("udunits2"), "needs UDUNITS-2")
    def test_the_unit_of_a_station_list(self):
        flags = "--size 99x99 --spacing 25 --steps 0 --probe-file list.csv"
        flags += " --probe-interpolation linear"
        for text in ("x (km),y (m)\n1.5,250\n", "east,north\nkm,km\n1.5,0.25\n"):
            (self.folder / "list.csv").write_text(text)
            self.job("wave2d", flags)
            with h5py.File(self.folder / "out/probes.hdf") as file:
                self.assertEqual((file["x"][0], file["y"][0]), (1500, 250))
        (self.folder / "list.csv").write_text("lon,lat\n11.25,46.5\n")
        self.refused("wave2d", flags, "in degrees, but the grid is in m")
        self.job("wave2d", f"{flags} --probe-columns lon,lat")


@unittest.skipUnless(has_library("udunits2"), "needs UDUNITS-2")
class Forcing(JobTest):
    backend = "cpu"
    hours = np.array([5, 6, 8, 9])

    def setUp(self):
        super().setUp()
        self.records = np.random.default_rng(1).uniform(1000, 2000, (4, 23, 31)).astype("f4")
        np.save(self.folder / "bare.npy", self.records)
        with h5py.File(self.folder / "speeds.h5", "w") as file:
            file["speeds"], file["when"] = self.records, self.hours
            file["when"].attrs["units"] = "hours since 2001-01-01"
            file["when"].make_scale("when")
            file["speeds"].dims[0].attach_scale(file["when"])

    def forced(self, flags, **how):
        return self.job("tsunami", f"--backend {self.backend} --spacing 2e5 {flags}", **how)

    def test_the_medium_is_linear_between_records(self):
        flags = (
            "--forcing bed=speeds.h5 --snapshot-fields bed --snapshot-interval 1800 --until 14400"
        )
        self.forced(f"{flags} --dt 70", ranks=2)
        steps = self.steps_of("snapshot")
        self.assertEqual(len(steps), 9)
        for step in steps:
            found = datasets(self.path(step))
            at = (5 + found["clock"] / 3600) * np.ones(1)
            weights = [np.interp(at, self.hours, row)[0] for row in np.eye(4)]
            np.testing.assert_allclose(
                found["bed"], np.tensordot(weights, self.records, 1), rtol=1e-14
            )

    def test_the_next_file_goes_on_at_its_date(self):
        with h5py.File(self.folder / "next.h5", "w") as file:
            file["speeds"], file["when"] = self.records[1:], [0, 120, 180]
            file["when"].attrs["units"] = "minutes since 2001-01-01T06:00:00"
            file["when"].make_scale("when")
            file["speeds"].dims[0].attach_scale(file["when"])
        self.forced(
            "--forcing bed=speeds.h5 --until 7200 --checkpoint-every 1000 --snapshot-fields bed"
        )
        said = self.forced("--restart out --forcing bed=next.h5 --until 10800").stderr
        self.assertNotIn("warning", said)
        found = datasets(self.path(self.steps_of("snapshot")[-1]))
        self.assert_bits(found["bed"], self.records[2].astype(float))

    def test_the_same_bits_on_any_ranks_and_across_restarts(self):
        flags = "--forcing velocity=bare.npy --forcing-dt 0.03 --forcing-every 3 --init-pad 2"
        flags += " --spacing 10 --dt 0.001 --sponge 3"
        self.job("wave2d", f"{flags} --backend cpu --steps 90 --output calm")
        flags += f" --backend {self.backend} --restart out --balance-every 4"
        for ranks, steps in ((2, 31), (3, 60), (None, 90)):
            self.job("wave2d", f"{flags} --steps {steps}", ranks=ranks)
        found, expected = (
            datasets(self.path(90, folder))["pressure"] for folder in ("out", "calm")
        )
        self.assert_bits(found, expected)
        self.assertEqual((found.shape, found.any()), ((27, 35), True))
        self.refused(
            "wave2d", "--restart out --steps 91", "ends at time 0.09, but the run goes on to 0.091"
        )

    def test_refusals(self):
        np.save(self.folder / "one.npy", self.records[0])
        for flags, words in [
            ("bed=speeds.h5 --until 14401", "ends at time 14400, but the run goes on to 14401"),
            ("bed=bare.npy", "give --forcing-dt"),
            ("bed=one.npy", "load it with --init"),
            ("depth=speeds.h5", "only a medium"),
        ]:
            self.refused("tsunami", f"--forcing {flags}", words, ranks=2)
            self.assertEqual(self.steps_of("snapshot"), [])


class ForcingGpu(Forcing):
    backend = "cuda"

    def setUp(self):
        super().setUp()
        if not json.loads(self.job("halogen", "devices --json").stdout)["gpus"]:
            self.skipTest("there is no GPU")


if __name__ == "__main__":
    main()
