import java.io.IOException;

// Shows that two loaders cannot pass each other their different classes of one name, whichever loads first.
public class Constraints {
    public static class Token {}
    public static class Issuer { public static Token issueToken() { return new Token(); } }
    public static class Early implements Runnable { public void run() { new Token(); Issuer.issueToken(); } }
    public static class Late implements Runnable { public void run() { Issuer.issueToken(); new Token(); } }

    static class ChildFirstLoader extends ClassLoader {
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.matches("Constraints.(Token|Early|Late)")) return super.loadClass(name, resolve);
            try (var in = Constraints.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) { throw new ClassNotFoundException(name, e); }
        }
    }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"Constraints$Late", "Constraints$Early"}) {
            try { ((Runnable) new ChildFirstLoader().loadClass(name).getConstructor().newInstance()).run(); System.out.println("linked"); }
            catch (LinkageError e) { System.out.println(e.getClass().getName() + " " + e.getMessage().startsWith("loader constraint violation")); }
        }
    }
}
