"""HotSpot's -Xlog:gc* at the info level, as regular expressions over lines of the form "TAGS MESSAGE".

The grammars are those of JDK 17, and for ParNew and CMS those of JDK 11. A line is optional if some HotSpot logs lack
it, or if it reports something that Tessera does not have.
"""

from typing import NamedTuple


class Grammar(NamedTuple):
    header: str
    collection: str  # all the lines with one GC id
    summary: str


def make_line(tags: str, message: str) -> str:
    return f"(?:{tags} {message}\n)"


def make_lines(tags: str, *messages: str) -> str:
    return "".join(make_line(tags, message) for message in messages)


def make_optional(*patterns: str) -> str:
    return f"(?:{''.join(patterns)})?"


def make_phase(tags: str, name: str, *inner_patterns: str) -> str:
    return make_line(tags, name) + "".join(inner_patterns) + make_line(tags, f"{name} {TIME}")


def make_pause(title: str, *inner_patterns: str) -> str:
    return (make_line("gc,start", f"Pause {title}") + "".join(inner_patterns)
            + make_line("gc", rf"Pause {title} \d+M->\d+M\(\d+M\) {TIME}") + CPU)


def make_full_phases(*names: str) -> str:
    return "".join(make_line("gc,phases,start", name) + make_line("gc,phases", f"{name} {TIME}") for name in names)


def make_header(name: str, *, region_size: bool = False, workers: bool = True) -> str:
    return "".join([
        make_line("gc", f"Using {name}"),
        make_lines("gc,init", r"Version: 17\S* \(release\)", r"CPUs: \d+ total, \d+ available", r"Memory: \d+[MG]",
                   "Large Page Support: Disabled", "NUMA Support: Disabled", r"Compressed Oops: Enabled \(.+\)"),
        make_optional(make_line("gc,init", "Alignments: .+")),
        make_line("gc,init", r"Heap Region Size: \d+M") if region_size else "",
        make_lines("gc,init", *(rf"Heap {kind} Capacity: \d+M" for kind in ("Min", "Initial", "Max")),
                   "Pre-touch: Disabled"),
        make_line("gc,init", r"Parallel Workers: \d+") if workers else "",
        make_optional(make_line("gc,init", r"Concurrent Workers: \d+")),
        make_optional(make_lines("gc,init", r"Concurrent Refinement Workers: \d+", "Periodic GC: Disabled")),
        make_line("gc,metaspace", "(CDS|Compressed class space|Narrow klass) .+") + "*",
    ])


def make_addresses(count: int, separator: str = ", ") -> str:
    return r"\[" + separator.join(["0x[0-9a-f]{16}"] * count) + r"\)"


def make_summary(*messages: str) -> str:
    usage = r"used \d+K, committed \d+K, reserved \d+K"
    return make_lines("gc,heap,exit", "Heap", *messages, f" Metaspace       {usage}", f"  class space    {usage}")


def make_young_summary(name: str, space: str) -> list[str]:
    return [f" {name} {GENERATION}", *(f"  {kind} space {space}" for kind in ("eden", "from", "to  "))]


def make_generational_pauses(heap: str, full_phases: str, young_task: str = "") -> str:
    return (make_pause(f"Young {CAUSE}", young_task, PROMOTION_FAILURE, heap, METASPACE) + "|"
            + make_pause(f"Full {CAUSE}", full_phases, heap, METASPACE))


def make_task(task_name: str) -> str:
    return make_line("gc,task", rf"Using \d+ workers of \d+ for {task_name}")


def make_prefixes(*patterns: str) -> str:
    """Matches the patterns in order, up to any of them: a full collection or the exit may end a cycle."""
    return make_optional(patterns[0], make_prefixes(*patterns[1:])) if patterns else ""


TIME = r"\d+\.\d{3}ms"
CAUSE = (r"\((Allocation Failure|System\.gc\(\)|Ergonomics|Metadata GC Threshold|CMS Final Remark|G1 Evacuation Pause"
         r"|G1 Humongous Allocation|G1 Compaction Pause|G1 Preventive Collection)\)")
CHANGE = r"\d+K\(\d+K\)->\d+K\(\d+K\)"
SHORT_CHANGE = r"\d+K->\d+K\(\d+K\)"
CPU = make_line("gc,cpu", r"User=\d+\.\d\ds Sys=\d+\.\d\ds Real=\d+\.\d\ds")
METASPACE = make_line("gc,metaspace", f"Metaspace: {CHANGE} NonClass: {CHANGE} Class: {CHANGE}")
PROMOTION_FAILURE = make_optional(make_line("gc,promotion", "Promotion failed"))
GENERATION = rf"total \d+K, used \d+K {make_addresses(3)}"
SPACE = rf"\d+K, [ \d]{{3}}% used {make_addresses(3)}"
PARALLEL_SPACE = rf"\d+K, \d+% used {make_addresses(3, ',')}"
TENURED_SUMMARY = [f" tenured generation   {GENERATION}", rf"   the space \d+K, [ \d]{{3}}% used {make_addresses(4)}"]
SERIAL_PHASES = make_full_phases("Phase 1: Mark live objects", "Phase 2: Compute new object addresses",
                                 "Phase 3: Adjust pointers", "Phase 4: Move objects")

