#include "vm/bytecode/control_flow.h"

#include <algorithm>
#include <format>
#include <map>

namespace tessera::vm {
namespace {

// Inlining nested subroutines multiplies blocks, so without limits a small malicious method could take exponential
// time.
constexpr std::size_t kMaxBlocks = 1 << 18;
constexpr std::size_t kMaxContexts = 1 << 12;
constexpr unsigned kNone = ~0U;

// One chain of subroutine calls. Context 0 is the method's own body.
struct Context {
  unsigned parent;
  int subroutine_bci;
  int return_bci;
  std::vector<unsigned> blocks_by_leader;
};

class Builder {
 public:
  explicit Builder(const Method& method) : method_(method), leader_indices_(method.bytecode.size() + 1, kNone) {}

  ControlFlow build_graph() {
    find_leaders();
    contexts_.push_back({0, -1, -1, std::vector(leaders_.size(), kNone)});
    get_or_create_block(0, 0);
    for (unsigned block = 0; block < flow_.blocks.size(); ++block) add_block_edges(block);
    check_no_recursion();
    sort_blocks();
    return std::move(flow_);
  }

 private:
  void find_leaders() {
    auto mark_leader = [&](int bci) { leader_indices_[bci] = 0; };
    int code_length = static_cast<int>(method_.bytecode.size());
    mark_leader(0);
    mark_leader(code_length);
    for (const ExceptionHandler& handler : method_.handlers) {
      for (int bci : {handler.start_bci, handler.end_bci, handler.handler_bci}) mark_leader(bci);
    }
    for (int bci = 0; bci < code_length;) {
      Bytecode bytecode = decode_bytecode(method_.bytecode, bci);
      bytecode.for_each_target(mark_leader);
      if (bytecode.is_conditional() || !bytecode.can_fall_through()) {
        mark_leader(bytecode.next_bci);
        jumps_.push_back(bytecode);
      }
      bci = bytecode.next_bci;
    }
    for (int bci = 0; bci <= code_length; ++bci) {
      if (leader_indices_[bci] == kNone) continue;
      leader_indices_[bci] = leaders_.size();
      leaders_.push_back(bci);
    }
  }

  unsigned get_or_create_block(int bci, unsigned context) {
    if (bci == leaders_.back()) throw BadClassFile{"Falling off the end of the code", "VerifyError"};
    unsigned& block = contexts_[context].blocks_by_leader[leader_indices_[bci]];
    if (block == kNone) {
      if (flow_.blocks.size() == kMaxBlocks) reject_subroutines();
      block = flow_.blocks.size();
      flow_.blocks.push_back({bci, leaders_[leader_indices_[bci] + 1], {}, {}});
      block_contexts_.push_back(context);
    }
    return block;
  }

  void add_block_edges(unsigned block) {
    int start_bci = flow_.blocks[block].start_bci;
    int end_bci = flow_.blocks[block].end_bci;
    unsigned context = block_contexts_[block];
    std::vector<unsigned> successors;
    auto terminator = std::ranges::lower_bound(jumps_, end_bci, {}, &Bytecode::next_bci);
    if (terminator == jumps_.end() || terminator->next_bci != end_bci) {
      successors.push_back(get_or_create_block(end_bci, context));
    } else if (terminator->op == Op::kJsr) {
      successors.push_back(get_or_create_block(terminator->operand, enter_subroutine(context, *terminator)));
    } else if (terminator->op == Op::kRet) {
      unsigned returning_context = find_returning_context(context, terminator->operand);
      successors.push_back(
          get_or_create_block(contexts_[returning_context].return_bci, contexts_[returning_context].parent));
    } else {
      terminator->for_each_target([&](int target) { successors.push_back(get_or_create_block(target, context)); });
      if (terminator->can_fall_through()) successors.push_back(get_or_create_block(end_bci, context));
    }
    flow_.blocks[block].successors = std::move(successors);

    for (unsigned index = 0; index < method_.handlers.size(); ++index) {
      const ExceptionHandler& handler = method_.handlers[index];
      if (start_bci < handler.start_bci || start_bci >= handler.end_bci) continue;
      unsigned target = get_or_create_block(handler.handler_bci, find_handler_context(context, handler));
      flow_.blocks[block].catches.push_back({index, target});
    }
  }

