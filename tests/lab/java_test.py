"""The lab on real VMs: the bundled workloads, and a service on loopback."""

import shlex
import subprocess
import sys
import tomllib
import unittest

from lab_case import TEST_DIRECTORY, SPECIAL_CHARACTERS, LabCase, find_processes

LOAD_SCRIPT = """
import http.client, os
port = int(open("ready-port").read())
for _ in range(3):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/")
    assert connection.getresponse().status == 204
print("Requests/sec: 1,500.25")
"""


class WorkloadTest(LabCase):
    def test_every_bundled_workload_runs(self) -> None:
        suite = tomllib.loads((TEST_DIRECTORY / "../../experiments/workloads/suite.toml").read_text())
        self.run_lab("compare", "all", "--vm=java", "--collectors=serial", "--runs=1", "--scale=0.002", "--out=out")
        rows = {row["workload"]: row for row in self.read_rows()}
        self.assertEqual(list(rows), list(suite))
        self.assertTrue(all(row["checksum"] and row["stall_ms"] for row in rows.values()))
        self.assertLessEqual(float(rows["Service"]["request_p50_ms"]), float(rows["Service"]["request_p99_ms"]))
        slow_requests = (self.output_directory / rows["Service"]["folder"] / "slow_requests.csv").read_text()
        self.assertEqual((rows["Service"]["requests"], len(slow_requests.splitlines())), ("100", 3))

    def test_finds_concurrent_mode_failure_on_tessera(self) -> None:
        (self.directory / "suite.toml").write_text('Churn = { heap = "32m" }')
        (self.directory / "Churn.java").write_text(
            """
            public class Churn extends Workload {
                private final byte[][] retained = new byte[26_000][];
                protected int steps() { return 200_000; }
                protected long step(int i) { return (retained[i % retained.length] = new byte[1000]).length; }
            }"""
        )
        flags = "--flags=-Xmn4m -XX:CMSInitiatingOccupancyFraction=0 -XX:CMSMaxAbortablePrecleanTime=600000"
        self.run_lab("compare", "--suite=.", "--collectors=cms", "--runs=1", flags, "--out=out")
        self.assertIn("Concurrent mode failure", self.read_summary()["cells"][0]["by_cause"])
        titles = [finding["title"] for finding in self.read_summary()["findings"]]
        self.assertIn("The old generation fills before CMS has swept it", titles)

    def test_compares_tessera_with_hotspot_and_reads_event_log(self) -> None:
        self.run_lab(
            "compare",
            "Xslt",
            "--vm=tessera",
            "--vm=hotspot=java",
            "--collectors=g1,serial",
            "--runs=1",
            "--scale=0.004",
            "--heap=16m",
            "--goal=10",
            "--out=out",
        )
        self.assertEqual(
            [(row["vm"], row["collector"], int(row["pauses"]) > 0) for row in self.read_rows()],
            [(vm, collector, True) for vm in ("tessera", "hotspot") for collector in ("g1", "serial")],
        )
        self.assertIn("tessera g1: predicted against actual pause", (self.output_directory / "report.html").read_text())
        self.assertNotRegex(
            (self.output_directory / "report.html").read_text(), "Part of the log is missing|tessera warns"
        )

    def test_warmup_excludes_setup(self) -> None:
        (self.directory / "suite.toml").write_text('Phases = { heap = "32m" }')
        (self.directory / "Phases.java").write_text(
            """
            public class Phases extends Workload {
                protected int steps() { return 2; }
                protected void setUp() { for (int i = 0; i < 5; i++) System.gc(); }
                protected long step(int i) throws Exception { Thread.sleep(2000); return i; }
            }"""
        )
        for warmup, pause_count in [("0", "5"), ("setup", "0")]:
            self.output_directory = self.directory / f"out-{warmup}"
            self.run_lab(
                "compare",
                "--suite=.",
                "--vm=java",
                "--collectors=serial",
                "--runs=1",
                "--warmup",
                warmup,
                "--out",
                str(self.output_directory),
            )
            self.assertEqual(self.read_rows()[0]["pauses"], pause_count)


