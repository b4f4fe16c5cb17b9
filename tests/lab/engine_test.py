"""Planning, running, resuming and tuning, on a fake VM whose pauses are known."""

import json
import os
import resource
import shutil
import signal
import subprocess
import unittest
from unittest import mock

from lab_case import TEST_DIRECTORY, SPECIAL_CHARACTERS, LAB, LabCase, find_processes


class CompareTest(LabCase):
    def test_collectors_are_discovered_ranked_and_interleaved(self) -> None:
        output = self.run_lab(*self.make_arguments("compare", "--baseline", "serial"))
        self.assertIn("g1 has the lowest p99 pause", output)
        rows = self.read_rows()
        self.assertEqual(
            [(row["collector"], row["max_ms"]) for row in rows if row["run"] == "1"],
            [("g1", "0.071"), ("serial", "0.281")],
        )
        self.assertEqual(["serial" in directory for _, _, directory in self.read_journal()], [0, 1, 1, 0, 0, 1])
        best = self.read_summary()["ranking"][0]
        self.assertEqual((best["setting"], best["verdict"]), ("g1", "better"))
        self.assertAlmostEqual(best["ratios"]["p99_ms"]["value"], 0.072 / 0.282, places=5)

        ideal = min(
            c["figures"]["wall_ms"]["value"] - c["figures"]["total_ms"]["value"] for c in self.read_summary()["cells"]
        )
        for cell in self.read_summary()["cells"]:
            self.assertAlmostEqual(cell["wall_over_ideal"], cell["figures"]["wall_ms"]["value"] / ideal, places=4)

    def test_unlocks_custom_collector_and_rejects_unknown_name(self) -> None:
        plan = self.run_lab(*self.make_arguments("compare", "--collectors", "G1,Shiny", "--dry-run"))
        self.assertIn("-XX:+UnlockExperimentalVMOptions -XX:+UseShinyGC", plan)
        self.assertIn(
            "Did you mean serial?", self.run_lab(*self.make_arguments("compare", "--collectors", "seral"), status=2)
        )
        self.assertFalse(self.output_directory.exists())

    def test_equal_settings_have_no_significant_difference(self) -> None:
        self.assertIn("no clear difference", self.run_lab(*self.make_arguments("compare", "--config", "same=-Dx=1")))

    def test_failures_are_recorded_and_never_averaged(self) -> None:
        modes = ["fine", "also", "crash", "error", "oom", "wrong"]
        configs = [f"--config={mode}=-Dfake={mode}" for mode in modes]
        self.run_lab(*self.make_arguments("compare", "--runs", "1", *configs), status=1)
        rows = self.read_rows()
        self.assertEqual(
            [row["status"] for row in rows], ["ok", "ok", "crash", "error", "out-of-memory", "wrong-checksum"]
        )
        self.assertIn("IllegalStateException", rows[3]["cause"])
        self.assertEqual({row["setting"] for row in self.read_rows("summary.csv")}, {"fine", "also"})
        self.assertEqual([bool(cell["by_kind"]) for cell in self.read_summary()["cells"]], [1, 1, 0, 0, 0, 0])
        self.run_lab(*self.make_arguments("compare", "--runs", "1", *configs), status=1)
        self.assertEqual(len(self.read_journal()), 6)
        self.run_lab(*self.make_arguments("compare", "--runs", "1", "--retry-failed", *configs), status=1)
        self.assertEqual(len(self.read_journal()), 9)

    def test_timeout_kills_all_descendants(self) -> None:
        self.run_lab(
            *self.make_arguments("compare", "--collectors=g1", "--runs=1", "--timeout=1", "--flags", "-Dfake=hang"),
            status=1,
        )
        self.assertEqual(self.read_rows()[0]["status"], "timeout")
        self.assertEqual(find_processes(f"{self.directory}/fake_vm.py"), [])

    def test_a_run_shorter_than_its_warm_up_fails(self) -> None:
        output = self.run_lab(*self.make_arguments("compare", "--collectors=g1", "--runs=1", "--warmup=1h"), status=1)
        self.assertIn("exited during the warm-up", output)

    def test_repeats_suspended_run(self) -> None:
        options = ["--collectors=g1", "--runs=1"]
        self.run_lab(*self.make_arguments("compare", *options, "--flags=-Dfake=suspend-once"))
        self.assertEqual((self.read_rows()[0]["status"], len(self.read_journal())), ("ok", 2))
        self.output_directory = self.directory / "always"
        self.run_lab(*self.make_arguments("compare", *options, "--flags=-Dfake=suspend"), status=1)
        self.assertEqual((self.read_rows()[0]["status"], len(self.read_journal())), ("suspended", 5))

    def test_equalizes_huge_pages_unless_the_user_sets_them(self) -> None:
        flag = "UseTransparentHugePages"
        for vm_options, lab_options, expected in [
            (["--huge-pages"], [], "false"),
            (["--huge-pages"], [f"--flags=-XX:+{flag}"], "true"),
            ([f"-XX:+{flag}"], [], ""),
        ]:
            shutil.rmtree(self.output_directory, ignore_errors=True)
            self.run_lab(
                *self.make_arguments("compare", *self.make_vm_option("huge", *vm_options), *lab_options, "--runs=1")
            )
            self.assertEqual(self.read_summary()["cells"][1]["effective_flags"].get(flag, ""), expected)

    def test_ignores_warnings_of_squeue(self) -> None:
        for name, script in [("squeue", "echo 'squeue: warning' >&2"), ("sbatch", "echo rejected by mock; exit 1")]:
            (self.directory / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.directory / name).chmod(0o755)
        with mock.patch.dict(os.environ, PATH=f"{self.directory}:{os.environ['PATH']}"):
            output = self.run_lab(*self.make_arguments("compare", "--executor=slurm"), status=2)
        self.assertIn("rejected by mock", output)

    def test_findings_cover_every_run(self) -> None:
        arguments = self.make_arguments("compare", "--collectors=g1")
        self.run_lab(*arguments)
        with next(self.output_directory.glob("runs/*/1/gc.log")).open("a") as log:  # run 3 has the longest pause
            log.write("[0.005s][info][gc] Allocation Stall (main) 2.000ms\n")
        self.assertIn("run 1 (1 of 3 runs): 1 allocation stall took 2.00 ms", self.run_lab(*arguments))

    def test_escapes_special_characters(self) -> None:
        self.output_directory = self.directory / SPECIAL_CHARACTERS
        self.run_lab(
            *self.make_arguments("compare", "--runs=1", "--config", "=SUM(A1) <b>\"x\"='-Dx=<i> $(touch gotcha)'")
        )
        self.assertEqual(self.read_rows()[1]["setting"], '\'=SUM(A1) <b>"x"')
        self.assertEqual(self.read_rows()[1]["flags"], "'-Dx=<i> $(touch gotcha)'")
        self.assertNotRegex((self.output_directory / "report.html").read_text(), "<(b|i|img)[ >]")
        self.assertEqual(list(self.directory.rglob("gotcha")), [])


