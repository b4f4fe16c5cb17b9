#!/usr/bin/env python3
"""Checks every #include against the ordered table of directories under "Layers" in docs/architecture.md."""
import graphlib
import re
import unittest
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPONENTS = ("base/", "regions/", "gc/", "vm/", "experiments/")
SOURCE_SUFFIXES = (".h", ".cpp", ".inc", ".def")
INCLUDE = re.compile(r'^[ \t]*#\s*include\s*(["<])([^">]+)', re.MULTILINE)
REGISTRATION = re.compile(r"\b(?:CollectorRegistration|PolicyRegistration<.+>) \w+[({]")
COLLECTOR_SERVICES = ("gc/heap_parts.h", "gc/tracing_services.h")

Sources = Mapping[str, str]  # from a path relative to ROOT to the file's text


def parse_layers(page: str) -> list[str]:
    section = page.split("\n## Layers\n")[1].split("\n## ")[0]
    return re.findall(r"^\| `([\w/]+/)` \| \S", section, re.MULTILINE)


def read_sources() -> Sources:
    return {
        str(path.relative_to(ROOT)): path.read_text()
        for component in COMPONENTS for path in sorted((ROOT / component).rglob("*"))
        if path.suffix in SOURCE_SUFFIXES and "node_modules" not in path.parts
    }


def get_directory(path: str) -> str:
    return path[:path.rindex("/") + 1]


def find_plugins(sources: Sources) -> tuple[str, ...]:
    """Returns the path prefix of each collector and G1 policy: its directory, or its stem if it is directly in gc/."""
    return tuple(
        path[:path.rindex(".") + 1] if get_directory(path) == "gc/" else "/".join(path.split("/")[:2]) + "/"
        for path, text in sources.items() if path.startswith("gc/") and REGISTRATION.search(text))


def find_violations(layers: list[str], sources: Sources) -> Iterator[str]:
    plugins = find_plugins(sources)

    def get_layer(path: str) -> str:
        if get_directory(path) == "gc/":
            return next((plugin for plugin in plugins if path.startswith(plugin)), "gc/")
        return get_directory(path)

    ranks: dict[str, float] = {layer: index for index, layer in enumerate(layers)}
    # A plugin needs no row. It then ranks after all the rows of gc/.
    plugin_rank = max(rank for layer, rank in ranks.items() if layer.startswith("gc/")) + 0.5
    source_layers = {get_layer(path) for path in sources}
    for layer in sorted(source_layers - ranks.keys()):
        if layer.startswith(plugins):
            ranks[layer] = plugin_rank
        else:
            yield f"{layer} has sources but no row in the table"
    for layer in dict.fromkeys(layers):
        if layer not in source_layers:
            yield f"{layer} has a row in the table but no sources"
        if layers.count(layer) > 1:
            yield f"{layer} has {layers.count(layer)} rows in the table"

    def check_include(path: str, header: str) -> str | None:
        if header not in sources:
            return "which is not the path of a source file from the top of the tree"
        if path.startswith("vm/") and header.startswith(plugins + COLLECTOR_SERVICES):
            return "but the VM must not depend on a collector or its services"
        if path.startswith("experiments/") and not header.startswith(("base/", "experiments/")):
            return "but the lab must not depend on the VM"
        layer, header_layer = get_layer(path), get_layer(header)
        if layer in ranks and header_layer in ranks and ranks[header_layer] > ranks[layer]:
            return f"but {header_layer} comes after {layer}"
        return None

    # The ranks do not order the plugins that have no row.
    plugin_dependencies: dict[str, set[str]] = defaultdict(set)
    for path, text in sources.items():
        for delimiter, header in INCLUDE.findall(text):
            if delimiter == "<" and not header.startswith((*COMPONENTS, "tests/", "..")):
                continue
            if reason := check_include(path, header):
                yield f"{path} includes {header}, {reason}"
            elif get_layer(path) != get_layer(header) and ranks.get(get_layer(header)) == plugin_rank:
                plugin_dependencies[get_layer(path)].add(get_layer(header))
    try:
        graphlib.TopologicalSorter(plugin_dependencies).prepare()
    except graphlib.CycleError as error:
        yield f"include cycle among {', '.join(sorted(set(error.args[1])))}"


