import java.lang.invoke.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.zip.Deflater;

/**
 * Repeatedly creates and discards the objects that own native memory: classes, threads, interned strings, direct
 * buffers and JNI resources. Prints the resident set size in KB after each of {@code args[0]} rounds.
 */
public class NativeChurn {
    public static class Plugin implements Runnable {
        public void run() { Runnable inner = () -> ("plugin " + System.nanoTime()).intern(); inner.run(); }
    }

    static class Loader extends ClassLoader {
        Class<?> defineClass(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static void main(String[] args) throws Throwable {
        byte[] plugin = NativeChurn.class.getResourceAsStream("NativeChurn$Plugin.class").readAllBytes();
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            for (int i = 0; i < 1000; i++) {
                Thread thread = new Thread((Runnable) new Loader().defineClass(plugin).getConstructor().newInstance());
                thread.start();
                thread.join();
                ByteBuffer.allocateDirect(1000);
                new Deflater().end();
                MethodHandles.insertArguments(MethodHandles.identity(int.class), 0, i).invoke();
            }
            System.gc();
            System.out.println(Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
        }
    }
}