G1_HEAP = make_lines("gc,heap", r"Eden regions: \d+->0\(\d+\)", r"Survivor regions: \d+->\d+\(\d+\)",
                     *(rf"{kind} regions: \d+->\d+" for kind in ("Old", "Archive", "Humongous"))) + METASPACE
G1_YOUNG = make_pause(
    rf"Young \((Normal|Concurrent Start|Prepare Mixed|Mixed)\) {CAUSE}", make_task("evacuation"),
    make_optional(make_line("gc", "To-space exhausted")),
    make_lines("gc,phases", *(rf"  {name}: \d+\.\d\d?ms" for name in (
        "Pre Evacuate Collection Set", "Merge Heap Roots", "Evacuate Collection Set", "Post Evacuate Collection Set",
        "Other"))), G1_HEAP)
G1_FULL = make_pause(f"Full {CAUSE}", make_task("full compaction"), make_full_phases(
    "Phase 1: Mark live objects", "Phase 2: Prepare for compaction", "Phase 3: Adjust pointers",
    "Phase 4: Compact heap"), G1_HEAP)
G1_MARKING_ROUND = (make_phase("gc,marking", "Concurrent Mark From Roots", make_task("marking"))
                    + make_optional(make_phase("gc,marking", "Concurrent Preclean"))
                    + make_optional(make_pause("Remark")))
G1_NEXT_MARK = make_phase("gc,marking", "Concurrent Cleanup for Next Mark")
G1_CYCLE = make_phase("gc", "Concurrent Mark Cycle", make_prefixes(
    make_optional(make_phase("gc,marking", "Concurrent Clear Claimed Marks"),
                  make_phase("gc,marking", "Concurrent Scan Root Regions")),
    make_line("gc,marking", "Concurrent Mark") + f"(?:{G1_MARKING_ROUND})+",
    make_line("gc,marking", f"Concurrent Mark {TIME}"),
    make_optional(make_phase("gc,marking", "Concurrent Rebuild Remembered Sets")),
    make_pause("Cleanup"), G1_NEXT_MARK), make_optional(make_line("gc,marking", "Concurrent Mark Abort")))
G1_UNDO = make_phase("gc", "Concurrent Undo Cycle", make_optional(G1_NEXT_MARK),
                     make_optional(make_line("gc,marking", "Concurrent Mark Abort")))

CMS_CYCLE = make_pause("Initial Mark") + make_prefixes(
    make_phase("gc", "Concurrent Mark", make_task("marking")) + CPU,
    make_phase("gc", "Concurrent Preclean") + CPU,
    make_optional(make_phase("gc", "Concurrent Abortable Preclean"), CPU),
    make_pause("Remark"),
    make_phase("gc", "Concurrent Sweep") + CPU,
    make_phase("gc", "Concurrent Reset") + CPU,
    make_line("gc,heap", f"Old: {SHORT_CHANGE}"))

GRAMMARS = {
    "G1": Grammar(
        make_header("G1", region_size=True), "|".join([G1_YOUNG, G1_FULL, G1_CYCLE, G1_UNDO]),
        make_summary(rf" garbage-first heap   total \d+K, used \d+K {make_addresses(2)}",
                     r"  region size \d+K, \d+ young \(\d+K\), \d+ survivors \(\d+K\)")),
    "Serial": Grammar(
        make_header("Serial", workers=False),
        make_generational_pauses(
            make_lines("gc,heap", f"DefNew: {CHANGE} Eden: {CHANGE} From: {CHANGE}", f"Tenured: {CHANGE}"),
            SERIAL_PHASES),
        make_summary(*make_young_summary("def new generation  ", SPACE), *TENURED_SUMMARY)),
    "Parallel": Grammar(
        make_header("Parallel"),
        make_generational_pauses(
            make_lines("gc,heap", f"PSYoungGen: {CHANGE} Eden: {CHANGE} From: {CHANGE}", f"ParOldGen: {CHANGE}"),
            make_full_phases("Marking Phase", "Summary Phase", "Adjust Roots", "Compaction Phase", "Post Compact")),
        make_summary(*make_young_summary("PSYoungGen     ", PARALLEL_SPACE), f" ParOldGen       {GENERATION}",
                     f"  object space {PARALLEL_SPACE}")),
    "ParNew": Grammar(
        make_header("ParNew"),
        make_generational_pauses(make_lines("gc,heap", f"ParNew: {SHORT_CHANGE}", f"Tenured: {SHORT_CHANGE}"),
                                 SERIAL_PHASES, make_task("evacuation")),
        make_summary(*make_young_summary("par new generation  ", SPACE), *TENURED_SUMMARY)),
    "ConcMarkSweep": Grammar(
        make_header("Concurrent Mark Sweep"),
        make_generational_pauses(make_lines("gc,heap", f"ParNew: {SHORT_CHANGE}", f"CMS: {SHORT_CHANGE}"),
                                 SERIAL_PHASES, make_task("evacuation")) + "|" + CMS_CYCLE,
        make_summary(*make_young_summary("par new generation  ", SPACE),
                     f" concurrent mark-sweep generation {GENERATION}")),
}
# HotSpot's Serial prints no heap lines for a young pause that a full one follows.
FAILED_YOUNG_PAUSE = make_pause(f"Young {CAUSE}", PROMOTION_FAILURE)
EPSILON_SUMMARY = make_summary("Epsilon Heap", "Allocation space:", f" space {SPACE}")
