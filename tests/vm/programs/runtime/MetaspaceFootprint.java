import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Each shape of class takes at most 1.2 times the metaspace that HotSpot 17 uses for it. */
public class MetaspaceFootprint {
    static final MemoryPoolMXBean POOL = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("Metaspace")).findFirst().orElseThrow();
    static final List<Object> retained = new ArrayList<>();

    static class Loader extends ClassLoader {
        Class<?> defineClass(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static void writeShorts(DataOutputStream output, int... values) throws IOException {
        for (int value : values) output.writeShort(value);
    }

    /** Each method has a line number for each of its `lineCount` statements. */
    static byte[] buildClass(int fieldCount, int methodCount, int lineCount, int textLength) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream output = new DataOutputStream(bytes);
        List<String> texts = new ArrayList<>(List.of("Generated" + retained.size(), "java/lang/Object", "I", "()V", "Code",
                "LineNumberTable", retained.size() + "x".repeat(textLength)));
        int firstName = texts.size() + 1;
        for (int index = 0; index < fieldCount + methodCount; index++) texts.add("member" + index);
        writeShorts(output, 0xCAFE, 0xBABE, 0, 61, texts.size() + 3);
        for (String text : texts) {
            output.writeByte(1);
            output.writeUTF(text);
        }
        output.write(new byte[] {7, 0, 1, 7, 0, 2});
        writeShorts(output, 0x21, texts.size() + 1, texts.size() + 2, 0, fieldCount);
        for (int index = 0; index < fieldCount; index++) writeShorts(output, 1, firstName + index, 3, 0);
        output.writeShort(methodCount);
        for (int index = 0; index < methodCount; index++) {
            int codeLength = 6 * lineCount + 1, tableLength = 2 + 4 * lineCount;
            writeShorts(output, 1, firstName + fieldCount + index, 4, 1, 5, 0, 18 + codeLength + tableLength, 0, 1, 0, codeLength);
            output.write(new byte[codeLength - 1]);
            output.writeByte(0xb1); // return
            writeShorts(output, 0, 1, 6, 0, tableLength, lineCount);
            for (int line = 0; line < lineCount; line++) writeShorts(output, 6 * line, 1 + line);
        }
        output.writeShort(0);
        return bytes.toByteArray();
    }

    interface Definition { Object define() throws Throwable; }

    static void checkFootprint(String label, int classCount, int hotSpotBytesPerClass, Definition definition) throws Throwable {
        for (int index = 0; index < 3; index++) retained.add(definition.define()); // loads the library's classes
        long initialBytes = POOL.getUsage().getUsed();
        for (int index = 0; index < classCount; index++) retained.add(definition.define());
        long bytesPerClass = (POOL.getUsage().getUsed() - initialBytes) / classCount;
        System.err.println(label + ": " + bytesPerClass + " bytes");
        System.out.println(label + ": " + (bytesPerClass > 0 && bytesPerClass <= 1.2 * hotSpotBytesPerClass));
    }

    static int getAnswer() { return 42; }

    static Object createLambda() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType type = MethodType.methodType(int.class);
        return LambdaMetafactory.metafactory(lookup, "getAsInt", MethodType.methodType(IntSupplier.class), type,
                lookup.findStatic(MetaspaceFootprint.class, "getAnswer", type), type);
    }

    public static void main(String[] arguments) throws Throwable {
        Loader loader = new Loader();
        checkFootprint("1,000 fields", 100, 22670, () -> loader.defineClass(buildClass(1000, 0, 0, 0)));
        checkFootprint("500 short methods", 50, 88888, () -> loader.defineClass(buildClass(0, 500, 1, 0)));
        checkFootprint("10 long methods", 50, 40557, () -> loader.defineClass(buildClass(0, 10, 500, 0)));
        checkFootprint("a long constant", 100, 1055, () -> loader.defineClass(buildClass(0, 1, 1, 50000)));
        checkFootprint("a loader for each class", 500, 1342, () -> new Loader().defineClass(buildClass(2, 3, 2, 0)));
        checkFootprint("lambda", 100, 1585, MetaspaceFootprint::createLambda);
    }
}
