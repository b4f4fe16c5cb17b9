#include "vm/interpreter/inline_caches.h"

#include <unordered_set>

#include "vm/runtime/loader.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {
namespace {

// Changed only in pauses.
std::unordered_set<ClassId>& dead_ids = *new std::unordered_set<ClassId>;

void purge_site(const Site& site, const Instruction& instruction) {
  if (site.kind == Site::kCall) {
    auto& call = instruction.cast_to<CallInstruction>();
    if (!dead_ids.contains(call.cached_class)) return;
    call.cached_class = {};
    call.cached_method = nullptr;
  } else if (site.kind == Site::kTypeTest) {
    auto& test = instruction.cast_to<TypeTestInstruction>();
    if (dead_ids.contains(static_cast<ClassId>(test.c))) test.c = 0;
    test.failed_class_id = {};
  } else if (site.kind == Site::kTypeProfile) {
    TypeProfile& profile = instruction.cast_to<TypeProfileInstruction>().profile;
    for (int row : {0, 1}) {
      if (!dead_ids.contains(profile.classes[row])) continue;
      profile.classes[row] = {};
      profile.other_count += std::exchange(profile.counts[row], 0);
    }
  }
}

}  // namespace

void record_dead_class_id(ClassId id) { dead_ids.insert(id); }

Class* find_live_class(ClassId id) { return id == ClassId{} || dead_ids.contains(id) ? nullptr : get_class_of(id); }

void purge_dead_class_ids() {
  for (Class* type : list_loaded_classes()) {
    for (const Method& method : type->methods) {
      const Code* code = method.code;
      for (const Site& site : code != nullptr ? code->sites : std::span<Site>())
        purge_site(site, *code->get_instruction(site.offset));
    }
  }
  dead_ids.clear();
}

}  // namespace tessera::vm
