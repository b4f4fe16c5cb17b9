// Random programs on three threads, checked against a shadow graph, for every collector and under random stress flags.
// Each case runs in a process of its own, so that RapidCheck can shrink a crash too. RC_PARAMS overrides the seed.
#include <rapidcheck.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/fatal.h"
#include "tests/gc/mock_runtime.h"

namespace tessera::gc::testing {
namespace {

constexpr unsigned kThreadCount = 3;
constexpr unsigned kRoundCount = 30;
constexpr unsigned kSharedSlotCount = 64;

// An opcode, two root indexes and an operand, each taken modulo its range.
using Step = std::array<std::uint8_t, 4>;
using Program = std::vector<Step>;

// An object's identity hash is the index of its ShadowObject. Null has index 0.
struct ShadowObject {
  std::mutex lock;  // never held across a safepoint
  std::array<std::uint32_t, 4> fields{};
  std::uint32_t referent = 0;
  ClassId class_id{};
};

class ProgramRunner {
 public:
  ProgramRunner(const std::string& options, const Program& program)
      : runtime_(options), program_(program), shadows_(program.size() * kThreadCount * kRoundCount + 1) {
    for (Ref*& slot : shared_slots_) slot = table_.add_root({});
    std::vector<std::jthread> threads;
    threads.reserve(kThreadCount);
    for (unsigned index = 0; index < kThreadCount; ++index) threads.emplace_back([this, index] { run_thread(index); });
  }

 private:
  static std::uint32_t get_object_id(Ref object) { return object ? object.get_header().get_hash() : 0; }
  static void require_invariant(bool condition, const char* message) {
    if (!condition) base::report_fatal_error(message);
  }

  // Four slots of each object are shadowed. A primitive array and a reference have none.
  static Ref* find_slot_address(Ref object, unsigned index) {
    const MockClasses& classes = get_mock_classes();
    if (!object) return nullptr;
    if (object.get_class_id() == classes.ref_array)
      return object.get_element_slot((object.get_length() - 1) * index / 3).address();
    if (object.get_class_id() == classes.node) return object.get_slot(kNodeFieldOffsets[index]).address();
    return object.get_class_id() == classes.wide_node ? object.get_slot(kWideFieldOffsets[index]).address() : nullptr;
  }

  Ref register_shadow(Ref object) {
    if (!object) return object;
    const std::uint32_t id = ++last_id_;
    __atomic_store_n(object.get_header_address(), object.get_header().copy_with_hash(id).bits, __ATOMIC_RELAXED);
    shadows_[id].class_id = object.get_class_id();
    return object;
  }

  Ref load_and_check(MockThread& self, Ref holder, unsigned index) {
    ShadowObject& shadow = shadows_[get_object_id(holder)];
    const std::lock_guard guard(shadow.lock);
    const Ref value = load_ref(self, Slot(find_slot_address(holder, index)));
    require_invariant(get_object_id(value) == shadow.fields[index], "a field differs from its shadow");
    require_invariant(!value || value.get_class_id() == shadows_[get_object_id(value)].class_id,
                      "an object has changed its class");
    return value;
  }

  void store_and_shadow(MockThread& self, Ref holder, unsigned operand, Ref value) {
    if (find_slot_address(holder, 0) == nullptr) return;
    ShadowObject& shadow = shadows_[get_object_id(holder)];
    const std::lock_guard guard(shadow.lock);
    const Slot slot(find_slot_address(holder, operand % 4));
    switch (operand / 4 % 4) {
      case 0: exchange_ref(self, slot, value); break;
      case 1: compare_exchange_ref(self, slot, slot.load_raw(), value); break;
      default: self.store_field(slot, value);
    }
    shadow.fields[operand % 4] = get_object_id(value);
  }

  void use_reference(MockThread& self, Ref& target, const Ref& source, unsigned operand) {
    if (!source || layout_of(source).shape != Shape::kReference) {
      const Ref reference =
          register_shadow(self.allocate_reference(operand % 2 == 0 ? self.classes.weak : self.classes.soft, source));
      if (reference) shadows_[get_object_id(reference)].referent = get_object_id(source);
      target = reference;
      return;
    }
    const std::uint32_t expected = shadows_[get_object_id(source)].referent;
    const bool is_held = std::ranges::count(self.roots, expected, get_object_id) != 0;
    target = load_weak(self, source.get_slot(kReferentOffset));
    require_invariant(get_object_id(target) == expected || (!target && !is_held),
                      "a referent was lost while it was held");
  }

