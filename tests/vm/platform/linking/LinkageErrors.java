// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;
import static support.ClassBuilder.*;
import static support.Outcomes.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;
import support.*;

/** The class, message and cause of each error in derivation, resolution and linking, at the first and second attempt. */
public class LinkageErrors {
    static final String NAME_DESCRIPTOR = "()Ljava/lang/String;";
    static final String STRING = "Ljava/lang/String;";

    static void runCase(String label, Consumer<MethodVisitor> body, ClassBuilder... builders) {
        runCase(label, createClass("p/Main").addRunMethod(body), builders);
    }

    static void runCase(String label, ClassBuilder main, ClassBuilder... builders) {
        MemoryLoader loader = new MemoryLoader(builders).add(main);
        printOutcomes(label, () -> invokeRun(loader, main.name.replace('/', '.')));
    }

    static void loadFirstClass(String label, ClassBuilder... builders) {
        MemoryLoader loader = new MemoryLoader(builders);
        printOutcomes(label, () -> Class.forName(builders[0].name.replace('/', '.'), true, loader));
    }

    /** Invokes owner.m, on a new instance of receiver unless that is null. */
    static Consumer<MethodVisitor> emitInvoke(int opcode, String owner, boolean isInterface, String receiver) {
        return code -> {
            if (receiver != null) emitNew(code, receiver);
            code.visitMethodInsn(opcode, owner, "m", NAME_DESCRIPTOR, isInterface);
        };
    }

    static ClassBuilder addTestMethod(ClassBuilder builder, int access) {
        return builder.addNameMethod(access, "m", NAME_DESCRIPTOR);
    }

    @SuppressWarnings("deprecation")
    static ClassBuilder addPermittedSubclass(ClassBuilder builder, String permitted) {
        return builder.apply(writer -> writer.visitPermittedSubclassExperimental(permitted));
    }

    static void testDerivation() {
        loadFirstClass("missing superclass", createClass("A", "B"));
        loadFirstClass("circular superclass", createClass("A", "B"), createClass("B", "A"));
        loadFirstClass("circular interface", createInterface("I", "J"), createInterface("J", "I"));
        loadFirstClass("interface as superclass", createClass("A", "I"), createInterface("I"));
        loadFirstClass("class as interface", createClass("A", OBJECT, "B"), createClass("B"));
        loadFirstClass("final superclass", createClass("A", "java/lang/String"));
        loadFirstClass("final method", addTestMethod(createClass("A", "B"), ACC_PUBLIC),
            addTestMethod(createClass("B"), ACC_PUBLIC | ACC_FINAL));
        loadFirstClass("final method in an interface",
            createInterface("I").addNameMethod(ACC_PUBLIC | ACC_ABSTRACT, "notify", "()V"));
        loadFirstClass("private final method", addTestMethod(createClass("A", "B"), 0),
            addTestMethod(createClass("B"), ACC_PRIVATE | ACC_FINAL));
        loadFirstClass("inaccessible superclass", createClass("p/A", "q/B"), new ClassBuilder(V17, 0, "q/B", OBJECT));
        loadFirstClass("inaccessible abstract superclass", createClass("p/A", "q/B"),
            new ClassBuilder(V17, ACC_ABSTRACT, "q/B", OBJECT));
        loadFirstClass("inaccessible interface", createClass("p/A", OBJECT, "q/I"),
            new ClassBuilder(V17, INTERFACE, "q/I", OBJECT));
        loadFirstClass("inaccessible interface and missing superclass", createClass("p/A", "B", "q/I"),
                new ClassBuilder(V17, INTERFACE, "q/I", OBJECT));
        loadFirstClass("unexported superclass", createClass("A", "sun/nio/cs/Surrogate$Parser"));
        loadFirstClass("unexported interface", createClass("A", OBJECT, "sun/nio/ch/DirectBuffer"));
        loadFirstClass("permitted subclass", createClass("A", "B"), addPermittedSubclass(createClass("B"), "A"));
        loadFirstClass("sealed superclass", createClass("A", "B"), addPermittedSubclass(createClass("B"), "C"));
        loadFirstClass("sealed interface", createClass("A", OBJECT, "I"),
            addPermittedSubclass(createInterface("I"), "C"));
        loadFirstClass("sealed superinterface", createInterface("J", "I"),
            addPermittedSubclass(createInterface("I"), "C"));
        loadFirstClass("public permitted subclass in another package", createClass("p/A", "q/B"),
            addPermittedSubclass(createClass("q/B"), "p/A"));
        loadFirstClass("permitted subclass in another package", new ClassBuilder(V17, 0, "p/A", "q/B"),
            addPermittedSubclass(createClass("q/B"), "p/A"));
        MemoryLoader loader = new MemoryLoader();
        printOutcomes("duplicate class", () -> loader.define("A", createClass("A")));
        printOutcomes("duplicate abstract class", () -> loader.define("B", new ClassBuilder(V17, ACC_ABSTRACT, "B", OBJECT)));
        printOutcomes("wrong name", () -> loader.define("p.C", createClass("q/D")));
        printOutcomes("prohibited package", () -> loader.define(null, createClass("java/lang/E")));
    }

