/** An immutable trie whose recent versions are kept: each update copies a path, and old nodes die one by one. */
public class Versions extends Workload {
    private static final int BITS = 3;
    private static final int LEVELS = 7;
    private static final int KEYS = 1 << BITS * LEVELS;

    private final Object[][] history = new Object[2000][];
    private Object[] current;

    @Override
    protected int steps() {
        return 200_000;
    }

    @Override
    protected void setUp() {
        current = (Object[]) buildTrie(LEVELS);
    }

    @Override
    protected long step(int i) {
        for (int n = 0; n < 40; n++) current = (Object[]) copyWithUpdate(current, LEVELS, random.nextInt(KEYS), i);
        Object[] oldVersion = history[i % history.length];
        history[i % history.length] = current;
        return oldVersion == null ? 0 : lookUpValue(oldVersion, random.nextInt(KEYS));
    }

    private static Object buildTrie(int level) {
        if (level == 0) return new long[6];
        Object[] node = new Object[1 << BITS];
        for (int n = 0; n < node.length; n++) node[n] = buildTrie(level - 1);
        return node;
    }

    private static Object copyWithUpdate(Object node, int level, int key, long value) {
        if (level == 0) return new long[] {value, key, 0, 0, 0, 0};
        Object[] copy = ((Object[]) node).clone();
        int branch = key % copy.length;
        copy[branch] = copyWithUpdate(copy[branch], level - 1, key >> BITS, value);
        return copy;
    }

    private static long lookUpValue(Object node, int key) {
        for (int level = 0; level < LEVELS; level++, key >>= BITS) node = ((Object[]) node)[key % (1 << BITS)];
        return ((long[]) node)[0];
    }
}
