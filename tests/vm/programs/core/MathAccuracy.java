import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.*;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/**
 * Math's functions against StrictMath's. Each is within 1 ulp of the exact result, so the two differ by at most 2 ulps,
 * and special cases agree exactly. A second pass must give the bits of the first, whichever tier runs it.
 */
public class MathAccuracy {
    static final double[] SPECIAL_VALUES = {
        0, Double.MIN_VALUE, Double.MIN_NORMAL, 0.49999999999999994, 0.5, 1, 1.5, 2, 2.5, 3, 10, 709.9, 745.2, 0x1p31, 0x1p52 + 1,
        0x1p63, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN, Double.longBitsToDouble(0x7ff0000000000001L)};

    /** The arctangent of 1 / reciprocal, scaled by 2^bitCount. */
    static BigInteger computeArctangent(int reciprocal, int bitCount) {
        BigInteger sum = BigInteger.ZERO;
        BigInteger power = BigInteger.ONE.shiftLeft(bitCount).divide(BigInteger.valueOf(reciprocal));
        for (int divisor = 1; power.signum() != 0; divisor += 2) {
            sum = sum.add(power.divide(BigInteger.valueOf(divisor)));
            power = power.divide(BigInteger.valueOf(-reciprocal * reciprocal));
        }
        return sum;
    }

    /** For each exponent, the doubles nearest to multiples of pi/2, from the continued fraction of their ratio. */
    static List<Double> findWorstCaseAngles() {
        int bitCount = 1400;
        BigInteger halfPi = computeArctangent(5, bitCount).shiftLeft(3).subtract(computeArctangent(239, bitCount).shiftLeft(1));
        List<Double> angles = new ArrayList<>();
        for (int exponent = -52; exponent < 971; exponent += exponent < 60 ? 1 : 13) {
            BigInteger dividend = halfPi;
            BigInteger divisor = BigInteger.ONE.shiftLeft(bitCount + exponent).mod(halfPi);
            BigInteger previous = BigInteger.ZERO;
            for (BigInteger significand = BigInteger.ONE; significand.bitLength() <= 53; ) {
                if (significand.bitLength() > 40) angles.add(Math.scalb(significand.doubleValue(), exponent));
                BigInteger[] division = dividend.divideAndRemainder(divisor);
                BigInteger next = division[0].multiply(significand).add(previous);
                previous = significand;
                significand = next;
                dividend = divisor;
                divisor = division[1];
            }
        }
        return angles;
    }

    static boolean isAccurate(double actual, double expected, int maxUlps) {
        if (Double.compare(actual, expected) == 0) return true;
        return expected != 0 && Double.isFinite(expected) && Math.abs(actual - expected) <= maxUlps * Math.ulp(expected);
    }

    static void compareFunctions(String name, int maxUlps, List<double[]> inputs, DoubleBinaryOperator actual,
        DoubleBinaryOperator expected) {
        double[] firstResults = new double[inputs.size()];
        List<String> errors = new ArrayList<>();
        for (int pass = 0; pass < 2; pass++) {
            for (int index = 0; index < firstResults.length; index++) {
                double[] input = inputs.get(index);
                double result = actual.applyAsDouble(input[0], input[1]);
                if (pass == 0) firstResults[index] = result;
                if (pass == 0 ? !isAccurate(result, expected.applyAsDouble(input[0], input[1]), maxUlps)
                        : Double.compare(result, firstResults[index]) != 0) {
                    errors.add(Arrays.toString(input) + " gives " + result + " in pass " + pass);
                }
            }
        }
        System.out.println(name + ": " + (errors.isEmpty() ? "accurate" : errors.size() + " errors, first " + errors.get(0)));
    }

    static void compareFunctions(String name, int maxUlps, List<double[]> inputs, DoubleUnaryOperator actual,
        DoubleUnaryOperator expected) {
        compareFunctions(name, maxUlps, inputs, (x, y) -> actual.applyAsDouble(x), (x, y) -> expected.applyAsDouble(x));
    }

    static double computeExactFma(double x, double y) {
        if (!Double.isFinite(x) || !Double.isFinite(y) || x == 0 || y == 0) return x * y + 1;
        return new BigDecimal(x).multiply(new BigDecimal(y)).add(BigDecimal.ONE).round(new MathContext(120)).doubleValue();
    }

    public static void main(String[] arguments) {
        List<double[]> inputs = new ArrayList<>();
        for (double x : SPECIAL_VALUES) {
            for (double y : SPECIAL_VALUES) Collections.addAll(inputs, new double[][] {{x, y}, {x, -y}, {-x, y}, {-x, -y}});
        }
        Random random = new Random(1);
        for (int index = 0; index < 4000; index++) {
            inputs.add(new double[] {Math.scalb(random.nextDouble() - 0.5, random.nextInt(40) - 10), random.nextDouble() * 40 - 20});
        }
        List<double[]> angles = new ArrayList<>(inputs);
        for (double angle : findWorstCaseAngles()) angles.add(new double[] {angle, 0});

        compareFunctions("sin", 2, angles, x -> Math.sin(x), x -> StrictMath.sin(x));
        compareFunctions("cos", 2, angles, x -> Math.cos(x), x -> StrictMath.cos(x));
        compareFunctions("tan", 2, angles, x -> Math.tan(x), x -> StrictMath.tan(x));
        compareFunctions("exp", 2, inputs, x -> Math.exp(x), x -> StrictMath.exp(x));
        compareFunctions("log", 2, inputs, x -> Math.log(x), x -> StrictMath.log(x));
        compareFunctions("log10", 2, inputs, x -> Math.log10(x), x -> StrictMath.log10(x));
        compareFunctions("pow", 2, inputs, (x, y) -> Math.pow(x, y), (x, y) -> StrictMath.pow(x, y));
        compareFunctions("pow(x, 2)", 0, inputs, x -> Math.pow(x, 2), x -> x * x);
        compareFunctions("pow(x, 0.5)", 0, inputs, x -> Math.pow(x, 0.5), x -> StrictMath.pow(x, 0.5));
        compareFunctions("pow of integers", 0, inputs, (x, y) -> Math.pow((byte) x, (int) y & 7),
                (x, y) -> BigInteger.valueOf((byte) x).pow((int) y & 7).doubleValue());
        compareFunctions("sqrt", 0, inputs, x -> Math.sqrt(x),
            x -> StrictMath.pow(x, 0.5) == 0 ? x : x < 0 ? Double.NaN : StrictMath.pow(x, 0.5));
        compareFunctions("floor", 0, inputs, x -> Math.floor(x), x -> StrictMath.floor(x));
        compareFunctions("ceil", 0, inputs, x -> Math.ceil(x), x -> StrictMath.ceil(x));
        compareFunctions("rint", 0, inputs, x -> Math.rint(x), x -> StrictMath.rint(x));
        compareFunctions("abs", 0, inputs, x -> Math.abs(x), x -> x <= 0 ? 0 - x : x);
        compareFunctions("min", 0, inputs, (x, y) -> Math.min(x, y),
            (x, y) -> x != x || y != y ? Double.NaN : Double.compare(x, y) < 0 ? x : y);
        compareFunctions("max", 0, inputs, (x, y) -> Math.max(x, y),
            (x, y) -> x != x || y != y ? Double.NaN : Double.compare(x, y) > 0 ? x : y);
        compareFunctions("fma", 0, inputs.subList(1200, 2000), (x, y) -> Math.fma(x, y, 1),
            (x, y) -> computeExactFma(x, y));
    }
}
