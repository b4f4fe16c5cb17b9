// flags: -XX:+UseSerialGC -Xms48m -Xmx48m -XX:MetaspaceSize=24m -XX:MaxMetaspaceSize=32m
import com.sun.management.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Each cause of a full collection, as the log and the collector's bean name it. */
public class FullCollections {
    static final GarbageCollectorMXBean FULL_COLLECTOR =
        (GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().get(1);
    static final Map<Long, CompletableFuture<String>> causes = new ConcurrentHashMap<>();
    static final List<Object> retained = new ArrayList<>();

    interface Step { void run() throws Exception; }
    static class Loader extends ClassLoader {
        Class<?> defineClass(byte[] b) { return defineClass(null, b, 0, b.length); }
    }

    static CompletableFuture<String> getCauseFuture(long collectionId) {
        return causes.computeIfAbsent(collectionId, n -> new CompletableFuture<>());
    }

    /** Repeats step until a full collection occurs, and prints its cause. */
    static void printCause(String label, Step step) throws Exception {
        long count = FULL_COLLECTOR.getCollectionCount();
        while (FULL_COLLECTOR.getCollectionCount() == count) step.run();
        retained.clear();
        System.out.printf("%-42s Pause Full (%s)%n", label, getCauseFuture(FULL_COLLECTOR.getCollectionCount()).get());
    }

    public static void main(String[] args) throws Exception {
        ((NotificationEmitter) FULL_COLLECTOR).addNotificationListener((notification, unused) -> {
            var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            getCauseFuture(info.getGcInfo().getId()).complete(info.getGcCause());
        }, null, null);
        byte[] bytes = FullCollections.class.getResourceAsStream("FullCollections.class").readAllBytes();
        Path dumpFile = Files.createTempDirectory("lesson").resolve("heap.hprof");

        printCause("The program asks for it", System::gc);
        printCause("The old generation is full", () -> retained.add(new byte[1000]));
        printCause("Class metadata passes MetaspaceSize", () -> new Loader().defineClass(bytes));
        printCause("It reaches MaxMetaspaceSize", () -> {
            try { while (true) retained.add(new Loader().defineClass(bytes)); }
            catch (OutOfMemoryError expected) { retained.clear(); }
        });
        printCause("Somebody wants a dump of the live objects",
            () -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dumpFile.toString(),
                true));
        Files.delete(dumpFile);
        Files.delete(dumpFile.getParent());
    }
}
