// flags: -Xint
import java.lang.management.ManagementFactory;
import com.sun.management.ThreadMXBean;
import sun.misc.Unsafe;

/** The memory areas that store an object, a local variable, a static field and a string literal. */
public class Places {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static long counter;

    static class Point { int x, y; }

    /** Returns the heap bytes that action allocates, once its classes and constants are loaded. */
    static long measureAllocatedBytes(Runnable action) {
        long initialBytes = 0;
        for (int run = 0; run < 2; run++) {
            initialBytes = THREADS.getCurrentThreadAllocatedBytes();
            action.run();
        }
        return THREADS.getCurrentThreadAllocatedBytes() - initialBytes;
    }

    public static void main(String[] args) throws Exception {
        System.out.println("An object is in the heap: a header and two ints take "
            + measureAllocatedBytes(() -> new Point()) + " bytes.");
        System.out.println("A local is in its frame: two longs take "
            + measureAllocatedBytes(() -> { long a = 1, b = a; counter += b; }) + " bytes of heap.");

        var unsafe = Unsafe.class.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        Object holder = ((Unsafe) unsafe.get(null)).staticFieldBase(Places.class.getDeclaredField("counter"));
        System.out.println("A static is in the heap, inside the object for " + holder + ".");

        System.out.println("A literal is one heap object, made at its first use: later uses take "
            + measureAllocatedBytes(() -> "tile".length()) + " bytes.");
        String builtString = new StringBuilder("ti").append("le").toString();
        System.out.println("An equal string is that object: " + (builtString == "tile") + "; after intern(): "
            + (builtString.intern() == "tile") + ".");
    }
}
