// HotSpot's flags that are not declared here. Each is an alias of a declared flag, is refused, or has no effect.
// A declared flag takes precedence: these tables are searched only for a name that find_flag does not know.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gc/flags/flag.h"

namespace tessera::gc {

// kAny is the type of an obsolete flag, whose value HotSpot does not parse.
enum class ValueType : std::uint8_t { kAny, kBool, kSigned, kUnsigned, kDouble, kString };

struct FlagSignature {
  ValueType type;
  FlagKind kind;
};

// Empty if no HotSpot version has the flag; several if the versions disagree.
std::vector<FlagSignature> find_hotspot_signatures(std::string_view name);
std::vector<std::string_view> list_hotspot_flag_names();

struct FlagAlias {
  std::string_view name;
  std::string_view target_name;
  std::string_view help;
  // Maps a value of the alias's type to the target's value; nullopt if that value has no effect. Throws FlagError.
  std::optional<std::string> (*convert_value)(std::string_view value);
};
std::span<const FlagAlias> get_flag_aliases();

// A flag that cannot be ignored, because a program's results or safety depend on it.
struct RefusedFlag {
  std::string_view name;
  std::string_view accepted_values;  // space-separated: those that are safe to ignore, as the empty string is
  std::string_view reason;
};
std::span<const RefusedFlag> get_refused_flags();

std::string_view get_no_effect_reason(std::string_view name);

}  // namespace tessera::gc
