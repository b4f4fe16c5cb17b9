// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;
import static support.ClassBuilder.*;

import java.lang.invoke.MethodHandles;
import support.*;

/**
 * On a small stack, each operation on a deep hierarchy either completes or throws StackOverflowError.
 * The optional argument is the stack size in bytes; HotSpot 17 needs a large one, or it crashes in linking.
 */
public class DeepHierarchies {
    static final int CLASS_DEPTH = 6000;
    static final int INTERFACE_DEPTH = 2500;
    static long stackBytes = 136 << 10;

    static void runOnSmallStack(String label, Outcomes.Action action) throws InterruptedException {
        Thread thread = new Thread(null, () -> {
            try {
                action.run();
            } catch (StackOverflowError error) {
                // One of the two permitted outcomes.
            } catch (Throwable thrown) {
                System.out.println("unexpected " + thrown);
            }
        }, label, stackBytes);
        thread.start();
        thread.join();
        System.out.println(label + ": finished");
    }

    static MemoryLoader createClassChain() {
        MemoryLoader loader = new MemoryLoader(createClass("T0").addField(PUBLIC_STATIC, "field", "I"));
        for (int depth = 1; depth <= CLASS_DEPTH; depth++) loader.add(createClass("T" + depth, "T" + (depth - 1)));
        return loader;
    }

    /** The class at INTERFACE_DEPTH implements the chain. */
    static MemoryLoader createInterfaceChain() {
        MemoryLoader loader = new MemoryLoader(createInterface("T0").addField(PUBLIC_STATIC | ACC_FINAL, "field", "I")
                .addNameMethod(ACC_PUBLIC, "getName", "()Ljava/lang/String;"));
        for (int depth = 1; depth < INTERFACE_DEPTH; depth++) loader.add(createInterface("T" + depth, "T" + (depth - 1)));
        return loader.add(createClass("T" + INTERFACE_DEPTH, OBJECT, "T" + (INTERFACE_DEPTH - 1)));
    }

    static void testChain(String label, MemoryLoader loader, int leafDepth) throws Exception {
        String leafName = "T" + leafDepth;
        runOnSmallStack(label + ", loading", () -> loader.loadClass(leafName));
        for (int depth = 0; depth <= leafDepth; depth++) loader.loadClass("T" + depth);
        Class<?> leaf = loader.loadClass(leafName);
        runOnSmallStack(label + ", linking", leaf::getDeclaredFields);
        for (int depth = 0; depth <= leafDepth; depth++) loader.loadClass("T" + depth).getDeclaredFields();
        runOnSmallStack(label + ", field resolution", () -> MethodHandles.lookup().findStaticGetter(leaf, "field", int.class));
        runOnSmallStack(label + ", initialization", () -> Class.forName(leafName, true, loader));
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) stackBytes = Long.parseLong(arguments[0]);
        testChain("classes", createClassChain(), CLASS_DEPTH);
        testChain("interfaces", createInterfaceChain(), INTERFACE_DEPTH);
    }
}