class ServiceTest(LabCase):
    def setUp(self) -> None:
        super().setUp()
        subprocess.run(["javac", "-d", self.directory, TEST_DIRECTORY / "Server.java"], check=True)
        (self.directory / "load.py").write_text(LOAD_SCRIPT)
        self.output_directory = self.directory / SPECIAL_CHARACTERS
        self.options = [
            "compare",
            "--vm=java",
            "--collectors=serial,g1",
            "--runs=1",
            "--heap=32m",
            "--out",
            str(self.output_directory),
            "--ready",
            "sleep 0.2; test -s port && mv port ready-port",
        ]
        self.load = ["--load", shlex.join([sys.executable, "load.py"]), "--metric", r"rps=Requests/sec: (\S+)"]

    def check_measured_under_load(self) -> None:
        self.assertEqual([(row["full_collections"], row["rps"]) for row in self.read_rows()], [("3", "1500.250")] * 2)
        logs = [(self.output_directory / row["folder"] / "gc.log").read_text() for row in self.read_rows()]
        self.assertTrue("Using Serial" in logs[0] and "Using G1" in logs[1])
        self.assertEqual(find_processes(f"-Dmark={self.directory}"), [])

    def test_measures_service_started_directly(self) -> None:
        self.run_lab(*self.options, *self.load, "--", f"-Dmark={self.directory}", "Server")
        self.check_measured_under_load()

    def test_overrides_flags_of_background_start_script(self) -> None:
        script = f'"$JAVA_HOME/bin/java" -XX:+UseParallelGC -Xmx1g -Dmark={self.directory} Server &'
        self.run_lab(*self.options, *self.load, "--start", script)
        self.check_measured_under_load()

    def test_the_load_runs_during_the_warm_up_and_again_after_it(self) -> None:
        load = "if test -e warm; then rm warm; echo 7; else touch warm; sleep 600; fi"
        self.run_lab(*self.options, "--load", load, "--metric", r"answer=(\d+)", "--warmup=3", "--", "Server")
        self.assertEqual([(row["answer"], row["pauses"]) for row in self.read_rows()], [("7", "0")] * 2)

    def test_waits_for_shutdown_hooks_behind_a_start_script(self) -> None:
        self.run_lab(*self.options, "--duration=100ms", "--start", "java Server; true")
        outputs = [(self.output_directory / row["folder"] / "output.txt").read_text() for row in self.read_rows()]
        self.assertEqual(["shutdown hook finished" in output for output in outputs], [True, True])

    def test_reads_latency_of_wrk(self) -> None:
        load = "wrk --latency -t1 -c1 -d3s --timeout 60s http://127.0.0.1:$(cat ready-port)/"
        self.run_lab(*self.options, "--load", load, "--minimize=request-p99", "--", "Server")
        for row in self.read_rows():
            output = (self.output_directory / row["folder"] / "load.txt").read_text()
            self.assertIn(f" {row['requests']} requests in", output)
            # Each request includes one pause.
            self.assertLessEqual(float(row["p50_ms"]) / 2, float(row["request_max_ms"]))
            self.assertLessEqual(float(row["request_p50_ms"]), float(row["request_p99_ms"]))

    def test_measures_for_fixed_duration(self) -> None:
        self.run_lab(*self.options, "--duration=300ms", "--", "Server")
        self.assertTrue(all(row["pauses"] == "0" and float(row["wall_ms"]) >= 300 for row in self.read_rows()))

    def test_a_failed_load_or_service_fails_the_run(self) -> None:
        output = self.run_lab(*self.options, "--load", "echo refused; exit 7", "--", "Server", status=1)
        self.assertIn("the load command ended with exit status 7: refused", output)
        output = self.run_lab(*self.options[:5], "--out=other", "--duration=1h", "--", "Missing", status=1)
        self.assertIn("before the service was stopped", output)


if __name__ == "__main__":
    unittest.main()