class SweepTest(LabCase):
    def test_validates_flags_before_first_run(self) -> None:
        for axis, message in [
            ("InitiatingHeapOccupancyPercent=50,150", "outside the allowed range"),
            ("MaxGcPauseMilis=1,2", "Did you mean MaxGCPauseMillis?"),
            ("G1HeapRegionSize=3m,4m", "would measure nothing"),
            ("NewRatio=1..99999", "the limit is 100000"),
        ]:
            self.assertIn(message, self.run_lab(*self.make_arguments("sweep", "--vary", axis), status=2))
        self.assertEqual(self.read_journal(), [])

    def test_merges_equivalent_points_and_adds_reference_cells(self) -> None:
        threshold = "InitiatingHeapOccupancyPercent"
        output = self.run_lab(
            *self.make_arguments(
                "sweep",
                *self.make_vm_option("plain", f"--lacks={threshold}"),
                "--runs=1",
                "--vary",
                f"{threshold}=25..65:20",
                "--vary",
                "G1HeapRegionSize=3m,4m,8m",
            )
        )
        for note in [
            "fake runs with -XX:-G1UseAdaptiveIHOP",
            "adjusts G1HeapRegionSize=3m to 4m",
            "has the same final flag values as",
            f"plain has no flag {threshold}",
        ]:
            self.assertIn(note, output)
        self.assertEqual([row[threshold] for row in self.read_rows()], ["25", "25", "45", "45", "65", "65", "", ""])
        self.run_lab("report", "out", "--figures")
        curve = self.read_rows("figures/01-main-p99-pause-by-initiatingheapoccupancypercent.csv")
        self.assertEqual([row["series"] for row in curve], ["fake g1"] * 3 + ["plain g1 (without the flag)"])

    def test_a_flag_that_a_collector_ignores_is_not_swept(self) -> None:
        sweep = ["--runs=1", "--vary=G1HeapRegionSize=1m,2m"]
        self.assertIn(
            "measure nothing", self.run_lab(*self.make_arguments("sweep", "--collectors=serial", *sweep), status=2)
        )
        self.assertIn(
            "measure nothing", self.run_lab(*self.make_arguments("tune", "--collectors=serial", *sweep), status=2)
        )
        output = self.run_lab(
            *self.make_arguments("sweep", "--collectors=g1,serial", "--flags=-XX:G1NewSizePercent=1", *sweep)
        )
        self.assertIn("fake ignores G1HeapRegionSize under serial", output)
        self.assertIn("fake warns: -XX:G1NewSizePercent=1 is ignored", output)
        self.assertEqual([row["G1HeapRegionSize"] for row in self.read_rows()], ["1m", "2m", ""])

    def test_a_flag_without_effect_is_neither_swept_nor_tuned(self) -> None:
        for flag in ["UseNUMA", "NUMAPageScanRate", "UseSplitVerifier"]:
            for command in ["sweep", "tune"]:
                output = self.run_lab(
                    *self.make_arguments(command, f"--vary={flag}=0,1", "--vary=NewRatio=1,2"), status=2
                )
                self.assertIn(f"{flag} has no effect", output)
        self.assertEqual(self.read_journal(), [])

    def test_a_larger_sample_extends_a_smaller(self) -> None:
        for samples in "35":
            self.run_lab(*self.make_arguments("sweep", "--runs=1", "--samples", samples, "--vary", "NewRatio=1..1000"))
        self.assertEqual(len(self.read_journal()), 5)

    def test_heaps_are_multiples_of_the_minimum(self) -> None:
        arguments = self.make_arguments("sweep", "--runs=1", "--vary", "heap=1x,2x")
        self.assertIn("The minimum heap of Main is 50 MB", self.run_lab(*arguments))
        self.assertEqual(
            [row["flags"] for row in self.read_rows() if row["stage"] == "measured"],
            ["'-Xms50m -Xmx50m", "'-Xms100m -Xmx100m"],
        )
        started_runs = self.read_journal()
        self.run_lab(*arguments)
        self.assertEqual(self.read_journal(), started_runs)


