import java.lang.invoke.*;
import java.util.*;

// Shows method selection through defaults, abstract classes and deep hierarchies, by call and by method handle.
public class Selection {
    interface Named { default String getName() { return "named"; } }
    interface Renamed extends Named { default String getName() { return "re" + Named.super.getName(); } }
    static abstract class Base implements Named { int size = 1; int getSize() { return size; } }
    static class Plain extends Base {}
    static class Both extends Base implements Renamed { int getSize() { return super.getSize() + 1; } }
    static class D2 extends Both {} static class D3 extends D2 {} static class D4 extends D3 {} static class D5 extends D4 {}
    static class D6 extends D5 {} static class D7 extends D6 {} static class D8 extends D7 { public String getName() { return "deep"; } }

    public static void main(String[] args) throws Throwable {
        MethodType getterType = MethodType.methodType(String.class);
        MethodHandle byClass = MethodHandles.lookup().findVirtual(Base.class, "getName", getterType);
        MethodHandle byInterface = MethodHandles.lookup().findVirtual(Named.class, "getName", getterType);
        for (Base b : List.of(new Plain(), new Both(), new D7(), new D8(), new Plain())) {
            System.out.println(b.getName() + " " + ((Named) b).getName() + " " + byClass.invoke(b) + " "
                + byInterface.invoke(b) + " " + b.getSize()
                + " " + (b instanceof D7) + " " + (b instanceof D8) + " " + (b instanceof Renamed));
        }
        for (Object o : new Object[] {new D8[0][0], new int[0][0], new int[0], new Named[0]}) {
            System.out.println((o instanceof Named[][]) + " " + (o instanceof Object[]) + " " + (o instanceof Cloneable[]) + " " + (o instanceof java.io.Serializable));
        }
    }
}
