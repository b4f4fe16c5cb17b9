#include "vm/jit/options/compile_commands.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <expected>
#include <filesystem>
#include <format>
#include <fstream>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/print.h"
#include "base/text.h"
#include "gc/flags/options.h"
#include "vm/metadata/class.h"
#include "vm/metadata/method.h"

namespace tessera::vm::jit {
namespace {

gc::StringFlag CompileCommand("CompileCommand", "",
                              "`exclude`, `dontinline`, `inline` or `compileonly`, a comma and a method pattern; or "
                              "`quiet`. Repeatable",
                              {.is_list = true});
gc::StringFlag CompileCommandFile("CompileCommandFile", "", "A file with one such command on each line");

enum class Command : std::uint8_t { kExclude, kDontInline, kInline, kCompileOnly };
constexpr std::array<std::string_view, 4> kCommandNames = {"exclude", "dontinline", "inline", "compileonly"};

// The other commands of HotSpot 8, 17 and 25.
constexpr std::string_view kUnimplementedCommands =
    "backgroundcompilation blackhole blocklayoutbyfrequency break breakatcompile breakatexecute clonemapdebug "
    "compilethresholdscaling controlintrinsic disableintrinsic dumpinline dumpreplay help igvprintlevel "
    "incrementalinlineforcecleanup log maxnodelimit memlimit memstat nortmlockeliding option print printassembly "
    "printcompilation printdebuginfo printdependencies printideal printinlining printintrinsics printnmethods "
    "printoptoassembly printrelocations repeatcompilation replayinline traceoptooutput traceoptopipelining "
    "tracespilling usertmlockeliding vectorize vectorizedebug";

constexpr std::string_view kSeparators = ", \t\r";

// `class_name` and `method_name` may each begin or end with the wildcard *.
struct Directive {
  std::string class_name;  // with slashes
  std::string method_name;
  std::string descriptor_prefix;
  bool value = true;
};

// Indexed by Command. Never destroyed: the compiler thread may still run while the process exits.
auto& directives = *new std::array<std::vector<Directive>, kCommandNames.size()>;

std::string_view trim_separators(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
  return text.substr(0, text.find_last_not_of(kSeparators) + 1);
}

// Removes the first token from `text`, with the separators that follow it.
std::string_view consume_token(std::string_view& text) {
  const std::string_view token = text.substr(0, text.find_first_of(kSeparators));
  text = trim_separators(text.substr(token.size()));
  return token;
}

bool is_valid_pattern(std::string_view pattern) {
  return !pattern.empty() && pattern.find('*', 1) >= pattern.size() - 1 && !pattern.contains(':');
}

// `text` is CLASS::METHOD, CLASS.METHOD or CLASS METHOD, then an optional descriptor and an optional true or false.
std::expected<Directive, std::string> parse_directive(std::string_view text) {
  Directive directive;
  const std::string_view last_token = text.substr(text.find_last_of(kSeparators) + 1);
  if (last_token == "true" || last_token == "false") {
    directive.value = last_token == "true";
    text = trim_separators(text.substr(0, text.size() - last_token.size()));
  }
  if (const std::size_t index = text.find('('); index != std::string_view::npos) {
    directive.descriptor_prefix = text.substr(index);
    text = trim_separators(text.substr(0, index));
  }
  std::string_view class_name = consume_token(text);
  std::string_view method_name = consume_token(text);
  if (method_name.empty()) {
    const std::string_view separator = class_name.contains("::") ? "::" : ".";
    const std::size_t index = class_name.rfind(separator);
    if (index == std::string_view::npos) {
      return std::unexpected("the pattern must be package/Class.method or package.Class::method");
    }
    method_name = class_name.substr(index + separator.size());
    class_name = class_name.substr(0, index);
  }
  if (!text.empty() || method_name.find_first_of("./") != std::string_view::npos ||
      directive.descriptor_prefix.find_first_of(kSeparators) != std::string::npos) {
    return std::unexpected("only a descriptor and true or false may follow the method pattern");
  }
  if (!is_valid_pattern(class_name) || !is_valid_pattern(method_name)) {
    return std::unexpected("the pattern needs a class name and a method name, with * only at their start or end");
  }
  directive.class_name = class_name;
  directive.method_name = method_name;
  std::ranges::replace(directive.class_name, '.', '/');
  std::ranges::replace(directive.descriptor_prefix, '.', '/');
  return directive;
}

class CommandParser {
 public:
  void parse_line(std::string_view line, std::string_view source) {
    line = trim_separators(line.substr(0, line.find('#')));
    if (line.empty()) return;
    std::string_view arguments = line;
    const std::string name = base::to_lower_case(consume_token(arguments));
    const auto make_error = [&](std::string_view reason) {
      return gc::FlagError(gc::prepend_source(std::format("Invalid CompileCommand '{}': {}", line, reason), source));
    };
    if (name == "quiet") {
      is_quiet_ = true;
    } else if (const auto* const found = std::ranges::find(kCommandNames, name); found != kCommandNames.end()) {
      std::expected<Directive, std::string> directive = parse_directive(arguments);
      if (!directive) throw make_error(directive.error());
      if (!is_quiet_) {
        base::print_to_stream(stdout, "CompileCommand: {0} {1}.{2}{3} bool {0} = {4}\n", name, directive->class_name,
                              directive->method_name, directive->descriptor_prefix, directive->value);
      }
      directives[found - kCommandNames.begin()].push_back(std::move(*directive));
    } else if (base::contains_word(kUnimplementedCommands, name)) {
      gc::print_warning(gc::prepend_source(
          std::format("CompileCommand has no effect for '{}': {} is not implemented", line, name), source));
    } else {
      throw make_error(std::format("there is no command '{}'.{}", name,
                                   base::format_suggestion(name, {kCommandNames.begin(), kCommandNames.end()})));
    }
  }

