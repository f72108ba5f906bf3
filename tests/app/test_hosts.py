"""A job over TCP between three hosts, which are network namespaces with host names of their own.

mpirun runs in a fourth, which holds the bridge, so nothing touches this machine's own network.
"""

import os
import shutil
import signal
import subprocess

from jobs import JobTest
from programs import command, main

NETWORK = "10.77.0"
HOSTS = [f"{NETWORK}.{number}" for number in (1, 2, 3)]


class Hosts(JobTest):
    def namespace(self, name):
        """Returns what to put before a command to run it there, and the holder's process."""
        script = f"hostname {name} && ip link set lo up && echo ready && exec sleep 900"
        holder = self.start(["unshare", "--net", "--uts", "sh", "-c", script])
        if holder.stdout.readline() != "ready\n":
            self.skipTest(f"cannot make a network namespace: {holder.stderr.read()}")
        return f"nsenter --target {holder.pid} --net --uts", holder.pid

    def configure(self, enter, *lines):
        result = subprocess.run(
            [*enter.split(), "ip", "-batch", "-"],
            input="\n".join(lines) + "\n",
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            self.skipTest(f"cannot link network namespaces: {result.stderr}")

    def setUp(self):
        super().setUp()
        if not all(map(shutil.which, ["ip", "unshare", "nsenter"])):
            self.skipTest("needs ip, unshare and nsenter")
        self.head, _ = self.namespace("head")
        bridge = [
            "link add hub type bridge",
            f"addr add {NETWORK}.254/24 dev hub",
            "link set hub up",
        ]
        self.configure(self.head, *bridge)
        cases = ""
        for number, host in enumerate(HOSTS):
            enter, pid = self.namespace(f"node{number}")
            self.configure(
                self.head,
                f"link add port{number} type veth peer name eth0 netns {pid}",
                f"link set port{number} master hub up",
            )
            self.configure(enter, f"addr add {host}/24 dev eth0", "link set eth0 up")
            cases += f'{host}) exec {enter} sh -c "$*";;\n'
        self.agent = self.folder / "agent"
        self.agent.write_text(f'#!/bin/sh\nhost=$1\nshift\ncase "$host" in\n{cases}esac\nexit 1\n')
        self.agent.chmod(0o755)

    def start_across(self, program, flags):
        settings = {
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_btl_tcp_if_include": f"{NETWORK}.0/24",
            "TMPDIR": str(self.folder),
        }
        for prefix in ("OMPI_MCA_", "PRTE_MCA_"):
            settings[prefix + "oob_tcp_if_include"] = f"{NETWORK}.0/24"
        settings["OMPI_MCA_plm_rsh_agent"] = settings["PRTE_MCA_plm_ssh_agent"] = str(self.agent)
        settings["OMPI_MCA_plm_rsh_no_tree_spawn"] = settings["PRTE_MCA_plm_ssh_no_tree_spawn"] = (
            "1"
        )
        mpirun, *rest = command(program, *flags.split(), ranks=len(HOSTS))
        # Allowed to oversubscribe, Open MPI 5 would put all ranks on the first host.
        line = [*self.head.split(), mpirun, "--host", ",".join(HOSTS), "--map-by", "node", *rest]
        return self.start(line, env=os.environ | settings)

    def test_a_killed_rank_ends_the_job_and_a_restart_gives_the_serial_bits(self):
        flags = "--seed 9 --size 61x47"
        job = self.start_across(
            "mixer", f"{flags} --restart out --checkpoint-every 25 --steps 1e12"
        )
        self.wait_until(lambda: self.steps_of("checkpoint"), job)
        os.kill(self.ranks_of("mixer")[1], signal.SIGKILL)
        job.communicate(timeout=60)
        self.assertNotEqual(job.returncode, 0)

        last = self.steps_of("checkpoint")[-1] + 113
        text = self.ended(self.start_across("mixer", f"--restart out --steps {last}"), 0).stdout
        self.assertRegex(text, r"(?s)3 ranks.*continuing")
        self.assert_as_undisturbed(flags, last)

    def test_a_failure_names_its_host(self):
        stderr = self.ended(self.start_across("faulty", "--fault event --on 4"), 1).stderr
        self.assert_one_message(stderr, "faulty", "^faulty: rank 2 on node2: broken in event$")


main()