    static void testClassReferences() {
        runCase("missing class", code -> emitNew(code, "Missing"));
        runCase("missing array element", code -> code.visitLdcInsn(Type.getType("[[LMissing;")));
        runCase("inaccessible array element", code -> code.visitLdcInsn(Type.getType("[Lq/B;")), new ClassBuilder(V17, 0, "q/B", OBJECT));
        runCase("unexported class", code -> code.visitLdcInsn(Type.getObjectType("jdk/internal/misc/VM")));
        runCase("new interface", code -> emitNew(code, "I"), createInterface("I"));
        for (boolean isNull : new boolean[] {true, false}) {
            Consumer<MethodVisitor> operand = isNull ? code -> code.visitInsn(ACONST_NULL) : code -> code.visitLdcInsn("text");
            runCase("checkcast, null " + isNull, operand.andThen(code -> code.visitTypeInsn(CHECKCAST, "Missing")));
            runCase("instanceof, null " + isNull, operand.andThen(code -> {
                code.visitTypeInsn(INSTANCEOF, "Missing");
                code.visitMethodInsn(INVOKESTATIC, "java/lang/String", "valueOf", "(Z)" + STRING, false);
            }));
        }
        MemoryLoader loader = new MemoryLoader(createClass("Main").addRunMethod(code -> code.visitLdcInsn(Type.getType("LLate;"))));
        printOutcomes("class that appears after a failure", () -> {
            try {
                return invokeRun(loader, "Main");
            } finally {
                loader.add(createClass("Late"));
            }
        });
    }

