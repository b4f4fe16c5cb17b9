import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.function.IntUnaryOperator;

/** Makes many short-lived classes hot. Prints the sum of their results, and the peak code cache usage. */
public class Churn {
    public static class Hot implements IntUnaryOperator {
        @Override
        public int applyAsInt(int n) {
            return Integer.toString(n).length() + Long.toString(n, 7).hashCode();
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = Churn.class.getResourceAsStream("Churn$Hot.class")) {
            bytes = in.readAllBytes();
        }
        var codePools = ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool ->
            pool.getName().startsWith("Code")).toList();
        long sum = 0;
        long peakCodeBytes = 0;
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            IntUnaryOperator hot = (IntUnaryOperator) type.getConstructor().newInstance();
            for (int n = 0; n < 200; n++) sum += hot.applyAsInt(n * round);
            if (round % 500 == 0) System.gc();
            for (var pool : codePools) peakCodeBytes = Math.max(peakCodeBytes, pool.getUsage().getUsed());
        }
        System.out.println("sum " + sum + " bytes " + peakCodeBytes);
    }
}
