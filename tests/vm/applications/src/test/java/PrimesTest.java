import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PrimesTest {
  @Test(timeout = 600_000)
  public void countsPrimes() {
    assertEquals(25, Primes.countBelow(100));
    System.out.println("tested on " + System.getProperty("java.vm.name"));
  }

  @Test(expected = IllegalArgumentException.class)
  public void refusesNegativeLimit() {
    Primes.countBelow(-1);
  }
}
