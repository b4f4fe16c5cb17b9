"""The analyze command, the size of large reports, and the installed lab."""

import base64
import json
import re
import shutil
import subprocess
import unittest
import zlib
from pathlib import Path
from xml.etree import ElementTree

from lab_case import TEST_DIRECTORY, LAB, SPECIAL_CHARACTERS, LabCase, write_log

SAMPLES = TEST_DIRECTORY / "gclogs"
SIZE_LIMIT = 10_000_000


class AnalyzeTest(LabCase):
    def test_json_has_one_object_for_each_log(self) -> None:
        files = [*map(str, SAMPLES.glob("jdk17-g1-rotated.log*")), f"{SAMPLES}/jdk25-g1-cut.log"]
        logs = json.loads(self.run_lab("analyze", "--json", *files))
        self.assertEqual(
            [[log[key] for key in ("collector", "pauses", "total_ms", "max_ms", "unread_lines")] for log in logs],
            [["G1", 95, 211.343, 4.426, 0], ["G1", 12, 35.853, 5.661, 1]],
        )
        self.assertEqual(logs[0]["file"], f"{SAMPLES}/jdk17-g1-rotated.log")

    def test_rejects_invalid_files(self) -> None:
        for name, message in [("fake_vm.py", "is not a GC log"), ("missing", "No such file"), (".", "directory")]:
            self.assertIn(message, self.run_lab("analyze", name, status=2))

    def test_exports_charts_as_svg_and_csv(self) -> None:
        self.run_lab("analyze", f"{SAMPLES}/jdk17-g1-plain.log", "--out=out", "--figures")
        images = sorted(self.output_directory.glob("figures/*.svg"))
        self.assertEqual(len(images), 4)
        for image in images:
            self.assertTrue(ElementTree.parse(image).getroot().tag.endswith("svg"))
        self.assertIn("G1: pause timeline", ElementTree.parse(images[1]).getroot().itertext())
        self.assertEqual(len(self.read_rows("figures/02-g1-pause-timeline.csv")), 146)
        self.assertEqual(len(list(self.output_directory.glob("figures/*"))), 8)

    def test_exports_degenerate_data_and_markup_as_valid_svg(self) -> None:
        for duration in ["0.000", "1.000", "0.000000001", "9999999999999999999"]:
            with self.subTest(duration):
                (self.directory / SPECIAL_CHARACTERS).write_text(
                    f"[1.000s][gc] GC(0) Pause Young (<a>&\x01) 0M->0M(0M) {duration}ms\n"
                )
                self.run_lab("analyze", SPECIAL_CHARACTERS, f"--out={duration}", "--figures")
                images = sorted(self.directory.glob(f"{duration}/figures/*.svg"))
                self.assertIn(SPECIAL_CHARACTERS, ElementTree.parse(images[0]).getroot().itertext())
                for image in images:
                    self.assertNotRegex(image.read_text(), "NaN|Infinity")

    def test_an_event_log_is_read_after_a_crash(self) -> None:
        directory = next(TEST_DIRECTORY.glob("version1/runs/*/1/events.jsonl")).parent
        text, events = json.loads(self.run_lab("analyze", "--json", f"{directory}/gc.log", f"{directory}/events.jsonl"))
        self.assertEqual((events["pauses"], events["by_kind"].keys()), (text["pauses"], text["by_kind"].keys()))
        self.assertAlmostEqual(events["max_ms"], text["max_ms"], places=2)

        lines = (directory / "events.jsonl").read_text().splitlines(keepends=True)
        (self.directory / "cut.jsonl").write_text("".join(lines[:3]) + lines[3][:50])
        truncated = json.loads(self.run_lab("analyze", "--json", "cut.jsonl"))[0]
        self.assertEqual((truncated["pauses"], truncated["unread_lines"]), (2, 1))


class LargeReportTest(LabCase):
    def check_size_and_max_pause(self, max_pause_text: str) -> None:
        page = (self.output_directory / "report.html").read_text()
        self.assertLess(len(page.encode()), SIZE_LIMIT)
        encoded_data = re.findall("<script id='page-data'[^>]*>([^<]*)", page)[0]
        blocks = json.loads(zlib.decompress(base64.b64decode(encoded_data)))
        charts = [block for block in blocks if block and block["type"] == "chart"]
        tooltips = [point[4] for chart in charts for series in chart["series"] for point in series["points"]]
        self.assertEqual(sum(tooltip.startswith(f"{max_pause_text} ms, young") for tooltip in tooltips), 1)
        [timeline] = [block for block in blocks if block and block["type"] == "timeline"]
        run_index, event_index = timeline["longestEvents"][0]
        self.assertEqual(timeline["runs"][run_index]["events"][event_index][5] / 1000, float(max_pause_text))

    def test_limits_report_size_for_million_pauses(self) -> None:
        write_log(self.directory / "gc.log", 1_000_000, max_pause_index=654_321, max_pause_ms=8.765)
        self.run_lab("analyze", "gc.log", "--out=out")
        self.check_size_and_max_pause("8.765")

    def test_limits_report_size_for_thousand_runs(self) -> None:
        """Copies one finished run to a thousand settings of a sweep."""
        self.run_lab(*self.make_arguments("sweep", "--vary=NewRatio=1", "--vary=MaxGCPauseMillis=1", "--runs=1"))
        plan = json.loads((self.output_directory / "plan.json").read_text())
        template_cell = plan["cells"].pop()
        plan["experiment"]["vary"] = ["NewRatio=1..40", "MaxGCPauseMillis=1..25"]
        for n in range(1000):
            point = {"NewRatio": str(n % 40 + 1), "MaxGCPauseMillis": str(n // 40 + 1)}
            plan["cells"].append(
                template_cell
                | {
                    "id": str(n),
                    "setting": str(point),
                    "point": [{"name": name, "value": value} for name, value in point.items()],
                }
            )
            run = shutil.copytree(
                self.output_directory / "runs" / template_cell["id"] / "1",
                self.output_directory / "runs" / str(n) / "1",
            )
            write_log(run / "gc.log", 300, max_pause_index=77, max_pause_ms=9.876 if n == 543 else 4)
        (self.output_directory / "plan.json").write_text(json.dumps(plan))
        self.run_lab("report", "out")
        self.assertEqual(len(self.read_rows()), 1000)
        self.check_size_and_max_pause("9.876")


class InstallTest(LabCase):
    def test_finds_data_files_under_any_prefix(self) -> None:
        subprocess.run(
            [
                "meson",
                "install",
                "-C",
                Path(LAB).parent,
                "--no-rebuild",
                "--quiet",
                "--destdir",
                self.directory / "stage é",
            ],
            check=True,
        )
        installed = next(self.directory.glob("stage é/**/bin/tessera-lab"))
        example = installed.parent / "../share/tessera/examples/collectors.toml"
        subprocess.run(
            [installed, "run", example, "--vm=java", "--collectors=serial", "--scale=0.001", "--runs=1", "--out=out"],
            cwd=self.directory,
            check=True,
            capture_output=True,
        )
        self.assertEqual([row["status"] for row in self.read_rows()], ["ok", "ok"])


if __name__ == "__main__":
    unittest.main()
