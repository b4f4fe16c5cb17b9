"""Request latency: open-loop workloads on HotSpot, and the output of load generators on the fake VM."""

import csv
import json
import re
import shutil
import tomllib
import unittest

from lab_case import TEST_DIRECTORY, LabCase

# Each step checks that no other thread uses its instance. Step 150 collects the heap and stalls for 300 ms.
# The collection at exit follows the last request, so no metric may count it.
STALLING_WORKLOAD = """
public class Stalling extends Workload {
    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            long deadline = System.nanoTime() + 100_000_000;
            while (System.nanoTime() < deadline) java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
            System.gc();
        }));
    }
    private final Thread owner = Thread.currentThread();
    protected int steps() { return 200; }
    protected long step(int i) throws Exception {
        if (Thread.currentThread() != owner || i == Integer.getInteger("failingStep", -1)) throw new AssertionError(i);
        if (i == 10 || i == 150) System.gc();
        Thread.sleep(i == 150 ? 300 : 1);
        return i;
    }
}"""


class OpenLoopTest(LabCase):
    def run_workload(self, *options: str, status: int = 0) -> str:
        (self.directory / "suite.toml").write_text('Stalling = { heap = "32m" }')
        (self.directory / "Stalling.java").write_text(STALLING_WORKLOAD)
        common_options = ["--suite=.", "--vm=java", "--runs=1", "--minimize=request-p99", "--out=out"]
        return self.run_lab("compare", *common_options, *options, status=status)

    def test_latency_includes_queueing_and_excludes_warmup(self) -> None:
        self.run_workload("--collectors=serial", "--rate=100", "--warmup=1s", "--duration=2s")
        [row] = self.read_rows()
        self.assertEqual((row["requests"], row["full_collections"]), ("200", "1"))
        # 30 of the 200 requests arrive during the stall. A closed loop would delay only one.
        self.assertGreater(float(row["request_p90_ms"]), 80)
        self.assertGreaterEqual(float(row["request_max_ms"]), 300)
        self.assertAlmostEqual(float(row["cpu_per_request_ms"]), float(row["cpu_ms"]) / 200, places=2)

        run_directory = self.output_directory / row["folder"]
        with open(run_directory / "slow_requests.csv") as file:
            slow_requests = list(csv.DictReader(file))
        self.assertEqual(len(slow_requests), 3)
        slowest = max(slow_requests, key=lambda request: float(request["latency_ms"]))
        self.assertAlmostEqual(float(slowest["latency_ms"]) / float(row["request_max_ms"]), 1, delta=0.002)
        result = json.loads((run_directory / "result.json").read_text())
        offset_ms = float(slowest["start_epoch_ms"]) - result["started_epoch_ms"] - result["window_begin_ms"]
        self.assertTrue(0 < offset_ms < result["wall_ms"], offset_ms)

    def test_share_of_capacity_gives_all_settings_one_rate_that_survives_extension(self) -> None:
        options = ["--rate=50%", "--threads=2", "--scale=0.5"]
        self.run_workload("--collectors=serial,g1", *options)
        capacities = [float(row["requests_per_s"]) for row in self.read_rows() if row["stage"] == "trial"]
        self.assertEqual(len(capacities), 2)

        self.run_workload("--collectors=serial,g1,parallel", *options)
        [workload] = json.loads((self.output_directory / "plan.json").read_text())["workloads"]
        self.assertAlmostEqual(workload["request_rate"], min(capacities) / 2, places=2)
        rows = [row for row in self.read_rows() if row["stage"] == "measured"]
        self.assertEqual([(row["requests"], row["checksum"]) for row in rows], [("100", rows[0]["checksum"])] * 3)
        self.assertIn("-Xmx64m", rows[0]["flags"])

    def test_reports_saturation(self) -> None:
        output = self.run_workload("--collectors=serial", "--rate=100000", "--scale=0.1")
        self.assertIn("did not sustain its load", output)

    def test_failure_of_one_thread_ends_the_run(self) -> None:
        output = self.run_workload(
            "--collectors=serial", "--rate=100", "--threads=2", "--flags=-DfailingStep=3", status=1
        )
        self.assertIn("AssertionError: 3", output)

    def test_every_bundled_workload_runs_on_two_threads(self) -> None:
        suite = tomllib.loads((TEST_DIRECTORY / "../../experiments/workloads/suite.toml").read_text())
        options = ["--rate=20", "--duration=100ms", "--warmup=0", "--threads=2", "--minimize=request-p99"]
        self.run_lab("compare", "all", "--vm=java", "--collectors=serial", "--runs=1", *options, "--out=out")
        self.assertEqual({row["workload"]: row["requests"] for row in self.read_rows()}, dict.fromkeys(suite, "2"))


