"""What is said where CUDA shows no GPU."""

from programs import ProgramTest, main

OLD_OR_NO_DRIVER, NO_DEVICE, DRIVER_MISMATCH = 35, 100, 803


class Fallback(ProgramTest):
    def said(self, *arguments, **how):
        lines = self.launch("faulty_driver", *arguments, **how).stderr.splitlines()
        return [line for line in lines if "GPU" in line]

    def test_a_fault_gives_one_warning_with_its_cause(self):
        for status, version, cause in (
            (OLD_OR_NO_DRIVER, 11040, "driver is for CUDA 11.4, too old"),
            (DRIVER_MISMATCH, 13000, "cudaErrorSystemDriverMismatch"),
            (DRIVER_MISMATCH, 0, "cudaErrorSystemDriverMismatch"),
        ):
            (line,) = self.said(status, version, "auto", ranks=2)
            self.assertRegex(line, f"^halogen: warning: running on the CPU.*{cause}")

    def test_no_driver_no_device_and_a_chosen_cpu_are_quiet(self):
        self.assertEqual(self.said(OLD_OR_NO_DRIVER, 0, "auto"), [])
        self.assertEqual(self.said(NO_DEVICE, 13000, "auto"), [])
        self.assertEqual(self.said(DRIVER_MISMATCH, 13000, "cpu"), [])

    def test_a_refusal_has_the_cause(self):
        (line,) = self.said(DRIVER_MISMATCH, 13000, "cuda", status=2)
        self.assertRegex(line, "needs a GPU.*cudaErrorSystemDriverMismatch")


if __name__ == "__main__":
    main()
