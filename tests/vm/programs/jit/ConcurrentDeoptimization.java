import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/** Compiled code is invalidated while other threads run it. None of them may use the old assumption afterwards. */
public class ConcurrentDeoptimization {
    static class Base {
        int getValue() {
            return 0;
        }
    }

    static class First extends Base {
        @Override
        int getValue() {
            return 1;
        }
    }

    static class Second extends Base {
        @Override
        int getValue() {
            return 1;
        }
    }

    public static class Unloadable implements IntSupplier {
        @Override
        public int getAsInt() {
            return 1;
        }
    }

    static final int WARMUP_ITERATIONS = 10_000;
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static final AtomicInteger staleCount = new AtomicInteger();
    static final AtomicInteger warmThreadCount = new AtomicInteger();
    static volatile Base receiver = new Base();
    static volatile IntSupplier supplier;
    static volatile int publishedTarget;
    static volatile boolean isDone;

    static List<Thread> startThreads(Runnable... bodies) {
        List<Thread> threads = new ArrayList<>();
        for (Runnable body : bodies) threads.add(new Thread(body));
        threads.forEach(Thread::start);
        return threads;
    }

    static List<Thread> startAndWarmUp(Runnable body) throws InterruptedException {
        isDone = false;
        warmThreadCount.set(0);
        List<Thread> threads = startThreads(body, body);
        while (warmThreadCount.get() < threads.size()) Thread.sleep(1);
        return threads;
    }

    static void finishScenario(String name, List<Thread> threads) throws InterruptedException {
        isDone = true;
        for (Thread thread : threads) thread.join();
        System.out.println(name + ": stale results: " + staleCount.getAndSet(0));
    }

    static void callReceiver() {
        Base original = receiver;
        for (long iteration = 0; ; iteration++) {
            if (iteration == WARMUP_ITERATIONS) warmThreadCount.incrementAndGet();
            Base current = receiver;
            int value = current.getValue();
            if (current != original) {
                if (value != 1) staleCount.incrementAndGet();
                return;
            }
        }
    }

    static void publishInstance(String name) {
        try {
            receiver = (Base) Class.forName("ConcurrentDeoptimization$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    static void callSite() {
        try {
            for (long iteration = 0; !isDone; iteration++) {
                if (iteration == WARMUP_ITERATIONS) warmThreadCount.incrementAndGet();
                int minimum = publishedTarget;
                if ((int) INVOKER.invokeExact() < minimum) staleCount.incrementAndGet();
            }
        } catch (Throwable unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    static int callSupplier() {
        return supplier.getAsInt();
    }

    static void callSupplierUntilDone() {
        for (long iteration = 0; !isDone; iteration++) {
            if (iteration == WARMUP_ITERATIONS) warmThreadCount.incrementAndGet();
            if (callSupplier() != 1) staleCount.incrementAndGet();
        }
    }

    static WeakReference<Class<?>> publishUnloadableSupplier() throws Exception {
        try (InputStream input = Unloadable.class.getResourceAsStream("ConcurrentDeoptimization$Unloadable.class")) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(input.readAllBytes(), true).lookupClass();
            supplier = (IntSupplier) type.getConstructor().newInstance();
            return new WeakReference<>(type);
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = startAndWarmUp(ConcurrentDeoptimization::callReceiver);
        Thread.sleep(200);
        threads.addAll(startThreads(() -> publishInstance("First"), () -> publishInstance("Second")));
        finishScenario("new subclasses", threads);

        threads = startAndWarmUp(ConcurrentDeoptimization::callSite);
        for (int target = 1; target <= 10; target++) {
            Thread.sleep(30);
            SITE.setTarget(MethodHandles.constant(int.class, target));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
            publishedTarget = target;
        }
        finishScenario("call site targets", threads);

        // The compiled caller may inline the unloadable class beside the permanent one, and so outlive it on a stack.
        supplier = new Unloadable();
        for (int call = 0; call < 100; call++) callSupplier();
        WeakReference<Class<?>> unloadable = publishUnloadableSupplier();
        threads = startAndWarmUp(ConcurrentDeoptimization::callSupplierUntilDone);
        Thread.sleep(200);
        supplier = new Unloadable();
        Thread.sleep(20);
        for (int attempt = 0; attempt < 3 && unloadable.get() != null; attempt++) System.gc();
        finishScenario("class unloading", threads);
    }
}
