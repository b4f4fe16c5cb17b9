#include "vm/translated_code/code.h"

#include <algorithm>

namespace tessera::vm {

const Site& Code::get_site(const Instruction* pc) const {
  return *std::ranges::lower_bound(sites, get_offset(pc), {}, &Site::offset);
}

const Site* Code::find_site(int bci, Site::Kind kind) const {
  const Site* last_match = nullptr;
  for (auto site = std::ranges::lower_bound(sites, bci, {}, &Site::bci); site != sites.end() && site->bci == bci;
       ++site) {
    if (site->kind == kind) last_match = &*site;
  }
  return last_match;
}

const Instruction kCompiledFrames{};

}  // namespace tessera::vm
