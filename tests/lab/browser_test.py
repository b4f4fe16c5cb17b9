"""Opens each kind of report in Chromium, with the network off."""

import csv
import json
import os
import re
import shutil
import unittest
from pathlib import Path
from xml.etree import ElementTree

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

from lab_case import TEST_DIRECTORY, SPECIAL_CHARACTERS, LabCase, wait_until, write_log

# For each chart: its title, and whether it has a size and a mark in a series' color. Axes and grids are not marks.
LIST_CHARTS_SCRIPT = """
const isColored = (color) => new Set(color.match(/\\d+/g)).size > 1 && !/^rgb\\((152|237),/.test(color);
return [...document.querySelectorAll('figure')].map((figure) => [
  figure.ariaLabel,
  figure.querySelector('svg').clientWidth > 300 && [...figure.querySelectorAll('svg path')].some((mark) =>
    mark.getBoundingClientRect().top > figure.getBoundingClientRect().bottom - figure.lastChild.offsetHeight - 290 &&
    [getComputedStyle(mark).fill, getComputedStyle(mark).stroke].some(isColored)),
]);
"""
YOUNG_PAUSE_COLOR = "#0072b2"
FULL_PAUSE_COLOR = "#d11f2f"
DETAILED_LOG = """\
[0.001s][info][gc] Using G1
[1.000s][info][gc] GC(0) Pause Young (Concurrent Start) (G1 Evacuation Pause) 50M->10M(100M) 2.000ms
[3.000s][info][gc] GC(1) Concurrent Mark Cycle 1999.000ms
[5.000s][info][gc,phases] GC(2)   Evacuate Collection Set: 30.0ms
[5.000s][info][gc,phases] GC(2)   Other: 10.0ms
[5.000s][info][gc] GC(2) Pause Young (Normal) (G1 Humongous Allocation) 60M->20M(100M) 40.000ms
[7.000s][info][gc,phases] GC(3) Phase 1: Mark live objects 15.000ms
[7.000s][info][gc] GC(3) Pause Full (System.gc()) 70M->30M(100M) 20.000ms
[8.000s][info][gc] Allocation Stall (main) 250.000ms
[10.000s][info][gc] GC(4) Pause Young (Normal) (G1 Evacuation Pause) 50M->10M(100M) 3.000ms
"""


