// GC log parsing throughput, in bytes per second, for each format at two sizes.
#include <benchmark/benchmark.h>

#include "tests/lab/test_support.h"

namespace tessera::lab {
namespace {

void read_log(benchmark::State& state, const char* sample) {
  const std::string sample_text = read_file(fs::path(__FILE__).parent_path() / "gclogs" / sample);
  std::string text;
  while (text.size() < static_cast<std::size_t>(state.range(0)) << 20) text += sample_text;
  const TemporaryDirectory temporary_directory;
  const std::string path = temporary_directory.write_file(sample, text);
  while (state.KeepRunning()) state.counters["pauses"] = read_gc_log(path).pauses.size();
  state.SetBytesProcessed(state.iterations() * text.size());
}

void add_size_arguments(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("MB")->Arg(10)->Arg(100)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(read_log, unified_plain, "jdk17-g1-plain.log")->Apply(add_size_arguments);
BENCHMARK_CAPTURE(read_log, unified_details, "jdk25-g1-details.log")->Apply(add_size_arguments);
BENCHMARK_CAPTURE(read_log, unified_zgc, "jdk25-zgc.log")->Apply(add_size_arguments);
BENCHMARK_CAPTURE(read_log, jdk8_plain, "jdk8-g1-plain.log")->Apply(add_size_arguments);
BENCHMARK_CAPTURE(read_log, jdk8_details, "jdk8-g1-details.log")->Apply(add_size_arguments);
BENCHMARK_CAPTURE(read_log, jdk8_cms, "jdk8-cms-failures.log")->Apply(add_size_arguments);

}  // namespace
}  // namespace tessera::lab

BENCHMARK_MAIN();
