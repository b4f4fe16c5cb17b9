// The compiler's per-method data. It is created on demand, and lives until the method is unloaded.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "vm/jit/code/compiled_code.h"
#include "vm/jit/code/method_analysis.h"

namespace tessera::vm::jit {

struct Intrinsic;

class MethodRecord {
 public:
  static MethodRecord& get_or_create(Method& method);
  static void destroy_record(Method& method);

  void record_trap(int bci, DeoptReason reason) { trap_reasons_[bci] |= 1U << static_cast<unsigned>(reason); }
  bool has_trapped(int bci, DeoptReason reason) const {
    return (trap_reasons_[bci].load(std::memory_order_relaxed) >> static_cast<unsigned>(reason) & 1) != 0;
  }

  const MethodAnalysis& get_analysis();

  // The cache of get_intrinsic.
  std::once_flag intrinsic_lookup;
  const Intrinsic* intrinsic = nullptr;

  std::atomic<std::uint32_t> code_bytes = 0;  // of its latest code
  std::atomic<unsigned> compilation_count = 0;
  std::atomic<unsigned> check_exception_count = 0;
  std::atomic<bool> is_uncompilable = false;
  std::atomic<bool> is_osr_uncompilable = false;
  std::atomic<unsigned> hotness = 0;  // how often the interpreter has reported it since it was last compiled

  // Guarded by the registry's lock.
  CompiledCode* code = nullptr;
  std::vector<CompiledCode*> osr_codes;

 private:
  explicit MethodRecord(Method& method);
  ~MethodRecord() { delete analysis_.load(); }

  const Method& method_;
  std::vector<std::atomic<std::uint8_t>> trap_reasons_;  // for each bci, a bit for each Reason
  std::atomic<const MethodAnalysis*> analysis_ = nullptr;
};

}  // namespace tessera::vm::jit
