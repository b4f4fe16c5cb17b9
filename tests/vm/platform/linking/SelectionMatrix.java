// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.*;
import jdk.internal.org.objectweb.asm.Handle;
import support.*;

/**
 * Resolution, access control and selection (JVMS 5.4.3 to 5.4.6) in random hierarchies: every invoke instruction, method
 * handle constant and Lookup search, from every class, through every owner, on every receiver.
 *
 * Prints a hash of each hierarchy's outcomes. With the arguments FIRST_SEED and END_SEED it prints each outcome
 * instead, for a comparison with another VM.
 */
public class SelectionMatrix {
    static final String DESCRIPTOR = "()Ljava/lang/String;";
    static final int[] OPCODES = {INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE};
    static final String[] OPCODE_NAMES = {"virtual", "special", "static", "interface"};
    static final int[] HANDLE_KINDS = {H_INVOKEVIRTUAL, H_INVOKESPECIAL, H_INVOKESTATIC, H_INVOKEINTERFACE};
    static final int ABSENT = -1;
    static final int[] CLASS_METHOD_FLAGS = {
        ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, 0, 0, 0, ACC_PRIVATE,
        ACC_PUBLIC | ACC_ABSTRACT, ACC_PROTECTED | ACC_ABSTRACT, ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC,
        ACC_PROTECTED | ACC_STATIC, ACC_STATIC, ACC_PRIVATE | ACC_STATIC, ACC_FINAL};
    static final int[] INTERFACE_METHOD_FLAGS = {
        ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_ABSTRACT,
        ACC_PRIVATE, ACC_PUBLIC | ACC_STATIC, ACC_PRIVATE | ACC_STATIC};

    record Type(String name, boolean isInterface, Type superclass, List<Type> interfaces, int methodFlags) {
        boolean isSubclassOf(Type other) {
            return this == other || (superclass != null && superclass.isSubclassOf(other));
        }

        @Override
        public String toString() {
            return name + " extends " + (superclass != null ? superclass.name : "") + interfaces.stream().map(Type::name).toList()
                    + (methodFlags == ABSENT ? "" : " {" + java.lang.reflect.Modifier.toString(methodFlags) + " m}");
        }
    }

    /** The static method "name" of caller, which invokes owner.m directly or returns a handle constant for it. */
    record Call(Type caller, Type owner, int opcodeIndex, boolean isHandle) {
        String getName() {
            return (isHandle ? "handle_" : "invoke_") + OPCODE_NAMES[opcodeIndex] + "_" + owner.name.replace('/', '_');
        }
    }

    final List<Type> types = new ArrayList<>();
    final List<Call> calls = new ArrayList<>();
    final List<Object> receivers = new ArrayList<>();
    final List<String> outcomes = new ArrayList<>();
    final MemoryLoader loader = new MemoryLoader();

    SelectionMatrix(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        Type superclass = null;
        for (String name : "I J K A B C D".split(" ")) {
            boolean isInterface = name.compareTo("I") >= 0;
            List<Type> interfaces = types.stream().filter(type -> type.isInterface && random.nextInt(3) == 0).toList();
            int[] flags = isInterface ? INTERFACE_METHOD_FLAGS : CLASS_METHOD_FLAGS;
            Type type = new Type((random.nextBoolean() ? "p/" : "q/") + name, isInterface, isInterface ? null : superclass,
                    interfaces, flags[random.nextInt(flags.length)]);
            types.add(type);
            if (!isInterface) superclass = type;
        }
        for (Type type : types) loader.add(generateClass(type));
    }

    ClassBuilder generateClass(Type type) {
        String[] interfaceNames = type.interfaces.stream().map(Type::name).toArray(String[]::new);
        ClassBuilder builder = type.isInterface ? ClassBuilder.createInterface(type.name, interfaceNames)
                : ClassBuilder.createClass(type.name, type.superclass != null ? type.superclass.name : ClassBuilder.OBJECT, interfaceNames);
        if (type.methodFlags != ABSENT) builder.addNameMethod(type.methodFlags, "m", DESCRIPTOR);
        for (Type owner : types) {
            for (int opcodeIndex = 0; opcodeIndex < OPCODES.length; opcodeIndex++) {
                int opcode = OPCODES[opcodeIndex];
                if (opcode == (owner.isInterface ? INVOKEVIRTUAL : INVOKEINTERFACE)) continue;
                // The verifier rejects any other owner.
                if (opcode == INVOKESPECIAL && !type.isSubclassOf(owner) && !type.interfaces.contains(owner)) continue;
                addCall(builder, new Call(type, owner, opcodeIndex, false));
                addCall(builder, new Call(type, owner, opcodeIndex, true));
            }
        }
        return builder;
    }

