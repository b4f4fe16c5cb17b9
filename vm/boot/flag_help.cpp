#include "vm/boot/flag_help.h"

#include "base/print.h"
#include "gc/flags/flag.h"
#include "gc/flags/hotspot_flags.h"
#include "vm/runtime/lifecycle.h"

namespace tessera::vm {
namespace {

gc::BoolFlag PrintFlagHelp("PrintFlagHelp", false, "Print this page and exit");

constexpr std::string_view kIntroduction = R"(# Flags

This page is the output of `tessera -XX:+PrintFlagHelp`. `-XX:+PrintFlagsFinal` shows the values in force.

Turn a `bool` on with `-XX:+Name` and off with `-XX:-Name`; set any other with `-XX:Name=VALUE`. A number may end in
`k`, `m`, `g` or `t`. A diagnostic flag needs an earlier `-XX:+UnlockDiagnosticVMOptions`, and an experimental one
`-XX:+UnlockExperimentalVMOptions`. Under a collector that its "For" column leaves out, a flag gets the warning
`NAME has no effect` on standard error.

Every other product, diagnostic, experimental or obsolete flag of HotSpot 8, 17 and 25 is accepted with the same warning,
unless it is an [alias](#aliases) or is [refused](#refused). An unknown name or a value of the wrong type is an error.
)";

constexpr std::string_view kRefusedSection = R"(
## Refused

Ignoring one of these would change a program's results or safety, so the launch fails. With
`-XX:+IgnoreUnrecognizedVMOptions` it gets the warning instead.
)";

std::string format_flag_notes(const gc::FlagBase& flag) {
  const gc::FlagTraits& traits = flag.get_traits();
  std::string notes = traits.collectors != nullptr ? traits.collectors : "";
  if (traits.excluded_collectors != nullptr) notes = std::string("all but ") + traits.excluded_collectors;
  if (traits.kind == gc::FlagKind::kProduct) return notes;
  return notes + (notes.empty() ? "" : "; ") + gc::get_kind_name(traits.kind);
}

}  // namespace

void print_flag_help_if_requested() {
  if (!*PrintFlagHelp) return;
  base::print_to_stream(
      stdout, "{}\n| Flag | Type | Default | Range | For | Meaning |\n| --- | --- | --- | --- | --- | --- |\n",
      kIntroduction);
  for (const gc::FlagBase* flag : gc::list_flags()) {
    if (flag->get_traits().unsupported != nullptr) continue;
    base::print_to_stream(stdout, "| `{}` | {} | {} | {} | {} | {} |\n", flag->get_name(), flag->get_type_name(),
                          flag->format_default(), flag->format_range(), format_flag_notes(*flag), flag->get_help());
  }
  base::print_to_stream(
      stdout,
      "\n## Accepted with a warning\n\nThe default of each describes what Tessera does; another value gets "
      "the warning.\n\n"
      "| Flag | Why it has no effect |\n| --- | --- |\n");
  for (const gc::FlagBase* flag : gc::list_flags()) {
    if (const char* reason = flag->get_traits().unsupported)
      base::print_to_stream(stdout, "| `{}` | {} |\n", flag->get_name(), reason);
  }
  base::print_to_stream(stdout, "\n## Aliases\n\n| Flag | Sets | To |\n| --- | --- | --- |\n");
  for (const gc::FlagAlias& alias : gc::get_flag_aliases()) {
    base::print_to_stream(stdout, "| `{}` | `{}` | {} |\n", alias.name, alias.target_name, alias.help);
  }
  base::print_to_stream(stdout, "{}\n| Flag | Accepted values | Why others are refused |\n| --- | --- | --- |\n",
                        kRefusedSection);
  for (const gc::RefusedFlag& flag : gc::get_refused_flags()) {
    base::print_to_stream(stdout, "| `{}` | {} | {} |\n", flag.name, flag.accepted_values, flag.reason);
  }
  halt_vm(0);
}

}  // namespace tessera::vm
