import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** Edge cases of reflection: conversions, errors, nesting, records and annotations. */
public class ReflectionEdges {
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE_USE, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
  @interface Mark {
    double value() default 2.5;
  }

  sealed interface Shape permits Point, Line {}
  record Point(@Mark int x, List<@Mark(1) String> names) implements Shape {}
  protected static final class Line implements Shape {}
  abstract static class AbstractClass {}

  static double sum(@Mark(7) long longValue, float floatValue, CharSequence text) {
    return longValue + floatValue + text.length();
  }
  private int fail() throws IllegalStateException { throw new IllegalStateException("inside"); }

  interface Action {
    void run() throws Exception;
  }

  static void printOutcome(Callable<?> action) {
    try {
      Object result = action.call();
      System.out.println(result instanceof Object[] array ? Arrays.deepToString(array) : result);
    } catch (Exception e) {
      System.out.println(e + (e.getCause() != null ? " from " + e.getCause().getClass() : ""));
    }
  }

  static void printVoidOutcome(Action action) { printOutcome(() -> { action.run(); return "done"; }); }

  public static void main(String[] args) throws Exception {
    Method sum = ReflectionEdges.class.getDeclaredMethod("sum", long.class, float.class, CharSequence.class);
    Method fail = ReflectionEdges.class.getDeclaredMethod("fail");
    printOutcome(() -> sum.invoke(null, 'a', (byte) -2, "four"));
    printOutcome(() -> sum.invoke(null, 1.0, 1, ""));
    printOutcome(() -> sum.invoke(null, 1, 1, 1));
    printOutcome(() -> sum.invoke(null, 1));
    printOutcome(() -> sum.invoke(null, null, 1, ""));
    printOutcome(() -> fail.invoke("other"));
    printOutcome(() -> fail.invoke(null));
    printOutcome(() -> fail.invoke(new ReflectionEdges()));
    printOutcome(() -> AbstractClass.class.getDeclaredConstructor().newInstance());
    MethodHandle zero = MethodHandles.zero(int.class);
    printOutcome(() -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(zero, (Object) new Object[0]));

    printOutcome(() -> Array.getDouble(new char[] {'a'}, 0));
    printOutcome(() -> Array.getInt(new long[1], 0));
    printOutcome(() -> Array.getInt(new Integer[] {1}, 0));
    printOutcome(() -> Array.get(new boolean[1], 1));
    printOutcome(() -> Array.getLength("text"));
    printVoidOutcome(() -> Array.set(new String[1], 0, 1));
    printVoidOutcome(() -> Array.set(new int[1], 0, "text"));
    printVoidOutcome(() -> Array.setLong(new int[1], 0, 1));
    printOutcome(() -> { float[] floats = new float[1]; Array.set(floats, 0, 3L); return floats[0]; });
    printOutcome(() -> Array.newInstance(int[].class, 2, 1));
    printOutcome(() -> Array.newInstance(void.class, 1));
    printOutcome(() -> Array.newInstance(int.class, 0, -3));
    printOutcome(() -> Array.newInstance(int[].class, new int[255]));

    class Local {}
    for (Class<?> type : List.of(int.class, Line[][].class, Line.class, Shape.class, Local.class)) {
      System.out.println(type.getSimpleName() + ": " + Modifier.toString(type.getModifiers()) + ", extends "
          + type.getSuperclass() + Arrays.toString(type.getInterfaces()) + ", in " + type.getDeclaringClass() + ", "
          + type.getEnclosingMethod() + ", host " + type.getNestHost().getName());
    }
    printOutcome(() -> Shape.class.getPermittedSubclasses());
    printOutcome(() -> Line.class.getPermittedSubclasses());
    printOutcome(() -> Arrays.stream(Line.class.getNestMembers()).map(Class::getName).sorted().toList());
    printOutcome(() -> Arrays.stream(ReflectionEdges.class.getDeclaredClasses()).map(Class::getName).sorted().toList());
    for (var component : Point.class.getRecordComponents()) {
      System.out.println(component.getAnnotatedType() + " " + component.getAccessor() + " "
          + component.getGenericSignature() + " " + Arrays.toString(component.getAnnotations()));
    }
    printOutcome(() -> Point.class.getDeclaredConstructors()[0].getParameters());
    printOutcome(() -> Point.class.getDeclaredField("names").getAnnotatedType());
    printOutcome(() -> sum.getParameterAnnotations());
    printOutcome(() -> sum.getAnnotatedParameterTypes());
    printOutcome(() -> fail.getExceptionTypes());
    printOutcome(() -> Mark.class.getMethod("value").getDefaultValue());
  }
}
