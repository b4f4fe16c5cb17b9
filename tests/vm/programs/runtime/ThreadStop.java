import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Thread.stop on a thread in each state. */
@SuppressWarnings("deprecation")
public class ThreadStop {
    interface Body {
        void run() throws Exception;
    }

    static final Object OUTER = new Object();
    static final Object INNER = new Object();
    static volatile long progress;
    static Object sink;

    static Thread startThread(String name, Body body) {
        progress = 0;
        Thread thread = new Thread(() -> {
            try {
                body.run();
                System.out.println(name + ": returned");
            } catch (Throwable thrown) {
                System.out.println(name + ": " + thrown + ", holds a monitor: "
                        + (Thread.holdsLock(OUTER) || Thread.holdsLock(INNER) || Thread.holdsLock(ThreadStop.class))
                        + ", interrupted: " + Thread.interrupted());
            }
        });
        thread.start();
        return thread;
    }

    static void waitForState(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void stopInState(String name, Thread.State state, Body body) throws InterruptedException {
        Thread thread = startThread(name, body);
        waitForState(thread, state);
        thread.stop();
        thread.join();
    }

    static void stopAfterProgress(String name, long minimumProgress, Body body) throws InterruptedException {
        Thread thread = startThread(name, body);
        while (progress < minimumProgress) Thread.sleep(1);
        thread.stop();
        thread.join();
    }

    static void stopWhileBlocked(String name, Object monitor, Body body) throws InterruptedException {
        Thread thread;
        synchronized (monitor) {
            thread = startThread(name, body);
            waitForState(thread, Thread.State.BLOCKED);
            thread.stop();
            thread.join(20);
            System.out.println(name + ": still " + thread.getState());
        }
        thread.join();
    }

    static void spin() {
        while (true) progress++;
    }

    static synchronized void spinInSynchronizedMethod() {
        while (true) progress++;
    }

    static void spinInNestedMonitors() {
        synchronized (OUTER) {
            synchronized (INNER) {
                synchronized (new Object()) {
                    while (true) progress++;
                }
            }
        }
    }

    static synchronized void incrementProgress() {
        synchronized (INNER) {
            progress++;
        }
    }

    static void recurse(int depth) {
        progress++;
        if (depth == 0) return;
        recurse(depth - 1);
        recurse(depth - 1);
    }

    static void stopRunningThreads() throws InterruptedException {
        stopAfterProgress("cold loop", 1, ThreadStop::spin);
        stopAfterProgress("hot loop", 3_000_000, ThreadStop::spin);
        stopAfterProgress("nested monitors", 3_000_000, ThreadStop::spinInNestedMonitors);
        stopAfterProgress("synchronized method", 3_000_000, ThreadStop::spinInSynchronizedMethod);
        stopAfterProgress("short critical sections", 1_000_000, () -> {
            while (true) incrementProgress();
        });
        stopAfterProgress("recursion", 3_000_000, () -> recurse(60));
        stopAfterProgress("allocation", 300_000, () -> {
            for (; ; progress++) sink = new int[100];
        });
        stopAfterProgress("finally", 3_000_000, () -> {
            long iterationCount = 0;
            try {
                while (true) progress = ++iterationCount;
            } finally {
                long difference = iterationCount - progress;
                System.out.println("finally: local variable intact: " + (difference == 0 || difference == 1));
            }
        });
    }

    static void stopBlockedThreads() throws InterruptedException {
        stopInState("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        stopInState("wait", Thread.State.WAITING, () -> {
            synchronized (OUTER) {
                synchronized (INNER) {
                    try {
                        INNER.wait();
                    } finally {
                        System.out.println("wait: reacquired the monitor: " + Thread.holdsLock(INNER));
                    }
                }
            }
        });
        stopInState("park", Thread.State.WAITING, () -> {
            while (true) LockSupport.park();
        });
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        stopInState("ReentrantLock", Thread.State.WAITING, lock::lock);
        stopWhileBlocked("monitorenter", INNER, ThreadStop::spinInNestedMonitors);
        stopWhileBlocked("method entry", ThreadStop.class, ThreadStop::spinInSynchronizedMethod);
    }

    static void stopInNativeMethod() throws Exception {
        Process process = new ProcessBuilder("cat").start();
        Thread thread = startThread("native method", () -> process.getInputStream().read());
        while (!isInReadBytes(thread.getStackTrace())) Thread.sleep(1);
        thread.stop();
        process.getOutputStream().close();
        thread.join();
    }

    static boolean isInReadBytes(StackTraceElement[] trace) {
        return trace.length > 0 && trace[0].getMethodName().equals("readBytes");
    }

    static void stopAtEachStageOfLife() throws InterruptedException {
        startThread("self", () -> Thread.currentThread().stop()).join();

        Thread unstarted = new Thread(() -> System.out.println("unstarted: ran"));
        unstarted.stop();
        unstarted.start();
        unstarted.join();
        unstarted.stop();
        System.out.println("unstarted: " + unstarted.getState());

        Thread suspended = startThread("suspended", ThreadStop::spin);
        while (progress == 0) Thread.sleep(1);
        suspended.suspend();
        suspended.stop();
        suspended.join();

        ThreadGroup group = new ThreadGroup("stopped");
        Thread uncaught = new Thread(group, ThreadStop::spin);
        uncaught.setUncaughtExceptionHandler((thread, thrown) -> System.out.println("uncaught: " + thrown));
        progress = 0;
        uncaught.start();
        while (progress == 0) Thread.sleep(1);
        group.stop();
        uncaught.join();
        System.out.println("threads in the group: " + group.activeCount());
    }

    public static void main(String[] args) throws Exception {
        stopRunningThreads();
        stopBlockedThreads();
        stopInNativeMethod();
        stopAtEachStageOfLife();
        synchronized (OUTER) {
            incrementProgress();
        }
        System.out.println("all monitors are free");
    }
}
