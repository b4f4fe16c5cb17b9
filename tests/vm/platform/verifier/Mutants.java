// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Mutates a class file at random. Each mutant must be rejected with a LinkageError, or run without crashing the VM. The
 * optional arguments are a seed and a count; each mutant's outcome is then printed, to compare with another JVM's.
 */
public class Mutants {
  public static class Sample {
    long total;
    Object[] items = {"a", 1};

    long mix(int intValue, long longValue, double doubleValue) {
      switch (intValue) {
        case 1: return longValue + 1;
        case 2: return total += longValue;
        case 3: return (long) (doubleValue * intValue);
        default: return intValue > 9 ? -longValue : longValue << intValue;
      }
    }

    public static Object runArithmetic() { return new Sample().mix(2, 5, 1.5) + new Sample().mix(7, 5, 2); }

    public static Object allocateObjects() {
      Sample sample = new Sample();
      List<Object> list = sample.total == 0 ? new ArrayList<>() : new java.util.LinkedList<>();
      list.add(sample.items[0] instanceof String ? ((String) sample.items[0]).length() : null);
      int[][] grid = new int[2][3];
      grid[1][2] += list.size();
      return new StringBuilder(grid[1][2] > 0 ? "some" : "none").append(list).toString();
    }

    public static Object catchException() {
      Object result = "start";
      try {
        double[] doubles = new double[1];
        doubles[1] = 2;
      } catch (IndexOutOfBoundsException | ClassCastException e) {
        result = e.getClass();
      } finally {
        result = result.toString();
      }
      return result;
    }
  }

  // So that most mutations hit code, the class has no debugging attributes.
  static byte[] readSampleClass(int version) throws Exception {
    ClassWriter writer = new ClassWriter(0);
    ClassVisitor versioned = new ClassVisitor(Opcodes.ASM8, writer) {
      @Override
      public void visit(int originalVersion, int access, String name, String signature, String superName,
          String[] interfaces) {
        super.visit(version, access, name, signature, superName, interfaces);
      }
    };
    new ClassReader(Sample.class.getResourceAsStream("Mutants$Sample.class"))
        .accept(versioned, ClassReader.SKIP_DEBUG | (version < 50 ? ClassReader.SKIP_FRAMES : 0));
    return writer.toByteArray();
  }

  // True also if the class cannot be read.
  static boolean mayLoop(byte[] bytes) {
    var finder = new MethodVisitor(Opcodes.ASM8) {
      final Set<Label> visitedLabels = new HashSet<>();
      final List<Label[]> handlers = new ArrayList<>();
      boolean hasBackEdge;

      void recordJump(Label... targets) { for (Label target : targets) hasBackEdge |= visitedLabels.contains(target); }
      @Override public void visitJumpInsn(int opcode, Label target) { recordJump(target); }
      @Override public void visitTableSwitchInsn(int min, int max, Label defaultTarget, Label... cases) {
        recordJump(defaultTarget); recordJump(cases);
      }
      @Override public void visitLookupSwitchInsn(Label defaultTarget, int[] keys, Label[] cases) {
        recordJump(defaultTarget); recordJump(cases);
      }
      @Override public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
        handlers.add(new Label[] {end, handler});
      }
      @Override public void visitLabel(Label label) {
        visitedLabels.add(label);
        for (Label[] handler : handlers) hasBackEdge |= handler[1] == label && !visitedLabels.contains(handler[0]);
      }
    };
    try {
      new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM8) {
        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
          return finder;
        }
      }, ClassReader.SKIP_FRAMES);
    } catch (RuntimeException e) {
      return true;
    }
    return finder.hasBackEdge;
  }

  static String getOutcome(byte[] bytes) throws Exception {
    Method[] methods;
    try {
      methods = new Verification.Loader().defineClass(bytes).getDeclaredMethods();
    } catch (LinkageError | SecurityException e) {
      return "refused";
    }
    if (mayLoop(bytes)) return "linked";
    for (Method method : methods) {
      try {
        if (method.getParameterCount() == 0 && method.trySetAccessible()) method.invoke(null);
      } catch (InvocationTargetException | LinkageError | NullPointerException e) {
        // A mutant may throw any Java exception.
      }
    }
    return "ran";
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(args.length > 0 ? Long.parseLong(args[0]) : 1);
    int mutantCount = args.length > 1 ? Integer.parseInt(args[1]) : 4000;
    for (int version : new int[] {49, 61}) {
      byte[] original = readSampleClass(version);
      int constantPoolEnd = new ClassReader(original).header;
      List<String> outcomes = new ArrayList<>();
      for (int round = 0; round < mutantCount; round++) {
        byte[] bytes = original.clone();
        int minOffset = round % 4 == 0 ? 0 : constantPoolEnd;
        int offset = minOffset + random.nextInt(bytes.length - minOffset);
        bytes[offset] = (byte) (random.nextBoolean() ? random.nextInt(256) : bytes[offset] + random.nextInt(9) - 4);
        outcomes.add(getOutcome(bytes));
        if (args.length > 0)
          System.out.println(version + " " + offset + " " + (bytes[offset] & 255) + " " + outcomes.get(round));
      }
      long executedCount = outcomes.stream().filter("ran"::equals).count(),
          rejectedCount = outcomes.stream().filter("refused"::equals).count();
      System.out.println("version " + version + ": the original " + getOutcome(original) + ", many mutants ran: "
          + (executedCount > mutantCount / 20) + ", most were refused: " + (rejectedCount > mutantCount / 2));
    }
  }
}