class ResumeTest(LabCase):
    def make_sweep_arguments(self, values: str = "1,2", *options: str) -> list[str]:
        return self.make_arguments("sweep", "--vary", f"NewRatio={values}", *options)

    def test_resumes_after_sigkill(self) -> None:
        self.check_resumption(
            self.make_sweep_arguments("1,2", *self.make_vm_option("other")),
            signal.SIGKILL,
            runs=12,
            finished_run_count=5,
        )

    def test_resumes_after_sigint(self) -> None:
        self.check_resumption(self.make_sweep_arguments(), signal.SIGINT, runs=6, finished_run_count=2)

    def test_resumes_after_write_error(self) -> None:
        def limit_file_size() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (12_000, 12_000))  # fits every file except the report

        result = subprocess.run(
            [LAB, *self.make_sweep_arguments()], cwd=self.directory, preexec_fn=limit_file_size, capture_output=True
        )
        self.assertIn(b"cannot write", result.stderr)
        self.assertEqual(list(self.output_directory.rglob("*.*.??????")), [])  # GLib's temporary files
        self.run_lab(*self.make_sweep_arguments())
        self.assertEqual(len(self.read_journal()), 6)

    def test_repeats_run_with_incomplete_result_file(self) -> None:
        arguments = self.make_sweep_arguments("1,2", "--runs=1")
        self.run_lab(*arguments)
        for path, content in zip(self.output_directory.glob("runs/*/1/result.json"), ["", '{"status": "o']):
            path.write_text(content)
        self.run_lab(*arguments)
        self.assertEqual([row["status"] for row in self.read_rows()], ["ok", "ok"])
        self.assertEqual(len(self.read_journal()), 4)

    def test_extends_results_directory(self) -> None:
        for values, runs, expected in [("1,2", "1", 2), ("1,2", "2", 4), ("1,2,3", "1", 6)]:
            self.run_lab(*self.make_sweep_arguments(values, "--runs", runs))
            self.assertEqual((len(self.read_journal()), len(self.read_rows())), (expected, expected))

    def test_rejects_different_experiment_or_build(self) -> None:
        self.run_lab(*self.make_sweep_arguments("1,2", "--runs=1"))
        before = {path: path.read_bytes() for path in self.output_directory.rglob("*") if path.is_file()}
        self.assertIn("another experiment", self.run_lab(*self.make_sweep_arguments("3,4"), status=2))
        self.assertIn("its goal is", self.run_lab(*self.make_sweep_arguments("1,2", "--goal=5"), status=2))
        self.assertIn(
            "another report", self.run_lab("analyze", f"{TEST_DIRECTORY}/gclogs/jdk17-zgc.log", "--out=out", status=2)
        )
        for name in ["Main.class", "fake_vm.py"]:
            path = self.directory / name
            original = path.read_text()
            path.write_text(original + "# rebuilt")
            self.assertIn("rebuilt since", self.run_lab(*self.make_sweep_arguments(), status=2))
            path.write_text(original)
        self.assertEqual(
            {path: path.read_bytes() for path in self.output_directory.rglob("*") if path.is_file()}, before
        )
        self.output_directory = self.directory
        self.assertIn("contains other files", self.run_lab(*self.make_sweep_arguments(), status=2))

    def test_reruns_saved_experiment(self) -> None:
        self.run_lab(*self.make_sweep_arguments("1,2", "--runs=1", "--metric", r"score=score (\d+)"))
        self.output_directory = self.directory / "again"
        self.run_lab("run", "out/experiment.toml", "--out", "again", "--jobs=2")
        self.assertEqual([row["score"] for row in self.read_rows()], ["100", "200"])

    def test_opens_version_1_results(self) -> None:
        shutil.copytree(TEST_DIRECTORY / "version1", self.output_directory)
        self.run_lab("report", "out", status=1)  # half of its runs ran out of memory
        expected = json.loads((self.output_directory / "expected.json").read_text())
        self.assertEqual([{key: row[key] for key in expected[0]} for row in self.read_rows()], expected)


