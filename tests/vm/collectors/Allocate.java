import java.util.ArrayDeque;

/** Runs the steps that its arguments name. It loads few classes, so that eden is nearly empty when it starts. */
public class Allocate {
    static final ArrayDeque<byte[]> retained = new ArrayDeque<>();
    static volatile Object garbage;

    public static void main(String[] arguments) {
        for (int index = 0; index < arguments.length; index += 3) {
            int count = Integer.parseInt(arguments[index + 1]);
            int bytes = Integer.parseInt(arguments[index + 2]) << 10;
            try {
                for (int repetition = 0; repetition < count; repetition++) runStep(arguments[index], bytes);
            } catch (OutOfMemoryError error) {
                retained.clear();
                System.out.println("OutOfMemoryError");
            }
        }
    }

    /** A step is three arguments: its name, a repetition count and an array size in KB. */
    static void runStep(String name, int bytes) {
        switch (name) {
            case "retain" -> retained.add(new byte[bytes]);
            case "discard" -> garbage = new byte[bytes];
            case "replace" -> {
                retained.remove();
                retained.add(new byte[bytes]);
            }
            case "collect" -> System.gc();
            default -> throw new IllegalArgumentException(name);
        }
    }
}
