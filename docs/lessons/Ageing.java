// flags: -XX:+UseSerialGC -Xms100m -Xmx100m -Xmn40m -XX:MaxTenuringThreshold=3 -XX:PretenureSizeThreshold=10m
import java.lang.management.*;
import java.util.*;

/** The causes of promotion to the old generation. Eden is 32 MB here, and each survivor space 4 MB. */
public class Ageing {
    static final GarbageCollectorMXBean YOUNG_COLLECTOR = ManagementFactory.getGarbageCollectorMXBeans().get(0);
    static final MemoryPoolMXBean OLD_POOL = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getName().equals("Tenured Gen")).findAny().orElseThrow();
    static final List<byte[]> retained = new ArrayList<>();
    static volatile Object garbage;

    static void collectYoung() {
        for (long count = YOUNG_COLLECTOR.getCollectionCount(); YOUNG_COLLECTOR.getCollectionCount() == count; )
            garbage = new byte[4000];
    }

    static void printPromotion(String label, int megabytes, int arrayKb) {
        System.gc();
        long initialBytes = OLD_POOL.getUsage().getUsed();
        for (int i = 0; i < megabytes * 1024 / arrayKb; i++) retained.add(new byte[arrayKb * 1024 - 16]);
        System.out.printf("%-28s", label);
        for (int collectionCount = 0; collectionCount <= 4; collectionCount++) {
            System.out.printf("%5d", Math.round((OLD_POOL.getUsage().getUsed() - initialBytes) / 1048576.0));
            collectYoung();
        }
        System.out.println();
        retained.clear();
    }

    public static void main(String[] args) {
        System.out.println("MB in the old generation, after so many young collections:");
        System.out.printf("%-28s%5d%5d%5d%5d%5d%n", "", 0, 1, 2, 3, 4);
        printPromotion("1 MB reaches the age limit", 1, 1);
        printPromotion("3 MB crowds the survivors", 3, 1);
        printPromotion("10 MB overflows them", 10, 1);
        printPromotion("8 MB is one array", 8, 8192);
        printPromotion("12 MB is pretenured", 12, 12288);
    }
}
