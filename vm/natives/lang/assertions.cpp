// The assertion status of each class, from -ea and -da.
#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass directives_class{"java/lang/AssertionStatusDirectives"};
constinit KnownField<Ref> directive_classes{directives_class, "classes"};
constinit KnownField<Ref> directive_classes_enabled{directives_class, "classEnabled"};
constinit KnownField<Ref> directive_packages{directives_class, "packages"};
constinit KnownField<Ref> directive_packages_enabled{directives_class, "packageEnabled"};
constinit KnownField<bool> directive_default{directives_class, "deflt"};

// Precedence: a class rule over a package rule, a subpackage over its parent, and a later rule over an earlier one.
bool get_desired_assertion_status(Class* type) {
  const Settings& settings = runtime.settings;
  bool is_enabled = type->loader->is_boot() ? settings.enable_system_assertions : settings.enable_user_assertions;
  std::size_t longest_match_length = 0;
  for (const AssertionRule& rule : settings.assertion_rules) {
    std::string package = to_binary_name(type->get_package());
    bool is_match = rule.is_package
                        ? package == rule.name || (!rule.name.empty() && package.starts_with(rule.name + '.'))
                        : type->get_java_name() == rule.name;
    if (!is_match || rule.name.size() < longest_match_length) continue;
    longest_match_length = rule.name.size();
    is_enabled = rule.is_enabled;
  }
  return is_enabled;
}

void store_rules(Thread& thread, Handle directives, bool for_packages) {
  std::vector<std::string> names;
  std::vector<bool> enabled_states;
  for (const AssertionRule& rule : runtime.settings.assertion_rules) {
    if (rule.is_package != for_packages) continue;
    names.push_back(rule.name);
    enabled_states.push_back(rule.is_enabled);
  }
  (for_packages ? directive_packages : directive_classes).set_value(directives, new_string_array(thread, names));
  Ref flags = new_array(thread, Type::kBoolean, static_cast<std::int32_t>(enabled_states.size()));
  std::copy(enabled_states.begin(), enabled_states.end(), flags.get_elements<bool>());
  (for_packages ? directive_packages_enabled : directive_classes_enabled).set_value(directives, flags);
}

Ref retrieve_directives(Thread& thread) {
  Local directives(thread, new_instance(thread, directives_class.get_initialized_class(thread)));
  store_rules(thread, directives, false);
  store_rules(thread, directives, true);
  directive_default.set_value(directives, runtime.settings.enable_user_assertions);
  return *directives;
}

const NativeTable kClass{"java/lang/Class", {make_native<get_desired_assertion_status>("desiredAssertionStatus0")}};
const NativeTable kClassLoader{"java/lang/ClassLoader", {make_native<retrieve_directives>("retrieveDirectives")}};

}  // namespace
}  // namespace tessera::vm
