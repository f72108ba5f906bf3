"""Sources, traces, spectra and interpolated probes, through kills, restarts and steering."""

import os
import signal
import unittest

import h5py
import numpy as np
from input_files import has_modules
from jobs import JobTest, datasets
from programs import main

PROBES = "--probe 12,10 --probe 0.2,3.3 --probe 17.6,20 --probe-interpolation sinc"


class Points(JobTest):
    def traces(self, folder="out"):
        return np.fromfile(self.folder / folder / "traces", np.float32).reshape(-1, 3)

    def test_kills_and_restarts_on_other_ranks_change_no_bit(self):
        flags = f"{PROBES} --checkpoint-every 130 --restart out --steps"
        for ranks, further in ((4, 1), (None, 900), (3, 1600)):
            job = self.start_job("sounder", f"{flags} 1e9", ranks=ranks)
            self.wait_until(lambda n=further: max(self.steps_of("checkpoint"), default=0) > n, job)
            for process in self.ranks_of("sounder").values():
                os.kill(process, signal.SIGKILL)
            job.communicate()
        last = self.steps_of("checkpoint")[-1] + 333
        self.job("sounder", f"{flags} {last}", ranks=2)
        self.job("sounder", f"{PROBES} --steps {last} --output calm")
        self.assert_bits(self.traces(), self.traces("calm"))
        self.assertEqual(len(self.traces()), last)
        for name in ("probes.hdf", "spectra.hdf", self.path(last).name):
            got, expected = (datasets(self.folder / where / name) for where in ("out", "calm"))
            np.testing.assert_equal(got, expected)

    def test_probes_agree_with_traces_and_see_what_events_write(self):
        self.job("sounder", f"{PROBES} --probe 6,5.5 --steps 1500", ranks=2)
        probes = datasets(self.folder / "out/probes.hdf")["u"]
        self.assert_bits(np.ascontiguousarray(probes[1:, 0]), self.traces()[:, 0].copy())
        np.testing.assert_array_equal(probes[50::50, 3], 42)

    @unittest.skipUnless(has_modules("xarray", "netCDF4"), "needs xarray and netCDF4")
    def test_xarray_opens_spectra_that_are_numpys(self):
        import xarray

        self.job("sounder", "--steps 300 --probe 7.5,9.5 --probe-every 3", ranks=2)
        probes = datasets(self.folder / "out/probes.hdf")
        with xarray.open_dataset(self.folder / "out/spectra.hdf", engine="netcdf4") as spectra:
            self.assertEqual(spectra.u_real.dims, ("frequency", "y", "x"))
            found = (spectra.u_real + 1j * spectra.u_imag).sel(x=7.5, y=9.5)
            phases = np.exp(-2j * np.pi * np.outer(spectra.frequency, probes["time"]))
            np.testing.assert_allclose(found, 3 * phases @ probes["u"][:, 0], rtol=1e-12)

    def test_a_steered_parameter_reaches_the_sources(self):
        job = self.start_job("sounder", "--steps 1e9")
        self.wait_until((self.folder / "out/.halogen.lock").exists, job)
        self.job("halogen", "steer out set hum=0.5 stop")
        self.ended(job, 3)
        with h5py.File(self.path(self.steps_of("checkpoint")[-1], kind="checkpoint")) as file:
            samples = file["halogen/arrays/source.u.hum.samples"][()]
        self.assertEqual(set(samples.view(np.float32)), {0.5})

    def test_a_damaged_array_fails_the_check(self):
        self.job("sounder", "--steps 20 --checkpoint-every 20")
        with h5py.File(self.path(20, kind="checkpoint"), "r+") as file:
            file["halogen/arrays/source.u..samples"][9] ^= 1
        self.assertIn("checksum", self.job("halogen", "check out", status=1).stdout)

    def test_probes_cannot_go_on_with_other_weights(self):
        self.job("sounder", f"{PROBES} --steps 20 --checkpoint-every 20")
        flags = "--restart out --steps 30 --probe-interpolation"
        self.refused("sounder", f"{flags} linear", "other points")
        self.refused("sounder", f"{flags} cubic", "nearest")


if __name__ == "__main__":
    main()
