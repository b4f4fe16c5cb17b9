import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.locks.LockSupport;

/** Thread.suspend and resume on a thread in each state. */
@SuppressWarnings("removal")
public class ThreadSuspend {
    interface Body {
        void run() throws InterruptedException;
    }

    static final Object MONITOR = new Object();
    static volatile long progress;
    static volatile boolean isDone;
    static Object sink;

    static Thread startThread(Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (InterruptedException expected) {
                // The thread continues.
            }
            progress++;
        });
        thread.start();
        return thread;
    }

    static Thread startAndWaitForState(Thread.State state, Body body) throws InterruptedException {
        progress = 0;
        Thread thread = startThread(body);
        while (thread.getState() != state) Thread.sleep(1);
        return thread;
    }

    static ThreadInfo getInfo(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
    }

    static void suspendRunningThread(String name, Runnable step) throws InterruptedException {
        isDone = false;
        progress = 0;
        Thread thread = startThread(() -> {
            for (; !isDone; progress++) step.run();
        });
        boolean hasAdvanced = false;
        for (int round = 0; round < 10; round++) {
            for (long minimum = progress + 30_000; progress < minimum; ) Thread.sleep(1);
            thread.suspend();
            long suspendedProgress = progress;
            if (round == 9) {
                System.gc();
                System.out.println(name + ": " + thread.getState() + ", suspended: " + getInfo(thread).isSuspended()
                        + ", has frames: " + (thread.getStackTrace().length > 0));
            }
            Thread.sleep(3);
            hasAdvanced |= progress != suspendedProgress;
            thread.resume();
        }
        System.out.println(name + ": advanced while suspended: " + hasAdvanced
                + ", suspended: " + getInfo(thread).isSuspended());
        isDone = true;
        thread.join();
    }

    static void resumeAndJoin(String name, Thread thread) throws InterruptedException {
        thread.join(30);
        System.out.println(name + ": suspended: " + getInfo(thread).isSuspended() + ", progress: " + progress);
        thread.resume();
        thread.join();
        System.out.println(name + ": progress after resume: " + progress);
    }

    static void enterMonitor() {
        synchronized (MONITOR) {
            sink = null;
        }
    }

    static void waitOnMonitor() throws InterruptedException {
        synchronized (MONITOR) {
            MONITOR.wait();
        }
    }

    static void suspendBlockedThreads() throws InterruptedException {
        Thread thread = startAndWaitForState(Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        thread.suspend();
        thread.interrupt();
        resumeAndJoin("sleep", thread);

        thread = startAndWaitForState(Thread.State.WAITING, LockSupport::park);
        thread.suspend();
        thread.suspend();
        LockSupport.unpark(thread);
        resumeAndJoin("park", thread);

        // A suspended contender neither takes the monitor nor delays the contenders behind it.
        Thread contender;
        synchronized (MONITOR) {
            thread = startAndWaitForState(Thread.State.BLOCKED, ThreadSuspend::enterMonitor);
            contender = startAndWaitForState(Thread.State.BLOCKED, ThreadSuspend::enterMonitor);
            thread.suspend();
        }
        contender.join();
        enterMonitor();
        resumeAndJoin("monitorenter", thread);

        thread = startAndWaitForState(Thread.State.WAITING, ThreadSuspend::waitOnMonitor);
        thread.suspend();
        synchronized (MONITOR) {
            MONITOR.notifyAll();
        }
        thread.join(10);
        enterMonitor();
        resumeAndJoin("wait", thread);
    }

    static void suspendSelfWithMonitor() throws InterruptedException {
        progress = 0;
        Thread thread = startThread(() -> {
            synchronized (MONITOR) {
                Thread.currentThread().suspend();
            }
        });
        while (!getInfo(thread).isSuspended()) Thread.sleep(1);
        Thread contender = new Thread(ThreadSuspend::enterMonitor);
        contender.start();
        while (contender.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        System.out.println("self: keeps its monitor: " + (getInfo(contender).getLockOwnerId() == thread.getId()));
        resumeAndJoin("self", thread);
        contender.join();
    }

    public static void main(String[] args) throws InterruptedException {
        suspendRunningThread("loop", () -> {});
        suspendRunningThread("allocation", () -> sink = new byte[1000]);
        suspendBlockedThreads();
        suspendSelfWithMonitor();

        Thread thread = new Thread(() -> System.out.println("suspend has no effect before start"));
        thread.suspend();
        thread.start();
        thread.join();
        thread.suspend();
        thread.resume();
        Thread.currentThread().resume();
        System.out.println(thread.getState());
    }
}
