#!/usr/bin/env python3
"""Tests the command line of `tessera`: test_launcher.py TESSERA."""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESSERA = str(Path(sys.argv.pop(1)).resolve())
VM_NAME = "Tessera 64-Bit VM"

PROBE = """
package demo;
import java.nio.file.*;
public class Probe {
    static int triple(int n) { long wide = n; return (int) (wide * 3); }
    public static void main(String[] args) throws Exception {
        for (String arg : args) {
            String java = System.getProperty("java.home") + "/bin/java";
            switch (arg) {
                case "assertions" -> System.out.println(Probe.class.desiredAssertionStatus());
                case "triple" -> triple(4);
                case "maps" -> System.out.println(Files.readString(Path.of("/proc/self/maps")));
                case "child" -> new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "demo.Probe",
                    "java.vm.name").inheritIO().start().waitFor();
                default -> System.out.println(System.getProperty(arg));
            }
        }
    }
}
"""


class LauncherTest(unittest.TestCase):
    directory: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tessera launcher ")))
        (cls.directory / "Probe.java").write_text(PROBE)
        (cls.directory / "module-info.java").write_text("module demo {}")
        for command in (["javac", "-d", "classes", "Probe.java", "module-info.java"],
                        ["jar", "-cfe", "probe.jar", "demo.Probe", "-C", "classes", "demo"]):
            subprocess.run(command, cwd=cls.directory, check=True)

    def launch(self, *arguments: str, command: str = TESSERA, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([command, *arguments], cwd=self.directory, env=os.environ | variables, text=True,
                              capture_output=True, timeout=300)

    def get_output(self, *arguments: str, **variables: str) -> str:
        result = self.launch(*arguments, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.strip()

    def run_probe(self, options: list[str], *queries: str, **variables: str) -> str:
        return self.get_output(*options, "-cp", "classes", "demo.Probe", *queries, **variables)

    def get_launch_error(self, *arguments: str, **variables: str) -> str:
        result = self.launch(*arguments, "-version", **variables)
        self.assertEqual((result.returncode, len(result.stderr.splitlines())), (1, 1), result.stderr)
        return result.stderr

    def test_output_that_cannot_be_written_is_not_fatal(self) -> None:
        command = [TESSERA, "-Xcomp", "-XX:+PrintCompilation", "-XX:+UseNUMA", "-cp", "classes", "demo.Probe", "triple"]
        with open("/dev/full", "w") as full_device:
            result = subprocess.run(command, cwd=self.directory, stdout=full_device, stderr=full_device,
                                    env={**os.environ, "JAVA_TOOL_OPTIONS": "-Xss2m"})
        self.assertEqual(result.returncode, 0)

    def test_version_names_tessera(self) -> None:
        self.assertRegex(self.launch("-Xint", "-version").stderr, r'(?s)openjdk version "17.*Tessera.*interpreted mode')

    def test_jar_class_module_and_source_launch_modes(self) -> None:
        for launch_option in (["-jar", "probe.jar"], ["-cp", "*", "demo.Probe"],
                              ["-p", "classes", "-m", "demo/demo.Probe"],
                              ["Probe.java"]):
            self.assertEqual(self.get_output(*launch_option, "java.vm.name"), VM_NAME, launch_option)

    def test_hotspot_is_never_loaded(self) -> None:
        for launch_option in (["-server", "-cp", "classes", "-client", "demo.Probe"],
                              ["-p", "classes", "-m", "demo/demo.Probe", "-server"]):
            libraries = set(re.findall(r"/.*libjvm\.so", self.get_output(*launch_option, "maps")))
            self.assertEqual(libraries, {str(Path(TESSERA).parent / "vm/libjvm.so")})

    def test_program_arguments_are_not_modified(self) -> None:
        self.assertEqual(self.run_probe(["-D-server=kept"], "-server"), "kept")

    def test_child_vms_and_tools_are_tessera(self) -> None:
        self.assertEqual(self.run_probe([], "child"), VM_NAME)
        java_home = self.run_probe([], "java.home")
        self.assertEqual(self.run_probe([], "child", JAVA_HOME=java_home), VM_NAME)
        result = self.launch("-J-XshowSettings:properties", "-version", command=f"{java_home}/bin/javac")
        self.assertIn(VM_NAME, result.stderr)

    def test_precedence_of_option_sources(self) -> None:
        (self.directory / "arguments").write_bytes(b'# a comment\r\n"-Dc=from file"\r\n-Dd=file\r\n')
        output = self.run_probe(["@arguments"], "a", "b", "c", "d", JAVA_TOOL_OPTIONS="-Da='tool options' -Db=tool",
                                JDK_JAVA_OPTIONS="-Db=jdk -Dc=jdk", _JAVA_OPTIONS="-Dd=last")
        self.assertEqual(output.splitlines(), ["tool options", "jdk", "from file", "last"])

    def test_option_files_with_bom_crlf_and_utf16(self) -> None:
        path = self.directory / "my options é"
        for launch_option in (f"@{path}", f"-XX:VMOptionsFile={path}"):
            for prefix in ("", "\r\n"):
                path.write_text(f"{prefix}-Da=1\r\n\r\n-Xmx1G\r\n", encoding="utf-8-sig")
                self.assertEqual(self.run_probe([launch_option], "a"), "1")
            path.write_text("-Da=1", encoding="utf-16")
            self.assertIn(f"{path} is UTF-16", self.get_launch_error(launch_option))
        for invalid_option in ("-XX:MaxGCPauseMilis=5", "-Xmx1.5g", "Xmx1g"):
            path.write_text(f"-Da=1\n{invalid_option}\n")
            self.assertIn(f"{path}:2: ", self.get_launch_error(f"-XX:VMOptionsFile={path}"))

    def test_an_error_in_an_argument_file_names_its_line(self) -> None:
        path = self.directory / "arguments"
        for invalid_option in ("-XX:MaxGCPauseMilis=5", "-Xmx1.5g", '"-Xlog:gc:file=a b:nonsense"'):
            path.write_text(f'# {invalid_option}\n-cp\n  . -Da="b # c" -XX:+UseG1GC\n\n{invalid_option} # why\n-Dd=e\n')
            self.assertIn(f"{path}:5: ", self.get_launch_error(f"@{path}"))
        path.write_text("-Da=1\n")
        self.assertTrue(self.get_launch_error(f"@{path}", "-Xmx1.5g").startswith("Invalid maximum heap size"))

    def test_an_argument_file_may_hold_the_program_and_its_arguments(self) -> None:
        (self.directory / "whole").write_text("-D-x=1 -cp\nclasses\n-D-y=2\ndemo.Probe\n-x\n")
        self.assertEqual(self.launch("@whole", "-y").stdout.split(), ["1", "2"])

    def test_help_in_an_argument_file_has_the_examples(self) -> None:
        (self.directory / "help").write_text("--help\n")
        self.assertEqual(self.get_output("@help"), self.get_output("--help"))
        self.assertIn("Examples:", self.get_output("@help"))

    def test_an_argument_file_is_reopened_only_for_vm_options(self) -> None:
        path = self.directory / "counted"
        libc = ctypes.CDLL(None)
        in_close_nowrite, in_open, event_bytes = 0x10, 0x20, 16
        for contents, expected_count in (("-Da=1 -cp classes demo.Probe -Xa", 1), ("-Xss2m -Xmx1g -version", 2)):
            path.write_text(contents)
            with open(libc.inotify_init(), "rb", buffering=0) as events:
                libc.inotify_add_watch(events.fileno(), bytes(path), in_open | in_close_nowrite)
                self.get_output(f"@{path}")
                self.assertEqual(len(events.read(4096)) // (2 * event_bytes), expected_count, contents)

    def test_assertion_switches(self) -> None:
        for options, expected in (([], "false"), (["-ea"], "true"), (["-ea", "-da:demo..."], "false"),
                                  (["-ea:demo.Probe", "-da:demo..."], "true"), (["-ea:dem..."], "false")):
            self.assertEqual(self.run_probe(options, "assertions"), expected, options)

    def test_invalid_options_print_a_one_line_error(self) -> None:
        for options, expected in ((["-XX:MaxGCPauseMilis=5"], "MaxGCPauseMillis"), (["-XSS1m"], "-Xss1m"),
                                  (["-XX:SurvivorRatio=0"], "range"), (["-Xss1k"], "136k"), (["-Xss1.5m"], "-Xss1.5m"),
                                  (["-XX:+UseSerialGC", "-XX:+UseParNewGC"], "UseParNewGC"),
                                  (["-Xms2g", "-Xmx1g"], "-Xmx1g"), (["-javaagent:a.jar"], "agents"),
                                  (["-XX:MinMetaspaceFreeRatio=90"], "MaxMetaspaceFreeRatio")):
            self.assertIn(expected, self.get_launch_error(*options))

    def test_another_jdk_is_refused_by_name(self) -> None:
        (self.directory / "release").write_text('JAVA_VERSION="21.0.2"\n')
        self.assertIn("JDK 21.0.2", self.get_launch_error(JAVA_HOME=str(self.directory)))

    def test_a_missing_main_class(self) -> None:
        result = self.launch("Absent")
        self.assertEqual(result.returncode, 1)
        self.assertIn("Could not find or load main class Absent", result.stderr)

    def test_verbose_class(self) -> None:
        log = self.run_probe(["-verbose:class"])
        self.assertRegex(log, r"\[class,load *\] java.lang.Object source: jrt:/java.base")
        self.assertRegex(log, r"demo.Probe source: file:.*classes/")

    def test_bytecode_trace_matches_javap(self) -> None:
        trace_lines = self.run_probe(["-XX:TraceBytecodes=demo.Probe.triple"], "triple").splitlines()[1:]
        listing = self.launch("-c", "-cp", "classes", "demo.Probe", command="javap").stdout
        expected = listing.split("triple(int);")[1].split("\n\n")[0].splitlines()[2:]
        self.assertEqual([trace_line.split(" locals ")[0].split() for trace_line in trace_lines],
                         [line.split() for line in expected])
        self.assertRegex(trace_lines[5], r"lmul +locals \[4, 4L, -\] stack \[4L, -, 3L, -\]")


if __name__ == "__main__":
    unittest.main()
