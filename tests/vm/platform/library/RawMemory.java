import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Semaphore;
import sun.misc.Signal;
import sun.misc.Unsafe;

/** Unsafe's bulk operations, against plain Java on seeded random ranges, and its other methods. */
public class RawMemory {
  static Object staticValue = "before";
  int constructed = 1;

  public static void main(String[] args) throws Exception {
    Field unsafeField = Unsafe.class.getDeclaredField("theUnsafe");
    unsafeField.setAccessible(true);
    Unsafe unsafe = (Unsafe) unsafeField.get(null);
    long base = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    Random random = new Random(1);
    byte[] actual = new byte[1 << 20];
    random.nextBytes(actual);
    byte[] expected = actual.clone();
    for (int round = 0; round < 40; round++) {
      int byteCount = random.nextInt(actual.length);
      int sourceOffset = random.nextInt(actual.length - byteCount),
          targetOffset = random.nextInt(actual.length - byteCount);
      unsafe.copyMemory(actual, base + sourceOffset, actual, base + targetOffset, byteCount);
      System.arraycopy(expected, sourceOffset, expected, targetOffset, byteCount);
    }
    unsafe.setMemory(actual, base + 3, 600_001, (byte) -7);
    Arrays.fill(expected, 3, 600_004, (byte) -7);
    System.out.println("copied and filled: " + Arrays.equals(actual, expected));

    ByteBuffer direct = ByteBuffer.allocateDirect(1024).order(ByteOrder.BIG_ENDIAN);
    direct.asShortBuffer().put(new short[] {0x0102, -2, 3, 4, 5, 6, 7, 8});
    direct.asIntBuffer().put(4, new int[] {0x01020304, -2, 3, 4, 5, 6, 7, 8});
    direct.asLongBuffer().put(6, new long[] {0x0102030405060708L, -2, 3, 4, 5, 6, 7, 8});
    System.out.printf("swapped: %x %x %x%n", direct.getInt(0), direct.getLong(16), direct.getLong(48));

    long address = unsafe.allocateMemory(16);
    unsafe.putDouble(address + 1, 1.5);
    address = unsafe.reallocateMemory(address, 1 << 20);
    System.out.println("unaligned: " + unsafe.getDouble(address + 1) + " " + unsafe.getBoolean(null, address + 7));
    unsafe.freeMemory(address);

    Field field = RawMemory.class.getDeclaredField("staticValue");
    Object holder = unsafe.staticFieldBase(field);
    long offset = unsafe.staticFieldOffset(field);
    System.out.println("static: " + unsafe.compareAndSwapObject(holder, offset, "other", "never") + " "
        + unsafe.getAndSetObject(holder, offset, "after") + " " + staticValue);
    System.out.println("unconstructed: " + ((RawMemory) unsafe.allocateInstance(RawMemory.class)).constructed);

    Semaphore handled = new Semaphore(0);
    Signal.handle(new Signal("USR1"), signal -> handled.release());
    for (int round = 0; round < 3; round++) Signal.raise(new Signal("USR1"));
    handled.acquire(3);
    try {
      Signal.handle(new Signal("SEGV"), signal -> {});
    } catch (IllegalArgumentException e) {
      System.out.println(e.getMessage());
    }
  }
}
