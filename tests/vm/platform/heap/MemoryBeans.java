// flags: -Xmx64m
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.management.MBeanServer;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The memory, collector, runtime and diagnostic beans, and their notifications. */
public class MemoryBeans {
  static final int ARRAY_BYTES = 24 << 20;
  static byte[] largeArray;

  static long sumUsedBytes(Map<String, MemoryUsage> pools) {
    return pools.values().stream().mapToLong(MemoryUsage::getUsed).sum();
  }

  static void testGcNotifications() throws Exception {
    var received = new CompletableFuture<GarbageCollectionNotificationInfo>();
    for (var collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector).addNotificationListener((notification, unused) -> {
        var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
        if (info.getGcCause().equals("System.gc()") && info.getGcAction().contains("major")) received.complete(info);
      }, null, null);
    }
    largeArray = new byte[ARRAY_BYTES];
    largeArray = null;
    System.gc();
    GcInfo info = received.get().getGcInfo();
    System.out.println(received.get().getGcAction() + ", in order: " + (info.getStartTime() <= info.getEndTime()));
    for (var collector : ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class)) {
      if (!collector.getName().equals(received.get().getGcName())) continue;
      System.out.println("it is the last: " + (collector.getLastGcInfo().getId() == collector.getCollectionCount()));
    }
    System.out.println("the ballast is gone: " + (sumUsedBytes(info.getMemoryUsageAfterGc()) < ARRAY_BYTES));
  }

  static void testThresholds() throws Exception {
    MemoryPoolMXBean oldPool = ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findFirst().get();
    var notifiedPools = Map.of(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED, new CompletableFuture<String>(),
        MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED, new CompletableFuture<String>());
    ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((notification, unused) ->
        notifiedPools.get(notification.getType())
            .complete(MemoryNotificationInfo.from((CompositeData) notification.getUserData()).getPoolName()), null, null);
    oldPool.setUsageThreshold(ARRAY_BYTES);
    oldPool.setCollectionUsageThreshold(ARRAY_BYTES);
    System.out.println("exceeded before: " + oldPool.isUsageThresholdExceeded());
    largeArray = new byte[ARRAY_BYTES];
    System.gc();
    for (var pool : notifiedPools.values())
      System.out.println("notified of the old pool: " + pool.get().equals(oldPool.getName()));
    System.out.println("peak: " + (oldPool.getPeakUsage().getUsed() >= ARRAY_BYTES));
  }

  static void testVmOptions() {
    var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    diagnostics.setVMOption("HeapDumpOnOutOfMemoryError", "true");
    for (String name : new String[] {"MaxHeapSize", "UseCompressedOops", "ObjectAlignmentInBytes", "Nonsense"}) {
      try {
        System.out.println(name + " = " + diagnostics.getVMOption(name).getValue());
        diagnostics.setVMOption(name, "1");
      } catch (IllegalArgumentException e) {
        System.out.println(e.getMessage());
      }
    }
    System.out.println(diagnostics.getVMOption("HeapDumpOnOutOfMemoryError"));
    System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx64m"));
  }

  static void testNonHeapPools() {
    boolean hasCompiler = !System.getProperty("java.vm.info").startsWith("interpreted");
    boolean hasCodePool = ManagementFactory.getMemoryPoolMXBeans().stream()
        .anyMatch(pool -> pool.getName().startsWith("Code") && pool.getType() == MemoryType.NON_HEAP);
    System.out.println("beans for the compiler, if there is one: "
        + (!hasCompiler || hasCodePool && ManagementFactory.getCompilationMXBean().getTotalCompilationTime() >= 0));
    System.out.println("classes take room: " + (ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 1e6));
  }

  // As a monitoring agent does. Some attributes are optional, but none may crash the VM.
  static void readAllAttributes() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    int attributeCount = 0;
    for (var name : server.queryNames(null, null)) {
      for (var attribute : server.getMBeanInfo(name).getAttributes()) {
        try {
          server.getAttribute(name, attribute.getName());
          attributeCount++;
        } catch (javax.management.RuntimeMBeanException e) {
          if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
        }
      }
    }
    System.out.println("read over 100 attributes: " + (attributeCount > 100));
  }

  public static void main(String[] args) throws Exception {
    testGcNotifications();
    testThresholds();
    testVmOptions();
    testNonHeapPools();
    readAllAttributes();
  }
}
