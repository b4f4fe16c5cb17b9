#!/usr/bin/env python3
"""HotSpot's options launch, warn or are refused by name: test_hotspot_options.py TESSERA."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESSERA = str(Path(sys.argv.pop(1)).resolve())
UNLOCK_OPTIONS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"]


def launch_vm(*options: str, java: str = TESSERA) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as directory:
        return subprocess.run([java, *options, "-version"], cwd=directory, text=True, capture_output=True, timeout=120)


def list_warned_flags(result: subprocess.CompletedProcess[str]) -> list[str]:
    return re.findall(r"(\w+) has no effect", result.stderr)


def read_help_rows(heading: str) -> list[list[str]]:
    section = launch_vm("-XX:+PrintFlagHelp").stdout.split(f"# {heading}\n")[1].split("\n## ")[0]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in section.splitlines() if line[:3] == "| `"]


def read_defaults(java: str) -> dict[str, tuple[str, str]]:
    """Maps each flag's name to its type and default value."""
    listing = launch_vm(*UNLOCK_OPTIONS, "-XX:+PrintFlagsFinal", java=java).stdout
    return {name: (value_type, value)
            for value_type, name, value in re.findall(r"^ *(\w+) (\w+) +:?= (\S*) ", listing, re.MULTILINE)}


def format_option(name: str, value: str) -> str:
    return f"-XX:{'+' if value == 'true' else '-'}{name}" if value in ("true", "false") else f"-XX:{name}={value}"


class HotSpotOptions(unittest.TestCase):
    def assert_launches(self, *options: str) -> subprocess.CompletedProcess[str]:
        result = launch_vm(*options)
        self.assertEqual(result.returncode, 0, result.stderr[-1000:])
        return result

    def assert_fails(self, message: str, *options: str) -> None:
        result = launch_vm(*options)
        self.assertEqual(result.returncode, 1, options)
        self.assertIn(message, result.stderr)

    def test_published_option_sets_launch(self) -> None:
        paths = list(Path(__file__).with_name("option_sets").glob("*.flags"))
        self.assertNotEqual(paths, [])
        for path in paths:
            with self.subTest(path.name):
                self.assert_launches(*path.read_text().split())

    def test_each_flag_of_the_installed_hotspot_is_declared_or_gets_one_warning(self) -> None:
        declared_names = set(read_defaults(TESSERA)) | {row[0] for row in read_help_rows("Aliases")}
        values = {name: value for name, (_, value) in read_defaults("java").items() if name not in declared_names}
        self.assertGreater(len(values), 500)
        result = self.assert_launches(*UNLOCK_OPTIONS, *(format_option(name, value) for name, value in values.items()))
        self.assertEqual(sorted(list_warned_flags(result)), sorted(values))

    def test_flags_of_other_versions(self) -> None:
        result = self.assert_launches("-XX:+AggressiveOpts", "-XX:-UseSplitVerifier", "-XX:MaxPermHeapExpansion=1m",
                                      "-XX:+UseCompactObjectHeaders", "-XX:+ZGenerational", "-XX:CMSTriggerRatio=80",
                                      "-XX:CMSTriggerRatio=70", "-XX:StartFlightRecording:duration=1s")
        self.assertEqual(list_warned_flags(result), [
            "AggressiveOpts", "CMSTriggerRatio", "MaxPermHeapExpansion", "StartFlightRecording",
            "UseCompactObjectHeaders", "UseSplitVerifier", "ZGenerational"])

    def test_unsupported_flags_warn_of_any_value_but_their_default(self) -> None:
        defaults = read_defaults(TESSERA)
        names = [row[0] for row in read_help_rows("Accepted with a warning")]
        value_by_type = {"size_t": "2m", "intx": "3", "ccstr": "text"}
        options = [format_option(name, value_by_type.get(defaults[name][0], str(defaults[name][1] == "false").lower()))
                   for name in names]
        options.append("-XX:MaxGCPauseMillis=2")  # below GCPauseIntervalMillis
        self.assertEqual(list_warned_flags(self.assert_launches(*UNLOCK_OPTIONS, *options)), names)

    def test_refused_flags(self) -> None:
        for name, accepted_values, reason in read_help_rows("Refused"):
            option = format_option(name, {"true": "false", "false": "true"}.get(accepted_values, "1"))
            self.assert_fails(f"Tessera does not support {option}: {reason}", *UNLOCK_OPTIONS, option)
        self.assert_launches("-XX:+UseZGC", "-XX:-UseZGC")
        result = self.assert_launches("-XX:+UseZGC", "-XX:+IgnoreUnrecognizedVMOptions")
        self.assertEqual(list_warned_flags(result), ["UseZGC"])

    def test_invalid_options_fail(self) -> None:
        for option, message in (("-XX:+ResizePlab", "Did you mean 'ResizePLAB'?"),
                                ("-XX:+Resize", "Unrecognized VM option 'Resize'"),
                                ("-XX:+", "Unrecognized VM option ''"),
                                ("-XX:ResizePLAB=true", "Missing +/- setting"),
                                ("-XX:+StringTableSize", "Unexpected +/- setting"),
                                ("-XX:StringTableSize=-1", "-1 is no value of type size_t"),
                                ("-XX:UseAVX=two", "two is no value of type intx"),
                                ("-XX:MinRAMPercentage=half", "half is no value of type double"),
                                ("-XX:+DebugNonSafepoints", "via -XX:+UnlockDiagnosticVMOptions"),
                                ("-XX:MaxRAMFraction=0", "must be at least 1"),
                                ("-Xminf2", "Invalid free heap fraction"),
                                ("-XX:CompileCommand=exclud,A.b", "Did you mean 'exclude'?"),
                                ("-XX:CompileCommand=exclude,A", "package/Class.method or package.Class::method"),
                                ("-XX:CompileCommand=exclude,A*B.c", "* only at their start or end"),
                                ("-XX:CompileCommand=exclude,A.b,maybe,not", "only a descriptor and true or false")):
            self.assert_fails(message, option)

    def test_an_alias_is_named_in_the_warning(self) -> None:
        result = self.assert_launches("-XX:+UseSerialGC", "-XX:+ExplicitGCInvokesConcurrentAndUnloadsClasses")
        self.assertEqual(list_warned_flags(result), ["ExplicitGCInvokesConcurrentAndUnloadsClasses"])

    def test_compile_commands_without_effect(self) -> None:
        result = self.assert_launches("-XX:CompileCommand=print,A.b", "-XX:CompileCommandFile=missing")
        self.assertEqual(list_warned_flags(result), ["CompileCommand", "CompileCommandFile"])


if __name__ == "__main__":
    unittest.main()