class ReportTest(LabCase):
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        for argument in [
            "headless",
            "disable-gpu",
            "disable-background-networking",
            "disable-component-update",
            "host-resolver-rules=MAP * ~NOTFOUND",
            "window-size=1280,1200",
        ]:
            options.add_argument(f"--{argument}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.set_network_conditions(offline=True, latency=0, throughput=0)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open_page(self, width: int = 1280) -> None:
        viewport = {"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", viewport)
        self.browser.get((self.output_directory / "report.html").as_uri())

        def is_drawn() -> bool:
            self.assertEqual(self.browser.get_log("browser"), [])
            return bool(self.browser.execute_script("return performance.getEntriesByName('report-drawn').length"))

        wait_until(is_drawn)

    def open_detailed_log(self) -> None:
        (self.directory / "gc.log").write_text(DETAILED_LOG)
        self.run_lab("analyze", "gc.log", "--out=out")
        self.open_page()

    def open_version1_results(self, width: int = 1280) -> None:
        shutil.copytree(TEST_DIRECTORY / "version1", self.output_directory)
        self.run_lab("report", "out", status=1)
        self.open_page(width)

    def find_elements(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def get_texts(self, selector: str) -> list[str]:
        return [element.text for element in self.find_elements(selector)]

    def click_label(self, label: str) -> None:
        element = self.browser.find_element(By.XPATH, f"//section//*[text()='{label}']")
        ActionChains(self.browser, duration=0).click(element).perform()

    def find_marks(self, color: str) -> list[WebElement]:
        return self.find_elements(f".timeline path[fill='{color}'][fill-opacity='0.85']")

    def get_visible_range(self) -> tuple[float, float]:
        [(begin, end)] = re.findall(r"Showing (\S+) s to (\S+) s", self.get_texts(".timeline > output")[0])
        return float(begin), float(end)

    def get_event_properties(self) -> dict[str, str]:
        return dict(zip(self.get_texts(".event-details dt"), self.get_texts(".event-details dd")))

    def download_timeline(self, extension: str) -> Path:
        behavior = {"behavior": "allow", "downloadPath": str(self.directory)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behavior)
        self.click_label(extension.upper())
        path = self.directory / f"timeline.{extension}"
        wait_until(lambda: path.exists() and path.stat().st_size > 0)
        return path

    def check_page(self, *expected_charts: str) -> None:
        self.open_page()
        charts = self.browser.execute_script(LIST_CHARTS_SCRIPT)
        self.assertEqual([title for title, is_drawn in charts if not is_drawn], [])
        for part in expected_charts:
            self.assertTrue(any(part in title for title, _ in charts), part)
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource').length"), 0)

    def test_renders_comparison_and_region_map(self) -> None:
        shutil.copytree(TEST_DIRECTORY / "version1", self.output_directory)
        self.run_lab("report", "out", status=1)
        self.check_page(
            "percentiles",
            "timeline",
            "utilization",
            "occupancy",
            "phases",
            "predicted against actual",
            "size of eden",
            "old regions",
        )
        region_map = self.browser.find_element(By.CLASS_NAME, "region-map")
        views = []
        for key in [Keys.HOME, Keys.RIGHT, Keys.END]:
            region_map.find_element(By.TAG_NAME, "input").send_keys(key)
            image_url = self.browser.execute_script(
                "return arguments[0].querySelector('canvas').toDataURL()", region_map
            )
            views.append((region_map.find_element(By.TAG_NAME, "output").text, image_url))
        self.assertIn("before GC(0)", views[0][0])
        self.assertIn("after GC(0)", views[1][0])
        self.assertEqual(len({image_url for _, image_url in views}), 3)

    def test_click_on_listed_event_zooms_and_shows_hotspot_phases(self) -> None:
        self.open_detailed_log()
        self.assertEqual(self.get_visible_range(), (0.001, 10))
        self.assertEqual(self.get_texts(".event-list td:nth-child(2)"), ["250", "40", "20", "3", "2"])
        self.assertEqual(self.get_texts(".event-details h4"), ["allocation stall, 250.000 ms"])
        self.find_elements(".event-list tbody tr")[1].click()
        self.assertEqual(self.get_visible_range(), (4.84, 5.12))
        self.assertEqual(len(self.find_marks(YOUNG_PAUSE_COLOR)), 1)
        properties = self.get_event_properties()
        self.assertEqual(properties["Cause"], "G1 Humongous Allocation")
        self.assertEqual(properties["Heap in use"], "60 MB to 20 MB")
        self.assertEqual(self.get_texts(".phases tr"), ["Evacuate Collection Set 30 ms", "Other 10 ms"])

    def test_click_on_mark_selects_event(self) -> None:
        self.open_detailed_log()
        ActionChains(self.browser, duration=0).click(self.find_marks(FULL_PAUSE_COLOR)[0]).perform()
        self.assertEqual(self.get_visible_range(), (6.92, 7.06))
        self.assertEqual(self.get_event_properties()["Cause"], "System.gc()")
        self.assertEqual(self.get_texts(".phases tr"), ["Phase 1: Mark live objects 15 ms", "Not attributed 5 ms"])

    def test_zooms_pans_and_toggles_series(self) -> None:
        self.open_detailed_log()
        self.assertIn("Concurrent Mark Cycle", self.get_texts(".timeline svg text"))
        self.click_label("young pause")
        self.assertEqual([len(self.find_marks(color)) for color in (YOUNG_PAUSE_COLOR, FULL_PAUSE_COLOR)], [0, 1])
        self.click_label("young pause")
        self.assertEqual(len(self.find_marks(YOUNG_PAUSE_COLOR)), 3)

        [plot] = self.find_elements(".timeline .plot")
        ActionChains(self.browser).scroll_from_origin(ScrollOrigin.from_element(plot, 0, -60), 0, -500).perform()
        wait_until(lambda: self.get_visible_range()[0] > 0.1)
        begin, end = self.get_visible_range()
        self.assertLess(end, 9.9)
        actions = ActionChains(self.browser, duration=0).move_to_element_with_offset(plot, 0, -60)
        actions.click_and_hold().move_by_offset(-30, 0).release().perform()
        wait_until(lambda: self.get_visible_range()[0] > begin)
        panned_begin, panned_end = self.get_visible_range()
        self.assertAlmostEqual(panned_end - panned_begin, end - begin, places=2)
        self.click_label("Whole run")
        self.assertEqual(self.get_visible_range(), (0.001, 10))

    def test_exports_visible_range_as_svg_and_csv(self) -> None:
        self.open_detailed_log()
        self.find_elements(".event-list tbody tr")[2].click()
        self.assertIn("full pause", ElementTree.parse(self.download_timeline("svg")).getroot().itertext())
        rows = list(csv.reader(self.download_timeline("csv").read_text().splitlines()))
        self.assertEqual(rows[1], ["full pause", "6.98", "20", "System.gc()", "70", "30"])
        self.assertEqual([row[0] for row in rows[2:]], ["heap in use"])

    def test_shows_prediction_and_region_maps_of_tessera_pause(self) -> None:
        self.open_version1_results()
        [log] = TEST_DIRECTORY.glob("version1/runs/*/1/events.jsonl")
        records = [record for record in map(json.loads, log.read_text().splitlines()) if "plan" in record]
        expected = max(records, key=lambda record: record["duration_ns"])
        run_selector = Select(self.find_elements(".toolbar select")[0])
        run_selector.select_by_visible_text(next(
            option.text for option in run_selector.options if re.fullmatch("tessera.*, run 1", option.text)
        ))
        Select(self.find_elements(".event-list select")[0]).select_by_visible_text("this run")
        self.find_elements(".event-list tbody tr")[0].click()
        begin, end = self.get_visible_range()
        self.assertTrue(begin < expected["start_ns"] / 1e9 < end)
        predicted_ms = expected["plan"]["decision"]["predicted_ns"] / 1e6
        self.assertEqual(self.get_event_properties()["Predicted"], f"{predicted_ms:.3f} ms")
        self.assertEqual(self.get_texts(".phases .text")[1:][: len(expected["phases_ns"])], list(expected["phases_ns"]))
        self.assertEqual(len(self.find_elements(".event-details canvas")), 2)
        self.assertIn(f"before GC({expected['id']})", self.get_texts(".event-details")[0])

    def test_ranked_metric_is_first_and_longest_pause_is_of_all_runs(self) -> None:
        self.open_version1_results()
        header = self.get_texts("main > .table:first-of-type th")
        self.assertEqual(header[:2], ["Setting", "Pause p99 (ms)"])
        [table, *_] = self.find_elements(".table")
        self.assertLessEqual(table.get_property("scrollWidth"), table.get_property("clientWidth"))
        setting = self.get_texts("main > .table:first-of-type td")[0]
        maxima = [float(row["max_ms"]) for row in self.read_rows() if row["setting"] == setting]
        entry = self.get_texts("main > .table:first-of-type td")[header.index("Longest pause (ms)")]
        self.assertEqual(float(entry.split()[0]), float(f"{max(maxima):.3g}"))

    def test_relates_slow_requests_to_gc(self) -> None:
        options = ["--collectors=g1", f"--flags=-Dprint={TEST_DIRECTORY}/load_outputs/wrk.txt"]
        self.run_lab(*self.make_arguments("compare", "--runs=1", *options, "--minimize=request-p99"))
        self.assertIn("overlaps GC is unknown", (self.output_directory / "report.md").read_text())
        [run_directory] = self.output_directory.glob("runs/*/1")
        start_ms = json.loads((run_directory / "result.json").read_text())["started_epoch_ms"]
        (run_directory / "gc.log").write_text(DETAILED_LOG)
        # The requests are in a concurrent phase, around a pause of 40 ms, and outside GC.
        requests = [f"{start_ms + 2000},20", f"{start_ms + 4950},100", f"{start_ms + 6000},80"]
        (run_directory / "slow_requests.csv").write_text("\n".join(["start_epoch_ms,latency_ms", *requests]))
        self.run_lab("report", "out")
        self.open_page()
        header = self.get_texts("main > .table:first-of-type th")
        self.assertEqual(header[1], "Request p99 (ms)")
        self.assertIn("CPU per request (ms)", header)
        self.assertNotIn("CPU time (ms)", header)
        self.assertEqual(self.get_texts("h3 + .table td")[1:], ["20.0", "80.0", "10.0", "3", "33.3"])
        self.find_elements(".event-list tbody tr")[1].click()
        properties = self.get_event_properties()
        self.assertEqual(properties["In GC pauses and stalls"], "40.000 ms")
        self.assertEqual(properties["Outside them"], "60.000 ms")
        self.click_label("young pause, 40 ms")
        self.assertEqual(self.get_event_properties()["Cause"], "G1 Humongous Allocation")

    def test_fits_phone_width(self) -> None:
        self.open_version1_results(width=375)
        self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 375)
        ranked_entry = self.find_elements(".table td")[1].rect
        self.assertLess(ranked_entry["x"] + ranked_entry["width"], 375)

    def test_zoom_keeps_longest_of_million_pauses(self) -> None:
        write_log(self.directory / "gc.log", 1_000_000, max_pause_index=654_321, max_pause_ms=88.765)
        self.run_lab("analyze", "gc.log", "--out=out")
        self.open_page()
        self.find_elements(".event-list tbody tr")[0].click()
        begin, end = self.get_visible_range()
        self.assertTrue(6543 < begin < 6544.21 < end < 6545)
        for _ in range(10):
            marks = self.find_marks(YOUNG_PAUSE_COLOR)
            self.assertLess(len(marks), 1000)
            script = "return arguments[0].map((mark) => mark.getBoundingClientRect().top)"
            tops = sorted(self.browser.execute_script(script, marks))
            self.assertEqual(sum(top < tops[0] + 50 for top in tops), 1)
            self.assertIn("longest pause in view is 88.765 ms", self.get_texts(".timeline > output")[0])
            self.click_label("Zoom out")
        self.assertGreater(len(self.find_marks(YOUNG_PAUSE_COLOR)), 300)

    def test_numbers_pauses_of_log_without_times(self) -> None:
        self.run_lab("analyze", f"{TEST_DIRECTORY}/gclogs/jdk25-serial-undecorated.log", "--out=out")
        self.open_page()
        self.assertIn("Pause number", self.get_texts(".timeline svg text"))
        self.assertRegex(self.get_event_properties()["Start"], r"^pause \d+$")

    def test_renders_sweep_charts(self) -> None:
        self.run_lab(*self.make_arguments("sweep", "--vary=NewRatio=1,2", "--vary=MaxGCPauseMillis=5,50", "--runs=2"))
        self.check_page("by NewRatio", "by MaxGCPauseMillis", "fake g1: Pause p99", "against throughput", "timeline")

    def test_renders_tuning_charts(self) -> None:
        self.run_lab(*self.make_arguments("tune", "--vary=NewRatio=4..6", "--budget=1h"))
        self.check_page("the search", "percentiles")

    def test_escapes_file_names_and_log_text(self) -> None:
        cause = "<img src=x onerror='alert(1)'></title></svg><script>alert(2)</script>"
        log = (TEST_DIRECTORY / "gclogs/jdk17-g1-plain.log").read_text().replace("G1 Evacuation Pause", cause)
        (self.directory / SPECIAL_CHARACTERS).write_text(log)
        self.run_lab("analyze", SPECIAL_CHARACTERS, "--out=out")
        self.check_page("percentiles", "timeline", "utilization", "occupancy")
        ActionChains(self.browser, duration=0).move_to_element(self.find_marks(YOUNG_PAUSE_COLOR)[-1]).perform()
        wait_until(lambda: cause in "".join(self.get_texts(".tooltip")))
        self.assertEqual(self.find_elements("img, main script"), [])
        self.assertEqual(self.browser.title, f"GC log {SPECIAL_CHARACTERS}")
        self.assertIn(cause, self.browser.execute_script("return document.body.textContent"))


if __name__ == "__main__":
    unittest.main()
