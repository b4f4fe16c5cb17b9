// flags: -Xss1m -XX:CompileOnly=DeepMixed::recurseCompiled
// Recursion goes as deep when it crosses between compiled and interpreted code at every call, and then still overflows.
public class DeepMixed {
    static int recurseCompiled(int depth) { return depth == 0 ? 0 : recurseInterpreted(depth - 1) + 1; }
    static int recurseInterpreted(int depth) { return depth == 0 ? 0 : recurseCompiled(depth - 1) + 1; }
    // Compiled before it has ever recursed, so each call leaves the compiled code.
    static int recurseCompiledAsLeaf(int depth) { return depth == 0 ? 0 : recurseCompiledAsLeaf(depth - 1) + 1; }

    static void testRecursion() throws InterruptedException {
        for (int i = 0; i < 20_000; i++) recurseCompiled(4 + recurseCompiledAsLeaf(0));
        Thread.sleep(100);
        System.out.println(recurseCompiled(6000) + " " + recurseCompiledAsLeaf(4000));
        try { recurseCompiled(-1); } catch (StackOverflowError e) { System.out.println("overflowed"); }
    }

    public static void main(String[] args) throws Exception {
        testRecursion();
        Thread thread = new Thread(() ->
            { try { testRecursion(); } catch (InterruptedException e) { throw new AssertionError(e); } });
        thread.start();
        thread.join();
    }
}