  void parse_file(const std::string& path) {
    std::ifstream file(path);
    if (!file || std::filesystem::is_directory(path)) {
      // HotSpot starts without the file too, and start scripts rely on that.
      return gc::print_warning(std::format("CompileCommandFile has no effect: cannot read '{}'", path));
    }
    std::string line;
    for (int line_number = 1; std::getline(file, line); ++line_number) {
      parse_line(line, std::format("{}:{}", path, line_number));
    }
  }

 private:
  bool is_quiet_ = false;
};

bool matches_pattern(std::string_view pattern, std::string_view name) {
  const bool has_leading_wildcard = pattern.starts_with('*');
  if (has_leading_wildcard) pattern.remove_prefix(1);
  if (!pattern.ends_with('*')) return has_leading_wildcard ? name.ends_with(pattern) : name == pattern;
  pattern.remove_suffix(1);
  return has_leading_wildcard ? name.contains(pattern) : name.starts_with(pattern);
}

// The last directive that matches decides.
bool is_selected(Command command, const Method& method) {
  for (const Directive& directive : directives[std::to_underlying(command)] | std::views::reverse) {
    if (matches_pattern(directive.class_name, method.holder->name) &&
        matches_pattern(directive.method_name, method.name) &&
        method.descriptor.starts_with(std::string_view(directive.descriptor_prefix))) {
      return directive.value;
    }
  }
  return false;
}

}  // namespace

void load_compile_commands() {
  directives = {};
  CommandParser parser;
  for (const std::string_view line : base::split_string(*CompileCommand, '\n'))
    parser.parse_line(line, gc::kCommandLine);
  if (!CompileCommandFile->empty()) parser.parse_file(*CompileCommandFile);
}

bool is_compilation_excluded(const Method& method) {
  const bool has_compile_only = !directives[std::to_underlying(Command::kCompileOnly)].empty();
  return is_selected(Command::kExclude, method) || (has_compile_only && !is_selected(Command::kCompileOnly, method));
}

bool is_inlining_excluded(const Method& method) {
  return is_selected(Command::kExclude, method) || is_selected(Command::kDontInline, method);
}

bool is_inlining_forced(const Method& method) { return is_selected(Command::kInline, method); }

}  // namespace tessera::vm::jit