  // A handler whose range also covers a subroutine's `jsr` belongs to the calling context.
  unsigned find_handler_context(unsigned context, const ExceptionHandler& handler) const {
    while (context != 0 && contexts_[context].return_bci > handler.start_bci &&
           contexts_[context].return_bci <= handler.end_bci) {
      context = contexts_[context].parent;
    }
    return context;
  }

  unsigned enter_subroutine(unsigned context, const Bytecode& jsr) {
    flow_.has_subroutines = true;
    // Subroutines cannot recurse, so an earlier call of this one was exited by a jump or an exception.
    const unsigned calling_context = context;
    for (unsigned outer_context = context; outer_context != 0; outer_context = contexts_[outer_context].parent) {
      if (contexts_[outer_context].subroutine_bci == jsr.operand) context = contexts_[outer_context].parent;
    }
    is_always_nested_.try_emplace(jsr.bci, true).first->second &= context != calling_context;
    for (unsigned context_index = 1; context_index < contexts_.size(); ++context_index) {
      if (contexts_[context_index].parent == context && contexts_[context_index].return_bci == jsr.next_bci)
        return context_index;
    }
    if (contexts_.size() == kMaxContexts || contexts_.size() * leaders_.size() > 64 * kMaxBlocks) reject_subroutines();
    contexts_.push_back({context, jsr.operand, jsr.next_bci, std::vector(leaders_.size(), kNone)});
    return contexts_.size() - 1;
  }

  void check_no_recursion() const {
    for (auto [bci, is_recursive] : is_always_nested_) {
      if (is_recursive) throw BadClassFile{std::format("Recursive call to jsr entry at offset {}", bci), "VerifyError"};
    }
  }

  // A subroutine starts by storing its return address, which identifies the context whose address `local` holds.
  unsigned find_returning_context(unsigned context, int local) const {
    for (; context != 0; context = contexts_[context].parent) {
      Bytecode first_bytecode = decode_bytecode(method_.bytecode, contexts_[context].subroutine_bci);
      if (first_bytecode.op == Op::kAstore && first_bytecode.operand == local) return context;
    }
    reject_subroutines();
  }

  [[noreturn]] void reject_subroutines() const {
    throw BadClassFile{"The subroutines of " + method_.format_name() +
                           " cannot be inlined: too many blocks or contexts, or an unmatched ret",
                       "VerifyError"};
  }

  void sort_blocks() {
    std::vector<unsigned> sorted_indices(flow_.blocks.size());
    std::vector<BasicBlock> sorted_blocks;
    sorted_blocks.reserve(flow_.blocks.size());
    for (const Context& context : contexts_) {
      for (unsigned block : context.blocks_by_leader) {
        if (block == kNone) continue;
        sorted_indices[block] = sorted_blocks.size();
        sorted_blocks.push_back(std::move(flow_.blocks[block]));
      }
    }
    for (unsigned block = 0; block < sorted_blocks.size(); ++block) {
      for (BasicBlock::Catch& clause : sorted_blocks[block].catches) clause.block = sorted_indices[clause.block];
      for (unsigned& successor : sorted_blocks[block].successors) {
        successor = sorted_indices[successor];
        if (successor <= block) sorted_blocks[successor].is_loop_header = true;
      }
    }
    flow_.blocks = std::move(sorted_blocks);
  }

  const Method& method_;
  std::vector<unsigned> leader_indices_;  // by bci
  std::vector<int> leaders_;
  std::vector<Bytecode> jumps_;
  std::vector<Context> contexts_;
  std::vector<unsigned> block_contexts_;
  std::map<int, bool> is_always_nested_;  // by the bci of a jsr: whether it is reached only inside its own subroutine
  ControlFlow flow_;
};

}  // namespace

ControlFlow build_control_flow(const Method& method) { return Builder(method).build_graph(); }

}  // namespace tessera::vm
