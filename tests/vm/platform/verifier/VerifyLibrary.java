// flags: -Xverify:all
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** Links every class of java.base, or of the given modules and jars. The verifier must accept them all. */
public class VerifyLibrary {
  static int linkedCount, rejectedCount;

  static void linkAll(Path root, ClassLoader loader) throws Exception {
    for (Path file : Files.walk(root).filter(path -> path.toString().endsWith(".class")).toList()) {
      String name = root.relativize(file).toString().replace(".class", "").replace('/', '.');
      if (name.contains("-")) continue;
      try {
        Class.forName(name, false, loader).getConstructors();
        linkedCount++;
      } catch (VerifyError | ClassFormatError e) {
        System.out.println(name + ": " + e);
        rejectedCount++;
      } catch (ClassNotFoundException | LinkageError | SecurityException e) {
        // The class depends on one that this loader cannot load.
      }
    }
  }

  public static void main(String[] args) throws Exception {
    for (String source : args.length > 0 ? args : new String[] {"java.base"}) {
      if (!source.endsWith(".jar")) {
        linkAll(Path.of(URI.create("jrt:/" + source)), ClassLoader.getSystemClassLoader());
        continue;
      }
      try (FileSystem jar = FileSystems.newFileSystem(Path.of(source));
          var loader = new URLClassLoader(new URL[] {Path.of(source).toUri().toURL()})) {
        linkAll(jar.getPath("/"), loader);
      }
    }
    System.out.println("linked " + (args.length > 0 ? linkedCount : linkedCount > 6000 ? "over 6000" : linkedCount)
        + ", rejected " + rejectedCount);
  }
}
