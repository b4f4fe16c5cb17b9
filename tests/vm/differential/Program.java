import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import sun.misc.Unsafe;

/**
 * The base class of generated programs: their state, inputs and checksum. The first WARMUP_ROUNDS rounds have no edge
 * cases, so that later ones invalidate the compiler's speculation. grammar.txt finds a member by its type's name.
 */
abstract class Program {
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    final int code;

    Failure(int code) {
      super(null, null, false, false);
      this.code = code;
    }
  }

  static final int LENGTH = 32;
  static final Failure FAILURE = new Failure(-1);
  static final Thread MAIN_THREAD = Thread.currentThread();
  private static final int WARMUP_ROUNDS = 10;
  private static final long[] EDGE_LONGS = {0, 1, -1, 31, 32, 63, 64, 127, -128, 255, 32767, -32768, 65535,
      Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 1L << 31, 1L << 32,
      Long.MAX_VALUE, Long.MIN_VALUE};
  private static final double[] EDGE_DOUBLES = {0.0, -0.0, 0.5, -0.5, 2.5, Double.NaN, Double.POSITIVE_INFINITY,
      Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE, Float.MIN_VALUE, 0x1p31, -0x1p31, 0x1p63, -0x1p63};

  static final Unsafe UNSAFE;
  static final long booleanOffset, byteOffset, charOffset, shortOffset;
  static final long intOffset, longOffset, floatOffset, doubleOffset;
  static final VarHandle intHandle, longHandle, ObjectHandle;
  static final VarHandle intsHandle = MethodHandles.arrayElementVarHandle(int[].class);
  static final VarHandle charView = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle shortView = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle intView = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle longView = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final MethodHandle ADD;

  static {
    try {
      Field instance = Unsafe.class.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      UNSAFE = (Unsafe) instance.get(null);
      booleanOffset = getFieldOffset("booleanField");
      byteOffset = getFieldOffset("byteField");
      charOffset = getFieldOffset("charField");
      shortOffset = getFieldOffset("shortField");
      intOffset = getFieldOffset("intField");
      longOffset = getFieldOffset("longField");
      floatOffset = getFieldOffset("floatField");
      doubleOffset = getFieldOffset("doubleField");
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      intHandle = lookup.findVarHandle(Cell.class, "intField", int.class);
      longHandle = lookup.findVarHandle(Cell.class, "longField", long.class);
      ObjectHandle = lookup.findVarHandle(Cell.class, "ObjectField", Object.class);
      MethodType longOperatorType = MethodType.methodType(long.class, long.class, long.class);
      MethodType intOperatorType = MethodType.methodType(int.class, int.class, int.class);
      ADD = MethodHandles.explicitCastArguments(lookup.findStatic(Long.class, "sum", longOperatorType),
          intOperatorType);
    } catch (ReflectiveOperationException cause) {
      throw new AssertionError(cause);
    }
  }

  static int round;
  static Cell cell;
  static boolean booleanStatic;
  static byte byteStatic;
  static char charStatic;
  static short shortStatic;
  static int intStatic;
  static long longStatic;
  static float floatStatic;
  static double doubleStatic;
  static volatile boolean booleanVolatile;
  static volatile byte byteVolatile;
  static volatile char charVolatile;
  static volatile short shortVolatile;
  static volatile int intVolatile;
  static volatile long longVolatile;
  static volatile float floatVolatile;
  static volatile double doubleVolatile;
  static boolean[] booleanArray;
  static byte[] byteArray;
  static char[] charArray;
  static short[] shortArray;
  static int[] intArray;
  static long[] longArray;
  static float[] floatArray;
  static double[] doubleArray;
  static Cell[] CellArray;
  static Object[] ObjectArray;
  private static long randomState;
  private static long checksum;

  abstract int getRoundCount();

  abstract void runRound();

  /** Prints "SEED CHECKSUM" for each seed from the first argument to the second; -Dtrace=true, after each round. */
  public static void main(String[] arguments) throws ReflectiveOperationException {
    boolean isTracing = Boolean.getBoolean("trace");
    for (long seed = Long.parseLong(arguments[0]); seed <= Long.parseLong(arguments[1]); seed++) {
      resetState(seed);
      Program program = (Program) Class.forName("P" + seed).getDeclaredConstructor().newInstance();
      for (; round < program.getRoundCount(); round++) {
        program.runRound();
        addStaticsToChecksum();
        if (round % 8 == 7) replaceHeapObjects();
        if (isTracing) System.out.println("round " + round + ": " + checksum);
      }
      replaceHeapObjects();
      System.out.println(seed + " " + checksum);
    }
  }

  private static void resetState(long seed) {
    randomState = seed;
    checksum = round = 0;
    booleanStatic = booleanVolatile = false;
    doubleStatic = floatStatic = longStatic = intStatic = shortStatic = byteStatic = 0;
    doubleVolatile = floatVolatile = longVolatile = intVolatile = shortVolatile = byteVolatile = 0;
    charStatic = charVolatile = 0;
    allocateHeapObjects();
  }

  private static void addStaticsToChecksum() {
    addToChecksum(booleanStatic ^ booleanVolatile);
    addToChecksum(byteStatic + charStatic + shortStatic + intStatic + longStatic);
    addToChecksum(byteVolatile + charVolatile + shortVolatile + intVolatile + longVolatile);
    addToChecksum(floatStatic + floatVolatile);
    addToChecksum(doubleStatic + doubleVolatile);
    addToChecksum(cell);
    if (cell == null) cell = new Cell(round, 0, null);
  }

  // Without reinitialization, most values would converge to zero, NaN or null.
  private static void replaceHeapObjects() {
    for (Object array : new Object[] {booleanArray, byteArray, charArray, shortArray, intArray, longArray, floatArray,
        doubleArray, CellArray, ObjectArray}) {
      addToChecksum(array);
    }
    for (Cell element : CellArray) addToChecksum(element);
    allocateHeapObjects();
  }

  private static void allocateHeapObjects() {
    booleanArray = new boolean[LENGTH];
    byteArray = new byte[LENGTH];
    charArray = new char[LENGTH];
    shortArray = new short[LENGTH];
    intArray = new int[LENGTH];
    longArray = new long[LENGTH];
    floatArray = new float[LENGTH];
    doubleArray = new double[LENGTH];
    CellArray = new Cell[LENGTH];
    ObjectArray = new Object[LENGTH];
    cell = null;
    for (int i = 0; i < LENGTH; i++) {
      long value = longArray[i] = nextLong();
      booleanArray[i] = value % 3 == 0;
      byteArray[i] = (byte) value;
      charArray[i] = (char) value;
      shortArray[i] = (short) value;
      intArray[i] = (int) value;
      floatArray[i] = (float) (doubleArray[i] = nextDouble());
      CellArray[i] = cell = new Cell(i, value, cell);
      ObjectArray[i] = !shouldUseEdgeCase() ? cell : new Object[] {null, "text", i, intArray, CellArray}[i % 5];
    }
  }

  private static long getFieldOffset(String field) throws NoSuchFieldException {
    return UNSAFE.objectFieldOffset(Cell.class.getDeclaredField(field));
  }

  private static int nextInt(int bound) {
    randomState = randomState * 6364136223846793005L + 1442695040888963407L;
    return (int) (randomState >>> 33) % bound;
  }

  static boolean shouldUseEdgeCase() {
    return round >= WARMUP_ROUNDS && nextInt(12) == 0;
  }

  static long nextLong() {
    if (round < WARMUP_ROUNDS || nextInt(3) == 0) return nextInt(100);
    return nextInt(2) == 0 ? EDGE_LONGS[nextInt(EDGE_LONGS.length)] : Long.reverse(randomState) >> nextInt(64);
  }

  static double nextDouble() {
    return round >= WARMUP_ROUNDS && nextInt(4) == 0 ? EDGE_DOUBLES[nextInt(EDGE_DOUBLES.length)] : nextLong() / 7.0;
  }

  static void addToChecksum(long value) {
    checksum = Long.rotateLeft(checksum + value, 23) * 0x9e3779b97f4a7c15L + 1;
  }

  static void addToChecksum(boolean value) {
    addToChecksum(value ? 1 : 0);
  }

  static void addToChecksum(double value) {
    addToChecksum(Double.doubleToLongBits(value));
  }

  static void addToChecksum(Cell c) {
    if (c == null) return;
    addToChecksum(c.booleanField ^ c.booleanVolatileField);
    addToChecksum(c.byteField + c.charField + c.shortField + c.intField + c.longField + c.finalInt);
    addToChecksum(c.byteVolatileField + c.charVolatileField + c.shortVolatileField + c.intVolatileField
        + c.longVolatileField);
    addToChecksum(c.floatField + c.floatVolatileField);
    addToChecksum(c.doubleField + c.doubleVolatileField);
    addToChecksum(computeShallowHash(c.CellField) * 31L + computeShallowHash(c.ObjectField));
  }

  static void addToChecksum(Object object) {
    if (object instanceof Cell c) addToChecksum(c);
    else if (object instanceof Object[] array) for (Object element : array) addToChecksum(computeShallowHash(element));
    else addToChecksum(computeShallowHash(object));
  }

  // Follows no references, since they may form cycles.
  private static int computeShallowHash(Object object) {
    if (object == null) return -1;
    if (object instanceof Cell c) return c.intField;
    if (object instanceof Object[] array) return array.length;
    if (object instanceof String || object instanceof Number) return object.hashCode();
    if (object instanceof RuntimeException) return object.getClass().getName().hashCode();
    return object.getClass().isArray() ? Arrays.deepHashCode(new Object[] {object}) : -2;
  }

  static int throwIf(boolean shouldThrow, int value) {
    if (shouldThrow) throw new Failure(value);
    return value;
  }

  static String appendNumber(String text, long number) {
    return (text.length() > 40 ? "" : text) + number;
  }

  static Cell requireNonNull(Cell c) {
    return Objects.requireNonNull(c);
  }

  static boolean hasStableHash(Cell c) {
    return c.hashCode() == System.identityHashCode(c);
  }

  static boolean isHeldWeakly(Cell c) {
    WeakReference<Cell> reference = new WeakReference<>(c);
    boolean isHeld = reference.refersTo(c) && reference.get() == c;
    Reference.reachabilityFence(c);
    return isHeld;
  }

  static Cell allocateBlankCell() {
    try {
      return (Cell) UNSAFE.allocateInstance(Cell.class);
    } catch (InstantiationException cause) {
      throw new AssertionError(cause);
    }
  }

  static int addThroughHandle(int first, int second) {
    try {
      return (int) ADD.invokeExact(first, second);
    } catch (Throwable cause) {
      throw new AssertionError(cause);
    }
  }
}
