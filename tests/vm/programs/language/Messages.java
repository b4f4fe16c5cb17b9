import java.util.*;

// Shows the messages of the errors that the VM itself throws, and that the library's hot methods still throw their own.
public class Messages {
    interface Action { Object run() throws Exception; }
    static class Broken { static int value = Integer.parseInt("x"); }
    static void printOutcome(Action action) {
        for (int attempt = 0; attempt < 2; attempt++) {
            try { System.out.println(action.run()); } catch (Throwable t) { System.out.println(t.getClass().getName() + ": " + t.getMessage()); }
        }
    }
    static Object copyArray(Object source, int sourceIndex, Object target, int targetIndex, int length) {
        System.arraycopy(source, sourceIndex, target, targetIndex, length); return "copied";
    }

    public static void main(String[] args) {
        int zero = args.length;
        printOutcome(() -> 1 / zero);
        printOutcome(() -> (new int[3])[zero - 1]);
        printOutcome(() -> new int[2][zero - 5]);
        printOutcome(() -> (Integer) (Object) "s");
        printOutcome(() -> (Runnable) (Object) new Messages());
        printOutcome(() -> ((Object[]) new Comparable<?>[1])[0] = new Object());
        printOutcome(() -> copyArray(new int[2], 1, new int[9], 0, 2));
        printOutcome(() -> copyArray(new int[2], 0, new long[2], 0, 1));
        printOutcome(() -> copyArray(new Object[] {"s", 1}, 0, new String[2], 0, 2));
        printOutcome(() -> copyArray(new String[2], 0, new String[2], 0, -1));
        printOutcome(() -> copyArray("s", 0, "t", 0, 0));
        printOutcome(() -> new byte[Integer.MAX_VALUE - 1]);
        printOutcome(() -> Broken.value);
        printOutcome(() -> Class.forName("java/lang/String"));
        printOutcome(() -> Class.forName("[[Labsent.Class;"));
        printOutcome(() -> { new Object().notify(); return null; });
        printOutcome(() -> "abc".charAt(zero + 3));
        printOutcome(() -> (int) "ab\u20ac".charAt(zero + 2));
        printOutcome(() ->
            new StringBuilder(1).append('a').append('\u20ac').append("b").append((String) null).length());
        printOutcome(() -> Objects.checkIndex(zero, zero));
        printOutcome(() -> { Arrays.fill(new int[2], 2, 1, 0); return null; });
        printOutcome(() -> "a\u0100".equals("a\0\0\1") + " " + "abc".indexOf('c' + 256) + " " + "abc".indexOf('a', 9)
            + " " + "\u00e9".compareTo("e"));
    }
}
