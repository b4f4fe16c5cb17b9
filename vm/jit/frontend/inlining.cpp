// Which calls to inline.
#include <algorithm>

#include "vm/interpreter/profile.h"
#include "vm/jit/code/code_log.h"
#include "vm/jit/frontend/parser.h"
#include "vm/jit/options/compile_commands.h"
#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

constexpr std::size_t kTrivialBytes = 8;
constexpr unsigned kMaxDepth = 60;  // of forced inlining too
// Deoptimization rebuilds kMaxDepth such frames without a stack check, so they must fit the Java stack's reserve.
constexpr unsigned kMaxFrameSlots = 512;
constexpr unsigned kMaxNodesForLargeCallees = 1500;  // nothing large is inlined into a graph beyond this size
constexpr unsigned kMaxNodesForSmallCallees = 6000;
constexpr unsigned kMaxNodesForForcedCallees = 20000;
constexpr float kHotCallFrequency = 0.2F;  // executions per entry of the compiled method
constexpr float kColdCallFrequency = 0.005F;

// The bytes of the blocks that have run, which is all that is compiled.
std::size_t count_executed_bytes(const Method& method, const MethodAnalysis& analysis) {
  std::size_t bytes = 0;
  for (const ParsePlan::Step& step : analysis.get_plan().steps) {
    const BasicBlock& block = analysis.get_block(step);
    if (get_block_execution_count(method, block.start_bci) != 0) bytes += block.end_bci - block.start_bci;
  }
  return bytes;
}

}  // namespace

Node* Parser::inline_or_call_method(Method* target, Arguments arguments) {
  const char* failure_reason = find_inlining_failure(target);
  log_inlining(*target, depth_, bytecode_.bci, failure_reason);
  if (failure_reason != nullptr) return add_method_call(target, arguments);
  return Parser(builder_, target, this).parse_inlined_method(arguments);
}

const char* Parser::find_inlining_failure(Method* target) const {
  if (!*flags::Inline || target->dont_inline) return "not allowed";
  if (is_inlining_excluded(*target)) return "disallowed by CompileCommand";
  if (target->bytecode.empty() || target->builtin != nullptr) return "native";
  if (get_invocation_count(*target) == 0) return "never run";
  const std::size_t bytecode_bytes = target->bytecode.size();
  const bool is_forced = target->force_inline || target->is_lambda_form || is_inlining_forced(*target);
  if (!is_forced && bytecode_bytes > 3 * static_cast<std::size_t>(*flags::FreqInlineSize) + kTrivialBytes)
    return "too large";
  if (unsigned{target->max_locals} + target->max_stack > kMaxFrameSlots) return "its frame is too large";
  if (depth_ >= kMaxDepth || builder_.compilation.thread.is_native_stack_low()) return "too deep";
  MethodRecord& record = MethodRecord::get_or_create(*target);
  if (!record.get_analysis().get_plan().is_supported) return "not compilable";
  const unsigned graph_node_count = graph_.get_node_count();
  if (graph_node_count > (is_forced ? kMaxNodesForForcedCallees : kMaxNodesForSmallCallees))
    return "the caller is too large";
  if (is_forced) return nullptr;

  if (inline_level_ >= *flags::MaxInlineLevel) return "too deep";
  unsigned recursion_depth = 0;
  for (const Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    recursion_depth += parser->method_ == target ? 1 : 0;
  }
  if (recursion_depth > 1) return "recursive";

  const auto executed_bytes = static_cast<std::int64_t>(count_executed_bytes(*target, record.get_analysis()));
  const float frequency = builder_.get_block()->frequency;
  if (frequency < kColdCallFrequency && executed_bytes > static_cast<std::int64_t>(kTrivialBytes))
    return "rarely called";
  if (record.code_bytes > *flags::InlineSmallCode && bytecode_bytes > kTrivialBytes)
    return "compiled already, and large";
  if (executed_bytes <= *flags::MaxInlineSize) return nullptr;
  if (executed_bytes > *flags::FreqInlineSize || frequency < kHotCallFrequency) return "too large";
  return graph_node_count < kMaxNodesForLargeCallees ? nullptr : "the caller is too large";
}

}  // namespace tessera::vm::jit
