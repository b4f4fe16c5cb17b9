import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;

/** An object that does not escape its method needs no heap allocation. The compiler keeps its fields in registers. */
public class EscapeAnalysis {
    record Point(int x, int y) {}

    static int computeDistance(int x, int y) {
        Point point = new Point(x, y);
        return Math.abs(point.x) + Math.abs(point.y);
    }

    static long measureBytesPerCall() {
        int callCount = 100_000;
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long initialBytes = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < callCount; i++) computeDistance(i, -i);
        return (threads.getCurrentThreadAllocatedBytes() - initialBytes) / callCount;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            measureBytesPerCall(); // makes computeDistance hot
            System.out.println(args[0] + ": " + measureBytesPerCall() + " bytes a call");
            return;
        }
        // One more VM for each setting. With -Xbatch a hot method waits for its compiled code.
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        for (String flag : new String[] {"-Xint", "-XX:-DoEscapeAnalysis", "-XX:+DoEscapeAnalysis"}) {
            new ProcessBuilder(java, "-Xbatch", flag, "-cp", System.getProperty("java.class.path"), "EscapeAnalysis", flag)
                    .inheritIO().start().waitFor();
        }
    }
}
