import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.locks.ReentrantLock;

/** Performs the operation that args[0] names, beside a running and a parked thread, and prints its result. */
@SuppressWarnings({"deprecation", "removal"})
public class HandshakeOperations {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(boolean.class, true));
    static final MethodHandle SHOULD_CONTINUE = SITE.dynamicInvoker();
    static volatile long iterationCount;

    static void spin() {
        try {
            while ((boolean) SHOULD_CONTINUE.invokeExact()) iterationCount++;
        } catch (Throwable thrown) {
            System.out.println(thrown);
        }
    }

    static Thread startDaemon(Runnable body, Thread.State expectedState) throws InterruptedException {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != expectedState) Thread.sleep(1);
        return thread;
    }

    static ThreadInfo getInfo(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId(), 10);
    }

    static boolean containsMethod(StackTraceElement[] trace, String name) {
        for (StackTraceElement element : trace) {
            if (element.getMethodName().equals(name)) return true;
        }
        return false;
    }

    public static void main(String[] args) throws InterruptedException {
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        Thread parked = startDaemon(lock::lock, Thread.State.WAITING);
        Thread running = startDaemon(HandshakeOperations::spin, Thread.State.RUNNABLE);
        while (iterationCount < 1_000_000) Thread.sleep(1);
        switch (args[0]) {
            case "stack-trace" -> System.out.println(containsMethod(running.getStackTrace(), "spin") + " "
                    + containsMethod(Thread.getAllStackTraces().get(parked), "park"));
            case "thread-info" -> System.out.println(containsMethod(getInfo(running).getStackTrace(), "spin") + " "
                    + getInfo(parked).getLockOwnerName());
            case "monitor-owner" -> {
                synchronized (HandshakeOperations.class) {
                    Thread blocked = startDaemon(HandshakeOperations::enterMonitor, Thread.State.BLOCKED);
                    System.out.println(getInfo(blocked).getLockOwnerName());
                }
            }
            case "deoptimize" -> {
                SITE.setTarget(MethodHandles.constant(boolean.class, false));
                running.join();
                System.out.println(running.getState());
            }
            case "suspend" -> {
                running.suspend();
                System.out.println(getInfo(running).isSuspended());
                running.resume();
            }
            case "suspend-waiter" -> {
                Thread first = startDaemon(HandshakeOperations::waitOnMonitor, Thread.State.WAITING);
                Thread second = startDaemon(HandshakeOperations::waitOnMonitor, Thread.State.WAITING);
                first.suspend();
                synchronized (HandshakeOperations.class) {
                    HandshakeOperations.class.notifyAll();
                }
                second.join();
                System.out.println(first.isAlive());
            }
            case "stop" -> {
                running.stop();
                running.join();
            }
            default -> throw new IllegalArgumentException("unknown operation: " + args[0]);
        }
    }

    static synchronized void enterMonitor() {}

    static synchronized void waitOnMonitor() {
        try {
            HandshakeOperations.class.wait();
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }
}
