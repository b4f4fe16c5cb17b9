import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;

/**
 * Runs a workload's steps as requests that arrive on a fixed schedule: {@code java OpenLoop NAME SCALE}.
 *
 * <p>A request's latency runs from its scheduled arrival, so it includes the queue that builds during a stall. Each
 * thread has its own instance of the workload and serves every Nth request, so the checksum depends only on the request
 * and thread counts. The system properties, each with the prefix {@code workload.}:
 *
 * <ul>
 *   <li>{@code rate}: requests per second, over all threads. 0 runs them back to back and prints the capacity.
 *   <li>{@code threads}: 1 by default.
 *   <li>{@code requests}: the measured requests; by default the workload's steps times SCALE.
 *   <li>{@code warmupRequests}: by default half of {@code requests}.
 *   <li>{@code outputDirectory}: receives requests.hlog, in nanoseconds, and slow_requests.csv.
 * </ul>
 */
public final class OpenLoop {
    private static final int WARMUP_BATCH_COUNT = 20;
    // The time for the lab to see the start marker, and for the threads to wake up.
    private static final long START_DELAY_NANOS = 50_000_000;
    private static final long MAX_LATENCY_NANOS = 24 * 3600 * 1_000_000_000L;

    private final Class<? extends Workload> workloadClass;
    private final double scale;
    private final double rate = Double.parseDouble(System.getProperty("workload.rate", "0"));
    private final double intervalNanos = rate > 0 ? 1e9 / rate : 0;
    private final int threadCount = Integer.getInteger("workload.threads", 1);
    private long startNanos; // of the measured schedule; published by warmupBarrier

    private final Phaser warmupBarrier = new Phaser(threadCount) {
        @Override
        protected boolean onAdvance(int phase, int partyCount) {
            System.err.println("warm-up done");
            startNanos = System.nanoTime() + START_DELAY_NANOS;
            return true;
        }
    };

    /** The measurements of one thread, or their sum. */
    private static final class Recorder {
        final Histogram histogram = new Histogram(MAX_LATENCY_NANOS, 3);
        final SlowRequestLog slowRequests;
        long longestStepNanos;
        long endNanos;

        Recorder(long requestCount) {
            slowRequests = new SlowRequestLog(requestCount);
        }

        void recordRequest(long arrivalNanos, long beginNanos) {
            endNanos = System.nanoTime();
            longestStepNanos = Math.max(longestStepNanos, endNanos - beginNanos);
            histogram.recordValue(endNanos - arrivalNanos);
            slowRequests.recordRequest(arrivalNanos, endNanos - arrivalNanos);
        }

        void addAll(Recorder other) {
            histogram.add(other.histogram);
            slowRequests.addAll(other.slowRequests);
            longestStepNanos = Math.max(longestStepNanos, other.longestStepNanos);
            if (other.histogram.getTotalCount() > 0) endNanos = Math.max(endNanos, other.endNanos);
        }
    }

    private final class Worker extends Thread {
        private final int threadIndex;
        private Workload workload;
        private int nextStep;
        long checksum;
        Recorder recorder;

        Worker(int threadIndex) {
            super("requests-" + threadIndex);
            this.threadIndex = threadIndex;
        }

        @Override
        public void run() {
            try {
                // A workload may bind state to the thread that constructs it.
                workload = workloadClass.getDeclaredConstructor().newInstance();
                workload.setUp();
                long requestCount = Long.getLong("workload.requests", Math.max(1, (long) (workload.steps() * scale)));
                recorder = new Recorder(requestCount);
                runWarmup(Long.getLong("workload.warmupRequests", requestCount / 2));
                warmupBarrier.arriveAndAwaitAdvance();
                waitUntil(startNanos);
                serveRequests(requestCount, startNanos, recorder);
            } catch (Exception exception) {
                throw new IllegalStateException(exception);
            }
        }

        /** Several calls let the measured call start in compiled code. Each one discards the previous backlog. */
        private void runWarmup(long requestCount) throws Exception {
            Recorder discarded = new Recorder(requestCount);
            long batchSize = threadCount * (requestCount / WARMUP_BATCH_COUNT / threadCount + 1);
            for (long remaining = requestCount; remaining > 0; remaining -= batchSize) {
                serveRequests(Math.min(batchSize, remaining), System.nanoTime(), discarded);
            }
        }

        private void serveRequests(long requestCount, long firstArrivalNanos, Recorder target) throws Exception {
            for (long request = threadIndex; request < requestCount; request += threadCount) {
                long arrivalNanos = firstArrivalNanos + (long) (request * intervalNanos);
                long beginNanos = waitUntil(arrivalNanos);
                checksum = checksum * 31 + workload.step(nextStep++);
                target.recordRequest(rate > 0 ? arrivalNanos : beginNanos, beginNanos);
            }
        }
    }

    private OpenLoop(String workloadName, double scale) throws ClassNotFoundException {
        workloadClass = Class.forName(workloadName).asSubclass(Workload.class);
        this.scale = scale;
    }

    /** Returns the current time. It parks, because spinning would count as CPU time and compete with the collector. */
    private static long waitUntil(long deadlineNanos) {
        long now = System.nanoTime();
        for (; now < deadlineNanos; now = System.nanoTime()) LockSupport.parkNanos(deadlineNanos - now);
        return now;
    }

    private void runWorkers() throws InterruptedException, IOException {
        List<Worker> workers = new ArrayList<>();
        while (workers.size() < threadCount) workers.add(new Worker(workers.size()));
        for (Worker worker : workers) worker.start();
        for (Worker worker : workers) worker.join();

        Recorder total = workers.get(0).recorder;
        long checksum = workers.get(0).checksum;
        for (Worker worker : workers.subList(1, threadCount)) {
            total.addAll(worker.recorder);
            checksum = checksum * 31 + worker.checksum;
        }
        System.out.println("checksum " + checksum);
        System.err.println("longest_step_ns " + total.longestStepNanos);
        if (rate > 0) {
            writeResults(total, Paths.get(System.getProperty("workload.outputDirectory", ".")));
        } else {
            double elapsedSeconds = (total.endNanos - startNanos) / 1e9;
            System.err.println("capacity_per_s " + total.histogram.getTotalCount() / elapsedSeconds);
        }
    }

    private void writeResults(Recorder total, Path directory) throws IOException {
        total.slowRequests.writeFile(directory);
        long startEpochMillis = (startNanos + SlowRequestLog.measureEpochOffsetNanos()) / 1_000_000;
        double durationNanos = Math.max(total.endNanos - startNanos, total.histogram.getTotalCount() * intervalNanos);
        try (PrintStream output = new PrintStream(directory.resolve("requests.hlog").toFile())) {
            HistogramLogWriter writer = new HistogramLogWriter(output);
            writer.outputLogFormatVersion();
            writer.outputStartTime(startEpochMillis);
            writer.outputLegend();
            writer.outputIntervalHistogram(0, durationNanos / 1e9, total.histogram);
            if (output.checkError()) throw new IOException("cannot write requests.hlog in " + directory);
        }
    }

    public static void main(String[] args) throws Exception {
        // Without the exit, the other workers would wait at the barrier forever.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            try {
                System.err.print("Exception in thread \"");
                System.err.print(thread.getName());
                System.err.print("\" ");
                failure.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(1);
            }
        });
        new OpenLoop(args[0], Double.parseDouble(args[1])).runWorkers();
    }
}
