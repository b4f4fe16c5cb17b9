// flags: -XX:+UseAuditGC --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Each route by which a program can access a reference reaches the expected barrier of audit_collector.cpp. */
public class Routes {
    static final long PROBE_MAGIC = 0x6261727269657273L;
    static final int LOAD = 1, WEAK_LOAD = 2, NO_KEEP_ALIVE_LOAD = 3, STORE = 4, ATOMIC = 5, ARRAY_COPY = 6, CLONE = 7,
        CLEAR = 8, WEAK_ROOT_LOAD_TOTAL = 9, KEEP_ALIVE_TOTAL = 10, COUNTER_COUNT = 11;
    static final int ITERATION_COUNT = 1000;

    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long FIELD_OFFSET = UNSAFE.objectFieldOffset(Fixture.class, "field");
    static final long REFERENT_OFFSET = UNSAFE.objectFieldOffset(Reference.class, "referent");
    static final VarHandle FIELD_HANDLE;
    static final MethodHandle FIELD_GETTER, FIELD_SETTER;
    static final Field FIELD;
    static Object staticField;
    static volatile Object sink;

    static {
        try {
            FIELD = Fixture.class.getDeclaredField("field");
            FIELD_HANDLE = MethodHandles.lookup().unreflectVarHandle(FIELD);
            FIELD_GETTER = MethodHandles.lookup().unreflectGetter(FIELD);
            FIELD_SETTER = MethodHandles.lookup().unreflectSetter(FIELD);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Holder implements Cloneable {
        Object field;

        Object copyHolder() throws CloneNotSupportedException {
            return clone();
        }
    }

    /** Too large for the JIT to clone field by field. */
    static final class LargeHolder implements Cloneable {
        Object field;
        long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12;

        Object copyHolder() throws CloneNotSupportedException {
            return clone();
        }
    }

    static final class Fixture {
        Object field;
        volatile Object volatileField;
        final Object[] array;
        final Holder holder = new Holder();
        final LargeHolder largeHolder = new LargeHolder();
        final WeakReference<Object> weak;
        final PhantomReference<Object> phantom;

        Fixture(Object probe) {
            staticField = field = volatileField = holder.field = largeHolder.field = probe;
            array = new Object[] {probe, null};
            weak = new WeakReference<>(probe);
            phantom = new PhantomReference<>(probe, null);
        }
    }

    interface Route {
        void access(Fixture fixture, Object probe) throws Throwable;
    }

    static native Object getObjectField(Object holder);
    static native void setObjectField(Object holder, Object value);
    static native Object getStaticObjectField();
    static native void setStaticObjectField(Object value);
    static native Object getArrayElement(Object[] array);
    static native void setArrayElement(Object[] array, Object value);
    static native Object createArray(Object element);
    static native Object resolveWeakGlobal(Object value);
    static native boolean compareWeakGlobal(Object value);

    static void assertTrue(boolean condition) {
        if (!condition) throw new AssertionError();
    }

    /** Volatile, because the JIT does not know that a barrier writes the counters. */
    static long readCounter(long[] probe, int counter) {
        return UNSAFE.getLongVolatile(probe, Unsafe.ARRAY_LONG_BASE_OFFSET + 8L * counter);
    }

    static void checkRoute(String name, int counter, Route route) throws Throwable {
        long[] probe = new long[COUNTER_COUNT];
        probe[0] = PROBE_MAGIC;
        for (int i = 0; i < ITERATION_COUNT; i++) {
            Fixture fixture = new Fixture(probe);
            sink = fixture;
            long before = readCounter(probe, counter);
            route.access(fixture, probe);
            if (readCounter(probe, counter) == before) {
                System.out.println(name + ": counter " + counter + " did not change in iteration " + i);
                return;
            }
        }
        System.out.println(name + ": ok");
    }

    static void checkBytecodes() throws Throwable {
        checkRoute("getfield", LOAD, (f, probe) -> assertTrue(f.field == probe));
        checkRoute("putfield", STORE, (f, probe) -> f.field = probe);
        checkRoute("volatile getfield", LOAD, (f, probe) -> assertTrue(f.volatileField == probe));
        checkRoute("volatile putfield", STORE, (f, probe) -> f.volatileField = probe);
        checkRoute("getstatic", LOAD, (f, probe) -> assertTrue(staticField == probe));
        checkRoute("putstatic", STORE, (f, probe) -> staticField = probe);
        checkRoute("aaload", LOAD, (f, probe) -> assertTrue(f.array[0] == probe));
        checkRoute("aastore", STORE, (f, probe) -> f.array[1] = probe);
        checkRoute("initializing store", STORE, (f, probe) -> sink = new Object[] {probe});
    }

    static void checkNatives() throws Throwable {
        checkRoute("arraycopy", ARRAY_COPY, (f, probe) -> System.arraycopy(f.array, 0, f.array, 1, 1));
        checkRoute("type-checked arraycopy", STORE, (f, probe) -> System.arraycopy(f.array, 0, new long[1][], 0, 1));
        checkRoute("Arrays.copyOf", ARRAY_COPY, (f, probe) -> sink = Arrays.copyOf(f.array, 20));
        checkRoute("Arrays.fill", STORE, (f, probe) -> Arrays.fill(f.array, probe));
        checkRoute("array clone", ARRAY_COPY, (f, probe) -> sink = f.array.clone());
        checkRoute("small clone, load", LOAD, (f, probe) -> sink = f.holder.copyHolder());
        checkRoute("small clone, store", STORE, (f, probe) -> sink = f.holder.copyHolder());
        checkRoute("large clone", CLONE, (f, probe) -> sink = f.largeHolder.copyHolder());
        checkRoute("Array.get", LOAD, (f, probe) -> assertTrue(Array.get(f.array, 0) == probe));
        checkRoute("Array.set", STORE, (f, probe) -> Array.set(f.array, 1, probe));
        checkRoute("Field.get", LOAD, (f, probe) -> assertTrue(FIELD.get(f) == probe));
        checkRoute("Field.set", STORE, (f, probe) -> FIELD.set(f, probe));
        checkRoute("getter handle", LOAD, (f, probe) -> assertTrue((Object) FIELD_GETTER.invokeExact(f) == probe));
        checkRoute("setter handle", STORE, (f, probe) -> {
            FIELD_SETTER.invokeExact(f, probe);
        });
    }

    static void checkUnsafe() throws Throwable {
        checkRoute("getReference", LOAD, (f, probe) -> assertTrue(UNSAFE.getReference(f, FIELD_OFFSET) == probe));
        checkRoute("getReferenceVolatile", LOAD,
            (f, probe) -> assertTrue(UNSAFE.getReferenceVolatile(f, FIELD_OFFSET) == probe));
        checkRoute("getReference of a referent", WEAK_LOAD,
            (f, probe) -> assertTrue(UNSAFE.getReference(f.weak, REFERENT_OFFSET) == probe));
        checkRoute("putReference", STORE, (f, probe) -> UNSAFE.putReference(f, FIELD_OFFSET, probe));
        checkRoute("putReferenceVolatile", STORE, (f, probe) -> UNSAFE.putReferenceVolatile(f, FIELD_OFFSET, probe));
        checkRoute("compareAndSetReference", ATOMIC,
            (f, probe) -> assertTrue(UNSAFE.compareAndSetReference(f, FIELD_OFFSET, probe, probe)));
        checkRoute("compareAndExchangeReference", ATOMIC,
            (f, probe) -> assertTrue(UNSAFE.compareAndExchangeReference(f, FIELD_OFFSET, probe, probe) == probe));
        checkRoute("getAndSetReference", ATOMIC,
            (f, probe) -> assertTrue(UNSAFE.getAndSetReference(f, FIELD_OFFSET, probe) == probe));
        checkRoute("VarHandle.compareAndSet", ATOMIC,
            (f, probe) -> assertTrue(FIELD_HANDLE.compareAndSet(f, probe, probe)));
    }

    static void checkJni() throws Throwable {
        checkRoute("GetObjectField", LOAD, (f, probe) -> assertTrue(getObjectField(f) == probe));
        checkRoute("SetObjectField", STORE, (f, probe) -> setObjectField(f, probe));
        checkRoute("GetStaticObjectField", LOAD, (f, probe) -> assertTrue(getStaticObjectField() == probe));
        checkRoute("SetStaticObjectField", STORE, (f, probe) -> setStaticObjectField(probe));
        checkRoute("GetObjectArrayElement", LOAD, (f, probe) -> assertTrue(getArrayElement(f.array) == probe));
        checkRoute("SetObjectArrayElement", STORE, (f, probe) -> setArrayElement(f.array, probe));
        checkRoute("NewObjectArray", STORE, (f, probe) -> sink = createArray(probe));
        checkRoute("NewLocalRef of a weak global", WEAK_LOAD,
            (f, probe) -> assertTrue(resolveWeakGlobal(probe) == probe));
        checkRoute("IsSameObject of a weak global", NO_KEEP_ALIVE_LOAD,
            (f, probe) -> assertTrue(compareWeakGlobal(probe)));
    }

    static void checkWeakReferences() throws Throwable {
        checkRoute("Reference.get", WEAK_LOAD, (f, probe) -> assertTrue(f.weak.get() == probe));
        checkRoute("refersTo", NO_KEEP_ALIVE_LOAD, (f, probe) -> assertTrue(f.weak.refersTo(probe)));
        checkRoute("phantom refersTo", NO_KEEP_ALIVE_LOAD, (f, probe) -> assertTrue(f.phantom.refersTo(probe)));
        checkRoute("Reference.clear", CLEAR, (f, probe) -> f.weak.clear());
        Route intern = (f, probe) -> {
            sink = "interned".intern();
            f.field = probe;  // refreshes the totals
        };
        checkRoute("String.intern, load", WEAK_ROOT_LOAD_TOTAL, intern);
        checkRoute("String.intern, keep-alive", KEEP_ALIVE_TOTAL, intern);
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("jni_routes");
        checkBytecodes();
        checkNatives();
        checkUnsafe();
        checkJni();
        checkWeakReferences();
        System.gc();  // compares every slot with the shadow table
    }
}
