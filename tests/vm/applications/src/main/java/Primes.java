import java.util.stream.IntStream;

/** The program that the build tools compile, test and run. */
public class Primes {
  static long countBelow(int limit) {
    if (limit < 0) throw new IllegalArgumentException("negative limit");
    return IntStream.range(2, limit).filter(n -> IntStream.range(2, n).noneMatch(factor -> n % factor == 0)).count();
  }

  public static void main(String[] args) {
    System.out.println(countBelow(1000) + " primes, forked on " + System.getProperty("java.vm.name"));
  }
}
