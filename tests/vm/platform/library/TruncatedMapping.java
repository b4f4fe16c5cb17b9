// flags: -Xbatch
import java.io.File;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import sun.misc.Unsafe;

/**
 * Each kind of access to a truncated mapped file throws InternalError, first interpreted and then compiled. The error
 * is thrown at the access, where HotSpot's may come later.
 */
public class TruncatedMapping {
  static final int FILE_BYTES = 1 << 16, OFFSET = FILE_BYTES / 2, WARMUP_CALLS = 20_000;
  static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
  static final Unsafe UNSAFE = getUnsafe();
  static volatile double sink;

  static Unsafe getUnsafe() {
    try {
      Field field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (Unsafe) field.get(null);
    } catch (ReflectiveOperationException error) {
      throw new AssertionError(error);
    }
  }

  static String describeOutcome(Consumer<ByteBuffer> access, ByteBuffer buffer) {
    try {
      access.accept(buffer);
      return "no error";
    } catch (InternalError error) {
      return "InternalError";
    }
  }

  /** The handler needs the locals as they were at the faulting iteration. */
  static String sumUntilFault(ByteBuffer buffer) {
    long sum = 0;
    int index = 0;
    try {
      for (; index < buffer.capacity(); index += 8) sum += buffer.getLong(index) + 1;
    } catch (InternalError error) {
      return "fault at " + index + ", sum " + sum;
    }
    return "no error";
  }

  static ByteBuffer mapAndTruncate(int remainingBytes) throws Exception {
    File path = File.createTempFile("truncated", ".bin");
    try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
      path.delete();
      ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 2 * FILE_BYTES);
      file.setLength(remainingBytes);
      return buffer;
    }
  }

  public static void main(String[] arguments) throws Exception {
    long addressOffset = UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address"));
    byte[] bytes = new byte[256];
    int[] ints = new int[64];
    ByteBuffer zeros = ByteBuffer.allocateDirect(64);
    Map<String, Consumer<ByteBuffer>> accesses = new LinkedHashMap<>();
    accesses.put("get byte", buffer -> sink = buffer.get(OFFSET));
    accesses.put("get unaligned int", buffer -> sink = buffer.getInt(OFFSET + 1));
    accesses.put("get double", buffer -> sink = UNSAFE.getDouble(UNSAFE.getLong(buffer, addressOffset) + OFFSET));
    accesses.put("put long", buffer -> buffer.putLong(OFFSET, 1));
    accesses.put("get volatile", buffer -> sink = (int) INTS.getVolatile(buffer, OFFSET));
    accesses.put("set volatile", buffer -> INTS.setVolatile(buffer, OFFSET, 1));
    accesses.put("compare and set", buffer -> INTS.compareAndSet(buffer, OFFSET, 1, 2));
    accesses.put("get and add", buffer -> sink = (int) INTS.getAndAdd(buffer, OFFSET, 1));
    accesses.put("get and set", buffer -> sink = (int) INTS.getAndSet(buffer, OFFSET, 1));
    accesses.put("bulk get", buffer -> buffer.get(OFFSET, bytes));
    accesses.put("bulk put", buffer -> buffer.put(OFFSET, bytes));
    accesses.put("swapping copy", buffer -> buffer.asIntBuffer().get(OFFSET / 4, ints));
    accesses.put("fill", buffer -> UNSAFE.setMemory(UNSAFE.getLong(buffer, addressOffset) + OFFSET, 256, (byte) 0));
    accesses.put("mismatch", buffer -> sink = buffer.slice(OFFSET + 1024, 64).mismatch(zeros));

    ByteBuffer truncated = mapAndTruncate(0), valid = ByteBuffer.allocateDirect(FILE_BYTES);
    accesses.forEach((name, access) -> {
      String interpreted = describeOutcome(access, truncated);
      for (int call = 0; call < WARMUP_CALLS; call++) access.accept(valid);
      System.out.println(name + ": " + interpreted + ", " + describeOutcome(access, truncated));
    });
    for (int call = 0; call < 200; call++) sumUntilFault(valid);
    System.out.println(sumUntilFault(mapAndTruncate(FILE_BYTES)));
  }
}
