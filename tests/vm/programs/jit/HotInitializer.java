// Code that gets hot inside a static initializer sees its statics change, and still makes other threads wait.
public class HotInitializer {
    static class Tables {
        static final int[] squares;
        static int callCount;
        static boolean isReady;
        static Thread reader;

        static {
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum += Client.getSize() + countCall();
            squares = new int[7];
            for (int i = 0; i < 200_000; i++) sum += Client.getSize() + new Tables().getLowBits();
            System.out.println(sum + " " + callCount);
            reader = new Thread(new Client());
            reader.start();
            try { reader.join(200); } catch (InterruptedException e) { throw new AssertionError(e); }
            System.out.println("the other thread waits: " + reader.isAlive());
            isReady = true;
        }

        static int countCall() { return ++callCount & 1; }
        int getLowBits() { return callCount & 3; }
    }

    static class Client implements Runnable {
        static int getSize() {
            return Tables.squares == null ? -1 : Tables.squares.length + (Tables.isReady ? 100 : 0);
        }
        public void run() { System.out.println("and then sees " + getSize()); }
    }

    static class Broken {
        static int value = 1;
        static {
            for (int i = 0; i < 200_000; i++) value += readBroken() & 1;
            if (value > 0) throw new IllegalStateException();
        }
    }

    static int readBroken() { return Broken.value; }

    public static void main(String[] args) throws Exception {
        Tables.reader.join();
        for (int i = 0; i < 2; i++) {
            try { System.out.println(readBroken()); } catch (LinkageError e) { System.out.println(e.getClass().getSimpleName()); }
        }
    }
}
