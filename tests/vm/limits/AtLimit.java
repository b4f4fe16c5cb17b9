import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The scenarios of test_limits.py, by the name in the first argument. */
public class AtLimit {
    static final int MEGABYTE = 1 << 20;
    static Object retained;

    static native int lockMemory();

    static long readDataMegabytes() throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceAll("(?s).*VmData:\\s*(\\d+).*", "$1")) / 1024;
    }

    /** Fills new arrays of `megabytes` in total, and returns how many of their bytes were not zero before. */
    static long fillArrays(int megabytes) {
        long nonzeroCount = 0;
        byte[][] arrays = new byte[megabytes / 4][4 * MEGABYTE];
        for (byte[] array : arrays) {
            for (byte value : array) nonzeroCount += value != 0 ? 1 : 0;
            Arrays.fill(array, (byte) 0x55);
        }
        retained = arrays;
        return nonzeroCount;
    }

    static void shrinkHeap() throws InterruptedException {
        retained = null;
        System.gc();
        Thread.sleep(300);
    }

    static void exhaustThreads() {
        try {
            while (true) {
                Thread thread = new Thread(() -> { while (true) LockSupport.park(); });
                thread.setDaemon(true);
                thread.start();
            }
        } catch (OutOfMemoryError expected) {
            System.out.println("OutOfMemoryError");
        }
    }

    static void exhaustHeap() {
        List<byte[]> arrays = new ArrayList<>();
        try {
            while (true) arrays.add(new byte[MEGABYTE / 16]);
        } catch (OutOfMemoryError expected) {
            arrays = null;
            System.out.println(expected.getMessage());
        }
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "max-memory" -> System.out.println(Runtime.getRuntime().maxMemory() / MEGABYTE);
            case "exhaust-heap" -> exhaustHeap();
            case "commit" -> {
                long initialMb = readDataMegabytes();
                fillArrays(256);
                long peakMb = readDataMegabytes();
                retained = null;
                System.gc();
                for (int attempt = 0; attempt < 500 && readDataMegabytes() > peakMb - 200; attempt++) Thread.sleep(20);
                System.out.println(initialMb + " " + peakMb + " " + readDataMegabytes());
            }
            case "locked-memory" -> {
                System.loadLibrary("lock_memory");
                if (lockMemory() != 0) System.exit(77);
                fillArrays(64);
                shrinkHeap();
                System.out.println(fillArrays(64));
            }
            case "threads" -> {
                exhaustThreads();
                Object[] table = new Object[40_000];
                for (int index = 0; index < 500_000; index++) table[index % table.length] = new byte[1024];
                System.gc();
                System.out.println("finished");
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }
}