    void addCall(ClassBuilder builder, Call call) {
        calls.add(call);
        int opcode = OPCODES[call.opcodeIndex];
        Type owner = call.owner;
        builder.addMethod(ClassBuilder.PUBLIC_STATIC, call.getName(), "(Ljava/lang/Object;)Ljava/lang/Object;", code -> {
            if (call.isHandle) {
                code.visitLdcInsn(new Handle(HANDLE_KINDS[call.opcodeIndex], owner.name, "m", DESCRIPTOR, owner.isInterface));
            } else {
                if (opcode != INVOKESTATIC) {
                    code.visitVarInsn(ALOAD, 0);
                    // The verifier's rules for invokespecial and protected methods. An interface type needs no cast.
                    Type receiver = opcode == INVOKESPECIAL || call.caller.isSubclassOf(owner) ? call.caller : owner;
                    if (!receiver.isInterface) code.visitTypeInsn(CHECKCAST, receiver.name);
                }
                code.visitMethodInsn(opcode, owner.name, "m", DESCRIPTOR, owner.isInterface);
            }
            code.visitInsn(ARETURN);
        });
    }

    Class<?> loadClass(Type type) throws ClassNotFoundException {
        return loader.loadClass(type.name.replace('/', '.'));
    }

    static String getOutcome(Outcomes.Action action) {
        try {
            return String.valueOf(action.run());
        } catch (Throwable thrown) {
            return (thrown instanceof InvocationTargetException ? thrown.getCause() : thrown).getClass().getSimpleName();
        }
    }

    String invokeHandle(MethodHandle handle) {
        if (handle.type().parameterCount() == 0) return getOutcome(() -> handle.invoke());
        MethodHandle erased = handle.asType(MethodType.genericMethodType(1));
        return receivers.stream().map(receiver -> getOutcome(() -> erased.invokeExact(receiver))).toList().toString();
    }

    void addOutcome(Call call, String label, String outcome) {
        // Where these fail on every receiver, the VMs differ in which of several applicable errors comes first.
        boolean hasUnorderedErrors = OPCODES[call.opcodeIndex] == INVOKESPECIAL && (call.isHandle || call.caller.isInterface);
        outcomes.add(label + ": " + (hasUnorderedErrors && !outcome.contains("/") ? "fails" : outcome));
    }

    /** Contrary to JVMS 5.4.6, HotSpot may fail to select a default method below a private method of a superclass. */
    boolean hasPrivateMethodAboveDefault() {
        return types.stream().anyMatch(type -> type.isInterface && type.methodFlags == ACC_PUBLIC)
                && types.stream().anyMatch(type -> type.superclass != null && type.superclass.methodFlags == ACC_PRIVATE
                        && type.methodFlags == ABSENT);
    }

    void runCall(Call call) throws Exception {
        Class<?> caller = loadClass(call.caller);
        Class<?> owner = loadClass(call.owner);
        Method method = caller.getDeclaredMethod(call.getName(), Object.class);
        String label = call.caller.name + " " + call.getName();
        if (!call.isHandle) {
            addOutcome(call, label, receivers.stream().map(receiver -> getOutcome(() -> method.invoke(null, receiver))).toList().toString());
            return;
        }
        addOutcome(call, label, getOutcome(() -> invokeHandle((MethodHandle) method.invoke(null, (Object) null))));
        MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(caller, MethodHandles.lookup());
        MethodType type = MethodType.methodType(String.class);
        addOutcome(call, label + " by lookup", getOutcome(() -> invokeHandle(switch (OPCODES[call.opcodeIndex]) {
            case INVOKESTATIC -> lookup.findStatic(owner, "m", type);
            case INVOKESPECIAL -> lookup.findSpecial(owner, "m", type, caller);
            default -> lookup.findVirtual(owner, "m", type);
        })));
    }

    void runCalls() throws Exception {
        try {
            for (Type type : types) {
                if (!type.isInterface) receivers.add(loadClass(type).getConstructor().newInstance());
            }
        } catch (IncompatibleClassChangeError error) {
            outcomes.add(error.toString());
            return;
        }
        for (Call call : calls) runCall(call);
        for (Type type : types) {
            if (type.methodFlags == ABSENT) continue;
            Method method = loadClass(type).getDeclaredMethod("m");
            method.setAccessible(true);
            outcomes.add(type.name + " reflection: " + receivers.stream().map(receiver -> getOutcome(() -> method.invoke(receiver))).toList());
            outcomes.add(type.name + " unreflect: " + getOutcome(() -> invokeHandle(MethodHandles.lookup().unreflect(method))));
        }
    }

    public static void main(String[] arguments) throws Exception {
        boolean isVerbose = arguments.length == 2;
        int endSeed = isVerbose ? Integer.parseInt(arguments[1]) : 100;
        for (int seed = isVerbose ? Integer.parseInt(arguments[0]) : 0; seed < endSeed; seed++) {
            SelectionMatrix matrix = new SelectionMatrix(seed);
            if (matrix.hasPrivateMethodAboveDefault()) continue;
            matrix.runCalls();
            String prefix = "seed " + seed + ": ";
            System.out.println(prefix + (isVerbose ? matrix.types + "\n" + prefix + String.join("\n" + prefix, matrix.outcomes)
                    : matrix.outcomes.size() + " calls, hash " + matrix.outcomes.hashCode()));
        }
    }
}
