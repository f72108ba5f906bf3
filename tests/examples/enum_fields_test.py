"""Enums go through inputs, files, monitors and a restart as their underlying types."""

import h5py
import numpy as np
from programs import ProgramTest, main


class EnumFields(ProgramTest):
    def test_a_restart_on_other_ranks_gives_numpys_values(self):
        site = np.where(np.arange(12) % 5 == 2, 300, 0)
        np.save(self.folder / "site.npy", site)
        first = np.ones(12, int)
        for _ in range(7):
            first, second = np.append(-1, first[:-1]) * np.where(site, -1, 1), first

        fields = ["--snapshot-fields", "spin,site,sign"]
        start = ["--init", "site=site.npy", "--steps", 3, "--checkpoint-every", 3]
        self.launch("enum_fields", *start, *fields)
        self.launch("enum_fields", "--restart", "out", "--steps", 7, *fields, ranks=2)
        with h5py.File(self.folder / "out/snapshot_00000007.hdf") as snapshot:
            for name, dtype, values in (
                ("spin", "int8", np.stack([first, second], -1)),
                ("site", "uint16", site),
                ("sign", "uint8", first > 0),
            ):
                self.assertEqual(snapshot[name].dtype, dtype)
                np.testing.assert_array_equal(snapshot[name][...], values)
        row = (self.folder / "out/monitors.csv").read_text().splitlines()[-1]
        self.assertEqual(row, f"7,7,-1,{second.sum()}")

    def test_a_boundary_must_fit_the_underlying_type(self):
        np.save(self.folder / "site.npy", np.zeros(12, int))
        flags = ["--init", "site=site.npy", "--boundary", "fixed:200"]
        stderr = self.launch("enum_fields", *flags, status=2).stderr
        self.assertIn("does not fit the field spin, of type int8", stderr)


if __name__ == "__main__":
    main()
