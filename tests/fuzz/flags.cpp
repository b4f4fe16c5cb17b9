// Fuzzes option processing, from tokenizing to heap sizing. It opens no log and reserves no heap.
#include "gc/collector.h"
#include "gc/config/command_line.h"
#include "gc/config/heap_flags.h"
#include "gc/config/legacy_log_flags.h"
#include "gc/flags/flag_option.h"
#include "vm/boot/options.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace tessera;
  gc::reset_options();
  try {
    const std::vector<std::string> options = vm::split_options({data, size}, "input");
    for (const std::string& option : options) {
      // The first two options would read an arbitrary file, and the third exits the process.
      if (option.starts_with("-XX:VMOptionsFile=") || option.starts_with("-XX:CompileCommandFile=") ||
          option.starts_with("-Xlog:help"))
        return 0;
    }
    vm::read_options(options);
    gc::finish_flag_options();
    gc::apply_legacy_log_flags();
    if (const auto adjust_flags = gc::select_collector().adjust_flags) adjust_flags();
    gc::apply_heap_ergonomics();
  } catch (const gc::FlagError&) {
    return 0;  // rejected with an error message
  }
  return 0;
}
