import java.nio.file.*;
import java.util.*;

/** The steps of Exercise that print one observation of the VM, as "NAME VALUE". */
class Probe {
    static int recursionDepth;

    /** Its method returns an Object; the test rewrites the descriptor so that verification fails. */
    public static class Unverifiable {
        public static Object convert(Object value) { return value; }
    }

    static void recurse() { recursionDepth++; recurse(); }

    static int countFrames(int depth) { return depth == 0 ? new Throwable().getStackTrace().length : countFrames(depth - 1); }

    static String readStatus(String key) throws Exception {
        return Files.readString(Path.of("/proc/thread-self/status")).replaceAll("(?s).*\n" + key + ":\\s*(\\w+).*", "$1");
    }

    static int countThreads(String name) throws Exception {
        int count = 0;
        for (String id : new java.io.File("/proc/self/task").list()) {
            try {
                if (Files.readString(Path.of("/proc/self/task", id, "comm")).startsWith(name)) count++;
            } catch (java.io.IOException threadExited) {
                // The thread ended after the directory was listed.
            }
        }
        return count;
    }

    /** Runs up to cycleCount collections, until a marking helper thread is observed. */
    static boolean findMarkingHelper(int cycleCount) throws Exception {
        Thread collector = new Thread(() -> { for (int i = 0; i < cycleCount && !Thread.interrupted(); i++) System.gc(); });
        collector.start();
        boolean found = false;
        while (collector.isAlive() && !found) found = countThreads("GC Marker") > 0;
        collector.interrupt();
        return found;
    }

    static Object observe(String name, int argument) throws Exception {
        switch (name) {
            case "processors": return Runtime.getRuntime().availableProcessors();
            case "boxed": return Integer.valueOf(argument) == Integer.valueOf(argument);
            case "frames": return countFrames(argument);
            case "compilerThreads": return countThreads("Compiler");
            case "pagerThreads": return countThreads("GC Pager");
            case "markingHelper": return findMarkingHelper(argument);
            case "contextSwitches": return readStatus("voluntary_ctxt_switches");
            case "handlesSigterm": return (Long.parseUnsignedLong(readStatus("SigCgt"), 16) >> 14 & 1) == 1;
            case "recursionDepth":
                try { recurse(); } catch (StackOverflowError expected) { /* recursionDepth has its final value */ }
                return recursionDepth;
            case "nullMessage":
                try { return ((String) null).length(); } catch (NullPointerException error) { return error.getMessage(); }
            case "verified":
                try { new Unverifiable(); return false; } catch (VerifyError error) { return true; }
            default: throw new IllegalArgumentException(name);
        }
    }
}
