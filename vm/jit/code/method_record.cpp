#include "vm/jit/code/method_record.h"

namespace tessera::vm::jit {

MethodRecord::MethodRecord(Method& method) : method_(method), trap_reasons_(method.bytecode.size()) {}

MethodRecord& MethodRecord::get_or_create(Method& method) {
  void* record = method.jit_record.load(std::memory_order_acquire);
  if (record == nullptr) {
    auto* created = new MethodRecord(method);
    if (method.jit_record.compare_exchange_strong(record, created)) return *created;
    delete created;
  }
  return *static_cast<MethodRecord*>(record);
}

void MethodRecord::destroy_record(Method& method) {
  delete static_cast<MethodRecord*>(method.jit_record.exchange(nullptr));
}

const MethodAnalysis& MethodRecord::get_analysis() {
  const MethodAnalysis* analysis = analysis_.load(std::memory_order_acquire);
  if (analysis != nullptr) return *analysis;
  auto created = std::make_unique<MethodAnalysis>(method_);
  return analysis_.compare_exchange_strong(analysis, created.get()) ? *created.release() : *analysis;
}

}  // namespace tessera::vm::jit
