// flags: -Xmx32m
import java.util.ArrayList;
import java.util.List;

// A handler that first runs in hot code finds its locals, whatever the compiler kept off the heap.
// The expected output is that of HotSpot's interpreter; its compiled code skips the second handler.
public class LateHandler {
    static class Cell { int value; }
    static int[] numbers = {1};

    // Recursive, so that the exception comes out of a real call.
    static int readElement(int index, int depth) { return depth == 0 ? numbers[index] : readElement(index, depth - 1); }

    // `total` is both a local and a pending operand while `readElement` throws.
    static int addElement(Cell total, int index) {
        Cell scratch = new Cell();
        try {
            total.value += readElement(index, 5);
        } catch (ArrayIndexOutOfBoundsException e) {
            total.value += 1000;
        }
        return total.value + scratch.value;
    }

    // The list is dead in the handler, and the heap is too full to rematerialize it.
    static boolean fillHeap(int count) {
        try {
            List<byte[]> arrays = new ArrayList<>();
            for (int i = 0; i < count; i++) arrays.add(new byte[64 << 10]);
            return false;
        } catch (OutOfMemoryError e) {
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        Cell total = new Cell();
        for (int i = 0; i < 100_000; i++) addElement(total, 0);
        for (int i = 0; i < 3000; i++) fillHeap(11);
        Thread.sleep(100);
        System.out.println(addElement(total, 1) + " " + fillHeap(Integer.MAX_VALUE));
    }
}
