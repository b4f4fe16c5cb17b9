#include "vm/jit/frontend/intrinsics.h"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <string_view>

#include "vm/jit/code/method_record.h"
#include "vm/jit/frontend/intrinsic_call.h"
#include "vm/jit/options/flags.h"
#include "vm/runtime/loader.h"

namespace tessera::vm::jit {

namespace {

const Intrinsic* find_intrinsic(const Method& method) {
  if (!method.holder->loader->is_boot()) return nullptr;
  for (const auto table :
       {kNumberIntrinsics, kObjectIntrinsics, kArrayIntrinsics, kStringIntrinsics, kUnsafeIntrinsics}) {
    for (const Intrinsic& intrinsic : table) {
      if (intrinsic.holder == method.holder->name && method.descriptor.starts_with(intrinsic.descriptor_prefix) &&
          std::ranges::any_of(intrinsic.method_names | std::views::split(' '),
                              [&](auto name) { return std::string_view(name) == method.name; })) {
        return &intrinsic;
      }
    }
  }
  return nullptr;
}

}  // namespace

const Intrinsic* get_intrinsic(Method& method) {
  MethodRecord& record = MethodRecord::get_or_create(method);
  std::call_once(record.intrinsic_lookup, [&] { record.intrinsic = find_intrinsic(method); });
  return record.intrinsic;
}

IntrinsicResult expand_intrinsic(const Intrinsic& intrinsic, Parser& parser, Method* method, Arguments arguments) {
  // Inlining the empty reachabilityFence would be wrong, not just slow.
  if (!*flags::InlineIntrinsics && method->name != "reachabilityFence") return std::nullopt;
  return intrinsic.expand_call({parser, parser.get_builder(), parser.get_builder().graph, method, arguments});
}

}  // namespace tessera::vm::jit
