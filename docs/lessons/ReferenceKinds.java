// flags: -Xmx32m
import java.lang.ref.*;
import java.util.*;

/** When each of the four reference strengths releases its referent. */
public class ReferenceKinds {
    static Object strong = new Object();
    static final Reference<Object> WEAK_TO_STRONG = new WeakReference<>(strong);
    static final Reference<Object> SOFT = new SoftReference<>(new Object());
    static final Reference<Object> WEAK = new WeakReference<>(new Object());
    static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    static final Reference<Object> PHANTOM = new PhantomReference<>(new Object(), QUEUE);

    static String formatStates() {
        StringBuilder row = new StringBuilder();
        for (Reference<Object> reference : List.of(WEAK_TO_STRONG, SOFT, WEAK, PHANTOM))
            row.append(reference.refersTo(null) ? "  gone " : "  kept ");
        return row.toString().stripTrailing();
    }

    public static void main(String[] args) throws Exception {
        String initialStates = formatStates();
        System.out.println("                       strong   soft   weak phantom");
        System.out.println("at first               " + initialStates);
        System.gc();
        System.out.println("after a collection     " + formatStates());
        try {
            for (List<byte[]> retained = new ArrayList<>(); ; ) retained.add(new byte[100_000]);
        } catch (OutOfMemoryError expected) {
            System.out.println("when memory ran out    " + formatStates());
        }
        System.out.println("A phantom reference only tells of the death, through its queue: " + (QUEUE.remove() == PHANTOM));
    }
}
