import java.util.List;

/** The detailed message of each kind of NullPointerException. It is compiled without local variable names. */
public class NullMessages {
  static class Node {
    Node next;
    long weight;
    Node[] children = new Node[3];

    Node find(String name, Object[] keys, List<String> values, int depth) { return null; }

    int getNextWeight() { return (int) next.weight; }
  }

  static Node root;
  static int[][] table = new int[2][];

  static Node returnNull() { return null; }

  static void printMessage(Runnable action) {
    try {
      action.run();
      System.out.println("no exception");
    } catch (NullPointerException e) {
      System.out.println(e.getMessage());
    }
  }

  static int dereferenceParameter(long first, String second) { return second.length(); }

  static int dereferenceAssignedParameter(String text) {
    text = null;
    return text.length();
  }

  static Node createCycle() {
    Node node = new Node();
    node.next = node;
    return node;
  }

  static void traverseList(Node node) {
    while (true) node = node.next;
  }

  public static void main(String[] args) {
    printMessage(() -> root.next = null);
    printMessage(() -> root.weight = 1L);
    printMessage(() -> new Node().next.next.weight++);
    printMessage(() -> new Node().getNextWeight());
    printMessage(() -> returnNull().find("", null, null, 0));
    printMessage(() -> new Node().find("", null, null, 0).children[0] = null);
    printMessage(() -> table[1][0]++);
    printMessage(() -> table[args.length][0] = 1);
    printMessage(() -> { int index = 1; System.out.println(table[index].length); });
    printMessage(() -> { int[] indices = {1}; createCycle().children[indices[0]].toString(); });
    printMessage(() -> createCycle().next.next.next.next.next.next.children[2].hashCode());
    printMessage(() -> { byte[] bytes = null; bytes[0] = 1; });
    printMessage(() -> { double[] doubles = null; doubles[0] = 1; });
    printMessage(() -> { Object[] objects = null; System.out.println(objects[0]); });
    printMessage(() -> { Object lock = null; synchronized (lock) { root = null; } });
    printMessage(() -> { RuntimeException nullException = null; throw nullException; });
    printMessage(() -> { Object text = null; ((CharSequence) text).length(); });
    printMessage(() -> ((String) null).length());
    printMessage(() -> (args.length == 0 ? root : returnNull()).hashCode());
    printMessage(() -> { Integer boxed = null; int unboxed = boxed; });
    printMessage(() -> dereferenceParameter(0, null));
    printMessage(() -> dereferenceAssignedParameter(""));
    printMessage(() -> traverseList(new Node()));
    printMessage(() -> { throw new NullPointerException(); });
    printMessage(() -> System.arraycopy(null, 0, null, 0, 0));
  }
}
