#include "experiments/logs/histogram_log.h"

#include <glib.h>
#include <re2/re2.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr std::uint64_t kWordSizeBits = 0xf0;  // of a cookie; V2 does not use them
constexpr std::uint64_t kCompressedCookie = 0x1c849304;
constexpr std::uint64_t kPayloadCookie = 0x1c849303;
constexpr std::size_t kMaxDeflateRatio = 1032;
constexpr std::size_t kMaxPayloadBytes = 64 << 20;  // exceeds the largest histogram, of 5 significant digits
constexpr double kMinEpochSeconds = 1e9;            // a smaller timestamp is relative

class ByteReader {
 public:
  explicit ByteReader(std::span<const unsigned char> bytes) : bytes_(bytes) {}

  bool is_at_end() const { return bytes_.empty(); }

  std::span<const unsigned char> read_bytes(std::size_t count) {
    if (count > bytes_.size()) throw_error("the histogram is truncated");
    return std::exchange(bytes_, bytes_.subspan(count)).first(count);
  }

  std::uint64_t read_big_endian(std::size_t byte_count) {
    std::uint64_t value = 0;
    for (const unsigned char byte : read_bytes(byte_count)) value = value << 8 | byte;
    return value;
  }

  // ZigZag-encoded LEB128, in which a ninth byte contributes all of its 8 bits.
  std::int64_t read_varint() {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t byte = read_big_endian(1);
      bits |= (shift == 56 ? byte : byte & 0x7f) << shift;
      if (shift == 56 || byte < 0x80) return static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1));
    }
  }

  // Reads a cookie and a length, and returns the length.
  std::size_t read_header(std::uint64_t expected_cookie) {
    if ((read_big_endian(4) & ~kWordSizeBits) != expected_cookie)
      throw_error("the histogram is not an integer histogram in the V2 encoding");
    return read_big_endian(4);
  }

 private:
  std::span<const unsigned char> bytes_;
};

void add_payload(ByteReader payload, Histogram& histogram) {
  const std::size_t length = payload.read_header(kPayloadCookie);
  payload.read_bytes(4);  // the normalizing index offset, which the encoder has already applied
  const std::uint64_t significant_digits = payload.read_big_endian(4);
  const std::uint64_t lowest_value = payload.read_big_endian(8);
  payload.read_bytes(16);  // the highest trackable value, and the conversion ratio of a floating-point histogram
  if (significant_digits > 5 || lowest_value == 0) throw_error("the histogram has an invalid header");

  // The first 2 * half_count buckets are one unit wide. Each further group of half_count buckets doubles the width.
  const std::uint64_t half_count = std::bit_ceil(static_cast<std::uint64_t>(std::pow(10, significant_digits)));
  const auto unit = static_cast<double>(std::bit_floor(lowest_value));
  std::uint64_t index = 0;
  for (ByteReader counts(payload.read_bytes(length)); !counts.is_at_end();) {
    const std::int64_t count = counts.read_varint();
    if (count > 0) {
      const std::uint64_t doublings = std::max<std::uint64_t>(index / half_count, 1) - 1;
      if (doublings >= 64) throw_error("the histogram has a value that exceeds 64 bits");
      const double end = static_cast<double>(index - doublings * half_count + 1) * unit;
      histogram.counts[std::ldexp(end, static_cast<int>(doublings)) - 1] += count;
      histogram.total_count += count;
    }
    index += count < 0 ? -static_cast<std::uint64_t>(count) : 1;  // a negative count is a run of empty buckets
  }
}

void add_encoded_histogram(const std::string& base64, Histogram& histogram) {
  gsize size = 0;
  g_autofree guchar* bytes = g_base64_decode(base64.c_str(), &size);
  ByteReader reader({bytes, size});
  const auto compressed = reader.read_bytes(reader.read_header(kCompressedCookie));
  uLongf payload_size = std::min(compressed.size() * kMaxDeflateRatio, kMaxPayloadBytes);
  const auto payload = std::make_unique_for_overwrite<unsigned char[]>(payload_size);
  if (uncompress(payload.get(), &payload_size, compressed.data(), compressed.size()) != Z_OK)
    throw_error("the histogram's compressed data is corrupt");
  add_payload(ByteReader({payload.get(), payload_size}), histogram);
}

}  // namespace

double Histogram::compute_percentile(double percent) const {
  // The epsilon keeps rounding error from making 99.9% of 1000 rank 1000.
  const double rank = static_cast<double>(total_count) * percent / 100 - 1e-7;
  std::uint64_t cumulative_count = 0;
  for (const auto& [value, count] : counts) {
    cumulative_count += count;
    if (static_cast<double>(cumulative_count) >= rank) return value;
  }
  return counts.rbegin()->first;
}

std::map<std::string, Histogram> read_histogram_log(const fs::path& path, const IntervalFilter& filter) {
  static const RE2 time_header(R"(#\[(Start|Base)Time: ([\d.]+))");
  static const RE2 interval(R"((?:Tag=([^,]+),)?(-?[\d.]+),([\d.]+),[\d.]+,(D?HIST\S*))");
  std::map<std::string, Histogram> histograms;
  std::optional<double> start_seconds;
  std::optional<double> base_seconds;
  std::size_t line_number = 0;
  for_each_line(path, [&](std::string_view raw_line, bool) {
    ++line_number;
    const std::string line(trim(raw_line));
    std::string name;
    std::string base64;
    double seconds = 0;
    double length_seconds = 0;
    if (RE2::PartialMatch(line, time_header, &name, &seconds)) {
      (name == "Start" ? start_seconds : base_seconds) = seconds;
      return;
    }
    try {
      if (!RE2::FullMatch(line, interval, &name, &seconds, &length_seconds, &base64)) {
        if (contains(line, "HISTFAAA")) throw_error("expected START,LENGTH,MAX,HISTOGRAM");
        return;
      }
      if (seconds < kMinEpochSeconds) seconds += base_seconds.value_or(start_seconds.value_or(0));
      const double midpoint_ms = (seconds + length_seconds / 2) * 1e3;
      Histogram& histogram = histograms[name];
      if (seconds >= kMinEpochSeconds && (midpoint_ms < filter.begin_epoch_ms || midpoint_ms > filter.end_epoch_ms))
        return;
      add_encoded_histogram(base64, histogram);
      histogram.duration_ms += length_seconds * 1e3;
      if (seconds >= kMinEpochSeconds) histogram.end_epoch_ms = (seconds + length_seconds) * 1e3;
    } catch (const Error& error) {
      throw_error("{}, line {}: {}", path.filename().string(), line_number, error.what());
    }
  });
  return histograms;
}

}  // namespace tessera::lab
