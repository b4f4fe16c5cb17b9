// flags: -Xmx64m -XX:+ExplicitGCInvokesConcurrent -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:GCStressCycleInterruption=12
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * Full collections interrupt concurrent cycles at each of their stages, while references are cleared, objects are
 * finalized and classes are unloaded. A reference that has once read as cleared stays cleared.
 */
public class InterruptedCycles {
    static final int ROUND_COUNT = 40, REFERENCE_COUNT = 600;
    static final BlockingQueue<Holder> finalized = new LinkedBlockingQueue<>();
    static final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    static volatile Holder holder;
    static volatile Object referent;
    static PhantomReference<Object> classReference;

    public static class Payload implements IntSupplier {
        final int[] values = {1, 2, 3};

        public int getAsInt() { return values[2]; }
    }

    static class Holder {
        final WeakReference<?>[] references = new WeakReference<?>[REFERENCE_COUNT];

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() { finalized.add(this); }
    }

    static void createObjects(byte[] classFile) throws Exception {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(classFile, true).lookupClass();
        classReference = new PhantomReference<>(type, queue);
        referent = type.getConstructor().newInstance();
        holder = new Holder();
        for (int index = 0; index < REFERENCE_COUNT; index++) holder.references[index] = new WeakReference<>(referent);
    }

    static int readPayload() { return ((IntSupplier) holder.references[0].get()).getAsInt(); }

    static boolean isCleared() { return holder.references[0].refersTo(null); }

    static int countUnclearedReferences() throws InterruptedException {
        Holder resurrected;
        while ((resurrected = finalized.poll(2, TimeUnit.MILLISECONDS)) == null) System.gc();
        int count = 0;
        for (WeakReference<?> reference : resurrected.references) count += reference.get() != null ? 1 : 0;
        return count;
    }

    public static void main(String[] arguments) throws Exception {
        byte[] classFile;
        try (InputStream input = Holder.class.getResourceAsStream("InterruptedCycles$Payload.class")) {
            classFile = input.readAllBytes();
        }
        int sum = 0, unclearedCount = 0, unloadedCount = 0;
        for (int round = 0; round < ROUND_COUNT; round++) {
            createObjects(classFile);
            System.gc();
            sum += readPayload();
            referent = null;
            // The holder becomes finalizable as soon as a remark has found the referent dead.
            Thread observer = new Thread(() -> {
                while (!isCleared()) Thread.yield();
                holder = null;
            });
            observer.start();
            while (holder != null) System.gc();
            observer.join();
            unclearedCount += countUnclearedReferences();
            while (queue.remove(2) == null) System.gc();
            unloadedCount++;
        }
        System.out.println("sum of the live payloads: " + sum);
        System.out.println("references that came back: " + unclearedCount);
        System.out.println("classes unloaded: " + unloadedCount);
    }
}
