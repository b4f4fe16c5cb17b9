// flags: -Xbatch -Xmx512m

/**
 * A safepoint can begin in the middle of an array's clone. Another thread writes a counter to both ends of the array
 * before each safepoint, so the ends of a copy that never polls differ by at most 1.
 */
public class ClonePolls {
  static final long TIMEOUT_NANOS = 60_000_000_000L;
  static final long[] LARGE = new long[8 << 20];

  static long[] cloneArray(long[] array) {
    return array.clone();
  }

  static boolean isCloneInterrupted() {
    for (long start = System.nanoTime(); System.nanoTime() - start < TIMEOUT_NANOS; ) {
      long[] copy = cloneArray(LARGE);
      if (copy[copy.length - 1] - copy[0] > 2) return true;
    }
    return false;
  }

  public static void main(String[] arguments) {
    Thread mainThread = Thread.currentThread();
    Thread requester = new Thread(() -> {
      for (long count = 1; ; count++) {
        LARGE[0] = LARGE[LARGE.length - 1] = count;
        mainThread.getStackTrace();
      }
    });
    requester.setDaemon(true);
    long[] small = new long[20];
    for (int call = 0; call < 50_000; call++) small = cloneArray(small);
    requester.start();
    System.out.println("clone polls: " + isCloneInterrupted());
  }
}
