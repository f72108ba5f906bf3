"""Every subcommand on damaged, foreign and large files."""

import os
import shutil
import subprocess

import h5py
import numpy as np
from programs import command, main
from sample_job import FIRST, SampleTest, read_png

GOOD = f"out/{FIRST}"


def uses(path):
    return [
        ("info", path),
        ("stats", path),
        ("check", path),
        ("diff", GOOD, path),
        ("extract", path, "-o", "a.csv"),
        ("render", path, "-o", "a.png"),
    ]


class HardFilesTest(SampleTest):
    def setUp(self):
        super().setUp()
        self.make((7, 5), ("snapshot", "out", "value"))

    def copy(self, name):
        shutil.copy(self.folder / GOOD, self.folder / name)
        return h5py.File(self.folder / name, "r+")

    def resized(self, name, shape, **options):
        """A copy whose field has `shape`, and no cell written."""
        file = self.copy(name)
        attributes = {k: v for k, v in file["value"].attrs.items() if k != "DIMENSION_LIST"}
        del file["value"]
        file.create_dataset("value", shape, "f8", **options).attrs.update(attributes)
        file["halogen"].attrs["size"] = file["halogen"].attrs["grid_size"] = shape[::-1]
        return file

    def test_each_subcommand_names_the_file(self):
        good = (self.folder / GOOD).read_bytes()
        for name, data in (
            ("empty", b""),
            ("text", b"hello\n" * 999),
            ("cut", good[:-100]),
            ("stub", good[:40]),
        ):
            (self.folder / name).write_bytes(data)
        with h5py.File(self.folder / "foreign", "w") as file:
            file["value"] = np.zeros((5, 7))
        with self.copy("no_step") as file:
            del file.attrs["step"]
        with self.copy("no_field") as file:
            del file["value"]
        with self.copy("wrong_size") as file:
            file["halogen"].attrs["size"] = [7, -5]
        with self.copy("newer") as file:
            file.attrs["format_version"] = 99
        self.resized("absurd", (10**7, 10**7), chunks=(8, 8)).close()
        os.mkfifo(self.folder / "pipe")
        (self.folder / "bare").mkdir()

        damaged = [
            "empty",
            "text",
            "cut",
            "stub",
            "foreign",
            "no_step",
            "no_field",
            "wrong_size",
            "absurd",
            "pipe",
        ]
        for name in [*damaged, "newer", "missing", "bare"]:
            for use in uses(name):
                if use == ("info", "foreign"):  # It is an input like any other.
                    continue
                status = 1 if use[0] == "check" and name in damaged else 2
                self.assertRegex(self.tool(*use, status=status), f"^(halogen: )?{name}.+\n$", use)
            self.assertIn("no job", self.tool("steer", name, "stop", status=2))
        self.assertEqual(list(self.folder.glob("*a.*")), [])

    def test_a_flipped_byte_never_crashes(self):
        good = (self.folder / GOOD).read_bytes()
        random = np.random.default_rng(1)
        for i, at in enumerate(random.choice(np.flatnonzero(np.frombuffer(good, "u1")), 60)):
            (self.folder / "bad").write_bytes(good[:at] + bytes([good[at] ^ 0xFF]) + good[at + 1 :])
            result = subprocess.run(
                command("halogen", *uses("bad")[i % 6]),
                cwd=self.folder,
                capture_output=True,
                timeout=60,
                check=False,
            )
            self.assertIn(result.returncode, (0, 1, 2), f"byte {at}: {result.stderr}")
            self.assertLess(result.stderr.count(b"\n"), 3, f"byte {at}: {result.stderr}")

    def test_a_file_larger_than_the_memory_allowed(self):
        with self.resized("large", (6000, 7000)) as file:
            file["value"][5996, 6996] = 3
        self.assertGreater((self.folder / "large").stat().st_size, 320 << 20)
        with self.resized("packed", (6000, 7000), chunks=(64, 7000), compression=1) as file:
            file["value"][...] = 1
        # The address sanitizer would hold back 256 MB of what has been freed.
        options = f"{os.environ.get('ASAN_OPTIONS', '')}:quarantine_size_mb=16"
        for status, *use in (
            (0, "view", "packed", "-o", "a.html"),
            (0, "view", "large", "-o", "a.html"),
            (0, "stats", "large"),
            (1, "check", "large"),
            (0, "diff", "large", "large"),
            (0, "extract", "large", "-o", "a.npy"),
            (0, "render", "large", "-o", "a.png"),
        ):
            with subprocess.Popen(
                command("halogen", *use),
                cwd=self.folder,
                env=os.environ | {"ASAN_OPTIONS": options},
                text=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as process:
                output = process.stdout.read()
                _, ended, usage = os.wait4(process.pid, 0)
            self.assertEqual(os.waitstatus_to_exitcode(ended), status, output)
            self.assertLess(usage.ru_maxrss * 1024, 256e6, use)
            if use[0] == "stats":
                self.assertRegex(output, r"3 +\(6996, 5996\)")
        self.assertEqual(np.load(self.folder / "a.npy", mmap_mode="r")[5996, 6996], 3)
        self.assertEqual(
            np.argwhere(read_png(self.folder / "a.png")[..., 1] > 128).tolist(), [[1499, 1749]]
        )


if __name__ == "__main__":
    main()
