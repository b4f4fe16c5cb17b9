import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.ReentrantLock;

/** ThreadMXBean on threads deadlocked on monitors and on locks. With an argument, it then waits for a thread dump. */
public class ThreadBeans {
  static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  static final Phaser FIRST_LOCK_BARRIER = new Phaser(4);
  static byte[] sink;

  static class Left {}
  static class Right {}

  static void lockMonitors(Object first, Object second) {
    synchronized (first) {
      FIRST_LOCK_BARRIER.arriveAndAwaitAdvance();
      enterMonitor(second);
    }
  }

  static void enterMonitor(Object monitor) {
    synchronized (monitor) {
      sink = null;
    }
  }

  static void acquireLocks(ReentrantLock first, ReentrantLock second) {
    first.lock();
    FIRST_LOCK_BARRIER.arriveAndAwaitAdvance();
    second.lock();
  }

  static synchronized void waitOnMonitor(Object monitor) {
    synchronized (monitor) {
      try {
        while (true) monitor.wait();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static Thread startDaemon(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static Object getThreadNames(long[] ids) {
    return Arrays.stream(THREADS.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
  }

  static void printThreadInfo(Thread thread) {
    ThreadInfo info = THREADS.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
    System.out.println(info.getThreadName() + " is " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
        + " of " + info.getLockOwnerName() + " in " + info.getStackTrace()[0].getMethodName());
    for (var monitor : info.getLockedMonitors()) {
      System.out.println("  holds " + monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
    }
    for (var lock : info.getLockedSynchronizers()) System.out.println("  owns " + lock.getClassName());
  }

  public static void main(String[] args) throws Exception {
    System.out.println("deadlocks at first: " + THREADS.findDeadlockedThreads());
    Object left = new Left(), right = new Right();
    ReentrantLock firstLock = new ReentrantLock(), secondLock = new ReentrantLock();
    Thread[] threads = {startDaemon("east", () -> lockMonitors(left, right)),
        startDaemon("west", () -> lockMonitors(right, left)),
        startDaemon("north", () -> acquireLocks(firstLock, secondLock)),
            startDaemon("south", () -> acquireLocks(secondLock, firstLock)),
        startDaemon("waiter", () -> waitOnMonitor(new Left()))};
    while (true) {
      long[] deadlockedIds = THREADS.findDeadlockedThreads();
      long waitingCount = Arrays.stream(threads).filter(thread -> thread.getState() == Thread.State.WAITING).count();
      if (deadlockedIds != null && deadlockedIds.length == 4 && waitingCount == 3) break;
      Thread.sleep(5);
    }
    System.out.println(getThreadNames(THREADS.findMonitorDeadlockedThreads()) + " "
        + getThreadNames(THREADS.findDeadlockedThreads()));
    for (Thread thread : threads) printThreadInfo(thread);
    System.out.println("frames: " + THREADS.getThreadInfo(threads[0].getId(), 1).getStackTrace().length);
    System.out.println("unknown: " + THREADS.getThreadInfo(1L << 40) + " " + THREADS.getThreadCpuTime(1L << 40));

    long[] ids = {Thread.currentThread().getId(), threads[0].getId()};
    System.out.println("used the processor: " + Arrays.stream(THREADS.getThreadCpuTime(ids)).allMatch(time -> time > 0));
    long initialBytes = THREADS.getCurrentThreadAllocatedBytes();
    for (int round = 0; round < 1000; round++) sink = new byte[1008];
    System.out.println("allocated MB: " + (THREADS.getCurrentThreadAllocatedBytes() - initialBytes) / 1_000_000);
    System.out.println("counts agree: " + (THREADS.getThreadCount() == THREADS.getAllThreadIds().length));
    if (args.length > 0) System.in.read();
  }
}
