import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Makes the named method hot. Prints the sum of its results, and the bytes that a call allocates once it is compiled. */
public class Optimized {
    static class Base {
        int value = 3;
        Base next;

        int getValue() {
            return value;
        }
    }

    static final class Point implements Cloneable {
        int x;
        int y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        Point copy() throws CloneNotSupportedException {
            return (Point) clone();
        }
    }

    static final int[] TABLE = new int[100];
    static final MethodHandle TRIPLE;
    static Base base = new Base();
    static IntSupplier supplier = () -> 4;
    static int[] numbers = new int[100];

    static {
        try {
            TRIPLE = MethodHandles.lookup().findStatic(Optimized.class, "triple", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int triple(int n) {
        return 3 * n;
    }

    static int callTriple(int n) {
        return triple(n) + 1;
    }

    static boolean isSmall(int n) {
        if (n % 3 == 0) return false;
        base.value++;
        return true;
    }

    public static int callStatic(int n) {
        return callTriple(n);
    }

    public static int callVirtual(int n) {
        return base.getValue() + n;
    }

    public static int callInterface(int n) {
        return supplier.getAsInt() + n;
    }

    public static int callHandle(int n) throws Throwable {
        return (int) TRIPLE.invokeExact(n);
    }

    public static int allocateLambda(int n) {
        IntUnaryOperator add = x -> x + n;
        return add.applyAsInt(5);
    }

    public static int callIntrinsic(int n) {
        return Integer.bitCount(n);
    }

    public static int divideByConstant(int n) {
        return n / TABLE.length;
    }

    public static int repeatSubexpression(int n) {
        return (n * n) ^ (n * n + 1);
    }

    public static int repeatLoad(int n) {
        Base object = base;
        return object.value * n + object.value;
    }

    public static int testBoolean(int n) {
        if (isSmall(n)) numbers[0]++;
        return n;
    }

    public static int selectValue(int n) {
        return (n & 1) == 0 ? n + 1 : n >> 1;
    }

    public static int sumArray(int n) {
        int[] array = numbers;
        int sum = 0;
        for (int i = 0; i < 90 + (n & 7); i++) sum += array[i] + n * n;
        return sum;
    }

    public static int allocatePoint(int n) {
        Point point = new Point(n, 2);
        return point.x * point.y;
    }

    public static int clonePoint(int n) throws CloneNotSupportedException {
        return new Point(n, 2).copy().x;
    }

    public static int lockPoint(int n) {
        Point point = new Point(n, 2);
        synchronized (point) {
            return point.x;
        }
    }

    public static int storeIntoNewObject(int n) {
        Base oldObject = base;
        Base newObject = new Base();
        newObject.next = oldObject;
        oldObject.next = newObject;
        return n;
    }

    public static int hasTrace(int n) {
        try {
            return numbers[-1];
        } catch (ArrayIndexOutOfBoundsException e) {
            return e.getStackTrace().length > 0 ? 1 : 0;
        }
    }

    public static void main(String[] args) throws Throwable {
        int callCount = 30_000;
        Method method = Optimized.class.getMethod(args[0], int.class);
        MethodHandle handle = MethodHandles.lookup().unreflect(method);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long sum = 0;
        long allocatedBytes = 0;
        for (int n = 0; n < 2 * callCount; n++) {
            if (n == callCount) allocatedBytes = threads.getCurrentThreadAllocatedBytes();
            sum += (int) handle.invokeExact(n);
        }
        allocatedBytes = threads.getCurrentThreadAllocatedBytes() - allocatedBytes;
        System.out.println("sum " + sum + " bytes " + allocatedBytes / callCount);
    }
}