    static void testFields() {
        for (int access : new int[] {ACC_PUBLIC, ACC_PROTECTED, 0, ACC_PRIVATE}) {
            for (String superName : new String[] {OBJECT, "q/A"}) {
                runCase("field with access " + access + " from a subclass of " + superName, createClass("p/Main", superName).addRunMethod(code -> {
                    emitNew(code, "q/B");
                    code.visitFieldInsn(GETFIELD, "q/B", "f", STRING);
                }), createClass("q/A").addField(access, "f", STRING), createClass("q/B", "q/A"));
            }
        }
        runCase("missing field", code -> code.visitFieldInsn(GETSTATIC, "p/Main", "f", STRING));
        runCase("getstatic of an instance field", code -> code.visitFieldInsn(GETSTATIC, "B", "f", STRING),
                createClass("A").addField(ACC_PUBLIC, "f", STRING), createClass("B", "A"));
        runCase("interface field before superclass field", code -> {
            emitNew(code, "B");
            code.visitFieldInsn(GETFIELD, "B", "f", STRING);
        }, createClass("A").addField(ACC_PUBLIC, "f", STRING), createClass("B", "A", "J"), createInterface("J", "I"),
                createInterface("I").addField(PUBLIC_STATIC | ACC_FINAL, "f", STRING));
        for (int version : new int[] {V1_8, V9}) {
            for (boolean isStatic : new boolean[] {true, false}) {
                for (String owner : new String[] {"Main", "A"}) {
                    int access = ACC_PUBLIC | ACC_FINAL | (isStatic ? ACC_STATIC : 0);
                    runCase("final field of " + owner + ", version " + version + ", static " + isStatic,
                            new ClassBuilder(version, ACC_PUBLIC, "Main", OBJECT).addField(access, "f", STRING).addRunMethod(code -> {
                                emitNew(code, owner);
                                code.visitLdcInsn("value");
                                code.visitFieldInsn(isStatic ? PUTSTATIC : PUTFIELD, owner, "f", STRING);
                                code.visitLdcInsn("assigned");
                            }), createClass("A").addField(access, "f", STRING));
                }
            }
        }
        MemoryLoader loader = new MemoryLoader(new ClassBuilder(V1_8, ACC_PUBLIC, "Counter", OBJECT, "java/util/function/IntSupplier")
                .addField(ACC_STATIC | ACC_FINAL, "count", "I").addMethod(ACC_PUBLIC, "getAsInt", "()I", code -> {
                    code.visitFieldInsn(GETSTATIC, "Counter", "count", "I");
                    code.visitInsn(ICONST_1);
                    code.visitInsn(IADD);
                    code.visitInsn(DUP);
                    code.visitFieldInsn(PUTSTATIC, "Counter", "count", "I");
                    code.visitInsn(IRETURN);
                }));
        printOutcomes("reassigned static final field in hot code", () -> {
            var counter = (java.util.function.IntSupplier) loader.loadClass("Counter").getConstructor().newInstance();
            for (int iteration = 0; iteration < 200_000; iteration++) counter.getAsInt();
            return counter.getAsInt();
        });
    }

