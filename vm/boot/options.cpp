#include "vm/boot/options.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>

#include "base/print.h"
#include "base/text.h"
#include "gc/config/command_line.h"
#include "gc/flags/options.h"
#include "vm/config/vm_flags.h"
#include "vm/jit/options/compile_commands.h"
#include "vm/jit/options/flags.h"
#include "vm/support/option_source.h"

namespace tessera::vm {
namespace {

constexpr std::int64_t kMinStackKb = 136;
constexpr std::size_t kMaxStackBytes = 1 << 30;

// Options that only set a flag or turn on a log.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"-Xrs", "-XX:+ReduceSignalUsage"},
    {"-verbose", "-Xlog:class+load,class+unload"},
    {"-verbose:class", "-Xlog:class+load,class+unload"},
    {"-Xverify", "-Xverify:all"},
    {"-enableassertions", "-ea"},
    {"-disableassertions", "-da"},
    {"-enablesystemassertions", "-esa"},
    {"-disablesystemassertions", "-dsa"},
};

// Options that become properties for the module system. Those that may be repeated are numbered.
struct ModuleOption {
  std::string_view prefix;
  std::string_view property;
  bool is_numbered;
};
constexpr ModuleOption kModuleOptions[] = {
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
};

// Each is a prefix.
constexpr std::pair<std::string_view, std::string_view> kUnsupportedOptions[] = {
    {"-javaagent:", "Java agents"}, {"-agentlib:", "native agents"},         {"-agentpath:", "native agents"},
    {"-Xrun", "native agents"},     {"-Xshare:dump", "class-data archives"}, {"-Xshare:on", "class-data archives"},
};
constexpr std::string_view kIgnoredOptions[] = {"-Xcheck:jni", "-Xnoclassgc", "-verbose:jni",     "-verbose:module",
                                                "-Xdebug",     "-Xnoagent",   "--illegal-access", "-Xfuture",
                                                "-Xoss",       "-Xsqnopause", "-Xoptimize",       "-Xusealtsigs"};

bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void set_property(Settings& settings, std::string_view name, std::string_view value) {
  std::erase_if(settings.properties, [&](const auto& property) { return property.first == name; });
  settings.properties.emplace_back(name, value);
}

class OptionReader {
 public:
  Settings settings;

  void read_environment_variable(const char* name) {
    const char* text = std::getenv(name);
    if (text == nullptr || *text == '\0') return;
    base::print_to_stream(stderr, "Picked up {}: {}\n", name, text);
    for (const std::string& option : split_options(text, name)) read_option(option, name);
  }

  void read_option(std::string_view option, std::string_view source) {
    source_ = source;
    bool is_launcher_option = option.starts_with("-Djava.class.path=") || option.starts_with("-Dsun.java.") ||
                              option.starts_with("-Djava.home=");
    if (consume_prefix(option, "-XX:VMOptionsFile=")) return read_file(std::string(option));
    if (!is_launcher_option) settings.arguments.emplace_back(option);
    try {
      if (!apply_option(option) && unrecognized_option_error_.empty())
        unrecognized_option_error_ =
            gc::prepend_source(std::format("Unrecognized option: {}{}", option, format_suggestion(option)), source);
    } catch (const gc::FlagError& error) {
      throw gc::FlagError(gc::prepend_source(error.what(), source));
    }
  }

  void finish_options() const {
    if (!unrecognized_option_error_.empty() && !*gc::ignore_unrecognized_vm_options)
      throw gc::FlagError(unrecognized_option_error_);
    if (*flags::MinMetaspaceFreeRatio > *flags::MaxMetaspaceFreeRatio) {
      throw gc::FlagError(std::format("MinMetaspaceFreeRatio ({}) must not be above MaxMetaspaceFreeRatio ({})",
                                      *flags::MinMetaspaceFreeRatio, *flags::MaxMetaspaceFreeRatio));
    }
    if (*flags::ThreadStackSize != 0 && *flags::ThreadStackSize < kMinStackKb) {
      throw gc::FlagError("The Java thread stack size specified is too small. Specify at least 136k");
    }
    jit::flags::scale_thresholds();
    jit::load_compile_commands();
  }

