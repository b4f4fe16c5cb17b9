// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** One method for each rule of the verifier, in a class file version of each kind. Those that pass are run. */
public class Verification {
  static final String OBJECT = "java/lang/Object", STRING = "java/lang/String";

  static class Loader extends ClassLoader {
    Class<?> defineClass(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
  }

  static byte[] assembleClass(int version, String name, Consumer<MethodVisitor> body) {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(version, ACC_PUBLIC | ACC_SUPER, "Sample", null, OBJECT, null);
    writer.visitField(0, "count", "I", null, null);
    boolean isConstructor = name.equals("<init>");
    MethodVisitor method = writer.visitMethod(ACC_PUBLIC | (isConstructor ? 0 : ACC_STATIC), name,
        isConstructor ? "()V" : "()Ljava/lang/Object;", null, null);
    body.accept(method);
    method.visitMaxs(4, 3);
    return writer.toByteArray();
  }

  static String getOutcome(byte[] bytes, String name) throws Exception {
    try {
      Class<?> type = new Loader().defineClass(bytes);
      if (name.equals("<init>")) return type.getConstructor().newInstance().getClass().getName();
      return String.valueOf(type.getMethod(name).invoke(null));
    } catch (VerifyError | ClassFormatError e) {
      return "rejected";
    } catch (InvocationTargetException e) {
      return e.getCause().getClass().getSimpleName();
    }
  }

  static void checkMethod(String title, String name, Consumer<MethodVisitor> body) throws Exception {
    System.out.print(title + ":");
    for (int version : new int[] {49, 50, 61})
      System.out.print(" " + getOutcome(assembleClass(version, name, body), name));
    System.out.println();
  }

  static void checkMethod(String title, Consumer<MethodVisitor> body) throws Exception {
    checkMethod(title, "run", body);
  }

  static void emitOps(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) code.visitInsn(opcode);
  }

  static void checkOpcodes(String title, int... opcodes) throws Exception {
    checkMethod(title, code -> emitOps(code, opcodes));
  }

  static void emitInit(MethodVisitor code, String type) {
    code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
  }

  static void emitReturnNull(MethodVisitor code) { emitOps(code, ACONST_NULL, ARETURN); }

  // Emits a branch whose two paths merge. Only the first is executed.
  static void emitIfElse(MethodVisitor code, Runnable first, Runnable second) {
    Label elseLabel = new Label(), join = new Label();
    emitOps(code, ICONST_0);
    code.visitJumpInsn(IFNE, elseLabel);
    first.run();
    code.visitJumpInsn(GOTO, join);
    code.visitLabel(elseLabel);
    second.run();
    code.visitLabel(join);
  }

  // Calls one subroutine twice, with an int and then a string in local 1.
  static void emitSubroutineCalls(MethodVisitor code, Runnable body) {
    Label subroutine = new Label();
    emitOps(code, ICONST_1);
    code.visitVarInsn(ISTORE, 1);
    code.visitJumpInsn(JSR, subroutine);
    code.visitLdcInsn("kept");
    code.visitVarInsn(ASTORE, 1);
    code.visitJumpInsn(JSR, subroutine);
    code.visitVarInsn(ALOAD, 1);
    emitOps(code, ARETURN);
    code.visitLabel(subroutine);
    code.visitVarInsn(ASTORE, 0);
    body.run();
    code.visitVarInsn(RET, 0);
  }

  static void testOperandStack() throws Exception {
    checkOpcodes("int for a reference", ICONST_0, ARETURN);
    checkOpcodes("wrong return", ICONST_0, IRETURN);
    checkOpcodes("underflow", POP, ACONST_NULL, ARETURN);
    checkOpcodes("overflow", LCONST_0, LCONST_0, ACONST_NULL, ARETURN);
    checkOpcodes("off the end", ACONST_NULL, POP);
    checkOpcodes("half a long popped", LCONST_0, POP, ACONST_NULL, ARETURN);
    checkOpcodes("dup_x1 into a long", LCONST_0, ACONST_NULL, DUP_X1, ARETURN);
    checkOpcodes("dup_x2 over a long", LCONST_0, ACONST_NULL, DUP_X2, ARETURN);
    checkOpcodes("swap of a long", LCONST_0, SWAP, ACONST_NULL, ARETURN);
    checkOpcodes("two ints for a long", ICONST_0, ICONST_0, L2I, ACONST_NULL, ARETURN);
    checkOpcodes("load from null", ACONST_NULL, ICONST_0, AALOAD, ARETURN);
    checkOpcodes("dead code", ACONST_NULL, ARETURN, NOP);
    checkMethod("wrong array", code ->
        { emitOps(code, ICONST_1); code.visitIntInsn(NEWARRAY, T_INT); emitOps(code, ICONST_0, AALOAD, ARETURN); });
    checkMethod("length of a string",
        code -> { code.visitLdcInsn(""); emitOps(code, ARRAYLENGTH); emitReturnNull(code); });
    checkMethod("thrown string", code -> { code.visitLdcInsn(""); emitOps(code, ATHROW); });
    checkMethod("too many dimensions",
        code -> { emitOps(code, ICONST_1, ICONST_1); code.visitMultiANewArrayInsn("[I", 2); emitReturnNull(code); });
  }

