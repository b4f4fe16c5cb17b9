#!/usr/bin/env python3
"""An installed Tessera works anywhere, for any user, away from its build: test_install.py BUILD_DIRECTORY."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
CPP_RUNTIME = ["libstdc++.so.6", "libgcc_s.so.1"]
NOBODY_UID = 65534
PROGRAM = """
public class Names {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("java.vm.name"));
        if (args.length == 0) new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "Names.java", "child")
            .inheritIO().start().waitFor();
    }
}
"""


class InstallTest(unittest.TestCase):
    prefix: Path
    working_directory: Path

    @classmethod
    def setUpClass(cls) -> None:
        root_directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        root_directory.chmod(0o755)
        subprocess.run(
            ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root_directory / "staged"],
            check=True,
        )
        cls.prefix = next((root_directory / "staged").rglob("bin/tessera")).parent.parent.rename(
            root_directory / "moved prefix é"
        )
        cls.working_directory = root_directory / "work"
        cls.working_directory.mkdir()
        cls.working_directory.chmod(0o777)
        (cls.working_directory / "Names.java").write_text(PROGRAM)

    def run_command(self, *command: str, **variables: str) -> str:
        environment = {
            "PATH": f"{self.prefix}/bin:/usr/bin:/bin",
            "HOME": str(self.working_directory),
            "LANG": "C.UTF-8",
        }
        result = subprocess.run(
            ["env", *command],
            cwd=self.working_directory,
            env=environment | variables,
            text=True,
            timeout=300,
            capture_output=True,
            user=NOBODY_UID if os.geteuid() == 0 else None,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_parent_and_child_are_tessera(self, **variables: str) -> None:
        self.assertEqual(self.run_command("tessera", "Names.java", **variables), "Tessera 64-Bit VM\n" * 2)

    def test_contains_no_build_directory_path(self) -> None:
        links = [path.resolve() for path in self.prefix.rglob("*") if path.is_symlink()]
        self.assertEqual([link for link in links if link.is_relative_to(BUILD.parent)], [])
        for binary in ("bin/tessera", "bin/tessera-lab", "bin/tessera-replay", "lib/tessera/libjvm.so"):
            self.assertEqual((self.prefix / binary).read_bytes().count(bytes(BUILD)), 0, binary)

    def test_the_cpp_runtime_is_static_or_under_the_prefix(self) -> None:
        """The system's runtime may be older than the compiler's, and the compiler may be absent."""
        for binary, expected_names in [
            ("bin/tessera", []),
            ("lib/tessera/libjvm.so", []),
            ("bin/tessera-lab", CPP_RUNTIME),
            ("bin/tessera-replay", CPP_RUNTIME),
        ]:
            with self.subTest(binary):
                dynamic_section = self.run_command("readelf", "--dynamic", f"{self.prefix}/{binary}")
                self.assertEqual([name for name in CPP_RUNTIME if f"[{name}]" in dynamic_section], expected_names)
                library_paths = dict(re.findall(r"(\S+) => (.*) \(0x",
                                                self.run_command("ldd", f"{self.prefix}/{binary}")))
                for name in expected_names:
                    self.assertEqual(Path(library_paths[name]).resolve(), self.prefix.resolve() / "lib/tessera" / name)

    def test_the_vm_finds_the_jdk(self) -> None:
        self.assert_parent_and_child_are_tessera()
        self.assert_parent_and_child_are_tessera(JAVA_HOME=f"{self.prefix}/lib/tessera/java-home")

    def test_uses_jdk_from_java_home(self) -> None:
        jdk = (self.prefix / "lib/tessera/java-home/release").resolve().parent
        jdk_copy = self.working_directory.parent / "other jdk"
        shutil.copytree(
            jdk,
            jdk_copy,
            ignore=shutil.ignore_patterns("jmods", "src.zip", "*.jsa", "docs", "man", "legal"),
            ignore_dangling_symlinks=True,
        )
        self.assert_parent_and_child_are_tessera(JAVA_HOME=str(jdk_copy))

    def test_the_lab_runs_a_bundled_workload(self) -> None:
        self.run_command("tessera-lab", "compare", "Bursts", "--scale", "0.002", "--runs", "1", "--out", "results")
        self.assertIn("<html", (self.working_directory / "results/report.html").read_text())
        self.assertTrue(list(self.prefix.glob("share/tessera/examples/*.toml")))

    def test_installs_manual_pages_and_help(self) -> None:
        for command in ("tessera", "tessera-lab"):
            self.assertIn(".SH EXAMPLES", (self.prefix / f"share/man/man1/{command}.1").read_text())
            self.assertIn("Examples:", self.run_command(command, "--help"))

    def complete_command(self, line: str) -> list[str]:
        command = line.split()[0]
        script = f"""source "$0"; COMP_LINE=$1 COMP_POINT=${{#1}} COMP_WORDS=($1)
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _{command.replace("-", "_")} {command} "${{COMP_WORDS[-1]}}"; echo "${{COMPREPLY[@]}}" """
        return self.run_command(
            "bash", "-c", script, f"{self.prefix}/share/bash-completion/completions/{command}", line
        ).split()

    def test_completes_options(self) -> None:
        self.assertEqual(self.complete_command("tessera -XX:+UseSer"), ["+UseSerialGC"])
        self.assertEqual(self.complete_command("tessera -XX:MaxGCP"), ["MaxGCPauseMillis="])
        self.assertEqual(self.complete_command("tessera-lab sw"), ["sweep"])
        self.assertEqual(self.complete_command("tessera-lab sweep --var"), ["--vary"])


if __name__ == "__main__":
    unittest.main()
