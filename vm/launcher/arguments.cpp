#include "vm/launcher/arguments.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <utility>

#include "gc/flags/flag.h"
#include "vm/support/option_source.h"

namespace tessera::launcher {
namespace {

// The options whose value is the next argument.
constexpr std::string_view kOptionsWithValue[] = {
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--limit-modules",
    "--patch-module",
    "-m",
    "--module",
    "-d",
    "--source",
    "--describe-module",
    "--enable-native-access",
};
constexpr std::string_view kOtherVms[] = {"-server", "-client", "-zero", "-dcevm", "-minimal"};

// libjli's list of strings.
struct JliList {
  char** items;
  std::size_t size;
  std::size_t capacity;
};

// libjli treats a byte-order mark as part of the file's first token.
void drop_byte_order_mark(std::span<char*>& tokens, const std::string& file) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  const std::string_view first_token = tokens.empty() ? "" : tokens[0];
  if (first_token.starts_with("\xff\xfe")) throw std::runtime_error(file + " is UTF-16. Save it as UTF-8 text");
  if (first_token.starts_with(kByteOrderMark)) tokens[0] += kByteOrderMark.size();
  if (first_token == kByteOrderMark) tokens = tokens.subspan(1);
}

// libjli keeps no line numbers, so this searches the file for the part of each token that quoting cannot have changed.
// The file is opened only when a line is requested.
class LineFinder {
 public:
  LineFinder(std::string name, std::span<char*> tokens) : name_(std::move(name)), tokens_(tokens) {}

  // FILE:LINE, or FILE if the token is not found. `token_index` must increase from call to call.
  std::string locate_token(std::size_t token_index) {
    // A pipe cannot be read twice.
    if (std::error_code error; next_index_ == 0 && std::filesystem::is_regular_file(name_, error)) file_.open(name_);
    while (next_index_ <= token_index) skip_token(tokens_[next_index_++]);
    return column_ != std::string::npos ? name_ + ":" + std::to_string(line_number_) : name_;
  }

 private:
  void skip_token(std::string_view text) {
    const std::string_view start = text.substr(0, text.find_first_of("=: \t\n\\"));
    while ((column_ = line_.find(start, column_)) == std::string::npos && std::getline(file_, line_)) {
      const std::size_t special_index = line_.find_first_of("#\"'");
      if (special_index != std::string::npos && line_[special_index] == '#') line_.resize(special_index);
      column_ = 0;
      ++line_number_;
    }
    if (column_ != std::string::npos) column_ += start.size();
  }

  std::string name_;
  std::span<char*> tokens_;
  std::size_t next_index_ = 0;
  std::ifstream file_;
  std::string line_;
  std::size_t column_ = 0;
  int line_number_ = 0;
};

struct Token {
  std::string text;
  std::string source;
  std::shared_ptr<LineFinder> line_finder = nullptr;  // of its @argfile
  std::size_t index_in_file = 0;
};

void add_argfile_tokens(std::vector<Token>& tokens, std::span<char*> texts, const std::string& name) {
  drop_byte_order_mark(texts, name);
  const auto line_finder = std::make_shared<LineFinder>(name, texts);
  for (std::size_t index = 0; index < texts.size(); ++index) tokens.push_back({texts[index], name, line_finder, index});
}

// The VM rejects no property, and libjli itself reads the options that take a value.
std::string locate_option(const Token& option, bool takes_value) {
  const bool needs_line = option.line_finder != nullptr && !takes_value && !option.text.starts_with("-D");
  return needs_line ? option.line_finder->locate_token(option.index_in_file) : option.source;
}

std::vector<Token> expand_arguments(const vm::JdkLibrary& jli, std::span<char*> command_line, bool is_tool) {
  constexpr const char* kVariable = "JDK_JAVA_OPTIONS";
  jli.find_function<void(bool, bool)>("JLI_InitArgProcessing")(is_tool, is_tool);
  JliList* const environment_options = jli.find_function<JliList*(std::size_t)>("JLI_List_new")(8);
  if (!is_tool) jli.find_function<bool(JliList*, const char*)>("JLI_AddArgsFromEnvVar")(environment_options, kVariable);
  std::vector<Token> tokens;
  for (const char* text : std::span(environment_options->items, environment_options->size))
    tokens.push_back({text, kVariable});
  for (const char* argument : command_line) {
    if (const JliList* list = jli.find_function<JliList*(const char*, bool)>("JLI_PreprocessArg")(argument, true)) {
      add_argfile_tokens(tokens, std::span(list->items, list->size), argument + 1);
    } else {
      tokens.push_back({argument, std::string(gc::kCommandLine)});
    }
  }
  return tokens;
}

bool is_vm_selection(std::string_view argument) {
  const std::string_view option = argument.substr(argument.starts_with("-J") ? 2 : 0);
  return std::ranges::count(kOtherVms, option) > 0 || option.starts_with("-XXaltjvm=");
}

}  // namespace

Arguments read_arguments(const vm::JdkLibrary& jli, std::span<char*> command_line, bool is_tool) {
  std::vector<Token> tokens = expand_arguments(jli, command_line, is_tool);
  Arguments arguments{.first_token = tokens.empty() ? "" : tokens[0].text, .tokens = {}};
  std::string source(gc::kCommandLine);
  // libjli looks for a VM selection up to the first non-option token, which may come after the main module.
  bool can_select_vm = true;
  bool is_for_vm = !is_tool;
  bool is_value = false;
  for (Token& token : tokens) {
    if (!std::exchange(is_value, false)) {
      if (!is_tool && !token.text.starts_with('-')) can_select_vm = is_for_vm = false;
      // Any other choice would run HotSpot.
      if (can_select_vm && is_vm_selection(token.text)) continue;
      if (token.text == "-m" || token.text == "--module" || token.text.starts_with("--module=")) is_for_vm = false;
      is_value = !is_tool && std::ranges::count(kOptionsWithValue, token.text) > 0;
      if (is_for_vm) {
        const std::string previous_source = std::exchange(source, locate_option(token, is_value));
        if (source != previous_source) arguments.tokens.push_back(std::string(vm::kSourceOption) + source);
      }
    }
    arguments.tokens.push_back(std::move(token.text));
  }
  return arguments;
}

}  // namespace tessera::launcher
