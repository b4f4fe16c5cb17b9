import java.lang.management.*;
import java.lang.ref.SoftReference;
import java.util.*;

/** Runs each step that its arguments name, such as "retain=8 churn=100 gc", and prints their observations. */
public class Exercise {
    static final ArrayDeque<byte[]> retained = new ArrayDeque<>();
    static volatile Object sink;

    static class Loader extends ClassLoader {
        Class<?> defineClass(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static long getUsedBytes(String poolPattern) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(bean -> bean.getName().matches(poolPattern))
            .mapToLong(bean -> bean.getUsage().getUsed()).sum();
    }

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            int amount = step.contains("=") ? Integer.parseInt(step.split("=")[1]) : 0;
            switch (step.split("=")[0]) {
                // Sizes are in MB, as arrays of 1 KB.
                case "retain" -> { for (int i = 0; i < amount << 10; i++) retained.add(new byte[1008]); }
                case "churn" -> { for (int i = 0; i < amount << 10; i++) sink = new byte[1008]; }
                case "replace" ->
                    { for (int i = 0; i < amount << 10; i++) { retained.remove(); retained.add(new byte[1008]); } }
                case "release" -> retained.clear();
                case "gc" -> System.gc();
                case "sleep" -> Thread.sleep(amount);
                case "large" -> {
                    long initialBytes = getUsedBytes(".*(Old|Tenured).*");
                    sink = new byte[amount << 10];
                    System.out.println("old grew "
                        + (getUsedBytes(".*(Old|Tenured).*") - initialBytes >= amount << 10));
                }
                case "soft" -> {
                    SoftReference<Object> soft = new SoftReference<>(new Object());
                    for (int i = 0; i < 3; i++) { Thread.sleep(5); System.gc(); }
                    System.out.println("soft cleared " + soft.refersTo(null));
                }
                case "classes" -> {
                    byte[] bytes = Exercise.class.getResourceAsStream("Exercise.class").readAllBytes();
                    for (int i = 0; i < amount; i++) new Loader().defineClass(bytes);
                }
                case "unloaded" -> System.out.println("unloaded " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 0));
                case "exhaust" -> {
                    try { for (Object[] chain = null; ; chain = new Object[] {chain, new byte[200]}) { sink = new byte[2000]; } }
                    catch (OutOfMemoryError error) { sink = null; System.out.println(error.getMessage()); }
                }
                case "memory" -> {
                    Thread.sleep(amount);
                    String status = java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/status"));
                    System.out.println("committed " + (Runtime.getRuntime().totalMemory() >> 20) + " max " + (Runtime.getRuntime().maxMemory() >> 20)
                        + " resident " + Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024);
                }
                default -> System.out.println(step.split("=")[0] + " " + Probe.observe(step.split("=")[0], amount));
            }
        }
    }
}
