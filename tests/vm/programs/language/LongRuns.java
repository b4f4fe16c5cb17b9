// flags: -Xint -Xss256k
import java.util.*;

// Runs every kind of instruction a million times on a small stack. A handler that called the next one, where it should
// jump to it, would overflow the native stack.
public class LongRuns {
    static volatile Object sink; static volatile long counter; static double doubleSum; static Object plainReference;
    volatile int flag; Object link; byte byteField; char charField; short shortField; boolean booleanField;
    interface Shape { int sides(); }
    record Square(int sides) implements Shape {}
    record Triangle(int sides) implements Shape {}
    synchronized int addLocked(int a, long b, double c, Object d, int e) { return a + e; }
    static final RuntimeException THROWN = new RuntimeException();
    static void throwException() { throw THROWN; }

    public static void main(String[] args) {
        LongRuns self = new LongRuns();
        Shape[] shapes = {new Square(4), new Triangle(3)};
        var weak = new java.lang.ref.WeakReference<>(self);
        long sum = 0;
        for (int i = 1; i <= 1_000_000; i++) {
            byte[] bytes = {(byte) i}; char[] chars = {(char) i}; short[] shorts = {(short) i}; boolean[] booleans =
                {i > 9};
            long[] longs = {i}; float[] floats = {i}; double[] doubles = {i}; int[][] grid = new int[1][1];
            sum += bytes[0] + chars[0] + shorts[0] + longs[0] / i + (long) (floats[0] % 7) + (int) (doubles[0] % 5 * -floats[0] / 3) + grid[0].length;
            sum += (i << 3 ^ i >> 1 | i >>> 2 & sum % i) + (booleans[0] ? sum >>> 60 : -i % 3)
                + (floats[0] < doubles[0] ? 1 : 0);
            sink = plainReference = self.link = shapes[i & 1] = shapes[i & 1];
            counter++; doubleSum += i; self.flag = self.byteField =
                (byte) (self.charField = (char) (self.shortField = (short) i)); self.booleanField = !self.booleanField;
            sum += ((Shape) sink).sides() + (plainReference instanceof Square s ? s.sides() : 0)
                + (plainReference instanceof Runnable ? 1 : 0) + self.addLocked(i, sum, doubleSum, self, 1);
            switch (i % 4) { case 0: case 1: case 2: sum++; }
            switch (i) { case 10: case 100_000: sum--; }
            try { throwException(); } catch (RuntimeException e) { sum += weak.get() == self ? 1 : 0; }
            try { sum += i / (i % 50_000); } catch (ArithmeticException e) { sum++; }
            String text = new StringBuilder().append('n').append("o").toString() + i;
            sum += text.charAt(1) + text.length() + text.hashCode() + text.indexOf('1') + text.compareTo("no") + (text.equals("no7") ? 1 : 0);
            sum += Math.max(i, 7) + Math.abs(-sum % 9) + (int) Math.sqrt(i) + Long.bitCount(sum) + new String(text.toCharArray()).length();
            Arrays.fill(bytes, (byte) 1); System.arraycopy(bytes, 0, bytes.clone(), 0, 1);
            sum += Objects.requireNonNull(self).getClass() == LongRuns.class ? Objects.checkIndex(1, 2) : 0;
        }
        System.out.println(sum + " " + counter);
    }
}
