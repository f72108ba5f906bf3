"""What CMake says of GPUs and libraries that will not do."""

import os
from unittest import mock

from consumer import BUILD, CMAKE, SOURCE, ConsumerTest
from programs import main


def one_line(text):
    return " ".join(text.split())


class ConfigureGpus(ConsumerTest):
    def choice(self, answer, status=0):
        """The architectures and the warnings, where nvidia-smi answers so."""
        for name, text, code in (
            ("nvidia-smi", answer, status),
            ("nvcc", "compute_75\ncompute_80\ncompute_100\ncompute_90", 0),
        ):
            (self.folder / name).write_text(f"#!/bin/sh\necho '{text}'\nexit {code}\n")
            (self.folder / name).chmod(0o755)
        (self.folder / "ask.cmake").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            include([[{SOURCE}/cmake/enable_cuda.cmake]])
            set(HALOGEN_NVCC [[{self.folder}/nvcc]])
            halogen_gpu_architectures(chosen)
            message("chosen: ${{chosen}}")""")
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            warnings, chosen = self.call(CMAKE, "-P", "ask.cmake").split("chosen: ")
        return chosen.strip(), one_line(warnings)

    def test_each_gpu_gets_the_latest_code_that_it_can_run(self):
        self.assertEqual(self.choice("9.0\n7.5\n9.0"), ("90;75", ""))
        self.assertEqual(self.choice("12.0\n8.6"), ("100;80", ""))

    def test_a_failing_nvidia_smi_is_quoted(self):
        mismatch = "Failed to initialize NVML: Driver/library version mismatch"
        for answer, status in ((f"{mismatch}\nNVML library version: 535.104", 18), ("[N/A]", 0)):
            chosen, warnings = self.choice(answer, status)
            self.assertEqual(chosen, "80")
            self.assertIn(f"GPUs ({answer.splitlines()[0]})", warnings)

    def test_an_old_card_is_named_and_left_out(self):
        for answer, expected in (("6.1", "80"), ("6.1\n9.0\n6.1", "90")):
            chosen, warnings = self.choice(answer)
            self.assertEqual(chosen, expected)
            self.assertEqual(warnings.count("sm_61 is older than this CUDA Toolkit supports"), 1)


class ConfigureLibraries(ConsumerTest):
    def refused(self, findings, sentence):
        """Halogen's build and its package both say so, where FindHDF5 reports `findings`."""
        (self.folder / "FindHDF5.cmake").write_text(
            f"include(${{CMAKE_ROOT}}/Modules/FindHDF5.cmake)\n{findings}\n"
        )
        for name, project in (("source", SOURCE), ("package", self.folder / "consumer")):
            self.project, self.build = project, self.folder / name
            text = self.configure(
                status=1, halogen_ROOT=BUILD, HALOGEN_CUDA="OFF", CMAKE_MODULE_PATH=self.folder
            )
            self.assertEqual(text.count("CMake Error"), 1, text)
            self.assertRegex(one_line(text), sentence)

    def test_an_old_hdf5(self):
        self.refused("set(HDF5_VERSION 1.10.6)", "needs HDF5 1.10.7 or later.* found 1.10.6")

    def test_an_hdf5_of_another_mpi(self):
        package = (BUILD / "lib/cmake/halogen/halogen-config.cmake").read_text()
        if "built with a parallel HDF5" not in package:
            self.skipTest("this build's HDF5 is serial")
        library = self.folder / "libhdf5.so"
        library.write_text("MPI_Init" if "built with Open MPI" in package else "ompi_mpi_byte")
        self.refused(
            f"set(HDF5_C_LIBRARIES [[{library}]])",
            r"libhdf5.so was built with .*Open MPI, but this project uses .*Open MPI",
        )


if __name__ == "__main__":
    main()
