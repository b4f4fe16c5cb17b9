import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Eight busy threads on one shared map: they compete with the collector for processors, and are slow to stop. */
public class Crowd extends Workload {
    private static final int THREADS = 8;
    private static final int CARTS_PER_THREAD = 50_000;

    private final Map<Integer, List<String>> carts = new ConcurrentHashMap<>();
    private final List<CartTask> tasks = new ArrayList<>();
    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    /** Has carts of its own, so the result does not depend on the threads' order. */
    private final class CartTask implements Callable<Long> {
        private final int number = tasks.size();
        private final SplittableRandom threadRandom = random.split();

        @Override
        public Long call() {
            long sum = 0;
            for (int n = 0; n < 2000; n++) {
                int id = threadRandom.nextInt(CARTS_PER_THREAD) * THREADS + number;
                List<String> cart = carts.get(id);
                if (n % 4 == 0) {
                    List<String> changed = new ArrayList<>(cart.subList(cart.size() < 8 ? 0 : 6, cart.size()));
                    changed.add("article " + threadRandom.nextInt(1_000_000));
                    carts.put(id, changed);
                }
                sum += String.join(", ", cart).length();
            }
            return sum;
        }
    }

    @Override
    protected int steps() {
        return 1000;
    }

    @Override
    protected void setUp() {
        for (int id = 0; id < THREADS * CARTS_PER_THREAD; id++) {
            List<String> cart = new ArrayList<>();
            for (int n = id % 7; n >= 0; n--) cart.add("article " + n);
            carts.put(id, cart);
        }
        while (tasks.size() < THREADS) tasks.add(new CartTask());
    }

    @Override
    protected long step(int i) throws Exception {
        long sum = 0;
        for (Future<Long> part : pool.invokeAll(tasks)) sum += part.get();
        return sum;
    }
}
