import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;

/** Times one service of the VM: {@code Platform NAME SIZE} prints milliseconds, and no arguments lists the names. */
public class Platform {
    interface Job { void run(int size) throws Throwable; }

    static class Loader extends ClassLoader {
        Class<?> defineClass(byte[] b) { return defineClass(null, b, 0, b.length); }
    }
    public static class Plugin { static int sum; static { for (int i = 0; i < 9; i++) sum += i; } }

    static volatile Object sink;
    static long counter;
    static long startNanos;

    public static int add(int a, int b) { return a + b; }
    static void throwAtDepth(int depth) { if (depth == 0) throw new IllegalStateException(); throwAtDepth(depth - 1); }
    static int collectAtDepth(int depth) {
        if (depth > 0) return collectAtDepth(depth - 1) + 1; System.gc(); return new Throwable().getStackTrace().length;
    }
    static Object[] buildTree(int nodeCount) { return nodeCount == 0
        ? null : new Object[] {buildTree(nodeCount / 2), buildTree((nodeCount - 1) / 2)}; }

    static void runInThreads(int threadCount, long stackBytes, Job job) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < threadCount; i++) {
            threads.add(new Thread(null, () -> { try { job.run(0); } catch (Throwable t) { t.printStackTrace(); System.exit(1); } }, "job", stackBytes));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }

    static Map<String, Job> createJobs() {
        Map<String, Job> jobs = new LinkedHashMap<>();
        jobs.put("class-loading", size -> {
            byte[] bytes = Platform.class.getResourceAsStream("Platform$Plugin.class").readAllBytes();
            for (int i = 0; i < 3000 * size; i++) sink = new Loader().defineClass(bytes).getConstructor().newInstance();
        });
        jobs.put("exceptions", size -> {
            for (int i = 0; i < 50_000 * size; i++) try { throwAtDepth(10); }
            catch (IllegalStateException e) { sink = e; }
        });
        jobs.put("stack-traces", size -> { for (int i = 0; i < 20_000 * size; i++) sink = new Throwable().getStackTrace(); });
        jobs.put("reflection", size -> {
            Method add = Platform.class.getMethod("add", int.class, int.class);
            for (int i = 0; i < 3_000_000 * size; i++) counter += (int) add.invoke(null, i & 63, 1);
        });
        jobs.put("method-handles", size -> {
            MethodHandle add = MethodHandles.lookup().findStatic(Platform.class, "add", MethodType.methodType(int.class, int.class, int.class));
            for (int i = 0; i < 5_000_000 * size; i++) counter += (int) add.invokeExact(i, 1);
        });
        jobs.put("jni-calls", size -> { for (int i = 0; i < 2_000_000 * size; i++) counter += (long) StrictMath.expm1(i & 1); });
        jobs.put("jni-arrays", size -> {
            var checksum = new java.util.zip.Adler32();
            var deflater = new java.util.zip.Deflater();
            byte[] bytes = new byte[64];
            for (int i = 0; i < 300_000 * size; i++) { deflater.setInput(bytes); deflater.deflate(bytes); checksum.update(bytes); }
        });
        jobs.put("contended-locks", size -> runInThreads(4, 0, unused -> {
            for (int i = 0; i < 1_000_000 * size; i++) synchronized (Platform.class) { counter++; }
        }));
        jobs.put("wait-notify", size -> runInThreads(2, 0, unused -> {
            synchronized (Platform.class) {
                for (int i = 0; i < 5000 * size; i++) { Platform.class.notify(); Platform.class.wait(); }
                Platform.class.notify();
            }
        }));
        jobs.put("threads", size -> {
            CountDownLatch startLatch = new CountDownLatch(1000 * size);
            runInThreads(1000 * size, 0,
                unused -> { startLatch.countDown(); startLatch.await(); sink = new byte[50_000]; });
        });
        jobs.put("deep-stacks", size ->
            runInThreads(1, 1L << 29, unused -> { for (int i = 0; i < 10; i++) collectAtDepth(100_000 * size); }));
        jobs.put("interning", size -> { for (int i = 0; i < 300_000 * size; i++) sink = Integer.toString(i).intern(); });
        jobs.put("full-collections", size -> {
            sink = buildTree(1_000_000 * size);
            startNanos = System.nanoTime();
            for (int i = 0; i < 3; i++) System.gc();
        });
        jobs.put("heap-dumps", size -> {
            sink = buildTree(500_000 * size);
            Path dumpFile = Files.createTempDirectory("benchmark").resolve("heap.hprof");
            startNanos = System.nanoTime();
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dumpFile.toString(), true);
            Files.delete(dumpFile);
            Files.delete(dumpFile.getParent());
        });
        jobs.put("logging", size -> { for (int i = 0; i < 300_000 * size; i++) sink = new byte[2000]; });
        return jobs;
    }

    public static void main(String[] args) throws Throwable {
        Map<String, Job> jobs = createJobs();
        if (args.length == 0) {
            System.out.println(String.join(" ", jobs.keySet()));
            return;
        }
        startNanos = System.nanoTime();
        jobs.get(args[0]).run(Integer.parseInt(args[1]));
        System.out.println((System.nanoTime() - startNanos) / 1e6);
    }
}
