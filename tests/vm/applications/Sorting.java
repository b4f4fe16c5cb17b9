import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Arrays;

/** Calls the C library's qsort through JNA, with a comparison in Java that also collects garbage. */
public class Sorting {
  public interface Comparator extends Callback {
    int invoke(Pointer left, Pointer right);
  }

  public interface CLibrary extends Library {
    void qsort(int[] values, long count, long size, Comparator comparator);
  }

  public static void main(String[] args) {
    int[] values = {5, 3, 8, 1, 2};
    Native.load("c", CLibrary.class).qsort(values, values.length, Integer.BYTES, (left, right) -> {
      System.gc();
      return left.getInt(0) - right.getInt(0);
    });
    System.out.println(Arrays.toString(values) + " on " + System.getProperty("java.vm.name"));
  }
}
