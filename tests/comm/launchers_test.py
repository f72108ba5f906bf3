"""A program that a launcher has started as one of several tasks, which MPI has not joined."""

import os
import subprocess
import sys
from pathlib import Path

from programs import ProgramTest, command, main

BATCH = {"SLURM_NTASKS": "4", "SLURM_PROCID": "0"}
SRUN = BATCH | {"SLURM_STEP_NUM_TASKS": "4"}


class Launchers(ProgramTest):
    def said(self, variables, status, through=(), ranks=None):
        line = [*through, *command("heat2d", "--size=8x8", "--steps=1", ranks=ranks)]
        result = subprocess.run(
            line, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr

    def test_it_is_refused_before_it_writes(self):
        self.assertRegex(self.said({"PMI_SIZE": "4"}, 2), "MPICH's mpiexec.* started 4 tasks")
        wrapper = ["sh", "-c", '"$0" "$@"; exit $?']
        self.assertRegex(self.said(SRUN, 2, wrapper), "srun started 4 .*HALOGEN_INDEPENDENT_TASKS")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_honest_uses_run(self):
        self.said(BATCH, 0)
        self.said(SRUN | {"HALOGEN_INDEPENDENT_TASKS": "1"}, 0)
        self.said(SRUN, 0, ranks=1)  # As on a node whose daemon mpirun has started with srun.

    def test_the_child_of_a_rank_runs(self):
        libraries = subprocess.check_output(["ldd", *command("heat2d")], text=True).split()
        mpi = next(
            word for word in libraries if "/" in word and Path(word).name.startswith("libmpi")
        )
        rank = f"import ctypes, subprocess, sys; ctypes.CDLL({mpi!r}); subprocess.check_call(sys.argv[1:])"
        self.said(SRUN, 0, [sys.executable, "-c", rank])


main()
