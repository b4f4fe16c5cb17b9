import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

// The library methods that a VM implements as intrinsics agree with plain loops, cold and hot.
public class LibraryLoops {
    static final Random random = new Random(7);
    static final double[] EDGE_VALUES = {0, -0.0, 1, -1, 0.5, 2, -2, 3, 1e300, Double.MIN_VALUE, Double.NaN, 1 / 0.0,
        -1 / 0.0};
    static final String[] WORDS = {"a", "b", "c"};
    static int checkCount;

    static class Cell implements Cloneable {
        long number = random.nextLong();
        boolean flag = random.nextBoolean();
        Object other = new Object();
        Cell copy() throws CloneNotSupportedException { return (Cell) clone(); }
    }

    static void assertTrue(boolean condition, String label) {
        checkCount++;
        if (!condition) throw new AssertionError(label + " at check " + checkCount);
    }

    static char[] createRandomChars(int length) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = (char) ('a' + random.nextInt(2));
        if (length > 0 && random.nextBoolean()) chars[random.nextInt(length)] = random.nextBoolean() ? '\u00e9' : '\u20ac';
        return chars;
    }

    static void testStrings(char[] chars, char[] pattern, int fromIndex) {
        String string = new String(chars);
        int hash = 0, expectedIndex = -1, asciiLength = 0;
        for (char c : chars) hash = 31 * hash + c;
        for (int index = chars.length - pattern.length; index >= Math.max(fromIndex, 0); index--) {
            int matchLength = 0;
            while (matchLength < pattern.length && chars[index + matchLength] == pattern[matchLength]) matchLength++;
            if (matchLength == pattern.length) expectedIndex = index;
        }
        while (asciiLength < chars.length && chars[asciiLength] < 128) asciiLength++;
        assertTrue(string.hashCode() == hash, "hashCode");
        assertTrue(string.indexOf(new String(pattern), fromIndex) == expectedIndex, "indexOf");
        assertTrue(Arrays.equals(string.toCharArray(), chars), "compress and inflate");
        assertTrue((string + '\u20ac').substring(0, chars.length).equals(string), "inflate and compress bytes");
        ByteBuffer bytes = ByteBuffer.allocate(chars.length);
        StandardCharsets.US_ASCII.newEncoder().encode(CharBuffer.wrap(chars), bytes, true);
        assertTrue(bytes.position() == asciiLength
            && (asciiLength == 0 || bytes.get(asciiLength - 1) == chars[asciiLength - 1]), "encode");
        assertTrue(ByteBuffer.allocateDirect(asciiLength).put(bytes.array(), 0,
            asciiLength).flip().equals(bytes.flip()), "copyMemory");
    }

    static void assertWithinUlp(double actual, double expected, String label) {
        boolean isFiniteNonzero = Double.isFinite(expected) && expected != 0;
        assertTrue(isFiniteNonzero
            ? Math.abs(actual - expected) <= Math.ulp(expected) : Double.compare(actual, expected) == 0, label);
    }

    static void testMath(double x, double y) {
        assertWithinUlp(Math.sin(x), StrictMath.sin(x), "sin");
        assertWithinUlp(Math.cos(x), StrictMath.cos(x), "cos");
        assertWithinUlp(Math.tan(x), StrictMath.tan(x), "tan");
        assertWithinUlp(Math.exp(x), StrictMath.exp(x), "exp");
        assertWithinUlp(Math.log(x), StrictMath.log(x), "log");
        assertWithinUlp(Math.pow(x, y), StrictMath.pow(x, y), "pow");
        if (Math.abs(x) > 1e9 || Math.abs(y) > 1e9 || Math.abs(y) < 1e-9 || Double.isNaN(x + y)) return;
        BigDecimal exactX = new BigDecimal(x), exactY = new BigDecimal(y);
        assertTrue(Double.compare(x % y, Math.copySign(exactX.remainder(exactY).doubleValue(), x)) == 0, "remainder");
        assertTrue(Math.fma(x, y, -x * y) == exactX.multiply(exactY).add(new BigDecimal(-x * y)).doubleValue(), "fma");
    }

    static void testClones() throws CloneNotSupportedException {
        Cell cell = new Cell(), copy = cell.copy();
        assertTrue(copy != cell && copy.number == cell.number && copy.flag == cell.flag && copy.other == cell.other,
            "clone");
        String[] words = WORDS.clone();
        assertTrue(words != WORDS && Arrays.equals(words, WORDS), "array clone");
        WORDS[random.nextInt(3)] = "" + checkCount;
    }

    public static void main(String[] args) throws Exception {
        for (double x : EDGE_VALUES) for (double y : EDGE_VALUES) testMath(x, y);
        for (int round = 0; round < 5000; round++) {
            testStrings(createRandomChars(round % 1000 == 0 ? 200_000 : random.nextInt(600)),
                createRandomChars(1 + random.nextInt(6)), random.nextInt(20) - 2);
            testMath(random.nextInt(2000) - 500, random.nextInt(40) - 10);
            testMath(random.nextGaussian() * 30, random.nextGaussian() * 3);
            testClones();
        }
        System.out.println(checkCount + " checks hold");
    }
}
