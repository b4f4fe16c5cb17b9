// flags: -Xmx32m -Xss256k -XX:MaxMetaspaceSize=24m -XX:MaxDirectMemorySize=4m
import java.nio.ByteBuffer;
import java.util.*;

/** Each runtime area has a limit and an error of its own, and the program can continue afterwards. */
public class Overflows {
    static final List<Object> retained = new ArrayList<>();

    static class Loader extends ClassLoader {
        Class<?> defineClass(byte[] b) { return defineClass(null, b, 0, b.length); }
    }

    static void recurse() { recurse(); }

    static void exceedLimit(String limit, Runnable step) {
        try {
            while (true) step.run();
        } catch (VirtualMachineError error) {
            retained.clear();
            System.out.printf("%-20s %s%n", limit, error.toString().replaceAll(" \\(allocated.*", ""));
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Overflows.class.getResourceAsStream("Overflows.class").readAllBytes();
        exceedLimit("-Xss", Overflows::recurse);
        exceedLimit("-Xmx", () -> retained.add(new byte[100_000]));
        exceedLimit("an array's length", () -> retained.add(new byte[Integer.MAX_VALUE]));
        exceedLimit("MaxMetaspaceSize", () -> retained.add(new Loader().defineClass(bytes)));
        exceedLimit("MaxDirectMemorySize", () -> retained.add(ByteBuffer.allocateDirect(1 << 20)));
    }
}
