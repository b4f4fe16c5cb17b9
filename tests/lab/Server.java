import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** Serves HTTP on a free loopback port, which it writes to the file "port". Each request collects the heap once. */
public class Server {
    public static void main(String[] args) throws Exception {
        System.gc();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            System.gc();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        Runtime.getRuntime().addShutdownHook(new Thread(Server::shutDownSlowly));
        Files.writeString(Path.of("port"), Integer.toString(server.getAddress().getPort()));
    }

    private static void shutDownSlowly() {
        try {
            Thread.sleep(500);
        } catch (InterruptedException exception) {
            throw new IllegalStateException(exception);
        }
        System.out.println("shutdown hook finished");
    }
}
