import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.PriorityQueue;

/** Retains the slowest 1% of a run's requests. Recording allocates nothing. Not thread-safe. */
final class SlowRequestLog {
    private static final int MAX_CAPACITY = 100_000;

    private static final class Entry implements Comparable<Entry> {
        long arrivalNanos;
        long latencyNanos = -1; // negative while the entry is unused

        @Override
        public int compareTo(Entry other) {
            return Long.compare(latencyNanos, other.latencyNanos);
        }
    }

    private final PriorityQueue<Entry> entries = new PriorityQueue<>();

    SlowRequestLog(long requestCount) {
        while (entries.size() < Math.min(requestCount / 100 + 1, MAX_CAPACITY)) entries.add(new Entry());
    }

    /** {@code arrivalNanos} is on the clock of {@link System#nanoTime}. */
    void recordRequest(long arrivalNanos, long latencyNanos) {
        if (latencyNanos <= entries.peek().latencyNanos) return;
        Entry entry = entries.remove();
        entry.arrivalNanos = arrivalNanos;
        entry.latencyNanos = latencyNanos;
        entries.add(entry);
    }

    void addAll(SlowRequestLog other) {
        for (Entry entry : other.entries) recordRequest(entry.arrivalNanos, entry.latencyNanos);
    }

    /** Writes slow_requests.csv in {@code directory}. */
    void writeFile(Path directory) throws IOException {
        long epochOffsetNanos = measureEpochOffsetNanos();
        try (PrintWriter writer = new PrintWriter(Files.newBufferedWriter(directory.resolve("slow_requests.csv")))) {
            writer.println("start_epoch_ms,latency_ms");
            for (Entry entry : entries) {
                if (entry.latencyNanos < 0) continue;
                writer.print(formatMillis(entry.arrivalNanos + epochOffsetNanos));
                writer.print(',');
                writer.println(formatMillis(entry.latencyNanos));
            }
            if (writer.checkError()) throw new IOException("cannot write slow_requests.csv in " + directory);
        }
    }

    /** Unix time minus System.nanoTime(). A delay between the two reads lowers a sample, so the maximum is taken. */
    static long measureEpochOffsetNanos() {
        long offsetNanos = Long.MIN_VALUE;
        for (int sample = 0; sample < 100; sample++) {
            Instant now = Instant.now();
            long steadyNanos = System.nanoTime();
            offsetNanos = Math.max(offsetNanos, now.getEpochSecond() * 1_000_000_000 + now.getNano() - steadyNanos);
        }
        return offsetNanos;
    }

    private static String formatMillis(long nanos) {
        return BigDecimal.valueOf(nanos, 6).toPlainString();
    }
}
