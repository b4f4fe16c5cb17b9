// flags: -Xmx32m
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Tests the JNI functions. The native methods are in native_interface.cpp. */
public class NativeInterface {
  static class Base {
    String getName() { return "base"; }
  }

  static class Sample extends Base {
    static long counter = 40;
    boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object l;

    Sample(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
      this.z = z; this.b = b; this.c = c; this.s = s; this.i = i; this.j = j; this.f = f; this.d = d; this.l = l;
    }

    @Override String getName() { return "sample"; }
    static float halve(float value) { return value / 2; }
    byte negateByte() { return (byte) -b; }
    @Override public String toString() { return Arrays.asList(z, b, c, s, i, j, f, d, l).toString(); }
  }

  static class Defined {}

  static native Sample constructSample(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l);
  static native double sumArguments(double a, float b, double c, float d, double e, double f, double g, double h,
      float i);
  static native float overloaded(float value, int factor);
  static native byte overloaded(int[] values);
  static native char under_score$\u00e9();
  static native int registered(int value);
  static native void missing(String text);
  static native void changeFields(Sample sample);
  static native String callMethods(Sample sample);
  static native String accessString(String text);
  static native int[] accessArrays(int[] values, Object[] objects);
  static native boolean isPinnedDuringGc(byte[] bytes, Runnable collect);
  static native String accessReferences(Runnable collect);
  static native void allocateGarbage(int megabytes);
  static native void raiseError(int errorKind);
  static native Throwable catchException(Runnable action);
  static native String describeAttachedThread();
  static native ByteBuffer accessBuffers(ByteBuffer javaBuffer);
  static native Object[] convertReflectedMembers(Method method, Field field);
  static native Class<?> defineClass(ClassLoader loader, byte[] bytes);
  static native int countMissingFunctions();
  synchronized native boolean lockBoth(Object other);
  synchronized native void deleteReceiver();
  static native int readHiddenFields(Hiding object);
  static native int getUtfLength(String text);
  static native void registerExitHandlers();
  static native int crash();

  interface Constants { int third = 300; }
  static class Hidden { static int first = 1; int second = 20; }
  // Each field hides one of the other kind.
  static class Hiding extends Hidden implements Constants { int first; static int second; int third; }

  static String describeThread() {
    Thread thread = Thread.currentThread();
    return thread.getName() + " " + thread.isDaemon() + " " + thread.getThreadGroup().getName();
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("native_interface");
    if (args.length > 0) {
      new Thread(() -> crash()).start();
      return;
    }
    System.out.println("missing functions: " + countMissingFunctions());
    Sample sample = constructSample(true, (byte) -1, 'c', (short) -300, 1 << 30, -1L << 40, 1.5f, -2.25, "text");
    System.out.println(sample);
    changeFields(sample);
    System.out.println(sample + " " + Sample.counter);
    System.out.println(callMethods(sample));
    System.out.println(sumArguments(1, 2, 4, 8, 16, 32, 64, 128, 256) + " " + overloaded(1.5f, 3) + " "
        + overloaded(new int[200]) + " " + (int) under_score$\u00e9() + " " + registered(20));
    System.out.println(accessString("a\u00e9\0\u20ac\ud83d\ude00").chars().boxed().toList() + " "
        + accessString("latin"));

    int[] values = {1, 2, 3, 4};
    Object[] objects = {"first", null};
    System.out.println(Arrays.toString(accessArrays(values, objects)) + Arrays.toString(values)
        + Arrays.deepToString(objects));
    byte[] bytes = new byte[100];
    System.out.println("pinned: " + isPinnedDuringGc(bytes, System::gc) + " " + bytes[99]);
    System.out.println(accessReferences(System::gc));
    allocateGarbage(200);

    for (int errorKind = 0; errorKind < 9; errorKind++) {
      try {
        if (errorKind == 8) missing(""); else raiseError(errorKind);
      } catch (Throwable e) {
        System.out.println(e.getClass().getName() + (errorKind < 3 || errorKind == 8 ? ": " + e.getMessage() : ""));
      }
    }
    System.out.println(catchException(() -> { throw new ArithmeticException("swallowed"); }));
    System.out.println(describeAttachedThread());
    ByteBuffer javaBuffer = ByteBuffer.allocateDirect(5);
    ByteBuffer nativeBuffer = accessBuffers(javaBuffer);
    System.out.println(javaBuffer.get(4) + " " + nativeBuffer.capacity() + " " + (char) nativeBuffer.get(1));
    System.out.println(Arrays.toString(convertReflectedMembers(Base.class.getDeclaredMethod("getName"),
        Sample.class.getDeclaredField("j"))));
    ClassLoader loader = new ClassLoader() {};
    Class<?> defined = defineClass(loader,
        Defined.class.getResourceAsStream("NativeInterface$Defined.class").readAllBytes());
    System.out.println(defined.getName() + " " + (defined.getClassLoader() == loader));
    System.out.println("locked: " + new NativeInterface().lockBoth(sample) + " " + Thread.holdsLock(sample));
    NativeInterface receiver = new NativeInterface();
    receiver.deleteReceiver();
    System.out.println("locked after DeleteLocalRef: " + Thread.holdsLock(receiver));
    System.out.println("hidden fields: " + readHiddenFields(new Hiding()) + ", UTF length " + getUtfLength("\u20ac"));
  }
}
