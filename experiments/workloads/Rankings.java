import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Long sorted lists that are shifted and sorted again: references move in bulk within old arrays. */
public class Rankings extends Workload {
    private static final class Entry {
        final int score;
        final int[] history = new int[12];

        Entry(int score) {
            this.score = score;
        }
    }

    private static final Comparator<Entry> BY_SCORE = Comparator.comparingInt(entry -> entry.score);

    private final List<List<Entry>> boards = new ArrayList<>();
    private int[] page;

    @Override
    protected int steps() {
        return 60_000;
    }

    @Override
    protected void setUp() {
        for (int b = 0; b < 100; b++) {
            List<Entry> board = new ArrayList<>();
            for (int n = 0; n < 20_000; n++) board.add(newEntry());
            board.sort(BY_SCORE);
            boards.add(board);
        }
    }

    @Override
    protected long step(int i) {
        List<Entry> board = boards.get(random.nextInt(boards.size()));
        if (i % 20 == 0) {
            for (int n = 0; n < 2000; n++) board.set(random.nextInt(board.size()), newEntry());
            board.sort(BY_SCORE);
        }
        long sum = 0;
        for (int n = 0; n < 5; n++) {
            Entry removed = board.remove(random.nextInt(board.size()));
            Entry entry = newEntry();
            int index = Collections.binarySearch(board, entry, BY_SCORE);
            board.add(index < 0 ? ~index : index, entry);
            page = new int[2000];
            sum += removed.score + removed.history.length + page.length;
        }
        return sum;
    }

    private Entry newEntry() {
        return new Entry(random.nextInt());
    }
}
