import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import javax.management.NotificationEmitter;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import sun.misc.Unsafe;

/** The scenarios of the process, limits and embedding tests. The first argument selects one. */
public class ProcessProbe {
  int value;

  /** Prints "ready", and blocks until the test writes to standard input. */
  static void synchronizeWithTest() throws IOException {
    System.out.println("ready");
    System.in.read();
  }

  static void printOutcome(String name, AutoCloseable action) throws Exception {
    try {
      action.close();
      System.out.println(name + ": completed");
    } catch (OutOfMemoryError error) {
      System.out.println(name + ": " + error.getMessage());
    }
  }

  static void openFiles() {
    List<FileInputStream> streams = new ArrayList<>();
    try {
      while (streams.size() < 300) streams.add(new FileInputStream("/dev/null"));
      System.out.println("opened 300 files");
    } catch (IOException error) {
      System.out.println(error.getMessage());
    }
  }

  static int readValue(ProcessProbe object) {
    try {
      return object.value;
    } catch (NullPointerException error) {
      return -1;
    }
  }

  static int runNullCheck() {
    ProcessProbe object = new ProcessProbe();
    for (int call = 0; call < 50_000; call++) readValue(object);
    return readValue(null);
  }

  static void startDaemon() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    Thread daemon = new Thread(() -> {
      while (true) {
        System.out.println("tick");
        started.countDown();
        LockSupport.parkNanos(1_000_000);
      }
    });
    daemon.setDaemon(true);
    daemon.start();
    started.await();
  }

  static void queryAgent(String port) throws Exception {
    JMXServiceURL url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi");
    try (JMXConnector connector = JMXConnectorFactory.connect(url)) {
      Object pid = connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid");
      System.out.println("agent serves this process: " + pid.equals(ProcessHandle.current().pid()));
    }
  }

  /** At the address space limit, no thread starts and no large native allocation succeeds. */
  static void runAtAddressLimit() throws Exception {
    System.loadLibrary("native_interface");
    String longText = "x".repeat(40 << 20); // as UTF-16, larger than a malloc arena
    var collectors = ManagementFactory.getGarbageCollectorMXBeans();
    CountDownLatch notified = new CountDownLatch(1);
    AutoCloseable addListeners = () -> collectors.forEach(
        bean -> ((NotificationEmitter) bean).addNotificationListener((event, data) -> notified.countDown(), null, null));
    synchronizeWithTest();
    printOutcome("VM native", () -> Thread.currentThread().setName(longText));
    printOutcome("JNI function", () -> NativeInterface.getUtfLength(longText));
    printOutcome("notification thread", addListeners);
    synchronizeWithTest();
    printOutcome("JNI function", () -> NativeInterface.getUtfLength(longText));
    printOutcome("notification thread", addListeners);
    System.gc();
    notified.await();
  }

  static int computeHash(int seed) {
    return seed * 31 + (seed >>> 7);
  }

  /** computeHash becomes hot while malloc fails, and stays hot afterwards. */
  static void compileWithoutMemory() throws Exception {
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Unsafe unsafe = (Unsafe) field.get(null);
    long newestBlock = 0;
    int hash = 1;
    // The first round has no limit and links the code.
    for (int round = 0; round < 2; round++) {
      if (round == 1) synchronizeWithTest();
      for (long bytes = 1 << 20; bytes >= 8; bytes /= 2) {
        try {
          do {
            long block = unsafe.allocateMemory(round == 0 && bytes == 8 ? Long.MAX_VALUE / 2 : bytes);
            unsafe.putLong(block, newestBlock);
            newestBlock = block;
          } while (round == 1);
        } catch (OutOfMemoryError expected) {
          continue;
        }
      }
      for (int call = 0; call < 1 + round * 100_000; call++) hash = computeHash(hash);
      while (newestBlock != 0) {
        long block = newestBlock;
        newestBlock = unsafe.getLong(block);
        unsafe.freeMemory(block);
      }
    }
    System.out.println("memory freed");
    for (int call = 0; call < 100_000; call++) hash = computeHash(hash);
  }

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "open-files" -> openFiles();
      case "null-check" -> System.out.println("null check returned " + runNullCheck());
      case "query-agent" -> queryAgent(arguments[1]);
      case "address-limit" -> runAtAddressLimit();
      case "compile-without-memory" -> compileWithoutMemory();
      case "find-agent" -> System.out.println(
          Thread.getAllStackTraces().keySet().stream().anyMatch(thread ->
              thread.getName().startsWith("RMI TCP Accept")));
      case "wait" -> {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shutdown hook ran")));
        synchronizeWithTest();
      }
      case "exit-handlers" -> {
        System.loadLibrary("native_interface");
        NativeInterface.registerExitHandlers();
        startDaemon();
        if (arguments[1].equals("exit")) System.exit(7);
        if (arguments[1].equals("halt")) Runtime.getRuntime().halt(7);
      }
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }
}
