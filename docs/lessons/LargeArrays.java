// flags: -XX:+UseSerialGC -Xms20m -Xmx20m -Xmn10m -XX:SurvivorRatio=8
import java.lang.management.*;
import java.util.*;

/** Eden is 8 MB, each survivor space 1 MB and the old generation 10 MB. The last array finds eden full. */
public class LargeArrays {
    static final List<MemoryPoolMXBean> POOLS = ManagementFactory.getMemoryPoolMXBeans();
    static final List<byte[]> arrays = new ArrayList<>();

    static long getUsedBytes(String poolName) {
        for (MemoryPoolMXBean pool : POOLS) if (pool.getName().contains(poolName)) return pool.getUsage().getUsed();
        throw new IllegalArgumentException("no memory pool is named " + poolName);
    }

    public static void main(String[] args) {
        System.out.printf("%-12s%6s%6s%n", "MB in", "eden", "old");
        System.gc();
        long oldBytesAtStart = getUsedBytes("Gen");
        for (int megabytes : new int[] {2, 2, 2, 4}) {
            arrays.add(new byte[megabytes << 20]);
            long edenMb = getUsedBytes("Eden") >> 20, oldMb = (getUsedBytes("Gen") - oldBytesAtStart) >> 20;
            System.out.printf("new %d MB    %6d%6d%n", megabytes, edenMb, oldMb);
        }
    }
}
