"""The Slurm executor against a real one-node cluster on loopback, which runs as whoever runs the test."""

import getpass
import os
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from lab_case import SPECIAL_CHARACTERS, LabCase, wait_until

CONFIGURATION = """
ClusterName=lab
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={cluster_directory}/munge
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={cluster_directory}
SlurmdSpoolDir={cluster_directory}
SlurmctldPidFile={cluster_directory}/controller.pid
SlurmdPidFile={cluster_directory}/node.pid
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=p Nodes=n1 Default=YES
"""


def find_free_ports() -> list[int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return [first.getsockname()[1], second.getsockname()[1]]


def start_daemon(name: str, *arguments: str) -> None:
    daemon = subprocess.Popen([f"/usr/sbin/{name}", *arguments], stderr=subprocess.DEVNULL)
    unittest.addModuleCleanup(daemon.wait)
    unittest.addModuleCleanup(daemon.terminate)


def setUpModule() -> None:
    host = socket.gethostname().split(".")[0]
    if not socket.gethostbyname(host).startswith("127."):
        raise unittest.SkipTest("Slurm listens on the host name's address, which is not loopback here")
    cluster_directory = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="tessera-slurm-")))
    cluster_directory.chmod(0o755)
    (cluster_directory / "slurm.conf").write_text(
        CONFIGURATION.format(
            host=host, ports=find_free_ports(), user=getpass.getuser(), cluster_directory=cluster_directory
        )
    )
    # No job uses control groups, and this plug-in, unlike the one that Slurm would pick, asks nothing of the system.
    (cluster_directory / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    os.environ["SLURM_CONF"] = str(cluster_directory / "slurm.conf")
    subprocess.run(["/usr/sbin/mungekey", "-c", "-k", cluster_directory / "key"], check=True)
    start_daemon(
        "munged",
        "-F",
        "-S",
        f"{cluster_directory}/munge",
        f"--key-file={cluster_directory}/key",
        f"--pid-file={cluster_directory}/munge.pid",
        f"--seed-file={cluster_directory}/seed",
    )
    wait_until((cluster_directory / "munge").exists)
    start_daemon("slurmctld", "-D")
    start_daemon("slurmd", "-D", "-N", "n1")
    wait_until(lambda: subprocess.run(["sinfo", "-h", "-o", "%t"], capture_output=True).stdout == b"idle\n")


class SlurmTest(LabCase):
    def make_sweep_arguments(self, *options: str) -> list[str]:
        return self.make_arguments("sweep", "--vary=NewRatio=1,2", "--executor=slurm", "--cpus=1", *options)

    def test_resumes_killed_sweep_with_cpu_affinity(self) -> None:
        self.output_directory = self.directory / SPECIAL_CHARACTERS
        self.check_resumption(
            self.make_sweep_arguments(*self.make_vm_option("<other> 'vm'")),
            signal.SIGKILL,
            runs=12,
            finished_run_count=5,
        )
        self.assertEqual({cpus for _, cpus, _ in self.read_journal()}, {"1"})
        self.assertEqual([row["max_ms"] for row in self.read_rows()[:3]], ["0.081", "0.082", "0.083"])
        self.assertEqual(list(self.directory.rglob("gotcha")), [])
        tasks = [line for line in (self.output_directory / "slurm/job.sh").read_text().splitlines() if "set --" in line]
        self.assertEqual([line.count("/") for line in tasks], [3, 4])  # what is left of each repetition

    def test_reports_sbatch_error(self) -> None:
        self.assertIn(
            "partition", self.run_lab(*self.make_sweep_arguments("--slurm-option", "--partition=none"), status=2)
        )


if __name__ == "__main__":
    unittest.main()