class SourceTreeTest(unittest.TestCase):
    def test_includes_follow_the_table(self) -> None:
        layers = parse_layers((ROOT / "docs/architecture.md").read_text())
        if violations := list(find_violations(layers, read_sources())):
            self.fail("\n".join(['see "Layers" in docs/architecture.md', *violations]))


class ViolationTest(unittest.TestCase):
    """Adds files to a small valid tree."""

    LAYERS = ["base/", "gc/object/", "gc/", "gc/mark/", "gc/g1/", "vm/runtime/", "experiments/cli/"]
    COLLECTOR = "const CollectorRegistration registration({});\n"

    def find_violations_with(self, added_sources: Sources, layers: list[str] = LAYERS) -> list[str]:
        sources = {layer + "a.h": '#include <vector>\n#include "base/a.h"\n' for layer in self.LAYERS}
        sources |= {"gc/heap_parts.h": "", "gc/g1/g1.cpp": self.COLLECTOR, **added_sources}
        return list(find_violations(layers, sources))

    def test_rejects_forbidden_includes(self) -> None:
        for path, include, expected_reason in [
            ("base/b.h", '"gc/a.h"', "gc/ comes after base/"),
            ("base/b.h", "<gc/a.h>", "gc/ comes after base/"),
            ("gc/object/b.cpp", '"gc/a.h"', "gc/ comes after gc/object/"),
            ("gc/b.cpp", '"gc/mark/a.h"', "gc/mark/ comes after gc/"),
            ("gc/object/b.cpp", '"../mark/a.h"', "not the path of a source file"),
            ("gc/b.cpp", '"tests/gc/fixture.h"', "not the path of a source file"),
            ("vm/runtime/b.cpp", '"gc/g1/a.h"', "must not depend on a collector"),
            ("vm/runtime/b.cpp", '"gc/heap_parts.h"', "must not depend on a collector"),
            ("experiments/cli/b.cpp", '"gc/a.h"', "must not depend on the VM"),
        ]:
            with self.subTest(path=path, include=include):
                [violation] = self.find_violations_with({path: f"#include {include}\n"})
                self.assertIn(expected_reason, violation)

    def test_requires_one_row_per_directory(self) -> None:
        self.assertEqual(self.find_violations_with({"gc/mark/sub/b.h": ""}, [*self.LAYERS, "vm/jit/", "vm/jit/"]), [
            "gc/mark/sub/ has sources but no row in the table",
            "vm/jit/ has a row in the table but no sources",
            "vm/jit/ has 2 rows in the table",
        ])

    def test_accepts_a_plugin_without_a_row(self) -> None:
        includes = '#include "gc/mark/a.h"\n#include "gc/g1/a.h"\n'
        self.assertEqual(self.find_violations_with({
            "gc/immix/immix.cpp": includes + '#include "gc/immix/lines/b.h"\n' + self.COLLECTOR,
            "gc/immix/lines/b.h": includes,
            "gc/mark_sweep.cpp": includes + '#include "gc/mark_sweep.h"\n' + self.COLLECTOR,
            "gc/mark_sweep.h": includes,
            "gc/oldest/policy.cpp": includes + 'const PolicyRegistration<Oldest> registration("oldest");\n',
        }), [])

    def test_checks_a_plugin_without_a_row(self) -> None:
        self.assertEqual(self.find_violations_with({
            "gc/immix/b.h": '#include "gc/lxr/b.h"\n#include "vm/runtime/a.h"\n' + self.COLLECTOR,
            "gc/lxr/b.h": '#include "gc/immix/b.h"\n' + self.COLLECTOR,
            "gc/mark/b.h": '#include "gc/lxr/b.h"\n',
        }), [
            "gc/immix/b.h includes vm/runtime/a.h, but vm/runtime/ comes after gc/immix/",
            "gc/mark/b.h includes gc/lxr/b.h, but gc/lxr/ comes after gc/mark/",
            "include cycle among gc/immix/, gc/lxr/",
        ])


if __name__ == "__main__":
    unittest.main()
