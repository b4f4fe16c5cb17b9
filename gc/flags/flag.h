// Typed -XX flags. Defining one as a global registers it:
//
//   Flag<bool> use_widgets("UseWidgets", true, "Whether to use widgets");
//   IntFlag widget_count("WidgetCount", 8, {1, 64}, "How many", {.kind = FlagKind::kDiagnostic});
#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::gc {

// A one-line message for the user. The launcher prints it and exits with status 1.
class FlagError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The source of an option that came from no file or environment variable.
inline constexpr std::string_view kCommandLine = "command line";

enum class FlagKind : std::uint8_t { kProduct, kDiagnostic, kExperimental };
enum class FlagOrigin : std::uint8_t { kDefault, kErgonomic, kUser };

struct FlagTraits {
  FlagKind kind = FlagKind::kProduct;
  // The collectors that read the flag, such as "Serial ParNew". Null: all. Setting it for another gets a warning.
  const char* collectors = nullptr;
  // Why the flag has no effect here. It is accepted, with this as a warning.
  const char* unsupported = nullptr;
  // For a flag of a shared mechanism: the collectors that do not use the mechanism. The same warning applies.
  const char* excluded_collectors = nullptr;
  // For a string flag: a repeated option appends its value, after a newline.
  bool is_list = false;
};

// "product", "diagnostic" or "experimental".
const char* get_kind_name(FlagKind kind);

// Parses the value of the flag `name`, or returns an error message. For std::int64_t, std::size_t and double.
template <class T>
std::expected<T, std::string> parse_flag_value(std::string_view name, std::string_view text);

class FlagBase {
 public:
  FlagBase(const FlagBase&) = delete;
  FlagBase& operator=(const FlagBase&) = delete;

  const char* get_name() const { return name_; }
  const char* get_help() const { return help_; }
  const FlagTraits& get_traits() const { return traits_; }
  FlagOrigin get_origin() const { return origin_; }
  bool is_set() const { return origin_ == FlagOrigin::kUser; }
  // The option that set it and where that came from, such as "-Xmx1g (command line)".
  std::string format_setting() const;

  virtual const char* get_type_name() const = 0;  // HotSpot's: bool, intx, size_t, double or ccstr
  bool is_bool() const { return get_type_name() == std::string_view("bool"); }
  virtual std::string format_value() const = 0;
  virtual std::string format_default() const = 0;
  virtual std::string format_range() const = 0;  // empty if every value of the type is valid

  // Sets the value as a user does, with "true" or "false" for a bool. Throws FlagError.
  void set_from_option(std::string_view text, std::string_view option_text, std::string_view option_source);
  virtual void reset_to_default() = 0;

  const std::string& get_option() const { return option_; }
  const std::string& get_source() const { return source_; }
  bool is_from_environment() const { return source_ == "JAVA_TOOL_OPTIONS" || source_ == "_JAVA_OPTIONS"; }

 protected:
  FlagBase(const char* flag_name, const char* help_text, FlagTraits flag_traits);
  ~FlagBase() = default;
  // Throws FlagError if `text` is not a value of this type, or is out of range.
  virtual void parse_text(std::string_view text) = 0;

  FlagOrigin origin_ = FlagOrigin::kDefault;

 private:
  const char* name_;
  const char* help_;
  FlagTraits traits_;
  std::string option_;
  std::string source_;
};

// For bool, std::int64_t, std::size_t, double and std::string.
template <class T>
class Flag final : public FlagBase {
 public:
  struct Range {
    T min;
    T max = std::numeric_limits<T>::max();
  };

  Flag(const char* flag_name, T default_value, const char* help_text, FlagTraits flag_traits = {});
  Flag(const char* flag_name, T default_value, Range range, const char* help_text, FlagTraits flag_traits = {});

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }
  // Replaces the value with one that the VM computed or rounded. A flag that the user set still counts as set.
  void set_ergonomic_value(T value);
  // Like set_ergonomic_value, unless the user set the flag or an earlier call changed it.
  void set_ergonomic_default(T value);

  const char* get_type_name() const override;
  std::string format_value() const override;
  std::string format_default() const override;
  std::string format_range() const override;
  void reset_to_default() override;

 private:
  void parse_text(std::string_view text) override;

  T value_;
  T default_value_;
  Range range_{};
  bool has_range_ = false;
};

using BoolFlag = Flag<bool>;
using IntFlag = Flag<std::int64_t>;
using SizeFlag = Flag<std::size_t>;
using DoubleFlag = Flag<double>;
using StringFlag = Flag<std::string>;

extern template class Flag<bool>;
extern template class Flag<std::int64_t>;
extern template class Flag<std::size_t>;
extern template class Flag<double>;
extern template class Flag<std::string>;

// Null if there is none.
FlagBase* find_flag(std::string_view name);
// Sorted by name.
std::vector<FlagBase*> list_flags();

}  // namespace tessera::gc
