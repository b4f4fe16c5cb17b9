"""A fake JVM that answers the lab's probes and immediately writes a GC log.

Its pauses follow its flags: the longest is shortest at NewRatio=6, and grows with MaxGCPauseMillis. Options:
  --lacks=FLAG     it rejects that flag
  --journal=FILE   it appends a line for each run that it starts
  --gate=FILE      with N in that file, it hangs once the journal has more than N lines
  --huge-pages     UseTransparentHugePages is on by default
  -Dfake=MODE      crash, error, oom, hang, wrong, suspend or suspend-once; drift raises the score outside trials
  -Dprint=FILE     it prints that file
  -Dcopy=FILE      it copies that file to `copy`
  --slowdown=N     its pauses are N times as long
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

MEGABYTE = 1 << 20
LIVE_DATA_BYTES = 50 * MEGABYTE
FLAGS = {
    "UseG1GC": "false",
    "UseSerialGC": "false",
    "UseShinyGC": "false",
    "G1UseAdaptiveIHOP": "true",
    "UnlockExperimentalVMOptions": "false",
    "UnlockDiagnosticVMOptions": "false",
    "PrintFlagsFinal": "false",
    "MaxHeapSize": str(256 * MEGABYTE),
    "InitialHeapSize": "0",
    "G1HeapRegionSize": str(MEGABYTE),
    "MaxGCPauseMillis": "200",
    "InitiatingHeapOccupancyPercent": "45",
    "NewRatio": "2",
    "G1NewSizePercent": "5",
    "UseNUMA": "false",
    "UseTransparentHugePages": "false",
}
# Flags that are accepted with a warning. Only the first is listed by -XX:+PrintFlagsFinal.
WARNINGS = {
    "UseNUMA": "Fake VM warning: UseNUMA has no effect here",
    "NUMAPageScanRate": "NUMAPageScanRate has no effect here",
    "UseSplitVerifier": "Fake VM warning: Ignoring option UseSplitVerifier; support was removed in 8.0",
}
ALIASES = {"-Xmx": "-XX:MaxHeapSize=", "-Xms": "-XX:InitialHeapSize="}


def get_option(prefix: str) -> str:
    values = [argument.removeprefix(prefix) for argument in sys.argv if argument.startswith(prefix)]
    return values[-1] if values else ""


def read_flags() -> dict[str, str]:
    flags = {name: value for name, value in FLAGS.items() if name != get_option("--lacks=")}
    flags["UseTransparentHugePages"] = str("--huge-pages" in sys.argv).lower()
    for argument in sys.argv:
        match = re.fullmatch(r"-XX:([+-]?)(\w+)=?(\d*)([kmg]?)", ALIASES.get(argument[:4], argument[:4]) + argument[4:])
        if not match:
            continue
        sign, name, number, unit = match.groups()
        if name in WARNINGS:
            print(WARNINGS[name], file=sys.stderr)
            continue
        if name not in flags or (name == "G1NewSizePercent" and flags["UnlockExperimentalVMOptions"] == "false"):
            sys.exit(f"Unrecognized VM option '{name}'")
        if name.startswith("G1") and "-XX:+UseSerialGC" in sys.argv:
            print(f"Fake VM warning: {argument} is ignored by the Serial collector", file=sys.stderr)
        flags[name] = str(sign == "+").lower() if sign else str(int(number) << 10 * " kmg".index(unit or " "))
    if int(flags.get("InitiatingHeapOccupancyPercent", 0)) > 100:
        sys.exit("InitiatingHeapOccupancyPercent is outside the allowed range")
    flags["G1HeapRegionSize"] = str(1 << (int(flags["G1HeapRegionSize"]) - 1).bit_length())
    if "true" not in (flags["UseSerialGC"], flags["UseShinyGC"]):
        flags["UseG1GC"] = "true"
    return flags


def write_log(path: str, flags: dict[str, str]) -> None:
    max_pause_ms = (1 + abs(int(flags["NewRatio"]) - 6) + int(flags["MaxGCPauseMillis"]) / 100) / 100
    max_pause_ms *= 4 if flags["UseSerialGC"] == "true" else 1
    max_pause_ms *= int(get_option("--slowdown=") or 1)
    max_pause_ms += 0.001 * int(
        os.path.basename(os.path.realpath(os.path.dirname(path)))
    )  # repetitions differ a little
    with open(path, "w") as log:
        log.write("[0.000s][info][gc] Using G1\n")
        for n in range(4):
            log.write(
                f"[0.00{n + 1}s][info][gc] GC({n}) Pause Young (Normal) (G1 Evacuation Pause) "
                f"30M->10M(256M) {max_pause_ms / (n + 1):.3f}ms\n"
            )


def run_program(flags: dict[str, str]) -> None:
    log = get_option("-Xlog:gc,").split(":")[1].removeprefix("file=")
    mode = get_option("-Dfake=")
    if journal := get_option("--journal="):
        with open(journal, "a+") as file:
            file.write(f"{os.getpid()} {len(os.sched_getaffinity(0))} {os.path.realpath(os.path.dirname(log))}\n")
            file.seek(0)
            started_runs = len(file.readlines())
        if os.path.exists(get_option("--gate=")) and started_runs > int(open(get_option("--gate=")).read()):
            mode = "hang"
    write_log(log, flags)
    if mode == "hang":
        if os.fork() == 0:
            os.setsid()  # a descendant in another session
        time.sleep(600)
    if mode == "suspend" or (mode == "suspend-once" and started_runs == 1):
        subprocess.run(["sh", "-c", f"kill -STOP {os.getpid()}; sleep 1; kill -CONT {os.getpid()}"], check=True)
    if mode == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if mode == "error":
        sys.exit('Exception in thread "main" java.lang.IllegalStateException: <b>broken</b>')
    if mode == "oom" or int(flags["MaxHeapSize"]) < LIVE_DATA_BYTES:
        sys.exit('Exception in thread "main" java.lang.OutOfMemoryError: Java heap space')
    if path := get_option("-Dprint="):
        print(open(path).read())
    if path := get_option("-Dcopy="):
        shutil.copy(path, "copy")
    print("score", 100 * int(flags["NewRatio"]) + (50 if mode == "drift" and "/trial-" not in log else 0))
    print("checksum", 13 if mode == "wrong" else 42)


def main() -> None:
    flags = read_flags()
    if flags["PrintFlagsFinal"] == "true":
        for name, value in flags.items():
            kind = "experimental" if name in ("G1NewSizePercent", "UseShinyGC") else "product"
            print(f"{'uintx' if value.isdigit() else 'bool':>9} {name:40} = {value:30} {{{kind}}} {{default}}")
    if "-version" in sys.argv:
        print('openjdk version "17"\nFake 64-Bit VM', file=sys.stderr)
    else:
        run_program(flags)


main()
