import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Microbenchmark kernels. Prints the minimum time of each, once it is compiled, in microseconds. */
public class Kernels {
    interface Kernel {
        long run() throws Exception;
    }

    interface Shape {
        double getArea();
    }

    record Square(double side) implements Shape {
        public double getArea() { return side * side; }
    }

    record Circle(double radius) implements Shape {
        public double getArea() { return 3.14 * radius * radius; }
    }

    record Box(double width, double height) implements Shape {
        public double getArea() { return width * height; }
    }

    record Dot() implements Shape {
        public double getArea() { return 0; }
    }

    abstract static class Expression {
        abstract int evaluate(int x);
    }

    record Point(int x, int y) {}

    static final int ELEMENT_COUNT = 10_000;
    static final Random random = new Random(1);
    static final int[] ints = random.ints(ELEMENT_COUNT, 0, 1 << 20).toArray();
    static final int[] sums = new int[ELEMENT_COUNT];
    static final double[] doubles = random.doubles(ELEMENT_COUNT).toArray();
    static final String[] words = Arrays.stream(ints).mapToObj(i -> "word" + Integer.toString(i, 36)).toArray(String[]::new);
    static final String text = String.join(" ", words);
    static final byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    static final List<Integer> boxes = Arrays.stream(ints).boxed().collect(Collectors.toList());
    static final Shape[] shapes = IntStream.range(0,
        ELEMENT_COUNT).mapToObj(Kernels::createShape).toArray(Shape[]::new);
    static final Expression expression = createExpression(11);
    static final Pattern pattern = Pattern.compile("d([a-f]+)(\\d+)");
    static final Map<String, Kernel> kernels = new LinkedHashMap<>();
    static long sink;

    static Shape createShape(int i) {
        return switch (i % 4) {
            case 0 -> new Square(i);
            case 1 -> new Circle(i);
            case 2 -> new Box(i, 2);
            default -> new Dot();
        };
    }

    static Expression createExpression(int depth) {
        if (depth == 0) return new Expression() { int evaluate(int x) { return x; } };
        Expression left = createExpression(depth - 1), right = createExpression(depth - 1);
        return switch (random.nextInt(3)) {
            case 0 -> new Expression() { int evaluate(int x) { return left.evaluate(x) + right.evaluate(x); } };
            case 1 -> new Expression() { int evaluate(int x) { return left.evaluate(x) * right.evaluate(x); } };
            default -> new Expression() { int evaluate(int x) { return left.evaluate(x) ^ right.evaluate(x + 1); } };
        };
    }

    static int computeFibonacci(int n) { return n < 2 ? n : computeFibonacci(n - 1) + computeFibonacci(n - 2); }

    static int throwAtDepth(int depth) {
        if (depth == 0) throw new IllegalStateException();
        return throwAtDepth(depth - 1) + 1;
    }

