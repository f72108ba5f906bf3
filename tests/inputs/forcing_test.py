"""The times of forcing files, and what a restart makes of a file that has changed."""

import itertools
import unittest

import h5py
import numpy as np
from input_case import InputTest
from input_files import has_library, has_modules
from programs import main

DAY = 86400


@unittest.skipUnless(has_library("udunits2"), "needs UDUNITS-2")
class ForcingTest(InputTest):
    def records(self, name, times, values, units="s", **attributes):
        """Each record has one value everywhere."""
        with h5py.File(self.folder / name, "w") as file:
            file["data"] = np.reshape(values, (-1, 1, 1)) * np.ones((9, 10))
            file["time"] = np.array(times, float)
            file["time"].attrs.update(units=units, **attributes)
            file["time"].make_scale("time")
            file["data"].dims[0].attach_scale(file["time"])

    def forced(self, name, steps, dt=1, **how):
        flags = f"--forcing velocity={name} --restart out --dt {dt} --steps {steps} --spacing 1e9"
        return self.launch("wave2d", *flags.split(), "--snapshot-fields", "velocity", **how)

    def seen(self, field="velocity"):
        """The time and value of each snapshot."""
        found = []
        for path in sorted(self.folder.glob("out/snapshot_*.hdf")):
            with h5py.File(path) as file:
                found.append((float(file.attrs["time"]), file[field][0, 0]))
        return found

    def meanings(self, cases):
        """For each unit and calendar: the seconds in the unit, and its date."""
        answers = self.job((2, 2), *[("times", *case) for case in cases])
        return [None if a == "none" else tuple(map(float, a.split())) for a in answers]

    @unittest.skipUnless(has_modules("cftime"), "needs cftime")
    def test_calendars_against_cftime(self):
        import cftime

        calendars = ("standard", "gregorian", "proleptic_gregorian", "julian", "noleap", "365_day")
        calendars += ("all_leap", "366_day", "360_day")
        dates = [(1, 1, 1), (1500, 3, 1), (1582, 10, 15), (1900, 3, 1), (1972, 2, 28), (2001, 3, 1)]
        cases = list(itertools.product(dates, calendars))
        found = self.meanings([("days since {}-{}-{}".format(*d), c) for d, c in cases])
        for (date, calendar), meaning in zip(cases, found, strict=True):
            zero = "1969-12-19" if calendar == "julian" else "1970-01-01"
            day = cftime.datetime(*date, calendar=calendar)
            expected = cftime.date2num(day, f"seconds since {zero}", calendar)
            self.assertEqual(meaning, (DAY, expected), (date, calendar))

    def test_units_and_time_zones(self):
        cases = {
            ("hours since 1970-01-02T00:00:00Z", "standard"): (3600, DAY),
            ("Seconds Since 1970-1-1 15:15:42.5 -6:00", "standard"): (1, 76542.5),
            ("hrs since 1970-01-01 00:00 +0530", "standard"): (3600, -19800),
            ("mins since 1970-01-01 01:00:00 0:00", "standard"): (60, 3600),
            ("weeks", "standard"): (7 * DAY, 0),
            ("months since 1970-02-01", "360_day"): (30 * DAY, 30 * DAY),
            ("years since 1971-01-01", "noleap"): (365 * DAY, 365 * DAY),
            ("months since 1970-01-01", "standard"): None,
            ("day as %Y%m%d.%f", "standard"): None,
            ("Hz", "standard"): None,
        }
        self.assertEqual(dict(zip(cases, self.meanings(cases), strict=True)), cases)

    def test_monthly_files_follow_their_calendar(self):
        days = np.arange(31)
        for name, month, calendar in (("a", 2, "360_day"), ("b", 3, "360_day"), ("c", 3, "noleap")):
            units = f"days since 2001-{month}-1"
            self.records(name, days, 30 * (month - 2) + days, units, calendar=calendar)
        self.forced("a", 30, DAY)
        self.assertRegex(self.forced("c", 32, DAY, status=2).stderr, "calendar 'noleap'.*'360_day'")
        self.forced("b", 32, DAY)
        self.assertEqual(self.seen()[-1], (32 * DAY, 32))

    def test_a_restart_takes_a_file_that_has_grown_or_follows_but_no_other(self):
        self.records("a", [0, 2, 4, 8], [1, 2, 3, 5])
        self.forced("a", 6, ranks=2)
        for times, values in (([0, 2, 4, 8], [2, 2, 3, 5]), ([0, 3, 4, 8], [1, 2, 3, 5])):
            self.records("a", times, values)
            self.assertIn("a:data no longer holds", self.forced("a", 7, status=2).stderr)
        self.records("a", [0, 2, 4, 8, 12], [1, 2, 3, 5, 9])
        self.forced("a", 12)
        self.records("a", [12, 16], [9, 1])
        self.forced("a", 14)
        self.assertEqual(self.seen()[-3:], [(6, 4), (12, 9), (14, 5)])

    def test_self_chosen_steps_land_on_the_records(self):
        self.records("a", [0, 7, 10, 30], [-1, -2, -3, -4])
        flags = "--forcing bed=a --spacing 1e6 --until 30 --snapshot-every 1 --snapshot-fields bed"
        self.launch("tsunami", *flags.split(), "--forcing-every", 1000)
        self.assertLessEqual({(0, -1), (7, -2), (10, -3)}, set(self.seen("bed")))


if __name__ == "__main__":
    main()
