// flags: -XX:+UseAuditGC -XX:G1HeapRegionSize=1m
import com.sun.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A collector's own pools appear in the beans and in GcInfo, with the usage that it measures. */
public class Pools {
    static byte[] humongous;

    public static void main(String[] args) {
        humongous = new byte[4_500_000];
        System.gc();
        List<MemoryPoolMXBean> pools = new ArrayList<>(ManagementFactory.getMemoryPoolMXBeans());
        pools.sort(Comparator.comparing(MemoryPoolMXBean::getName));
        for (MemoryPoolMXBean pool : pools) {
            if (pool.getType() != MemoryType.HEAP) continue;
            System.out.println(pool.getName());
            if (!pool.getName().startsWith("Humongous")) continue;
            System.out.printf("  %d MB, peak %d MB, after GC %d MB%n", pool.getUsage().getUsed() >> 20,
                pool.getPeakUsage().getUsed() >> 20, pool.getCollectionUsage().getUsed() >> 20);
        }
        for (GarbageCollectorMXBean bean : ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class)) {
            if (bean.getCollectionCount() == 0) continue;
            System.out.println(bean.getLastGcInfo().getMemoryUsageAfterGc().get("Humongous Tails").getUsed() >> 20);
        }
    }
}