  static void testLocals() throws Exception {
    checkMethod("unset local", code -> { code.visitVarInsn(ALOAD, 0); emitOps(code, ARETURN); });
    checkMethod("local out of range",
        code -> { emitOps(code, LCONST_0); code.visitVarInsn(LSTORE, 2); emitReturnNull(code); });
    checkMethod("broken long", code -> {
      emitOps(code, LCONST_0);
      code.visitVarInsn(LSTORE, 0);
      emitOps(code, ICONST_0);
      code.visitVarInsn(ISTORE, 1);
      code.visitVarInsn(LLOAD, 0);
      emitReturnNull(code);
    });
    checkMethod("handler sees a changed local", code -> {
      Label start = new Label(), handler = new Label();
      code.visitTryCatchBlock(start, handler, handler, null);
      emitOps(code, ACONST_NULL);
      code.visitVarInsn(ASTORE, 0);
      code.visitLabel(start);
      emitOps(code, ICONST_1);
      code.visitVarInsn(ISTORE, 0);
      emitOps(code, ACONST_NULL, ATHROW);
      code.visitLabel(handler);
      code.visitFrame(F_NEW, 1, new Object[] {OBJECT}, 1, new Object[] {"java/lang/Throwable"});
      code.visitVarInsn(ALOAD, 0);
      emitOps(code, ARETURN);
    });
  }

  static void testMerges() throws Exception {
    checkMethod("no stack map", code ->
        { emitIfElse(code, () -> code.visitLdcInsn("a"), () -> emitOps(code, ACONST_NULL)); emitOps(code, ARETURN); });
    checkMethod("stack heights differ",
        code -> { emitIfElse(code, () -> emitOps(code, ICONST_0), () -> {}); emitReturnNull(code); });
    checkMethod("int joins reference", code ->
        { emitIfElse(code, () -> emitOps(code, ICONST_0), () -> emitOps(code, ACONST_NULL)); emitReturnNull(code); });
    for (String owner : new String[] {"java/util/AbstractList", "java/util/ArrayList"}) {
      checkMethod("two lists as " + owner, code -> {
        Consumer<String> emitNew = type -> { code.visitTypeInsn(NEW, type); emitOps(code, DUP); emitInit(code, type); };
        emitIfElse(code, () -> emitNew.accept("java/util/ArrayList"), () -> emitNew.accept("java/util/LinkedList"));
        code.visitMethodInsn(INVOKEVIRTUAL, owner, "toString", "()Ljava/lang/String;", false);
        emitOps(code, ARETURN);
      });
    }
    checkMethod("subroutine", code -> emitSubroutineCalls(code, () -> {}));
    checkMethod("subroutine changes a local",
        code -> emitSubroutineCalls(code, () -> { emitOps(code, ICONST_0); code.visitVarInsn(ISTORE, 1); }));
    checkMethod("forged return address",
        code -> emitSubroutineCalls(code, () -> { emitOps(code, ICONST_0); code.visitVarInsn(ISTORE, 0); }));
    checkMethod("loaded return address",
        code -> emitSubroutineCalls(code, () -> { code.visitVarInsn(ALOAD, 0); emitOps(code, POP); }));
  }

  static void testObjects() throws Exception {
    checkMethod("uninitialized result", code -> { code.visitTypeInsn(NEW, OBJECT); emitOps(code, ARETURN); });
    checkMethod("wrong constructor",
        code -> { code.visitTypeInsn(NEW, STRING); emitInit(code, OBJECT); emitReturnNull(code); });
    checkMethod("constructed twice", code -> { code.visitLdcInsn(""); emitInit(code, STRING); emitReturnNull(code); });
    checkMethod("another's field", code ->
        { code.visitLdcInsn(""); code.visitFieldInsn(GETFIELD, "Sample", "count", "I"); emitReturnNull(code); });
    checkMethod("protected clone", code -> {
      code.visitLdcInsn("");
      code.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;", false);
      emitOps(code, ARETURN);
    });
    checkMethod("array's clone", code -> {
      emitOps(code, ICONST_1);
      code.visitIntInsn(NEWARRAY, T_INT);
      code.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;", false);
      emitReturnNull(code);
    });
    checkMethod("any object for an interface", code -> {
      code.visitLdcInsn("");
      code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
      emitReturnNull(code);
    });
    checkMethod("special call of a stranger", code -> {
      code.visitLdcInsn("");
      code.visitMethodInsn(INVOKESPECIAL, STRING, "trim", "()Ljava/lang/String;", false);
      emitOps(code, ARETURN);
    });
    checkMethod("no super()", "<init>", code -> emitOps(code, RETURN));
    checkMethod("a stranger's super()", "<init>",
        code -> { code.visitVarInsn(ALOAD, 0); emitInit(code, STRING); emitOps(code, RETURN); });
    checkMethod("field set before super()", "<init>", code -> {
      code.visitVarInsn(ALOAD, 0);
      emitOps(code, DUP, ICONST_1);
      code.visitFieldInsn(PUTFIELD, "Sample", "count", "I");
      emitInit(code, OBJECT);
      emitOps(code, RETURN);
    });
  }

  public static void main(String[] args) throws Exception {
    testOperandStack();
    testLocals();
    testMerges();
    testObjects();
  }
}
