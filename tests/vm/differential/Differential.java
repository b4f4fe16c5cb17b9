import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Runs generated programs in the interpreter and in compiled code, and compares their checksums. See ./run. */
final class Differential {
  private static final int PROGRAMS_PER_LAUNCH = 250;
  private static final int PROGRESS_TIMEOUT_SECONDS = 300;
  // A small young generation, so that collections scan compiled frames.
  private static final String HEAP_OPTIONS = "-Xmx128m -Xmn2m";
  private static final List<String> COMPILING_MODES = List.of(
      "-Xcomp",
      "-Xbatch -XX:CompileThreshold=8 -XX:BackEdgeThreshold=2000 -XX:+UseSerialGC",
      "-Xbatch -XX:CompileThreshold=40 -XX:BackEdgeThreshold=60",
      "-Xbatch -XX:CompileThreshold=8 -XX:BackEdgeThreshold=2000 -XX:+DeoptimizeRandom");

  private final Grammar grammar;
  private final Path workDirectory;
  private final String vm;
  private final List<String> modes;
  private int failureCount;

  private Differential(Path sources, Path workDirectory, String vm, List<String> modes) throws IOException {
    grammar = new Grammar(sources);
    this.workDirectory = workDirectory;
    this.vm = vm;
    this.modes = modes.isEmpty() ? COMPILING_MODES : modes;
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Differential test = new Differential(Path.of(arguments[0]), Path.of(arguments[1]), arguments[2],
        List.of(arguments).subList(5, arguments.length));
    long firstSeed = Long.parseLong(arguments[3]);
    long endSeed = firstSeed + Long.parseLong(arguments[4]);
    for (long seed = firstSeed; seed < endSeed; seed += PROGRAMS_PER_LAUNCH) {
      long lastSeed = Math.min(endSeed, seed + PROGRAMS_PER_LAUNCH) - 1;
      test.compareModes(seed, lastSeed);
      System.out.printf("%d programs in %d modes: %d failed%n", lastSeed + 1 - firstSeed, test.modes.size(),
          test.failureCount);
    }
    System.exit(test.failureCount == 0 ? 0 : 1);
  }

  private void compareModes(long firstSeed, long lastSeed) throws IOException, InterruptedException {
    compilePrograms(firstSeed, lastSeed);
    List<String> expected = runPrograms("-Xint", firstSeed, lastSeed);
    if (expected.size() <= lastSeed - firstSeed) {
      reportFailure(firstSeed + expected.size(), firstSeed, "-Xint", "did not finish");
      return;
    }
    for (String mode : modes) {
      for (long startSeed = firstSeed; startSeed <= lastSeed;) {
        List<String> actual = runPrograms(mode, startSeed, lastSeed);
        for (int i = 0; i < actual.size(); i++) {
          if (!actual.get(i).equals(expected.get((int) (startSeed - firstSeed) + i)))
            reportFailure(startSeed + i, startSeed, mode, "differs");
        }
        if (startSeed + actual.size() <= lastSeed)
          reportFailure(startSeed + actual.size(), startSeed, mode, "did not finish");
        startSeed += actual.size() + 1;
      }
    }
  }

  private void compilePrograms(long firstSeed, long lastSeed) throws IOException {
    List<JavaFileObject> sources = new ArrayList<>();
    for (long seed = firstSeed; seed <= lastSeed; seed++) {
      String text = new Generator(grammar, seed).generateProgram();
      sources.add(new SimpleJavaFileObject(URI.create("seed:/P" + seed + ".java"), JavaFileObject.Kind.SOURCE) {
        @Override
        public String getCharContent(boolean ignoresEncodingErrors) {
          return text;
        }
      });
    }
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    List<String> options = List.of("-Xlint:none", "-nowarn", "-proc:none", "-XDignore.symbol.file",
        "-cp", workDirectory.toString(), "-d", workDirectory.toString());
    if (!javac.getTask(null, null, null, options, null, sources).call()) {
      throw new IOException("javac rejected a program of seeds " + firstSeed + " to " + lastSeed);
    }
  }

  private List<String> buildCommand(String mode, long firstSeed, long lastSeed) {
    List<String> command = new ArrayList<>(List.of(vm));
    command.addAll(List.of((HEAP_OPTIONS + " " + mode).split(" ")));
    command.addAll(List.of("-cp", workDirectory.toString(), "Program", Long.toString(firstSeed),
        Long.toString(lastSeed)));
    return command;
  }

  /** Returns a line for each program that finished: fewer if the VM crashes or stops making progress. */
  private List<String> runPrograms(String mode, long firstSeed, long lastSeed) throws IOException,
      InterruptedException {
    Path output = workDirectory.resolve("output.txt");
    Process process = new ProcessBuilder(buildCommand(mode, firstSeed, lastSeed)).directory(workDirectory.toFile())
        .redirectOutput(output.toFile()).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    for (long size = 0; !process.waitFor(PROGRESS_TIMEOUT_SECONDS, TimeUnit.SECONDS); size = Files.size(output)) {
      if (Files.size(output) == size) process.destroyForcibly();
    }
    return Files.readAllLines(output).stream().filter(line -> line.matches("\\d+ -?\\d+")).toList();
  }

  private void reportFailure(long seed, long startSeed, String mode, String reason) throws IOException,
      InterruptedException {
    failureCount++;
    Path source = Files.writeString(workDirectory.resolve("P" + seed + ".java"),
        new Generator(grammar, seed).generateProgram());
    // Earlier programs affect the library's profiles, so reproducing a failure may require them.
    boolean failsAlone = !runPrograms(mode, seed, seed).equals(runPrograms("-Xint", seed, seed));
    System.out.printf("FAIL seed %d %s: %s%n  %s%n", seed, reason, source,
        String.join(" ", buildCommand(mode, failsAlone ? seed : startSeed, seed)));
  }
}
