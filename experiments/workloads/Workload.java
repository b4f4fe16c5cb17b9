import java.util.SplittableRandom;

/**
 * A fixed amount of work in many short steps: {@code java Workload NAME [SCALE]}.
 *
 * <p>The checksum on stdout is the same on every correct VM. The step times on stderr are the
 * program's own view of its stalls, whatever a GC log says. Steps that start before
 * {@code -Dworkload.measureFrom=EPOCH_MILLIS} are warm-up, and are not timed.
 */
public abstract class Workload {
    protected final SplittableRandom random = new SplittableRandom(42);

    /** Steps at scale 1. */
    protected abstract int steps();

    protected void setUp() throws Exception {}

    /** Does step {@code i} and returns a value that depends on the data it touched. */
    protected abstract long step(int i) throws Exception;

    /** Does the steps, reports on those that start at {@code measureFrom} or later, and returns the checksum. */
    protected long run(int steps, long measureFrom) throws Exception {
        long checksum = 0;
        long longestStepNanos = 0;
        long start = System.nanoTime();
        long last = start;
        for (int i = 0; i < steps; i++) {
            checksum = checksum * 31 + step(i);
            long now = System.nanoTime();
            if (last >= measureFrom) longestStepNanos = Math.max(longestStepNanos, now - last);
            last = now;
        }
        System.err.println("steps_ns " + (last - Math.max(start, measureFrom)));
        System.err.println("longest_step_ns " + longestStepNanos);
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        Workload workload = (Workload) Class.forName(args[0]).getDeclaredConstructor().newInstance();
        double scale = args.length > 1 ? Double.parseDouble(args[1]) : 1;
        int steps = Math.max(1, (int) (workload.steps() * scale));
        workload.setUp();
        System.err.println("set-up done");

        long remainingWarmupMillis = Math.max(0, Long.getLong("workload.measureFrom", 0) - System.currentTimeMillis());
        System.out.println("checksum " + workload.run(steps, System.nanoTime() + remainingWarmupMillis * 1_000_000));
    }
}