 private:
  static std::string format_suggestion(std::string_view option) {
    for (std::string_view known_prefix : {"-Xms", "-Xmx", "-Xmn", "-Xss", "-Xint", "-Xlog", "-XX:"}) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `option` views a whole std::string
      if (strncasecmp(option.data(), known_prefix.data(), known_prefix.size()) == 0) {
        return std::format(". Did you mean '{}{}'?", known_prefix, option.substr(known_prefix.size()));
      }
    }
    return {};
  }

  void read_file(const std::string& name) {
    if (is_in_file_) throw gc::FlagError("A VM options file may not name another: " + name);
    std::ifstream file(name);
    if (!file || std::filesystem::is_directory(name)) throw gc::FlagError("Could not open options file '" + name + "'");
    is_in_file_ = true;
    std::string line;
    for (int line_number = 1; std::getline(file, line); ++line_number) {
      if (line.starts_with("\xff\xfe")) throw gc::FlagError(name + " is UTF-16. Save it as UTF-8 text");
      const std::string location = std::format("{}:{}", name, line_number);
      for (const std::string& option : split_options(line, location)) read_option(option, location);
    }
    is_in_file_ = false;
  }

  void set_flag(gc::FlagBase& flag, std::string_view value, std::string_view option) const {
    flag.set_from_option(value, option, source_);
  }

  bool apply_option(std::string_view option) {
    for (auto [name, replacement] : kSynonyms) {
      if (option == name) return apply_option(replacement);
    }
    for (auto [prefix, feature] : kUnsupportedOptions) {
      if (option.starts_with(prefix))
        throw gc::FlagError(std::format("Tessera does not support {}: {}", feature, option));
    }
    if (std::ranges::any_of(kIgnoredOptions, [&](auto prefix) { return option.starts_with(prefix); })) {
      gc::print_warning(std::format("{} has no effect: Tessera does not implement this option", option));
      return true;
    }
    return apply_property(option) || apply_assertions(option) || apply_modules(option) ||
           apply_execution_option(option) || gc::parse_option(option, source_);
  }

  bool apply_property(std::string_view option) {
    if (!consume_prefix(option, "-D")) return false;
    std::size_t equals_index = std::min(option.find('='), option.size());
    const std::string_view name = option.substr(0, equals_index);
    const ModuleOption* reserved_option = std::ranges::find_if(kModuleOptions, [&](ModuleOption row) {
      std::string_view suffix = name;
      return consume_prefix(suffix, row.property) && (suffix.empty() || suffix.starts_with('.'));
    });
    if (reserved_option != std::end(kModuleOptions)) {
      gc::print_warning(
          std::format("-D{} has no effect: the property is reserved; use {}VALUE", name, reserved_option->prefix));
    } else {
      set_property(settings, name, option.substr(std::min(equals_index + 1, option.size())));
    }
    return true;
  }

  bool apply_assertions(std::string_view option) {
    bool is_enabled = option.starts_with("-e");
    if (option == "-ea" || option == "-da") {
      settings.enable_user_assertions = is_enabled;
    } else if (option == "-esa" || option == "-dsa") {
      settings.enable_system_assertions = is_enabled;
    } else if (consume_prefix(option, "-ea:") || consume_prefix(option, "-da:") ||
               consume_prefix(option, "-enableassertions:") || consume_prefix(option, "-disableassertions:")) {
      bool is_package = option.ends_with("...");
      settings.assertion_rules.push_back(
          {std::string(option.substr(0, option.size() - (is_package ? 3 : 0))), is_package, is_enabled});
    } else {
      return false;
    }
    return true;
  }