    static {
        kernels.put("recursion", () -> computeFibonacci(23));
        kernels.put("virtual-calls", () -> expression.evaluate(3) + expression.evaluate(4));
        kernels.put("interface-calls", () -> {
            double sum = 0;
            for (Shape shape : shapes) sum += shape.getArea();
            return (long) sum;
        });
        kernels.put("type-tests", () -> {
            long sum = 0;
            for (Object element : shapes) sum += element instanceof Comparable ? 1 : element instanceof Shape ? 2 : 3;
            return sum;
        });
        kernels.put("array-sum", () -> {
            int sum = 0;
            for (int element : ints) sum += element;
            return sum;
        });
        kernels.put("array-add", () -> {
            for (int i = 0; i < ELEMENT_COUNT; i++) sums[i] += ints[i] * 3;
            return sums[7];
        });
        kernels.put("matrix-product", () -> {
            int n = 40;
            double[][] a = new double[n][], c = new double[n][n];
            for (int i = 0; i < n; i++) a[i] = Arrays.copyOfRange(doubles, i * n, i * n + n);
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
            return (long) c[3][4];
        });
        kernels.put("sieve", () -> {
            boolean[] isComposite = new boolean[10 * ELEMENT_COUNT];
            int count = 0;
            for (int i = 2; i < isComposite.length; i++) {
                if (isComposite[i]) continue;
                count++;
                for (int j = 2 * i; j < isComposite.length; j += i) isComposite[j] = true;
            }
            return count;
        });
        kernels.put("random-branches", () -> {
            long state = sink, sum = 0;
            for (int i = 0; i < ELEMENT_COUNT; i++) {
                state = state * 6364136223846793005L + 1;
                sum += state < 0 ? i : 3;
            }
            return sum + state;
        });
        kernels.put("edit-distance", () -> {
            int[] row = new int[201], previousRow = new int[201];
            for (int i = 1; i <= 200; i++) {
                for (int j = 1; j <= 200; j++) {
                    int cost = text.charAt(i) == text.charAt(j + 999) ? 0 : 1;
                    row[j] = Math.min(Math.min(row[j - 1], previousRow[j]) + 1, previousRow[j - 1] + cost);
                }
                int[] finishedRow = row;
                row = previousRow;
                previousRow = finishedRow;
            }
            return previousRow[200];
        });
        kernels.put("sort-ints", () -> {
            int[] copy = ints.clone();
            Arrays.sort(copy);
            return copy[5];
        });
        kernels.put("sort-strings", () -> {
            String[] copy = words.clone();
            Arrays.sort(copy);
            return copy[5].length();
        });
        kernels.put("hash-map", () -> {
            Map<String, Integer> counts = new HashMap<>();
            for (String word : words) counts.merge(word, 1, Integer::sum);
            return counts.size();
        });
        kernels.put("tree-map", () -> {
            Map<Integer, Integer> map = new TreeMap<>();
            for (int element : ints) map.put(element, element);
            return map.size();
        });
        kernels.put("concurrent-map", () -> {
            Map<Integer, Integer> map = new ConcurrentHashMap<>();
            for (int element : ints) map.put(element, element);
            return map.size();
        });
        kernels.put("record-keys", () -> {
            Set<Point> points = new HashSet<>();
            for (int element : ints) points.add(new Point(element & 63, element >> 14));
            return points.size();
        });
        kernels.put("lists", () -> {
            List<Integer> oddValues = new ArrayList<>();
            for (int element : boxes) if (element % 2 == 1) oddValues.add(element + 1);
            return oddValues.size();
        });
        kernels.put("boxing", () -> {
            Long sum = 0L;
            for (Integer element : boxes) sum += Optional.of(element).map(x -> x + 1).orElse(0);
            return sum;
        });
        kernels.put("streams", () -> boxes.stream().filter(x -> x % 3 != 0).map(x -> x * 2).mapToLong(x -> x).sum()
                + Arrays.stream(words).collect(Collectors.groupingBy(String::length)).size());
        kernels.put("lambdas", () -> {
            int sum = 0;
            for (int element : ints) {
                IntUnaryOperator add = x -> x + element;
                sum = add.andThen(x -> x ^ 5).applyAsInt(sum);
            }
            return sum;
        });
        kernels.put("string-builder", () -> {
            StringBuilder result = new StringBuilder();
            for (int i = 0; i < ELEMENT_COUNT; i++) result.append(words[i]).append(',').append(i);
            return result.toString().length();
        });
        kernels.put("concatenation", () -> {
            long sum = 0;
            for (int i = 0; i < ELEMENT_COUNT; i++) sum += (words[i] + ":" + i).hashCode();
            return sum;
        });
        kernels.put("string-search", () -> text.indexOf("wordzzzz") + text.lastIndexOf("none") + text.replace("da", "-").length());
        kernels.put("split", () -> text.toUpperCase().split(" ").length);
        kernels.put("encoding", () -> new String((text + "\u20ac").getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length()
                + text.toCharArray().length);
        kernels.put("regex", () -> {
            int count = 0;
            for (Matcher matcher = pattern.matcher(text); matcher.find(); ) count++;
            return count;
        });
        kernels.put("format", () -> {
            long sum = 0;
            for (int i = 0; i < 300; i++) sum += String.format("%s %5d %.2f", words[i], i, doubles[i]).length();
            return sum;
        });
        kernels.put("math", () -> {
            double sum = 0;
            for (double x : doubles) sum += Math.sin(x) + Math.exp(x) + Math.log(x) + Math.pow(x, 1.5) + Math.max(x, 0.5);
            return (long) sum;
        });
        kernels.put("exact-math", () -> {
            long sum = 0;
            for (int i = 0; i < ELEMENT_COUNT; i++)
                sum = Math.addExact(sum, Math.multiplyExact(ints[i], 7L) + Math.floorMod(i, 7)
                    + Long.rotateLeft(i, 5) + Math.round(doubles[i]) + (long) Math.fma(doubles[i], 3, 1));
            return sum;
        });
        kernels.put("big-numbers", () -> BigInteger.valueOf(7).pow(5000).modPow(BigInteger.valueOf(65537), BigInteger.ONE.shiftLeft(2047).add(BigInteger.ONE)).bitLength()
                + new BigDecimal("1.0001").pow(300).precision());
        kernels.put("byte-buffer", () -> {
            ByteBuffer buffer = ByteBuffer.wrap(bytes);
            long sum = 0;
            while (buffer.remaining() >= 13) sum += buffer.getLong() + buffer.getInt() + buffer.get();
            return sum;
        });
        kernels.put("crc32", () -> {
            CRC32 crc = new CRC32();
            for (int i = 0; i + 100 < bytes.length; i += 100) crc.update(bytes, i, 100);
            return crc.getValue();
        });
        kernels.put("sha-256", () -> MessageDigest.getInstance("SHA-256").digest(bytes)[0]);
        kernels.put("synchronized", () -> {
            StringBuffer buffer = new StringBuffer();
            Vector<String> result = new Vector<>();
            for (String word : words) result.add(buffer.append('a').append('b').length() > 0 ? word : null);
            return result.size();
        });
        kernels.put("locks", () -> {
            ReentrantLock lock = new ReentrantLock();
            AtomicLong count = new AtomicLong();
            ThreadLocal<String> local = ThreadLocal.withInitial(() -> "");
            for (int i = 0; i < ELEMENT_COUNT; i++) {
                lock.lock();
                count.addAndGet(local.get().length());
                lock.unlock();
            }
            return count.get();
        });
        kernels.put("exceptions", () -> {
            long sum = 0;
            for (int i = 0; i < 100; i++) {
                try {
                    sum += throwAtDepth(5);
                } catch (IllegalStateException e) {
                    sum++;
                }
            }
            return sum;
        });
        kernels.put("reflection", () -> {
            java.lang.reflect.Method length = String.class.getMethod("length");
            long sum = 0;
            for (String word : words) {
                sum += (Integer) length.invoke(word) + word.getClass().getModifiers();
                if (CharSequence.class.isAssignableFrom(word.getClass().getSuperclass())) sum++;
            }
            return sum;
        });
        kernels.put("clock", () -> {
            long sum = 0;
            for (int i = 0; i < ELEMENT_COUNT; i++) sum += System.nanoTime() + new Object().hashCode();
            return sum;
        });
        kernels.put("copies", () -> {
            long sum = 0;
            for (int i = 0; i < ELEMENT_COUNT - 8; i++) {
                sum += Arrays.copyOfRange(words, i, i + 8).length + words[i].substring(2).length() + new Date(i).clone().hashCode();
            }
            return sum;
        });
    }

    public static void main(String[] args) throws Exception {
        for (String name : args.length > 0 ? List.of(args) : kernels.keySet()) {
            Kernel kernel = kernels.get(name);
            long bestNanos = Long.MAX_VALUE;
            for (long deadline = System.nanoTime() + Long.getLong("ms", 1000) * 1_000_000,
                start; (start = System.nanoTime()) < deadline; ) {
                sink += kernel.run();
                bestNanos = Math.min(bestNanos, System.nanoTime() - start);
            }
            System.out.println(name + " " + bestNanos / 1000.0);
        }
    }
}