    static void testMethods() {
        runCase("missing method", emitInvoke(INVOKESTATIC, "A", false, null), createClass("A"));
        runCase("inherited constructor", code -> {
            code.visitTypeInsn(NEW, "A");
            code.visitInsn(DUP);
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKESPECIAL, "A", "<init>", "(" + STRING + ")V", false);
        }, createClass("A", "java/lang/Exception"));
        runCase("invokestatic of an instance method", emitInvoke(INVOKESTATIC, "B", false, null),
            addTestMethod(createClass("A"), ACC_PUBLIC), createClass("B", "A"));
        runCase("invokevirtual of a static method", emitInvoke(INVOKEVIRTUAL, "B", false, "B"),
            addTestMethod(createClass("A"), PUBLIC_STATIC), createClass("B", "A"));
        runCase("invokeinterface of a static method", emitInvoke(INVOKEINTERFACE, "I", true, OBJECT),
            addTestMethod(createInterface("I"), PUBLIC_STATIC));
        runCase("invokespecial of a static method", createClass("Main", "A").addRunMethod(emitInvoke(INVOKESPECIAL, "A", false, "Main")),
                addTestMethod(createClass("A"), PUBLIC_STATIC));
        runCase("invokevirtual on an interface", emitInvoke(INVOKEVIRTUAL, "I", false, OBJECT),
            addTestMethod(createInterface("I"), ACC_PUBLIC));
        runCase("invokeinterface on a class", emitInvoke(INVOKEINTERFACE, "A", true, "A"),
            addTestMethod(createClass("A"), ACC_PUBLIC));
        runCase("Methodref for an interface", emitInvoke(INVOKESTATIC, "I", false, null),
            addTestMethod(createInterface("I"), PUBLIC_STATIC));
        runCase("InterfaceMethodref for a class", emitInvoke(INVOKESTATIC, "A", true, null),
            addTestMethod(createClass("A"), PUBLIC_STATIC));
        for (int access : new int[] {ACC_PROTECTED | ACC_ABSTRACT, 0, ACC_PRIVATE}) {
            runCase("method with access " + access, emitInvoke(INVOKEVIRTUAL, "q/A", false, "q/A"),
                addTestMethod(createClass("q/A"), access));
        }
        runCase("protected method from an interface", createInterface("I").addRunMethod(code -> {
            emitNew(code, "A");
            code.visitMethodInsn(INVOKEVIRTUAL, "A", "clone", "()Ljava/lang/Object;", false);
        }), createClass("A", OBJECT, "I"));
        for (String name : new String[] {"clone", "toString", "getClass"}) {
            String result = name.equals("clone") ? "Object" : name.equals("toString") ? "String" : "Class";
            for (String receiver : new String[] {"A", OBJECT}) {
                runCase("invokeinterface of Object." + name + " on " + receiver, code -> {
                    emitNew(code, receiver);
                    code.visitMethodInsn(INVOKEINTERFACE, "I", name, "()Ljava/lang/" + result + ";", true);
                }, createInterface("I"), createClass("A", OBJECT, "I"));
            }
        }
        runCase("receiver with only the declaring interface", emitInvoke(INVOKEINTERFACE, "J", true, "A"),
                addTestMethod(createInterface("I"), ACC_PUBLIC), createInterface("J", "I"),
                    createClass("A", OBJECT, "I"));
        runCase("invokespecial in an interface on another class", addTestMethod(createInterface("I"), ACC_PRIVATE)
                .addRunMethod(emitInvoke(INVOKESPECIAL, "I", true, OBJECT)));
        runCase("unimplemented interface method", emitInvoke(INVOKEINTERFACE, "I", true, "A"),
                addTestMethod(createInterface("I"), ACC_PUBLIC | ACC_ABSTRACT), createClass("A", OBJECT, "I"));
        runCase("abstract override", emitInvoke(INVOKEVIRTUAL, "A", false, "B"),
                addTestMethod(createClass("A"), ACC_PUBLIC),
                    addTestMethod(createClass("B", "A"), ACC_PUBLIC | ACC_ABSTRACT));
        runCase("abstract super method", createClass("Main", "A").addRunMethod(emitInvoke(INVOKESPECIAL, "A", false, "Main")),
                addTestMethod(new ClassBuilder(V17, ACC_PUBLIC | ACC_ABSTRACT, "A", OBJECT),
                    ACC_PUBLIC | ACC_ABSTRACT));
        runCase("implementation that is not public", emitInvoke(INVOKEINTERFACE, "I", true, "A"),
                addTestMethod(createInterface("I"), ACC_PUBLIC), addTestMethod(createClass("A", OBJECT, "I"), 0));
        runCase("conflicting default methods", emitInvoke(INVOKEVIRTUAL, "A", false, "A"),
                addTestMethod(createInterface("I"), ACC_PUBLIC), addTestMethod(createInterface("J"), ACC_PUBLIC),
                    createClass("A", OBJECT, "I", "J"));
    }

    /** Calls body often with an instance of A, and then with an instance of B. */
    static void runHotCase(String label, ClassBuilder caller, Consumer<MethodVisitor> body, ClassBuilder... builders) {
        caller.addMethod(PUBLIC_STATIC, "call", "(Ljava/lang/Object;)" + STRING, code -> {
            code.visitVarInsn(ALOAD, 0);
            body.accept(code);
            code.visitInsn(ARETURN);
        });
        MemoryLoader loader = new MemoryLoader(builders).add(caller);
        printOutcomes(label, () -> {
            var call = loader.loadClass(caller.name).getMethod("call", Object.class);
            Object validReceiver = loader.loadClass("A").getConstructor().newInstance();
            for (int iteration = 0; iteration < 30_000; iteration++) call.invoke(null, validReceiver);
            try {
                return call.invoke(null, loader.loadClass("B").getConstructor().newInstance());
            } catch (InvocationTargetException exception) {
                return exception.getCause().getClass(); // HotSpot's message depends on the tier
            }
        });
    }

    static void testReceiverChecks() {
        for (int opcode : new int[] {INVOKESPECIAL, INVOKEINTERFACE}) {
            runHotCase("hot private interface method, opcode " + opcode,
                addTestMethod(createInterface("I"), ACC_PRIVATE),
                    emitInvoke(opcode, "I", true, null), createClass("A", OBJECT, "I"), createClass("B"));
            runHotCase("hot inherited default method, opcode " + opcode, createInterface("J", "I"), emitInvoke(opcode, "J", true, null),
                    addTestMethod(createInterface("I"), ACC_PUBLIC), createClass("A", OBJECT, "J"),
                        createClass("B", OBJECT, "I"));
        }
        runHotCase("hot abstract override", createClass("Main"), code -> {
            code.visitTypeInsn(CHECKCAST, "A");
            emitInvoke(INVOKEVIRTUAL, "A", false, null).accept(code);
        }, addTestMethod(createClass("A"), ACC_PUBLIC),
            addTestMethod(createClass("B", "A"), ACC_PUBLIC | ACC_ABSTRACT));
        runCase("null method handle", code -> {
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke", NAME_DESCRIPTOR, false);
        });
    }

    static void testAttributeReferences() {
        MemoryLoader loader = new MemoryLoader(new ClassBuilder(V17, 0, "q/Internal", "java/lang/Error"), createClass("B", "A"),
                addPermittedSubclass(addPermittedSubclass(addPermittedSubclass(createClass("A"), "[LA;"), "Missing"),
                    "B").apply(writer -> {
                    writer.visitInnerClass("q/Internal", "A", "Internal", 0);
                    writer.visitMethod(ACC_NATIVE, "m", "()V", null, new String[] {"q/Internal"});
                }));
        printOutcomes("permitted subclasses", () -> Arrays.toString(loader.loadClass("A").getPermittedSubclasses()));
        printOutcomes("inaccessible member class", () -> loader.loadClass("A").getDeclaredClasses());
        printOutcomes("inaccessible exception class", () -> loader.loadClass("A").getDeclaredMethods());
    }

    /** The security manager stays installed. */
    @SuppressWarnings("removal")
    static void testPackageAccess() {
        // This loader delegates to the boot loader, which does not check.
        MemoryLoader loader = new MemoryLoader("restricted", null, createClass("Handler", OBJECT, "sun/misc/SignalHandler"),
                createClass("Constant").addRunMethod(code -> code.visitLdcInsn(Type.getType("[Lsun/misc/Unsafe;"))),
                createClass("Permitted").addRunMethod(code -> code.visitLdcInsn(Type.getType("Ljava/util/Stack;"))),
                createClass("ForName").addRunMethod(code -> {
                    code.visitLdcInsn("sun.misc.Signal");
                    code.visitMethodInsn(INVOKESTATIC, "java/lang/Class", "forName", "(" + STRING + ")Ljava/lang/Class;", false);
                }));
        System.setSecurityManager(new SecurityManager());
        for (String name : "Handler Constant Permitted ForName".split(" ")) printOutcomes("package access, " + name, () -> invokeRun(loader, name));
    }

    static void testNests() {
        for (String host : new String[] {"p/Host", "p/Missing", "p/Unrelated", "q/Host", "[Lp/Host;"}) {
            ClassBuilder[] builders = {
                addTestMethod(createClass("p/Host"),
                    ACC_PRIVATE | ACC_STATIC).apply(writer -> writer.visitNestMember("p/Main")),
                createClass("q/Host").apply(writer -> writer.visitNestMember("p/Main")), createClass("p/Unrelated"),
                createClass("p/Main").apply(writer -> writer.visitNestHost(host)).addRunMethod(emitInvoke(INVOKESTATIC, "p/Host", false, null))};
            MemoryLoader loader = new MemoryLoader(builders);
            printOutcomes("nest host " + host, () -> invokeRun(loader, "p.Main"));
            printOutcomes("  members", () -> Arrays.toString(loader.loadClass("p.Main").getNestMembers()));
            printOutcomes("  lookup", () -> MethodHandles.privateLookupIn(loader.loadClass("p.Main"), MethodHandles.lookup())
                    .findStatic(loader.loadClass("p.Host"), "m", MethodType.methodType(String.class)));
        }
    }

    /** Runs Main in a loader whose class Shared differs from its parent's. */
    static void runConstraintCase(String label, ClassBuilder parentClass, ClassBuilder main) throws Exception {
        for (boolean isPreloaded : new boolean[] {true, false}) {
            MemoryLoader parent = new MemoryLoader("parent", null, parentClass, createClass("s/Shared"));
            MemoryLoader child = new MemoryLoader("child", parent, main, createClass("s/Shared"));
            Class.forName("s.Shared", false, parent);
            if (isPreloaded) Class.forName("s.Shared", false, child);
            System.out.println(label + ", loading: " + describe(() -> child.loadClass("p.Main")));
            printOutcomes("  running", () -> invokeRun(child, "p.Main"));
            if (!isPreloaded) System.out.println("  loading Shared: " + describe(() -> Class.forName("s.Shared", false, child)));
        }
    }

    static void testLoaderConstraints() throws Exception {
        String descriptor = "([Ls/Shared;)" + STRING;
        Consumer<MethodVisitor> returnText = code -> code.visitLdcInsn("linked");
        runConstraintCase("field", createClass("q/A").addField(PUBLIC_STATIC, "f", "Ls/Shared;"),
                createClass("p/Main").addRunMethod(code -> code.visitFieldInsn(GETSTATIC, "q/A", "f", "Ls/Shared;")));
        runConstraintCase("method", createClass("q/A").addNameMethod(PUBLIC_STATIC, "m", descriptor), createClass("p/Main").addRunMethod(code -> {
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKESTATIC, "q/A", "m", descriptor, false);
        }));
        runConstraintCase("override", createClass("q/A").addNameMethod(ACC_PROTECTED, "m", descriptor),
                createClass("p/Main", "q/A").addNameMethod(ACC_PROTECTED, "m", descriptor).addRunMethod(returnText));
        runConstraintCase("implementation", createInterface("q/I").addNameMethod(ACC_PUBLIC | ACC_ABSTRACT, "m", descriptor),
                createClass("p/Main", OBJECT, "q/I").addNameMethod(ACC_PUBLIC, "m", descriptor).addRunMethod(returnText));
    }

    static void testHiddenClasses() throws Exception {
        byte[] bytes = createClass("Outer$Hidden").apply(writer -> writer.visitInnerClass("Outer$Hidden", "LinkageErrors", "Hidden", ACC_PRIVATE))
                .addRunMethod(code -> code.visitLdcInsn(Type.getType("[LOuter$Hidden;"))).writer.toByteArray();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        printOutcomes("hidden class, declaring class", hidden::getDeclaringClass);
        printOutcomes("hidden class, modifiers", hidden::getModifiers);
        printOutcomes("hidden class, simple name", hidden::getSimpleName);
        printOutcomes("hidden class, own array class", () -> hidden.getMethod("run").invoke(null));
        printOutcomes("hidden class, forName", () -> Class.forName(hidden.getName()));
    }

    public static void main(String[] arguments) throws Exception {
        testDerivation();
        testClassReferences();
        testFields();
        testMethods();
        testReceiverChecks();
        testAttributeReferences();
        testNests();
        testLoaderConstraints();
        testHiddenClasses();
        testPackageAccess();
    }
}