  bool apply_modules(std::string_view option) {
    if (consume_prefix(option, "-Xbootclasspath/a:")) {
      for (std::string_view entry : base::split_string(option, ':')) {
        if (!entry.empty()) settings.boot_class_path.emplace_back(entry);
      }
      return true;
    }
    const ModuleOption* module_option =
        std::ranges::find_if(kModuleOptions, [&](auto row) { return consume_prefix(option, row.prefix); });
    if (module_option == std::end(kModuleOptions)) return false;
    std::string name(module_option->property);
    set_property(settings,
                 module_option->is_numbered ? std::format("{}.{}", name, module_option_counts_[name]++) : name, option);
    if (std::size_t equals_index = option.find('=');
        module_option->prefix == "--patch-module=" && equals_index != std::string_view::npos) {
      for (std::string_view entry : base::split_string(option.substr(equals_index + 1), ':')) {
        if (!entry.empty()) settings.module_patches.emplace_back(option.substr(0, equals_index), entry);
      }
    }
    return true;
  }

  bool apply_execution_option(std::string_view option) {
    if (option == "-Xint" || option == "-Xmixed" || option == "-Xcomp") {
      set_flag(flags::UseCompiler, option != "-Xint" ? "true" : "false", option);
      set_flag(flags::UseInterpreter, option != "-Xcomp" ? "true" : "false", option);
    } else if (option == "-Xverify:all" || option == "-Xverify:remote" || option == "-Xverify:none") {
      set_flag(flags::BytecodeVerificationLocal, option == "-Xverify:all" ? "true" : "false", option);
      set_flag(flags::BytecodeVerificationRemote, option != "-Xverify:none" ? "true" : "false", option);
    } else if (option.starts_with("-Xss")) {
      std::optional<std::size_t> bytes = gc::parse_size(option.substr(4));
      if (!bytes || *bytes > kMaxStackBytes) throw gc::FlagError(std::format("Invalid thread stack size: {}", option));
      set_flag(flags::ThreadStackSize, std::to_string((*bytes + 1023) / 1024), option);
    } else if (std::string_view size = option; consume_prefix(size, "-Xmaxjitcodesize")) {
      set_flag(jit::flags::ReservedCodeCacheSize, size, option);
    } else if (option == "--enable-preview") {
      settings.enable_preview = true;
    } else if (option == "-Xbatch") {
      set_flag(jit::flags::BackgroundCompilation, "false", option);
    } else {
      // Tessera never shares an archive.
      return option == "-Xshare:off" || option == "-Xshare:auto";
    }
    return true;
  }

  std::string_view source_;
  bool is_in_file_ = false;
  std::string unrecognized_option_error_;  // for the first unrecognized option
  std::map<std::string, int> module_option_counts_;
};

}  // namespace

std::vector<std::string> split_options(std::string_view text, std::string_view source) {
  consume_prefix(text, "\xef\xbb\xbf");
  std::vector<std::string> options;
  bool is_between_options = true;
  char quote = 0;
  for (char character : text) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(character)) != 0) {
      is_between_options = true;
      continue;
    }
    if (std::exchange(is_between_options, false)) options.emplace_back();
    if (quote == 0 ? character == '"' || character == '\'' : character == quote) {
      quote = quote == 0 ? character : '\0';
    } else {
      options.back() += character;
    }
  }
  if (quote != 0) throw gc::FlagError(std::format("Unmatched quote in {}", source));
  return options;
}

Settings read_options(std::span<const std::string> command_line) {
  OptionReader reader;
  reader.read_environment_variable("JAVA_TOOL_OPTIONS");
  std::string_view source = gc::kCommandLine;
  for (std::string_view option : command_line) {
    if (consume_prefix(option, kSourceOption)) {
      source = option;
    } else {
      reader.read_option(option, source);
    }
  }
  reader.read_environment_variable("_JAVA_OPTIONS");
  reader.finish_options();
  return std::move(reader.settings);
}

}  // namespace tessera::vm