  void execute_step(MockThread& self, Step step, unsigned salt) {
    Ref& first_root = self.roots[step[1] % self.roots.size()];
    Ref& second_root = self.roots[step[2] % self.roots.size()];
    const unsigned operand = step[3] + salt;
    switch (step[0] % 16) {
      case 0:
      case 1:
        first_root =
            register_shadow(self.allocate_object(operand % 4 == 0 ? self.classes.wide_node : self.classes.node));
        break;
      case 2:
        first_root = register_shadow(self.allocate_ref_array(operand % 16 == 0 ? 40'000 : 4 + operand * 4));
        break;
      case 3:
        first_root = register_shadow(self.allocate_byte_array(operand % 8 == 0 ? 200 * kKiB : operand * 64));
        break;
      case 4:
      case 5:
      case 6:
      case 7: store_and_shadow(self, first_root, operand, second_root); break;
      case 8:
      case 9:
        if (find_slot_address(second_root, 0) != nullptr) first_root = load_and_check(self, second_root, operand % 4);
        break;
      case 10:
      case 11: {
        const std::lock_guard guard(shared_lock_);
        Ref* const slot = shared_slots_[operand % kSharedSlotCount];
        table_.store_root(slot, std::exchange(first_root, *slot));
        break;
      }
      case 12: use_reference(self, first_root, second_root, operand); break;
      case 13: self.allocate_garbage(operand % 128 * kKiB); break;
      case 14: runtime_.heap->take_pending_references(self); break;
      default: request_collection(self, first_root, operand);
    }
    if (self.is_poll_requested()) self.block_at_safepoint();
  }

  void request_collection(MockThread& self, const Ref& root, unsigned operand) {
    const Ref pinned = operand % 4 == 1 ? root : Ref{};
    if (pinned) runtime_.heap->pin_object(pinned);
    if (operand % 64 < 2) {
      runtime_.heap->collect_garbage(self, operand % 128 < 64 ? Cause::kMetadataClearSoft : Cause::kSystemGc);
    } else if (operand % 16 == 2) {
      runtime_.heap->collect_garbage(self, Cause::kMetadataThreshold);
    } else if (operand % 8 == 5) {
      self.collect_young();
    }
    require_invariant(!pinned || root == pinned, "a pinned object has moved");
    if (pinned) runtime_.heap->unpin_object(pinned);
  }

  void check_reachable(MockThread& self) {
    std::vector<Ref> stack(self.roots.begin(), self.roots.end());
    std::vector<bool> visited(shadows_.size());
    while (!stack.empty()) {
      const Ref object = stack.back();
      stack.pop_back();
      if (find_slot_address(object, 0) == nullptr || visited[get_object_id(object)]) continue;
      visited[get_object_id(object)] = true;
      for (unsigned index = 0; index < 4; ++index) stack.push_back(load_and_check(self, object, index));
    }
  }

  void run_thread(unsigned index) {
    MockThread self(runtime_);
    for (unsigned round = 0; round < kRoundCount; ++round) {
      for (const Step step : program_) execute_step(self, step, round * 7 + index);
      check_reachable(self);
    }
  }

  MockRuntime runtime_;
  const Program& program_;
  RootTable& table_ = runtime_.heap->make_root_table(RootStrength::kStrong);
  std::mutex shared_lock_;
  std::array<Ref*, kSharedSlotCount> shared_slots_{};
  std::vector<ShadowObject> shadows_;
  std::atomic<std::uint32_t> last_id_ = 0;
};

bool run_in_child_process(const std::string& options, const Program& program) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(240);  // a hang is a failure too
    {
      const ProgramRunner runner(options, program);
    }
    _exit(0);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

void check_collector(const std::string& collector) {
  std::string options = collector +
                        " -Xms8m -Xmx24m -Xmn1m -XX:+PoisonFreedRegions -XX:-UseDynamicNumberOfGCThreads"
                        " -XX:InitiatingHeapOccupancyPercent=10 -XX:G1HeapWastePercent=0";
  for (const char* option :
       {"-XX:+VerifyBeforeGC -XX:+VerifyAfterGC -XX:+VerifyDuringGC", "-XX:+GCStressDelays", "-XX:ConcGCThreads=2",
        "-XX:GCStressEvacuationFailure=20", "-XX:MaxTenuringThreshold=1", "-XX:SoftRefLRUPolicyMSPerMB=0",
        "-XX:+ExplicitGCInvokesConcurrent", "-XX:PretenureSizeThreshold=8k"}) {
    if (*rc::gen::arbitrary<bool>()) options.append(" ").append(option);
  }
  options += *rc::gen::element<std::string>(" -XX:ParallelGCThreads=1", " -XX:ParallelGCThreads=2",
                                            " -XX:ParallelGCThreads=8");
  const auto program = *rc::gen::resize(200, rc::gen::arbitrary<Program>());
  RC_LOG() << options;
  RC_ASSERT(run_in_child_process(options, program));
}

}  // namespace
}  // namespace tessera::gc::testing

int main() {
  setenv("RC_PARAMS", "seed=1 max_success=30", 0);
  bool has_passed = true;
  for (const std::string& collector : tessera::gc::testing::get_collector_options()) {
    has_passed &= rc::check(collector, [&] { tessera::gc::testing::check_collector(collector); });
  }
  return has_passed ? 0 : 1;
}