class LoadOutputTest(LabCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(TEST_DIRECTORY / "load_outputs", self.directory, dirs_exist_ok=True)
        self.configs = ["--config=wrk2=-Dprint=wrk2.txt", "--config=wrk=-Dprint=wrk.txt", "--runs=1"]

    def test_ranks_by_request_percentile_without_a_pattern(self) -> None:
        self.run_lab(*self.make_arguments("compare", *self.configs, "--minimize=request-p99"))
        self.assertEqual([entry["setting"] for entry in self.read_summary()["ranking"]], ["wrk", "wrk2"])
        self.assertIn("wrk2 counted 4 error responses", str(self.read_summary()["findings"]))

    def test_ranks_custom_metric_across_units(self) -> None:
        metric = r"--metric=tail=90(?:\.000)?%\s+([\d.]+)"
        (self.directory / "wrk2.txt").write_text("90.000% 1.80ms\n")
        self.run_lab(*self.make_arguments("compare", *self.configs, metric, "--minimize=tail"))
        self.assertEqual([row["tail"] for row in self.read_rows()], ["1.800", "0.731"])

    def test_custom_metric_hides_a_newer_builtin_metric(self) -> None:
        self.run_lab(*self.make_arguments("compare", *self.configs, r"--metric=requests=score (\d+)"))
        self.assertEqual([row["requests"] for row in self.read_rows()], ["200", "200"])
        self.assertEqual((self.output_directory / "runs.csv").read_text().split(",").count("requests"), 1)

    def test_unreadable_ranking_metric_stops_after_the_first_run(self) -> None:
        for run_count, (options, message) in enumerate(
            [
                (["--minimize=request-p99"], "no summary of wrk"),
                (["--minimize=request-p99.9", "--flags=-Dprint=wrk.txt"], "wrk did not report it"),
                (["--minimize=x", "--metric=x=(score)"], "not clearly a number"),
            ],
            start=1,
        ):
            self.assertIn(message, self.run_lab(*self.make_arguments("compare", *options), status=2))
            self.assertEqual(len(self.read_journal()), run_count)

    def test_unreadable_ranking_metric_stops_a_resumed_experiment(self) -> None:
        self.run_lab(*self.make_arguments("compare", "--runs=1"))
        self.run_lab(*self.make_arguments("compare", "--runs=2", "--minimize=request-p99"), status=2)
        self.assertEqual(len(self.read_journal()), 2)

    def test_copies_histogram_log_unless_it_is_stale(self) -> None:
        log = self.directory / "tagged.hlog"
        log.write_text(re.sub(r"#.*\n", "", log.read_text()))  # without its start time, all intervals count
        options = ["--collectors=g1", "--runs=1", "--histogram-tag=write", "--minimize=request-p99"]
        output = self.run_lab(*self.make_arguments("compare", *options, "--histogram-log=tagged.hlog"), status=2)
        self.assertIn("wrote no HdrHistogram intervals", output)
        self.run_lab(*self.make_arguments("compare", *options, "--histogram-log=copy", "--flags=-Dcopy=tagged.hlog"))
        self.assertAlmostEqual(float(self.read_rows()[0]["request_p99_ms"]), 6.93, delta=0.07)


if __name__ == "__main__":
    unittest.main()
