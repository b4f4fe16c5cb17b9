// Shows that operands keep their values while the locals they came from change, across shuffles, branches and calls.
public class Operands {
    int count; long total; static int shared; static long sharedTotal;
    final int[] ints = new int[4]; final long[] longs = new long[4];

    static String formatArguments(int a, long b, Object c, double d, int e, Object f, long g) {
        System.gc(); return a + " " + b + " " + c + " " + d + " " + e + " " + f + " " + g;
    }
    static Object collectAndReturn(Object o) { System.gc(); return o; }
    static int throwException() { throw new IllegalStateException(); }

    public static void main(String[] args) {
        int i = 5;
        System.out.println(i + i++ + i * ++i - (i = 2) + i--);
        long l = 1L << 40;
        System.out.println(l + (l = 3) + l++ + (l <<= 33) + (l >>> i));
        Operands o = new Operands();
        System.out.println(o.count++ + (o.count += 7) * (o.total = 9) + o.total++ + (shared = o.count--) + (sharedTotal += shared));
        System.out.println((o.ints[o.count++ % 4] += 3) + (o.longs[i] = o.total) + o.longs[i]++ + (o.longs[i++] *= i) + o.ints[3]--);
        Object a = new StringBuilder("a"), b = new StringBuilder("b");
        System.out.println("" + a + (a = b) + collectAndReturn(a) + (b = collectAndReturn(new StringBuilder("c"))) + a
            + b);
        System.out.println(formatArguments(i, l, new StringBuilder("x"), 0.5, i++ > 0 ? i : -i, a == b ? null : a,
            l < 0 ? 1 : -70000L));
        int unchanged = 1;
        try { unchanged = throwException(); } catch (IllegalStateException e) { System.out.println(unchanged); }
        try { unchanged = o.ints[unchanged + 40000]; }
        catch (ArrayIndexOutOfBoundsException e) { System.out.println(unchanged); }
        for (int bound : new int[] {-32769, -32768, 32767, 32768}) {
            System.out.println((bound < -32768) + " " + (bound == 32767) + " " + (bound >= 32768) + " " + bound / -1 + " " + (bound + 3000000000L));
        }
    }
}
