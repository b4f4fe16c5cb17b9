// The numbers' bit casts, and the functions of Math that the C library computes within the one ulp that Java allows.
#include <cmath>

#include "vm/binding/native.h"

namespace tessera::vm {
namespace {

// A slot holds the same bits for the integer and the floating-point type.
template <class Bits>
Bits reinterpret_bits(Bits bits) {
  return bits;
}

template <double (*kFunction)(double)>
Native make_unary_native(std::string_view name) {
  return make_native<kFunction>(name, "(D)D");
}

// The C library's double functions reduce large angles with too few bits of pi: near a multiple of pi/2 the error
// reaches thousands of ulps. Its long double functions reduce them exactly.
template <double (*kFunction)(double), long double (*kExtendedFunction)(long double)>
double evaluate_trigonometric(double angle) {
  constexpr double kLargeAngle = 0x1p20;
  return std::abs(angle) < kLargeAngle ? kFunction(angle) : static_cast<double>(kExtendedFunction(angle));
}

double compute_power(double base, double exponent) {
  // Programs rely on these two being correctly rounded, as in StrictMath.
  if (exponent == 2) return base * base;
  if (exponent == 0.5 && base > 0) return std::sqrt(base);
  // Unlike C, Java has no exception for a signaling NaN, and no power of 1 or -1 with a non-finite exponent.
  if (exponent == 0) return 1;
  return std::abs(base) == 1 && !std::isfinite(exponent) ? NAN : std::pow(base, exponent);
}

template <class Real>
Real compute_fma(Real multiplicand, Real multiplier, Real addend) {
  return std::fma(multiplicand, multiplier, addend);
}

const NativeTable kFloat{"java/lang/Float",
                         {make_native<reinterpret_bits<std::int32_t>>("floatToRawIntBits"),
                          make_native<reinterpret_bits<std::int32_t>>("intBitsToFloat")}};
const NativeTable kDouble{"java/lang/Double",
                          {make_native<reinterpret_bits<std::int64_t>>("doubleToRawLongBits"),
                           make_native<reinterpret_bits<std::int64_t>>("longBitsToDouble")}};
const NativeTable kStrictMath{"java/lang/StrictMath", {make_unary_native<std::sqrt>("sqrt")}};
const NativeTable kMath{
    "java/lang/Math",
    {make_unary_native<evaluate_trigonometric<std::sin, std::sin>>("sin"),
     make_unary_native<evaluate_trigonometric<std::cos, std::cos>>("cos"),
     make_unary_native<evaluate_trigonometric<std::tan, std::tan>>("tan"), make_unary_native<std::exp>("exp"),
     make_unary_native<std::log>("log"), make_native<compute_power>("pow", "(DD)D"),
     make_native<compute_fma<float>>("fma", "(FFF)F"), make_native<compute_fma<double>>("fma", "(DDD)D")}};

}  // namespace
}  // namespace tessera::vm
