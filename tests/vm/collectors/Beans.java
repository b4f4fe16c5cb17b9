import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Prints what the beans report for the old generation, which holds one 32 MB array. It also runs on Java 8. */
public class Beans {
    static final BlockingQueue<GarbageCollectionNotificationInfo> notifications = new LinkedBlockingQueue<>();
    static volatile Object retained;
    static volatile Object garbage;

    static void printStatus(GarbageCollectorMXBean collector, MemoryPoolMXBean oldPool) throws InterruptedException {
        GarbageCollectionNotificationInfo lastNotification;
        do {
            lastNotification = notifications.take();
        } while (!lastNotification.getGcName().equals(collector.getName())
                || lastNotification.getGcInfo().getId() < collector.getCollectionCount());
        Thread.sleep(100); // HotSpot sends threshold notifications separately
        GcInfo info = lastNotification.getGcInfo();
        System.out.println(lastNotification.getGcAction() + ": collection usage "
            + (oldPool.getCollectionUsage().getUsed() >> 24)
                + ", threshold count " + oldPool.getCollectionUsageThresholdCount()
                + ", usage after " + (info.getMemoryUsageAfterGc().get(oldPool.getName()).getUsed() >> 24)
                + ", has threads " + ((Integer) info.get("GcThreadCount") > 0));
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<GarbageCollectorMXBean> collectors =
                new ArrayList<>(ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class));
        collectors.sort(Comparator.comparing(collector -> collector.getName().matches(".*(Old|MarkSweep).*")));
        MemoryPoolMXBean oldPool = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findAny().get();
        for (GarbageCollectorMXBean collector : collectors) {
            ((NotificationEmitter) collector).addNotificationListener((notification, handback) -> notifications.add(
                    GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData())), null, null);
        }
        oldPool.setCollectionUsageThreshold(16 << 20);
        retained = new byte[32 << 20];
        for (int index = 0; index < 50_000; index++) garbage = new byte[1024];
        printStatus(collectors.get(0), oldPool);
        for (int index = 0; index < 2; index++) {
            System.gc();
            printStatus(collectors.get(1), oldPool);
        }
        System.out.println("old collection count " + collectors.get(1).getCollectionCount());
    }
}
