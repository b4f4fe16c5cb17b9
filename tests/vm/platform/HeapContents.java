import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Holds known objects, then dumps its heap to the given file or, without one, runs out of memory twice. */
public class HeapContents {
  static class Tagged {
    final short tag = -2;
  }

  static class Link extends Tagged {
    final long number;
    final Link next;

    Link(long number, Link next) {
      this.number = number;
      this.next = next;
    }
  }

  static Link chain;
  static final int[] PRIMES = {2, 3, 5, 7, 65537};

  public static void main(String[] args) throws Exception {
    for (int number = 0; number < 12_345; number++) chain = new Link(number, chain);
    for (int index = 0; index < 100; index++) new Link(-1, null);
    Tagged[] onStack = {new Tagged(), null, new Tagged()};
    if (args.length > 0) ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
    for (int round = 0; round < 2 && args.length == 0; round++) {
      try {
        List<long[]> retained = new ArrayList<>();
        while (true) retained.add(new long[10_000]);
      } catch (OutOfMemoryError e) {
        System.out.println("caught " + e.getMessage());
      }
    }
    System.out.println("still holding " + onStack.length);
    java.lang.ref.Reference.reachabilityFence(onStack);
  }
}
