// flags: -XX:TraceBytecodes=Bytecodes.sumTo
import java.util.spi.ToolProvider;
import java.io.*;

/** A method as `javap -c` lists it, and then each step as the VM runs it. */
public class Bytecodes {
    static int sumTo(int n) {
        int sum = 0;
        while (n > 0) sum += n--;
        return sum;
    }

    public static void main(String[] args) {
        StringWriter listing = new StringWriter();
        ToolProvider.findFirst("javap").orElseThrow()
            .run(new PrintWriter(listing), new PrintWriter(System.err), "-c", "-cp", System.getProperty("java.class.path"), "Bytecodes");
        System.out.println(listing.toString().replaceAll("(?s).*(  static int sumTo.*?\n)\n.*", "$1"));
        sumTo(2);
    }
}
