// flags: -XX:+UseCountingGC
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;

/** The barriers of counting_collector.cpp see each access exactly once. Every store overwrites the probe with itself. */
public class DefaultOperations {
    static final long PROBE_MAGIC = 0x6261727269657273L;
    static final int LOAD = 1, STORE = 4, COUNTER_COUNT = 11, ITERATION_COUNT = 1000;
    static final VarHandle COUNTERS = MethodHandles.arrayElementVarHandle(long[].class);

    interface Operation {
        Object run(DefaultOperations fixture, Object probe);
    }

    Object field;
    Object[] array;
    AtomicReference<Object> atomic;
    WeakReference<Object> weak;

    static void countAccesses(String name, Operation operation) {
        long[] probe = new long[COUNTER_COUNT];
        probe[0] = PROBE_MAGIC;
        DefaultOperations fixture = new DefaultOperations();
        fixture.field = probe;
        fixture.array = new Object[] {probe, probe, probe};
        fixture.atomic = new AtomicReference<>(probe);
        fixture.weak = new WeakReference<>(probe);
        long loadCount = 0, storeCount = 0;
        for (int i = 0; i < ITERATION_COUNT; i++) {
            // Volatile, because the JIT does not know that a barrier writes the counters.
            COUNTERS.setVolatile(probe, LOAD, 0L);
            COUNTERS.setVolatile(probe, STORE, 0L);
            if (operation.run(fixture, probe) != probe) throw new AssertionError(name);
            loadCount += (long) COUNTERS.getVolatile(probe, LOAD);
            storeCount += (long) COUNTERS.getVolatile(probe, STORE);
        }
        System.out.printf("%s: %d loads, %d stores%n", name, loadCount, storeCount);
    }

    public static void main(String[] args) {
        countAccesses("load", (f, probe) -> f.field);
        countAccesses("store", (f, probe) -> f.field = probe);
        countAccesses("weak load", (f, probe) -> f.weak.get());
        countAccesses("compare and set", (f, probe) -> f.atomic.compareAndSet(probe, probe) ? probe : null);
        countAccesses("failed compare and set", (f, probe) -> f.atomic.compareAndSet(null, probe) ? null : probe);
        countAccesses("array copy", (f, probe) -> {
            System.arraycopy(f.array, 0, f.array, 1, 2);
            return probe;
        });
    }
}
