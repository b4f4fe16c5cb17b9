import java.io.IOException;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;

/**
 * A session store that four threads serve at a fixed arrival rate, {@code -Dservice.rate=N} requests a second.
 *
 * <p>A request's latency runs from its scheduled arrival, not from when a thread started it. It includes the
 * queue that builds during a pause, which a client that waits for each response (a closed loop) would not measure.
 */
public class Service extends Workload {
    private static final int THREADS = 4;
    private static final int SESSIONS = 200_000;

    private final AtomicReferenceArray<long[][]> sessions = new AtomicReferenceArray<>(SESSIONS);
    private final long nanosBetweenArrivals = 1_000_000_000L / Long.getLong("service.rate", 5_000);

    @Override
    protected int steps() {
        return 50_000;
    }

    @Override
    protected void setUp() {
        for (int id = 0; id < SESSIONS; id++) sessions.set(id, createSession(id));
    }

    /** Renews some sessions and builds a response. The result is the same in whatever order requests are served. */
    @Override
    protected long step(int request) {
        long[][] response = new long[60][];
        long sum = 0;
        for (int n = 0; n < response.length; n++) {
            int id = (int) ((request * 2_654_435_761L + n * 40_503L) % SESSIONS);
            long[][] session = n % 6 == 0 ? sessions.getAndSet(id, createSession(id)) : sessions.get(id);
            response[n] = Arrays.copyOf(session[n % session.length], 100);
            sum += response[n][0];
        }
        return sum;
    }

    @Override
    protected long run(int requests, long measureFrom) throws InterruptedException, IOException {
        long[] latencies = new long[requests];
        AtomicInteger next = new AtomicInteger();
        AtomicLong checksum = new AtomicLong();
        long start = System.nanoTime();
        Thread[] threads = new Thread[THREADS];
        for (int t = 0; t < THREADS; t++) {
            threads[t] = new Thread(() -> {
                for (int request = next.getAndIncrement(); request < requests; request = next.getAndIncrement()) {
                    long arrivalNanos = start + request * nanosBetweenArrivals;
                    while (System.nanoTime() < arrivalNanos) LockSupport.parkNanos(arrivalNanos - System.nanoTime());
                    checksum.addAndGet(step(request));
                    latencies[request] = System.nanoTime() - arrivalNanos;
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();

        long warmupRequestCount = Math.min(requests - 1, Math.max(0, measureFrom - start) / nanosBetweenArrivals);
        printLatencies(Arrays.copyOfRange(latencies, (int) warmupRequestCount, requests));
        String outputDirectory = System.getProperty("workload.outputDirectory");
        if (outputDirectory != null) {
            SlowRequestLog slowRequests = new SlowRequestLog(requests - warmupRequestCount);
            for (int request = (int) warmupRequestCount; request < requests; request++) {
                slowRequests.recordRequest(start + request * nanosBetweenArrivals, latencies[request]);
            }
            slowRequests.writeFile(Paths.get(outputDirectory));
        }
        return checksum.get();
    }

    private static long[][] createSession(int id) {
        long[][] session = new long[4][10];
        for (long[] part : session) part[0] = id;
        return session;
    }

    private static void printLatencies(long[] latencies) {
        Arrays.sort(latencies);
        System.err.println("request_p50_ns " + getPercentile(latencies, 5000));
        System.err.println("request_p90_ns " + getPercentile(latencies, 9000));
        System.err.println("request_p99_ns " + getPercentile(latencies, 9900));
        System.err.println("request_p999_ns " + getPercentile(latencies, 9990));
        System.err.println("request_p9999_ns " + getPercentile(latencies, 9999));
        System.err.println("request_max_ns " + getPercentile(latencies, 10_000));
        System.err.println("request_count " + latencies.length);
        System.err.println("longest_step_ns " + getPercentile(latencies, 10_000));
    }

    private static long getPercentile(long[] sorted, long basisPoints) {
        return sorted[(int) ((sorted.length * basisPoints + 9999) / 10_000) - 1];
    }
}
