/** A sliding window kept as one linked list: tracing it cannot be parallelized, and every node dies after promotion. */
public class Window extends Workload {
    private static final int LENGTH = 2_000_000;

    private static final class Sample {
        final long value;
        final byte[] source = new byte[16];
        Sample next;

        Sample(long value) {
            this.value = value;
        }
    }

    private Sample oldest = new Sample(0);
    private Sample newest = oldest;
    private long[] readings;

    @Override
    protected int steps() {
        return 200_000;
    }

    @Override
    protected void setUp() {
        for (int n = 0; n < LENGTH; n++) appendSample(n);
    }

    @Override
    protected long step(int i) {
        long sum = 0;
        for (int n = 0; n < 100; n++) {
            readings = new long[20];
            readings[n % 20] = random.nextInt(1000);
            appendSample(readings[0] + n);
            sum += oldest.value + oldest.source.length;
            oldest = oldest.next;
        }
        return sum;
    }

    private void appendSample(long value) {
        newest.next = new Sample(value);
        newest = newest.next;
    }
}
