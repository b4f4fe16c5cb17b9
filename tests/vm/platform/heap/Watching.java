// flags: -Xmx48m -XX:+UnlockDiagnosticVMOptions -XX:+VerifyAfterGC
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;

/** Takes thread and heap dumps while threads start and exit, contend for locks, and run classes that get unloaded. */
public class Watching {
  static final Object MONITOR = new Object();
  static final ReentrantLock LOCK = new ReentrantLock();
  static final Object[] RETAINED = new Object[256];
  static volatile boolean isDone;
  static int nextIndex;

  static void allocateUnderLock() {
    LOCK.lock();
    LOCK.unlock();
    synchronized (MONITOR) {
      RETAINED[nextIndex++ % RETAINED.length] = new byte[50_000];
      Thread.yield();
    }
  }

  static void spawnThreads() {
    while (!isDone) {
      Runnable proxy = (Runnable) Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {Runnable.class},
          (self, method, arguments) -> { allocateUnderLock(); return null; });
      Thread thread = new Thread(proxy);
      thread.start();
      try {
        thread.join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    for (int count = 0; count < 3; count++) new Thread(Watching::spawnThreads).start();
    Path dumpDirectory = Files.createTempDirectory("watching");
    int roundCount = args.length > 0 ? Integer.parseInt(args[0]) : 100;
    int doubleOwnerCount = 0, deadlockCount = 0, smallDumpCount = 0;
    for (int round = 0; round < roundCount; round++) {
      int ownerCount = 0;
      for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, round % 10 == 0)) {
        for (var monitor : info.getLockedMonitors()) {
          if (monitor.getIdentityHashCode() == System.identityHashCode(MONITOR)) ownerCount++;
        }
      }
      if (ownerCount > 1) doubleOwnerCount++;
      if (ManagementFactory.getThreadMXBean().findDeadlockedThreads() != null) deadlockCount++;
      if (round % 25 == 0) {
        Path file = dumpDirectory.resolve("heap.hprof");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file.toString(), round % 100 == 50);
        if (Files.size(file) < 500_000) smallDumpCount++;
        Files.delete(file);
      }
      Thread.sleep(1);
    }
    isDone = true;
    Files.delete(dumpDirectory);
    System.out.println(doubleOwnerCount + " double owners, " + deadlockCount + " deadlocks, " + smallDumpCount
        + " small dumps");
  }
}
