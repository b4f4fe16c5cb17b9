// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;
import static support.ClassBuilder.*;
import static support.Outcomes.*;

import java.lang.invoke.*;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;
import support.*;

/** Method handle, method type and dynamic constants and invokedynamic (JVMS 5.4.3.5, 5.4.3.6), and Lookup's errors. */
public class DynamicLinking {
    static final String STRING = "Ljava/lang/String;";
    static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "DynamicLinking", "bootstrap",
            "(Ljava/lang/invoke/MethodHandles$Lookup;" + STRING + "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", false);
    static int bootstrapCount;

    /** The name selects the behavior. */
    public static Object bootstrap(MethodHandles.Lookup lookup, String name, Object type, Object... arguments) throws Throwable {
        String message = "attempt " + ++bootstrapCount;
        switch (name) {
            case "exception": throw new Exception(message);
            case "error": throw new Error(message);
            case "linkageError": throw new NoSuchFieldError(message);
            case "null": return null;
            case "wrongType": return type instanceof Class ? 1 : new ConstantCallSite(MethodHandles.zero(int.class));
            default:
                String value = message + Arrays.toString(arguments);
                return type instanceof Class ? value : new ConstantCallSite(MethodHandles.constant(String.class, value));
        }
    }

    static MemoryLoader createLoader(Consumer<MethodVisitor> body) {
        bootstrapCount = 0;
        ClassBuilder target = createClass("q/A").addField(ACC_PUBLIC, "instance", "I").addField(ACC_PRIVATE, "secret", "I")
                .addField(PUBLIC_STATIC | ACC_FINAL, "constant", "I").addField(PUBLIC_STATIC, "broken", "LMissing;")
                .addNameMethod(ACC_PUBLIC, "instance", "()" + STRING).addNameMethod(ACC_PRIVATE, "secret", "(LMissing;)" + STRING)
                .addNameMethod(PUBLIC_STATIC, "broken", "(LMissing;)" + STRING);
        return new MemoryLoader(createClass("p/Main").addRunMethod(body), target, new ClassBuilder(V17, 0, "q/Internal", OBJECT));
    }

    static void loadConstant(String label, Object constant) {
        MemoryLoader loader = createLoader(code -> code.visitLdcInsn(constant));
        printOutcomes(label, () -> invokeRun(loader, "p.Main"));
    }

    static void linkConstantAndCallSite(String label, String name, String type, Handle bootstrap, Object... arguments) {
        loadConstant("constant, " + label, new ConstantDynamic(name, type, bootstrap, arguments));
        MemoryLoader loader = createLoader(code -> code.visitInvokeDynamicInsn(name, "()" + type, bootstrap, arguments));
        System.out.println("call site, " + label + ": " + describe(() -> invokeRun(loader, "p.Main")));
        // HotSpot does not record the cause of a call site's error.
        System.out.println("  again: " + describe(() -> invokeRun(loader, "p.Main")).split(" <- ")[0] + ", " + bootstrapCount + " bootstrap calls");
    }

    static void loadHandle(int kind, String owner, String name, String descriptor) {
        loadConstant("handle " + kind + " " + owner + "." + name, new Handle(kind, owner, name, descriptor, kind == H_INVOKEINTERFACE));
    }

    public static void main(String[] arguments) {
        for (String name : "value exception error linkageError null wrongType".split(" "))
            linkConstantAndCallSite(name, name, STRING, BOOTSTRAP);
        linkConstantAndCallSite("arguments", "value", STRING, BOOTSTRAP, 1, 2L, 3F, 4D, "text", Type.getType("[I"),
            Type.getType("(I)V"),
                new ConstantDynamic("null", STRING, BOOTSTRAP), new ConstantDynamic("wrongType", "J", BOOTSTRAP));
        linkConstantAndCallSite("one null argument", "value", STRING, BOOTSTRAP,
            new ConstantDynamic("null", STRING, BOOTSTRAP));
        linkConstantAndCallSite("failing argument", "value", STRING, BOOTSTRAP,
            new ConstantDynamic("exception", STRING, BOOTSTRAP));
        linkConstantAndCallSite("type before arguments", "value", "LMissingType;", BOOTSTRAP,
            Type.getType("LMissingArgument;"));
        linkConstantAndCallSite("bootstrap method before type", "value", "LMissingType;",
            new Handle(H_INVOKESTATIC, "q/A", "absent", "()V", false));
        linkConstantAndCallSite("inaccessible type", "null", "Lq/Internal;", BOOTSTRAP);
        linkConstantAndCallSite("field as bootstrap method", "value", STRING,
            new Handle(H_GETSTATIC, "q/A", "constant", "I", false));
        loadConstant("method type with a missing class", Type.getType("(LMissing;)V"));
        loadConstant("method type with an inaccessible class", Type.getType("()[Lq/Internal;"));

        loadHandle(H_GETFIELD, "q/A", "instance", "I");
        loadHandle(H_GETSTATIC, "q/A", "instance", "I");
        loadHandle(H_GETFIELD, "q/A", "constant", "I");
        loadHandle(H_PUTSTATIC, "q/A", "constant", "I");
        loadHandle(H_GETFIELD, "q/A", "secret", "I");
        loadHandle(H_GETSTATIC, "q/A", "absent", "LMissing;");
        loadHandle(H_GETSTATIC, "q/A", "broken", "LMissing;");
        loadHandle(H_INVOKESTATIC, "q/A", "absent", "(LMissing;)V");
        loadHandle(H_INVOKESTATIC, "q/A", "broken", "(LMissing;)" + STRING);
        loadHandle(H_INVOKEVIRTUAL, "q/A", "broken", "(LMissing;)" + STRING);
        loadHandle(H_INVOKEVIRTUAL, "q/A", "secret", "(LMissing;)" + STRING);
        loadHandle(H_INVOKESTATIC, "q/A", "instance", "()" + STRING);
        loadHandle(H_INVOKESPECIAL, "q/A", "instance", "()" + STRING);
        loadHandle(H_INVOKEINTERFACE, "q/A", "instance", "()" + STRING);
        loadHandle(H_INVOKEVIRTUAL, "java/lang/Runnable", "run", "()V");
        loadHandle(H_INVOKEINTERFACE, "java/lang/Runnable", "hashCode", "()I");
        loadHandle(H_NEWINVOKESPECIAL, "q/A", "<init>", "(I)V");
        loadHandle(H_NEWINVOKESPECIAL, "q/Internal", "<init>", "()V");
        loadHandle(H_NEWINVOKESPECIAL, "java/lang/Number", "<init>", "()V");
        loadHandle(H_INVOKEVIRTUAL, "[I", "clone", "()Ljava/lang/Object;");
        loadHandle(H_INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;");
        loadHandle(H_INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "(I)J");
        loadHandle(H_INVOKEVIRTUAL, "java/lang/invoke/VarHandle", "get", "(I)J");

        MethodType voidType = MethodType.methodType(void.class);
        for (MethodHandles.Lookup lookup : new MethodHandles.Lookup[] {MethodHandles.lookup(), MethodHandles.publicLookup()}) {
            printOutcomes("private constructor", () -> lookup.findConstructor(Math.class, voidType));
            printOutcomes("constructor of an interface", () -> lookup.findConstructor(Runnable.class, voidType));
            printOutcomes("constructor of an array", () -> lookup.findConstructor(int[].class, voidType));
            printOutcomes("private method", () -> lookup.findVirtual(Thread.class, "exit", voidType));
            printOutcomes("protected method", () -> lookup.findVirtual(Object.class, "finalize", voidType));
            printOutcomes("protected method of another class", () -> lookup.findVirtual(String.class, "finalize", voidType));
            printOutcomes("protected method of an interface", () -> lookup.findVirtual(Runnable.class, "finalize", voidType));
            printOutcomes("array clone", () -> lookup.findVirtual(int[].class, "clone", MethodType.genericMethodType(0)));
            printOutcomes("static as virtual", () -> lookup.findVirtual(Thread.class, "yield", voidType));
            printOutcomes("class initializer", () -> lookup.findStatic(Thread.class, "<clinit>", voidType));
            printOutcomes("private field", () -> lookup.findGetter(String.class, "hash", int.class));
            printOutcomes("static as instance field", () -> lookup.findGetter(Integer.class, "SIZE", int.class));
            printOutcomes("missing field", () -> lookup.findStaticVarHandle(Integer.class, "SIZE", long.class));
            printOutcomes("intrinsic", () -> lookup.findVirtual(MethodHandle.class, "invokeBasic", voidType));
        }
    }
}