class TuneTest(LabCase):
    def make_tune_arguments(self, *options: str) -> list[str]:
        return self.make_arguments("tune", "--vary", "NewRatio=1..8", "--budget", "1h", *options)

    def test_finds_optimum_and_resumes_without_reruns(self) -> None:
        self.assertIn("Tuning found better flags", self.run_lab(*self.make_tune_arguments()))
        self.assertEqual(self.read_summary()["tuned_flags"], ["-XX:NewRatio=6"])
        started_runs = self.read_journal()
        self.run_lab(*self.make_tune_arguments())
        self.assertEqual(self.read_journal(), started_runs)

    def test_satisfies_custom_metric_constraint(self) -> None:
        self.run_lab(*self.make_tune_arguments("--metric", r"score=score (\d+)", "--keep", "score<=2x"))
        self.assertEqual(self.read_summary()["tuned_flags"], ["-XX:NewRatio=4"])

    def test_recommends_flags_that_meet_a_bound_which_the_start_violates(self) -> None:
        options = ["--flags=-XX:NewRatio=6", "--metric", r"score=score (\d+)", "--keep", "score<=400"]
        self.assertIn("the starting flags violate score<=400", self.run_lab(*self.make_tune_arguments(*options)))
        self.assertEqual(self.read_summary()["tuned_flags"], ["-XX:NewRatio=4"])

    def test_recommends_runner_up_if_winner_violates_bound_on_fresh_runs(self) -> None:
        options = ["--flags=-Dfake=drift", "--metric", r"score=score (\d+)", "--keep", "score<=420"]
        self.run_lab(*self.make_tune_arguments(*options))
        self.assertEqual(self.read_summary()["tuned_flags"], ["-Dfake=drift", "-XX:NewRatio=3"])

    def test_searches_vms_and_collectors_and_measures_each_change(self) -> None:
        vms = [*self.make_vm_option("slow", "--slowdown=2"), *self.make_vm_option("fast")]
        options = ["--collectors=serial,g1", "--vary=NewRatio=6", "--vary=MaxGCPauseMillis=100", "--budget=1h"]
        output = self.run_lab("tune", *vms, *options, "--out=out", "--", "Main")
        summary = self.read_summary()
        self.assertEqual(summary["tuned_vm"], "fast")
        self.assertEqual(summary["tuned_flags"], ["-XX:+UseG1GC", "-XX:NewRatio=6", "-XX:MaxGCPauseMillis=100"])
        # The fake VM adds 0.001 ms for each repetition: 0.008 ms on average over 15 runs.
        expected = {"fast g1": 0.078 / 0.568, "NewRatio=6": 0.028 / 0.068, "MaxGCPauseMillis=100": 0.028 / 0.038}
        self.assertEqual([effect["change"] for effect in summary["flag_effects"]], list(expected))
        for effect in summary["flag_effects"]:
            self.assertAlmostEqual(effect["ratio"]["value"], expected[effect["change"]], places=4)
            self.assertIn(effect["description"][:24], output)

    def test_reports_no_improvement(self) -> None:
        self.assertIn(
            "Nothing beats the starting flags", self.run_lab(*self.make_tune_arguments("--flags=-XX:NewRatio=6"))
        )
        self.assertEqual(self.read_summary()["tuned_flags"], [])


if __name__ == "__main__":
    unittest.main()
