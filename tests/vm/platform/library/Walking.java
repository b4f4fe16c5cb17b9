import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.concurrent.Callable;

/** StackWalker: batches, nested walks, and the frames that it hides. */
public class Walking {
  static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

  static class Callee {
    static Class<?> getCaller() { return WALKER.getCallerClass(); }
  }

  static <T> T callAtDepth(int depth, Callable<T> action) throws Exception {
    return depth == 0 ? action.call() : callAtDepth(depth - 1, action);
  }

  public static List<String> getMethodNames(StackWalker walker) {
    return walker.walk(frames -> frames.map(StackFrame::getMethodName).toList());
  }

  static Object getNamesReflectively(StackWalker walker) throws Exception {
    return Walking.class.getMethod("getMethodNames", StackWalker.class).invoke(null, walker);
  }

  public static void main(String[] args) throws Exception {
    StackFrame topFrame = WALKER.walk(frames -> frames.findFirst()).get();
    System.out.println(topFrame + " " + topFrame.getDeclaringClass() + " " + topFrame.getDescriptor() + " " + topFrame.getMethodType()
        + " " + topFrame.getByteCodeIndex() + " " + topFrame.isNativeMethod());
    System.out.println(Callee.getCaller());
    System.out.println(callAtDepth(2, () -> getMethodNames(WALKER)));
    System.out.println(callAtDepth(0, () -> getMethodNames(StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES))));
    System.out.println(getNamesReflectively(WALKER));
    System.out.println(getNamesReflectively(StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES)));
    System.out.println(callAtDepth(2000, () -> getMethodNames(WALKER)).size());

    // The outer walk fetches its later batches from inside an inner walk.
    int outerFrameCount = callAtDepth(300, () -> WALKER.walk(frames -> WALKER.walk(inner -> frames.toList()).size()));
    System.out.println(outerFrameCount);
  }
}
