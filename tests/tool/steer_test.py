"""halogen steer, against a job that only answers. tests/app has what a run does when steered."""

import signal
import subprocess
import time

from programs import command, main
from sample_job import SampleTest


class SteerTest(SampleTest):
    def start(self, program, *arguments):
        process = subprocess.Popen(
            command(program, *arguments),
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, deaf_for=0):
        self.write_script((2,), ("serve", "out", deaf_for))
        job = self.start("sample_job", 1, "script")
        self.assertEqual([job.stdout.readline() for _ in range(2)], ["ok\n", "serving\n"])
        return job

    def letters(self):
        return list(self.folder.glob("out/.steer/[!.]*"))

    def post(self, *words):
        """Returns a sender once its request waits."""
        before = len(self.letters())
        sender = self.start("halogen", "steer", "out", *words)
        while len(self.letters()) == before and sender.poll() is None:
            time.sleep(0.01)
        return sender

    def test_requests_are_answered_in_turn(self):
        job = self.serve()
        self.assertTrue(self.report("info", "out")["folder"]["running"])
        self.assertEqual(
            self.tool("steer", "out", "set", "a=1", "b=-2", "snapshot"),
            "set a=1: accepted at step 1\nset b=-2: accepted at step 2\nsnapshot: accepted at step 3\n",
        )
        self.assertIn(
            "no such parameter", self.tool("steer", "out", "set", "other=1", "stop", status=2)
        )
        for words in (["stop", "dance"], ["set"], ["set", "a="], ["set", "=1"]):
            self.assertIn("is no request", self.tool("steer", "out", *words, status=2))
        self.assertEqual(
            self.report("steer", "out", "stop"), {"accepted": [{"request": "stop", "step": 4}]}
        )
        self.assertEqual(job.stdout.readline(), "set a=1;set b=-2;snapshot;set other=1;stop;\n")
        job.wait()
        self.assertIn("no job is running", self.tool("steer", "out", "stop", status=2))
        self.assertEqual(self.letters(), [])

    def test_several_senders_queue(self):
        job = self.serve(deaf_for=2)
        senders = [self.post(word) for word in ("checkpoint", "snapshot", "stop")]
        self.assertEqual([sender.wait() for sender in senders], [0, 0, 0])
        self.assertEqual(job.stdout.readline(), "checkpoint;snapshot;stop;\n")

    def test_nothing_is_left_for_a_later_job(self):
        job = self.serve(deaf_for=600)
        self.assertIn("withdrawn", self.tool("steer", "out", "stop", "--wait", 0.1, status=2))
        interrupted = self.post("stop")
        interrupted.send_signal(signal.SIGINT)
        self.assertEqual((interrupted.wait(), self.letters()), (2, []))

        self.post("set", "killed=1").kill()
        outliving = self.post("snapshot")
        job.kill()
        self.assertIn("ended before it answered", outliving.stdout.read())
        job = self.serve()
        self.tool("steer", "out", "stop")
        self.assertEqual(job.stdout.readline(), "stop;\n")


if __name__ == "__main__":
    main()
