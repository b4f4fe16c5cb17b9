package support;

import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Generates a class file, without the checks of a Java compiler. */
public final class ClassBuilder {
    public static final String OBJECT = "java/lang/Object";
    public static final int PUBLIC_STATIC = ACC_PUBLIC | ACC_STATIC;
    public static final int INTERFACE = ACC_INTERFACE | ACC_ABSTRACT;

    public final String name;
    public final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    /** A class other than an interface gets a public constructor without parameters. */
    public ClassBuilder(int version, int access, String name, String superName, String... interfaceNames) {
        this.name = name;
        boolean isInterface = (access & ACC_INTERFACE) != 0;
        writer.visit(version, isInterface ? access : access | ACC_SUPER, name, null, superName, interfaceNames);
        if (isInterface) return;
        addMethod(ACC_PUBLIC, "<init>", "()V", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", "()V", false);
            code.visitInsn(RETURN);
        });
    }

    public static ClassBuilder createClass(String name) {
        return createClass(name, OBJECT);
    }

    public static ClassBuilder createClass(String name, String superName, String... interfaceNames) {
        return new ClassBuilder(V17, ACC_PUBLIC, name, superName, interfaceNames);
    }

    public static ClassBuilder createInterface(String name, String... interfaceNames) {
        return new ClassBuilder(V17, ACC_PUBLIC | INTERFACE, name, OBJECT, interfaceNames);
    }

    /** Emits the code that leaves a new instance of className on the stack. */
    public static void emitNew(MethodVisitor code, String className) {
        code.visitTypeInsn(NEW, className);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, className, "<init>", "()V", false);
    }

    /** The body is ignored if access has ACC_ABSTRACT. */
    public ClassBuilder addMethod(int access, String methodName, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, methodName, descriptor, null, null);
        if ((access & ACC_ABSTRACT) == 0) {
            body.accept(code);
            code.visitMaxs(0, 0);
        }
        return this;
    }

    /** Adds a method with result type String that returns the name of this class. */
    public ClassBuilder addNameMethod(int access, String methodName, String descriptor) {
        return addMethod(access, methodName, descriptor, code -> {
            code.visitLdcInsn(name);
            code.visitInsn(ARETURN);
        });
    }

    /** Adds "public static Object run()", which returns the reference that body leaves on the stack. */
    public ClassBuilder addRunMethod(Consumer<MethodVisitor> body) {
        return addMethod(PUBLIC_STATIC, "run", "()Ljava/lang/Object;", body.andThen(code -> code.visitInsn(ARETURN)));
    }

    public ClassBuilder addField(int access, String fieldName, String descriptor) {
        writer.visitField(access, fieldName, descriptor, null, null);
        return this;
    }

    public ClassBuilder apply(Consumer<ClassWriter> action) {
        action.accept(writer);
        return this;
    }
}
